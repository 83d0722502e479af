"""Pictures of sensitivity: bars with intervals, indices over time, and the Morris plane."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from ._labels import label, name_ticks, readable, units
from ._result import Array
from ._sheet import Block
from ._style import colour, cycled, faded, grey, stroke

MOST_FACTORS = 10
ENOUGH = {"ST": 0.02, "mu_star": 0.1}  # The change from N/2 to N, as in the report.
RANKED_BY = ("ST", "mu_star", "derivative")


def indices_of(result: xr.Dataset, output: str) -> xr.Dataset | None:
    """The output's indices under their short names, if the result has them."""
    suffixes = ["S1", "S1_conf", "ST", "ST_conf", "mu_star", "mu_star_conf", "morris_sigma"]
    about_all = ["variance", "varies", "q2", "half_change"]
    found = {
        suffix: result[f"{output}_{suffix}"]
        for suffix in [*suffixes, "derivative", "derivative_conf", *about_all]
        if f"{output}_{suffix}" in result
    }
    ranked = [found[suffix] for suffix in RANKED_BY if suffix in found]
    return xr.Dataset(found) if ranked and "parameter" in ranked[0].coords else None


def key_of(indices: xr.Dataset) -> str:
    return next(suffix for suffix in RANKED_BY if suffix in indices)


def rank_factors(result: xr.Dataset, outputs: Sequence[str]) -> Array:
    """One order for all panels: by the most that a factor matters in any, beside the others."""
    sizes = np.zeros(result["parameter"].size)
    for indices in (indices_of(result, name) for name in outputs):
        if indices is None or "derivative" in indices or "parameter" not in indices.dims:
            continue  # Derivatives have no common unit to rank by.
        size = indices[key_of(indices)].fillna(0)
        size = size.mean("time") if "time" in size.dims else size
        shares = (size / size.sum("parameter")).fillna(0).transpose("parameter", ...).values
        sizes = np.maximum(sizes, shares.reshape(sizes.size, -1).max(1))
    return np.argsort(-sizes, kind="stable")


def index_block(
    output: xr.DataArray, slices: Sequence[tuple[str, xr.Dataset]], order: Array
) -> Block:
    """A panel for each slice of the indices, titled with the values of the lists."""
    block = Block([], columns=3)
    if order.size > MOST_FACTORS:
        block.notes.append(f"The first {MOST_FACTORS} of {order.size} factors.")
    for where, indices in slices:
        indices, key = indices.load(), key_of(indices)
        if "parameter" not in indices.dims:
            indices = indices.expand_dims("parameter")
        indices = indices.isel(parameter=order[:MOST_FACTORS])
        if "half_change" in indices and (indices["half_change"] >= ENOUGH[key]).mean() > 0.5:
            block.notes.append(
                f"The sample is too small for the indices of {readable(output.name)}."
            )
        if "q2" in indices and (indices["q2"].notnull() & indices[key].isnull()).any():
            block.notes.append("Indices are withheld where the fit is poor.")
        title = "\n".join(filter(None, [label(output), where]))
        block.panels.append((title, partial(draw, indices, key, units(output))))
    return block


def why_none(indices: xr.Dataset) -> str:
    varies = indices.get("varies", indices.get("variance"))
    if "q2" in indices and indices["q2"].notnull().any():
        return (
            f"No indices: the sample is too small\nfor a good fit (q2 = {indices['q2'].max():.2f})"
        )
    if varies is not None and (varies == 0).any():
        return "The output is constant,\nwithin the solver's error"
    return "No indices: too few samples\nhave a value"


def draw(indices: xr.Dataset, key: str, unit: str, ax: Axes) -> None:
    if indices[key].isnull().all():
        ax.text(0.5, 0.5, why_none(indices), ha="center", va="center", transform=ax.transAxes)
        ax.set(xticks=[], yticks=[])
        return
    suffix = f" ({unit})" if unit else ""
    names = {
        "ST": "total index ST",
        "mu_star": f"mu*{suffix}",
        "derivative": f"derivative{suffix} per SI unit",
    }
    if "time" in indices.dims:
        over_time(indices, key, ax)
        ax.set_ylabel(names[key] + (", and S1 dashed" if key == "ST" else ""))
    elif key == "mu_star":
        morris_plane(indices, ax)
        ax.set(xlabel=names[key], ylabel=f"sigma{suffix}")
    else:
        bars(indices, ["ST", "S1"] if key == "ST" else [key], ax)
        ax.set_ylabel("share of the variance" if key == "ST" else names[key])


def interval(indices: xr.Dataset, key: str) -> xr.DataArray:
    return indices.get(f"{key}_conf", 0 * indices[key]).fillna(0)


def bars(indices: xr.Dataset, keys: Sequence[str], ax: Axes) -> None:
    places, width = np.arange(indices.sizes["parameter"]), 0.8 / len(keys)
    for k, key in enumerate(keys):
        centres = places + (k - (len(keys) - 1) / 2) * width
        name = {"ST": "total, ST", "S1": "first order, S1"}.get(key)
        drawn = ax.bar(
            centres,
            indices[key],
            width,
            yerr=interval(indices, key),
            label=name,
            color=faded(colour(k), 0.4) if k and colour(k) == colour(0) else colour(k),
            ecolor=grey(1),
        )
        if name is None:
            ax.bar_label(drawn, fmt="%.3g", fontsize="small")
    names = [readable(name) for name in indices["parameter"].values]
    name_ticks(ax.xaxis, places, names, rotation=25, ha="right", rotation_mode="anchor")


def over_time(indices: xr.Dataset, key: str, ax: Axes) -> None:
    time = indices["time"]
    for k, name in enumerate(map(readable, indices["parameter"].values)):
        one = indices.isel(parameter=k)
        ax.plot(time, one[key], label=name, **cycled(k))
        half = interval(one, key)
        ax.fill_between(time, one[key] - half, one[key] + half, color=colour(k), alpha=0.15, lw=0)
        if key == "ST":
            ax.plot(time, one["S1"], color=colour(k), linestyle="--", linewidth=stroke(0.8))
    ax.set(xlabel=label(time), xlim=time.values[[0, -1]])
    if key == "ST":
        ax.set_ylim(-0.05, max(1, float(indices[key].max())) + 0.05)


def morris_plane(indices: xr.Dataset, ax: Axes) -> None:
    """Far right matters; high up acts nonlinearly or with others. Groups have no sigma."""
    for k, name in enumerate(map(readable, indices["parameter"].values)):
        one = indices.isel(parameter=k)
        x, y = one["mu_star"].item(), one["morris_sigma"].item()
        if np.isnan(y):
            ax.axvline(x, color=colour(k), linestyle="--", label=f"{name} (no sigma)")
            continue
        ax.errorbar(x, y, xerr=interval(one, "mu_star").item(), color=colour(k), fmt="none")
        ax.plot(x, y, "o", color=colour(k), label=name)
    ax.axline((0, 0), slope=1, color=grey(0.3), linewidth=stroke(0.8), linestyle=":")
