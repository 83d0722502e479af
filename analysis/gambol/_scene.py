"""Draws a motion in 3-D, by orthographic projection onto plain Axes.

Matplotlib's own 3-D axes are several times slower, and cannot fit a long, low scene.
"""

import numpy as np
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from ._bodies import find_bodies, paint, split_off_support
from ._errors import InputError, hint
from ._labels import digits_to_tell, label, readable, reword, typeset, units
from ._marks import colour_scale
from ._motion import Motion
from ._obstacles import Obstacles
from ._result import Array
from ._scenery import BODIES, PATHS, SOLIDS, Scenery, facing_normals, floor_under
from ._style import colour, dot, powers_of_ten, stroke

View = tuple[float, float]  # The camera's turn from looking along y, and its tilt, in degrees.

SIDE_VIEW, ROOM_VIEW = (12, 14), (22, 20)  # The second shows more of walls and meshes.
LIGHT = np.array([-0.35, 0.5, 0.79])  # in the camera's axes
VEIL = 0.45  # The opacity of a sphere or mesh in front of a body.


class Scene:
    """A fixed view of all of a motion: the bodies among their obstacles, or the relaxed shape."""

    def __init__(
        self, motion: Motion, color: str | None, view: View | None, relaxed: bool = False
    ) -> None:
        motion = split_off_support(motion)
        self.motion, self.relaxed, self.bodies = motion, relaxed, find_bodies(motion)
        self.nodes = motion.relaxed if relaxed and motion.relaxed is not None else motion.nodes
        self.is_single = len(self.bodies.probes) == 1
        sizes = [np.ptp(self.nodes[0, probes], axis=0).max() for probes in self.bodies.probes]
        self.size = float(np.median(sizes)) or 1.0
        self.obstacles = motion.obstacles or floor_under(motion.nodes, self.size)
        self.camera = camera(view or self.usual_view())
        shown = Obstacles([], []) if relaxed else self.obstacles
        self.scenery = Scenery(shown, self.nodes, self.size, self.camera)

        seen = self.project(self.nodes).reshape(-1, 2)
        if self.scenery.planes or self.scenery.solids:
            seen = np.vstack([seen, self.project(self.scenery.landmarks())])
        low, high = np.nanmin(seen, axis=0), np.nanmax(seen, axis=0)
        margin = max(0.04 * self.size, 0.01 * np.max(high - low))
        self.low, self.high = low - margin, high + margin
        self.width, self.height = self.high - self.low

        self.field = None if relaxed else self.choose_field(color)
        self.colours = paint(motion, self.bodies, int(relaxed))
        if self.field is not None:
            self.scale = colour_scale(self.field.values, logarithmic=False)

    def usual_view(self) -> View:
        """Across the direction in which the bodies travel or are spread."""
        centres = self.motion.centres if self.is_single else self.bodies.centres(self.motion.nodes)
        travel = np.ptp(centres.reshape(-1, 3), axis=0)
        is_room = len(self.obstacles.planes) > 2 or self.obstacles.solids
        turn, tilt = ROOM_VIEW if is_room else SIDE_VIEW
        return turn + 90 * (travel[1] > 2 * travel[0] + 1e-3 * abs(centres).max()), tilt

    def choose_field(self, name: str | None) -> xr.DataArray | None:
        """By default the first that varies, unless there are several bodies to tell apart."""
        fields = self.motion.fields
        if name is None:
            varying = (field for field in fields.values() if field.max() > field.min())
            return next(varying, None) if self.is_single else None
        name = name.removeprefix("node_")
        if name not in [*fields, "body"]:
            raise InputError(f"the frames have no field '{name}'. {hint(name, ['body', *fields])}")
        return fields.get(name)

    def project(self, points: Array) -> Array:
        return self.scenery.project(points)

    def stage(self, ax: Axes) -> None:
        ax.set(xlim=(self.low[0], self.high[0]), ylim=(self.low[1], self.high[1]), aspect="equal")
        ax.set_axis_off()

    def add_colour_bar(self, bar: Axes, inches: float) -> None:
        """`inches` is the room that its label has."""
        assert self.field is not None
        bar.figure.colorbar(self.scale, cax=bar, label=label(self.field))
        bar.ticklabel_format(axis="y", **powers_of_ten((-2, 4)))
        bar.yaxis.set_offset_position("left")
        reword(bar.yaxis.label, inches)

    def key(self) -> str:
        if self.relaxed:
            return "Frames without a support show the relaxed shape."
        notes = ["Red: the centre."] if self.is_single else []
        notes += [typeset(f"Grid: {self.scenery.grid_step:g} m.")] if self.scenery.planes else []
        if self.field is not None:
            low, high = float(self.field.min()), float(self.field.max())
            digits = digits_to_tell(xr.DataArray([low, high]), 3)
            span = typeset(f"{low:.{digits}g} to {high:.{digits}g} ") + units(self.field)
            notes.insert(0, f"Colours: {readable(self.field.name)}, {span.strip()}.")
        return " ".join(notes)

    def draw(self, ax: Axes, frame: int) -> list[Artist]:
        """Draws one frame, and returns it from back to front."""
        artists = self.surroundings(ax, frame, [frame]) + self.body(ax, frame)
        return sorted(artists + self.path(ax, frame), key=Artist.get_zorder)

    def seen_from(self, direction: Array, frame: int) -> tuple[Array, Array]:
        """The triangles that may show, as their numbers and their corners."""
        cells = np.flatnonzero(self.motion.exists[frame] & ~self.bodies.is_hidden)
        corners = self.nodes[frame][self.motion.triangles[cells]]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        shows = ~self.bodies.is_closed[cells] | (normals @ direction > 0)
        return cells[shows], corners[shows]

    def surroundings(self, ax: Axes, frame: int, shadowed: list[int]) -> list[Artist]:
        """The obstacles at one frame, with the bodies' shadows at any number."""
        floors = (plane.normal for plane in self.scenery.planes)
        up = max(floors, key=lambda normal: float(normal[2]), default=np.array([0, 0, 1]))
        casting = np.concatenate([self.seen_from(up, each)[1] for each in shadowed])
        artists = self.scenery.draw_planes(ax, frame, casting)
        facets, colours = self.scenery.all_facets(frame)
        return [*artists, self.add_faces(ax, facets, colours, SOLIDS)] if facets.size else artists

    def body(self, ax: Axes, frame: int) -> list[Artist]:
        if not self.motion.triangles.size:  # A chain of springs has nodes alone.
            x, y = self.project(self.nodes[frame]).T
            return [ax.scatter(x, y, dot(4) ** 2, colour(0), zorder=BODIES)]
        cells, corners = self.seen_from(self.camera[2], frame)
        colours = self.colours[cells]
        if self.field is not None:
            values = self.field.values[frame][self.motion.triangles[cells]].mean(axis=1)
            colours = self.scale.to_rgba(values)[:, :3]
        facets, stone = self.scenery.all_facets(frame)
        if facets.size:
            veil = self.scenery.may_hide(facets, [self.nodes[frame, k] for k in self.bodies.probes])
            corners, colours = np.vstack([corners, facets[veil]]), np.vstack([colours, stone[veil]])
        return [self.add_faces(ax, corners, colours, BODIES, len(corners) - len(cells))]

    def add_faces(
        self, ax: Axes, corners: Array, colours: Array, layer: int, nveiled: int = 0
    ) -> Artist:
        """Lights triangles, and paints them from far to near. The last few are translucent."""
        normals = facing_normals(corners, self.camera[2]) @ self.camera.T
        light = 0.62 + 0.38 * np.clip(normals @ LIGHT, 0, 1)
        is_solid = np.arange(len(corners)) < len(corners) - nveiled
        depths = corners.mean(axis=1) @ self.camera[2]
        if nveiled and is_solid.any():  # Where the two touch, the body wins.
            depths[~is_solid] -= 0.7 * np.median(np.ptp(corners[is_solid] @ self.camera[2], axis=1))
        order = np.argsort(depths)
        rgba = np.column_stack([colours * light[:, None], np.where(is_solid, 1, VEIL)])[order]
        # Edges in the faces' colours close the seams that antialiasing leaves.
        style = {"linewidths": 0.5 * is_solid[order] if nveiled else 0.5}
        faces = PolyCollection(self.project(corners[order]), color=rgba, zorder=layer, **style)
        return ax.add_collection(faces, autolim=False)

    def path(self, ax: Axes, frame: int) -> list[Artist]:
        """The centre's path up to a frame."""
        if self.relaxed or not self.is_single:
            return []
        x, y = self.project(self.motion.centres[: frame + 1]).T
        style = {"lw": stroke(1.2), "ms": dot(3), "markevery": [-1], "zorder": PATHS}
        return list(ax.plot(x, y, "-o", color="crimson", **style))


def camera(view: View) -> Array:
    """Rows: right, up, and towards the viewer."""
    if len(view) != 2 or not (np.isfinite(view[0]) and abs(view[1]) <= 90):
        raise InputError("a view is a turn and a tilt in degrees, the tilt between -90 and 90")
    turn, tilt = np.radians(view)
    right = np.array([np.cos(turn), np.sin(turn), 0])
    towards = np.array([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)])
    return np.array([right, np.cross(towards, right), towards])
