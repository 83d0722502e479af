"""The corner plot of a posterior: each parameter alone, and each pair together."""

from pathlib import Path

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.ticker import MaxNLocator, NullFormatter

from ._errors import listing
from ._labels import readable, units, wrap
from ._result import Array
from ._style import colour, dot, grey, preferred, stroke

MOST_PARAMETERS = 10
BINS = 40
INCHES_PER_PANEL = 1.5


def read_draws(best: xr.Dataset) -> xr.Dataset:
    """From the group `posterior` of the result's file, or else the draws for later studies."""
    source = best.encoding.get("source") or best["status"].encoding.get("source")
    names = [str(name) for name in best["parameter"].values]
    if source and Path(source).is_file():
        try:
            with xr.open_dataset(source, group="posterior", engine="netcdf4") as group:
                place = {axis: best[axis] for axis in group.dims if axis in best.coords}
                return group[names].sel(place).load()
        except (OSError, KeyError):
            pass  # xarray has saved it again, without its groups
    return xr.Dataset({name: best[f"{name}_draws"] for name in names if f"{name}_draws" in best})


def choose_draws(best: xr.Dataset) -> tuple[list[xr.DataArray], str]:
    """With a note of what is left out. Single specimens are the first to go."""
    draws = [values for values in read_draws(best).values() if values.notnull().all()]
    first = sorted(draws, key=lambda values: "[" in str(values.name))[:MOST_PARAMETERS]
    names = {values.name for values in first}
    rest = [str(values.name) for values in draws if values.name not in names]
    note = f"Not in the corner plot: {listing(rest)}." if rest else ""
    return [values for values in draws if values.name in names], note


def corner_inches(count: int) -> float:
    return max(3.2, INCHES_PER_PANEL * count + 0.8)


def bin_edges(values: xr.DataArray) -> tuple[Array, bool]:
    """Over all but the farthest tails; and whether they are evenly spaced in their logarithm."""
    low, high = np.quantile(values, [0.001, 0.999])
    if not high > low:
        low, high = low - (abs(low) or 1) * 1e-9, high + (abs(high) or 1) * 1e-9
    is_logarithmic = values.attrs.get("spacing") == "logarithmic" and 0 < 10 * low < high
    if is_logarithmic:
        return np.geomspace(low, high, BINS + 1), True
    return np.linspace(low, high, BINS + 1), False


def draw_corner(draws: list[xr.DataArray], figure: Figure, place: SubplotSpec) -> None:
    count = len(draws)
    grid = place.subgridspec(count, count)
    edges = [bin_edges(values) for values in draws]
    for row in range(count):
        for column in range(row + 1):
            ax = figure.add_subplot(grid[row, column])
            x, y = draws[column].values.ravel(), draws[row].values.ravel()
            if row == column:
                draw_marginal(ax, x, edges[row][0])
            else:
                alpha = float(np.clip(600 / x.size, 0.15, 0.8))  # so that a few draws still show
                style = {"markersize": dot(2), "markeredgewidth": 0, "rasterized": x.size > 1000}
                ax.plot(x, y, ".", color=colour(0), alpha=alpha, **style)
                set_axis(ax, "y", draws[row], edges[row], is_outer=column == 0)
            set_axis(ax, "x", draws[column], edges[column], is_outer=row == count - 1)


def draw_marginal(ax: Axes, values: Array, edges: Array) -> None:
    ax.stairs(np.histogram(values, edges)[0], edges, fill=True, color=colour(0), alpha=0.6)
    for end in np.quantile(values, [0.025, 0.975]):
        ax.axvline(end, color=grey(0.7), linestyle="--", linewidth=stroke(0.8))
    ax.set_yticks([])


def set_axis(
    ax: Axes, which: str, values: xr.DataArray, bins: tuple[Array, bool], is_outer: bool
) -> None:
    edges, is_logarithmic = bins
    axis = ax.xaxis if which == "x" else ax.yaxis
    ax.set(
        **{f"{which}scale": "log" if is_logarithmic else "linear", f"{which}lim": edges[[0, -1]]}
    )
    ax.tick_params(
        axis=which,
        labelsize=preferred(f"{which}tick.labelsize", "small"),
        labelrotation=45 if which == "x" else 0,
    )
    axis.set_minor_formatter(NullFormatter())
    if not is_logarithmic:
        axis.set_major_locator(MaxNLocator(3))
        axis.set_major_formatter("{x:.6g}")
    if is_outer:
        unit = f"\n({units(values)})" if units(values) else ""
        size = preferred("axes.labelsize", "small")
        inches = ax.figure.get_figwidth() * ax.get_position().width
        name = wrap(readable(values.name), min(inches, INCHES_PER_PANEL), size)
        axis.set_label_text(name + unit, fontsize=size)
    else:
        axis.set_major_formatter(NullFormatter())
