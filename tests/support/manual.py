"""The pages of the manual, and a desk at which to type their commands."""

import os
import re
import shutil
import subprocess
import sys

from support.program import MPI_ENVIRONMENT, PROGRAM, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"  # Its steps build on each other, so it has its own tests.
REFERENCE_PAGES = [page for page in PAGES if page != TUTORIAL]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def block_with(page, words):
    (block,) = (block for block in blocks(ROOT / page, "sh") if words in block)
    return block


class Desk:
    """A folder that looks like a built checkout, in a home of its own with gambol on the PATH."""

    def __init__(self, home):
        self.folder = home / "gambol"
        for name in ("jobs", "slurm", "analysis"):
            shutil.copytree(ROOT / name, self.folder / name)
        for name in ("build", "docs/images"):
            (self.folder / name).mkdir(parents=True)
        (self.folder / "build" / "gambol").symlink_to(PROGRAM)
        paths = [self.folder / "build", os.path.dirname(sys.executable), os.environ["PATH"]]
        self.env = {
            **os.environ,
            **MPI_ENVIRONMENT,
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
            "HOME": str(home),
            "PATH": ":".join(map(str, [*paths, ROOT / "build/conda/bin"])),
            "PYTHONPATH": str(self.folder / "analysis"),
        }

    def type(self, script, shell=("bash", "-eo", "pipefail", "-c"), **env):
        options = {"cwd": self.folder, "env": self.env | env, "capture_output": True, "text": True}
        done = subprocess.run([*shell, script], stdin=subprocess.DEVNULL, **options)
        assert done.returncode == 0, script + done.stdout + done.stderr
        return done.stdout
