"""The studies and links in the manual."""

import re

import pytest

from support.program import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_studies_are_valid_and_links_lead_somewhere(gambol, page):
    text = page.read_text()
    for study in re.findall(r"```yaml\n(.*?)```", text, re.S):
        assert gambol("check", gambol.write(study), "--pilot", 1).err == ""
    for target in re.findall(r'(?:\]\(|src=")([\w./]+)', text):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize(
    "study", sorted((ROOT / "jobs").rglob("*.yaml")), ids=lambda path: path.name
)
def test_the_shipped_studies_are_valid(gambol, study):
    assert gambol("check", study).err == ""
