"""Types the commands of the manual, as they stand."""

import re
import shutil
import subprocess
import sys

import pytest

from support import conda
from support.manual import REFERENCE_PAGES, Desk, block_with, blocks
from support.program import ROOT, SANITIZED

pytestmark = [pytest.mark.full, pytest.mark.skipif(SANITIZED, reason="for the release build")]

# A block with these words is run elsewhere.
ELSEWHERE = {
    "jobs/quickstart.sh": ".ci/fresh debian",
    "environment.yml": ".ci/fresh conda",
    "cpack": "test_install.py",
    "tests/bench/run.py": "test_the_benchmarks_run, and tests/run.sh --full is what runs it",
    "gambol submit study.yaml --array": "submit/test_slurm.py",
    "salib analyze": "test_salib_reads_an_export",
}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """With the results that the pages take as given."""
    desk = Desk(tmp_path_factory.mktemp("home"))
    desk.type("gambol run jobs/affine/crawl_map.yaml; gambol run jobs/affine/crawl.yaml")
    desk.type("gambol init affine > study.yaml")
    return desk


@pytest.mark.parametrize("page", REFERENCE_PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_commands(desk, page):
    for block in blocks(page, "sh"):
        if not any(words in block for words in ELSEWHERE):
            desk.type(block)
    for block in blocks(page, "console"):
        command, shown = block.removeprefix("$ ").split("\n", 1)
        assert desk.type(command) == shown
    for block in blocks(page, "python"):
        python = conda.python() if "import arviz" in block else sys.executable
        desk.type(block, shell=(python, "-c"), MPLBACKEND="agg")


def test_salib_reads_an_export(desk):
    if not shutil.which("salib", path=desk.env["PATH"]):
        pytest.skip("needs SALib: tests/run.sh --full installs it if micromamba is there")
    desk.type("gambol run jobs/affine/crawl_sensitivity.yaml")
    desk.type("gambol export crawl_sensitivity.nc --salib DIR")
    assert re.search(r"\bST\b", desk.type(block_with("docs/sensitivity.md", "salib analyze")))


def test_the_benchmarks_run():
    """All are loaded, and a short one is run. Its figures are not judged."""
    command = [ROOT / "tests/bench/run.py", "elastostatic.supports"]
    assert re.search(r"bem, .* 1/\d+", subprocess.check_output(command, text=True))
