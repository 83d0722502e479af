"""What the user asks of any picture: its labels, title, caption and size."""

import contextlib
import math
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field

import xarray as xr
from matplotlib import rcParams
from matplotlib.mathtext import MathTextParser

from ._errors import InputError, hint
from ._result import stored_outputs, whole_name
from ._style import is_styled
from ._text import protect_mathematics

Size = str | float | Sequence[float]
INCHES = {"in": 1, "cm": 1 / 2.54, "mm": 1 / 25.4, "pt": 1 / 72.27}  # The point is TeX's.
SHORTEST, LONGEST = 0.75, 100  # The sides of a picture, in inches.


@dataclass
class Options:
    labels: Mapping[str, str]
    title: str | None  # None stands for the study's.
    has_caption: bool
    width: float | None  # In inches; None if the picture may choose.
    height: float | None
    is_size_given: bool  # Else any size is the style's, which is meant for one row of panels.
    panels: Sequence[int]  # Those to keep, counted from 1; empty for all.
    labels_used: set[str] = field(default_factory=set)


# Every label of every panel needs these, so they are not passed from hand to hand.
options: ContextVar[Options] = ContextVar("options")


def read_size(size: Size) -> tuple[float, float | None]:
    """The width and perhaps the height in inches, from numbers or from a text such as 85x60mm."""
    if isinstance(size, str):
        number = r"(\d+\.?\d*|\.\d+) *"
        match = re.fullmatch(rf"{number}(?:[x,] *{number})?({'|'.join(INCHES)})", size.strip())
        if not match:
            raise InputError(
                f"the size '{size}' must be a width or a width and a height, with a unit, as in "
                f"85mm or 7x3in. The units are {', '.join(INCHES)}"
            )
        sides = [float(side) * INCHES[match[3]] for side in match.groups()[:2] if side]
    else:
        sides = [float(size)] if isinstance(size, int | float) else [float(side) for side in size]
    if len(sides) not in (1, 2) or not all(SHORTEST <= side <= LONGEST for side in sides):
        raise InputError(
            f"the size {size!r} must be one or two sides of {SHORTEST} to {LONGEST} inches "
            f"({math.ceil(25.4 * SHORTEST)} mm or more)"
        )
    return sides[0], sides[1] if sides[1:] else None


def with_mathematics(text: str) -> str:
    try:
        MathTextParser("path").parse(text.replace("\n", " "))
    except ValueError as error:
        cause = str(error).strip().splitlines()[-1]
        raise InputError(f"the mathematics in '{text}' cannot be set: {cause}") from None
    return protect_mathematics(text)


@contextlib.contextmanager
def drawing(
    result: xr.Dataset,
    labels: Mapping[str, str] | None,
    title: str | None,
    caption: bool,
    size: Size | None,
    has_mathematics: bool,
    panels: Sequence[int] = (),
) -> Iterator[None]:
    """Puts the options in force, and afterwards warns of labels that name nothing."""

    def convert(text: str) -> str:
        return with_mathematics(text) if has_mathematics else text

    styled = rcParams["figure.figsize"] if is_styled("figure.figsize") else (None, None)
    width, height = styled if size is None else read_size(size)
    own = {str(name): convert(text) for name, text in (labels or {}).items()}
    title = title and convert(title)
    chosen = Options(own, title, caption, width, height, size is not None, panels)
    token = options.set(chosen)
    try:
        yield
    finally:
        options.reset(token)
    names = [*map(str, result.coords), *stored_outputs(result), *map(str, result.data_vars)]
    known = list(dict.fromkeys([*names, *map(whole_name, names)]))
    for name in own:
        if name not in known and name not in chosen.labels_used:
            warnings.warn(f"there is no '{name}' to label. {hint(name, known)}", stacklevel=4)
