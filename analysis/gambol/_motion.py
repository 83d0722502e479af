"""One case's geometry over time: stored in the result, or else replayed."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from ._errors import InputError
from ._obstacles import Obstacles, read_obstacles
from ._program import environment, find_program
from ._result import BOOKKEEPING, PENDING, Array, is_fit, open_result, spread

SMOOTH = 60  # a replay adds frames to a film that would have fewer
MOST_REPLAYED = 1200  # frames; 24 s of film


@dataclass
class Motion:
    times: Array
    nodes: Array  # (time, node, axis); NaN where there is no node
    relaxed: Array | None  # the same for the stress-free shape, if that changes
    centres: Array  # (time, axis)
    triangles: Array  # (cell, corner)
    exists: Array  # (time, cell)
    fields: dict[str, xr.DataArray]  # The scalars on (time, node), without "node_" in their names.
    obstacles: Obstacles | None  # None if the study has no scene.


def strides(count: int, most: int) -> Array:
    """At most so many indices from the first, in equal steps so that a film runs evenly."""
    return np.arange(0, count, -(-count // most))


def find_motion(case: xr.Dataset, trust: bool, most: int | None = None) -> Motion:
    """With `most`, only so many frames are read, spread evenly."""

    def thinned(whole: xr.Dataset) -> xr.Dataset:
        count = whole.sizes.get("time")
        return whole.isel(time=strides(count, most)) if count and most else whole

    if "time" not in case.variables and not is_fit(case):
        raise InputError("the result has no times, so it has no motion to show")
    if "node_position" in case and case["status"] != PENDING:
        return read_motion(thinned(case))
    with tempfile.TemporaryDirectory(prefix="gambol-") as folder:
        path = Path(folder) / "replay.nc"
        replay(case, path, trust)
        with open_result(path) as replayed:
            if "node_position" not in replayed:
                raise InputError(
                    "the result's model has no geometry to show; --show makes a film of a series"
                )
            if not is_fit(case):
                check_same_case(case, replayed)
            wanted = np.atleast_1d(replayed["time"][-1] if is_fit(case) else case["time"])
            times = film_times(replayed["time"].values, wanted)
            return read_motion(thinned(replayed.isel(time=times)))


def as_a_sample(case: xr.Dataset) -> xr.Dataset:
    """What a replay needs of a case, with the values that varied on a dimension of length one."""
    if is_fit(case):
        raise InputError("a fit is replayed from its file, so give gambol.run an output")
    outcome = [name for name in sorted(BOOKKEEPING) if name in case]
    varied = [name for name, each in case.coords.items() if "study_key" in each.attrs]
    kept = {name: case[name].variable.set_dims("sample") for name in [*outcome, *varied]}
    return xr.Dataset(kept, attrs=case.attrs)


def replay(case: xr.Dataset, path: Path, trust: bool) -> None:
    source = case.encoding.get("source")
    if not source:  # `run` leaves no file unless it is asked to, but the case holds its study.
        source = str(path.with_name("case.nc"))
        as_a_sample(case).to_netcdf(source)
    program = find_program()
    command = [program, "replay", source, str(int(case["case"])), "-o", str(path)]
    command += ["--trust"] if trust else []
    try:
        run = subprocess.run(
            command, env=environment(), capture_output=True, text=True, errors="replace"
        )
    except OSError as error:
        raise OSError(
            f"no frames are stored, and '{program}' cannot be run to replay them: "
            f"{error.strerror}. Set GAMBOL_PROGRAM to the program's path"
        ) from error
    if run.returncode not in (0, 3):  # 3: the case failed, but its frames so far are good
        lines = run.stderr.replace("gambol: error: ", "").splitlines()
        said = " ".join(line.strip() for line in lines)
        said += " (in Python, trust=True)" if said.endswith("--trust") else ""
        kind = InputError if run.returncode == 2 else OSError
        raise kind(f"cannot replay the case: {said or f'exit status {run.returncode}'}")


def check_same_case(case: xr.Dataset, replayed: xr.Dataset) -> None:
    """A study that is extended or run afresh gives its numbers to other cases."""
    for name, variable in case.variables.items():
        is_given = "study_key" in variable.attrs and "comment" not in variable.attrs
        # Results of release 0.1.0 also list the fixed parameters that were not in use.
        is_in_use = name in replayed and not name.startswith("solver_")
        matters = is_given and (name in case.coords or is_in_use)
        if matters and (name not in replayed or variable.values != replayed[name].values):
            raise InputError(f"{name} has changed in the file since it was opened; open it again")


def film_times(steps: Array, wanted: Array) -> Array:
    """Indices of the steps at the wanted times, and of more between them if those are few."""
    wanted = wanted[spread(wanted.size, MOST_REPLAYED)]
    parts = -(-SMOOTH // max(wanted.size - 1, 1))
    between = np.linspace(wanted[:-1], wanted[1:], parts, endpoint=False).ravel()
    if wanted.size == 1:
        between = np.linspace(steps[0], wanted[0], SMOOTH)
    nearest = np.interp([*wanted, *between], steps, np.arange(steps.size))
    return np.asarray(np.unique(nearest.round()), int)


def read_motion(case: xr.Dataset) -> Motion:
    def per_time(name: str) -> Array:
        values = case[name].values
        return np.asarray(values if "time" in case.dims else values[None])

    nodes = per_time("node_position").astype(float, copy=False)
    reached = np.isfinite(nodes).any(axis=(1, 2))
    if not reached.any():
        raise InputError("the case failed before its first frame; `gambol report` says why")
    nodes, times = nodes[reached], per_time("time")[reached]

    if all(f"position_{axis}" in case for axis in "xyz"):
        centres = np.stack([per_time(f"position_{axis}")[reached] for axis in "xyz"], axis=1)
    else:
        centres = np.nanmean(nodes, axis=1)

    relaxed = None
    if "node_relaxed_position" in case:
        shape = per_time("node_relaxed_position")[reached]
        shape = shape - np.nanmean(shape, axis=1, keepdims=True)
        if np.isfinite(shape).any() and np.nanmax(abs(shape - shape[0])) > 1e-4 * np.nanmax(shape):
            relaxed = shape

    triangles = case["triangle"].values
    real = (triangles >= 0).all(axis=1)
    triangles = triangles[real].astype(int)
    exists = np.isfinite(nodes).all(axis=2)[:, triangles].all(axis=2)
    # A NaN fails both comparisons, so it stands for no limit.
    if "cell_start" in case:
        exists &= ~(times[:, None] < case["cell_start"].values[real])
    if "cell_end" in case:
        exists &= ~(times[:, None] >= case["cell_end"].values[real])

    fields = {
        str(name).removeprefix("node_"): xr.DataArray(
            per_time(str(name))[reached], name=str(name).removeprefix("node_"), attrs=variable.attrs
        )
        for name, variable in case.data_vars.items()
        if variable.dims[-1:] == ("node",)
    }
    obstacles = read_obstacles(case, reached)
    return Motion(times, nodes, relaxed, centres, triangles, exists, fields, obstacles)
