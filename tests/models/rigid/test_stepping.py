"""The choice between events and time steps, and what the check of time steps vouches for."""

import numpy as np
import pytest
from pytest import approx

from support.program import STATUS
from support.rigid import G, solve, solve_scene, walls

LAWS = {"law": ["power", "impulse"]}
RADIUS = 0.01
DROPS = np.linspace(0.02, 0.05, 10)
ROW = {
    f"ball{i}": {"initial_position": [0.1 * i, 0, RADIUS + drop]} for i, drop in enumerate(DROPS)
}


def height_after(time, drop, restitution):
    """Of a ball that bounces in no time, over its height at rest."""
    speed, time = np.sqrt(2 * G * drop), time + np.sqrt(2 * drop / G)
    while time > 2 * speed / G:
        time, speed = time - 2 * speed / G, restitution * speed
    return speed * time - G * time**2 / 2


def test_ten_separate_balls_bounce_as_in_closed_form(gambol):
    parameters = {"law": "impulse", "radius": RADIUS, "restitution": 0.9}
    outputs = [f"{name}_position_z_final" for name in ROW]
    result = solve_scene(gambol, parameters, ROW, {"floor": {}}, 0.6, [*outputs, "impact_speed"])
    expected = [RADIUS + height_after(0.6, drop, 0.9) for drop in DROPS]
    assert [result[name].item() for name in outputs] == approx(expected, abs=1e-7 * RADIUS)
    assert result.impact_speed.values.flat[0] == approx(np.sqrt(2 * G * DROPS[0]), rel=1e-8)


def test_a_ball_on_a_vibrating_table_is_not_changed_by_nine_others(gambol):
    table = {"table": {"center_z": {"formula": "5e-4 * sin(2 * pi * 20 * time)"}}}
    parameters = LAWS | {"radius": RADIUS, "restitution": 0.8}
    alone, among = (
        solve_scene(gambol, parameters, bodies, table, 0.4, ["ball9_position_z"]).ball9_position_z
        for bodies in ({"ball9": ROW["ball9"]}, ROW)
    )
    assert among.values == approx(alone.values, rel=1e-6)


@pytest.mark.parametrize("level", [0, 5])
def test_heights_that_pass_the_check_of_time_steps_are_within_one_percent(gambol, level):
    """Neither a high floor nor a long way along it may excuse an error."""
    drops, restitutions = np.linspace(0.005, 0.05, 10), [0.8, 0.9, 0.95]
    parameters = {"law": "impulse", "stepping": "time", "radius": RADIUS, "initial_velocity_x": 0.1}
    parameters |= {"restitution": restitutions, "initial_position_z": list(level + RADIUS + drops)}
    scene = {"bodies": {"ball": {}}, "obstacles": {"floor": {"center_z": level}}}
    result = solve(gambol, parameters, 0.25, ["position_z_final"], more={"scene": scene})
    result = result.transpose("restitution", "initial_position_z", ...)
    exact = [[height_after(0.25, drop, e) for drop in drops] for e in restitutions]
    errors = abs(result.position_z_final.values - level - RADIUS - exact) / drops
    is_ok = result.status.values == STATUS["ok"]
    assert is_ok.mean() > 0.5
    assert errors[is_ok].max() < 0.01


def test_a_small_pile_falls_back_on_time_steps(gambol):
    parameters = LAWS | {"radius": 0.02, "restitution": 0.5, "dynamic_friction": 0.3}
    parameters |= {"stepping": ["auto", "time"]}
    bodies = {"balls": {"count": 27, "initial_gap": 0.02}}
    result = solve_scene(
        gambol, parameters, bodies, walls(0.07), 0.3, ["position_z_final"], solver={"verify": 0}
    )
    heights = result.position_z_final
    assert np.array_equal(heights.sel(stepping="auto"), heights.sel(stepping="time"))


@pytest.mark.parametrize("parameters", [{"stepping": "time"}, {"count": 100}], ids=str)
def test_time_steps_refuse_the_outputs_of_impacts(gambol, parameters):
    study = {"model": "rigid", "parameters": parameters, "time": 0.1, "outputs": ["impact_count"]}
    done = gambol("run", gambol.write(study), code=(1, 2, 3))
    assert "stepping: events" in done.out + done.err


def test_a_crowd_of_boulders_takes_no_more_steps_than_one_of_marbles(gambol):
    def steps(radius):
        parameters = {"radius": radius, "restitution": 0.5, "stepping": "time"}
        bodies = {"balls": {"count": 27, "initial_gap": radius}}
        box, time = walls(3.5 * radius), 3 * np.sqrt(radius)
        outputs = ["position_z_final"]
        return solve_scene(
            gambol, parameters, bodies, box, time, outputs, solver={"verify": 0}
        ).steps

    assert steps(0.5) < 1.1 * steps(0.02)
