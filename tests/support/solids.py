"""Studies of the solid model, and what can be worked out from its frames."""

import meshio
import numpy as np

from support.program import ROOT

LAWS = ["impulse", "barrier"]
METHODS = ["explicit", "bdf"]
E, NU, DENSITY = 2e9, 0.3, 1200
WAVE_SPEED = np.sqrt(E / DENSITY)
MATERIAL = {"young_modulus": E, "poisson_ratio": NU, "density": DENSITY, "gravity": [0, 0, 0]}
CORNERS = np.array([[0, 0, 0], [1, 0.1, 0], [0.2, 0.9, 0.1], [0.1, 0.3, 1.2]])
NODES = np.array([(CORNERS[i] + CORNERS[j]) / 2 for i in range(4) for j in range(i + 1)])


def solve(gambol, parameters, time, outputs, scene=None, threads=1, code=0, **keys):
    keys.setdefault("solver", {"verify": 0})  # The check of a mesh costs several solves.
    study = {"model": "solid", "parameters": MATERIAL | parameters, "time": time, **keys}
    study |= {"outputs": outputs} | ({} if scene is None else {"scene": scene})
    return gambol.solve(study, "--threads", threads, code=code)


def write_mesh(gambol, points, cells):
    meshio.write_points_cells(gambol.folder / "body.vtk", points, [("tetra", cells)], binary=False)
    return {"mesh": "body.vtk"}


def drive_one_element(gambol, times, deformations, parameters, time, outputs, **keys):
    """Each node follows a path, through the deformation gradients at those times."""
    regions = {}
    for k, node in enumerate(NODES):
        rows = np.c_[times, (np.array(deformations) - np.eye(3)) @ node]
        np.savetxt(gambol.folder / f"{k}.csv", rows, "%.17g", ",", header="time,x,y,z", comments="")
        regions[f"node_{k}"] = {"near": node.tolist(), "path": f"{k}.csv"}
    parameters = parameters | write_mesh(gambol, CORNERS, [[0, 1, 2, 3]])
    return solve(gambol, parameters, time, outputs, {"regions": regions}, **keys)


def stepping(method):
    return {"solver": {"verify": 0, "method": method}}


def job(gambol, name, *changes):
    settings = [f"--set={change}" for change in changes]
    gambol("run", ROOT / f"jobs/solid/{name}.yaml", "--fresh", "--threads", 1, *settings)
    return gambol.load(f"{name}.nc")


def tensor(result, name):
    rows = [np.stack([result[f"{name}_{i}{j}"].values for j in "xyz"], axis=-1) for i in "xyz"]
    return np.stack(rows, axis=-2)


def warnings(result):
    flags = zip(result.warning.flag_meanings.split(), result.warning.flag_masks)
    return {name for name, mask in flags if int(result.warning) & mask}


def gradients(points, cells):
    """Of the shape functions, by cell and corner; and the cells' volumes."""
    matrices = np.concatenate([np.ones((len(cells), 4, 1)), points[cells]], axis=2)
    return np.linalg.inv(matrices)[:, 1:].swapaxes(1, 2), abs(np.linalg.det(matrices)) / 6


def hooke(strain, modulus=E, ratio=NU):
    volumetric = np.trace(strain, axis1=-2, axis2=-1)[..., None, None] * np.eye(3)
    return modulus / (1 + ratio) * (strain + ratio / (1 - 2 * ratio) * volumetric)
