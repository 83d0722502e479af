"""Many bodies, under time steps that pass over their touches."""

import numpy as np
import pytest
from pytest import approx

from support.program import STATUS
from support.rigid import WEIGHTLESS, G, friction, slope, solve, solve_scene, vector, walls

BOTH = {"law": ["power", "impulse"]}
STEPS = {"stepping": "time"}
UNCHECKED = {"solver": {"verify": 0}}
BALLS = {"radius": 0.02, "restitution": 0.5, **friction(0.3)}


@pytest.mark.parametrize(
    "law", [{}, {"law": "hunt_crossley"}, {"stiffness_exponent": 1}, {"law": "impulse"}], ids=str
)
def test_a_glancing_impact_is_that_of_events(gambol, law):
    parameters = WEIGHTLESS | law | friction(0.2) | {"restitution": [0.3, 0.9]}
    parameters |= {"stepping": ["events", "time"], "initial_velocity": [0.5, 0, -1]}
    outputs = ["velocity_final", "force_z_integral"]
    result = solve(gambol, parameters | {"initial_gap": 0.01}, 0.05, outputs)
    for name in ("velocity_x_final", "velocity_z_final", "force_z_integral"):
        found, expected = (result[name].sel(stepping=s).values for s in ("time", "events"))
        assert found == approx(expected, abs=0.01)


@pytest.mark.parametrize("law", [{}, {"static_speed": 1e-4}, {"law": "impulse"}], ids=str)
def test_a_block_holds_or_slides_and_a_ball_rolls(gambol, law):
    parameters = STEPS | law | slope(20) | friction([0.2, 0.5]) | {"shape": ["box", "sphere"]}
    speeds = solve(
        gambol, parameters | {"dynamic_friction": 0.2}, 0.5, ["velocity_x_final"], more=UNCHECKED
    )
    down, into = 0.5 * G * np.sin(np.pi / 9), 0.5 * G * np.cos(np.pi / 9)
    found = speeds.velocity_x_final.transpose("shape", ...).values
    assert found == approx(np.array([[down - 0.2 * into, 0], [5 / 7 * down] * 2]), abs=1e-3)


def test_a_box_tumbles_freely_as_under_events(gambol):
    parameters = WEIGHTLESS | {"edges": [0.3, 0.2, 0.1], "initial_angular_velocity": [3, -4, 5]}
    parameters |= {"stepping": ["events", "time"]}
    result = solve_scene(gambol, parameters, {}, {}, 1, ["rotation_xy_final"])
    assert result.rotation_xy_final[1] == approx(result.rotation_xy_final[0].item(), abs=1e-4)


def test_a_vibrating_table_conveys_a_box_as_under_events(gambol):
    swing = "(1 - cos(2 * pi * 20 * time))"
    table = {"center": [{"formula": f"1e-3 * {swing}"}, 0, {"formula": f"4e-4 * {swing}"}]}
    parameters = BOTH | friction(0.4) | {"edges": [0.05, 0.05, 0.02], "restitution": 0.2}
    parameters |= {"stepping": ["events", "time"]}
    result = solve_scene(
        gambol, parameters, {}, {"table": table}, 0.2, ["velocity_x_mean"], **UNCHECKED
    )
    exact = result.velocity_x_mean.sel(law="impulse", stepping="events").item()
    assert exact > 0.02
    assert result.velocity_x_mean.values == approx(exact, rel=0.03)


def test_a_gas_keeps_its_momenta_and_its_energy(gambol):
    cloud = {"count": 27, "spacing": [0.05] * 3, "scatter": 0.004}
    bodies = {
        "cloud": cloud,
        "shot": {"initial_position": [-0.12, 0.01, 0.04], "initial_velocity_x": 2},
    }
    parameters = (
        STEPS | WEIGHTLESS | BOTH | {"radius": 0.02, "restitution": 1, "dynamic_friction": [0, 0.3]}
    )
    outputs = ["momentum_x", "angular_momentum_y", "kinetic_energy", "cloud_kinetic_energy"]
    result = solve_scene(gambol, parameters, bodies, {}, [0, 0.2], outputs, **UNCHECKED)
    start, end = result.isel(time=0), result.isel(time=1)
    assert (end.cloud_kinetic_energy > 0.3 * start.kinetic_energy).all()
    for name in ("momentum_x", "angular_momentum_y"):
        assert end[name].values == approx(start[name].values, rel=1e-10)
    kept = end.kinetic_energy / start.kinetic_energy
    assert kept.sel(dynamic_friction=0).values == approx(1, rel=5e-3)
    assert (kept < 1.005).all()


@pytest.mark.parametrize(
    "count, width", [(27, 0.07), pytest.param(200, 0.14, marks=pytest.mark.full)]
)
def test_a_pile_settles_with_no_overlap_beyond_the_laws(gambol, count, width):
    """No contact can carry much more than the whole weight, and impulses allow no overlap."""
    outputs = ["force_z_integral", "momentum_z_final", "force_z_final", "force_z_max"]
    outputs += ["penetration_final", "penetration_max"]
    bodies = {"balls": {"count": count, "initial_gap": 0.02}}
    result = solve_scene(gambol, BOTH | BALLS, bodies, walls(width), 1.5, outputs, **UNCHECKED)
    weight = count * G * result.mass.values.flat[0]
    assert result.force_z_final.values == approx(weight, rel=0.01)
    assert (result.force_z_integral - result.momentum_z_final).values == approx(1.5 * weight, 1e-9)
    assert result.penetration_final[0] < (weight / result.stiffness.values.flat[0]) ** (2 / 3)
    assert result.penetration_final[1] < 1e-4 * 0.02
    assert result.penetration_max[1] < 1e-3 * 0.02
    assert list(np.isnan(result.force_z_max)) == [False, True]
    assert not result.warning.any()


def test_a_light_box_carries_a_heavy_one_that_lands_on_it(gambol):
    bodies = {"light": {"mass": 0.01}, "heavy": {"mass": 10, "initial_gap": 0.11}}
    parameters = STEPS | friction(0.5) | {"law": "impulse", "shape": "box", "restitution": 0}
    outputs = ["penetration_max", "floor_force_z_final"]
    result = solve_scene(gambol, parameters, bodies, {"floor": {}}, 0.2, outputs, **UNCHECKED)
    assert result.penetration_max < 1e-5
    assert result.floor_force_z_final == approx(10.01 * G, rel=1e-3)


@pytest.mark.parametrize(
    "shape", [{"shape": "box"}, {"shape": "cylinder", "radius": 0.05, "length": 0.1}], ids=str
)
def test_a_heavy_body_rebounds_from_a_light_one_on_the_floor(gambol, shape):
    bodies = {"light": {"mass": 0.01}, "heavy": {"mass": 10, "initial_gap": 0.15}}
    parameters = shape | friction(0.3) | {"law": "impulse", "restitution": 0.5}
    result = solve_scene(gambol, parameters, bodies, {"floor": {}}, 0.15, ["heavy_velocity_z_max"])
    assert result.heavy_velocity_z_max == approx(0.5 * np.sqrt(2 * G * 0.05), rel=5e-3)


def test_a_cradle_that_starts_touching_gains_no_energy(gambol):
    bodies = {f"ball{i}": {"initial_position": [0.1 * i, 0, 0]} for i in range(9)}
    bodies["ball0"]["initial_velocity_x"] = 1
    parameters = STEPS | WEIGHTLESS | {"law": "impulse", "restitution": 1, "mass": 2}
    outputs = [f"{name}_velocity_x_final" for name in bodies]
    result = solve_scene(gambol, parameters, bodies, {}, 0.1, [*outputs, "ball8_force_x_integral"])
    assert [result[name].item() for name in outputs] == approx([0] * 8 + [1], abs=1e-9)
    assert result.ball8_force_x_integral == approx(2)


def test_a_table_that_starts_abruptly_strikes_a_ball(gambol):
    table = {"center_z": {"formula": "3 * max(time - 0.1, 0)"}}
    parameters = STEPS | {"law": "impulse", "restitution": [0, 0.5]}
    result = solve_scene(gambol, parameters, {}, {"table": table}, 0.2, ["velocity_z_final"])
    assert result.velocity_z_final.values == approx([3, 4.5 - 0.1 * G], rel=1e-6)


@pytest.mark.parametrize("law, bound", [("impulse", 1e-9), ("power", 1e-3)])
def test_a_gas_of_unequal_microspheres_keeps_its_energy_between_walls(gambol, law, bound):
    rng = np.random.default_rng(1)
    bodies = {
        f"ball{i}": {
            "radius": 1e-6 * rng.uniform(0.3, 1.2),
            "initial_position": list(3e-6 * (np.add(place, [-1, -1, 0.5]))),
            "initial_velocity": list(0.01 * rng.normal(size=3)),
        }
        for i, place in enumerate(np.ndindex(3, 3, 2))
    }
    box = walls(4.5e-6) | {"lid": {"center_z": 6e-6, "normal": [0, 0, -1]}}
    parameters = STEPS | WEIGHTLESS | {"law": law, "restitution": 1}
    times = [0, *np.linspace(2e-3, 3e-3, 21)]  # At most of these, no contact stores energy.
    result = solve_scene(gambol, parameters, bodies, box, times, ["kinetic_energy"], **UNCHECKED)
    start, *later = result.kinetic_energy.values
    assert np.median(later) == approx(start, rel=bound, abs=0)


def test_the_stored_errors_cover_those_of_the_steps(gambol):
    parameters = BOTH | {"radius": 0.01, "restitution": [0.3, 0.8, 0.95], "initial_gap": 0.1}
    parameters |= {"stepping": ["events", "time"]}
    outputs = ["position_z_final", "velocity_z_max"]
    result = solve(gambol, parameters | {"stiffness": 1e7}, 0.6, outputs)
    exact, stepped = (result.sel(stepping=s) for s in ("events", "time"))
    for name in outputs:
        assert (abs(stepped[name] - exact[name]) <= stepped[f"{name}_error"]).all()


def test_the_check_doubts_the_path_of_one_ball_among_many(gambol):
    bodies = {
        "balls": {"count": 26, "initial_gap": 0.02},
        "one": {"initial_position": [0.003, 0, 0.4]},
    }
    parameters = {"radius": 0.02, "law": "impulse", "restitution": 1}
    solver = {"solver": {"rtol": [1e-11, 1e-4]}}
    result = solve_scene(gambol, parameters, bodies, walls(0.07), 1, ["one_position"], **solver)
    assert (result.status == STATUS["unconverged"]).all()


def test_outputs_do_not_change_the_steps(gambol):
    bodies = {
        "boxes": {
            "count": 9,
            "edges": [0.03, 0.02, 0.02],
            "initial_gap": 0.01,
            "initial_rotation_x": 0.3,
        }
    }
    finals = [
        vector(
            solve_scene(
                gambol, STEPS | BOTH | friction(0.3), bodies, walls(0.06), *asked, **UNCHECKED
            ),
            "position",
            "_final",
        )
        for asked in (
            ([0, 0.1], ["position_final"]),
            (0.1, ["position_final", "gap", "penetration_max", "force"]),
        )
    ]
    assert np.array_equal(*finals)
