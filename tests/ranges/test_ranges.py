"""Random cases across each model's typical ranges, which the studies in this folder state."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from support import crossings
from support.program import STATUS

STUDIES = {path.stem: path for path in Path(__file__).parent.glob("*.yaml")}
GRAVITY = 9.81


def gains_energy(r, *stores):
    """Relative to the start. Contact holds no energy then, and never less later."""
    energy = r.mass * GRAVITY * r.position_z + sum(r[name] for name in stores)
    return (energy / energy.isel(time=0) - 1).max("time")


def affine(r):
    scale = r.kinetic_energy_max + abs(r.drive_work).max("time") + r.dissipation.max("time")
    yield "stays above the plane", r.gap_min > 0
    yield "balances its energy", abs(r.energy_error).max("time") < 1e-4 * scale


def rigid(r):
    yield "gains no energy", gains_energy(r, "kinetic_energy") < 1e-6
    yield "stays above the plane, or warns", (r.penetration_max < 0.2 * r["size"]) | (r.warning > 0)


def near_wall(r):
    yield "stays out of the wall", r.gap_min >= -0.1 * r.radius * r.is_soft
    yield "is slowed by the wall", (r.wall_correction_perp >= r.wall_correction_par).all("time")
    yield "is slower than when free", (r.wall_correction_par > 1).all("time")


def material(r):
    mean = (r.stress_xx + r.stress_yy + r.stress_zz) / 3
    deviator = [
        r[f"stress_{i}{j}"] - (i == j) * mean - r[f"back_stress_{i}{j}"] * (r.stress_xx != 0)
        for i in "xyz"
        for j in "xyz"
    ]  # A broken point has no stress, but keeps its back stress.
    von_mises = np.sqrt(1.5 * sum(part**2 for part in deviator))
    within = (von_mises <= r.flow_stress * (1 + 1e-7)).all("time")
    yield "keeps within its yield surface", within | (r.creeps == 1)
    flow = r.equivalent_plastic_strain.diff("time")
    yield "only accumulates flow", (flow >= -1e-8 * r.strain_amplitude).all("time")


def elastostatic(r):
    load = abs(r.force_z) + abs(r.shear * r.depth * r.young_modulus * r["size"] ** 2 / 30)
    misfit = abs(r.force_z + r.reaction_force_z) / load
    # Boundary elements balance forces only as their mesh is refined.
    yield (
        "is in balance",
        (misfit < np.where(r.discretization == "bem", 0.1, 1e-8)[:, None, None]).all("time"),
    )
    yield "is only pushed", (r.force_z <= 0).all("time")
    yield "stores energy", (r.elastic_energy > 0).all("time")


def meshes(r):
    yield "stays out of the obstacles", r.gap_min > 0
    yield "gains no energy", gains_energy(r, "kinetic_energy", "elastic_energy") < 0.01
    cases = r.stack(flat=r.status.dims)
    clear = [
        status != STATUS["ok"] or crossings.worst(cases.isel(flat=i)) == 0
        for i, status in enumerate(cases.status.values)
    ]
    yield "never crosses itself", r.status.copy(data=np.reshape(clear, r.status.shape))


def solid(r):
    energy = r.kinetic_energy + r.elastic_energy + r.plastic_work
    yield "stays above the plane", r.gap_min > 0
    yield "gains no energy", (energy / energy.isel(time=0)).max("time") < 1.005
    # An output within a step of BDF may see flow that the whole step passes over.
    work = r.plastic_work.diff("time") / energy[..., 0]
    yield "only accumulates work", (work >= -1e-3 * (r.law == "barrier") - 1e-12).all("time")


INVARIANTS = {f.__name__: f for f in (affine, rigid, near_wall, material, elastostatic, solid)}
INVARIANTS |= {"springs": meshes}


def test_every_model_has_its_ranges(gambol):
    models = {model["name"] for model in json.loads(gambol("models", "--json").out)}
    assert models == set(STUDIES) == set(INVARIANTS)


@pytest.mark.parametrize("share", [0.01, pytest.param(1, marks=pytest.mark.full)])
@pytest.mark.parametrize("model", INVARIANTS)
def test_random_cases_keep_their_invariants_or_say_why_not(gambol, model, share):
    samples = int(re.search(r"random: (\d+)", STUDIES[model].read_text())[1])
    settings = [f"--set=design.random={round(share * samples)}", "--set=solver.verify=0"]
    gambol("run", STUDIES[model], "-o", "study.nc", *settings, code=(0, 3))
    result = gambol.load()
    failed = result.status != STATUS["ok"]
    print(f"{model}: {int(failed.sum())} of {failed.size} failed")
    assert failed.size >= 1600 * share and (share < 1 or failed.size >= 2000)
    assert failed.mean() < 0.01
    assert (~failed | (result.reason != "")).all()
    for name, values in result.data_vars.items():
        if values.dims == (*result.status.dims, "time"):
            assert (failed | np.isfinite(values)).all(), name
    for claim, holds in INVARIANTS[model](result):
        assert (failed | holds).all(), (claim, result.case.where(~failed & ~holds).max().item())
