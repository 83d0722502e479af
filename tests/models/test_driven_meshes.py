"""Drives in the models of meshes."""

import numpy as np
import pytest

from support.drives import write_history
from support.program import STATUS

METHODS = pytest.mark.parametrize("method", ["explicit", "bdf"])
CUBE = {"shape": "box", "edges": [0.1, 0.1, 0.1], "node_count": [2, 2, 2], "mass": 2}
CUBE |= {"spring_stiffness": 1e6, "damping_time": 1e-3}
FLOATING = CUBE | {"gravity_z": 0}
SPRING = {"shape": "chain", "edges_x": 1, "gravity_z": 0, "self_contact": False}
SPRING |= {"node_count_x": 2, "mass": 2, "spring_stiffness": 100, "damping_time": 0}
RUBBER = {"edges": [0.1, 0.1, 0.1], "young_modulus": 1e6, "poisson_ratio": 0, "gravity_z": 0}


def solve(gambol, model, parameters, scene, time, outputs, method="auto", **keys):
    study = {"model": model, "parameters": parameters, "scene": scene, "time": time, **keys}
    return gambol.solve(study | {"outputs": outputs, "solver": {"method": method, "verify": 0}})


def formula(text):
    return {"formula": text}


@METHODS
@pytest.mark.parametrize(
    ("pulse", "impulse"),
    [("0.3 < time < 0.30001", 1e-5), ("exp(-((time - 0.3) / 1e-5)^2)", np.sqrt(np.pi) * 1e-5)],
)
def test_a_pulse_shorter_than_a_step_gives_its_impulse(gambol, method, pulse, impulse):
    parameters = SPRING | {"applied_force_y": formula(f"1e5 * ({pulse})")}
    result = solve(gambol, "springs", parameters, {}, 0.5, ["velocity_y"], method)
    assert result.velocity_y[-1] == pytest.approx(1e5 * impulse / 2, rel=5e-3)


@METHODS
def test_each_body_is_tethered_by_its_own_motion(gambol, method):
    parameters = FLOATING | {"applied_force_x": formula("-200 * position_x")}
    bodies = {
        "a": {"initial_position": [0.1, 0, 0]},
        "b": {"initial_position": [-0.2, 1, 0]},
        "c": {"initial_position": [0.3, 2, 0], "applied_force_x": 4},
    }
    outputs = [f"{name}_position_x" for name in bodies]
    result = solve(gambol, "springs", parameters, {"bodies": bodies}, 0.3, outputs, method)
    t = result.time.values
    for name, exact in zip(outputs, (0.1 * np.cos(10 * t), -0.2 * np.cos(10 * t), 0.3 + t**2)):
        assert abs(result[name] - exact).max() < 2e-3


SOFT_BLOCKS = {
    "solid": RUBBER | {"young_modulus": 1e5, "density": 1000, "resolution": 1},
    "springs": FLOATING | {"mass": 1, "spring_stiffness": 1e3, "damping_time": 0},
}
EXPLICIT_BLOCKS = pytest.mark.parametrize("model", SOFT_BLOCKS)


def push_block(gambol, model, force, time, keys=None, **parameters):
    """The block's mass is 1 kg."""
    parameters = SOFT_BLOCKS[model] | {"applied_force_x": formula(force)} | parameters
    return solve(gambol, model, parameters, {}, time, ["velocity_x"], "explicit", **keys or {})


@EXPLICIT_BLOCKS
@pytest.mark.parametrize("force", [100, 1e6])
def test_a_relay_keeps_a_block_swinging(gambol, model, force):
    """Its velocity is a triangular wave. The strong relay is quicker than the mesh's own steps."""
    quarter = np.sqrt(2 * 0.005 / force).item()
    relay = f"if(position_x > 0, -{force}, {force})"
    result = push_block(gambol, model, relay, 20 * quarter, initial_position=[0.005, 0, 0])
    exact = abs((result.time / quarter + 1) % 4 - 2) - 1
    assert result.status == 0
    assert abs(result.velocity_x / (force * quarter) - exact).max() < 1e-3


@EXPLICIT_BLOCKS
def test_a_switch_of_the_velocity_acts_on_time(gambol, model):
    force = "-100 + 50 * (velocity_x < 0)"
    result = push_block(gambol, model, force, 0.02, initial_velocity_x=1.03)
    assert result.velocity_x[-1] == pytest.approx(-50 * (0.02 - 0.0103), rel=1e-4)


@pytest.mark.full
def test_the_relays_of_many_bodies_are_not_taken_for_one_that_never_settles(gambol):
    """Together they switch over a thousand times, and more often than the mesh would step."""
    starts = np.linspace(0.005, 0.01, 30)
    bodies = {f"b{i}": {"initial_position": [x, i, 0]} for i, x in enumerate(starts.tolist())}
    parameters = SPRING | {"mass": 1, "applied_force_x": formula("-100 * sign(position_x)")}
    outputs = [f"{name}_velocity_x" for name in bodies]
    result = solve(gambol, "springs", parameters, {"bodies": bodies}, 1, outputs, "explicit")
    for name, quarter in zip(outputs, np.sqrt(starts / 50)):
        exact = abs((result.time / quarter + 1) % 4 - 2) - 1
        assert abs(result[name] / (100 * quarter) - exact).max() < 0.01


def test_a_solid_does_not_creep_along_a_switch(gambol):
    force, keys = "50 - 100 * sign(velocity_x)", {"allow_failed": 1}
    result = push_block(gambol, "solid", force, 0.2, keys, initial_velocity_x=1)
    assert result.status == STATUS["invalid"]
    assert result.time_reached == pytest.approx(0.02, abs=2e-3)


def test_a_kink_at_a_velocity_of_zero_does_not_hold_a_solid_back(gambol):
    plain = push_block(gambol, "solid", "100 + velocity_y", 0.2)
    kinked = push_block(gambol, "solid", "100 + abs(velocity_y)", 0.2)
    assert kinked.velocity_x[-1] == pytest.approx(20, rel=1e-6)
    assert kinked.steps < plain.steps + 100


@pytest.mark.parametrize("aside", [0, 0.03])
def test_a_driven_ball_gets_the_mesh_of_one_with_a_velocity(gambol, aside):
    """Both strike a free block, head on or at a slant."""
    steady = {"center": [-0.061, 0.01, 0], "velocity": [5, 100 * aside, 0]}
    driven = {"center": [formula("5 * time - 0.061"), formula(f"0.01 + {100 * aside} * time"), 0]}
    away = {"center": [formula("-5 * time - 0.061"), 0.01, 0]}
    meshes = []
    for ball in (steady, driven, away):
        scene = {"obstacles": {"ball": {"shape": "sphere", "radius": 0.01, **ball}}}
        time = {"range": [0, 2.1e-4], "count": 2}
        result = solve(gambol, "solid", RUBBER, scene, time, ["position_x"], frames=True)
        meshes.append(result.node_position.isel(time=0).values)
    np.testing.assert_allclose(meshes[1], meshes[0], atol=1e-8)
    assert meshes[0].size > meshes[2].size


@METHODS
def test_a_driven_displacement_moves_a_region_as_its_own_sine_does(gambol, method):
    t = np.linspace(0, 1, 2001)
    history = write_history(gambol, time=t, displacement_x=0.01 * np.sin(2 * np.pi * t))
    ends = [
        {"displacement_amplitude_x": 0.01, "frequency": 1},
        {"displacement_x": formula("0.01 * sin(2 * pi * time)")},
        {"displacement": history, "fixed": True},
    ]
    scenes = [{"regions": {"end": {"group": "left", **end}}} for end in ends]
    own, *driven = (solve(gambol, "springs", SPRING, s, 1, ["position_x"], method) for s in scenes)
    for result in driven:
        assert abs(result.position_x - own.position_x).max() < 1e-3 * 0.01


@pytest.mark.parametrize(
    ("regions", "message"),
    [
        ({"a": {"displacement_x": formula("cos(time)")}}, "must start at 0, not 1"),
        ({"a": {"fixed": True}, "b": {"displacement_x": formula("time")}}, "held along x by"),
        (
            {"a": {"displacement_x": 0}, "b": {"displacement_x": formula("time")}},
            "moved along x by",
        ),
        ({"a": {"velocity_x": formula("time")}}, "the keys that can are: displacement, force"),
    ],
)
def test_impossible_displacements_are_refused(gambol, regions, message):
    study = {"model": "springs", "parameters": SPRING, "scene": {"regions": regions}, "time": 1}
    assert message in gambol.refusal("run", gambol.write(study))


@pytest.mark.parametrize("law", ["barrier", "impulse"])
@METHODS
def test_a_block_rides_a_shaking_table(gambol, method, law):
    """The table starts from rest, and friction holds the block to it."""
    sway = formula("0.002 * (1 - cos(10 * time))^2")
    parameters = CUBE | {"law": law, "static_friction": 0.8, "initial_gap": 1e-4}
    scene = {"obstacles": {"table": {"center": [sway, 0, sway]}}}
    time = {"range": [0.1, 0.7], "count": 25}
    result = solve(gambol, "springs", parameters, scene, time, ["position", "force_z"], method)
    t = result.time.values
    exact = 0.002 * (1 - np.cos(10 * t)) ** 2
    acceleration = 0.4 * (np.cos(10 * t) - np.cos(20 * t))
    for axis in "xz":
        assert np.ptp(result[f"position_{axis}"].values - exact) < 0.01 * 0.008
    bound = 0.05 if method == "bdf" else 0.02  # The manual grants 5% to a force at one instant.
    assert abs(result.force_z - 2 * (9.81 + acceleration)).max() < bound * 2 * 9.81


def test_a_driven_sphere_strikes_as_one_with_a_velocity_does(gambol):
    balls = [{"center_x": -0.14, "velocity_x": 2}, {"center_x": formula("2 * time - 0.14")}]
    scenes = [{"obstacles": {"ball": {"shape": "sphere", **ball}}} for ball in balls]
    own, driven = (solve(gambol, "springs", FLOATING, s, 0.04, ["velocity_x"]) for s in scenes)
    assert own.velocity_x[-1] > 2
    assert driven.velocity_x[-1] == pytest.approx(own.velocity_x[-1].item(), rel=1e-3)


@METHODS
@pytest.mark.parametrize("load", ["pressure", "force_x"])
def test_a_pulse_on_a_face_gives_a_solid_its_momentum(gambol, method, load):
    height = {"pressure": 100, "force_x": 1}[load]
    regions = {"face": {"group": "left", load: formula(f"{height} * (0.001 < time < 0.003)")}}
    parameters = RUBBER | {"density": 1000, "resolution": 1}
    result = solve(gambol, "solid", parameters, {"regions": regions}, 0.005, ["velocity_x"], method)
    exact = np.clip(result.time - 0.001, 0, 0.002)
    assert abs(result.velocity_x - exact).max() < 0.005 * 0.002


@pytest.mark.parametrize("discretization", ["fem", "condensed", "bem"])
def test_statics_adds_driven_loads_to_those_in_proportion_to_time(gambol, discretization):
    shift = write_history(gambol, time=[0, 1, 2], displacement_x=[0, 1e-4, 0])
    regions = {
        "root": {"group": "left", "fixed": True, "displacement_x": shift},
        "tip": {"group": "right", "force_x": 3, "pressure": formula("900 * (0.7 < time < 1.1)")},
    }
    outputs = ["tip_displacement_x", "reaction_force_x_max", "elastic_energy", "tip_stress_xx"]
    parameters = RUBBER | {"discretization": discretization}
    result = solve(gambol, "elastostatic", parameters, {"regions": regions}, 2, outputs)
    t = result.time.values
    stress = 300 * t - 900 * ((t > 0.7) & (t < 1.1))
    exact = 1e-4 * (1 - abs(t - 1)) + 0.1 * stress / 1e6
    bound = 1e-3 if discretization == "bem" else 1e-8
    assert abs(result.tip_displacement_x - exact).max() < bound * 1e-4
    assert abs(result.tip_stress_xx - stress).max() < bound * 900
    assert abs(result.elastic_energy - stress**2 / 2e9).max() < bound * 900**2 / 2e9
    assert result.reaction_force_x_max == pytest.approx(6.9, rel=bound)


def test_a_plate_presses_and_leaves_a_static_block(gambol):
    plate = {"normal": [0, 0, -1], "center_z": formula("0.05 - 1e-4 * sin(pi * time)")}
    scene = {"obstacles": {"plate": plate}, "regions": {"base": {"group": "bottom", "fixed": True}}}
    result = solve(gambol, "elastostatic", RUBBER, scene, 2, ["force_z", "force_z_min"])
    assert abs(result.force_z + 10 * np.maximum(np.sin(np.pi * result.time), 0)).max() < 1e-7
    assert result.force_z_min == pytest.approx(-10, rel=1e-8)


def test_a_static_case_that_ends_unloaded_is_judged_at_its_peak(gambol):
    tip = {"group": "right", "displacement_x": formula("0.05 * sin(pi * time)")}
    scene = {"regions": {"root": {"group": "left", "fixed": True}, "tip": tip}}
    result = solve(gambol, "elastostatic", RUBBER, scene, 1, ["reaction_force_x"])
    assert result.warning == 4  # The displacement is large.
