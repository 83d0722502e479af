"""Follows docs/tutorial.md as its reader does."""

import re
import sys

import pytest

from support.manual import TUTORIAL, Desk

NUMBER = r"(?<![\w.])\d+\.?\d*(?:e[-+]\d+)?"


def sections(*titles):
    parts = re.split(r"^## ", TUTORIAL.read_text(), flags=re.M)
    return "".join(part for part in parts if part.startswith(titles))


def reads_alike(shown, printed):
    """The words are the same, and the numbers too, apart from the solver's noise."""
    lines = (" ".join(line.split()) for line in (shown, printed))
    ours, theirs = (re.split(f"({NUMBER})", line) for line in lines)
    numbers = pytest.approx([float(each) for each in theirs[1::2]], rel=2e-3, abs=1e-6)
    return ours[::2] == theirs[::2] and [float(each) for each in ours[1::2]] == numbers


class Reader(Desk):
    def __init__(self, home, **env):
        super().__init__(home)
        self.folder /= "jobs/tutorial"
        self.env |= env

    def follow(self, text, skipped="$^", after_each=lambda: None):
        """Types the commands, but for lines that match `skipped`, and checks what they print."""
        printed = []
        for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.S | re.M):
            if language == "sh":
                script = re.sub(rf"^{skipped}.*", "", block, flags=re.M)
                printed = self.type(f"exec 2>&1\n{script}").splitlines()
                after_each()
            elif language == "python":
                printed = self.type(block, shell=(sys.executable, "-c")).splitlines()
            for line in block.splitlines() if language == "text" else []:
                assert any(reads_alike(line, each) for each in printed), "\n".join([line, *printed])
