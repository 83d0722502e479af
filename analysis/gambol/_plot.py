"""Chooses the picture that suits a result, and reads only what it shows."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import _panels
from ._errors import InputError, listing
from ._indices import index_block, indices_of, rank_factors
from ._labels import annotate, describe, digits_to_tell, label, readable, setting, units
from ._marks import colour_scale, is_constant, is_logarithmic, output_scale, spans_decades
from ._options import Size, drawing
from ._result import (
    OK,
    Array,
    check_layout,
    find_outputs,
    has_indices,
    is_words,
    method_of,
    own_axis,
    sampled_parameters,
    spread,
    stored_outputs,
    whole_name,
)
from ._sheet import Block, arrange
from ._statistics import FEWEST_SAMPLES, bands, distribution, size_notes, statistics_of
from ._style import cycled

MOST_PANELS = 24  # unless outputs are named
MOST_FACETS = 12
MOST_CURVES = 25
MOST_IN_LEGEND = 6
MOST_POINTS = 20_000
MOST_READ = 10_000_000  # values of a series

Place = dict[str, int]  # indices along some of the case dimensions


def plot(
    result: xr.Dataset,
    outputs: str | Sequence[str] | None = None,
    against: str | None = None,
    *,
    panels: Sequence[int] = (),
    labels: Mapping[str, str] | None = None,
    title: str | None = None,
    caption: bool = True,
    size: Size | None = None,
    mathtext: bool = False,
) -> Figure:
    """Draws series for one case, curves for one axis, maps for two, and facets beyond.

    Samples give scatter plots, histograms and bands, sensitivity studies their indices, and
    calibrations their data against the fit. `outputs` names what to draw; a vector's name stands
    for its components. `against` names an output, or an axis of the study, for the horizontal
    axis. `panels` keeps only those, counted from 1. For a slice, pass `result.sel(...)`.

    `labels` maps names to your own words, to which the units are added. `title` replaces the
    heading, and "" removes it. `size` is a width, or a width and a height, in inches or as a text
    such as "85x60mm". With `mathtext`, `$...$` in your labels and title is mathematics. Fonts,
    colours and lines follow matplotlib's present style.
    """
    check_layout(result)
    with drawing(result, labels, title, caption, size, mathtext, panels):
        return choose_picture(
            result, [outputs] if isinstance(outputs, str) else outputs or [], against
        )


def choose_picture(result: xr.Dataset, outputs: Sequence[str], against: str | None) -> Figure:
    if not against and (figure := picture_of_method(result, outputs)):
        return figure
    result = result.squeeze([k for k, size in result.sizes.items() if size == 1 and k != "impact"])
    notes = []
    if outputs:
        names = offered = find_outputs(result, outputs)
    else:
        names = offered = stored_outputs(result) or ["status"]
        is_summed_up = has_indices(result) or statistics_of(result, names[0]) is not None
        is_crowded = result["status"].ndim > 1 or "sample" in result.dims
        if is_summed_up and not has_indices(result):  # Not all may fit.
            names = sorted(
                names,
                key=lambda name: not result[f"{name}_sd"].any() if f"{name}_sd" in result else True,
            )
        if is_crowded and not is_summed_up and not against:
            if all(own_axis(result, name) for name in names) and is_cheap_to_slice(result):
                result = result.isel(time=-1)
                notes.append("Series at their last time. Ask for one by name to see its curves.")
            scalars = [name for name in names if not own_axis(result, name)]
            # Not all may fit, so those that vary come first.
            names = sorted(scalars, key=lambda name: is_constant(result[name].values)) or names

    if against and against != "sample" and against in result["status"].dims:
        blocks, drawn = curves_along(result, names, against, bool(outputs))
    elif against:
        blocks, drawn = crossplots(result, names, against, bool(outputs))
    elif result["status"].ndim == 0:
        blocks, drawn = one_case(result, names), names
    else:
        blocks, drawn = [], []
        order = rank_factors(result, names) if has_indices(result) else None
        for name in names:
            block = sweep(result, name, order)
            count = sum(len(each.panels) for each in [*blocks, block])
            if blocks and not outputs and count > MOST_PANELS:
                break
            blocks.append(block)
            drawn.append(name)
    if not blocks:
        raise InputError("the result has nothing to draw")

    figure = arrange(blocks)
    notes += [note for block in blocks for note in block.notes]
    if left := [name for name in offered if name not in drawn]:
        notes.append(f"Stored but not drawn: {listing(left)}.")
    annotate(figure, result, notes)
    return figure


def picture_of_method(result: xr.Dataset, outputs: Sequence[str]) -> Figure | None:
    """A method with a picture of its own has a module `_method_NAME`, whose `picture` draws it.

    That may give None, as for a selection that has lost the method's variables.
    """
    name = f"_method_{method_of(result)}"
    if not name.isidentifier() or not find_spec(f".{name}", __package__):
        return None
    return import_module(f".{name}", __package__).picture(result, outputs)


def is_cheap_to_slice(result: xr.Dataset) -> bool:
    """Time varies fastest on disk, so reading one time costs about as much as reading all."""
    return "time" in result.dims and result["status"].size * result.sizes["time"] <= MOST_READ


def one_case(result: xr.Dataset, names: Sequence[str]) -> list[Block]:
    """A panel for each series, vector or matrix, and one that lists the scalars."""

    def draw(whole: str, parts: Sequence[xr.DataArray], ax: Axes) -> None:
        for part in parts:
            suffix = part.name.removeprefix(whole).lstrip("_") if len(parts) > 1 else None
            _panels.history(ax, part, int(result["status"]), label=suffix)
        ax.set_ylabel(label(parts[0], whole if len(parts) > 1 else None))

    groups: dict[tuple[str, ...], list[xr.DataArray]] = {}
    for name in names:
        if axis := own_axis(result, name):
            kin = whole_name(name), axis, units(result[name])
            groups.setdefault(kin, []).append(result[name])
    blocks = []
    for (whole, *_), parts in groups.items():
        shared = {describe(part).rsplit(", ", 1)[0] for part in parts}
        title = (
            shared.pop() if len(shared) == 1 else readable(whole)
        )  # derived ones have a formula each
        title = title if len(parts) > 1 else describe(parts[0])
        blocks.append(Block([(title, partial(draw, whole, parts))]))
    if scalars := [result[name] for name in names if not own_axis(result, name)]:
        blocks.append(Block([("", partial(_panels.table, scalars=scalars))]))
    return blocks


def curves_along(
    result: xr.Dataset, names: Sequence[str], axis: str, are_named: bool
) -> tuple[list[Block], list[str]]:
    """Scalars against one axis of the study, with a curve for each value of the others."""
    scalars = [name for name in names if not own_axis(result, name)]
    if not scalars or (are_named and len(scalars) < len(names)):
        raise InputError(
            f"only scalars can be drawn against '{axis}'. A slice in time makes a series one"
        )
    drawn, status = scalars if are_named else scalars[:MOST_PANELS], result["status"].load()
    return [trends(result[name].compute(), status, [result[axis]]) for name in drawn], drawn


def crossplots(
    result: xr.Dataset, names: Sequence[str], against: str, are_named: bool
) -> tuple[list[Block], list[str]]:
    """Outputs against another: a point for each case, or a curve if both are series."""
    other, *more = find_outputs(result, [against])
    if more:
        raise InputError(f"'{against}' has components; name one, such as {other}")
    axis = own_axis(result, other)
    alike = [name for name in names if own_axis(result, name) == axis]
    if are_named and (unlike := [name for name in names if name not in alike]):
        raise InputError(
            f"'{unlike[0]}' cannot be drawn against '{other}': both must be series, or scalars. "
            "A slice in time makes a scalar of a series"
        )
    drawn = alike if are_named else [name for name in alike if name != other][:MOST_PANELS]
    status = result["status"].load()
    if axis and status.ndim:
        return [histories(result, result[name], status, result[other]) for name in drawn], drawn
    inside = ["sample"] if "sample" in status.dims else main_axes(status)[:1]
    places, _, notes = facets(status, inside, MOST_IN_LEGEND)

    def draw(output: xr.DataArray, ax: Axes) -> None:
        if axis:
            _panels.history(ax, output, int(status), result[other])
        for place in [] if axis else places:
            x, y, codes = (
                each.isel(place).values.ravel() for each in (result[other], output, status)
            )
            kept = worth_drawing(codes != OK)
            name = ", ".join(settings_at(status, place)) or None
            _panels.points(ax, x[kept], y[kept], codes[kept], label=name)
        ax.set(xlabel=label(result[other]), ylabel=label(output))

    if not axis and status.size > MOST_POINTS * len(places):
        notes.append(f"Points for about {MOST_POINTS:,} of the cases.")
    return [
        Block([(describe(result[k]), partial(draw, result[k]))], notes=notes) for k in drawn
    ], drawn


def sweep(result: xr.Dataset, name: str, order: Array | None) -> Block:
    """`order` is that of the factors, if the result has indices."""
    output, status = result[name], result["status"].load()
    statistics = statistics_of(result, name)
    if order is not None and (indices := indices_of(result, name)) is not None:
        places, _, notes = facets(status, ["sample"], MOST_FACETS // 2)
        slices = [(", ".join(settings_at(status, at)), indices.isel(at)) for at in places]
        block = index_block(output, slices, order)
        block.notes += notes
        # The cases of the other designs are no plain sample.
        return add_spread(block, output, status, statistics if "q2" in indices else None)
    if own_axis(result, name) and statistics is None:
        return histories(result, output, status)
    if statistics is not None and "time" in output.dims:
        select = statistics.isel
        block = faceted(
            output,
            status,
            ["sample"],
            lambda place, ax: bands(output, select(place), ax),
            MOST_FACETS // 2,
        )
        block.notes += size_notes(statistics)
        return block
    output = output.compute()
    if "sample" in result.dims:
        block = samples(output, status, sampled_parameters(result))
        if f"{name}_expected" in result and result.sizes["sample"] < FEWEST_SAMPLES:
            block.notes.append("The sample is too small for a histogram.")
        return add_spread(block, output, status, statistics)
    longest = main_axes(status)[0]
    nothers = status.size // status.sizes[longest]
    if nothers == 1 or nothers <= min(MOST_IN_LEGEND, status.sizes[longest] / 4):
        return trends(output, status, [result[longest]])
    plane = [result[axis] for axis in status.dims if axis in main_axes(status)[:2]]
    return maps(_panels.grid_map, output, status, plane)


def add_spread(
    block: Block, output: xr.DataArray, status: xr.DataArray, statistics: xr.Dataset | None
) -> Block:
    """Adds a panel with a scalar's histogram, or with a series' bands if there are no lists."""
    if statistics is None or ("time" in output.dims and status.ndim > 1):
        return block
    if "time" in output.dims:
        block.add_apart(
            describe(output), partial(bands, output, statistics), size_notes(statistics)
        )
    else:
        places, _, notes = facets(status, ["sample"], MOST_IN_LEGEND)
        slices = [
            (", ".join(settings_at(status, at)) or None, output.isel(at), statistics.isel(at))
            for at in places
        ]
        notes.append("Above a histogram: the quantiles, and the expected value as a dot.")
        notes += size_notes(statistics)
        block.add_apart(describe(output), partial(distribution, slices), notes)
    return block


def histories(
    result: xr.Dataset,
    output: xr.DataArray,
    status: xr.DataArray,
    along: xr.DataArray | None = None,
) -> Block:
    """Curves coloured along one axis, and facets along the others."""
    axis = "sample" if "sample" in status.dims else main_axes(status)[0]
    key = sampled_parameters(result)[0] if axis == "sample" else result[axis]
    order = np.argsort(key.values, kind="stable") if axis == "sample" else np.arange(key.size)
    chosen = order[spread(key.size, MOST_CURVES)]
    styles: list[dict[str, object]]
    colour_bar = None
    if is_words(key) or key.size <= MOST_IN_LEGEND:
        digits = digits_to_tell(key)
        texts = [setting(key[index], digits) for index in chosen]
        distinct = list(dict.fromkeys(texts))
        styles = [{"label": distinct[k], **cycled(k)} for k in map(distinct.index, texts)]
    else:
        scale = colour_scale(key.values, is_logarithmic(key))
        styles = [{**cycled(0), "color": colour} for colour in scale.to_rgba(key.values[chosen])]
        colour_bar = scale, label(key)

    def draw(place: Place, ax: Axes) -> None:
        for index, style in zip(chosen, styles):
            case = {**place, axis: index}
            x = None if along is None else along.isel(case)
            _panels.history(ax, output.isel(case), int(status.isel(case)), x, **style)
        ax.set_ylabel(label(output))

    block = faceted(output, status, [axis], draw, MOST_FACETS // 2)
    block.colour_bar = colour_bar
    if chosen.size < key.size:
        block.notes.append(
            f"Curves for {chosen.size} of {key.size:,} values of {readable(key.name)}."
        )
    return block


def samples(output: xr.DataArray, status: xr.DataArray, varied: list[xr.DataArray]) -> Block:
    total = status.sizes["sample"]
    troubled = (status != OK).any([axis for axis in status.dims if axis != "sample"]).values
    kept = worth_drawing(troubled)
    output, status = output.isel(sample=kept), status.isel(sample=kept)
    varied = [parameter.compute()[kept] for parameter in varied]
    if len(varied) == 2:
        block = maps(_panels.cloud, output, status, varied)
    else:
        block = trends(output, status, varied)
    if kept.size < total:
        block.notes.append(f"Points for {kept.size:,} of {total:,} samples.")
    return block


def worth_drawing(troubled: Array) -> Array:
    """A few failures must not be thinned away with the rest."""
    return np.union1d(thinned(np.flatnonzero(~troubled)), thinned(np.flatnonzero(troubled)))


def thinned(indices: Array) -> Array:
    # At random, since a stride through a Sobol' sequence keeps only a slab of the space.
    return np.random.default_rng(0).permutation(indices)[:MOST_POINTS]


def trends(output: xr.DataArray, status: xr.DataArray, varied: list[xr.DataArray]) -> Block:
    """A scalar against each parameter in turn, with a colour for each value of any lists."""
    places, _, notes = facets(status, varied[0].dims, MOST_IN_LEGEND)

    def draw(parameter: xr.DataArray, ax: Axes) -> None:
        for place in places:
            name = ", ".join(settings_at(status, place)) or None
            _panels.against(ax, output.isel(place), status.isel(place), parameter, label=name)
        if spans_decades(output.values):
            ax.set_yscale("log")

    return Block([(describe(output), partial(draw, each)) for each in varied], notes=notes)


def maps(
    panel: Callable[..., None],
    output: xr.DataArray,
    status: xr.DataArray,
    plane: list[xr.DataArray],
) -> Block:
    """A scalar as colour over two parameters, and facets along the other axes."""
    scale = output_scale(output.values)

    def draw(place: Place, ax: Axes) -> None:
        panel(ax, output.isel(place), status.isel(place), plane, scale)

    block = faceted(output, status, [each.dims[0] for each in plane], draw, MOST_FACETS)
    if np.isfinite(output.values).any():
        block.colour_bar = scale, label(output)
    return block


def faceted(
    output: xr.DataArray,
    status: xr.DataArray,
    inside: Sequence[str],
    draw: Callable[[Place, Axes], None],
    most: int,
) -> Block:
    places, columns, notes = facets(status, inside, most)
    titles = ["\n".join(settings_at(status, place)) or describe(output) for place in places]
    return Block([(t, partial(draw, p)) for t, p in zip(titles, places)], columns, notes=notes)


def facets(
    status: xr.DataArray, inside: Sequence[str], most: int
) -> tuple[list[Place], int, list[str]]:
    """Slices along the axes not `inside` a panel, how many make a row, and what is left out."""
    counts = {axis: min(size, most) for axis, size in status.sizes.items() if axis not in inside}
    while math.prod(counts.values()) > most:
        counts[max(counts, key=counts.__getitem__)] -= 1
    indices = [spread(status.sizes[axis], count) for axis, count in counts.items()]
    places = [dict(zip(counts, place)) for place in itertools.product(*indices)]
    notes = [
        f"Slices at {count} of {status.sizes[axis]:,} values of {readable(axis)}."
        for axis, count in counts.items()
        if count < status.sizes[axis]
    ]
    last = [*counts.values()][-1] if counts else 1
    return places, last if 1 < last <= 4 else 3 if last in (5, 6, 9) else 4, notes


def main_axes(status: xr.DataArray) -> list[str]:
    """The case dimensions: numbers before words, and the longest first."""
    return sorted(status.dims, key=lambda axis: (is_words(status[axis]), -status.sizes[axis]))


def settings_at(status: xr.DataArray, place: Place) -> list[str]:
    return [setting(status[axis][k], digits_to_tell(status[axis])) for axis, k in place.items()]
