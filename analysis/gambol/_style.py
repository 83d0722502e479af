"""Colours and sizes, all taken from the user's matplotlib style, which is only ever read."""

from typing import Any, TypeVar, cast

import numpy as np
from matplotlib import rcParams, rcParamsDefault
from matplotlib.colors import to_hex, to_rgb
from matplotlib.font_manager import FontProperties

DASHES = ("-", "--", ":", "-.")

Value = TypeVar("Value")


def is_styled(key: str) -> bool:
    return bool(rcParams[key] != rcParamsDefault[key])


def preferred(key: str, ours: Value) -> Value:
    """The style's value, or ours if the style leaves matplotlib's default."""
    return cast(Value, rcParams[key]) if is_styled(key) else ours


def relative(key: str) -> float:
    return float(rcParams[key] / rcParamsDefault[key])


def stroke(points: float) -> float:
    """A line's width under the default style, scaled to the present one."""
    return points * relative("lines.linewidth")


def dot(points: float) -> float:
    """A marker's size, likewise."""
    return points * relative("lines.markersize")


def in_points(size: str | float) -> float:
    """Of a font size such as 9 or "small"."""
    return float(FontProperties(size=size).get_size_in_points())


def cycled(index: int) -> dict[str, Any]:
    """A line's properties from the style's cycle. Once that is used up, the dashes change."""
    cycle = list(rcParams["axes.prop_cycle"])
    turn, place = divmod(index, len(cycle))
    dashes = {"linestyle": DASHES[turn % len(DASHES)]} if turn else {}
    return {"color": rcParams["text.color"], **cycle[place], **dashes}


def colour(index: int) -> str:
    """Unlike "C0", it keeps its value when the user's style context ends."""
    return str(to_hex(cycled(index)["color"]))


def faded(ink: str, strength: float) -> str:
    """A colour between the background, at 0, and `ink`, at 1."""
    papers = (rcParams["axes.facecolor"], rcParams["figure.facecolor"], "white")
    paper = np.array(to_rgb(next(each for each in papers if each != "none")))
    return str(to_hex(paper + strength * (np.array(to_rgb(ink)) - paper)))


def grey(strength: float) -> str:
    return faded(rcParams["text.color"], strength)


def powers_of_ten(limits: tuple[int, int] = (-3, 5)) -> dict[str, Any]:
    """For `ticklabel_format`: an axis beyond these powers gets a common factor."""
    return {"scilimits": preferred("axes.formatter.limits", limits), "useMathText": True}


def small_print() -> dict[str, Any]:
    return {"fontsize": 0.9 * rcParams["font.size"], "color": grey(0.75)}
