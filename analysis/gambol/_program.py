"""Finds the program, and is the command `gambol` where pip has installed the program too."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

BUNDLED = Path(__file__).with_name("bin") / "gambol"
LIBRARIES_ADVICE = (
    "A wheel works only where the libraries that it was built with are installed. Install those, "
    "or build gambol on this machine, with pip install git+URL"
)


def find_program() -> str:
    """The one that GAMBOL_PROGRAM names, or else the package's own, or else that on the PATH."""
    if chosen := os.environ.get("GAMBOL_PROGRAM"):
        return chosen
    return str(BUNDLED) if BUNDLED.exists() else shutil.which("gambol") or "gambol"


def environment() -> dict[str, str]:
    """Pictures and models in Python use this interpreter, unless the user has named another."""
    return {**os.environ, "GAMBOL_PYTHON": os.environ.get("GAMBOL_PYTHON") or sys.executable}


def explain_missing_libraries(program: str) -> str | None:
    """Asks the dynamic loader, as ldd does. That runs none of the program's code."""
    env = {**os.environ, "LD_TRACE_LOADED_OBJECTS": "1"}
    listing = subprocess.run([program], env=env, stdin=subprocess.DEVNULL, capture_output=True)
    missing = dict.fromkeys(re.findall(r"(\S+) => not found", os.fsdecode(listing.stdout)))
    if not missing:
        return None
    return f"the program needs {', '.join(missing)}, which this machine lacks. {LIBRARIES_ADVICE}"


def main() -> None:
    """Becomes the program, so that signals and launchers reach it."""
    if problem := explain_missing_libraries(str(BUNDLED)):
        sys.exit(f"gambol: error: {problem}")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that is inherited.
    os.execve(BUNDLED, ["gambol", *sys.argv[1:]], environment())
