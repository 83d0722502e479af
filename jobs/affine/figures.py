#!/usr/bin/python3
"""Redraws the seven figures of the affine model's source paper from the studies beside this."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import xarray as xr

STUDIES = Path(__file__).resolve().parent
CHECKOUT = STUDIES.parents[1]
sys.path.insert(0, str(CHECKOUT / "analysis"))

from gambol import plot, strip  # noqa: E402


def find_program() -> str:
    for name in (os.environ.get("GAMBOL_PROGRAM"), CHECKOUT / "build" / "gambol", "gambol"):
        if name and (program := shutil.which(name)):
            return program
    sys.exit("figures.py: error: cannot find gambol; build it, or set GAMBOL_PROGRAM")


def solve(study: str) -> xr.Dataset:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / f"{study}.nc"
        command = [find_program(), "run", STUDIES / f"{study}.yaml", "-o", path, "--quiet"]
        if subprocess.run(command).returncode != 0:
            sys.exit(f"figures.py: error: {study}.yaml did not run")
        return xr.load_dataset(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default="figures", type=Path, help="default: figures")
    folder = parser.parse_args().folder

    creep, jump, crawl, frictionless = map(solve, ["creep", "jump", "crawl", "crawl_frictionless"])
    # Frames over a whole run would fall at nearly the same phases of the drive.
    first_jump = jump.sel(time=slice(0, 0.192))
    one_period = crawl.sel(time=slice(0, 0.24))
    figures = {
        "1_flattening": strip(creep, show="body"),
        "2_jump": strip(first_jump, show="body"),
        "3_jump_relaxed": strip(first_jump, show="relaxed"),
        "4_jump_gap": plot(jump, "gap"),
        "5_crawl": strip(crawl, show="body"),
        "6_crawl_frictionless": strip(frictionless, show="body"),
        "7_crawl_relaxed": strip(one_period, show="relaxed"),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        figure.savefig(folder / f"{name}.png")
        print(folder / f"{name}.png")


if __name__ == "__main__":
    main()
