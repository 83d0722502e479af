"""The frames of a scene hold its obstacles, where the study puts them."""

from xml.etree import ElementTree

import meshio
import numpy as np
import pytest

from support.program import assert_same_bits

RAMP = np.array([[0, 0, 0], [2, 0, 1], [0, 2, 0]])
TIMES = np.array([0, 0.001, 0.002])
STUDY = {
    "model": "springs",
    "variables": {"size": [0.1, 0.2]},
    "parameters": {"node_count": [2, 2, 2]},
    "scene": {
        "obstacles": {
            "ball": {"shape": "sphere", "center": [3, 0, 0], "radius": {"formula": "size"}},
            "ramp": {"shape": "mesh", "mesh": "ramp.obj", "mesh_scale": 0.5, "center": [0, 3, 0]},
            "lift": {"center": [0, 0, -3], "normal": [3, 0, 4], "velocity": [0, 1, 2]},
        }
    },
    "time": TIMES.tolist(),
    "frames": True,
}


@pytest.fixture
def result(gambol):
    gambol.write("".join(f"v {x} {y} {z}\n" for x, y, z in RAMP) + "f 1 2 3\n", "ramp.obj")
    return gambol.solve(STUDY)


def test_each_shape_is_stored_and_moves(result):
    case = result.sel(size=0.2)
    assert case.scene_obstacle_center.dims == ("time", "scene_obstacle", "axis")
    expected = [[[3, 0, 0], [0, 3, 0], [0, t, 2 * t - 3]] for t in TIMES]
    np.testing.assert_allclose(case.scene_obstacle_center, expected)
    np.testing.assert_allclose(case.scene_obstacle_normal, [[np.nan] * 3] * 2 + [[0.6, 0, 0.8]])
    np.testing.assert_array_equal(result.scene_obstacle_radius[:, 0], [0.1, 0.2])
    np.testing.assert_array_equal(case.scene_obstacle_triangles, [0, 1, 0])
    np.testing.assert_array_equal(case.scene_obstacle_offset, 0.5 * RAMP)


def test_a_gather_needs_no_mesh_file(gambol, result):
    (gambol.folder / "ramp.obj").unlink()
    (gambol.folder / "study.nc").unlink()
    gambol("gather", "study.nc")
    assert_same_bits(gambol.load(), result)


def test_paraview_gets_the_obstacles_as_triangles(gambol, result):
    gambol("export", "study.nc", "--vtk", "frames", "--case", 1)
    listed = ElementTree.parse(gambol.folder / "frames/case1-obstacles.pvd").findall(".//DataSet")
    assert [float(entry.get("timestep")) for entry in listed] == TIMES.tolist()
    mesh = meshio.read(gambol.folder / "frames" / listed[2].get("file"))
    ball, ramp, lift = (mesh.points[mesh.point_data["obstacle"].ravel() == k] for k in range(3))
    np.testing.assert_allclose(np.linalg.norm(ball - [3, 0, 0], axis=1), 0.2)
    np.testing.assert_allclose(ramp, 0.5 * RAMP + [0, 3, 0])
    np.testing.assert_allclose((lift - [0, 0.002, 0.004 - 3]) @ [0.6, 0, 0.8], 0, atol=1e-12)
    nodes = result.node_position[1, ..., 1]
    assert lift[:, 1].min() < nodes.min() < nodes.max() < lift[:, 1].max()


def test_the_names_yield_to_a_studys_own(gambol):
    study = {**STUDY, "variables": {"scene_obstacle_radius": 7}, "scene": {"obstacles": {"a": {}}}}
    study["scene"]["obstacles"]["a"]["center_z"] = -3
    assert gambol.solve(study).scene_obstacle_radius == 7


@pytest.mark.parametrize("model", ["springs", "solid"])
def test_an_obstacle_follows_its_drive(gambol, model):
    table = {"center_z": {"formula": "-3 + size * sin(1000 * time)"}, "velocity_x": 2}
    coarse = STUDY["parameters"] if model == "springs" else {"resolution": 1}
    study = {**STUDY, "model": model, "parameters": coarse, "scene": {"obstacles": {"a": table}}}
    x, _, z = gambol.solve(study).scene_obstacle_center[1, :, 0].T
    np.testing.assert_allclose([x, z], [2 * TIMES, 0.2 * np.sin(1000 * TIMES) - 3])
