"""The picture of a subset simulation: the tail that leads to the event, and its likely causes."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ._labels import annotate, label
from ._marks import is_logarithmic
from ._plot import MOST_IN_LEGEND, facets, settings_at
from ._result import Array, find_outputs, own_axis, spread
from ._sheet import Block, arrange
from ._statistics import even_edges
from ._style import colour, cycled, dot, grey, stroke

MOST_INPUTS = 8
MOST_STEPS = 400
Searches = Sequence[tuple[str | None, xr.Dataset]]  # The lists' values, and their selection.


def picture(result: xr.Dataset, outputs: Sequence[str]) -> Figure | None:
    needed = ("sample_weight", "event_margin", "probability", "subset_hidden_modes")
    if "sample" not in result.dims or any(name not in result for name in needed):
        return None
    names = find_outputs(result, outputs) or ["event_margin"]
    if any(own_axis(result, name) for name in names) or result["probability"].isnull().all():
        return None
    places, _, notes = facets(result["status"], ["sample"], MOST_IN_LEGEND)
    searches = [
        (", ".join(settings_at(result["status"], place)) or None, result.isel(place))
        for place in places
    ]
    searches = [(name, one) for name, one in searches if one["probability"].notnull()]
    title = str(result["probability"].attrs.get("long_name", ""))
    blocks = [Block([(title, partial(tails, searches, name))]) for name in names]
    inputs = [
        name
        for name, variable in result.variables.items()
        if "study_key" in variable.attrs and "sample" in variable.dims
        if "comment" not in variable.attrs  # Else it is worked out from the others.
    ]
    if not outputs:
        blocks += [Block([("", partial(causes, searches, name))]) for name in inputs[:MOST_INPUTS]]
        notes.append("Grey: each input in all cases. Coloured: in the event.")
    for name, one in searches:
        p, low, high = (one[f"probability{end}"].item() for end in ("", "_lower", "_upper"))
        notes.append(f"{name or 'Probability'}: {p:.3g}, from {low:.3g} to {high:.3g}.")
    if (result["subset_hidden_modes"] > 0).any():
        notes.append("The event has hidden modes; see the report.")
    if ((result["subset_ancestors"] < 10) & (result["probability"] > 0)).any():
        notes.append("N is too small: few of the hits are independent.")
    figure = arrange(blocks)
    annotate(figure, result, notes)
    return figure


def weighted(one: xr.Dataset, name: str) -> tuple[Array, Array, Array]:
    """The values, weights and margins of the cases that count."""
    columns = [one[each].values for each in (name, "sample_weight", "event_margin")]
    counts = (columns[1] > 0) & np.isfinite(columns[0]) & ~np.isnan(columns[2])
    return columns[0][counts], columns[1][counts], columns[2][counts]


def tails(searches: Searches, name: str, ax: Axes) -> None:
    """The probability of a value beyond each, on the side where the event lies."""
    values, _, margins = weighted(searches[0][1], name)
    near = margins >= np.median(margins) if margins.size else margins > 0
    sign = -1 if near.any() and values[near].mean() < values.mean() else 1
    for k, (where, one) in enumerate(searches):
        values, weights, _ = weighted(one, name)
        order = np.argsort(-sign * values)
        shown = spread(order.size, MOST_STEPS)
        ax.plot(values[order][shown], weights[order].cumsum()[shown], label=where, **cycled(k))
        if name == "event_margin" and one["probability"] > 0:
            ends = [one["probability_lower"], one["probability_upper"]]
            ax.plot([0, 0], ends, "_-", color=colour(k))
            ax.plot(0, one["probability"], "o", color=colour(k), markersize=dot(4))
    if name == "event_margin":
        ax.axvline(0, color=grey(0.4), linewidth=stroke(0.8), zorder=1)
    side = "above" if sign > 0 else "below"
    ax.set(yscale="log", xlabel=label(searches[0][1][name]), ylabel=f"probability {side}")


def causes(searches: Searches, name: str, ax: Axes) -> None:
    first = searches[0][1][name]
    columns = [weighted(one, name) for _, one in searches]
    everything = np.concatenate([values for values, _, _ in columns])
    ax.set(xlabel=label(first), ylabel="share")
    if not everything.size or np.ptp(everything) == 0:
        return
    is_wide = is_logarithmic(first) and everything.max() > 10 * everything.min()
    if is_wide:
        ax.set_xscale("log")
    edges = even_edges(everything, 41, is_wide)
    values, weights, _ = columns[0]
    ax.stairs(np.histogram(values, edges, weights=weights)[0], edges, color=grey(0.2), fill=True)
    for k, (values, weights, margins) in enumerate(columns):
        if (inside := weights * (margins >= 0)).any():
            shares = np.histogram(values, edges, weights=inside / inside.sum())[0]
            ax.stairs(shares, edges, color=colour(k), linewidth=stroke(1.5))
