"""What `gambol.evaluate` adds to the solves of its cases, from the call to the Dataset."""

import os
import sys
import time
from statistics import median

import numpy as np

from bench.timing import ROUNDS, children_cpu
from support.program import PROGRAM, ROOT

STUDIES = {
    "formulas": {"derived": {"y": "initial_gap * radius + density"}},
    "a ball in flight": {"model": "rigid", "time": [0, 0.1], "outputs": ["gap_final", "gap_min"]},
}


def overhead(gambol, study, count):
    """By the clock and in CPU time, less the seconds that the cases themselves report."""
    random = np.random.default_rng(0)
    points = {name: random.uniform(1, 2, count) for name in ("initial_gap", "radius", "density")}
    wall, cpu = time.perf_counter(), time.process_time() + children_cpu()
    result = gambol.evaluate(study, points, threads=1)
    wall, cpu = time.perf_counter() - wall, time.process_time() + children_cpu() - cpu
    solves = float(result.seconds.sum())
    return wall - solves, cpu - solves, solves


def evaluate(_):
    sys.path.insert(0, str(ROOT / "analysis"))
    os.environ["GAMBOL_PROGRAM"] = str(PROGRAM)
    import gambol

    for name, study in STUDIES.items():
        for count in (1, 10_000, 100_000):
            rounds = [overhead(gambol, study, count) for _ in range(ROUNDS)]
            wall, cpu, solves = map(median, zip(*rounds))
            print(f"  {name}, {count} cases: {wall:.3f} s ({cpu:.3f} of CPU) beyond {solves:.3f} s")


BENCHMARKS = {"evaluate": evaluate}
