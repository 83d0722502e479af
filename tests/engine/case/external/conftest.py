import sys
from pathlib import Path

import pytest


@pytest.fixture
def scratch(gambol, monkeypatch):
    folder = Path(f"{gambol.folder}-scratch")
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture(autouse=True)
def our_python(monkeypatch):
    """The first on the PATH may lack numpy."""
    monkeypatch.setenv("GAMBOL_PYTHON", sys.executable)
