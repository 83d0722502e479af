"""The obstacles of a scene, as the frames of a result hold them."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from ._result import Array

SPHERE_RINGS = 24
MOST_FACETS = 6000  # Cutting a mesh's triangles stops at this many.


@dataclass
class Plane:
    centres: Array  # (time, axis)
    normal: Array  # It points to the bodies' side.

    def height(self, points: Array, frame: int) -> Array:
        return np.asarray((points - self.centres[frame]) @ self.normal)

    def axes(self) -> Array:
        """Two directions in the plane, the first of which is level."""
        level = np.cross([0, 0, 1], self.normal)
        level = level / np.linalg.norm(level) if level.any() else np.array([1.0, 0, 0])
        return np.array([level, np.cross(self.normal, level)])


@dataclass
class Solid:
    """A sphere or a mesh."""

    centres: Array  # (time, axis)
    facets: Array  # (facet, corner, axis), from the centre
    is_sphere: bool = False


@dataclass
class Obstacles:
    planes: list[Plane]
    solids: list[Solid]

    def are_still(self) -> bool:
        tracks = [each.centres for each in self.planes] + [each.centres for each in self.solids]
        return not any(np.ptp(track, axis=0).any() for track in tracks)


def read_obstacles(case: xr.Dataset, frames: Array) -> Obstacles | None:
    names = [f"scene_obstacle_{name}" for name in ("center", "normal", "radius", "triangles")]
    if any(name not in case or "scene_obstacle" not in case[name].dims for name in names):
        return None
    centres, normals, radii, counts = (case[name].values for name in names)
    centres = centres.reshape(-1, radii.size, 3)[frames]
    offsets = np.asarray(case.get("scene_obstacle_offset", [])).reshape(-1, 3, 3)
    obstacles = Obstacles([], [])
    for k, facets in enumerate(np.split(offsets, np.cumsum(counts, dtype=int))[:-1]):
        if np.isfinite(normals[k]).all():
            obstacles.planes.append(Plane(centres[:, k], normals[k]))
        elif np.isfinite(radii[k]):
            obstacles.solids.append(Solid(centres[:, k], radii[k] * unit_sphere(), True))
        elif facets.size:
            obstacles.solids.append(Solid(centres[:, k], facets))
    return obstacles


def unit_sphere() -> Array:
    polar = np.linspace(0, np.pi, SPHERE_RINGS + 1)[:, None]
    azimuth = np.linspace(0, 2 * np.pi, 2 * SPHERE_RINGS + 1)
    parts = np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)
    grid = np.stack(np.broadcast_arrays(*parts), axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    halves = np.stack([a, b, c], axis=2)[:-1], np.stack([a, c, d], axis=2)[1:]
    return np.reshape(np.concatenate(halves), (-1, 3, 3))


def cut_finer(facets: Array, length: float) -> Array:
    """Halves triangles across their longest edges, since only small ones can be sorted by depth."""
    while True:
        edges = np.linalg.norm(facets - np.roll(facets, -1, axis=1), axis=2)
        long = edges.max(axis=1) > length
        if not long.any() or len(facets) + long.sum() > MOST_FACETS:
            return facets
        order = (edges[long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(facets[long], order[:, :, None], axis=1).transpose(1, 0, 2)
        halves = [
            np.stack(corners, axis=1) for corners in ((a, (a + b) / 2, c), ((a + b) / 2, b, c))
        ]
        facets = np.concatenate([facets[~long], *halves])


def clip(polygon: Array, heights: Array) -> Array:
    """The part of a convex polygon where a linear function, given at its corners, is positive."""
    kept = []
    for a, b, here, there in zip(polygon, np.roll(polygon, -1, 0), heights, np.roll(heights, -1)):
        if here >= 0:
            kept.append(a)
        if here * there < 0:
            kept.append(a + here / (here - there) * (b - a))
    return np.array(kept).reshape(-1, 3)
