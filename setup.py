"""Builds the program with CMake, and puts it into the Python package as bin/gambol."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py
from setuptools.errors import SetupError

ROOT = Path(__file__).parent.resolve()
BUILD = ROOT / "build" / "wheel"


def advice() -> str:
    packages = (ROOT / "jobs" / "setup.sh").read_text().partition('[build]="')[2].partition('"')[0]
    packages = re.sub(r"\s+", " ", packages)
    return (
        "gambol's program cannot be built, since a tool or a library is missing; CMake names it "
        "above.\nOn Debian or Ubuntu, run this and try again:\n\n"
        f"    sudo apt install {packages}\n\n"
        "Without root, take them from modules or from conda-forge, as docs/cluster.md shows, and "
        "name their folders in CMAKE_PREFIX_PATH."
    )


class BuildWithProgram(build_py):
    def run(self) -> None:
        super().run()
        folder = BUILD / "cmake"
        (folder / "CMakeCache.txt").unlink(missing_ok=True)  # The libraries may have changed.
        if not shutil.which("cmake"):
            raise SetupError("cmake: command not found\n" + advice())
        if subprocess.call(["cmake", "-S", ROOT, "-B", folder, "-DGAMBOL_WHEEL=ON"]):
            raise SetupError(advice())
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
        self.spawn(["cmake", "--build", str(folder), "--parallel", jobs])
        package = (
            self.get_package_dir("gambol") if self.editable_mode else f"{self.build_lib}/gambol"
        )
        self.mkpath(f"{package}/bin")
        self.copy_file(str(folder / "gambol"), f"{package}/bin/gambol")


setup(
    cmdclass={"build_py": BuildWithProgram},
    options={
        "build": {"build_base": str(BUILD)},
        # The wheel suits any Python, but only this kind of machine.
        "bdist_wheel": {"plat_name": sysconfig.get_platform()},
    },
)
