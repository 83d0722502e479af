"""Calls a user's function for gambol, which runs this text with `python -c` (see python.h).

The arguments are the file, the function, the variables' names, the names that are sought, the
folder for the calls, and the number of output times. All messages go through the socket on file 3,
so the function may print what it likes.

The first answer says what the import has found. Gambol then sends the output times, and for each
call the variables' values, all as doubles. An answer to a call has, for each name that is sought,
ABSENT, or ONE_NUMBER and the number, or the length of a series and its values. Its text lists the
names that the function has returned. Nothing but the standard library is needed.
"""

# ruff: noqa: E402
from __future__ import annotations

import sys

# The study's folder may have a module with the name of one of these.
sys.path[:] = [entry for entry in sys.path if entry]

import faulthandler
import inspect
import os
import signal
import struct
import traceback
from array import array
from collections.abc import Callable, Iterable
from numbers import Complex, Real
from types import ModuleType

CHANNEL = 3
ABSENT, ONE_NUMBER = -1.0, -2.0
HEAD = struct.Struct(
    "QQQ"
)  # The count of the numbers, the size of the text, and whether it failed.
LONGEST_REASON = 2000
HOST = sys._getframe().f_code.co_filename

requests = open(CHANNEL, "rb", closefd=False)  # noqa: SIM115
answers = open(CHANNEL, "wb", closefd=False)  # noqa: SIM115


class MisuseError(Exception):
    """The file or the function does not keep to the rules. The message says it all."""


def answer(text: str, numbers: array | bytes = b"", has_failed: bool = False) -> None:
    ending = text.encode(errors="replace") + b"\0"
    answers.write(HEAD.pack(len(numbers), len(ending), has_failed) + bytes(numbers) + ending)
    answers.flush()


def summary(error: BaseException) -> str:
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [f for f in traceback.extract_tb(error.__traceback__) if f.filename != HOST]


def is_installed(path: str) -> bool:
    folders = {"site-packages", "dist-packages", "lib-dynload"}
    library = os.path.dirname(os.path.realpath(os.__file__)) + os.sep
    return not folders.isdisjoint(path.split(os.sep)) or os.path.realpath(path).startswith(library)


def shorten(path: str, folders: Iterable[str]) -> str:
    """Relative to the study if it is within one of the folders, so that all may move together."""
    is_within = any(path.startswith(os.path.join(folder, "")) for folder in folders)
    return os.path.relpath(path, STUDY) if is_within else path


def explain_import(error: BaseException, file: str) -> str:
    places = [(f.filename, f.lineno) for f in users_frames(error)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    own = [(path, line) for path, line in places if os.path.isfile(path) and not is_installed(path)]
    place = f"{shorten(own[-1][0], [STUDY])}:{own[-1][1]}" if own else file
    advice = ""
    if isinstance(error, ModuleNotFoundError):
        advice = f" in {sys.executable}; GAMBOL_PYTHON may name another interpreter"
    elif isinstance(error, SystemExit):
        advice = "; put what runs at once under 'if __name__ == \"__main__\":'"
    return f"{place}: {summary(error)[:600]}{advice}"


def explain_call(error: BaseException) -> str:
    advice = ""
    missing = error.filename if isinstance(error, FileNotFoundError) else None
    if isinstance(missing, str) and os.path.exists(os.path.join(STUDY, missing)):
        advice = ". A case runs in an empty folder; Path(__file__).parent leads back"
    frames = "".join(traceback.format_list(users_frames(error)))
    if len(frames) > LONGEST_REASON:
        frames = "  [...]\n" + frames[-LONGEST_REASON:].partition("\n")[2]
    headline = summary(error)[:LONGEST_REASON]
    return f"raised {headline}{advice}\nTraceback (most recent call last):\n{frames}{headline}"


def load(file: str, name: str) -> Callable[..., object]:
    """The file is compiled anew, since a cached copy may be older than its time stamp shows."""
    path = os.path.abspath(file)
    stem = os.path.splitext(os.path.basename(path))[0]
    module = ModuleType(stem if stem not in sys.modules else "_gambol_model")
    module.__file__ = path
    sys.modules[module.__name__] = module
    sys.argv = [path]
    sys.path.insert(0, os.path.dirname(path))
    with open(path, "rb") as source:
        code = compile(source.read(), path, "exec", dont_inherit=True)
    exec(code, vars(module))
    sys.path[:] = map(os.path.abspath, sys.path)
    function = getattr(module, name, None)
    if not callable(function):
        known = [key for key, value in vars(module).items() if inspect.isfunction(value)]
        others = f", but only: {', '.join(known)}" if known else ""
        raise MisuseError(f"{file} has no function '{name}'{others}")
    return function


def parameters_of(function: Callable[..., object]) -> list[inspect.Parameter]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # A compiled function may have no signature.
        return [inspect.Parameter("variables", inspect.Parameter.VAR_KEYWORD)]
    for p in parameters:
        if p.kind is p.POSITIONAL_ONLY and p.default is p.empty:
            raise MisuseError(f"the function's parameter '{p.name}' must be able to take a keyword")
    return [p for p in parameters if p.kind not in (p.POSITIONAL_ONLY, p.VAR_POSITIONAL)]


def describe(parameters: list[inspect.Parameter], modules: Iterable[str], file: str) -> str:
    """The files are the user's own modules. One that is compiled elsewhere may be a cache's."""
    lines = []
    for p in parameters:
        is_any = p.kind is p.VAR_KEYWORD
        verb = "needs" if p.default is p.empty and not is_any else "accepts"
        lines.append(f"{verb}\t{'*' if is_any else p.name}\n")
    main = os.path.abspath(os.path.join(STUDY, file))
    paths = {inspect.getattr_static(sys.modules[name], "__file__", None) for name in modules}
    for path in sorted({os.path.abspath(p) for p in paths if isinstance(p, str)} - {main}):
        word = shorten(path, [STUDY, os.path.dirname(main)])
        is_own = not is_installed(path) and (word != path or path.endswith(".py"))
        if is_own and os.path.isfile(path) and "\n" not in word:
            lines.append(f"file\t{word}\n")
    return "".join(lines)


def refuse_complex(values: Iterable[object]) -> None:
    """NumPy's complex numbers would turn into their real parts, with only a warning."""
    for kind in set(map(type, values)):
        if issubclass(kind, Complex) and not issubclass(kind, Real):
            raise TypeError(f"it holds a {kind.__name__}")


def append_array(numbers: array, value: object) -> None:
    import numpy as np

    values = np.asanyarray(value)
    if values.dtype.kind not in "biufO":
        raise TypeError(f"its type is {values.dtype}")
    if values.ndim > 1 and values.size != max(values.shape):
        raise TypeError(f"its shape is {values.shape}")
    if values.dtype.kind == "O":
        refuse_complex(values.flat)
    values = values.astype(float)
    numbers.append(values.size if values.ndim else ONE_NUMBER)
    numbers.frombytes((values.filled(np.nan) if hasattr(values, "mask") else values).tobytes())


def append_value(numbers: array, name: str, value: object) -> None:
    try:
        if isinstance(value, (float, int)):
            numbers.extend((ONE_NUMBER, value))
        elif hasattr(value, "__array__"):
            append_array(numbers, value)
        elif isinstance(value, (list, tuple, range, array)):
            refuse_complex(value)
            numbers.append(len(value))
            numbers.extend(iter(value))
        else:
            numbers.extend((ONE_NUMBER, value))
    except (TypeError, ValueError, OverflowError) as error:
        raise MisuseError(
            f"returned {name} as a {type(value).__name__} that is neither a real number nor a "
            f"series of them: {error}"
        ) from None


def pack(result: object, sought: list[str]) -> tuple[str, array]:
    if not hasattr(result, "keys"):
        kind = "None" if result is None else f"a {type(result).__name__}"
        raise MisuseError(f"returned {kind}, and not a dict such as {{'{sought[1]}': ...}}")
    numbers = array("d")
    for name in sought:
        if name in result:
            append_value(numbers, name, result[name])
        else:
            numbers.append(ABSENT)
    return ", ".join(map(str, result.keys())), numbers


def as_sequence(times: array) -> object:
    try:
        import numpy as np
    except ImportError:
        return list(times)
    return np.array(times)


def serve(
    function: Callable[..., object], parameters: list[inspect.Parameter], arguments: list[str]
) -> None:
    names, sought, folder = arguments[0].split(), arguments[1].split(), arguments[2]
    times = array("d", requests.read(8 * int(arguments[3])))
    takes_times = times and any(p.name == "time" for p in parameters)
    sequence = as_sequence(times) if takes_times else None
    whole = [p.name for p in parameters if p.name in names and p.annotation in (int, "int")]
    request = struct.Struct(f"{max(len(names), 1)}d")
    while data := requests.read(request.size):
        keywords = dict(zip(names, request.unpack(data)))
        for name in whole:
            if keywords[name].is_integer():
                keywords[name] = int(keywords[name])
        if takes_times:
            keywords["time"] = sequence.copy()  # The function may change it.
        os.chdir(folder)
        try:
            outcome = pack(function(**keywords), sought)
        except MisuseError as error:
            outcome = str(error), b"", True
        except BaseException as error:
            outcome = explain_call(error), b"", True
        answer(*outcome)


def main(file: str, name: str, *arguments: str) -> None:
    os.set_inheritable(CHANNEL, False)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A request to stop is no exception of a case.
    faulthandler.enable()
    sys.stdout.reconfigure(line_buffering=True, errors="replace")
    before = set(sys.modules)
    try:
        function = load(file, name)
        parameters = parameters_of(function)
    except MisuseError as error:
        answer(str(error), has_failed=True)
    except BaseException as error:
        answer(explain_import(error, file), has_failed=True)
    else:
        answer(describe(parameters, set(sys.modules) - before, file))
        serve(function, parameters, list(arguments))


STUDY = os.getcwd()
main(*sys.argv[1:])
