#!/usr/bin/python3
"""Runs the benchmarks, each beside its peer. Build with tests/run.sh --full first.

tests/bench/run.py [AREA | AREA.NAME]...
"""

import importlib
import os
import platform
import re
import sys
import tempfile
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from bench.timing import timed
from support.program import Gambol


def benchmarks():
    """Of every module in this folder that has a table of them."""
    for path in sorted(Path(__file__).parent.glob("*.py")):
        if "\nBENCHMARKS = " in path.read_text():
            for name, benchmark in importlib.import_module(f"bench.{path.stem}").BENCHMARKS.items():
                yield path.stem, f"{path.stem}.{name}", benchmark


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"


def succeeds(name, benchmark):
    """A failure does not cost the figures of the rest."""
    print(f"== {name}", flush=True)
    try:
        with tempfile.TemporaryDirectory() as folder:
            wall, _ = timed(lambda: benchmark(Gambol(Path(folder))))
    except Exception:
        traceback.print_exc()
        return False
    print(f"({wall:.0f} s)", flush=True)
    return True


def main(wanted):
    known = list(benchmarks())
    if not wanted <= {word for area, name, _ in known for word in (area, name)}:
        sys.exit(__doc__ + "".join(f"\n  {name}" for _, name, _ in known))
    print(machine())
    failed = [
        name
        for area, name, benchmark in known
        if (not wanted or wanted & {area, name}) and not succeeds(name, benchmark)
    ]
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main(set(sys.argv[1:]))
