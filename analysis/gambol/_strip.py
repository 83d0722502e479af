"""Shows one case's motion as a still strip of frames."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from ._errors import InputError
from ._labels import annotate, inches_of, time_labels
from ._motion import find_motion
from ._options import Size, drawing, options
from ._result import Array, check_layout, select_case
from ._scene import Scene, View
from ._scenery import PATHS
from ._sheet import new_figure
from ._style import relative, small_print

FRAMES = 9
NARROWEST = 1.0  # A frame needs so many inches for its time, under the default font.


def strip(
    result: xr.Dataset,
    case: int | None = None,
    *,
    show: Literal["both", "body", "relaxed"] = "both",
    trust: bool = False,
    frames: int | None = None,
    color: str | None = None,
    view: View | None = None,
    labels: Mapping[str, str] | None = None,
    title: str | None = None,
    caption: bool = True,
    size: Size | None = None,
    mathtext: bool = False,
) -> Figure:
    """Draws frames of a case, by default the first.

    A body that travels is drawn along its path, and otherwise side by side at even times. Its
    relaxed shape, if that changes, is a second row; `show` picks one. The other options, and
    replays, are those of `animate`.
    """
    if show not in ("both", "body", "relaxed"):
        raise InputError(f"show is 'both', 'body' or 'relaxed', not '{show}'")
    check_layout(result)
    chosen = select_case(result, case)
    if frames is not None and not 1 <= frames <= 100:
        raise InputError(f"a strip has 1 to 100 frames, not {frames}")
    with drawing(chosen, labels, title, caption, size, mathtext):
        motion = find_motion(chosen, trust)
        scenes = [] if show == "relaxed" else [Scene(motion, color, view)]
        if show != "body" and motion.relaxed is not None:
            scenes.append(Scene(motion, color, view, relaxed=True))
        if not scenes:
            raise InputError("the case has no relaxed shape that changes")
        figure = draw_strip(scenes, frames or FRAMES)
        annotate(figure, chosen, [" ".join(scene.key() for scene in scenes)])
    return figure


def draw_strip(scenes: list[Scene], most: int) -> Figure:
    chosen, scale, times = options.get(), relative("font.size"), scenes[0].motion.times
    travelling = travels(scenes[0])
    frames = spaced_by_distance(scenes[0], most) if travelling else evenly_spaced(times, most)
    stamps = time_labels(times[frames])
    # Rows of separate frames share one scale, so that their shapes can be compared.
    separate = scenes[1:] if travelling else scenes
    cell_width = max((scene.width for scene in separate), default=1)
    inches = 1.4 if separate and cell_width < 2 * separate[0].size else 2.6  # for each frame
    width = chosen.width or (9 if travelling else float(np.clip(inches * frames.size, 5, 12.6)))
    most_columns = max(1, int(width / max(NARROWEST * scale, 0 if chosen.width else inches - 0.01)))
    nrows = -(-frames.size // most_columns)
    ncolumns = -(-frames.size // nrows)
    heights = [
        nrows * (min(width * scene.height / cell_width / ncolumns, 3) + 0.3 * scale)
        if scene in separate
        else min(width * scene.height / scene.width, 3) + 0.3 * scale
        for scene in scenes
    ]
    height = chosen.height if chosen.is_size_given else None
    figure = new_figure(width, height or max(sum(heights) + 0.2, 1.5))
    for scene, row in zip(scenes, figure.add_gridspec(len(scenes), 1, height_ratios=heights)):
        if scene not in separate:
            draw_along_path(figure.add_subplot(row), scene, frames, stamps)
            continue
        for cell, frame, stamp in zip(row.subgridspec(nrows, ncolumns), frames, stamps):
            ax = figure.add_subplot(cell)
            scene.stage(ax)
            scene.draw(ax, frame)
            ax.set_xlim((scene.low[0] + scene.high[0] + np.array([-1, 1]) * cell_width) / 2)
            ax.set_title(stamp, y=1, **small_print())
    if scenes[0].field is not None:
        add_colour_bar(figure, scenes[0])
    return figure


def add_colour_bar(figure: Figure, scene: Scene) -> None:
    """In a margin at the right, which the frames leave free."""
    width, height = figure.get_size_inches()
    share = min(1.1 * relative("font.size") / width, 0.4)
    figure.get_layout_engine().set(rect=(0, 0, 1 - share, 1))

    def between_heading_and_caption(*_: object) -> Bbox:
        ends = [0.1, 0.3]  # In inches, below and above.
        for text in figure.texts:
            side = int(text.get_position()[1] > 0.5)
            ends[side] += inches_of(text.get_text(), text.get_fontsize())
        low, high = np.array(ends) / figure.get_figheight()
        return Bbox.from_bounds(1 - 0.9 * share, low, 0.12 / width, max(1 - low - high, 0.1))

    bar = figure.axes[0].inset_axes((0, 0, 1, 1))
    bar.set_axes_locator(between_heading_and_caption)
    bar.set_in_layout(False)
    scene.add_colour_bar(bar, 0.9 * height)


def draw_along_path(ax: Axes, scene: Scene, frames: Array, stamps: list[str]) -> None:
    scene.stage(ax)
    scene.surroundings(ax, 0, list(frames))
    # On a steep path, each time goes to the side where the path falls away.
    across, up = np.diff(scene.project(scene.motion.centres[frames[[0, -1]]]), axis=0)[0]
    side = "center" if abs(up) < 0.4 * abs(across) else "left" if up * across < 0 else "right"
    for frame, stamp in zip(frames, stamps):
        scene.body(ax, frame)
        outline = scene.project(scene.nodes[frame])
        above = np.nanmean(outline[:, 0]), np.nanmax(outline[:, 1]) + 0.05 * scene.size
        ax.text(*above, stamp, ha=side, zorder=PATHS, **small_print())
    scene.path(ax, scene.motion.times.size - 1)


def travels(scene: Scene) -> bool:
    """Whether one picture can hold all the frames: one body goes far, past obstacles at rest."""
    reach = np.ptp(scene.project(scene.motion.centres)[:, 0])
    is_alone = scene.is_single and not scene.relaxed and scene.obstacles.are_still()
    return bool(is_alone and reach > 2 * scene.size)


def spaced_by_distance(scene: Scene, most: int) -> Array:
    """Frames from left to right, about a body apart so that none hides another."""
    across = scene.project(scene.motion.centres)[:, 0]
    count = min(most, max(3, int(np.ptp(across) / (1.1 * scene.size) + 1)))
    frames = evenly_spaced(across, count)
    frames[abs(across[frames] - across[0]).argmin()] = 0  # always show the start
    return frames


def evenly_spaced(values: Array, count: int) -> Array:
    """Indices of the values nearest to even steps from the least to the greatest, each once."""
    even = np.linspace(values.min(), values.max(), count)
    return np.array(list(dict.fromkeys(abs(values[:, None] - even).argmin(axis=0))))
