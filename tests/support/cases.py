"""The reference cases of the affine body as studies, and their error measure."""

import json
from pathlib import Path

import numpy as np

REFERENCE = Path(__file__).parents[1] / "reference"
FILES = [REFERENCE / "reference_cases.json", REFERENCE / "stiff_case.json"]
CASES = {case["name"]: case for path in FILES for case in json.loads(path.read_text())["cases"]}
TOLERANCE = json.loads(FILES[0].read_text())["about"]["tolerance"]

DRIVES = {"frozen": "frozen", "Q": "couple", "G": "contraction", "rigid": "rigid"}
PARAMETERS = {
    "mu": "viscosity",
    "mu_g": "remodel_viscosity",
    "d0": "rest_gap",
    "A": "repulsion_pressure",
    "nu_r": "repulsion_exponent",
    "eta_d": "gap_damping",
    "nu_d": "gap_damping_exponent",
    "eta_f": "viscous_friction",
    "nu_f": "viscous_friction_exponent",
    "sigma_a": "adhesion_pressure",
    "d_a": "adhesion_gap",
    "nu_a": "adhesion_exponent",
    "Q0": "couple_offset",
    "Q1": "couple_amplitude",
    "type": "shape",
}
MOTION = {"c": "position", "P": "deformation", "c_dot": "velocity", "P_dot": "deformation_rate"}
STATE = {**MOTION, "G": "relaxed_shape", "gap": "gap"}
FORCES = {"force": "force", "pressure": "pressure", "Q": "couple"}
ENERGIES = ["kinetic_energy", "elastic_energy", "drive_work", "dissipation", "energy_error"]
ALL_OUTPUTS = [*STATE.values(), *FORCES.values(), *ENERGIES]


def obj_text(vertices, faces):
    lines = ["v " + " ".join(repr(float(x)) for x in vertex) for vertex in vertices]
    lines += ["f " + " ".join(str(i + 1) for i in face) for face in faces]
    return "\n".join(lines) + "\n"


def parameters_of(spec, folder):
    """Translate a case's `input`; a mesh is written to the folder."""
    shape, drive = dict(spec["shape"]), dict(spec["drive"])
    if shape["type"] == "mesh":
        (folder / "body.obj").write_text(obj_text(shape.pop("vertices"), shape.pop("triangles")))
        shape["mesh"] = "body.obj"
    drive["drive"] = DRIVES[drive.pop("mode")]
    given = {**shape, **spec["material"], **spec["contact"], **drive, "gravity": spec["gravity"]}
    given.update({f"initial_{name}": value for name, value in spec["initial"].items()})
    return {PARAMETERS.get(name, name): value for name, value in given.items()}


def study_of(case, folder, **more):
    parameters = parameters_of(case["input"], folder)
    return {"model": "affine", "parameters": parameters, "time": case["times"], **more}


def components(result, name):
    """An output with its components along a last axis."""
    suffixes = ["", *(f"_{i}" for i in "xyz"), *(f"_{i}{j}" for i in "xyz" for j in "xyz")]
    return np.stack([result[name + s].values for s in suffixes if name + s in result], axis=-1)


def relative_error(result, expected, names):
    """The worst, over the outputs, of largest difference / largest expected magnitude."""
    errors = []
    for theirs, ours in names.items():
        if theirs in expected:
            want = np.reshape(expected[theirs], (result.sizes["time"], -1))
            errors.append(np.abs(components(result, ours) - want).max() / (np.abs(want).max() or 1))
    return np.max(errors)


def energy_error(result, expected):
    """Energies, losses and works share one scale, the largest among them."""
    losses = [name for name in expected if name.startswith("loss_")]
    parts = ["kinetic", "elastic", "gravity", "contact", "work_drive", "work_area", *losses]
    wanted = [
        expected["kinetic"],
        expected["elastic"],
        expected["work_drive"],
        np.sum([expected[name] for name in losses], axis=0),
        0,
    ]
    misfits = [np.abs(result[name].values - want).max() for name, want in zip(ENERGIES, wanted)]
    return np.max(misfits) / max(np.abs(expected[name]).max() for name in parts)
