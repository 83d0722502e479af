"""Writes Python's values as the program reads them: a study as YAML, and points as a table."""

import csv
import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from itertools import product
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ._errors import Message, StudyError

Json = Any


class Points(Protocol):
    """Columns by name, as in a dict or a DataFrame."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


def plain(value: object, place: str) -> Json:
    """The value in the types of JSON. A number keeps all its bits."""
    if value is None:
        return ""  # YAML's empty value, as for a variable that a table fills.
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, Mapping):
        return {str(key): plain(item, f"{place}[{key!r}]") for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item, f"{place}[{i}]") for i, item in enumerate(value)]
    if hasattr(value, "__array__") and (array := np.asarray(value)).dtype.kind in "biufUO":
        return plain((array.astype(float) if array.dtype.kind == "f" else array).tolist(), place)
    cause = f"a study cannot hold a value of the type {type(value).__name__}"
    if callable(value):
        cause += '; put a function in a file, and write {"python": FILE, "function": NAME}'
    raise StudyError([Message(cause, place)])


def flow(value: Json) -> str:
    """JSON is YAML too. Lone surrogates in file names become their bytes again later."""
    return json.dumps(value, ensure_ascii=False)


def yaml_lines(entries: Mapping[str, Any], place: str, indent: str) -> Iterator[tuple[str, str]]:
    for key, value in entries.items():
        inner = f"{place}[{key!r}]"
        if isinstance(value, dict) and value:
            yield f"{indent}{flow(key)}:", inner
            yield from yaml_lines(value, inner, indent + "  ")
        else:
            yield f"{indent}{flow(key)}: {flow(value)}", inner


def study_text(study: Mapping[str, Any]) -> tuple[str, list[str]]:
    """YAML with a line for each key, and for each line the expression that names its entry."""
    entries = plain({key: value for key, value in study.items() if value is not None}, "study")
    lines = list(yaml_lines(entries, "study", ""))
    return "".join(f"{line}\n" for line, _ in lines) or "{}", [place for _, place in lines]


def columns_of(points: Points) -> Iterator[tuple[str, NDArray[Any]]]:
    """An array with three components, or three by three, in each row gives a column for each."""
    for name, values in points.items():
        array = np.asarray(values)
        if isinstance(values, np.ma.MaskedArray) and np.any(values.mask):
            raise StudyError([Message("some values are masked", f"points[{name!r}]")])
        if array.shape[1:] not in ((), (3,), (3, 3)):
            cause = f"expected a value for each point, not an array of the shape {array.shape}"
            raise StudyError([Message(cause, f"points[{name!r}]")])
        if array.ndim < 2:
            yield str(name), array
            continue
        axes = product("xyz", repeat=array.ndim - 1)
        for letters, column in zip(axes, array.reshape(len(array), 3 ** (array.ndim - 1)).T):
            yield f"{name}_{''.join(letters)}", column


def cells_of(array: NDArray[Any], place: str) -> list[Any]:
    """Python writes a float with the digits that read back exactly."""
    values: list[Any] = (array.astype(float) if array.dtype.kind == "f" else array).tolist()
    return values if array.dtype.kind in "iuf" else [plain(value, place) for value in values]


def points_text(points: Points) -> str:
    """CSV in which the number of the row comes first, so that no row can look like a comment."""
    if not hasattr(points, "items"):
        cause = (
            f"expected a mapping of names to arrays, or a DataFrame; not {type(points).__name__}"
        )
        raise StudyError([Message(cause, "points")])
    columns = list(columns_of(points))
    lengths = {name: len(array) for name, array in columns if array.ndim}
    count = next(iter(lengths.values()), 1)
    if any(length != count for length in lengths.values()):
        found = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise StudyError([Message(f"the columns differ in length: {found}", "points")])
    if not columns or not count:
        raise StudyError([Message("there are none", "points")])
    cells = [cells_of(np.broadcast_to(a, count), f"points[{name!r}]") for name, a in columns]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["", *(name for name, _ in columns)])
    writer.writerows(zip(range(count), *cells))
    return text.getvalue()
