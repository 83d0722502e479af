"""Elements of higher order keep their curved faces, and the check sees what flat facets lose."""

import shutil
import subprocess

import numpy as np
import pytest

from support.program import ROOT

# A quarter of a ring, of radii 1 and 2 and height 1, with three cells along its arcs.
RING = """
Point(1) = {0, 0, 0}; Point(2) = {1, 0, 0}; Point(3) = {2, 0, 0};
Point(4) = {0, 2, 0}; Point(5) = {0, 1, 0};
Line(1) = {2, 3}; Circle(2) = {3, 1, 4}; Line(3) = {4, 5}; Circle(4) = {5, 1, 2};
Curve Loop(1) = {1:4}; Plane Surface(1) = {1}; Transfinite Curve{1:4} = 4; Transfinite Surface{1};
"""
CELLS = {
    "tetrahedra": "Extrude {0, 0, 1} {Surface{1}; Layers{2};}",
    "wedges": "Extrude {0, 0, 1} {Surface{1}; Layers{2}; Recombine;}",
    "hexahedra": "Recombine Surface{1}; Extrude {0, 0, 1} {Surface{1}; Layers{2}; Recombine;}",
}
needs_gmsh = pytest.mark.skipif(not shutil.which("gmsh"), reason="needs gmsh")


def weigh(gambol, mesh, verify=0):
    """The weight of a body of unit density under unit gravity is its volume."""
    parameters = {"mesh": mesh, "density": 1, "gravity_z": -1}
    scene = {"regions": {"base": {"box_z1": 1e-9, "fixed": True}}}
    study = {"model": "elastostatic", "parameters": parameters, "scene": scene, "time": [1]}
    return gambol.solve({**study, "outputs": ["reaction_force_z"], "solver": {"verify": verify}})


def ring(gambol, cells, name, *options):
    gambol.write(RING + CELLS[cells] + "\n", "ring.geo")
    command = ["gmsh", "-3", "ring.geo", "-o", name, *options]
    subprocess.run(command, cwd=gambol.folder, check=True, capture_output=True)
    return name


@pytest.mark.full
@needs_gmsh
@pytest.mark.parametrize("cells", CELLS)
@pytest.mark.parametrize(
    "options",
    ["a.msh -order 2", "a.msh -order 3 -format msh22", "a.msh -order 4", "a.vtk -order 2"],
)
def test_a_ring_of_higher_order_has_its_volume(gambol, cells, options):
    volume = weigh(gambol, ring(gambol, cells, *options.split())).reaction_force_z.item()
    assert volume == pytest.approx(3 * np.pi / 4, rel=3e-4)


@pytest.mark.full
@needs_gmsh
def test_the_error_of_a_linear_ring_covers_what_its_facets_lose(gambol):
    result = weigh(gambol, ring(gambol, "tetrahedra", "a.msh"), verify=1)
    assert result.reaction_force_z.item() == pytest.approx(2.25)
    assert 1 < result.reaction_force_z_error.item() / (3 * np.pi / 4 - 2.25) < 3


def test_tetgen_has_its_own_order_of_midside_nodes(gambol):
    """The edge between corners 2 and 3 comes first. Its bulge adds a third of its flux."""
    corners = np.vstack([np.zeros(3), np.eye(3)])
    edges = [(2, 3), (0, 3), (0, 1), (1, 2), (1, 3), (0, 2)]
    nodes = np.vstack([corners, [corners[list(edge)].mean(axis=0) for edge in edges]])
    nodes[4] += [0, 0.1, 0.1]
    rows = "".join(f"{i} {x} {y} {z}\n" for i, (x, y, z) in enumerate(nodes))
    gambol.write("10 3 0 0\n" + rows, "a.node")
    gambol.write("1 10 0\n0 0 1 2 3 4 5 6 7 8 9\n", "a.ele")
    assert weigh(gambol, "a.node").reaction_force_z.item() == pytest.approx(1 / 6 + 0.1 / 3)


def test_a_sweep_tells_apart_meshes_that_differ_only_in_their_curves(gambol):
    """Cases share a body through the cache. A bulge of b along y and z adds a volume of b / 3."""
    corners = np.vstack([np.zeros(3), np.eye(3)])
    edges = [(2, 3), (0, 3), (0, 1), (1, 2), (1, 3), (0, 2)]
    for name, bulge in [("straight", 0), ("curved", 0.1)]:
        nodes = np.vstack([corners, [corners[list(edge)].mean(axis=0) for edge in edges]])
        nodes[4] += [0, bulge, bulge]
        rows = "".join(f"{i} {x} {y} {z}\n" for i, (x, y, z) in enumerate(nodes))
        gambol.write("10 3 0 0\n" + rows, f"{name}.node")
        gambol.write("1 10 0\n0 0 1 2 3 4 5 6 7 8 9\n", f"{name}.ele")
    volumes = weigh(gambol, ["straight.node", "curved.node"]).reaction_force_z.values.ravel()
    assert volumes == pytest.approx([1 / 6, 1 / 6 + 0.1 / 3])


@pytest.mark.full
def test_a_sharp_box_keeps_its_volume_in_the_check(gambol):
    result = weigh(gambol, str(ROOT / "tests/textbook/meshes/housing.msh"), verify=1)
    assert result.reaction_force_z_error < 1e-8 * result.reaction_force_z
