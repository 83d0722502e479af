"""Public names are kept for ever: names.txt can only grow."""

import subprocess

import pytest

from release import names


def test_every_listed_name_stands_and_every_name_is_listed(gambol):
    present, listed = names.collect(gambol), names.listed()
    assert not listed - present, "these were released, and must keep working"
    assert not present - listed, "if these are to be kept for ever, run tests/release/names.py"


def test_no_line_has_ever_left_the_listing():
    command = ["git", "log", "--format=", "--patch", "--", names.LISTING.name]
    log = subprocess.run(command, cwd=names.LISTING.parent, capture_output=True, text=True)
    if not log.stdout:
        pytest.skip("needs the git history")
    lines = log.stdout.splitlines()
    assert {line[1:] for line in lines if line[:1] == "+" and line[:3] != "+++"} <= names.listed()
