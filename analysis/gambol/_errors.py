"""What to tell a user who asks for something that cannot be drawn."""

import difflib
from collections.abc import Sequence


class InputError(ValueError):
    """A bad request or file, as opposed to a fault of the machine or of this package."""


def hint(name: str, known: Sequence[str]) -> str:
    if nearest := difflib.get_close_matches(name, known, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"It has {listing(known) or 'none'}."


def listing(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
