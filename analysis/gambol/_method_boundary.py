"""The picture of a boundary: the two regimes, and the edge between them."""

import itertools
from collections.abc import Sequence
from functools import partial

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ._labels import annotate, name_ticks, setting, word
from ._marks import is_logarithmic, lay_along, mark_cases
from ._panels import lay_out
from ._result import Array
from ._searches import ranges_of, searches, shown, unit_coordinates
from ._sheet import Block, arrange
from ._style import colour, dot, faded, grey, is_styled, stroke

MOST_RANGES = 4  # whose pairs are drawn
PIXELS = 160  # along a side
MOST_COMPARED = 5000  # cases, for the shading


def picture(result: xr.Dataset, outputs: Sequence[str]) -> Figure | None:
    if outputs or "event" not in result or "sample" not in result.dims:
        return None
    blocks: list[Block] = []
    notes: list[str] = []
    for place, search in searches(result, notes):
        title = f"{place}\n{result.attrs.get('event', '')}".strip()
        count = len(ranges_of(search))
        pairs = itertools.combinations(range(min(count, MOST_RANGES)), 2)
        panels = [partial(in_plane, search, pair) for pair in pairs] or [partial(along_one, search)]
        blocks += [Block([(title, panel)]) for panel in panels if count]
        if count > 2:
            through = ", ".join(setting(each[centre(search)], 4) for each in ranges_of(search))
            notes.append(f"Slices through {through}, as the nearest cases suggest them.")
    if not blocks:
        return None
    figure = arrange(blocks)
    annotate(figure, result, notes)
    return figure


def regimes() -> list[tuple[str, str, str]]:
    """Their names, and the colours of their dots and of their areas."""
    # The second colour of the default cycle is the orange that marks cases.
    inks = colour(0), colour(1 if is_styled("axes.prop_cycle") else 4)
    return [(name, ink, faded(ink, 0.2)) for name, ink in zip(("false", "true"), inks)]


def points_of(search: xr.Dataset) -> Array:
    return np.column_stack([unit_coordinates(each) for each in ranges_of(search)])


def centre(search: xr.Dataset) -> int:
    """The case of the rarer regime that is nearest to its middle."""
    event, points = search["event"].values, points_of(search)
    sides = [np.flatnonzero(event == side) for side in (1, 0)]
    rarer = min((side for side in sides if side.size), key=len, default=np.array([0]))
    return int(rarer[np.linalg.norm(points[rarer] - points[rarer].mean(axis=0), axis=1).argmin()])


def draw_cases(search: xr.Dataset, x: Array, y: Array, ax: Axes) -> None:
    size = dot(np.clip(90 / np.sqrt(x.size), 1.2, 5))
    for side, (name, ink, _) in enumerate(regimes()):
        kept = shown(search["event"].values == side)
        style = {"markersize": size, "markeredgewidth": 0, "rasterized": x.size > 2000}
        ax.plot(x[kept], y[kept], "o", color=ink, label=name, **style)


def along_one(search: xr.Dataset, ax: Axes) -> None:
    x, event = lay_along(ax, "x", ranges_of(search)[0]), search["event"].values
    draw_cases(search, x, event, ax)
    known = np.flatnonzero(np.isfinite(event))
    order = known[np.argsort(x[known])]
    ax.plot(
        x[order],
        event[order],
        drawstyle="steps-mid",
        color=grey(1),
        linewidth=stroke(1),
        zorder=1.5,
    )
    name_ticks(ax.yaxis, [0, 1], [word(name) for name, *_ in regimes()])
    mark_cases(ax, search["status"].values, x)


def shade(search: xr.Dataset, pair: tuple[int, int]) -> Array:
    """The event over a plane, as a mean of the cases in which the nearest weigh most (Shepard)."""
    event, points = search["event"].values, points_of(search)
    known = np.flatnonzero(np.isfinite(event))
    probes = np.tile(points[centre(search)], (PIXELS, 1))
    off_plane = np.linalg.norm(np.delete(points[known] - probes[0], pair, axis=1), axis=1)
    known = known[np.argsort(off_plane, kind="stable")[:MOST_COMPARED]]
    points, lengths = points[known], (points[known] ** 2).sum(axis=1)
    probes[:, pair[0]] = np.linspace(0, 1, PIXELS)
    rows = []
    for height in np.linspace(0, 1, PIXELS):
        probes[:, pair[1]] = height
        squares = np.abs((probes**2).sum(axis=1)[:, None] + lengths - 2 * probes @ points.T) + 1e-15
        weights = (squares.min(axis=1)[:, None] / squares) ** (2 + 2 * points.shape[1])
        rows.append(weights @ event[known] / weights.sum(axis=1))
    return np.array(rows)


def pixels_along(parameter: xr.DataArray) -> Array:
    ends = parameter.values.min(), parameter.values.max(), PIXELS
    return np.asarray(np.geomspace(*ends) if is_logarithmic(parameter) else np.linspace(*ends))


def in_plane(search: xr.Dataset, pair: tuple[int, int], ax: Axes) -> None:
    ranges = ranges_of(search)
    plane = [ranges[k] for k in pair]
    x, y = lay_out(ax, plane)
    if np.isfinite(search["event"].values).any() and np.ptp(x) > 0 and np.ptp(y) > 0:
        grid = [pixels_along(each) for each in plane]
        event = shade(search, pair)
        ax.contourf(*grid, event, [-1, 0.5, 2], colors=[area for *_, area in regimes()])
        if event.min() < 0.5 < event.max():
            ax.contour(*grid, event, [0.5], colors=grey(1), linewidths=stroke(1), zorder=2.5)
    if len(ranges) == 2:
        draw_cases(search, x, y, ax)
        mark_cases(ax, search["status"].values, x, y)
    else:
        for name, _, area in regimes():
            ax.plot([], [], "s", color=area, markeredgecolor=grey(0.5), label=name)
