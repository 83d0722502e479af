"""Finds the separate bodies among a motion's triangles, and colours them."""

from dataclasses import dataclass, replace

import numpy as np
from matplotlib.colors import to_rgb

from ._motion import Motion
from ._obstacles import Obstacles, Solid
from ._result import Array, spread
from ._style import colour

MOST_PROBES = 200
SLANT = np.array([0.4, 0.2, 0.9])  # A body fades along this, which is no likely axis of spin.


@dataclass
class Bodies:
    of_cell: Array  # The number of each triangle's body.
    probes: list[Array]  # Some nodes of each body, which are there from the first frame.
    is_closed: Array  # Per triangle: whether it can be seen from its outer side alone.
    is_hidden: Array  # Per triangle: whether it lines a cavity.

    def centres(self, nodes: Array) -> Array:
        """From nodes on (..., node, axis), this gives (..., body, axis)."""
        return np.stack([nodes[..., probes, :].mean(axis=-2) for probes in self.probes], axis=-2)


def connect(triangles: Array, nnodes: int) -> Array:
    """For each node, the least node that triangles join it to."""
    roots = np.arange(nnodes)
    while (roots[triangles] != (least := roots[triangles].min(axis=1)[:, None])).any():
        np.minimum.at(roots, roots[triangles], least)
        while (roots != roots[roots]).any():
            roots = roots[roots]
    return roots


def split_off_support(motion: Motion) -> Motion:
    """Without a scene there is one body. A separate surface that never moves is its support."""
    if motion.obstacles or not motion.exists.all():
        return motion
    parts = connect(motion.triangles, motion.nodes.shape[1])
    is_still = ~np.isin(parts, parts[(motion.nodes != motion.nodes[0]).any(axis=(0, 2))])
    cells = is_still[motion.triangles[:, 0]]
    if cells.all() or not cells.any():
        return motion
    support = Solid(np.zeros((motion.times.size, 3)), motion.nodes[0][motion.triangles[cells]])
    return replace(
        motion,
        nodes=np.where(is_still[:, None], np.nan, motion.nodes),
        triangles=motion.triangles[~cells],
        exists=motion.exists[:, ~cells],
        obstacles=Obstacles([], [support]),
    )


def find_bodies(motion: Motion) -> Bodies:
    """A body is a connected surface. The pieces that break off it remain its own."""
    triangles, first = motion.triangles, motion.nodes[0]
    present = np.flatnonzero(np.isfinite(first).all(axis=1))
    nnodes = len(first)
    parts = connect(triangles, nnodes)[triangles[:, 0]]

    # A surface is closed if each edge occurs in both directions, and it never tears.
    starts, ends = triangles.astype(np.int64), np.roll(triangles, -1, axis=1).astype(np.int64)
    is_paired = np.isin(ends * nnodes + starts, starts * nnodes + ends).all(axis=1)
    is_closed = ~np.isin(parts, parts[~(is_paired & motion.exists.all(axis=0))])
    corners = np.nan_to_num(first[triangles] - first[parts][:, None])
    volumes = np.bincount(parts, np.linalg.det(corners), nnodes)[parts]
    is_hidden = is_closed & (volumes < 0) & (volumes[is_closed] > 0).any()

    roots = np.unique(parts[motion.exists[0] & ~is_hidden])
    of_cell = np.searchsorted(roots, parts) % max(roots.size, 1)
    members = [np.unique(triangles[motion.exists[0] & (parts == root)]) for root in roots]
    probes = [nodes[spread(nodes.size, MOST_PROBES)] for nodes in members or [present]]
    for part in np.setdiff1d(parts, roots).tolist() if roots.size > 1 else []:
        born = motion.nodes[np.isfinite(motion.nodes[:, part, 0]).argmax()]
        gaps = [np.linalg.norm(born[nodes] - born[part], axis=1).min() for nodes in members]
        of_cell[parts == part] = np.argmin(gaps)
    return Bodies(of_cell, probes, is_closed & (volumes > 0), is_hidden)


def tints(corners: Array) -> Array:
    """From 0 to 1 for each triangle of a body: eight patches on a sphere, and else a gradient."""
    arms = corners - (corners.min(axis=(0, 1)) + corners.max(axis=(0, 1))) / 2
    radii = np.linalg.norm(arms, axis=2)
    if len(arms) > 100 and np.ptp(radii) < 0.1 * radii.max():
        # The patches follow the mesh's own rings and meridians, whose pole has the most triangles.
        points, counts = np.unique(corners.reshape(-1, 3), axis=0, return_counts=True)
        middle = points.mean(axis=0)
        pole, other = points[counts.argmax()] - middle, points[counts.argmin()] - middle
        axes = np.array([pole, np.cross(pole, other), np.cross(pole, np.cross(pole, other))])
        return np.asarray(((corners.mean(axis=1) - middle) @ axes.T).prod(axis=1) > 0, float)
    if len(arms) <= 12:  # Each pair of a box's faces gets one tint.
        normals = np.cross(arms[:, 1] - arms[:, 0], arms[:, 2] - arms[:, 0])
        slants = abs(normals @ SLANT) / np.linalg.norm(normals, axis=1).clip(1e-300)
        ranks = np.unique(slants.round(6), return_inverse=True)[1]
        return np.asarray(ranks / max(ranks.max(), 1))
    level = arms.mean(axis=1) @ SLANT
    return np.asarray((level - level.min()) / (np.ptp(level) or 1))


def paint(motion: Motion, bodies: Bodies, first_colour: int) -> Array:
    """A colour for each triangle. It moves with the material, so that turning can be seen."""
    born = np.isfinite(motion.nodes[:, :, 2]).argmax(axis=0)
    corners = np.nan_to_num(motion.nodes[born, np.arange(born.size)])[motion.triangles]
    colours = np.zeros((len(corners), 3))
    for body in np.unique(bodies.of_cell):
        own, ink = bodies.of_cell == body, np.array(to_rgb(colour(first_colour + body)))
        colours[own] = ink + 0.5 * tints(corners[own])[:, None] * (1 - ink)
    return colours
