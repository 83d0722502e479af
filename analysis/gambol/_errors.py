"""What the package raises, and its hints for a misspelt name."""

import difflib
from collections.abc import Sequence
from typing import NamedTuple


class InputError(ValueError):
    """A bad request or file, as opposed to a fault of the machine or of this package."""


class Message(NamedTuple):
    """An error or a warning of the program, with its place if it has one."""

    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        return f"{place}: {self.message}" if place else self.message


class ProgramError(Exception):
    """The program has refused a study or has failed. `errors` lists all that it found."""

    def __init__(self, errors: Sequence[Message]) -> None:
        super().__init__(errors)
        self.errors = list(errors)

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))


class StudyError(ProgramError, InputError):
    """The study, its data or an option is wrong. Nothing has run, and nothing has changed."""


class RunError(ProgramError, RuntimeError):
    """The run could not go on, as when the disk is full. What it had finished is kept."""


class StudyWarning(UserWarning):
    """Something speaks against a study or its result. `code` names the kind of warning."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def hint(name: str, known: Sequence[str]) -> str:
    if nearest := difflib.get_close_matches(name, known, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"It has {listing(known) or 'none'}."


def listing(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
