"""A sphere on a fixed mesh."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from support import meshes
from support.program import STATUS
from support.rigid import LAWS, WEIGHTLESS, G, friction, obj_text, sheet, solve, vector

ON_MESH = {"support": "mesh", "obstacle": "obstacle.obj"}


def place(gambol, vertices, faces):
    gambol.write(obj_text(vertices, faces), "obstacle.obj")
    return ON_MESH


@pytest.mark.parametrize("cells", [2, 200])
@pytest.mark.parametrize("law", ["hunt_crossley", "impulse"])
def test_a_flat_mesh_is_the_plane_on_a_face_an_edge_and_a_vertex(gambol, cells, law):
    parameters = place(gambol, *sheet(cells, 1)) | {"law": law, "hunt_crossley_damping": 0.3}
    parameters |= {"support": ["plane", "mesh"], "initial_gap": 0.2, "stiffness": 1e6}
    parameters |= {"initial_position_x": [0, 0.1012], "initial_position_y": [0, 0.1012, 0.2023]}
    result = solve(gambol, parameters, 0.3, ["force_z_max", "impact_restitution", "position_x"])
    for name in ("force_z_max", "impact_restitution", "position_x"):
        assert result[name][1].values == approx(result[name][0].values, 1e-7, 1e-12, nan_ok=True)


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("sideways", [0, 0.37, 1], ids=["along", "across", "diagonal"])
def test_rolling_over_edges_gives_no_bump(gambol, law, sideways):
    parameters = place(gambol, *sheet(20, 3)) | LAWS[law] | friction(0.3) | {"mass": 1}
    parameters |= {"initial_velocity": [1, sideways, 0]}
    parameters |= {"initial_angular_velocity": [-20 * sideways, 20, 0]}
    outputs = ["force_z_max", "force_z_min", "velocity_x_final", "impact_count"]
    result = solve(gambol, parameters, [0.1, 1], outputs)
    assert [result.force_z_min, result.force_z_max] == approx([G, G], rel=1e-5)
    assert result.velocity_x_final == approx(1, rel=1e-8)
    assert result.impact_count == 0


@pytest.mark.parametrize("law", ["power", "impulse"])
def test_a_tilted_mesh_in_single_precision_is_flat_too(gambol, law):
    vertices, faces = sheet(8, 1)
    turn = Rotation.from_rotvec([0.3, 0.4, 0.2])
    triangles = [t for a, b, c, d in faces for t in ((a, b, c), (a, c, d))]
    gambol.write(meshes.stl_binary(turn.apply(vertices), triangles), "tilted.stl")
    normal = turn.apply([0, 0, 1])
    x, y, z = turn.apply([0.125, 0.25, 0.06])  # over a vertex
    parameters = {**WEIGHTLESS, "support": "mesh", "obstacle": "tilted.stl", "law": law, "mass": 1}
    parameters |= {"initial_position_x": x, "initial_position_y": y, "initial_gap": z - 0.05}
    result = solve(
        gambol,
        parameters | {"initial_velocity": list(-normal)},
        0.1,
        ["penetration_max", "velocity_final"],
    )
    depth, rebound = ((1.25 / 1e7) ** 0.4, 1) if law == "power" else (0, 0.5)
    assert result.penetration_max == approx(depth, rel=1e-5, abs=1e-12)
    assert vector(result, "velocity", "_final") == approx(rebound * normal, abs=1e-5)


@pytest.mark.parametrize("law", [{"stiffness": 1e9}, {"law": "impulse", "restitution": 1}])
@pytest.mark.parametrize("side", [1, -1])
def test_a_fast_small_sphere_rebounds_from_a_thin_far_wall(gambol, law, side):
    vertices, faces = sheet(1, 0.01)
    wall = place(gambol, vertices[:, ::-1] + [10 * side, 0, 0], faces)
    parameters = WEIGHTLESS | wall | law | {"radius": 5e-4, "initial_velocity_x": 100 * side}
    result = solve(gambol, parameters, [0, 50], ["velocity_x_final", "impact_time"])
    assert result.impact_time.item() == approx(0.099995, rel=1e-10)
    assert result.velocity_x_final == approx(-100 * side, rel=1e-6)


def test_a_sphere_too_soft_to_stop_fails_rather_than_passing_through(gambol):
    parameters = WEIGHTLESS | place(gambol, *sheet(1, 1)) | {"stiffness": 1e3, "initial_gap": 1}
    result = solve(gambol, parameters | {"initial_velocity_z": -50}, 1, ["gap"], code=3)
    assert result.status == STATUS["solver_failed"]
    assert "make the contact stiffer" in str(result.reason.item())


@pytest.mark.parametrize("miss", [0.5, 0.999999, 1.000001])
def test_a_glancing_blow_on_a_corner(gambol, miss):
    needle = place(gambol, [(5, 0, 0), (5, -1, -9), (5, 1, -9)], [(0, 1, 2)])
    parameters = WEIGHTLESS | needle | {"law": "impulse", "restitution": 1, "radius": 1e-3}
    parameters |= {"initial_gap": 1e-3 * (miss - 1), "initial_velocity_x": 10}
    result = solve(gambol, parameters, [0, 10], ["velocity_z_final"])
    assert result.velocity_z_final == approx(20 * miss * np.sqrt(max(1 - miss**2, 0)), rel=1e-4)


@pytest.mark.parametrize("law", LAWS)
def test_a_sphere_rolls_round_an_edge_until_it_flies(gambol, law):
    """With enough friction, it leaves where cos(angle) = 10/17 + 7 v^2 / (17 g R)."""
    table = place(gambol, meshes.CUBE_VERTICES - [1, 0.5, 1], meshes.CUBE_QUADS)
    parameters = table | LAWS[law] | friction(1e3) | {"initial_position_x": -0.05}
    parameters |= {"initial_velocity_x": 0.2, "initial_angular_velocity_y": 4}
    result = solve(gambol, parameters, 1, ["velocity_x_final", "impact_count"])
    cosine = 10 / 17 + 7 * 0.2**2 / (17 * G * 0.05)
    assert result.velocity_x_final == approx(np.sqrt(G * 0.05 * cosine**3), rel=1e-3)
    assert result.impact_count == 0


@pytest.mark.parametrize("law", LAWS)
def test_a_sphere_in_a_groove_rolls_on_two_points(gambol, law):
    corners = [(x, y, abs(y)) for x in (-1, 0.2, 9) for y in (-1, 0, 1)]
    groove = place(gambol, corners, [(0, 3, 4, 1), (1, 4, 5, 2), (3, 6, 7, 4), (4, 7, 8, 5)])
    parameters = groove | LAWS[law] | friction(0.5) | {"gravity_x": 1, "initial_gap": 0.021}
    result = solve(gambol, parameters, [0.5, 1.5], ["velocity_x", "position_z"])
    assert result.velocity_x.diff("time") == approx(1 / (1 + 0.4 * 2), rel=1e-4)
    assert result.position_z.values == approx(0.05 * 2**0.5, rel=1e-3)


@pytest.mark.parametrize("rise", [1e-4, 0.03, 0.3])
def test_a_blow_near_a_shallow_hollow_conserves_energy(gambol, rise):
    vertices, faces = sheet(2, 1)
    vertices[:, 2] = rise * abs(vertices[:, :2]).sum(axis=1)
    parameters = WEIGHTLESS | place(gambol, vertices, faces) | {"mass": 1, "initial_gap": 0.02}
    parameters |= {"initial_position_x": {"range": [0, 0.03], "count": 7}}
    parameters |= {"initial_position_y": [0, 1e-3, 5e-3], "initial_velocity": [[-2, 0], 0, -1]}
    result = solve(gambol, parameters, [0, 0.1], ["kinetic_energy", "force_z_max"])
    assert (result.kinetic_energy[..., 1] / result.kinetic_energy[..., 0]).values == approx(1, 1e-6)
    assert not result.warning.any()
    if rise < 1e-3:
        assert result.force_z_max.values == approx(1e7 * (1.25 / 1e7) ** 0.6, rel=1e-3)


def test_under_impulses_a_start_within_the_obstacle_is_invalid(gambol):
    parameters = place(gambol, *sheet(1, 1)) | {"law": "impulse", "initial_gap": -0.01}
    assert solve(gambol, parameters, 1, ["gap"], code=3).status == STATUS["invalid"]


def test_a_sphere_meets_a_wall_while_it_slides(gambol):
    room = place(gambol, meshes.CUBE_VERTICES * 2 - [1, 1, 0], meshes.CUBE_QUADS)
    parameters = room | {"law": "impulse", "initial_velocity_x": 1}
    result = solve(gambol, parameters, 6, ["impact_time", "impact_speed"])
    assert result.impact_time.values == approx([0.95, 0.95 + 3.8], rel=1e-7)
    assert result.impact_speed.values == approx([1, 0.5], rel=1e-7)


@pytest.mark.parametrize("count", [6, pytest.param(100, marks=pytest.mark.full)])
@pytest.mark.parametrize("law", ["impulse", "stick"])
def test_spheres_thrown_about_in_a_faceted_globe_stay_inside(gambol, law, count):
    vertices, faces = meshes.sphere(7, 12)
    parameters = place(gambol, 0.3 * vertices, faces) | LAWS[law] | {"radius": 0.03}
    parameters |= {"dynamic_friction": {"range": [0, 0.8]}, "damping": 3e3}
    parameters |= {"initial_velocity": [{"range": [-2, 2]}] * 3}
    outputs = ["position", "kinetic_energy", "gap_min"]
    more = {"design": {"random": count}, "solver": {"verify": 0, "max_steps": 100000}}
    result = solve(gambol, parameters, 2, outputs, more=more)
    energy = result.kinetic_energy + result.mass * G * (result.position_z + 0.3)
    assert (energy.diff("time") / energy[:, 0]).max() < (1e-8 if law == "impulse" else 0.3)
    assert np.linalg.norm(vector(result, "position"), axis=-1).max() < 0.27
    assert not result.warning.any()
    assert result.gap_min.min() > (-1e-7 if law == "impulse" else -3e-4)


@pytest.mark.parametrize("law", ["power", "impulse"])
def test_a_box_slides_on_an_obstacle_as_on_the_plane(gambol, law):
    parameters = place(gambol, *sheet(7, 2)) | {"shape": "box", "law": law, **friction(0.3)}
    parameters |= {"support": ["plane", "mesh"], "initial_velocity": [1, 0.4, 0]}
    result = solve(gambol, parameters, 0.5, ["position_final"])
    on_plane, on_mesh = vector(result, "position", "_final")
    assert on_mesh == approx(on_plane, rel=1e-6)
