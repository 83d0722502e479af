"""Scenes of planes, and Coulomb's friction."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support.program import ROOT

G = 9.81
MASS = 1000 * 4 / 3 * np.pi * 0.05**3
TIMES = [0.02, 0.05]
BODIES = {
    "ball": {},
    "egg": {"semi_axes": [0.06, 0.04, 0.05], "dynamic_friction": 0.4},
    "adhesive": {"adhesion_pressure": 100, "dynamic_friction": 0.4, "viscous_friction": 5},
    "box": {"edges": [0.1, 0.06, 0.08], "dynamic_friction": 0.4},
}


def vector(result, name):
    return np.stack([result[f"{name}_{axis}"].values for axis in "xyz"], -1)


def solve(gambol, parameters, obstacles, outputs, time=TIMES, **keys):
    study = {"parameters": parameters, "time": time, "outputs": outputs, **keys}
    result = gambol.solve(study | ({"scene": {"obstacles": obstacles}} if obstacles else {}))
    assert (result.status == 0).all()
    return result


def thrown(body, turn, carried=(0, 0, 0)):
    """A body that lands at a slant, in a world that is turned and that moves."""
    return BODIES[body] | {
        "gravity": list(turn.apply([3, 1, -9])),
        "initial_position": list(turn.apply([0, 0, 0.06])),
        "initial_rotation": list((turn * Rotation.from_rotvec([0.1, 0.2, 0])).as_rotvec()),
        "initial_velocity": list(turn.apply([0.3, 0.1, -0.6]) + carried),
        "initial_angular_velocity": list(turn.apply([1, 2, 3])),
    }


@pytest.mark.parametrize("body", BODIES)
def test_a_tilted_moving_plane_is_the_floor_seen_from_elsewhere(gambol, body):
    outputs, keys = ["position", "velocity", "gap", "force"], {"solver": {"verify": 0}}
    level = solve(gambol, thrown(body, Rotation.identity()), None, outputs, **keys)
    turn, carried = Rotation.from_rotvec([1.2, -0.5, 2]), np.array([0.5, -2, 1])
    plane = {
        "normal": list(3 * turn.apply([0, 0, 1])),
        "center": list(turn.apply([0.3, -0.2, 0])),
        "velocity": list(carried),
    }
    seen = solve(gambol, thrown(body, turn, carried), {"plane": plane}, outputs, **keys)
    assert abs(level.velocity_z[-1] + 0.6) > 0.3  # It has landed.
    for name, shift in (("position", np.outer(TIMES, carried)), ("velocity", carried)):
        expected = turn.apply(vector(level, name)) + shift
        assert vector(seen, name) == pytest.approx(expected, abs=1e-5)
    assert seen.gap.values == pytest.approx(level.gap.values, rel=1e-4)


def test_a_ball_is_lowered_into_a_groove_whose_sides_share_its_weight(gambol):
    sides = {"left": {"normal": [3, 0, 4]}, "right": {"normal": [-4, 0, 3]}}
    outputs = ["position", "left_force", "right_force", "left_gap", "right_gap", "gap", "force"]
    parameters = {"drive": "rigid", "dynamic_friction": 0, "initial_position_x": -0.0101}
    result = solve(gambol, parameters, sides, outputs, time=[0, 1])
    start, end = result.isel(time=0), result.isel(time=1)
    assert start.gap == start.left_gap == pytest.approx(1e-4)
    assert start.right_gap > start.gap
    assert vector(end, "left_force") == pytest.approx(MASS * G * np.array([0.48, 0, 0.64]), 1e-5)
    assert vector(end, "right_force") == pytest.approx(MASS * G * np.array([-0.48, 0, 0.36]), 1e-5)
    assert end.force_z == pytest.approx(MASS * G, 1e-6)


def test_a_body_of_the_scene_has_its_own_keys_and_outputs(gambol):
    scene = {"bodies": {"ball": {"density": 500, "drive": "rigid"}}, "obstacles": {"floor": {}}}
    outputs = ["ball_position_z", "position_z", "floor_force_z", "impact_count"]
    result = gambol.solve({"scene": scene, "time": [0.01], "outputs": outputs})
    assert result.ball_position_z == result.position_z
    assert result.floor_force_z == pytest.approx(MASS * G / 2, 1e-6)
    assert result.impact_count == 0


def test_a_scene_without_planes_lets_the_body_fall(gambol):
    study = {"scene": {"bodies": {"ball": {}}}, "time": [1]}
    assert gambol.solve(study | {"outputs": ["position_z"]}).position_z == pytest.approx(-G / 2)
    assert "the scene has no plane" in gambol("run", gambol.write(study), "--fresh", code=3).err


def test_a_plane_that_darts_at_a_body_at_rest_is_not_missed(gambol):
    """It is 2 cm away, and reaches 1 mm past the body's surface at 0.2 m/s or less."""
    dart = {"center_z": {"formula": "-0.07 + 0.021 * exp(-((time - 5) / 0.1)^2)"}}
    parameters = {"gravity": [0, 0, 0], "initial_position": [0, 0, 0], "drive": "rigid"}
    result = solve(gambol, parameters, {"dart": dart}, ["velocity_z", "impact_count"], time=[10])
    assert result.velocity_z > 0.08
    assert np.isnan(result.impact_count)


@pytest.mark.parametrize("body", BODIES)
def test_moving_planes_and_applied_loads_keep_the_energy_balance(gambol, body):
    parameters = thrown(body, Rotation.identity()) | {
        "gravity_x": {"formula": "3 * cos(40 * time)"},
        "applied_force_y": {"formula": "1 - 20 * position_y - velocity_y"},
        "applied_torque_z": 0.01,
    }
    del parameters["gravity"]
    planes = {
        "table": {"normal": [0.05, 0, 1], "center_z": {"formula": "0.002 * sin(60 * time)"}},
        "pusher": {"normal": [-1, 0, 0.1], "center_x": 0.07, "velocity": [-0.5, 0.2, 0]},
    }
    outputs = ["energy_error", "dissipation", "drive_work", "pusher_force_x_min"]
    result = solve(gambol, parameters, planes, outputs, solver={"verify": 0})
    assert result.pusher_force_x_min < -1
    assert abs(result.energy_error).max() < 1e-5 * result.dissipation.max()


def test_friction_takes_its_share_of_a_glancing_blow(gambol):
    parameters = {"drive": "rigid", "gap_damping": 0.5, "dynamic_friction": [0.05, 0.2]}
    parameters |= {"initial_gap": 1e-3, "initial_velocity": [3, 4, -1]}
    result = solve(gambol, parameters, None, ["force_integral"], time=[0, 0.01])
    along = -result.dynamic_friction * result.force_z_integral
    assert result.force_x_integral.values == pytest.approx(0.6 * along.values, 1e-3)
    assert result.force_y_integral.values == pytest.approx(0.8 * along.values, 1e-3)


def test_a_sliding_block_stops_and_stays(gambol):
    parameters = {"edges": [0.1, 0.1, 0.02], "drive": "rigid", "dynamic_friction": 0.5}
    result = solve(gambol, parameters | {"initial_velocity_x": 1}, None, ["position_x"], [1, 100])
    assert result.position_x[0] == pytest.approx(1 / G, 1e-3)
    assert result.position_x[1] == pytest.approx(result.position_x[0], abs=1e-9)


def test_a_soft_block_just_below_the_friction_angle_does_not_walk(gambol):
    parameters = {"edges": [0.1, 0.1, 0.04], "c1": 1e6, "dynamic_friction": 0.5}
    parameters["gravity"] = [G * np.sin(0.45), 0, -G * np.cos(0.45)]
    result = solve(gambol, parameters, None, ["position_x"], time=[1, 11])
    assert result.position_x[0] < 1e-4
    assert result.position_x.diff("time") < 5e-6


def test_a_ball_rolls_on_by_either_quadrature(gambol):
    """The exponent 5 takes rings in place of the series."""
    parameters = {"drive": "rigid", "dynamic_friction": 0.3, "gap_damping_exponent": [5, 6]}
    result = solve(gambol, parameters | {"initial_velocity_x": 0.1}, None, ["velocity_x"], [1, 10])
    assert result.velocity_x.values == pytest.approx(0.1 * 5 / 7, 1e-3)


def test_scenes_in_one_pack_keep_their_own_bits(gambol):
    def run(tilt):
        table = {
            "normal": [{"formula": "tilt"}, 0, 1],
            "center_z": {"formula": "0.01 * tilt * sin(90 * time)"},
        }
        parameters = {"shape": ["ellipsoid", "box"], "dynamic_friction": {"formula": "tilt / 2"}}
        parameters["applied_force_y"] = {"formula": "tilt - position_y"}
        study = {"variables": {"tilt": tilt}, "parameters": parameters, "time": [0.02]}
        study |= {"scene": {"obstacles": {"table": table}}, "solver": {"verify": 0}}
        return gambol.solve(study, "--threads", 1)

    together, alone = run([0, 0.1, 0.2, 0.3]), run(0.2)
    for name in ("position_x", "position_y", "force_z", "steps"):
        assert np.array_equal(together[name].sel(tilt=0.2), alone[name])


SCENE = """\
model: affine
time: 0.01
scene:
  bodies:
    ball: {density: 900}
  obstacles:
    floor: {}
    lid: {center_z: 0.2, normal: [0, 0, -1]}
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("center_z: 0.2", "center_z: 0.09", 8, "intersects obstacle 'lid' at the start"),
        ("density: 900", "initial_position_z: 0.05", 7, "intersects obstacle 'floor' at the"),
        ("[0, 0, -1]", "[0, 0, 0]", 8, "its normal has no direction"),
        ("floor: {}", "floor: {shape: sphere}", 7, "plane"),
        ("900}", "900}\n    twin: {}", 6, "has one body"),
        ("-1]}", "-1]}\n  regions:\n    tip: {}", 10, "takes no regions"),
    ],
)
def test_a_bad_scene_is_refused_at_its_place(gambol, old, new, line, cause):
    message = gambol.refusal("run", gambol.write(SCENE.replace(old, new)))
    assert f"study.yaml:{line}:" in message
    assert cause in message


@pytest.mark.parametrize("samples", [1, pytest.param(15, marks=pytest.mark.full)])
def test_random_scenes_are_solved_and_balance_their_energy(gambol, samples):
    study = (ROOT / "tests/ranges/own/planes.yaml").read_text()
    r = gambol.solve(study, f"--set=design.random={samples}", "--set=solver.verify=0")
    assert (r.status == 0).all() and (r.gap_min > 0).all()
    scale = r.kinetic_energy_max + abs(r.drive_work).max("time") + r.dissipation.max("time")
    assert (abs(r.energy_error).max("time") < 1e-4 * scale).all()
