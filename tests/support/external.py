"""For tests of commands and Python functions."""

import contextlib
import os
from pathlib import Path


def processes_in(folder):
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(entry / "cwd").startswith(str(folder)):
                found.append(int(entry.name))
    return found


def function_study(gambol, source, variables, outputs=("y",), **keys):
    """The source defines the function f."""
    model = {"python": gambol.write(source + "\n", "sim.py"), "function": "f"}
    return {"model": model, "variables": variables, "outputs": list(outputs), **keys}
