"""The affine model beside scipy, and on two cores beside one."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from bench import affine_baseline as baseline
from bench.timing import ROUNDS, loosest, per_case, run_fresh, timed
from support import cases, meshes

SCENES = ["drop", "crawl", "crawl_stiff"]


def study_at(gambol, case, method, rtol):
    solver = {"method": method, "rtol": rtol, "verify": 0}
    return cases.study_of(case, gambol.folder, outputs=list(cases.MOTION.values()), solver=solver)


def loosest_rtol(gambol, case, method):
    """By the baseline's own rule."""
    result = gambol.solve(
        {**study_at(gambol, case, method, baseline.TOLERANCES), "allow_failed": 1}
    )
    errors = [
        cases.relative_error(result.sel(solver_rtol=rtol), case["output"], cases.MOTION)
        for rtol in baseline.TOLERANCES
    ]
    return loosest(baseline.TOLERANCES, errors, baseline.TARGET_ERROR)


def cpu_per_case(gambol, case, method, rtol):
    return per_case(gambol, study_at(gambol, case, method, rtol), copies=20)[1]


def solver(gambol):
    for name in SCENES:
        case = cases.CASES[name]
        body, times = baseline.Body(case["input"]), case["times"]
        rhs = baseline.numba_rhs(body)
        their_rtol = baseline.loosest_tolerance(rhs, body, times, case["output"])
        rtols = {method: loosest_rtol(gambol, case, method) for method in ("auto", "bdf")}
        seconds = {who: [] for who in ("peer", *rtols)}
        for _ in range(2 * ROUNDS):
            start = time.thread_time()
            baseline.run_odeint(rhs, body, times, their_rtol)
            seconds["peer"].append(time.thread_time() - start)
            for method, rtol in rtols.items():
                seconds[method].append(cpu_per_case(gambol, case, method, rtol))
        peer = min(seconds["peer"])
        print(f"{name}: scipy with numba {1e3 * peer:.1f} ms at rtol {their_rtol:.0e}")
        for method, rtol in rtols.items():
            ours = min(seconds[method])
            print(f"  {method}: {1e3 * ours:.1f} ms at rtol {rtol:.0e}, {peer / ours:.1f}x as fast")


def numpy(gambol):
    for name in SCENES:
        case = cases.CASES[name]
        peer, rtol = baseline.measure(case, True)["cpu_seconds"], loosest_rtol(gambol, case, "auto")
        ours = median(cpu_per_case(gambol, case, "auto", rtol) for _ in range(ROUNDS))
        print(f"{name}: scipy with numpy {peer:.2f} s; auto is {peer / ours:.0f} times as fast")


def scaling(gambol):
    """The costly cases are the last tenth. The peer is two separate runs of half the sweep."""

    def sweep(count):
        parameters = {
            "drive": "contraction",
            "frequency": [*(0.001 * k for k in range(1, 10)), 8],
            "spin_y": 0,
        }
        parameters["c1"] = {"range": [8000, 9000], "count": count}
        return {
            "parameters": parameters,
            "time": [0, 16],
            "outputs": ["gap_final"],
            "solver": {"verify": 0},
        }

    def independent():
        """The time for the whole at their combined rate: a slower core costs them nothing."""
        name = gambol.write(sweep(50), "half.yaml")

        def half(output):
            return timed(lambda: gambol("run", name, "-o", output, "--fresh", "--threads", 1))[0]

        with ThreadPoolExecutor(2) as pool:
            return 2 / sum(1 / seconds for seconds in pool.map(half, ["a.nc", "b.nc"]))

    shares, busy = {"threads": [], "ranks": []}, {}
    for _ in range(ROUNDS):
        peer = independent()
        for kind, threads, ranks in (("threads", 2, None), ("ranks", 1, 2)):
            wall = run_fresh(gambol, sweep(100), "--threads", threads, ranks=ranks)[0]
            shares[kind].append(peer / wall)
            busy[kind] = float(gambol.load().seconds.sum()) / (2 * wall)
    cost = gambol.load().seconds.median("c1")
    print(
        f"costs differ {float(cost.max() / cost.min()):.0f}-fold; separate runs take {peer:.1f} s"
    )
    for kind, values in shares.items():
        print(f"  two {kind}: {median(values):.1%} of their throughput, start-up included")
        print(f"    the cores spent {busy[kind]:.1%} of the time within cases")


def mesh(gambol):
    gambol.write(cases.obj_text(*meshes.sphere(100, 100)), "ball.obj")
    parameters = {"shape": "mesh", "mesh": "ball.obj", "mesh_scale": 0.05, "drive": "contraction"}
    study = {"parameters": parameters, "time": 0.3}
    pairs = [[run_fresh(gambol, study, "--threads", n)[0] for n in (1, 2)] for _ in range(ROUNDS)]
    gain = median(one / two for one, two in pairs)
    print(
        f"20,000 triangles: {min(pairs)[0]:.1f} s on one thread; two are {gain:.2f} times as fast"
    )


BENCHMARKS = {f.__name__: f for f in (solver, numpy, scaling, mesh)}
