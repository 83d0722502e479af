"""Histories, and a body on which nothing acts but a drive."""

import numpy as np

MASS = 1000 * 4 / 3 * np.pi * 0.05**3
FREE_MASS = {
    "drive": "rigid",
    "semi_axes": [0.05, 0.05, 0.05],
    "density": 1000,
    "gravity_z": 0,
    "initial_gap": 1000,
    "repulsion_pressure": 1,
}


def write_history(gambol, digits="%.17g", name="drive.csv", **columns):
    """Gives the value that a study needs to name it."""
    rows = np.column_stack(list(columns.values()))
    np.savetxt(gambol.folder / name, rows, digits, ",", header=",".join(columns), comments="")
    return {"history": name}


def free_mass(push, time, variables=None):
    """The variable `push` is its acceleration along x."""
    return {
        "variables": (variables or {}) | {"push": push},
        "parameters": FREE_MASS | {"gravity_x": {"formula": "push"}},
        "time": time,
        "outputs": ["position_x", "velocity_x"],
    }


def near_wall_sine(own, amplitude):
    force = (
        {"force_amplitude_z": amplitude, "frequency": 5} if own else {"applied_force_z": amplitude}
    )
    return {"parameters": {"initial_gap": 2e-5, "applied_force_x": 1e-9, **force}}


def affine_sine(own, amplitude):
    key = "couple_amplitude_xx" if own else "couple_offset_xx"
    return {"parameters": {"drive": "couple", key: amplitude}}


def springs_sine(own, amplitude):
    shaken = {"displacement_amplitude_x": amplitude, "frequency": 5}
    base = {"group": "bottom"} | (shaken if own else {"fixed": True, "displacement_x": amplitude})
    block = {"shape": "box", "edges": [0.1, 0.1, 0.1], "node_count": [3, 3, 3], "gravity_z": 0}
    return {"parameters": block, "scene": {"regions": {"base": base}}}


# For each model: its part of the study, the greatest amplitude, and the output to compare.
SINES = {
    "near_wall": (near_wall_sine, 1e-8, "gap"),
    "affine": (affine_sine, 1000, "gap"),
    "springs": (springs_sine, 0.001, "position_x"),
}


def sine_studies(gambol, model, share):
    """Ten periods of one sine, given in three ways. Its amplitude is that share of the greatest."""
    part, greatest, output = SINES[model]
    t = np.linspace(0, 2, 10001)
    waves = {
        "built-in": 1,
        "formula": {"formula": "sin(2 * pi * 5 * time)"},
        "history": write_history(gambol, time=t, wave=np.sin(2 * np.pi * 5 * t)),
    }
    amplitude = {"formula": f"{greatest} * share * wave"}
    common = {"model": model, "time": 2, "outputs": [output]}
    return {
        kind: common | {"variables": {"share": share, "wave": wave}} | part(wave == 1, amplitude)
        for kind, wave in waves.items()
    }
