"""The rigid model beside scipy, and users' routines beside the built-in law."""

import shutil
import time

import numpy as np
from scipy.integrate import solve_ivp

from bench.timing import loosest, per_case
from support.program import ROOT

STIFFNESS, DAMPING, GRAVITY = 1e8, 0.05, 9.81  # on 1 kg, dropped from 1 m
TIMES = np.linspace(0, 5.5, 101)  # ten bounces
TARGET = 1e-6  # m, at every output time
TOLERANCES = [10 ** (-k / 2) for k in range(12, 25)]
ROUNDS = 7  # the contenders take turns, so that a busy machine slows both


def flight(_, y):
    return y[1], -GRAVITY


def contact(_, y):
    return y[1], max(STIFFNESS * max(-y[0], 0) ** 1.5 * (1 - DAMPING * y[1]), 0) - GRAVITY


def with_scipy(method, rtol):
    """The gaps, and the number of impacts."""

    def gap(_, y):
        return y[0]

    gap.terminal = True
    t, y, gaps, events = 0, [1.0, 0.0], [], 0
    while True:
        rate, gap.direction = (contact, 1) if events % 2 else (flight, -1)
        tolerances = {"rtol": rtol, "atol": 1e-3 * rtol}
        leg = solve_ivp(
            rate, (t, TIMES[-1]), y, method, TIMES[len(gaps) :], events=gap, **tolerances
        )
        gaps += list(leg.y[0]) if len(leg.t) else []
        if leg.status == 0:
            return np.array(gaps), events // 2
        t, y, events = leg.t_events[0][0], leg.y_events[0][0], events + 1


def bounces(gambol):
    exact, count = with_scipy("DOP853", 1e-13)
    parameters = {"law": "hunt_crossley", "mass": 1, "stiffness": STIFFNESS, "initial_gap": 1}
    parameters["hunt_crossley_damping"] = DAMPING
    study = {"model": "rigid", "parameters": parameters, "time": list(TIMES), "outputs": ["gap"]}
    gaps = gambol.solve({**study, "solver": {"rtol": TOLERANCES}}).gap

    def loosest_for(gaps_at):
        errors = [abs(gaps_at(rtol) - exact).max() for rtol in TOLERANCES]
        return loosest(TOLERANCES, errors, TARGET)

    rtol = loosest_for(lambda r: gaps.sel(solver_rtol=r).values)
    study["solver"] = {"rtol": rtol, "verify": 0}
    peers = {
        method: loosest_for(lambda r, method=method: with_scipy(method, r)[0])
        for method in ("RK45", "DOP853", "LSODA")
    }
    seconds = {who: [] for who in ("gambol", *peers)}
    for _ in range(ROUNDS):
        seconds["gambol"].append(per_case(gambol, study, 500)[0])
        for method, their_rtol in peers.items():
            start = time.perf_counter()
            for _ in range(5):
                with_scipy(method, their_rtol)
            seconds[method].append((time.perf_counter() - start) / 5)
    ours = np.median(seconds["gambol"])
    print(f"{count} bounces: {1e3 * ours:.2f} ms at rtol {rtol:.0e}")
    for method, their_rtol in peers.items():
        peer = np.median(seconds[method])
        print(f"  {method}: {1e3 * peer:.0f} ms at rtol {their_rtol:.0e}, {peer / ours:.0f}x that")


def routines(gambol):
    values = [1e7, 600, 1.5, 1, 0.25, 0.1, 0.3, 0.5, 0.3]
    names = ["stiffness", "damping", "stiffness_exponent", "damping_speed_exponent"]
    names += ["damping_depth_exponent", "static_speed", "dynamic_speed"]
    names += ["static_friction", "dynamic_friction"]
    parameters = dict(zip(names, values)) | {f"upar_{i + 1}": v for i, v in enumerate(values)}
    parameters |= {"mass": 1, "initial_gap": 0.2, "initial_velocity_x": 2}
    laws = {"built in": {}}
    for name in ("law.cpp", "law.f"):
        shutil.copy(ROOT / "jobs" / "rigid" / name, gambol.folder)
        laws[name] = {"law": "user", "routine": name}
    for label, end, copies in (("one impact", 0.25, 2000), ("six impacts", 1, 400)):
        seconds = {who: [] for who in laws}
        for _ in range(ROUNDS):
            for who, law in laws.items():
                study = {"model": "rigid", "parameters": parameters | law, "time": end}
                seconds[who].append(per_case(gambol, study, copies)[0])
        own = np.median(seconds.pop("built in"))
        ratios = ", ".join(f"{who} {np.median(s) / own:.2f} times" for who, s in seconds.items())
        print(f"{label}: built in {1e3 * own:.2f} ms; {ratios}")


BENCHMARKS = {f.__name__: f for f in (bounces, routines)}
