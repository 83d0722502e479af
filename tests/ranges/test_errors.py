"""A case that is ok is right, and its errors are bounds: random cases against far tighter ones."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from support.program import ROOT, STATUS

HERE = Path(__file__).parent
# Tighter than any solve of the check, but for some of affine's. The limit ends what stalls there.
FAR_TIGHTER = "solver.rtol=2e-14", "solver.verify=0", "solver.max_steps=100000"

# Each study, with a last time that keeps it cheap and outputs of every kind.
STUDIES = {
    "affine": (0.08, "position, velocity, velocity_z_final, gap_min, force_z_max, dissipation"),
    "rigid": (0.15, "position, velocity, velocity_z_final, penetration_max, force_z_integral"),
    "near_wall": (1, "position, velocity, gap_min, velocity_x_mean"),
    "material": (1, "stress, plastic_strain, stress_xx_max, flow_stress_mean, fracture_time"),
    "own/dice": (1, "position, rotation, impact_speed_first, impact_restitution_first"),
    "own/magnet": (1, "position, rotation, angular_velocity_y_mean"),
    "own/hopper": (1.5, "z, force_max, force_mean"),
}


def run(gambol, name, ncases, *settings):
    shutil.copy(ROOT / "jobs/own_model/hopper.c", gambol.folder)
    text = (HERE / f"{name}.yaml").read_text()
    listed = int(re.search(r"(\d+) cases", gambol("check", gambol.write(text)).out)[1])
    per_sample = listed // int(re.search(r"random: (\d+)", text)[1])
    last, outputs = STUDIES[name]
    settings += (
        f"design.random={-(-ncases // per_sample)}",
        f"time={{range: [0, {last}], count: 6}}",
        f"outputs=[{outputs}]",
    )
    return gambol.solve(text, *(f"--set={each}" for each in settings), code=(0, 3))


def largest(values):
    return values.max("time") if "time" in values.dims else values


def compare(result, tight):
    """Yields each output's name, true error and scale.

    The scale is its own size, but at least a thousandth of the largest output of the same units.
    """
    names = [v.attrs["error_of"] for v in result.data_vars.values() if "error_of" in v.attrs]
    sizes = {name: largest(abs(tight[name])).fillna(0) for name in names}
    for name in names:
        like = [sizes[other] for other in names if tight[other].units == tight[name].units]
        scale = np.maximum(sizes[name], 1e-3 * np.max(like, axis=0))
        error = abs(result[name] - tight[name]).fillna(0)
        yield (
            name,
            largest(error.where(result[name].isnull() == tight[name].isnull(), np.inf)),
            scale,
        )


@pytest.mark.parametrize("ncases", [24, pytest.param(2000, marks=pytest.mark.full)])
@pytest.mark.parametrize("name", STUDIES)
def test_cases_that_are_ok_are_right_and_within_their_errors(gambol, name, ncases):
    result = run(gambol, name, ncases)
    tight = run(gambol, name, ncases, *FAR_TIGHTER)
    judged = ((result.status == STATUS["ok"]) & (tight.status == STATUS["ok"])).values
    wrong = np.zeros(judged.sum(), bool)
    bounded, useful = {}, []
    for output, error, scale in compare(result, tight):
        error, scale, bound = (x.values[judged] for x in (error, scale, result[f"{output}_error"]))
        wrong |= error > 1e-3 * scale
        bounded[output] = np.mean(error <= bound)
        useful += list((bound <= 1e-3 * scale)[scale > 0])
    worst = min(bounded, key=bounded.get)
    unconverged = int((result.status == STATUS["unconverged"]).sum())
    print(f"{name}: {judged.sum()} judged, {unconverged} unconverged, {wrong.sum()} wrong")
    print(f"  bounded: at least {bounded[worst]:.2%} ({worst}); useful: {np.mean(useful):.2%}")
    assert judged.size >= ncases and judged.mean() > 0.8
    assert wrong.mean() < 0.005
    assert bounded[worst] >= min(0.99, 1 - 1.5 / judged.sum())  # A small sample may have one miss.
    assert np.mean(useful) > 0.8
