"""What all panels share: scales, colours, and the marks of cases without a sure result."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ._labels import label, name_ticks, word
from ._result import PENDING, UNCONVERGED, Array, has_failed, is_words
from ._style import dot, preferred

MARKS: dict[str, dict[str, Any]] = {
    "failed": {"marker": "x", "color": "crimson"},
    "pending": {"marker": "o", "color": "grey", "markerfacecolor": "none"},
    "unconverged": {"marker": "+", "color": "darkorange"},
}
MARK_LAYER = 3  # above the curves


def is_mark(line: Line2D) -> bool:
    return bool(line.get_zorder() == MARK_LAYER)


def marked(status: Array) -> Iterator[tuple[str, Array]]:
    """Each kind of mark that is needed, with the mask of its cases."""
    masks = {
        "pending": status == PENDING,
        "failed": has_failed(status),
        "unconverged": status == UNCONVERGED,
    }
    for kind, mask in masks.items():
        if mask.any():
            yield kind, mask


def mark_cases(ax: Axes, status: Array, x: Array, y: Array | None = None) -> None:
    """With no `y`, the marks go along the bottom edge."""
    place = {"transform": ax.get_xaxis_transform()} if y is None else {}
    for kind, mask in marked(status):
        height = np.full(mask.sum(), 0.025) if y is None else y[mask]
        many = mask.sum() > 1000
        style = {**MARKS[kind], **place, "markersize": dot(2 if many else 6), "rasterized": many}
        ax.plot(x[mask], height, linestyle="none", label=kind, zorder=MARK_LAYER, **style)


def is_logarithmic(parameter: xr.DataArray) -> bool:
    """True of a logarithmic range, and of a list such as [1e4, 1e5, 1e6]."""
    if parameter.attrs.get("spacing") == "logarithmic":
        # Over a narrow range the scales look alike, but only linear ticks show enough digits.
        return bool(parameter.values.max() > 1.01 * parameter.values.min())
    if parameter.dims != (parameter.name,) or is_words(parameter):
        return False
    low, middle, high = np.quantile(parameter.values, [0, 0.5, 1])
    return bool(0 < 100 * low <= high and 4 * middle < high)


def spans_decades(values: Array) -> bool:
    """Whether a linear scale would hide most of the values."""
    finite = values[np.isfinite(values)]
    return bool(finite.size and finite.min() > 0 and finite.max() > 1000 * finite.min())


def is_constant(values: Array) -> bool:
    """Apart from the noise of a solver at its default tolerance."""
    finite = values[np.isfinite(values)]
    return bool(finite.size == 0 or np.ptp(finite) <= 1e-7 * abs(finite).max())


def colour_scale(values: Array, logarithmic: bool, flat: bool = False) -> ScalarMappable:
    """The default scale does not hold the red or the grey that mark cases."""
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 0)
    if flat or low == high:
        low, high = low - (abs(low) or 1) / 10, high + (abs(high) or 1) / 10
    return ScalarMappable(
        (LogNorm if logarithmic else Normalize)(low, high), preferred("image.cmap", "viridis")
    )


def output_scale(values: Array) -> ScalarMappable:
    """Centred on zero if both signs matter, and logarithmic over many decades."""
    finite = values[np.isfinite(values)]
    lesser, greater = sorted([-finite.min(initial=0), finite.max(initial=0)])
    if lesser > 0.05 * greater:
        return ScalarMappable(Normalize(-greater, greater), preferred("image.cmap", "PuOr_r"))
    return colour_scale(values, spans_decades(values), flat=is_constant(values))


def lay_along(ax: Axes, side: str, parameter: xr.DataArray) -> Array:
    """Gives the side "x" or "y" to a parameter, and returns its values' places there."""
    axis = getattr(ax, f"{side}axis")
    axis.set_label_text(label(parameter))
    if is_words(parameter):
        places = {value: place for place, value in enumerate(dict.fromkeys(parameter.values))}
        name_ticks(axis, places.values(), [word(value) for value in places])
        ax.set(**{f"{side}lim": (-0.5, len(places) - 0.5)})
        return np.array([places[value] for value in parameter.values])
    if is_logarithmic(parameter):
        ax.set(**{f"{side}scale": "log"})
    else:
        whole = parameter.dtype.kind == "i"
        axis.set_major_locator(
            MaxNLocator("auto", steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1)
        )
    return np.asarray(parameter.values)
