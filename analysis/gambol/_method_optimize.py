"""The picture of an optimisation: its progress or its front, and where its best cases lie."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from ._labels import annotate, label, name_ticks, readable, setting
from ._marks import colour_scale, lay_along, mark_cases, spans_decades
from ._panels import lay_out
from ._result import OK, Array, spread
from ._searches import ranges_of, searches, shown, unit_coordinates
from ._sheet import Block, arrange
from ._style import colour, dot, faded, grey, preferred, relative, stroke

MOST_LINES = 200  # of a front's cases, across their unknowns


def picture(result: xr.Dataset, outputs: Sequence[str]) -> Figure | None:
    words = str(result.attrs.get("objectives", "")).split()
    senses, names = words[::2], words[1::2]
    is_whole = all(name in result.variables for name in ["feasible", "best", *names])
    if outputs or not names or not is_whole or "sample" not in result.dims:
        return None
    blocks: list[Block] = []
    notes: list[str] = []
    for place, search in searches(result, notes):
        costs = [search[name].broadcast_like(search["status"]).compute() for name in names]
        own = optimum(search, costs[0], senses[0]) if len(costs) == 1 else front(search, costs)
        for block in own:
            block.panels = [(f"{place}\n{title}".strip(), draw) for title, draw in block.panels]
        blocks += own
    if not blocks:
        return None
    if "still_gaining" in result and result["still_gaining"].any():
        notes.append("The search was still gaining.")
    figure = arrange(blocks, columns=2)
    annotate(figure, result.drop_dims("parameter", errors="ignore"), notes)
    return figure


def optimum(search: xr.Dataset, cost: xr.DataArray, sense: str) -> list[Block]:
    best, unknowns = np.flatnonzero(search["best"].values), ranges_of(search)
    title = f"Best: {setting(cost[best[0]], 7)}" if best.size else "No case is feasible"
    blocks = [Block([(title, partial(progress, search, cost, sense))])]
    if len(unknowns) == 1:
        return [*blocks, Block([("All cases", partial(along_one, search, cost, unknowns[0]))])]
    scale = colour_scale(cost.values[is_feasible(search)], logarithmic=False)
    return [*blocks, places(search, cost, scale, is_feasible(search), "All cases")]


def front(search: xr.Dataset, costs: list[xr.DataArray]) -> list[Block]:
    best = search["best"].values == 1
    key = costs[2] if len(costs) == 3 else costs[0]
    scale = colour_scale(key.values[best], logarithmic=False)
    title = f"The front: {best.sum():,} cases" if best.any() else "No case is feasible"
    return [
        Block([(title, partial(trade_off, search, costs, key, scale))]),
        places(search, key, scale, best, "The front among all cases"),
    ]


def places(
    search: xr.Dataset, key: xr.DataArray, scale: ScalarMappable, coloured: Array, title: str
) -> Block:
    if len(ranges_of(search)) == 2:
        panel = title, partial(in_plane, search, key, scale, coloured)
    else:
        panel = "The best within the ranges", partial(across_ranges, search, key, scale)
    is_needed = len(ranges_of(search)) == 2 or search["best"].sum() > 1
    return Block([panel], colour_bar=(scale, label(key)) if is_needed else None)


def speck() -> dict[str, object]:
    return {"linestyle": "none", "marker": "o", "markersize": dot(2.5), "markeredgewidth": 0}


def star() -> dict[str, object]:
    return {"ls": "none", "marker": "*", "markersize": dot(13), "color": "gold", "mec": grey(1)}


def is_feasible(search: xr.Dataset) -> Array:
    return np.asarray(search["feasible"].values == 1)


def dots(search: xr.Dataset, x: Array, y: Array, ax: Axes, ink: str) -> None:
    feasible = is_feasible(search)
    infeasible = ~feasible & (search["status"].values == OK)
    for name, mask, shade in ("infeasible", infeasible, grey(0.2)), ("feasible", feasible, ink):
        if mask.any():
            kept = shown(mask)
            ax.plot(
                x[kept], y[kept], color=shade, label=name, rasterized=kept.size > 1000, **speck()
            )


def focus(ax: Axes, side: str, values: Array, room: float) -> None:
    """Has the axis show these values, and `room` times their extent on either side."""
    if values.size and np.ptp(values) > 0:
        margin = room * np.ptp(values)
        ax.set(**{f"{side}lim": (values.min() - margin, values.max() + margin)})


def progress(search: xr.Dataset, cost: xr.DataArray, sense: str, ax: Axes) -> None:
    x, y = lay_along(ax, "x", search["sample"]), cost.values
    sign, feasible = -1 if sense == "maximize" else 1, is_feasible(search)
    record = sign * np.fmin.accumulate(np.where(feasible, sign * y, np.nan))
    dots(search, x, y, ax, faded(colour(0), 0.5))
    ax.plot(x, record, drawstyle="steps-post", color=grey(1), label="best so far")
    best = search["best"].values == 1
    ax.plot(x[best], y[best], **star())
    ax.set_ylabel(label(cost))
    if spans_decades(record):
        ax.set_yscale("log")
    elif feasible.any():  # the worst cases would flatten the rest
        better = np.sort(sign * y[feasible])[: 1 + int(0.95 * feasible.sum())]
        focus(ax, "y", np.append(sign * better, record[np.isfinite(record)]), 0.07)
    mark_cases(ax, search["status"].values, x)


def along_one(search: xr.Dataset, cost: xr.DataArray, unknown: xr.DataArray, ax: Axes) -> None:
    x, best = lay_along(ax, "x", unknown), search["best"].values == 1
    dots(search, x, cost.values, ax, colour(0))
    ax.plot(x[best], cost.values[best], **star())
    ax.set_ylabel(label(cost))
    mark_cases(ax, search["status"].values, x)


def colour_in(
    x: Array, y: Array, key: xr.DataArray, scale: ScalarMappable, mask: Array, ax: Axes
) -> None:
    kept = shown(mask)
    colours = scale.to_rgba(key.values[kept])
    ax.scatter(
        x[kept],
        y[kept],
        dot(3.5) ** 2,
        colours,
        linewidths=0,
        zorder=2.5,
        rasterized=kept.size > 1000,
    )


def trade_off(
    search: xr.Dataset,
    costs: list[xr.DataArray],
    key: xr.DataArray,
    scale: ScalarMappable,
    ax: Axes,
) -> None:
    x, y, best = costs[0].values, costs[1].values, search["best"].values == 1
    dots(search, x, y, ax, grey(0.45))
    colour_in(x, y, key, scale, best, ax)
    ax.set(xlabel=label(costs[0]), ylabel=label(costs[1]))
    focus(ax, "x", x[best], 0.15)
    focus(ax, "y", y[best], 0.15)
    mark_cases(ax, search["status"].values, x, y)


def in_plane(
    search: xr.Dataset, key: xr.DataArray, scale: ScalarMappable, coloured: Array, ax: Axes
) -> None:
    x, y = lay_out(ax, ranges_of(search))
    rest, best = shown(~coloured), search["best"].values == 1
    ax.plot(x[rest], y[rest], color=grey(0.2), rasterized=rest.size > 1000, **speck())
    colour_in(x, y, key, scale, coloured, ax)
    if best.sum() == 1:
        ax.plot(x[best], y[best], zorder=4, **star())
    mark_cases(ax, search["status"].values, x, y)


def across_ranges(search: xr.Dataset, key: xr.DataArray, scale: ScalarMappable, ax: Axes) -> None:
    """A line for each of the best cases, through its place in each range."""
    unknowns, best = ranges_of(search), np.flatnonzero(search["best"].values)
    shares = np.column_stack([unit_coordinates(unknown) for unknown in unknowns])
    best = best[np.argsort(key.values[best])][spread(best.size, MOST_LINES)]
    for case in best:
        ink = scale.to_rgba(key.values[case]) if best.size > 1 else colour(0)
        ax.plot(shares[case], color=ink, linewidth=stroke(0.7), marker="o", markersize=dot(3))
    names = [readable(unknown.name) for unknown in unknowns]
    size = preferred("xtick.labelsize", min(10, 200 / len(names)) * relative("font.size"))
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if len(names) > 2 else {}
    name_ticks(ax.xaxis, range(len(names)), names, fontsize=size, **slant)
    ax.set(ylim=(-0.05, 1.05), ylabel="share of the range")
