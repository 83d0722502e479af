"""Each method's stored result still opens, and its unfinished run resumes. See store.sh.

The studies pull a bar within its elastic range, so its stress is the modulus times the strain.
"""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

from support.program import ROOT

HERE = Path(__file__).parent
RESULTS = sorted(HERE.glob("[0-9]*/methods/*.nc"))


@pytest.fixture(params=RESULTS, ids=lambda path: f"{path.parents[1].name}-{path.stem}")
def name(request, gambol):
    """The path of the study and of its result, without their suffixes."""
    for folder in (request.param.parents[1], HERE / "studies"):
        shutil.copytree(folder, gambol.folder, dirs_exist_ok=True)
    return Path("methods") / request.param.stem


def assert_is_right(result):
    if result.method == "calibrate":  # Two measurements are elastic, at the strains 6e-4 and 12e-4.
        squares = 6e-4**2 + 12e-4**2
        modulus, error = (121e6 * 6e-4 + 239e6 * 12e-4) / squares, 1e6 / np.sqrt(squares)
        assert result.estimate.item() == pytest.approx(modulus, abs=0.2 * error)
        assert result.standard_error.item() == pytest.approx(error, rel=0.2)
    else:
        stress = result.young_modulus * result.strain_amplitude
        np.testing.assert_allclose(result.stress_final, stress, rtol=1e-9)


def test_every_method_has_a_stored_run():
    sources = "".join(path.read_text() for path in ROOT.glob("src/methods/*/method.c"))
    methods = re.findall(r'^METHOD\(\w+\) = \{\s*"(\w+)"', sources, re.M)
    assert {xr.load_dataset(path).method for path in RESULTS} == set(methods)


def test_a_result_opens(gambol, name):
    stored = gambol.load(f"{name}.nc")
    assert_is_right(stored)
    assert json.loads(gambol("report", f"{name}.nc", "--json").out)["ok"] == stored.status.size
    assert "young_modulus" in gambol("export", f"{name}.nc").out


@pytest.mark.full
def test_a_result_is_drawn(gambol, name):
    gambol("plot", f"{name}.nc", "-o", "picture.png")
    assert (gambol.folder / "picture.png").stat().st_size


def test_an_unfinished_run_resumes_and_gives_the_stored_result(gambol, name):
    output = name.with_name(f"unfinished_{name.name}.nc")
    gambol("gather", output, code=(0, 75))
    assert "resuming" in gambol("run", f"{name}.yaml", "-o", output).err
    gambol("run", f"{name}.yaml", "-o", "anew.nc")
    # Half of the cases were stored, so solving those again would make it half as large again.
    assert gambol.journal_bytes(output) < 1.25 * gambol.journal_bytes("anew.nc")
    resumed, stored = gambol.load(output), gambol.load(f"{name}.nc")
    assert_is_right(resumed)
    assert set(stored.variables) <= set(resumed.variables)
    for variable in {"stress_final", "estimate", "probability", "best"} & set(stored.variables):
        np.testing.assert_allclose(resumed[variable], stored[variable], rtol=1e-6)
