"""The kinds of panel. Each draws one output on one Axes, from data already chosen."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap

from ._labels import digits_to_tell, label, name_ticks, setting, typeset
from ._marks import MARKS, lay_along, mark_cases, marked
from ._result import Array, is_words
from ._style import cycled, dot, grey, relative, stroke

MOST_VECTOR_CELLS = 2500

Plane = Sequence[xr.DataArray]  # the parameters along x and y


def table(ax: Axes, scalars: Sequence[xr.DataArray]) -> None:
    ax.set_axis_off()
    text = "\n".join(setting(scalar, 6) for scalar in scalars)
    size = min(10, 110 / len(scalars)) * relative("font.size")
    ax.text(0.05, 0.5, text, va="center", fontsize=size, linespacing=1.5, transform=ax.transAxes)


def history(
    ax: Axes, output: xr.DataArray, status: int, along: xr.DataArray | None = None, **style: object
) -> None:
    """One case's series or impacts, perhaps along another. An unfinished case ends in a mark."""
    y = output.values
    if along is not None:
        x = lay_along(ax, "x", along.drop_vars(list(along.coords)))
    elif output.dims == ("impact",):
        steps = np.arange(1, y.size + 1)
        x = lay_along(ax, "x", xr.DataArray(steps, name="impact"))
    else:
        x = lay_along(ax, "x", output["time"])
    dots = {"marker": "o", "markersize": dot(4)} if output.dims == ("impact",) else {}
    ax.plot(x, y, **{**dots, **style})
    last = np.flatnonzero(np.isfinite(y))[-1:]
    mark_cases(ax, np.array([status]), *((x[last], y[last]) if last.size else (x[:1],)))
    ax.update_datalim([(x[0], 0), (x[-1], 0)], updatey=False)  # also where all is missing


def against(
    ax: Axes,
    output: xr.DataArray,
    status: xr.DataArray,
    parameter: xr.DataArray,
    **style: object,
) -> None:
    """A scalar against one parameter: a curve along a grid's axis, else points."""
    x = lay_along(ax, "x", parameter)
    joined = output.dims != ("sample",) and not is_words(parameter)
    points(ax, x, output.values, status.values, joined, **style)
    ax.set_ylabel(label(output))


def points(
    ax: Axes, x: Array, y: Array, status: Array, joined: bool = False, **style: object
) -> None:
    style |= {} if joined else {"linestyle": "none"}
    style |= {} if "marker" in cycled(0) else {"marker": "o", "markeredgewidth": 0}
    size = dot(np.clip(60 / np.sqrt(x.size), 1, 5))
    ax.plot(x, y, markersize=size, rasterized=x.size > 1000, **style)
    mark_cases(ax, status, x)


def lay_out(ax: Axes, plane: Plane) -> tuple[Array, Array]:
    return lay_along(ax, "x", plane[0]), lay_along(ax, "y", plane[1])


def cloud(
    ax: Axes, output: xr.DataArray, status: xr.DataArray, plane: Plane, scale: ScalarMappable
) -> None:
    """Samples in the plane of two parameters, coloured by a scalar."""
    x, y = lay_out(ax, plane)
    ax.scatter(
        x,
        y,
        c=output.values,
        s=np.clip(20000 / x.size, 3, 40) * dot(1) ** 2,
        cmap=scale.cmap,
        norm=scale.norm,
        edgecolors=grey(0.6),
        linewidths=stroke(0.3) if x.size <= 1000 else 0,
        rasterized=x.size > 1000,
    )
    mark_cases(ax, status.values, x, y)


def grid_map(
    ax: Axes, output: xr.DataArray, status: xr.DataArray, plane: Plane, scale: ScalarMappable
) -> None:
    """A scalar over two axes of a grid, one cell for each case."""
    x, y = lay_out(ax, plane)
    edges = cell_edges(x, ax.get_xscale()), cell_edges(y, ax.get_yscale())
    for axis, parameter in zip((ax.xaxis, ax.yaxis), plane):
        if parameter.size <= 5 and not is_words(parameter):
            digits = digits_to_tell(parameter, 4)
            names = [typeset(f"{value:.{digits}g}") for value in parameter.values]
            name_ticks(axis, parameter.values, names)
            axis.set_ticks([], minor=True)
    rows_first = plane[1].name, plane[0].name
    values, codes = output.transpose(*rows_first).values, status.transpose(*rows_first).values
    ax.set_facecolor(grey(0.12))  # where there is no value; white may be zero
    ax.grid(False)
    # Edges in the cells' own colours close the seams that viewers of vector formats leave.
    seams: dict[str, object] = {"edgecolors": "face", "linewidths": 0.1}
    style = {"rasterized": True} if values.size > MOST_VECTOR_CELLS else seams
    ax.pcolormesh(*edges, values, cmap=scale.cmap, norm=scale.norm, **style)
    if max(codes.shape) <= 40:
        mark_cases(ax, codes, *np.meshgrid(x, y))
        return
    for kind, mask in marked(codes):  # the cells are too small to hold marks
        paint = ListedColormap([MARKS[kind]["color"]])
        cells = np.where(mask, 1, np.nan)
        ax.pcolormesh(*edges, cells, cmap=paint, label=kind, rasterized=True)


def cell_edges(centres: Array, scale: str) -> Array:
    """Halfway between the centres, as they appear on this scale."""
    if scale == "log":
        return np.asarray(np.exp(cell_edges(np.log(centres), "linear")))
    middles = (centres[1:] + centres[:-1]) / 2
    return np.array([2 * centres[0] - middles[0], *middles, 2 * centres[-1] - middles[-1]])
