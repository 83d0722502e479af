"""Keeps users' text from being taken for anything else, and numbers from reading alike."""

import math
import re

# The control characters of ASCII and Latin-1, but for the line end, and those that reverse writing.
CONTROLS = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
RAISED, LEVEL = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"
SUPERSCRIPTS = str.maketrans(LEVEL, RAISED)
VERBATIM = {"parse_math": False, "usetex": False}  # properties of a matplotlib Text
# These characters, which Unicode leaves for private use, stand for the dollars and the spaces of
# mathematics that the user has asked for. So it passes through joining and wrapping whole.
DOLLAR, SPACE = "\ue000", "\ue001"


def protect_mathematics(text: str) -> str:
    formula = r"(?<!\\)\$(.+?)(?<!\\)\$"
    marked = re.sub(formula, lambda m: DOLLAR + m[1].replace(" ", SPACE) + DOLLAR, text)
    return marked.replace("\\$", "$")


def as_exponent(match: re.Match[str]) -> str:
    return DOLLAR + "^{" + match[0].translate(str.maketrans(RAISED, LEVEL)) + "}" + DOLLAR


def as_drawn(text: str) -> dict[str, object]:
    """The properties of a matplotlib Text in which only protected mathematics is set as such."""
    text = visible(text)
    if DOLLAR not in text:
        return {"text": text, **VERBATIM}
    # Beside mathematics, no other font stands in for one that lacks the superscripts.
    parts = text.split(DOLLAR)
    parts[::2] = [re.sub(f"[{RAISED}]+", as_exponent, part) for part in parts[::2]]
    text = DOLLAR.join(parts).replace("$", "\\$").replace(DOLLAR, "$").replace(SPACE, " ")
    return {**VERBATIM, "text": text, "parse_math": True}


def visible(text: object) -> str:
    """With its control characters spelt out."""
    return CONTROLS.sub(lambda match: repr(match[0])[1:-1], str(text))


def exact(value: float) -> str:
    """The shortest decimal that reads back as the same number."""
    return next((text for n in range(6, 18) if float(text := f"{value:.{n}g}") == value), "nan")


def with_error(value: float, error: float) -> str:
    """`value ± error`, with enough digits to show the first two of the error."""
    if not (math.isfinite(value) and value and 0 < error < math.inf):
        return f"{exact(value)} ± {error:.2g}"
    digits = max(5, math.floor(math.log10(abs(value))) - math.floor(math.log10(error)) + 2)
    return f"{exact(float(f'{value:.{digits}g}'))} ± {error:.2g}"
