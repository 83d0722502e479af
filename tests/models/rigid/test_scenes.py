"""Several bodies and moving obstacles, with each touch located as an event."""

import shutil

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

from support import meshes
from support.program import ROOT
from support.rigid import WEIGHTLESS, G, friction, obj_text, solve, solve_scene, vector, walls

BOTH = {"law": ["power", "impulse"]}
FLOOR = {"floor": {}}
LEFT = {"radius": 0.01, "mass": 1, "initial_position_x": -0.04, "initial_velocity_x": 1}
RIGHT = {"radius": 0.02, "mass": 3}
PAIR = {"left": LEFT, "right": RIGHT}


def formula(text):
    return {"formula": text}


def row(count):
    """A ball that strikes a row of touching ones."""
    return {
        "first": {"initial_position_x": -0.01 * count - 0.001, "initial_velocity_x": 1},
        "middle": {"count": count - 2, "lattice_x": count - 2, "spacing_x": 0.02},
        "last": {"initial_position_x": 0.01 * (count - 1)},
    }


@pytest.mark.parametrize("law", ["power", "impulse"])
def test_the_plane_is_a_scene_with_one_body(gambol, law):
    parameters = {"law": law, "shape": "box", "restitution": 0.4, "initial_gap": 0.05}
    parameters |= friction(0.4) | {"initial_rotation": [0.3, 0.2, 0]}
    plain = vector(solve(gambol, parameters, 0.2, ["position"]), "position")
    scene = solve_scene(gambol, parameters, {}, FLOOR, 0.2, ["position"])
    assert np.array_equal(vector(scene, "position"), plain)


def test_each_item_gets_the_impulse_of_an_impact(gambol):
    outputs = ["left_force_x_integral", "right_force_x_integral", "force_x_integral"]
    outputs += ["left_force_x_min", "left_force_x_max", "impact_restitution_first"]
    parameters = WEIGHTLESS | BOTH | {"restitution": 0.6}
    result = solve_scene(gambol, parameters, PAIR, {}, 0.1, outputs)
    assert result.right_force_x_integral.values == approx(1.6 * 0.75, rel=1e-7)
    assert result.left_force_x_integral.values == approx(-1.6 * 0.75, rel=1e-7)
    assert result.impact_restitution_first.values == approx(0.6, rel=1e-7)
    assert not result.force_x_integral.any() and not result.left_force_x_max.any()
    assert list(np.isnan(result.left_force_x_min)) == [False, True]


def test_each_obstacle_gets_its_own_impulse_and_load(gambol):
    obstacles = FLOOR | {"wall": {"center_x": 0.1, "normal": [-1, 0, 0], "restitution": 0.9}}
    parameters = BOTH | {"mass": 2, "restitution": 0.2, "initial_velocity_x": 1}
    outputs = ["wall_force_x_integral", "floor_force_z_max", "floor_force_x_integral"]
    result = solve_scene(gambol, parameters, {}, obstacles, 0.2, outputs)
    assert result.wall_force_x_integral.values == approx(-2 * 1.9, rel=1e-7)
    assert result.floor_force_z_max.values == approx(2 * G, rel=1e-6)
    assert abs(result.floor_force_x_integral).max() < 1e-12


def test_rough_spheres_leave_rolling_on_each_other(gambol):
    """The slip at the point ends, which takes 2/7 of the reduced mass times that slip."""
    bodies = {"left": LEFT | {"initial_angular_velocity_z": 10}, "right": RIGHT}
    parameters = WEIGHTLESS | friction(0.5) | {"law": "impulse"}
    outputs = ["right_velocity_y_final", "right_angular_velocity_z_final"]
    result = solve_scene(gambol, parameters, bodies, {}, 0.1, outputs)
    impulse = 2 / 7 * 0.75 * 0.1
    assert result.right_velocity_y_final == approx(impulse / 3, rel=1e-6)
    assert result.right_angular_velocity_z_final == approx(-impulse / (0.4 * 3 * 0.02), rel=1e-6)


def test_a_chain_of_five_follows_an_independent_solve(gambol):
    mass, stiffness = 0.03, 4 / 3 * 2e11 / (2 * (1 - 0.3**2)) * np.sqrt(0.005)

    def rate(_, y):
        forces = stiffness * np.maximum(y[:4] - y[1:5], 0) ** 1.5
        return [*y[5:], *((np.r_[0, forces] - np.r_[forces, 0]) / mass)]

    times = np.linspace(0, 6e-4, 13)
    start = [0] * 5 + [1, 0, 0, 0, 0]
    exact = solve_ivp(rate, times[[0, -1]], start, "DOP853", times, rtol=1e-12, atol=1e-16).y[5:]
    bodies = {
        f"b{i}": {"initial_position_x": 0.02 * i, "initial_velocity_x": 1 - min(i, 1)}
        for i in range(5)
    }
    parameters = WEIGHTLESS | {"radius": 0.01, "mass": mass, "young_modulus": 2e11}
    outputs = [f"{name}_velocity_x" for name in bodies]
    result = solve_scene(gambol, parameters, bodies, {}, list(times), outputs)
    assert np.array([result[name] for name in outputs]) == approx(exact, abs=1e-7)


@pytest.mark.parametrize("count", [5, 12], ids=["events", "time_steps"])
def test_an_impulse_passes_along_newtons_cradle(gambol, count):
    parameters = WEIGHTLESS | {"law": "impulse", "radius": 0.01, "restitution": [0.8, 1]}
    result = solve_scene(gambol, parameters, row(count), {}, 0.05, ["last_velocity_x_final"])
    assert result.last_velocity_x_final.values == approx([0.9 ** (count - 1), 1], rel=1e-7)


def test_two_materials_combine(gambol):
    """The softer ball stores three quarters of the energy, and the smoother sets the friction."""
    left = LEFT | {"young_modulus": 1e10, "restitution": 0.5, "dynamic_friction": 0.05}
    right = RIGHT | {"young_modulus": 3e10, "restitution": 0.9, "dynamic_friction": 0.8}
    bodies = {"left": left | {"initial_angular_velocity_z": 200}, "right": right}
    result = solve_scene(gambol, WEIGHTLESS, bodies, {}, 0.1, ["right_velocity_final"])
    restitution = np.sqrt(0.75 * 0.5**2 + 0.25 * 0.9**2)
    assert result.right_velocity_x_final == approx((1 + restitution) / 4, rel=1e-3)
    assert result.right_velocity_y_final / result.right_velocity_x_final == approx(0.05, abs=1e-3)
    assert result.stiffness == approx(4 / 3 * 0.75e10 / 0.91 * np.sqrt(0.02 / 3))


def test_an_elastic_obstacle_adds_its_compliance_and_curvature(gambol):
    anvil = {"anvil": {"radius": 0.2, "young_modulus": 1e9, "poisson_ratio": 0.5}}
    parameters = {"mass": 1, "young_modulus": 2e9, "poisson_ratio": 0}
    result = solve_scene(gambol, parameters, {}, anvil, 0.01, ["penetration_final"])
    stiffness = 4 / 3 / (0.75 / 1e9 + 1 / 2e9) * np.sqrt(0.04)
    assert result.penetration_final == approx((G / stiffness) ** (2 / 3), rel=1e-7)


def test_a_belt_takes_a_box_along_by_its_own_friction(gambol):
    belt = {"belt": {"velocity_x": 1, "dynamic_friction": 0.4}}
    result = solve_scene(gambol, BOTH | {"shape": "box"}, {}, belt, 1, ["position_x_final"])
    assert result.position_x_final.values == approx(1 - 1 / (2 * 0.4 * G), rel=1e-4)


@pytest.mark.parametrize("bat", [{"normal": [1, 0, 0]}, {"radius": 0.02}, {"mesh": "bat.obj"}])
def test_a_moving_obstacle_bats_a_ball(gambol, bat):
    gambol.write("v 0 -1 -1\nv 0 1 -1\nv 0 0 1\nf 1 2 3\n", "bat.obj")
    parameters = WEIGHTLESS | BOTH | {"restitution": 0.7, "initial_position": [0.2, 0, 0]}
    bat = {"bat": bat | {"velocity_x": 3}}
    result = solve_scene(gambol, parameters, {}, bat, 1, ["velocity_x_final"])
    assert result.velocity_x_final.values == approx(3 * 1.7, rel=1e-7)


def test_a_support_that_is_jerked_gives_an_impulse(gambol):
    gambol.write("time,center_z\n0,0\n0.1,0\n0.2,0.1\n1,0.1\n", "jerk.csv")
    table = {"table": {"center_z": {"history": "jerk.csv"}}}
    parameters = {"law": "impulse", "restitution": 0.5}
    result = solve_scene(gambol, parameters, {}, table, 0.3, ["position_z_max"])
    assert result.position_z_max == approx(0.05 + 1.5**2 / (2 * G), rel=1e-7)


def test_a_ball_on_a_slack_tether_falls_and_is_caught(gambol):
    """The spring takes up the work of the fall: m g (0.1 + x) = k x^2 / 2."""
    pull = formula("if(position_z < -0.1, -1000 * (position_z + 0.1), 0)")
    parameters = BOTH | {"mass": 1, "applied_force_z": pull}
    result = solve_scene(gambol, parameters, {}, {}, 0.3, ["position_z_min"])
    stretch = (G + np.sqrt(G**2 + 200 * G)) / 1000
    assert result.position_z_min.values == approx(-0.1 - stretch, rel=1e-7)


def test_each_body_of_a_lattice_feels_its_own_switch(gambol):
    parameters = WEIGHTLESS | {"mass": 1, "applied_force_y": formula("if(position_x > 0, 2, 0)")}
    result = solve_scene(gambol, parameters, {"two": {"count": 2}}, {}, 1, ["momentum_y_final"])
    assert result.momentum_y_final == approx(2, rel=1e-9)


def test_a_torque_rolls_a_ball(gambol):
    parameters = BOTH | friction(0.5) | {"mass": 1, "applied_torque_y": formula("0.01 * time")}
    result = solve(gambol, parameters, 2, ["velocity_x_final"])
    assert result.velocity_x_final.values == approx(0.02 / (1.4 * 0.05), rel=1e-4)


@pytest.mark.parametrize(
    "given", [{"rolling_friction": 0.01}, {"spinning_friction": 0.01}], ids=str
)
def test_a_contact_resists_spin(gambol, given):
    parameters = BOTH | friction(0.3) | given | {"initial_angular_velocity_z": 10}
    result = solve(gambol, parameters, [1, 3], ["angular_velocity_z"])
    slowing = 0.01 * G / (0.4 * 0.05)
    assert result.angular_velocity_z.values == approx(np.tile([10 - slowing, 0], (2, 1)), abs=1e-6)


def test_an_impulse_resists_spin_as_it_does_rolling(gambol):
    parameters = WEIGHTLESS | {"law": "impulse", "rolling_friction": 0.1, "radius": 0.1}
    parameters |= {"initial_velocity_z": -1, "initial_angular_velocity": [6, 0, 8]}
    result = solve(gambol, parameters, 1, ["angular_velocity_final"])
    kept = 1 - 3.75 / 10
    assert vector(result, "angular_velocity", "_final") == approx([6 * kept, 0, 8 * kept], abs=1e-6)


def test_an_impulse_carries_a_spinning_torque_that_is_given(gambol):
    parameters = WEIGHTLESS | {"law": "impulse", "spinning_friction": 0.1, "radius": 0.1}
    parameters |= {"initial_velocity_z": -1, "initial_angular_velocity": [2, 0, 10]}
    result = solve(gambol, parameters, 1, ["angular_velocity_final"])
    assert vector(result, "angular_velocity", "_final") == approx([2, 0, 10 - 3.75], abs=1e-6)


@pytest.mark.parametrize("stepping", ["events", "time"])
def test_a_routine_acts_between_bodies(gambol, stepping):
    shutil.copy(ROOT / "jobs/rigid/law.cpp", gambol.folder)
    values = [1e7, 600, 1.5, 1, 0.25, 0.1, 0.3, 0.5, 0.3]
    routine = {"routine": "law.cpp", **{f"upar_{i + 1}": v for i, v in enumerate(values)}}
    built_in = {"stiffness": 1e7, "damping": 600, "tension": True, "static_speed": 0.1}
    bodies = {"left": LEFT | {"initial_angular_velocity_z": 400}, "right": RIGHT}
    found, expected = (
        vector(
            solve_scene(gambol, WEIGHTLESS | law, bodies, {}, 0.03, ["right_velocity"]),
            "right_velocity",
        )[-1]
        for law in (routine | {"stepping": stepping}, built_in | friction(0.5, 0.3))
    )
    assert found == approx(expected, abs=1e-6 if stepping == "events" else 0.01 * expected[0])


@pytest.mark.parametrize("stepping", ["events", "time"])
def test_an_uneven_stack_starts_at_rest(gambol, stepping):
    bodies = {
        "base": {"edges": [0.2, 0.2, 0.1], "mass": 0.1},
        "block": {"edges": [0.1] * 3, "mass": 5, "initial_gap": 0.1, "initial_position_x": 0.03},
        "ball": {"radius": 0.02, "mass": 1, "initial_position": [0.03, 0, 0.22]},
    }
    parameters = BOTH | friction(0.5) | {"stepping": stepping, "rolling_friction": 0.01}
    outputs = ["floor_force_z_max", "floor_force_z_min", "ball_force_z_mean"]
    result = solve_scene(gambol, parameters, bodies, FLOOR, 0.1, outputs)
    for name, mass in zip(outputs, [6.1, 6.1, 1]):
        assert result[name].values == approx(mass * G, rel=1e-6 if stepping == "events" else 1e-3)


def test_a_mesh_stays_where_its_file_has_it(gambol):
    gambol.write(obj_text(0.1 * meshes.CUBE_VERTICES + [1, 2, 3], meshes.CUBE_QUADS), "part.obj")
    result = solve_scene(gambol, {}, {"part": {"mesh": "part.obj"}}, FLOOR, [0], ["position"])
    assert vector(result, "position")[0] == approx([1.05, 2.05, 3.05])


def test_frames_hold_every_body(gambol):
    bodies = {"cube": {"edges": [0.1] * 3, "count": 2, "spacing_x": 1}, "ball": {"radius": 0.1}}
    nodes = solve_scene(gambol, {"law": "impulse"}, bodies, FLOOR, [0], ["gap"], frames=True)
    nodes = nodes.node_position.values.reshape(-1, 3)
    assert [*nodes.min(axis=0), *nodes.max(axis=0)] == approx(
        [-0.55, -0.1, 0, 0.55, 0.1, 0.2], abs=5e-3
    )


@pytest.mark.parametrize("count", [4, pytest.param(40, marks=pytest.mark.full)])
def test_tossed_bodies_gain_no_energy(gambol, count):
    def between(low, high):
        return {"range": [low, high]}

    bodies = {
        "ball": {"radius": 0.03, "initial_position": [formula("aim"), 0.01, 0.15]},
        "brick": {
            "edges": [0.08, 0.06, 0.04],
            "initial_position_z": 0.06,
            "initial_rotation_x": formula("turn"),
        },
        "pill": {
            "shape": "capsule",
            "radius": 0.015,
            "length": 0.04,
            "initial_position": [0.01, 0, 0.23],
            "initial_rotation_y": formula("turn"),
        },
    }
    parameters = {
        "law": "impulse",
        "restitution": between(0, 0.6),
        "dynamic_friction": between(0, 0.8),
    }
    parameters |= {"mass": 0.1, "stepping": "events"}
    more = {"variables": {"aim": between(-0.03, 0.03), "turn": between(-1, 1)}}
    more |= {"design": {"random": count}, "solver": {"verify": 0}}
    outputs = ["kinetic_energy", "position_z", "penetration"]
    result = solve_scene(gambol, parameters, bodies, walls(0.1), 0.35, outputs, **more)
    energy = result.kinetic_energy + 0.3 * G * result.position_z
    assert (energy.diff("time") / energy[:, 0]).max() < 1e-7
    assert result.penetration.max() < 1e-8


@pytest.mark.parametrize(
    "parameters, scene, message",
    [
        (
            {},
            {"bodies": {"a": {}, "b": {"initial_position_x": 0.09}}},
            "body 'a' at (0, 0, 0) and body 'b' at (0.09, 0, 0) overlap by 0.01 m",
        ),
        (
            {},
            {"bodies": {"a": {"initial_position_z": 0.04}}, "obstacles": FLOOR},
            "and obstacle 'floor' overlap by 0.01 m",
        ),
        ({}, {"bodies": {"a": {"edges": [1, 1, 1]}, "b": {"edges": [0.1] * 3}}}, "overlap by"),
        ({"count": 3, "spacing_x": 0.05}, None, "number 2 of body"),
        ({"count": 5, "lattice_x": 2.5}, None, "whole number"),
        ({"count": 6000}, {"bodies": {"a": {}, "b": {}}}, "12000 bodies"),
        ({"count": 400, "stepping": "events"}, None, "stepping: time"),
        ({}, {"bodies": {"a": {"law": "impulse"}}}, "holds for the whole scene"),
        ({}, {"regions": {"a": {}}}, "no regions"),
        ({"obstacle": "floor.obj"}, {"bodies": {"a": {}}}, "move the mesh to scene.obstacles"),
    ],
)
def test_refusals(gambol, parameters, scene, message):
    gambol.write("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "floor.obj")
    study = {"model": "rigid", "parameters": parameters, "time": 1}
    assert message in gambol.refusal(
        "run", gambol.write(study | ({"scene": scene} if scene else {}))
    )


def test_a_box_may_be_put_on_a_chute_whose_file_is_rounded(gambol):
    c, s = np.cos(0.5), np.sin(0.5)
    corners = [(x * c, y, -x * s + 0.1) for x, y in [(-0.1, -1), (1, -1), (1, 1), (-0.1, 1)]]
    lines = ["v {:.6f} {:.6f} {:.6f}\n".format(*corner) for corner in corners]
    gambol.write("".join(lines) + "f 1 2 3 4\n", "chute.obj")
    box = {"edges": [0.01] * 3, "initial_rotation_y": 0.5}
    box["initial_position"] = [0.005 * s, 0, 0.1 + 0.005 * c]
    chute = {"chute": {"mesh": "chute.obj"}}
    result = solve_scene(
        gambol, BOTH | friction(0.3), {"box": box}, chute, 0.2, ["velocity_x_final"]
    )
    assert result.velocity_x_final.values == approx(0.2 * G * (s - 0.3 * c) * c, rel=1e-3)
