"""Meshes made for the tests."""

import itertools
import struct

import numpy as np

CUBE_VERTICES = np.array([[x, y, z] for x in (0.0, 1.0) for y in (0.0, 1.0) for z in (0.0, 1.0)])
CUBE_QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
CUBE_TRIANGLES = [t for a, b, c, d in CUBE_QUADS for t in ((a, b, c), (a, c, d))]


def sphere(rings, around):
    """Radius 1, with 2 * rings * around triangles."""
    polar = np.repeat(np.pi * np.arange(1, rings + 1) / (rings + 1), around)
    azimuth = np.tile(2 * np.pi * np.arange(around) / around, rings)
    ring = np.sin(polar)
    points = np.c_[ring * np.cos(azimuth), ring * np.sin(azimuth), -np.cos(polar)]
    south = rings * around
    faces = []
    for v in range(south):
        east = v - v % around + (v + 1) % around
        faces.append((v, east, east + around if east + around < south else south + 1))
        faces.append((east, v, v - around if v >= around else south))
    return np.vstack([points, [0, 0, -1], [0, 0, 1]]), faces


def lattice_tetrahedra(nodes, n):
    """Six to each cell of n x n x n nodes."""
    firsts = np.arange(n**3).reshape(n, n, n)[:-1, :-1, :-1].reshape(-1, 1, 1)
    walks = [np.cumsum([0, *order]) for order in itertools.permutations([n * n, n, 1])]
    cells = (firsts + walks).reshape(-1, 4)
    inverted = np.linalg.det(nodes[cells[:, 1:]] - nodes[cells[:, :1]]) < 0
    cells[inverted] = cells[inverted][:, [0, 1, 3, 2]]
    return cells


def stl_text(vertices, faces):
    facets = "".join(
        "facet normal 0 0 0\n outer loop\n"
        + "".join("  vertex {:.9e} {:.9e} {:.9e}\n".format(*vertices[i]) for i in face)
        + " endloop\nendfacet\n"
        for face in faces
    )
    return f"solid body\n{facets}endsolid body\n"


def stl_binary(vertices, faces):
    facets = (struct.pack("<12fH", 0, 0, 0, *vertices[list(face)].ravel(), 0) for face in faces)
    return b"solid, though binary".ljust(80) + struct.pack("<I", len(faces)) + b"".join(facets)
