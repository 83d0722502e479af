"""Draws a scene's obstacles so that they never hide its bodies.

The bodies are always on the side of a plane that its normal points to. So a plane that faces the
camera is behind them all, and any other is in front, and is drawn as glass. Spheres and meshes are
drawn solid behind the bodies, and again as a veil where they may be in front.
"""

import itertools

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgb, to_rgba
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator

from ._obstacles import Obstacles, Plane, Solid, clip, cut_finer
from ._result import Array
from ._style import faded, stroke

STONE = "#8a7d62"
FARTHEST = 10  # A plane is left out if it stays so many times the bodies' range away from them.
REACH = 1.5  # The view takes in spheres and meshes up to so many times that range away.
MOST_SHADOWS = 8000  # triangles
PLANES, SHADOWS, SOLIDS, BODIES, GLASS, PATHS = range(6)  # The layers, from back to front.


def box_corners(points: Array) -> Array:
    """From (time, point, axis), the corners of the box round them at each time."""
    ends = np.stack([np.nanmin(points, axis=1), np.nanmax(points, axis=1)], axis=1)
    return np.asarray(ends[:, list(itertools.product((0, 1), repeat=3)), [0, 1, 2]])


def rectangle(points: Array, size: float, extent: float) -> Array:
    """Two corners of a rectangle round points of a plane. Under a long fall it is not left tiny."""
    low, high = points.min(axis=0), points.max(axis=0)
    margin = max(0.12 * size, 0.03 * extent, (0.9 * extent - np.max(high - low)) / 2)
    return np.array([low - margin, high + margin])


class Scenery:
    def __init__(self, obstacles: Obstacles, nodes: Array, size: float, camera: Array) -> None:
        """`size` is that of one body."""
        self.camera, self.size = camera, size
        boxes = box_corners(nodes)
        low, high = boxes.min(axis=(0, 1)), boxes.max(axis=(0, 1))
        extent = max(np.max(high - low), size)
        self.planes = [
            plane
            for plane in obstacles.planes
            if ((boxes - plane.centres[:, None]) @ plane.normal).min() < FARTHEST * extent
        ]
        self.solids = [self.prepare(solid) for solid in obstacles.solids]
        # The room holds the bodies, the nearby parts of the solids, and their feet on the planes.
        room = [boxes.reshape(-1, 3)]
        for solid in self.solids:
            for frame in {0, *solid.centres.argmin(axis=0), *solid.centres.argmax(axis=0)}:
                points = self.facets(solid, frame).reshape(-1, 3)
                is_near = (low - REACH * extent < points) & (points < high + REACH * extent)
                room.append(points[is_near.all(axis=1)])
        self.contents = np.concatenate(room)
        for plane in self.planes:
            heights = (boxes - plane.centres[:, None]) @ plane.normal
            room.append((boxes - heights[..., None] * plane.normal).reshape(-1, 3))
        self.spans = [
            rectangle(np.concatenate(room) @ k.axes().T, size, extent) for k in self.planes
        ]
        ticks = MaxNLocator(3, steps=[1, 2, 5]).tick_values(0, max(size, extent / 6))
        self.grid_step = float(ticks[1] - ticks[0])

    def prepare(self, solid: Solid) -> Solid:
        """The far half of a sphere is never seen."""
        is_near = solid.facets.mean(axis=1) @ self.camera[2] > -0.1 * abs(solid.facets).max()
        facets = solid.facets[is_near] if solid.is_sphere else solid.facets
        return Solid(solid.centres, cut_finer(facets, self.size / 2))

    def project(self, points: Array) -> Array:
        return np.asarray(points @ self.camera[:2].T)

    def outline(self, index: int, frame: int) -> Array:
        """The corners of what is shown of a plane: a rectangle, cut off by the other planes."""
        plane, ((u0, v0), (u1, v1)) = self.planes[index], self.spans[index]
        polygon = np.array([[u0, v0], [u1, v0], [u1, v1], [u0, v1]]) @ plane.axes()
        polygon += (plane.centres[frame] @ plane.normal) * plane.normal
        for other in self.planes:
            if other is not plane:
                polygon = clip(polygon, other.height(polygon, frame) + 1e-6 * self.size)
        return np.asarray(polygon)

    def landmarks(self) -> Array:
        """Points that the view must hold."""
        outlines = [
            self.outline(index, int(frame))
            for index, plane in enumerate(self.planes)
            for along in [plane.centres @ plane.normal]
            for frame in (along.argmin(), along.argmax())
        ]
        return np.concatenate([self.contents, *outlines])

    def facets(self, solid: Solid, frame: int) -> Array:
        """Those that are not buried behind a plane."""
        facets = solid.facets + solid.centres[frame]
        for plane in self.planes:
            facets = facets[plane.height(facets.mean(axis=1), frame) >= -1e-6 * self.size]
        return np.asarray(facets)

    def grid(self, index: int, frame: int) -> list[Array]:
        """It moves with the plane, so that a plane that slides along itself is seen to."""
        plane, span = self.planes[index], self.spans[index]
        centre, axes = plane.centres[frame], plane.axes()
        lines = []
        for axis in (0, 1):
            low, high = (span[:, axis] - centre @ axes[axis]) / self.grid_step
            for mark in np.arange(np.ceil(low), high):
                ends = span - centre @ axes.T
                ends[:, axis] = mark * self.grid_step
                lines.append(self.project(centre + ends @ axes))
        return lines

    def draw_planes(self, ax: Axes, frame: int, casting: Array) -> list[Artist]:
        """`casting` are the corners of the triangles that cast shadows on the floors."""
        artists: list[Artist] = []
        for index, plane in enumerate(self.planes):
            corners = self.project(self.outline(index, frame))
            if len(corners) < 3:
                continue
            edge = {"edgecolor": faded(STONE, 0.6), "linewidth": stroke(0.7)}
            if plane.normal @ self.camera[2] <= 0:
                glass = Polygon(corners, facecolor=to_rgba(STONE, 0.07), zorder=GLASS, **edge)
                artists.append(ax.add_patch(glass))
                continue
            tone = faded(STONE, 0.16 + 0.1 * abs(plane.normal[0]) - 0.06 * abs(plane.normal[1]))
            patch = ax.add_patch(Polygon(corners, facecolor=tone, zorder=PLANES, **edge))
            style = {
                "colors": faded(STONE, 0.38),
                "linewidths": stroke(0.6),
                "zorder": PLANES + 0.5,
            }
            layers = [LineCollection(self.grid(index, frame), **style)]
            if plane.normal[2] > 0.5 and len(casting) <= MOST_SHADOWS:
                feet: Array = casting - plane.height(casting, frame)[..., None] * plane.normal
                style = {"color": faded(STONE, 0.5), "linewidths": 0.5, "zorder": SHADOWS}
                layers.append(PolyCollection(self.project(feet), **style))
            for layer in layers:
                ax.add_collection(layer, autolim=False).set_clip_path(patch)
            artists += [patch, *layers]
        return artists

    def all_facets(self, frame: int) -> tuple[Array, Array]:
        """Of the solids, with their colours."""
        parts = [self.facets(solid, frame) for solid in self.solids]
        facets = np.concatenate([np.empty((0, 3, 3)), *parts])
        return facets, np.tile(to_rgb(faded(STONE, 0.35)), (len(facets), 1))

    def may_hide(self, facets: Array, probes: list[Array]) -> Array:
        """Whether some node of the body nearest to a facet lies beyond the facet's plane."""
        middles = facets.mean(axis=1)
        normals = facing_normals(facets, self.camera[2])
        centres = np.array([nodes.mean(axis=0) for nodes in probes])
        nearest = np.linalg.norm(middles[:, None] - centres, axis=2).argmin(axis=1)
        lowest = np.zeros(len(facets))
        for body in np.unique(nearest):
            lowest[nearest == body] = (normals[nearest == body] @ probes[body].T).min(axis=1)
        return np.asarray(lowest - (normals * middles).sum(axis=1) < -0.05 * self.size)


def facing_normals(corners: Array, towards: Array) -> Array:
    """The unit normals of triangles, on the side that is seen from a direction."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals *= np.sign(normals @ towards)[:, None]
    return np.asarray(normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300))


def floor_under(nodes: Array, size: float) -> Obstacles:
    """Without a scene, the support is the plane z = 0, unless the body lies across that."""
    is_above = np.nanmin(nodes[..., 2]) > -0.1 * size
    return Obstacles([Plane(np.zeros((len(nodes), 3)), np.array([0.0, 0, 1]))] * int(is_above), [])
