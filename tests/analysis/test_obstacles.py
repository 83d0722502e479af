"""Films show a scene's obstacles where they are, and these never hide its bodies."""

import numpy as np
import pytest
import xarray as xr
from matplotlib.colors import to_hex

from analysis.test_motion import blue_rows, pictures
from gambol import animate, strip
from gambol._obstacles import unit_sphere

NAN = [np.nan] * 3
POINTS, CORNERS = np.unique(unit_sphere().reshape(-1, 3).round(9), axis=0, return_inverse=True)
CORNERS = CORNERS.reshape(-1, 3)


def scene(balls, normals=(), centres=(), mesh=()):
    """`balls` are nodes on (time, ball, node, axis). A mesh is the obstacle after the planes."""
    ntimes, nballs = np.shape(balls)[:2]
    triangles = np.concatenate([CORNERS + k * len(POINTS) for k in range(nballs)])
    count = len(normals) + 1
    tracks = np.broadcast_to([*centres, np.zeros_like((*centres, NAN)[0])], (count, 3))
    return xr.Dataset(
        {
            "status": 0,
            "case": 0,
            "node_position": (("time", "node", "axis"), np.reshape(balls, (ntimes, -1, 3))),
            "triangle": (("cell", "corner"), triangles),
            "scene_obstacle_center": (("time", "scene_obstacle", "axis"), [tracks] * ntimes),
            "scene_obstacle_normal": (("scene_obstacle", "axis"), [*normals, NAN]),
            "scene_obstacle_radius": ("scene_obstacle", [np.nan] * count),
            "scene_obstacle_triangles": ("scene_obstacle", [0] * len(normals) + [len(mesh) // 3]),
            "scene_obstacle_offset": (("scene_obstacle_vertex", "axis"), np.reshape(mesh, (-1, 3))),
        },
        {"time": np.arange(float(ntimes))},
        {"layout_version": 2},
    )


def film(result, folder, **options):
    animate(result, folder / "a.gif", title="", caption=False, size=(3, 3), **options)
    return pictures(folder / "a.gif")


def test_a_tilted_plane_moves_as_the_study_says(gambol):
    lift = {"center": [0, 0, -1], "normal": [3, 0, 4], "velocity": [0, 0, 50]}
    study = {"model": "springs", "parameters": {"node_count": [2, 2, 2]}, "time": [0, 0.002]}
    result = gambol.solve({**study, "scene": {"obstacles": {"lift": lift}}, "frames": True})
    for ax, height in zip(strip(result, view=(0, 0)).axes, [-1, -0.9], strict=True):
        np.testing.assert_allclose(ax.patches[0].get_xy() @ [3, 4], 4 * height)


def test_a_closed_box_shows_its_corners_and_what_it_holds(tmp_path):
    normals = np.vstack([np.eye(3), -np.eye(3)])
    result = scene([[POINTS]], normals, -1.5 * normals)
    (ax,) = strip(result, view=(90, 0)).axes
    assert len(ax.patches) == 6
    for wall in ax.patches:
        np.testing.assert_allclose(abs(wall.get_xy()), 1.5, atol=1e-5)
    (picture,) = film(result, tmp_path)
    rows = blue_rows(picture)
    assert rows.size == pytest.approx(np.pi * np.ptp(rows) ** 2 / 4, rel=0.05)


@pytest.mark.parametrize("y", [-1.1, 1.1])
def test_a_mesh_veils_only_what_is_behind_it(tmp_path, y):
    wall = [[-3, y, -2], [3, y, -2], [0, y, 3]]
    (picture,) = film(scene([[POINTS]], [[0, 0, 1]], [[0, 0, -2]], wall), tmp_path, view=(0, 0))
    blueness = picture[:, :, 2] - picture[:, :, 0]
    assert 40 < blueness.max() < 100 if y < 0 else blueness.max() > 120


def test_each_body_has_a_colour_and_a_scene_no_floor_of_its_own():
    (ax,) = strip(scene([[POINTS + np.array([3 * k, 0, 2]) for k in range(3)]])).axes
    assert not ax.patches and not ax.lines
    faces = ax.collections[-1]
    x = np.array([path.vertices[0, 0] for path in faces.get_paths()])
    means = [faces.get_facecolor()[abs(x - 3 * k) < 1.4, :3].mean(axis=0) for k in range(3)]
    assert [mean.argmax() for mean in means] == [2, 0, 1], list(map(to_hex, means))


@pytest.mark.parametrize("axis", range(3))
def test_a_spheres_turn_shows_about_any_axis(tmp_path, axis):
    turned = np.cross(np.eye(3)[axis], POINTS) + POINTS * np.eye(3)[axis]  # by a right angle
    before, after = film(scene([[POINTS], [turned]]), tmp_path)
    assert (abs(before - after).max(axis=2) > 40).sum() > 0.5 * blue_rows(before).size


def test_several_bodies_may_be_coloured_by_a_field():
    result = scene([[POINTS, POINTS + 3]])
    result["node_stress"] = result.node_position[..., 0]
    assert "stress" not in strip(result).get_label()
    assert "stress, -1 to 4" in strip(result, color="stress").get_label()
    with pytest.raises(ValueError, match="Did you mean 'stress'"):
        strip(result, color="stres")


def test_the_mesh_that_supports_a_lone_sphere_is_an_obstacle(gambol):
    gambol.write("v -1 -1 1\nv 1 -1 1\nv 0 1 1\nf 1 2 3\n", "shelf.obj")
    parameters = {"support": "mesh", "obstacle": "shelf.obj", "initial_gap": 0.1}
    study = {"model": "rigid", "parameters": parameters, "time": [0, 0.1], "frames": True}
    ax = strip(gambol.solve(study)).axes[0]
    shelf, _ = ax.collections
    assert not ax.patches and (np.diff(shelf.get_facecolor()[:, :3]) < 0).all()
