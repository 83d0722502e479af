"""Shows one case's motion as a film."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import xarray as xr
from matplotlib import rcParams
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from ._encode import Render, write_gif, write_mp4
from ._errors import InputError
from ._files import check_replaceable, check_suffix, replacing
from ._labels import heading, inches_of, make_verbatim, outcome, time_labels, wrap
from ._motion import find_motion, strides
from ._options import Size, drawing, options
from ._result import Array, check_layout, select_case
from ._scene import Scene, View
from ._style import is_styled, preferred, relative, small_print
from ._trace import tracer

TRACED_FRAMES = 120
MARGIN = 0.08  # inches
FILM_SECONDS = 6  # aimed at, within 5 to 50 frames a second


def animate(
    result: xr.Dataset,
    path: str | os.PathLike[str],
    case: int | None = None,
    *,
    outputs: str | Sequence[str] | None = None,
    against: str | None = None,
    trust: bool = False,
    frames: int | None = None,
    color: str | None = None,
    view: View | None = None,
    labels: Mapping[str, str] | None = None,
    title: str | None = None,
    caption: bool = True,
    size: Size | None = None,
    mathtext: bool = False,
) -> None:
    """Writes a GIF or an MP4 of a case, by default the first, with a frame for each time.

    A case without stored frames is solved again for them. If that would run a command,
    plug-in or routine that the result names, it needs `trust=True`.

    `frames` limits their number. `color` names a field on the nodes, or is "body". `view` is the
    camera's turn and tilt in degrees. With `outputs`, the film traces those series instead of
    showing the bodies. The other options are those of `plot`.
    """
    path = Path(path)
    check_suffix(path, [".gif", ".mp4"])
    is_gif = path.suffix.lower() == ".gif"
    if not is_gif and not shutil.which("ffmpeg"):
        raise InputError("an MP4 needs ffmpeg, which is not on PATH; install it, or write a .gif")
    check_replaceable(path)
    check_layout(result)
    chosen = select_case(result, case)
    if frames is not None and frames < 1:
        raise InputError(f"the number of frames must be 1 or more, not {frames}")
    if against and not outputs:
        raise InputError(f"name the series to trace against '{against}', with --show")
    with drawing(chosen, labels, title, caption, size, mathtext):
        if outputs:
            times = strides(chosen.sizes.get("time", 1), frames or TRACED_FRAMES)
            names = [outputs] if isinstance(outputs, str) else outputs
            render, count, colours = tracer(chosen, names, against, times), times.size, 63
        else:
            motion = find_motion(chosen, trust, frames)
            shapes = [False] if motion.relaxed is None else [False, True]
            scenes = [Scene(motion, color, view, relaxed) for relaxed in shapes]
            render, count = renderer(chosen, scenes), motion.times.size
            colours = 63 if scenes[0].is_single and scenes[0].field is None else 127
    milliseconds = 10 * int(np.clip(round(100 * FILM_SECONDS / count), 2, 20))
    with replacing(path) as draft:
        if is_gif:
            write_gif(draft, render, count, milliseconds, colours)
        else:
            write_mp4(draft, render, count, milliseconds)


def lay_out(case: xr.Dataset, scenes: list[Scene]) -> tuple[Figure, Text]:
    """The film's figure, whose first axes are the scenes', and its clock. Lengths are in inches."""
    chosen, scale, small = options.get(), relative("font.size"), small_print()
    widths, tallest = [scene.width for scene in scenes], max(scene.height for scene in scenes)
    bar = 1.1 * scale * (scenes[0].field is not None)
    width = chosen.width or round(np.clip(3.2 * sum(widths) / tallest + bar, 6, 7.2), 1)
    large = preferred("figure.titlesize", 11 * scale)
    title, *slices = heading(case)
    title = wrap(title, width - 1.3 * scale, large)
    place = wrap("".join(slices), width, small["fontsize"])
    notes = [
        scenes[0].key(),
        "Right: the relaxed shape." * len(scenes[1:]),
        outcome(case["status"]),
    ]
    key = wrap(" ".join(filter(None, notes)), width, small["fontsize"]) * chosen.has_caption
    first_line = inches_of(title or " ", large)
    above = 2 * MARGIN + first_line + inches_of(place, small["fontsize"])
    below = 1.5 * MARGIN + inches_of(key, small["fontsize"])
    room = width - bar - 2 * MARGIN
    natural = np.clip(room * tallest / sum(widths), 1.6 * bar, max(3.2, 0.5 * width))
    height = chosen.height or round(natural + above + below, 1)
    if min(room, height - above - below) < 0.3:
        raise InputError("the film's size leaves no room beside its title and caption")

    figure = Figure((width, height), layout="none")
    box = {"bottom": below / height, "top": 1 - above / height, "left": MARGIN / width}
    box |= {"right": (MARGIN + room) / width, "wspace": 0.04}
    axes = figure.subplots(1, len(scenes), squeeze=False, width_ratios=widths, gridspec_kw=box)
    for scene, ax in zip(scenes, axes[0]):
        scene.stage(ax)
    if bar:
        tall = height - above - below - 0.2 * scale
        edges = [1 - 0.9 * bar / width, below / height, 0.12 / width, tall / height]
        scenes[0].add_colour_bar(figure.add_axes(edges), tall)
    top = {"transform": figure.dpi_scale_trans, "va": "top"}
    figure.text(MARGIN, height - MARGIN, title, fontsize=large, **top)
    figure.text(MARGIN, height - MARGIN - first_line, place, **top, **small)
    figure.text(MARGIN, below - MARGIN / 2, key, **top, **small)
    # In a font of one width, its digits stay in their places.
    family = rcParams["font.family"] if is_styled("font.family") else "monospace"
    return figure, figure.text(
        width - MARGIN, height - MARGIN, "", ha="right", family=family, **top
    )


def renderer(case: xr.Dataset, scenes: list[Scene]) -> Render:
    """Sets up the film's figure, and returns the function that draws each frame on it."""
    figure, clock = lay_out(case, scenes)
    canvas = FigureCanvasAgg(figure)
    make_verbatim(figure)
    canvas.draw()
    backdrop = canvas.copy_from_bbox(figure.bbox)
    stamps = time_labels(scenes[0].motion.times)

    def render(frame: int) -> Array:
        canvas.restore_region(backdrop)
        for scene, ax in zip(scenes, figure.axes):
            for artist in scene.draw(ax, frame):
                ax.draw_artist(artist)
                artist.remove()
        clock.set_text(stamps[frame])
        figure.draw_artist(clock)
        return np.array(canvas.buffer_rgba())[:, :, :3]

    return render
