"""What a drive costs beside a model's built-in sine, and how a history's cost grows with its rows."""

import numpy as np

from bench.timing import ROUNDS, WATCH_MEMORY, peak_megabytes, run_fresh
from support.drives import SINES, free_mass, sine_studies, write_history

CASES = {"near_wall": 4096, "affine": 256, "springs": 16}


def sine(gambol):
    """A formula and a history with 1,000 rows to a period should cost at most 1.5 times as much."""
    for model in SINES:
        studies = sine_studies(gambol, model, {"range": [0.5, 1]})
        least = dict.fromkeys(studies, np.inf)
        for _ in range(ROUNDS):
            for kind, study in studies.items():
                sweep = study | {"design": {"sobol": CASES[model]}}
                least[kind] = min(least[kind], run_fresh(gambol, sweep, "--threads", 1)[1])
        own = least.pop("built-in")
        ratios = ", ".join(f"{kind} {cpu / own:.2f} times" for kind, cpu in least.items())
        print(f"{model}: built-in {1e3 * own / CASES[model]:.3g} ms per case; {ratios}")


def rows(gambol):
    """Whole runs: reading, two solves, and storing. Every row of the rough history is a corner."""
    for kind in ("smooth", "rough"):
        for count in (10**5, 10**6):
            t = np.arange(count + 1) * 1e-4
            noise = np.random.default_rng(0).normal(size=t.size) if kind == "rough" else 0
            history = write_history(gambol, "%.9g", time=t, push=np.sin(60 * t) + noise)
            study = free_mass(history, float(t[-1]))
            _, cpu = run_fresh(gambol, study, "--threads", 1, launcher=WATCH_MEMORY)
            print(
                f"{kind}, {count:.0e} rows: {cpu:.2f} s, {1e6 * cpu / count:.2f} us per row, "
                f"{int(gambol.load().steps)} steps, {peak_megabytes(gambol):.0f} MB"
            )


BENCHMARKS = {f.__name__: f for f in (sine, rows)}
