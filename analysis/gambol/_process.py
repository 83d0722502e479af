"""Runs the program to its end, or until Python is interrupted, and reads its answer."""

import contextlib
import json
import os
import select
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from typing import IO, Any

from ._errors import Message, RunError
from ._program import environment, explain_missing_libraries, find_program
from ._progress import Display

Answer = dict[str, Any]

# Where a launcher has started this Python, the program must not take itself for one of the ranks.
OF_LAUNCHERS = {"PMIX_RANK", "PMI_RANK", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}
POLL_MILLISECONDS = 200
LOADER_FAILED = 127  # The exit code where a shared library is missing.


def start(
    arguments: Sequence[str], stdin: IO[bytes], stdout: IO[bytes]
) -> "subprocess.Popen[bytes]":
    """The program stays in Python's process group, so it is stopped or killed along with that."""
    program = find_program()
    env = {name: value for name, value in environment().items() if name not in OF_LAUNCHERS}
    try:
        return subprocess.Popen(
            [program, *arguments], stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, env=env
        )
    except OSError as error:
        cause = (
            f"cannot run the program '{program}': {error.strerror}. Install gambol with pip from "
            "the root of its repository, or set GAMBOL_PROGRAM to the program's path"
        )
        raise RunError([Message(cause)]) from error


def follow(process: "subprocess.Popen[bytes]", display: Display) -> None:
    """The wait wakes now and then, since some notebooks interrupt Python without any signal."""
    assert process.stderr
    stream = select.poll()
    stream.register(process.stderr, select.POLLIN)
    while True:
        if stream.poll(POLL_MILLISECONDS):
            if not (data := os.read(process.stderr.fileno(), 1 << 16)):
                break
            display.feed(data)
        elif process.poll() is not None:  # A child of a user's model may keep the pipe open.
            break
    process.wait()


def supervise(process: "subprocess.Popen[bytes]") -> bool:
    """Returns whether Python was interrupted.

    A notebook may signal its kernel alone, so the request to stop is passed on. A second
    interrupt kills the program, which loses no finished case either.
    """
    with process, contextlib.closing(Display()) as display:
        try:
            follow(process, display)
        except KeyboardInterrupt:
            with contextlib.suppress(KeyboardInterrupt):
                process.send_signal(signal.SIGINT)
                follow(process, display)
            return True
        finally:
            process.kill()
    return False


def answer_for_silence(code: int) -> Answer:
    cause = (
        f"the program ended with the exit code {code}, and gave no answer. Is it of this version?"
    )
    if code < 0:
        cause = f"the program was ended by the signal {-code} ({signal.strsignal(-code)})"
    elif code == LOADER_FAILED:
        cause = explain_missing_libraries(find_program()) or cause
    return {"outcome": "error", "errors": [{"message": cause}], "warnings": []}


def call(arguments: Sequence[str], text: str = "") -> tuple[Answer, bool]:
    """Gives the answer to a command with --json, and whether Python was interrupted."""
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
        stdin.write(text.encode(errors="surrogateescape"))
        stdin.seek(0)
        process = start(arguments, stdin, stdout)
        is_interrupted = supervise(process)
        stdout.seek(0)
        try:
            return json.load(stdout), is_interrupted
        except ValueError:
            return answer_for_silence(process.returncode), is_interrupted
