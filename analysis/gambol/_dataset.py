"""The Dataset that a run returns, and what comes with it: its summary and its groups."""

from pathlib import Path
from typing import Any

import netCDF4
import xarray as xr

from ._errors import InputError

LARGEST_LOADED = 1 << 30  # In bytes. A larger result that stays on disk is read as it is used.
OPTIONS: dict[str, Any] = {"engine": "netcdf4", "decode_times": False, "decode_timedelta": False}


def read_groups(path: Path) -> dict[str, xr.Dataset]:
    with netCDF4.Dataset(path) as file:
        names = list(file.groups)
    return {name: xr.load_dataset(path, group=name, **OPTIONS) for name in names}


def read_result(path: Path, is_temporary: bool) -> xr.Dataset:
    """Loads what it can, so that a later run into the same file leaves this Dataset as it is."""
    file = netCDF4.Dataset(path)
    has_groups = bool(file.groups)
    store = xr.backends.NetCDF4DataStore(file)
    result = xr.open_dataset(store, **OPTIONS | {"engine": "store"})
    with result:
        is_loaded = is_temporary or result.nbytes <= LARGEST_LOADED
        if is_loaded:
            result.load()
    result.set_close(None)
    if not is_loaded:
        result = xr.open_dataset(path, **OPTIONS)
    result.encoding["groups"] = read_groups(path) if has_groups else {}
    if not is_temporary:
        result.encoding["source"] = str(path.resolve())
    return result


def groups(result: xr.Dataset) -> dict[str, xr.Dataset]:
    """The groups of the result's file by name, such as `posterior` or `long_reasons`."""
    if "groups" in result.encoding:
        return dict(result.encoding["groups"])
    if "source" not in result.encoding:
        raise InputError("this Dataset is neither from gambol.run nor from a file")
    return read_groups(Path(result.encoding["source"]))


def summary(result: xr.Dataset) -> dict[str, Any]:
    """The object of `gambol run --json`, for a result of `run` or `evaluate`."""
    if "summary" not in result.encoding:
        raise InputError("this Dataset is not as gambol.run gave it; try gambol report FILE --json")
    return dict(result.encoding["summary"])
