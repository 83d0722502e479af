"""The studies, links and generated pages of the manual."""

import re
import shutil
import subprocess
import sys

import pytest

from support.manual import PAGES, REFERENCE_PAGES, blocks
from support.program import ROOT

JOBS = ROOT / "jobs"
# This one needs an earlier result, and test_tutorial.py runs it.
STUDIES = sorted(set(JOBS.rglob("*.yaml")) - {JOBS / "tutorial" / "risk.yaml"})


def complaints(process):
    return [line for line in process.err.splitlines() if ": note: " not in line]


def label(path):
    return str(path.relative_to(ROOT))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=label)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r'(?:\]\(|src=")([\w./]*)(?:#([\w-]+))?[)"]', page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), (path, anchor)


@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.full)])
@pytest.mark.parametrize(
    "page", [page for page in REFERENCE_PAGES if blocks(page, "yaml")], ids=label
)
def test_studies_run(gambol, page, whole):
    """Beside the files of the shipped jobs, which some of them name."""
    for path in JOBS.glob("*/*"):
        if path.is_file():
            shutil.copy(path, gambol.folder)
    for study in blocks(page, "yaml"):
        if whole:
            gambol("run", gambol.write(study), "--fresh")
        else:
            assert not complaints(gambol("check", gambol.write(study), "--pilot", 1))


@pytest.mark.parametrize("study", STUDIES, ids=label)
def test_the_shipped_studies_are_valid(gambol, study):
    assert not complaints(gambol("check", study))


def test_the_reference_pages_are_those_of_the_tables(gambol):
    folder = ROOT / "docs" / "reference"
    command = [sys.executable, folder / "generate.py", gambol.folder]
    subprocess.run(command, input=gambol("models", "--json").out, text=True, check=True)
    fresh, kept = ({p.name: p.read_text() for p in f.glob("*.md")} for f in (gambol.folder, folder))
    assert kept == fresh, "run: build/gambol models --json | docs/reference/generate.py"


def test_each_row_of_the_validation_table_names_a_test():
    page = (ROOT / "docs" / "validation.md").read_text()
    rows = "".join(re.findall(r"^\| Case .*\n.*\n((?:\|.*\n)*)", page, re.M)).splitlines()
    assert rows
    for row in rows:
        path, name = re.search(r"\[(\w+)\]\(\.\./(tests/[\w/.]+)\) \|$", row).groups()[::-1]
        assert re.search(rf"^(def test_|TEST\(){name}\b", (ROOT / path).read_text(), re.M), row
