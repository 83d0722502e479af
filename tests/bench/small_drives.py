"""Sines as formulas and as histories, beside the built-in ones of affine and near_wall."""

import numpy as np

from bench.timing import ROUNDS, run_fresh

ROWS_PER_PERIOD = 200
SPHERE = {"radius": 5e-6, "density": 2000, "initial_gap": 2e-6, "roughness": 1e-8}
# The model, its other parameters, the built-in sine, and the amplitudes of the keys in its place.
# Then the frequency, the last time, and the parameter that is swept so that lanes are full.
SINES = {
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


def variants(gambol, built_in, amplitudes, frequency, last):
    t = np.linspace(0, last, round(ROWS_PER_PERIOD * frequency * last) + 1)
    table = np.column_stack(
        [t, *np.outer([*amplitudes.values()], np.sin(2 * np.pi * frequency * t))]
    )
    header = ",".join(["time", *amplitudes])
    np.savetxt(gambol.folder / "sine.csv", table, delimiter=",", header=header, comments="")
    sine = f"sin(2 * pi * {frequency} * time)"
    return {
        "built in": built_in,
        "formula": {name: {"formula": f"{a} * {sine}"} for name, a in amplitudes.items()},
        "history": {name: {"history": "sine.csv"} for name in amplitudes},
    }


def sines(gambol):
    """The CPU time of whole sweeps with default settings, less that of a run that takes no step."""
    for title, (model, others, built_in, amplitudes, (frequency, last, swept)) in SINES.items():
        drives = variants(gambol, built_in, amplitudes, frequency, last)
        study = {"model": model, "time": [last], "outputs": ["position"]}
        seconds, results = {name: [] for name in (*drives, "start")}, {}
        for _ in range(ROUNDS):
            idle = {"model": model, "time": [0]}
            seconds["start"].append(run_fresh(gambol, idle, "--threads", 1)[1])
            for name, drive in drives.items():
                each = study | {"parameters": others | drive | swept}
                seconds[name].append(run_fresh(gambol, each, "--threads", 1)[1])
                results[name] = gambol.load()
        cost = {name: min(seconds[name]) - min(seconds["start"]) for name in drives}
        exact = results["built in"]
        print(f"{title}: built in {cost['built in']:.3f} s, {exact.steps.mean():.0f} steps a case")
        for name in ("formula", "history"):
            misfit = (
                abs(results[name].position_x - exact.position_x).max() / abs(exact.position_x).max()
            )
            print(
                f"  {name}: {cost[name] / cost['built in']:.2f} times the cost, "
                f"{results[name].steps.mean():.0f} steps, position_x differs by {misfit:.1e}"
            )


BENCHMARKS = {"sines": sines}
