"""Runs studies from Python."""

import atexit
import os
import shutil
import subprocess
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

import xarray as xr

from ._dataset import read_result
from ._errors import Message, RunError, StudyError, StudyWarning
from ._process import Answer, call
from ._program import environment, find_program
from ._progress import can_redraw
from ._study import Points, flow, plain, points_text, study_text

FilePath = str | os.PathLike[str]
Study = FilePath | Mapping[str, Any]
Overrides = Mapping[str, Any] | Iterable[str] | str
Duration = float | str | timedelta

WARNINGS_PER_CODE = 3

# The folders of the runs without an output that were stopped, by what they were asked to do.
unfinished: dict[tuple[str, ...], Path] = {}


@atexit.register
def remove_unfinished() -> None:
    while unfinished:
        shutil.rmtree(unfinished.popitem()[1], ignore_errors=True)


os.register_at_fork(after_in_child=unfinished.clear)


class Unfinished(BaseException):
    """A run has stopped early, and the same call goes on with it."""

    def __init__(self, message: str, path: Path | None = None) -> None:
        super().__init__(message)
        self.path = path

    def gather(self) -> xr.Dataset:
        """The result so far, in which the other cases are pending."""
        assert self.path
        return gather(self.path, is_temporary=self.path.parent in unfinished.values())


class Interrupted(Unfinished, KeyboardInterrupt):
    """Ctrl-C, or the interrupt of a notebook, has stopped the run."""


class Stopped(Unfinished, Exception):
    """The time given as `wall` has ended, or a signal from elsewhere has stopped the run."""


def gather(path: Path, is_temporary: bool) -> xr.Dataset:
    command = [find_program(), "gather", "--", str(path)]
    done = subprocess.run(command, env=environment(), capture_output=True, errors="replace")
    if done.returncode not in (0, 3):  # With 3, the file is written but too many cases failed.
        raise RunError([Message(done.stderr.strip().removeprefix("gambol: error: "))])
    return read_result(path, is_temporary)


@dataclass
class Request:
    """A study as the program takes it."""

    operand: str
    text: str = ""  # For standard input.
    places: list[str] = field(default_factory=list)  # The entry of the dict for each line of that.
    overrides: list[str] = field(default_factory=list)
    points: str = ""

    def identity(self) -> tuple[str, ...]:
        return (os.getcwd(), self.operand, self.text, self.points, *self.overrides)

    def locate(self, entry: Mapping[str, Any], folder: Path) -> Message:
        """A line of text that the user has never seen gives way to the key or the row."""
        found = Message(**{key: entry.get(key) for key in Message._fields})  # type: ignore[arg-type]
        line = found.line or 0
        if self.text and found.file == "study":
            return Message(
                found.message, self.places[line - 1] if 0 < line <= len(self.places) else None
            )
        if found.file and Path(found.file).parent.name == folder.name:
            return Message(found.message, f"points, row {line - 2}" if line > 1 else "points")
        return found


def request_for(study: Study, overrides: Overrides) -> Request:
    if isinstance(study, Mapping):
        request = Request("-", *study_text(study))
    else:
        request = Request(os.fspath(study))
    if isinstance(overrides, Mapping):
        request.overrides = [f"{k}={flow(v)}" for k, v in plain(overrides, "set").items()]
    else:
        request.overrides = [overrides] if isinstance(overrides, str) else list(overrides)
    return request


def flags_for(options: Mapping[str, Any]) -> list[str]:
    flags = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is not None and value is not False:
            flags.append(flag if value is True else f"{flag}={plain(value, name)}")
    return flags


def warn_of(answer: Answer, request: Request, folder: Path) -> None:
    totals = Counter(entry["code"] for entry in answer["warnings"])
    shown: Counter[str] = Counter()
    for entry in answer["warnings"]:
        code = entry["code"]
        shown[code] += 1
        text = f"{request.locate(entry, folder)} [{code}]"
        if shown[code] == WARNINGS_PER_CODE < totals[code]:
            text += f"; gambol.summary lists {totals[code] - shown[code]} more of this kind"
        if shown[code] <= WARNINGS_PER_CODE:
            warnings.warn(StudyWarning(text, code), stacklevel=4)  # At the user's own call.


def stop_message(answer: Answer, is_temporary: bool, is_fresh: bool) -> str:
    progress = answer.get("progress")
    text = "the run has stopped"
    if progress:
        total = f" of {progress['total']}" if progress["total"] else ""
        text += f" with {progress['done']}{total} cases finished"
    text += f". The same call{', without fresh=True,' if is_fresh else ''} goes on from there"
    if is_temporary:
        text += ", as long as this Python runs; give an output to keep the work beyond that"
    return text


def launch(request: Request, path: Path, folder: Path, flags: list[str]) -> tuple[Answer, bool]:
    arguments = ["run", "--json", "--quiet", f"--output={path}", *flags]
    arguments += [f"--set={override}" for override in request.overrides]
    if request.points:
        table = folder / "points.csv"
        table.write_text(request.points, encoding="utf-8", errors="surrogateescape")
        arguments.append(f"--points={table}")
    return call([*arguments, "--", request.operand], request.text)


def execute(
    request: Request, output: FilePath | None, quiet: bool, **options: object
) -> xr.Dataset:
    is_temporary = output is None
    flags = flags_for(options | {"progress": not quiet and can_redraw()})
    identity = request.identity()
    earlier = unfinished.pop(identity, None) if is_temporary else None
    folder = earlier or Path(tempfile.mkdtemp(prefix="gambol-python-"))
    path = folder / "result.nc" if output is None else Path(output)
    is_kept = is_temporary  # Until the result is in memory, or nothing is known to have run.
    try:
        answer, is_interrupted = launch(request, path, folder, flags)
        if earlier and answer["outcome"] == "bad_input" and not is_interrupted:
            # The study's files may have changed since. If they are wrong, this changes nothing.
            answer, is_interrupted = launch(request, path, folder, [*flags, "--fresh"])
        if is_interrupted or answer["outcome"] == "stopped":
            kind = Interrupted if is_interrupted else Stopped
            raise kind(stop_message(answer, is_temporary, "--fresh" in flags), path.absolute())
        errors = [request.locate(entry, folder) for entry in answer["errors"]]
        if answer["outcome"] == "bad_input":
            is_kept = earlier is not None
            raise StudyError(errors)
        if answer["outcome"] == "error":
            raise RunError(errors)
        result = (read_result if answer["result"] else gather)(path, is_temporary)
        is_kept = False
    finally:
        if is_kept and identity not in unfinished:
            unfinished[identity] = folder
        else:
            shutil.rmtree(folder, ignore_errors=True)
    if is_temporary:
        text = answer["text"].replace(f" -> {path}", "").replace(str(path), "OUTPUT")
        answer |= {"result": None, "text": text}
    result.encoding["summary"] = answer
    warn_of(answer, request, folder)
    return result


def run(
    study: Study,
    output: FilePath | None = None,
    *,
    threads: int | None = None,
    set: Overrides = (),
    points: FilePath | None = None,
    wall: Duration | None = None,
    part: str | None = None,
    retry_failed: bool = False,
    fresh: bool = False,
    quiet: bool = False,
) -> xr.Dataset:
    """Runs a study, which is the path of a file or a dict, and returns its result.

    With an `output`, the result is written there too, and the same call resumes or extends the
    run. Without one, nothing is left on disk. The other arguments are the options of `gambol run`.
    `set` may be a mapping, as {"parameters.c1": 1e4}, and `quiet` hides the progress bar.

    A wrong study raises StudyError, and a run that cannot go on raises RunError. A run that stops
    early raises Interrupted or Stopped. Cases that fail give a StudyWarning, as all doubts do.
    """
    if part and output is None:
        raise StudyError([Message("the parts of a run must share an output", "part")])
    options = {"threads": threads, "wall": wall, "retry_failed": retry_failed, "fresh": fresh}
    return execute(request_for(study, set), output, quiet, points=points, part=part, **options)


def evaluate(
    study: Study,
    points: Points,
    output: FilePath | None = None,
    *,
    threads: int | None = None,
    set: Overrides = (),
    wall: Duration | None = None,
    retry_failed: bool = False,
    fresh: bool = False,
    quiet: bool = False,
) -> xr.Dataset:
    """Runs one case for each row of `points`, and returns them in that order on `sample`.

    `points` is a DataFrame, or a mapping of the names of parameters and variables to arrays. Its
    columns replace whatever the study gives those names, and its rows replace the study's design
    or search. The index of a DataFrame labels the samples. The rest is as for `run`.
    """
    request = request_for(study, set)
    request.points = points_text(points)
    options = {"threads": threads, "wall": wall, "retry_failed": retry_failed, "fresh": fresh}
    result = execute(request, output, quiet, **options)
    index = getattr(points, "index", None) if hasattr(points, "columns") else None
    if index is not None and index.nlevels == 1:
        result.coords["sample"] = ("sample", index.to_numpy(), result["sample"].attrs)
    return result
