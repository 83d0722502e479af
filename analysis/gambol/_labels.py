"""The words on a picture: names with units, titles and captions."""

import re
import textwrap
from collections.abc import Iterable

import numpy as np
import xarray as xr
from matplotlib import rcParams
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text

from ._errors import listing
from ._options import options
from ._result import OK, PENDING, UNCONVERGED, Array, has_failed, is_words, whole_name
from ._style import in_points, small_print
from ._text import SUPERSCRIPTS, as_drawn, exact, visible

SUFFIXES = {
    "max": "maximum",
    "min": "minimum",
    "mean": "mean",
    "final": "final",
    "first": "first",
    "integral": "time integral of",
}
SPELLINGS = {
    "young modulus": "Young's modulus",
    "poisson ratio": "Poisson's ratio",
    "von mises": "von Mises",
    "hunt crossley": "Hunt-Crossley",
}
CHARACTER_WIDTH = 0.55  # The mean, in font sizes.
LINE_HEIGHT = 1.25


def given(name: str) -> str | None:
    """The user's own label for a name, or for any other text that a picture shows."""
    chosen = options.get()
    chosen.labels_used.add(name)
    return chosen.labels.get(name)


def readable(name: object) -> str:
    """`force_z_max` reads "maximum force in z". Symbols such as `k_1` stay as they are."""
    name = str(name)
    if (own := given(name)) is not None:
        return own
    stem, _, end = name.rpartition("_")
    if stem and end in SUFFIXES:
        return f"{SUFFIXES[end]} {readable(stem)}"
    if whole_name(name) == stem and (len(stem) > 1 or given(stem)):
        return f"{readable(stem)} {'in ' * (len(end) == 1)}{end}"
    if not re.fullmatch(r"[^\W_]{2,}(_[^\W_]+)+", name):
        return name
    return re.sub("|".join(SPELLINGS), lambda match: SPELLINGS[match[0]], name.replace("_", " "))


def word(value: object) -> str:
    """A choice or a file's name, as the user wrote or labelled it."""
    return given(str(value)) or visible(value)


def describe(output: xr.DataArray) -> str:
    """The title of a panel that has no other."""
    if options.get().title == "":
        return ""
    return str(output.attrs.get("long_name", readable(output.name)))


def units(variable: xr.DataArray) -> str:
    text = str(variable.attrs.get("units", "1"))
    raised = re.sub(r"(?<=[A-Za-z])-?\d+(?![.\d])", lambda m: m[0].translate(SUPERSCRIPTS), text)
    return "" if text == "1" else raised


def typeset(numbers: str) -> str:
    """With 2e+07 as a power of ten."""
    return re.sub(
        r"e([+-]\d+)", lambda m: f"\u00d710{str(int(m[1])).translate(SUPERSCRIPTS)}", numbers
    )


def label(variable: xr.DataArray, name: str | None = None) -> str:
    text = readable(name or variable.name)
    return f"{text} ({units(variable)})" if text and units(variable) else text


def digits_to_tell(variable: xr.DataArray, least: int = 6) -> int:
    """Enough significant digits that different values read differently."""
    values = [] if is_words(variable) else np.unique(variable.values)
    return next(n for n in range(least, 18) if len({f"{v:.{n}g}" for v in values}) == len(values))


def setting(variable: xr.DataArray, digits: int | None = None) -> str:
    """`name = value units`, of a single value; by default with all its digits."""
    value = variable.values.item()
    if is_words(variable):
        value = word(value)
    elif not isinstance(value, int):
        value = typeset(f"{value:.{digits}g}" if digits else exact(value))
    return f"{readable(variable.name)} = {value} {units(variable)}".strip()


def settings(result: xr.Dataset) -> str:
    """Where a slice was taken."""
    return listing([setting(value) for value in result.coords.values() if value.ndim == 0])


def time_labels(times: Array) -> list[str]:
    """With enough decimals to tell the times apart, and one more unless it is always zero."""
    closest = np.diff(np.sort(times)).min() if times.size > 1 else abs(times[0]) or 1
    decimals = max(0, int(np.ceil(-np.log10(closest) - 1e-6)))
    decimals += not np.allclose(times.round(decimals), times, rtol=0, atol=1e-3 * closest)
    return [f"t = {time:.{decimals}f} s" for time in times]


def outcome(status: xr.DataArray, marked: bool = True) -> str:
    """How many cases failed and why, and how many are pending or unconverged, if any."""
    codes = status.values
    meanings = dict(enumerate(status.attrs.get("flag_meanings", "").split()))
    failed, pending = codes[has_failed(codes)], np.count_nonzero(codes == PENDING)
    unsure = np.count_nonzero(codes == UNCONVERGED)
    why = ", ".join(meanings.get(code, "unknown") for code in np.unique(failed))
    if codes.size == unsure == 1:
        return "The case is unconverged."
    if codes.size == 1:
        return f"The case failed ({why})." if why else "The case is pending." if pending else ""
    parts = [
        f"Red marks: {failed.size:,} of {codes.size:,} cases failed ({why})."
        if failed.size
        else "",
        f"Grey marks: {pending:,} of {codes.size:,} cases are pending." if pending else "",
        f"Orange marks: {unsure:,} of {codes.size:,} cases are unconverged." if unsure else "",
    ]
    text = " ".join(parts).strip()
    return text if marked else re.sub(r"\w+ marks: ", "", text)


def doubts(result: xr.Dataset) -> str:
    """How many cases finished outside their model's range of validity, and in which ways."""
    if "warning" not in result:
        return ""
    masks = result["warning"].values[np.isin(result["status"], [OK, UNCONVERGED])].astype(int)
    meanings = result["warning"].attrs.get("flag_meanings", "").split()
    ways = ", ".join(way for bit, way in enumerate(meanings) if (masks >> bit & 1).any())
    which = f"{np.count_nonzero(masks):,} of the cases" if result["status"].size > 1 else "The case"
    return f"{which} left the model's range of validity ({ways})." if ways else ""


def wrap(text: str, inches: float, size: str | float) -> str:
    """Breaks each line so that it fits a width, in a font of this size."""
    width = max(8, int(72 * inches / (CHARACTER_WIDTH * in_points(size))))
    wrapper = textwrap.TextWrapper(width, break_on_hyphens=False, break_long_words=False)
    # Units, which end a label in brackets, stay on one line.
    tied = re.sub(r"\([^()]{,16}\)$", lambda match: match[0].replace(" ", "\0"), visible(text))
    return "\n".join(wrapper.fill(line) for line in tied.split("\n") if line).replace("\0", " ")


def inches_of(text: str, size: str | float) -> float:
    """Its height."""
    return len(text.splitlines()) * LINE_HEIGHT * in_points(size) / 72


def reword(text: Text, inches: float) -> None:
    """Gives an axis's label or a title the user's wording, if any, and wraps it."""
    own = given(text.get_text())
    text.set_text(wrap(text.get_text() if own is None else own, inches, text.get_fontsize()))


def name_ticks(axis: Axis, places: Iterable[float], names: list[str], **style: object) -> None:
    axis.set_ticks(list(places), [as_drawn(name)["text"] for name in names], **style)
    for tick, name in zip(axis.get_ticklabels(), names):
        settle(tick, name)


def settle(text: Text, words: str) -> None:
    text.set(**as_drawn(words))
    if (
        not words.isascii()
    ):  # Many fonts lack the superscripts of units. This comes with matplotlib.
        text.set_fontfamily([*text.get_fontfamily(), "DejaVu Sans"])


def make_verbatim(figure: Figure) -> None:
    """Has all labels, titles, legends and captions shown as they are, with no `$` for mathematics.

    Ticks are left out, since those of logarithmic scales are mathematics.
    """
    texts = list(figure.texts)
    for ax in (each for outer in figure.axes for each in (outer, *outer.child_axes)):
        texts += [child for child in ax.get_children() if isinstance(child, Text)]
        texts += [ax.xaxis.label, ax.yaxis.label]
        texts += ax.get_legend().get_texts() if ax.get_legend() else []
    for text in texts:
        settle(text, text.get_text())


def heading(result: xr.Dataset) -> list[str]:
    """The study's title and where the slice was taken, unless the user gives a title."""
    title = options.get().title
    return [str(result.attrs.get("title", "")), settings(result)] if title is None else [title]


def annotate(figure: Figure, result: xr.Dataset, notes: Iterable[str] = ()) -> None:
    """Puts the heading above the figure, and the failures and notes below it.

    The figure grows to hold them, unless it has the height that the user chose. Its label is the
    caption, whether that is drawn or not.
    """
    chosen, width = options.get(), figure.get_figwidth() - 0.2
    drawn = {each.get_label() for ax in figure.axes for each in (*ax.lines, *ax.collections)}
    failures = outcome(result["status"], bool(drawn & {"failed", "pending", "unconverged"}))
    caption = "\n".join(filter(None, [failures, doubts(result), *dict.fromkeys(notes)]))
    figure.set_label(as_drawn(caption)["text"])
    large, small = rcParams["figure.titlesize"], small_print()
    above = wrap("\n".join(heading(result)), width, large)
    below = wrap(caption, width, small["fontsize"]) if chosen.has_caption else ""
    if above:
        figure.suptitle(above)
    if below:
        figure.supxlabel(below, **small)
    if figure.get_figheight() != chosen.height:
        more = inches_of(above, large) + inches_of(below, small["fontsize"])
        figure.set_figheight(figure.get_figheight() + more)
    make_verbatim(figure)
