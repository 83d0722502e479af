"""What earlier versions stored still opens, whole. See store.sh."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
GRAVITY = 9.81


@pytest.fixture(params=sorted(path.name for path in HERE.glob("[0-9]*")), autouse=True)
def version(request, gambol):
    for folder in (request.param, "studies"):
        shutil.copytree(HERE / folder, gambol.folder, dirs_exist_ok=True)


def assert_bounces(result, count):
    r = result.stack(flat=result.status.dims)
    r = r.isel(flat=r.status.values == 0)
    assert r.sizes["flat"] == count
    speed = np.sqrt(2 * GRAVITY * r.initial_gap)
    assert abs(r.impact_speed.isel(impact=0) - speed).max() < 1e-8
    assert abs(r.impact_restitution_first - r.restitution).max() < 1e-8
    assert abs(r.height.sel(time=0.1) - (r.initial_gap + 0.05 - GRAVITY * 0.1**2 / 2)).max() < 1e-9


def assert_fits_the_fall(gambol, name):
    times, gaps = np.loadtxt(gambol.folder / "fall.csv", delimiter=",", skiprows=2).T
    expected = np.polyfit(times**2 / 2, gaps, 1)[::-1]
    assert gambol.load(name).estimate.values == pytest.approx(expected, rel=1e-6)


def test_a_result(gambol):
    assert_bounces(gambol.load("sweep.nc"), 8)
    assert json.loads(gambol("report", "sweep.nc", "--json").out)["ok"] == 8
    assert len(gambol("export", "sweep.nc").out.splitlines()) == 1 + 8 * 3
    gambol("plot", "sweep.nc")
    gambol("replay", "sweep.nc", 5, "-o", "again.nc")
    stored = gambol.load("sweep.nc").gap.values.reshape(8, 3)[5]
    assert gambol.load("again.nc").gap.sel(time=[0, 0.1, 0.21]).values == pytest.approx(stored)


def test_a_fit(gambol):
    assert_fits_the_fall(gambol, "fit.nc")
    assert "2 of 2 starts agree" in gambol("report", "fit.nc").out
    gambol("plot", "fit.nc")


@pytest.mark.parametrize("design", ["random", "lhs", "sobol", "saltelli", "morris"])
def test_a_design_draws_the_same_samples(gambol, design):
    """A record holds the number of its sample, so other draws would relabel stored cases."""
    gambol("report", f"{design}.nc")
    gambol("run", "samples.yaml", "--set", f"design={{{design}: 4}}")
    stored, again = gambol.load(f"{design}.nc"), gambol.load("samples.nc")
    for name in "abcde":
        np.testing.assert_allclose(again[name], stored[name], rtol=1e-12)


def test_an_unfinished_sweep_is_gathered_and_resumed(gambol):
    name = "unfinished_sweep.nc"
    gambol("gather", name, code=(0, 75))
    assert_bounces(gambol.load(name), 4)
    assert "4 of 8 cases are stored" in gambol("run", "sweep.yaml", "-o", name).err
    assert_bounces(gambol.load(name), 8)


def test_an_unfinished_fit_is_resumed(gambol):
    name = "unfinished_fit.nc"
    assert gambol.status(name)["stored_cases"] > 0
    gambol("run", "fit.yaml", "-o", name)
    assert_fits_the_fall(gambol, name)
