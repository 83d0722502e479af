"""The tutorial's commands print what it shows, and its results are as its text says.

Its step on a cluster is in cli/submit/test_slurm.py.
"""

import re

import numpy as np
import pytest
import xarray as xr

from support.manual import TUTORIAL, blocks
from support.program import ROOT
from support.tutorial import Reader, sections

FOLDER = ROOT / "jobs" / "tutorial"
ON_THE_LAPTOP = sections("1.", "2.", "3.", "4.")


def says(words):
    return words in " ".join(TUTORIAL.read_text().split())


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    reader = Reader(tmp_path_factory.mktemp("home"))
    reader.follow(ON_THE_LAPTOP, skipped="gambol plot")
    return {path.stem: xr.load_dataset(path) for path in reader.folder.glob("*.nc")}


def test_the_files_are_those_that_it_shows():
    assert sorted(blocks(TUTORIAL, "yaml")) == sorted(k.read_text() for k in FOLDER.glob("*.yaml"))
    assert blocks(TUTORIAL, "csv")[0] in (FOLDER / "drops.csv").read_text()


def test_the_sweep_and_the_indices(results):
    soft, _, stiff = force = results["sweep"].force_z_max
    assert says(f"passes 850 N at about {np.interp(850, stiff, force.initial_gap):.1f} m")
    assert soft.max() < 850
    indices = results["sensitivity"]
    shares = indices.force_z_max_ST
    assert says(f"causes {shares.sel(parameter='young_modulus').item():.0%} of the variance")
    tolerances = shares.sel(parameter=["radius", "mass", "poisson_ratio"]).sum().item()
    assert says(f"together cause {tolerances:.0%}")
    assert indices.impact_restitution_first_S1.sel(parameter="hunt_crossley_damping") > 0.995


def test_the_fit_finds_the_truth(results):
    fit = results["fit"].sel(parameter=["young_modulus", "hunt_crossley_damping"])
    assert (fit.lower < [45e6, 0.12]).all() and (fit.upper > [45e6, 0.12]).all()
    assert says(f"between {fit.lower[0].item() / 1e6:.0f} and {fit.upper[0].item() / 1e6:.0f} MPa")
    assert says(f"Here it is {fit.reduced_chi_square.item():.2f}")
    for name in ("force_z_max", "impact_restitution_first"):
        assert (
            abs(fit[f"{name}_observed"] - fit[f"{name}_fitted"]) < 2 * fit[f"{name}_sigma"]
        ).all()


def test_the_answer(results):
    risk = results["risk"]
    low, _, high = risk.force_z_max_quantiles[0].values
    assert says(f"between {low:.0f} and {high:.0f} N")
    safe, middle, unsafe = risk.breaks_expected.values
    assert safe == 0 and says(f"about {middle:.0%} from 1.45 m, and {unsafe:.0%} from 1.5 m")
    assert not risk.warning.any()
    stiffness = 4 * 40e6 * 0.02**0.5 / (3 * (1 - 0.48**2))
    assert says(f"That is {stiffness**0.4 * (1.25 * 0.05 * 2 * 9.81) ** 0.6:.0f} N")


@pytest.mark.full
def test_the_pictures_and_the_python(tmp_path):
    reader = Reader(tmp_path)
    reader.follow(ON_THE_LAPTOP + sections("The same from Python"))
    shown = re.findall(r"images/tutorial_(\w+\.png)", TUTORIAL.read_text())
    assert sorted(path.name for path in reader.folder.glob("*.png")) == sorted(shown)
    assert (reader.folder / "force.pdf").read_bytes().startswith(b"%PDF")
