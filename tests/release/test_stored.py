"""What earlier versions stored still opens, whole. See store.sh."""

import json
import re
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


# The model `rigid` has been corrected since these.
before_rigid_was_corrected = pytest.mark.parametrize("version", ["0.1.0"], indirect=True)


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


@pytest.mark.parametrize("model", ["rigid", "affine", "near_wall"])
def test_a_stored_study_keeps_its_meaning_although_it_lists_every_default(gambol, model):
    stored = gambol.load(f"defaults_{model}.nc")
    assert "warning" not in gambol("run", gambol.write(stored.study)).err
    for name in re.search(r"outputs: \[(.*)\]", stored.study)[1].split(", "):
        assert gambol.load()[name].item() == pytest.approx(stored[name].item(), rel=1e-6), name


def test_the_penalty_that_a_stored_study_lists_leaves_the_wall_solid(gambol):
    study = gambol.write(gambol.load("defaults_near_wall.nc").study)
    gambol("run", study, "--set=time=[100]")
    assert gambol.load().gap_final == 0


@before_rigid_was_corrected
def test_an_unfinished_sweep_of_a_model_since_corrected_is_gathered(gambol):
    name = "unfinished_sweep.nc"
    assert "'rigid' has been corrected" in gambol("run", "sweep.yaml", "-o", name, code=2).err
    gambol("gather", name, code=(0, 75))
    assert_bounces(gambol.load(name), 4)
    gambol("run", "sweep.yaml", "-o", name, "--fresh")
    assert_bounces(gambol.load(name), 8)


@before_rigid_was_corrected
def test_an_unfinished_fit_of_a_model_since_corrected_is_gathered(gambol):
    name = "unfinished_fit.nc"
    assert gambol.status(name)["stored_cases"] > 0
    assert "'rigid' has been corrected" in gambol("run", "fit.yaml", "-o", name, code=2).err
    gambol("gather", name, code=(0, 75))
    assert gambol.load(name).evaluations.sum() > 0


@pytest.mark.parametrize("version", ["0.2.0"], indirect=True)
def test_unfinished_runs_of_the_present_rigid_model_are_resumed(gambol):
    assert "4 of 8 cases are" in gambol("run", "sweep.yaml", "-o", "unfinished_sweep.nc").err
    assert_bounces(gambol.load("unfinished_sweep.nc"), 8)
    assert "resuming" in gambol("run", "fit.yaml", "-o", "unfinished_fit.nc").err
    assert_fits_the_fall(gambol, "unfinished_fit.nc")


def assert_hardens(result, count):
    """The strain is 0.003 at the last time, and the bar yields at 200 MPa."""
    modulus, hardening = result.young_modulus, result.hardening
    stress = 2e8 + (0.003 - 2e8 / modulus) * modulus * hardening / (modulus + hardening)
    assert (abs(result.stress.isel(time=-1) / stress - 1) < 1e-8).sum() == count
    assert (result.stress_error < 1).sum() == count


def test_an_unfinished_sweep_is_gathered_and_resumed(gambol):
    name = "unfinished_bar.nc"
    gambol("gather", name, code=(0, 75))
    assert_hardens(gambol.load(name), 4)
    assert "4 of 8 cases are stored" in gambol("run", "bar.yaml", "-o", name).err
    assert_hardens(gambol.load(name), 8)


def test_a_stored_result_is_not_taken_for_one_that_a_user_has_added_to(gambol):
    gambol("run", "bar.yaml", "-o", "now.nc")
    (gambol.folder / "now.nc.parts").rename(gambol.folder / "bar.nc.parts")
    gambol("gather", "bar.nc")
    assert_hardens(gambol.load("bar.nc"), 8)


def test_an_unfinished_fit_is_resumed_and_its_stored_cases_are_not_run_again(gambol):
    """Two measurements are elastic, at the strains 0.0006 and 0.0012, and two are plastic."""
    names = ("unfinished_bar_fit.nc", "anew.nc")
    stored = gambol.status(names[0])["stored_cases"]
    for name in names:
        gambol("run", "bar_fit.yaml", "-o", name)
    resumed, anew = (gambol.status(name)["stored_cases"] for name in names)
    assert 0 < stored < resumed <= anew
    modulus = (121e6 * 6e-4 + 239e6 * 12e-4) / (6e-4**2 + 12e-4**2)
    assert gambol.load(names[0]).estimate.values == pytest.approx([modulus, 3e8], rel=1e-6)
    first, second = map(gambol.load, names)  # The releases differ in their rounding.
    for name in ("estimate", "lower", "upper", "chi_square"):
        np.testing.assert_allclose(first[name], second[name], rtol=1e-6)


def test_an_unfinished_fit_that_has_lost_its_manifest_is_resumed(gambol):
    (gambol.folder / "unfinished_bar_fit.nc.parts/manifest").unlink()
    assert "resuming" in gambol("run", "bar_fit.yaml", "-o", "unfinished_bar_fit.nc").err
