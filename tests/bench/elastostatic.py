"""What a cached factor saves, each beside a fresh one in the same run, and what threads gain.

Times are the wall `seconds` of cases, so the machine should be idle.
"""

import subprocess

import numpy as np

from bench.timing import run_fresh
from support.elastic import METHODS, indentation, study
from support.program import PROGRAM

CONTACT = {"outputs": ["force_z", "contact_area", "peak_contact_pressure"]}


def seconds(gambol, sweep):
    """Of the cases, from the quickest to the slowest, which is the one that built the factors."""
    return np.sort(gambol.solve(sweep, "--threads", 1).seconds.values, axis=None)


def compare(label, fresh, each):
    print(f"{label}: fresh {fresh:.2f} s, then {1e3 * each:.2f} ms each, 1/{fresh / each:.0f}")


def block(method, **variables):
    regions = {
        "base": {"group": "bottom", "box_x1": {"formula": "clamp"}, "fixed": True},
        "lid": {"group": "top", "pressure": {"formula": "load"}, "force_x": 100},
    }
    keys = {
        "variables": {"clamp": 1, "load": 1e5, "modulus": 1e9, **variables},
        "outputs": ["displacement", "reaction_force", "elastic_energy", "peak_displacement"],
    }
    return study(
        regions,
        discretization=method,
        resolution=20 if method == "fem" else 12,
        young_modulus={"formula": "modulus"},
        keys=keys,
    )


def load_sweep(method):
    loads, moduli = {"range": [1e5, 1e6], "count": 100}, {"range": [1e9, 2e9], "count": 10}
    return block(method, load=loads, modulus=moduli)


def loads(gambol):
    for method in METHODS:
        times = seconds(gambol, load_sweep(method))
        compare(f"{method}, 1,000 loads and moduli", times[-1], times[:-1].mean())


def supports(gambol):
    for method in METHODS[1:]:
        times = seconds(gambol, block(method, clamp={"range": [-0.04, 0.05], "count": 12}))
        compare(f"{method}, 12 sets of held nodes", times[-1], times[:-1].mean())


def contact(gambol):
    """All that a run costs beyond the factor is shared among its steps."""
    steps = np.arange(1, 101) / 100
    depths = {**CONTACT, "variables": {"depth": list(4e-6 * steps)}}
    for kind, resolution in ("fem", 10), *((kind, 6) for kind in METHODS):
        method = f"{kind} at resolution {resolution}"
        options = {"discretization": kind, "resolution": resolution, "quarter": False}
        [fresh] = seconds(gambol, indentation(time=[0], keys=CONTACT, **options))
        runs = {
            "times of one case": indentation(4e-6, time=steps, keys=CONTACT, **options),
            "cases": indentation("depth", keys=depths, **options),
        }
        for label, run in runs.items():
            times = seconds(gambol, run)
            # Two factors may differ by more than all the steps cost.
            rest = max(times.sum() - fresh, times[:-1].sum())
            if rest > 0.2 * fresh or times.size > 1:
                compare(f"{method}, contact at 100 {label}", fresh, rest / steps.size)
            else:
                print(f"{method}, contact at 100 {label}: under 1/500 each")


def threads(gambol):
    nodes, one, two, work = subprocess.check_output(
        PROGRAM.parent / "tests" / "bench_assembly"
    ).split()
    print(
        f"bem, assembly of {int(nodes)} nodes: {float(one):.2f} s on one thread, "
        f"{float(one) / float(two):.2f} times as fast on two, "
        f"which take {float(work):.2f} times the CPU time"
    )
    for label, run in {"one case": block("bem"), "1,000 cases": load_sweep("bem")}.items():
        walls = [[run_fresh(gambol, run, "--threads", n)[0] for n in (1, 2)] for _ in range(2)]
        one, two = np.min(walls, axis=0)
        print(f"bem, {label}: {one:.2f} s on one thread, {one / two:.2f} times as fast on two")


BENCHMARKS = {"loads": loads, "supports": supports, "contact": contact, "threads": threads}
