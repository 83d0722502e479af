"""A film in which the curves of a plot grow with time. It needs no geometry."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from matplotlib.backends.backend_agg import FigureCanvasAgg

from ._encode import Render
from ._errors import InputError
from ._marks import is_mark
from ._plot import choose_picture
from ._result import Array, find_outputs, own_axis


def tracer(case: xr.Dataset, outputs: Sequence[str], against: str | None, times: Array) -> Render:
    """`times` are the indices of the frames' times. The rest of each curve is there, but faint."""
    for name in find_outputs(case, outputs):
        if own_axis(case, name) != "time":
            raise InputError(f"'{name}' does not follow time, so it cannot be traced")
    figure = choose_picture(case, outputs, against)
    canvas = FigureCanvasAgg(figure)
    curves = {k: k.get_xydata() for ax in figure.axes for k in ax.lines if not is_mark(k)}
    for line in curves:
        line.set_alpha(0.15)
    canvas.draw()
    backdrop = canvas.copy_from_bbox(figure.bbox)

    def render(frame: int) -> Array:
        canvas.restore_region(backdrop)
        for line, points in curves.items():
            line.set(data=points[: times[frame] + 1].T, alpha=1, marker="o", markevery=[-1])
            line.axes.draw_artist(line)
        return np.array(canvas.buffer_rgba())[:, :, :3]

    return render
