"""Single impacts and bouncing, against closed forms."""

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq
from scipy.spatial.transform import Rotation
from scipy.special import beta

from support import meshes
from support.program import ROOT, outside_data
from support.rigid import WEIGHTLESS, G, friction, obj_text, solve, vector

IMPACT = ["impact_speed", "impact_restitution", "impact_duration", "penetration_max", "force_z_max"]
STRIKE = {**WEIGHTLESS, "mass": 1, "initial_gap": 1e-3, "initial_velocity_z": -1}
LINEAR = {"stiffness": 1e4, "stiffness_exponent": 1, "damping_depth_exponent": 0}


def assert_hertz(result, speed):
    depth = (5 * result.mass * speed**2 / (4 * result.stiffness)).item() ** 0.4
    assert result.impact_count == 1
    assert result.impact_speed.item() == approx(speed, rel=1e-9)
    assert result.impact_restitution.item() == approx(1, rel=1e-6)
    assert result.penetration_max.item() == approx(depth, rel=1e-6, abs=0)
    assert result.force_z_max.item() == approx(result.stiffness.item() * depth**1.5, rel=1e-6)
    duration = 0.8 * beta(0.4, 0.5) * depth / speed
    assert result.impact_duration.item() == approx(duration, rel=1e-6, abs=0)


@pytest.mark.parametrize("method", ["auto", "bdf", "ida", "adams", "explicit"])
def test_hertz(gambol, method):
    steel = {"radius": 0.01, "density": 7800, "stiffness": 4 / 3 * 210e9 / 1.82 * 0.1}
    strike = {name: value for name, value in STRIKE.items() if name != "mass"}
    assert_hertz(
        solve(gambol, strike | steel, 0.01, IMPACT, more={"solver": {"method": method}}), 1
    )


@pytest.mark.parametrize("stiffness", [1e12, 1e25])
@pytest.mark.parametrize("flight", [1e-9, 1e3, 1e9])
def test_no_impact_is_too_short_nor_any_flight_too_long(gambol, stiffness, flight):
    parameters = STRIKE | {"stiffness": stiffness, "initial_gap": flight}
    assert_hertz(solve(gambol, parameters, [0, 3 * flight + 1], IMPACT), 1)


@pytest.mark.parametrize("law", ["power", "impulse"])
def test_a_touch_at_the_top_of_a_throw_is_found(gambol, law):
    """Gravity pulls away from the plane, and the ball would reach only 0.1 um beyond it."""
    speed = np.sqrt(2 * G * (1 + 1e-7))
    parameters = {"law": law, "gravity_z": G, "initial_gap": 1, "initial_velocity_z": -speed}
    result = solve(gambol, parameters, [0, 100], ["impact_speed"])
    assert result.impact_speed.item() == approx(np.sqrt(2 * G * 1e-7), rel=1e-6)


@pytest.mark.parametrize("law", ["power", "impulse"])
def test_the_corner_of_a_spinning_box_cannot_dip_unseen(gambol, law):
    reach, margin = np.hypot(0.05, 0.05), 1e-8
    parameters = {**WEIGHTLESS, "law": law, "shape": "box", "initial_angular_velocity_y": 10}
    gaps = [reach - 0.05 - margin, reach - 0.05 + margin]
    result = solve(gambol, parameters | {"initial_gap": gaps}, [0, 0.15], ["impact_time"])
    assert list(result.impact_count) == [1, 0]
    assert result.impact_time[0, 0] == approx(np.pi / 40 - np.arccos(1 - margin / reach) / 10, 1e-6)


def test_spring_and_dashpot(gambol):
    parameters = STRIKE | LINEAR | {"damping": 40, "tension": [True, False]}
    result = solve(gambol, parameters, 0.1, IMPACT).isel(impact=0)
    z, r = 0.2, np.sqrt(1 - 0.2**2)
    expected = [np.exp(-np.pi * z / r), np.exp(-2 * z * np.arccos(z) / r)]
    assert result.impact_restitution.values == approx(expected, rel=1e-7)
    assert result.impact_duration[0] == approx(np.pi / 100 / r, rel=1e-7)
    assert result.penetration_max.values == approx(np.sqrt(expected[1]) / 100, rel=1e-7)


@pytest.mark.parametrize(
    "speed, duration, depth",  # by an independent solver
    [(0.2, 0.0177974927063, 0.00117074544566), (4, 0.0114053717981, 0.00959322550034)],
)
def test_hunt_crossley(gambol, speed, duration, depth):
    law = {"law": "hunt_crossley", "stiffness": 1e6, "hunt_crossley_damping": 0.5}
    result = solve(gambol, STRIKE | law | {"initial_velocity_z": -speed}, 0.1, IMPACT)
    x = 0.5 * speed
    e = brentq(lambda e: x * (1 + e) - np.log((1 + x) / (1 - e * x)), 0.1, min(1, 0.999 / x))
    assert result.impact_restitution.item() == approx(e, rel=1e-7)
    assert result.impact_duration.item() == approx(duration, rel=1e-7)
    assert result.penetration_max.item() == approx(depth, rel=1e-7)


def test_quarter_power_damping_gives_one_restitution_at_any_speed(gambol):
    law = {"stiffness": 1e6, "damping": 200, "tension": True, "initial_velocity_z": [-9, -1, -0.1]}
    result = solve(gambol, STRIKE | law, 0.1, IMPACT)
    assert result.impact_restitution.values == approx(np.exp(-np.pi * 0.2 / np.sqrt(4.96)), 1e-7)


@pytest.mark.parametrize(
    "mass, moments, arm, velocity, spin, e",
    [
        (1, [1 / 6] * 3, [0.5, 0.5, -0.5], [0, 0, -1], [0, 0, 0], 0.5),
        (2, [1, 2, 3], [0.3, -0.4, -0.5], [1, 0, -2], [1, 1, 1], 0.8),
    ],
)
def test_an_impulse_at_a_corner(gambol, mass, moments, arm, velocity, spin, e):
    parameters = {
        **WEIGHTLESS,
        "law": "impulse",
        "restitution": e,
        "shape": "mesh",
        "mesh": "spike.obj",
        "mass": mass,
        "moment_of_inertia": moments,
        "initial_velocity": velocity,
        "initial_angular_velocity": spin,
    }
    arm, x, y = np.array(arm), np.array([0.1, 0, 0]), np.array([0, 0.1, 0])
    faces = [(a, b, c) for a in (0, 1) for b in (2, 3) for c in (4, 5)]
    faces = [face if sum(face) % 2 else face[::-1] for face in faces]
    gambol.write(obj_text([arm, -arm, x, -x, y, -y], faces), "spike.obj")
    result = solve(gambol, parameters, [0, 1e-9], ["velocity", "angular_velocity"])
    lever = np.cross(arm, [0, 0, 1])
    impulse = -(1 + e) * (velocity[2] + lever @ spin) / (1 / mass + lever @ (lever / moments))
    before, after = vector(result, "velocity")
    assert before == approx(velocity)
    assert after == approx(velocity + np.array([0, 0, impulse / mass]), abs=1e-7)
    assert vector(result, "angular_velocity")[1] == approx(spin + impulse * lever / moments, 1e-6)


def test_a_box_that_lands_flat_rebounds_flat(gambol):
    parameters = {"law": "impulse", "restitution": 0.7, "shape": "box", "edges": [0.3, 0.2, 0.1]}
    parameters |= {"initial_gap": 1, "initial_rotation": [0, np.pi / 2, 0], **friction(0.4)}
    result = solve(gambol, parameters, 1.5, ["impact_restitution", "angular_velocity"])
    assert result.impact_restitution.values == approx([0.7, 0.7], rel=1e-7)
    assert abs(vector(result, "angular_velocity")).max() < 1e-6


def test_a_perfect_rebound_at_four_points_keeps_its_height(gambol):
    parameters = {"law": "impulse", "restitution": 1, "shape": "box", "initial_gap": 1}
    result = solve(gambol, parameters, [100 * np.sqrt(2 / G)], ["gap"])
    assert result.gap.item() == approx(1, rel=1e-7)


def test_the_rounding_of_a_text_file_makes_no_corners(gambol):
    vertices, faces = list(meshes.CUBE_VERTICES), []
    for quad in meshes.CUBE_QUADS:
        vertices.append(meshes.CUBE_VERTICES[list(quad)].mean(axis=0))
        faces += [(quad[k - 1], quad[k], len(vertices) - 1) for k in range(4)]
    turned = Rotation.from_rotvec([0.3, 0.5, 0.7]).apply(0.1 * np.array(vertices))
    gambol.write(obj_text(turned.round(6), faces), "box.obj")
    parameters = STRIKE | {
        "shape": "mesh",
        "mesh": "box.obj",
        "initial_rotation": [-0.3, -0.5, -0.7],
    }
    result = solve(gambol, parameters, 0.1, ["force_z_max"])
    assert result.force_z_max == approx(4e7 * (1.25 / 4e7) ** 0.6, rel=1e-3)


def test_a_rocking_block_loses_what_housner_says(gambol):
    tilt, slenderness = 0.1, np.arctan(0.25)
    parameters = {"law": "impulse", "restitution": 0, "shape": "box", "edges": [0.1, 0.3, 0.4]}
    parameters |= {"initial_rotation_y": tilt, **friction(1)}
    result = solve(gambol, parameters, 1, ["impact_speed"])
    radius = np.hypot(0.05, 0.2)
    spin = np.sqrt(1.5 * G / radius * (np.cos(slenderness - tilt) - np.cos(slenderness)))
    kept = 1 - 1.5 * np.sin(slenderness) ** 2
    assert result.impact_speed[:3].values == approx(0.1 * spin * kept ** np.arange(3), rel=1e-6)


@pytest.mark.parametrize("sliding, expected", [(0.5, 0.5 * 5 / 7), (5, 5 - 0.2 * 1.6)])
def test_an_oblique_impulse_ends_rolling_or_slides_throughout(gambol, sliding, expected):
    parameters = STRIKE | friction(0.2) | {"law": "impulse", "restitution": 0.6}
    result = solve(gambol, parameters | {"initial_velocity_y": sliding}, 1, ["velocity_final"])
    assert vector(result, "velocity", "_final") == approx([0, expected, 0.6], abs=1e-7)


def test_an_impulse_carries_a_rolling_torque(gambol):
    parameters = STRIKE | {"law": "impulse", "rolling_friction": 0.1, "radius": 0.1}
    parameters |= {"spinning_friction": 0}
    parameters |= {"initial_angular_velocity_x": [10, 1], "initial_angular_velocity_z": 3}
    result = solve(gambol, parameters, 1, ["angular_velocity_final"])
    lost = 0.1 * 0.1 * 1.5 / (0.4 * 0.1**2)
    expected = np.array([[0, 0, 3], [10 - lost, 0, 3]])
    assert vector(result, "angular_velocity", "_final") == approx(expected, abs=1e-6)


def test_endless_bouncing_ends_at_rest(gambol):
    first = np.sqrt(2 / G)
    times = [0, 9 * first * (1 - 1e-5), 9 * first * (1 + 1e-6), 50]
    parameters = {"law": "impulse", "restitution": 0.8, "initial_gap": 1, "mass": 2}
    result = solve(gambol, parameters, times, ["impact_time", "force_z", "velocity_z", "gap_min"])
    assert result.impact_time[:30].values == approx(first * (9 - 8 * 0.8 ** np.arange(30)), 1e-7)
    assert result.force_z.values == approx([0, 0, 2 * G, 2 * G], rel=1e-7)
    assert abs(result.velocity_z[2:]).max() < 1e-10
    assert result.gap_min > -1e-12


@pytest.mark.parametrize("depth", [1e-5, 1e-6])
@pytest.mark.parametrize("shape", ["sphere", "box"])
def test_no_step_spans_a_glancing_touch(gambol, shape, depth):
    """Too light to deflect the body, it has the overlap depth - pull t^2 / 2."""
    parameters = WEIGHTLESS | {"mass": 1, "shape": shape, "stiffness": 1e7}
    if shape == "sphere":
        (gambol.folder / "fin.obj").write_text("v 0 -1 0\nv 0 1 0\nv 0 0 -1\nf 1 2 3\n")
        parameters |= {"support": "mesh", "obstacle": "fin.obj", "initial_position_x": -0.1}
        parameters |= {"initial_gap": -depth, "initial_velocity_x": 100}
        pull, points = 100**2 / 0.05, 1
    else:
        arm = np.hypot(0.15, 0.05)
        parameters |= {"edges": [0.3, 0.2, 0.1], "initial_angular_velocity_y": 300}
        parameters |= {"initial_gap": float(arm - 0.05 - depth)}
        pull, points = 300**2 * arm, 2
    result = solve(gambol, parameters, [0, 0.005], ["velocity_z_final"])
    impulse = points * 1e7 * depth**1.5 * np.sqrt(2 * depth / pull) * 3 * np.pi / 8
    assert result.velocity_z_final.item() == approx(impulse, rel=0.02)


def test_an_overdamped_impact_that_may_pull_never_ends(gambol):
    parameters = STRIKE | LINEAR | {"tension": True, "damping": [196, 200, 600, 1e4]}
    result = solve(gambol, parameters, [0, 1000], ["impact_duration_first", "impact_count"])
    expected = [np.pi / np.sqrt(1e4 - 98**2), np.nan, np.nan, np.nan]
    assert result.impact_duration_first.values == approx(expected, rel=1e-5, nan_ok=True)
    assert (result.impact_count == 1).all()


def test_a_jam_is_warned_of_and_its_impulse_counts(gambol):
    """A box on an edge is here like a rod, which can jam from a friction of 4/3."""
    parameters = {"law": "impulse", "shape": "box", "edges": [0.1, 0.07, 0.05], "gravity_x": 1}
    parameters |= {"initial_rotation_y": 0.6, "initial_velocity_x": 1}
    outputs = ["force_x_integral", "velocity_x_final"]
    result = solve(gambol, parameters | {"dynamic_friction": [0.5, 1.2, 1.5, 2]}, 0.2, outputs)
    assert list(result.warning.values) == [0, 0, 8, 8]
    gained = result.velocity_x_final - 1.2
    assert (result.force_x_integral / result.mass).values == approx(gained.values, abs=1e-6)


@pytest.mark.parametrize("shape", ["sphere", "box"])
@pytest.mark.parametrize("first", [0, 0.1])
def test_impulses_count_in_the_integral_of_the_force(gambol, shape, first):
    parameters = {"law": "impulse", "shape": shape, "mass": 2, "initial_velocity": [1, 0.5, -1]}
    parameters |= friction(0.3) | {"initial_rotation_y": 0.2}
    result = solve(gambol, parameters, [first, 0.25], ["force_integral", "velocity"])
    gained = np.diff(vector(result, "velocity"), axis=0)[0] + [0, 0, G * (0.25 - first)]
    assert vector(result, "force", "_integral") == approx(2 * gained, abs=1e-6)


@pytest.mark.parametrize("law", ["power", "hunt_crossley", "impulse"])
@pytest.mark.parametrize("shape", ["sphere", "box"])
def test_a_start_at_rest_on_the_plane_is_no_impact(gambol, law, shape):
    result = solve(gambol, {"law": law, "shape": shape}, 1, ["impact_count", "gap_max"])
    assert result.impact_count == 0
    assert result.gap_max < 1e-9


@pytest.mark.parametrize("law", ["power", "impulse"])
def test_points_that_land_together_on_an_output_time_make_one_impact(gambol, law):
    parameters = STRIKE | {"law": law, "shape": ["sphere", "box"], "initial_gap": 0.5}
    result = solve(gambol, parameters, [0, 0.25, 0.5, 1], ["impact_time", "velocity_z"])
    assert result.impact_time.values == approx(np.full((2, 1), 0.5), rel=1e-12)
    assert result.velocity_z[:, -1].values == approx(1 if law == "power" else 0.5, rel=1e-7)


def test_outputs_do_not_depend_on_the_output_times(gambol):
    study = ROOT / "jobs" / "rigid" / "tumble.yaml"
    finals = []
    for times in ("[0, 1]", "{range: [0, 1], count: 333}"):
        gambol("run", study, "--fresh", "-o", "study.nc", "--set", f"time={times}")
        finals.append(vector(gambol.load(), "position")[-1])
    assert np.array_equal(*finals)


def test_a_finer_mesh_of_a_box_bounces_as_the_box_does(gambol):
    vertices, faces = list(meshes.CUBE_VERTICES), []
    for quad in meshes.CUBE_QUADS:
        vertices.append(meshes.CUBE_VERTICES[list(quad)].mean(axis=0))
        faces += [(quad[k - 1], quad[k], len(vertices) - 1) for k in range(4)]
    gambol.write(obj_text(np.array(vertices) * [3, 2, 1] + 7, faces), "box.obj")
    parameters = {"shape": ["box", "mesh"], "edges": [0.3, 0.2, 0.1], "mesh": "box.obj"}
    parameters |= {"mesh_scale": 0.1, "damping": 500, "initial_gap": 0.1, **friction(0.3)}
    parameters |= {"initial_rotation_x": [0, 0.4], "initial_velocity_y": 1}
    result = solve(gambol, parameters, [0, 0.3], ["position_z_final", "force_z_max"])
    for name in ("position_z_final", "force_z_max"):
        assert result[name][1].values == approx(result[name][0].values, rel=1e-6)


@pytest.mark.parametrize("law", ["power", "impulse"])
def test_a_lopsided_mesh_in_flight_keeps_its_angular_momentum(gambol, law):
    corners = np.array([[0, 0, 0], [0.3, 0, 0], [0.1, 0.2, 0], [0.2, 0.1, 0.15]])
    gambol.write(obj_text(corners, [(0, 2, 1), (0, 1, 3), (1, 2, 3), (0, 3, 2)]), "shard.obj")
    parameters = {**WEIGHTLESS, "law": law, "shape": "mesh", "mesh": "shard.obj", "initial_gap": 1}
    parameters |= {"initial_rotation": [1, -2, 0.5], "initial_angular_velocity": [3, 10, -4]}
    result = solve(gambol, parameters, 3, ["rotation", "angular_velocity", "kinetic_energy"])
    offsets = corners - corners.mean(axis=0)
    second = 1000 * 0.3 * 0.2 * 0.15 / 6 * offsets.T @ offsets / 20  # of any tetrahedron
    R = np.stack([[result[f"rotation_{a}{b}"] for b in "xyz"] for a in "xyz"]).transpose(2, 0, 1)
    spin = vector(result, "angular_velocity")
    inertia = R @ (np.trace(second) * np.eye(3) - second) @ R.transpose(0, 2, 1)
    momentum = np.einsum("tij,tj->ti", inertia, spin)
    assert R[0] == approx(Rotation.from_rotvec([1, -2, 0.5]).as_matrix())
    assert abs(spin - spin[0]).max() > 1
    assert abs(momentum - momentum[0]).max() < 1e-8 * abs(momentum).max()
    assert result.kinetic_energy.values == approx(momentum[0] @ spin[0] / 2, rel=1e-8)


def test_the_measured_oblique_impacts(gambol):
    rows = [line.split(",") for line in outside_data("oblique-impact.csv").read_text().split()]
    angles, measured = np.array([row[1:] for row in rows if row[0][0] == "t"], float).T
    gambol("run", ROOT / "jobs" / "rigid" / "oblique.yaml", "-o", "study.nc")
    result = gambol.load()
    ours = np.interp(angles, result.angle, result.tangential_restitution)
    assert result.impact_restitution_first.values == approx(0.98, abs=1e-3)
    assert ours[angles >= 20] == approx(measured[angles >= 20], abs=0.03)
    assert result.tangential_restitution.min() < 0.65 < result.tangential_restitution[0]


def test_a_deep_overlap_is_flagged(gambol):
    result = solve(gambol, STRIKE | {"stiffness": [1e4, 1e8]}, 0.2, ["gap_min"])
    assert list(result.warning) == [1, 0]


@pytest.mark.parametrize(
    "parameters, message",
    [
        ({"law": "impulse", "initial_gap": -1e-3}, "allows no overlap"),
        ({"static_speed": 1, "dynamic_speed": 0.5}, "at least static_speed"),
        ({"young_modulus": 1e9, "stiffness_exponent": 1}, "give the stiffness"),
        ({"law": "user"}, "'routine' must name a file"),
        ({"restitution": 1.1}, "out of range"),
    ],
)
def test_refusals(gambol, parameters, message):
    study = gambol.write({"model": "rigid", "parameters": parameters, "time": 1})
    assert message in gambol.refusal("run", study)
