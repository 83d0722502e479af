"""What a drive costs beside a built-in sine, and how a history's cost grows with its rows."""

import numpy as np

from bench.timing import ROUNDS, WATCH_MEMORY, peak_megabytes, run_fresh
from support.drives import free_mass, sine_studies, write_history

CASES = {"near_wall": 4096, "affine": 256, "springs": 16}
ROWS_PER_PERIOD = 200
SPHERE = {"radius": 5e-6, "density": 2000, "initial_gap": 2e-6, "roughness": 1e-8}
# The model, its other parameters, the built-in sine, and the amplitudes of the keys in its place.
# Then the frequency, the last time, and the parameter that is swept so that lanes are full.
GAITS = {
    "affine, contraction": (
        "affine",
        {},
        {"drive": "contraction", "frequency": 5},
        {"log_stretch_x": 0.2, "log_stretch_z": -0.2},
        (5, 1.44, {"c1": {"range": [8000, 9000], "count": 64}}),
    ),
    "affine, couple": (
        "affine",
        {},
        {"couple_amplitude_xz": 3000, "frequency": 5},
        {"couple_offset_xz": 3000},
        (5, 1.44, {"c1": {"range": [8000, 9000], "count": 48}}),
    ),
    "near_wall": (
        "near_wall",
        SPHERE,
        {"force_amplitude_z": 2e-11, "torque_amplitude_y": 1e-17, "frequency": 3},
        {"applied_force_z": 2e-11, "applied_torque_y": 1e-17},
        (3, 20, {"viscosity": {"range": [1e-3, 2e-3], "count": 128}}),
    ),
}


def studies_of(gambol, model, others, built_in, amplitudes, run):
    frequency, last, swept = run
    t = np.linspace(0, last, round(ROWS_PER_PERIOD * frequency * last) + 1)
    wave = np.sin(2 * np.pi * frequency * t)
    columns = {name: a * wave for name, a in amplitudes.items()}
    history = write_history(gambol, "%.18e", time=t, **columns)
    sine = f"sin(2 * pi * {frequency} * time)"
    drives = {
        "built-in": built_in,
        "formula": {name: {"formula": f"{a} * {sine}"} for name, a in amplitudes.items()},
        "history": dict.fromkeys(amplitudes, history),
    }
    study = {"model": model, "time": [last], "outputs": ["position"]}
    return {kind: study | {"parameters": others | drive | swept} for kind, drive in drives.items()}


def compare(gambol, title, studies):
    """The CPU time of whole sweeps with default settings, less that of a run that takes no step."""
    idle = {"model": studies["built-in"]["model"], "time": [0]}
    seconds, results = {}, {}
    for _ in range(ROUNDS):
        for kind, study in ({"start": idle} | studies).items():
            cpu = run_fresh(gambol, study, "--threads", 1)[1]
            seconds[kind] = min(cpu, seconds.get(kind, np.inf))
            results[kind] = gambol.load()
    cost = {kind: seconds[kind] - seconds["start"] for kind in studies}
    own = results["built-in"]
    output = "gap" if "gap" in own else "position_x"
    print(f"{title}: built-in {cost['built-in']:.3f} s, {own.steps.mean():.0f} steps a case")
    for kind in ("formula", "history"):
        misfit = abs(results[kind][output] - own[output]).max() / abs(own[output]).max()
        print(
            f"  {kind}: {cost[kind] / cost['built-in']:.2f} times the cost, "
            f"{results[kind].steps.mean():.0f} steps, {output} differs by {misfit:.1e}"
        )


def sine(gambol):
    """One load or motion in each model. Its history has 1,000 rows to a period."""
    for model, count in CASES.items():
        studies = sine_studies(gambol, model, {"range": [0.5, 1]})
        design = {"design": {"sobol": count}}
        compare(gambol, model, {kind: study | design for kind, study in studies.items()})


def gaits(gambol):
    """Sines that move a small body along, most of them in two keys at once."""
    for title, row in GAITS.items():
        compare(gambol, title, studies_of(gambol, *row))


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


BENCHMARKS = {f.__name__: f for f in (sine, gaits, rows)}
