"""Random scenes of rigid bodies, across the typical ranges of their keys."""

from pathlib import Path

import pytest

STUDY = Path(__file__).parent / "scenes/rigid.yaml"


@pytest.mark.full
def test_random_scenes_gain_no_energy_and_stay_apart(gambol):
    gambol("run", STUDY, "-o", "study.nc", "--set=solver.verify=0")
    r = gambol.load()
    heights = 2 * r.pair_position_z + r.heavier * (1 - r.lift) * r.ball_position_z
    energy = r.kinetic_energy + r.mass * 9.81 * heights
    assert (energy / energy.isel(time=0)).max() < 1.005
    has_time_steps = (r.stepping == "time") | (r["shape"] != "sphere")  # That is, under impulses.
    allowed = r["size"] * (0.1 * (r.law == "power") + 0.01 * has_time_steps + 1e-6)
    assert ((r.penetration_max < allowed) | (r.warning > 0)).all()
