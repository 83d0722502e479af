"""Arranges blocks of panels on a figure."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec

from ._errors import InputError
from ._labels import given, reword
from ._marks import is_mark
from ._options import options
from ._style import powers_of_ten, preferred, relative

UNNAMED = re.compile(r"_child\d+|_container\d+|_nolegend_|None")  # matplotlib's own labels
NARROWEST = 2.3  # A panel needs so many inches, under the default font.
ASPECT = 1.4  # A panel's usual width over its height.


@dataclass
class Block:
    """The panels of one output, which share their scales."""

    panels: list[tuple[str, Callable[[Axes], None]]]  # title, and how to draw
    columns: int = 4
    colour_bar: tuple[ScalarMappable, str] | None = None
    notes: list[str] = field(default_factory=list)
    napart: int = 0  # So many of the last panels have scales of their own.

    def add_apart(self, title: str, draw: Callable[[Axes], None], notes: list[str]) -> None:
        """The notes join the block's once the panel is drawn, since the user may leave it out."""

        def draw_and_note(ax: Axes) -> None:
            draw(ax)
            self.notes.extend(notes)

        self.panels.append((title, draw_and_note))
        self.napart += 1
        self.columns += len(self.panels) == self.columns + 1


def new_figure(width: float, height: float, layout: str = "constrained") -> Figure:
    return Figure((width, height), dpi=preferred("figure.dpi", 110), layout=layout)


def place_blocks(blocks: Sequence[Block], ncolumns: int) -> tuple[list[range], int]:
    """The cells of each block, and the number of rows.

    Lone panels fill the rows together. If a block has several, each block starts a row.
    """
    lone = all(len(block.panels) == 1 for block in blocks)
    cells: list[range] = []
    end = 0
    for block in blocks:
        start = end if lone else -(-end // ncolumns) * ncolumns
        end = start + len(block.panels)
        cells.append(range(start, end))
    return cells, -(-end // ncolumns)


def count_columns(blocks: Sequence[Block], wanted: int | None) -> int:
    """As many as suit the blocks, or fewer if the user's size calls for that."""
    most = max(min(len(block.panels), block.columns) for block in blocks)
    if most == 1:
        most = min(len(blocks), wanted or (2 if len(blocks) == 4 else 3))
    chosen = options.get()
    width, height = chosen.width or 0, chosen.height or 0
    if width and height and chosen.is_size_given:
        rows = {n: place_blocks(blocks, n)[1] for n in range(most, 0, -1)}
        return max(rows, key=lambda n: min(width / n, ASPECT * height / rows[n]))
    return min(most, max(1, int(width / NARROWEST / relative("font.size")))) if width else most


def choose_panels(blocks: Sequence[Block], first: int, wanted: Sequence[int]) -> list[Block]:
    """Keeps the panels with these numbers. That of the first is `first`."""
    kept = []
    for block in blocks:
        places = [k for k in range(len(block.panels)) if first + k in wanted]
        napart = sum(k >= len(block.panels) - block.napart for k in places)
        own = replace(block, panels=[block.panels[k] for k in places], napart=napart)
        kept += [replace(own, napart=0, colour_bar=None) if napart == len(places) else own]
        first += len(block.panels)
    if not all(0 < number < first for number in wanted):
        raise InputError(f"the picture's panels have the numbers 1 to {first - 1}")
    return [block for block in kept if block.panels]


def arrange(
    blocks: Sequence[Block],
    columns: int | None = None,
    above: tuple[float, Callable[[Figure, SubplotSpec], None]] | None = None,
) -> Figure:
    """`above` is the side in inches of a square above the panels, and what draws in it."""
    chosen = options.get()
    if chosen.panels:
        blocks = choose_panels(blocks, 2 if above else 1, chosen.panels)
        above = above if 1 in chosen.panels else None
    if above and not blocks:
        side = chosen.width or above[0] * max(1, relative("font.size"))
        figure = new_figure(side, chosen.height if chosen.height and chosen.is_size_given else side)
        above[1](figure, figure.add_gridspec(1, 1)[0])
        return figure
    ncolumns = count_columns(blocks, columns)
    cells, nrows = place_blocks(blocks, ncolumns)
    scale, square = max(1, relative("font.size")), above[0] if above else 0
    across = scale * {1: 6.4, 2: 5.2}.get(cells[-1].stop, 4.1)
    width = chosen.width or max(across * ncolumns, scale * square)
    square, rows = min(scale * square, width), nrows * (width / ncolumns / ASPECT + 0.1)
    is_fixed = chosen.is_size_given or (nrows == 1 and not above)
    figure = new_figure(width, chosen.height if chosen.height and is_fixed else square + rows)
    figure.get_layout_engine().set(
        w_pad=preferred("figure.constrained_layout.w_pad", 0.015 * min(width, 6)),
        h_pad=preferred("figure.constrained_layout.h_pad", 0.012 * min(width, 6)),
    )
    if above:
        top, bottom = figure.add_gridspec(2, 1, height_ratios=[square, rows])
        above[1](figure, top)
    grid = bottom.subgridspec(nrows, ncolumns) if above else figure.add_gridspec(nrows, ncolumns)
    room = width / ncolumns, figure.get_figheight() * rows / (square + rows) / nrows
    for block, places in zip(blocks, cells):
        first = figure.add_subplot(grid[places[0]])
        count = len(places) - block.napart
        shared = [first, *(figure.add_subplot(grid[k], sharey=first) for k in places[1:count])]
        fill(block, shared, [figure.add_subplot(grid[k]) for k in places[count:]], room)
    return figure


def fill(
    block: Block, axes: Sequence[Axes], apart: Sequence[Axes], room: tuple[float, float]
) -> None:
    """`room` is the width and the height of a panel with its labels, in inches."""
    across, down = 0.85 * room[0], 0.85 * room[1]
    for ax in [*axes, *apart]:  # before any is drawn: a shared scale may then be logarithmic
        ax.ticklabel_format(**powers_of_ten())
    for ax, (title, draw) in zip([*axes, *apart], block.panels):
        draw(ax)
        reword(ax.set_title(title, fontsize=preferred("axes.titlesize", "medium")), across)
        reword(ax.xaxis.label, across)
        reword(ax.yaxis.label, down)
    for group in [axes, *([ax] for ax in apart)]:
        add_legend(group)
    if block.colour_bar:
        scale, name = block.colour_bar
        nrows = len({ax.get_subplotspec().rowspan.start for ax in axes})
        bar = axes[0].figure.colorbar(scale, ax=axes, label=name, pad=0.02, aspect=25 * nrows)
        if not isinstance(scale.norm, LogNorm):
            bar.ax.ticklabel_format(axis="y", **powers_of_ten())
        reword(bar.ax.yaxis.label, down * nrows)


def add_legend(axes: Sequence[Axes]) -> None:
    """One for the block, with each label once. The caption explains the marks."""
    lines = [line for ax in axes for line in ax.lines if not is_mark(line)]
    handles = [*lines, *(bars for ax in axes for bars in ax.containers)]
    names = (str(handle.get_label()) for handle in handles)
    if named := {name: each for name, each in zip(names, handles) if not UNNAMED.fullmatch(name)}:
        # The search for the best place visits every point.
        crowded = any(len(line.get_xdata()) > 5000 for line in axes[0].lines)
        legend = axes[0].legend(
            named.values(),
            [""] * len(named),
            fontsize=preferred("legend.fontsize", "small"),
            ncols=3 if len(named) > 8 else 1,
            loc=preferred("legend.loc", "upper right" if crowded else "best"),
            handlelength=preferred("legend.handlelength", 1.5),
            columnspacing=preferred("legend.columnspacing", 1),
        )
        # Only now, since a legend leaves out labels that start with an underscore.
        for text, name in zip(legend.get_texts(), named):
            text.set_text(given(name) or name)
