"""Each kind of pair of shapes, under a law of force and under impulses."""

import itertools

import numpy as np
import pytest

from support.rigid import G, lathe, obj_text, sheet, slope, vector

QUARTER = np.pi / 2
BOTH_LAWS = {"law": ["power", "impulse"], "restitution": 0.3}
FLOOR = {"floor": {}}
CUBE = {"edges": [0.1, 0.1, 0.1]}
CAN = {"shape": "cylinder", "radius": 0.05, "length": 0.1}
ROD = {"shape": "capsule", "radius": 0.02, "length": 0.2}
WASHER = {"mesh": "washer.obj"}  # It is 0.02 thick, and its hole has a radius of 0.03.


@pytest.fixture(autouse=True)
def meshes(gambol):
    washer = [(0.05, -0.01), (0.05, 0.01), (0.03, 0.01), (0.03, -0.01), (0.05, -0.01)]
    cup = [(0, 0), (0.05, 0), (0.05, 0.06), (0.045, 0.06), (0.045, 0.01), (0, 0.01)]
    vertices, quads = sheet(6, 2)
    groove = vertices + abs(vertices[:, [1]]) * [0, 0, 1]
    files = {"washer": lathe(washer, 8), "cup": lathe(cup, 8)}
    for name, mesh in (files | {"floor": sheet(7, 2), "groove": (groove, quads)}).items():
        (gambol.folder / f"{name}.obj").write_text(obj_text(*mesh))


def solve(gambol, parameters, bodies, obstacles, time, outputs, **more):
    scene = {"bodies": bodies, "obstacles": obstacles}
    study = {"model": "rigid", "parameters": parameters, "scene": scene, "time": time}
    return gambol.solve({**study, "outputs": outputs, **more})


def at(height, body, **more):
    return {**body, "initial_gap": height, **more}


STACKS = {  # Each has the height of its last body's centre.
    "equal boxes": ([at(0, CUBE), at(0.1, CUBE), at(0.2, CUBE)], 0.25),
    "turned boxes": ([at(0, CUBE), at(0.1, CUBE, initial_rotation_z=0.6)], 0.15),
    "equal cylinders": ([at(0, CAN), at(0.1, CAN)], 0.15),
    "a cylinder between boxes": ([at(0, CUBE), at(0.1, CAN), at(0.2, CUBE)], 0.25),
    "washers": ([at(0, WASHER), at(0.02, WASHER, initial_rotation_z=0.2)], 0.03),
    "logs": (
        [at(0, ROD, initial_rotation_x=QUARTER, initial_position_x=x) for x in (-0.05, 0.05)]
        + [at(0.04, ROD, initial_rotation_y=QUARTER)],
        0.06,
    ),
}


@pytest.mark.parametrize("stepping", ["events", "time"])
@pytest.mark.parametrize("name", STACKS)
def test_a_stack_stands(gambol, name, stepping):
    bodies, height = STACKS[name]
    bodies = dict(zip(["top", "next", "last"], bodies[::-1]))
    parameters = BOTH_LAWS | {"static_friction": 0.5, "mass": 1, "stepping": stepping}
    outputs = ["top_position_final", "force_z_final"]
    result = solve(gambol, parameters, bodies, FLOOR, 0.15, outputs, solver={"verify": 0})
    assert result.force_z_final.values == pytest.approx(len(bodies) * G, rel=1e-3)
    assert vector(result, "top_position", "_final") == pytest.approx(
        np.tile([0, 0, height], (2, 1)), abs=5e-4
    )


@pytest.mark.parametrize(
    "top", [CUBE, CAN | {"radius": 0.04}, ROD | {"initial_rotation_y": QUARTER}]
)
@pytest.mark.parametrize("x, falls", [(0.047, False), (0.055, True)])
@pytest.mark.full
def test_a_body_topples_if_its_centre_is_beyond_the_edge(gambol, top, x, falls):
    bodies = {"table": at(0, CUBE, mass=100), "top": at(0.1, top, initial_position_x=x)}
    parameters = BOTH_LAWS | {"static_friction": 0.6}
    result = solve(
        gambol, parameters, bodies, FLOOR, [0, 0.4], ["top_position_z"], solver={"verify": 0}
    )
    drop = -result.top_position_z.diff("time").values
    assert (drop > 0.005).all() if falls else (drop < 5e-4).all()


@pytest.mark.parametrize("share, tips", [(0.97, False), (1.03, True)])
def test_a_cylinder_tips_once_its_centre_is_beyond_its_rim(gambol, share, tips):
    """The slope falls between the fixed points of the rim."""
    tilt = np.arctan(0.5 * share)
    gravity = G * np.array([np.sin(tilt) * np.cos(0.3), np.sin(tilt) * np.sin(0.3), -np.cos(tilt)])
    parameters = BOTH_LAWS | {"static_friction": 1, "gravity": gravity.tolist()}
    bodies, obstacles = {"can": CAN | {"radius": 0.025}}, {"floor": {"mesh": "floor.obj"}}
    upright = solve(
        gambol, parameters, bodies, obstacles, 0.3, ["rotation_zz_final"]
    ).rotation_zz_final
    assert (upright < 0.99).all() if tips else (upright > 0.9999).all()


@pytest.mark.parametrize("body", [CUBE, CAN, ROD, WASHER])
def test_a_body_tumbles_on_a_flat_mesh_as_on_a_plane(gambol, body):
    start = {"initial_rotation": [0.3, 0.2, 0], "initial_velocity_x": 1, "initial_position_x": 0.05}
    parameters = BOTH_LAWS | {"dynamic_friction": 0.4, "stiffness": 1e8}
    ends = [
        solve(
            gambol,
            parameters,
            {"a": at(0.02, body, **start)},
            {"floor": floor},
            0.2,
            ["velocity_final"],
            solver={"verify": 0},
        )
        for floor in ({}, {"mesh": "floor.obj"})
    ]
    assert vector(ends[1], "velocity", "_final") == pytest.approx(
        vector(ends[0], "velocity", "_final"), abs=1e-6
    )


@pytest.mark.parametrize(
    "body",
    [CUBE | {"initial_rotation_x": QUARTER / 2}]
    + [rod | {"initial_rotation_y": QUARTER} for rod in (CAN, ROD)],
)
def test_a_body_slides_down_a_meshed_groove(gambol, body):
    """The walls are at right angles, so they press with the root of 2 times the normal load."""
    parameters = BOTH_LAWS | slope(35) | {"static_friction": 0.2}
    bodies, obstacles = (
        {"a": body | {"initial_position_x": -0.5}},
        {"groove": {"mesh": "groove.obj"}},
    )
    result = solve(gambol, parameters, bodies, obstacles, 0.7, ["velocity_x_final"])
    along, _, down = parameters["gravity"]
    assert result.velocity_x_final.values == pytest.approx(
        0.7 * (along + 0.2 * np.sqrt(2) * down), rel=1e-8
    )


FLYING = {
    "box": {"edges": [0.1, 0.08, 0.06]},
    "cylinder": CAN | {"radius": 0.04},
    "capsule": ROD | {"length": 0.08},
    "washer": WASHER,
    "sphere": {"radius": 0.04},
}


@pytest.mark.parametrize("first, second", list(itertools.combinations_with_replacement(FLYING, 2)))
def test_an_elastic_impact_keeps_energy_and_momenta(gambol, first, second):
    turn = {"formula": "turn"}
    still = {
        "initial_position": [0, 0, 0],
        "initial_rotation": [turn, 0.4, 1],
        "initial_angular_velocity": [1, 3, 2],
    }
    moving = {
        "initial_position": [0.17, 0.02, 0.01],
        "initial_rotation": [0.5, turn, 1],
        "initial_velocity_x": -1,
    }
    bodies = {"a": FLYING[first] | still, "b": FLYING[second] | moving}
    parameters = BOTH_LAWS | {"restitution": 1, "gravity": [0, 0, 0]}
    kept = ["kinetic_energy", "momentum_x", "angular_momentum_z"]
    result = solve(
        gambol,
        parameters,
        bodies,
        {},
        [0, 0.3],
        [*kept, "a_velocity_x"],
        variables={"turn": [0.3, 1.9]},
    )
    assert (abs(result.a_velocity_x.isel(time=1)) > 0.01).all()
    for name in kept:
        assert result[name].isel(time=1).values == pytest.approx(
            result[name].isel(time=0).values, rel=1e-8
        )


@pytest.mark.parametrize("body", [CUBE, CAN])
def test_a_nearly_flat_landing_on_an_equal_body_goes_straight(gambol, body):
    top = at(0.12, body, initial_position_x=1e-7, initial_rotation=[1e-6, 0, 2e-6])
    parameters = {"restitution": 0.3, "dynamic_friction": 0.4}
    bodies = {"base": at(0, body), "top": top}
    result = solve(
        gambol, parameters, bodies, FLOOR, 0.2, ["top_position_final"], solver={"verify": 0}
    )
    assert abs(vector(result, "top_position", "_final")[..., :2]).max() < 1e-5


@pytest.mark.parametrize(
    "base, top, height",
    [
        ({"mesh": "cup.obj"}, at(0.05, {"radius": 0.015}), 0.025),
        (
            {"mesh": "cup.obj"},
            at(0.05, {"edges": [0.03, 0.03, 0.02]}, initial_rotation_x=0.2),
            0.02,
        ),
        (CAN | {"radius": 0.02, "mass": 50}, at(0.05, WASHER, initial_rotation_x=0.05), 0.01),
    ],
    ids=["a ball in a cup", "a box in a cup", "a ring on a peg"],
)
@pytest.mark.full
def test_a_hollow_holds_what_falls_into_it(gambol, base, top, height):
    bodies = {"base": at(0, base), "top": top | {"initial_velocity_x": 0.3}}
    parameters = BOTH_LAWS | {"dynamic_friction": 0.3}
    result = solve(
        gambol,
        parameters,
        bodies,
        FLOOR,
        0.35,
        ["top_position_final", "base_position_x_final"],
        solver={"verify": 0},
    )
    assert result.top_position_z_final.values == pytest.approx(height, abs=1e-4)
    assert (abs(result.top_position_x_final - result.base_position_x_final) < 0.031).all()
