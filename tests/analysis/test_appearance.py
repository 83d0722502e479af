"""Figures for a paper: labels, sizes, captions, and the user's matplotlib style."""

import io

import matplotlib
import numpy as np
import pytest
from cycler import cycler
from matplotlib.colors import to_hex
from matplotlib.text import Text
from PIL import Image

from analysis.test_plot import words
from gambol import animate, plot, strip
from gambol.__main__ import main
from support.fits import csv_text, formula_fit
from support.problems import REGIONS
from support.program import STATUS, Gambol
from support.searches import box, formulas

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

DROP = {
    "model": "rigid",
    "parameters": {"young_modulus": [2e8, 4e8], "initial_gap": {"range": [0.01, 0.08], "count": 8}},
    "time": [0, 0.1, 0.2],
    "outputs": ["force_z_max", "position"],
    "frames": True,
}
INKS = ["#112233", "#445566", "#778899"]
STYLE = {
    "font.size": 7,
    "font.family": "serif",
    "axes.titlesize": 8,
    "legend.fontsize": 6,
    "lines.linewidth": 0.7,
    "axes.prop_cycle": cycler(color=INKS) + cycler(linestyle=["-", "--", ":"]),
    "image.cmap": "cividis",
    "figure.dpi": 50,
    "figure.figsize": (5, 2.5),
    "text.color": "#330000",
}


@pytest.fixture(scope="module")
def drops(tmp_path_factory):
    return Gambol(tmp_path_factory.mktemp("drops")).solve(DROP)


def test_names_read_as_words_and_a_short_list_gives_curves(drops):
    (ax,) = plot(drops).axes
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("initial gap (m)", "maximum force in z (N)")
    assert ax.get_legend().texts[1].get_text() == "Young's modulus = 4\u00d710⁸ Pa"
    np.testing.assert_array_equal([line.get_ydata() for line in ax.lines], drops.force_z_max)
    (ax,) = plot(drops.isel(initial_gap=[0, 1]), against="young_modulus").axes
    np.testing.assert_array_equal(ax.lines[1].get_data(), [[2e8, 4e8], drops.force_z_max[:, 1]])


def test_own_labels_stay_text_unless_mathematics_is_asked_for(drops):
    labels = {"force_z": "$F_z + 1$", "initial_gap": "from $5 to $6"}
    (ax,) = plot(drops, labels=labels).axes
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("from $5 to $6 (m)", "maximum $F_z + 1$ (N)")
    assert not ax.yaxis.label.get_parse_math()
    figure = plot(drops.assign_attrs(title="$a$"), labels={"force_z": "$F_z + 1$"}, mathtext=True)
    assert figure.axes[0].get_ylabel() == "maximum $F_z + 1$ (N)"
    assert figure.axes[0].yaxis.label.get_parse_math() and not figure.texts[0].get_parse_math()
    with pytest.raises(ValueError, match="cannot be set"):
        plot(drops, title=r"$\oops$", mathtext=True)
    with pytest.warns(UserWarning, match="Did you mean 'force_z_max'"):
        plot(drops, labels={"force_z_mx": "F"})


@pytest.mark.parametrize("size", ["85x60mm", "8.5x6cm", (85 / 25.4, 60 / 25.4)])
def test_a_size_is_exact(drops, size):
    assert plot(drops, size=size).get_size_inches() * 25.4 == pytest.approx([85, 60])


def test_a_narrow_figure_stacks_its_panels(drops):
    figure = plot(drops, "position", size="85mm", panels=[1, 2])
    assert [ax.get_subplotspec().get_geometry()[:3] for ax in figure.axes[:2]] == [
        (2, 1, 0),
        (2, 1, 1),
    ]


def test_a_bare_figure_keeps_its_marks_and_its_caption_for_the_author(drops):
    result = drops.copy(deep=True)
    result.status[0, 0] = STATUS["crashed"]
    figure = plot(result, title="", caption=False)
    assert not words(figure) and not figure.axes[0].get_title()
    assert "1 of 16 cases failed" in figure.get_label()
    assert "failed" in [line.get_label() for line in figure.axes[0].lines]


def test_the_style_is_followed_and_left_as_it_was(drops):
    with matplotlib.rc_context(STYLE):
        before = dict(matplotlib.rcParams)
        figure, grid = plot(drops), plot(drops.isel(initial_gap=[0, 1]))
        assert dict(matplotlib.rcParams) == before
    (ax,) = figure.axes
    assert (*figure.get_size_inches(), figure.dpi) == (5, 2.5, 50)
    drawn = [(to_hex(k.get_color()), k.get_linestyle(), k.get_linewidth()) for k in ax.lines]
    assert drawn == [(INKS[0], "-", 0.7), (INKS[1], "--", 0.7)]
    texts = ax.title, ax.xaxis.label, ax.get_legend().texts[0]
    assert [text.get_fontsize() for text in texts] == [8, 7, 6]
    assert grid.axes[0].collections[0].cmap.name == "cividis"


def each_kind(gambol):
    variables = {"a": {"range": [0, 1]}, "b": {"range": [0, 1]}}
    sample = {"model": None, "variables": variables, "derived": {"y": "a + b^2"}}
    data = {"data": gambol.write(csv_text(x=[1, 2, 3], y=[1, 2, 3]), "d.csv"), "sigma": {"y": 0.1}}
    fit = formula_fit("a * x + b", variables, data, "posterior")
    fit["calibrate"]["draws"] = 100
    return {
        "indices": {**sample, "design": {"sobol": 64, "indices": True}},
        "morris": {**sample, "design": {"morris": 4}},
        "subset": {**sample, "design": {"subset": 100, "event": "y > 1.7"}},
        "optimum": formulas(box((0, 1)), "x"),
        "boundary": REGIONS["circle"].study(cases=50),
        "posterior": fit,
    }


@pytest.mark.parametrize(
    "kind", ["indices", "morris", "subset", "optimum", "boundary", "posterior"]
)
def test_no_kind_of_picture_has_fonts_or_colours_of_its_own(gambol, kind):
    result = gambol.solve(each_kind(gambol)[kind])
    with matplotlib.rc_context(STYLE):
        figure = plot(result, caption=False)
        figure.savefig(io.BytesIO(), format="raw")
    assert figure.get_figwidth() == 5
    texts = [text for text in figure.findobj(Text) if text.get_text()]
    assert {text.get_fontfamily()[0] for text in texts} == {"serif"}
    assert max(text.get_fontsize() for text in texts) <= 7 * 1.2
    usual = set(matplotlib.rcParamsDefault["axes.prop_cycle"].by_key()["color"])
    assert not {to_hex(line.get_color()) for ax in figure.axes for line in ax.lines} & usual


def test_films_and_strips_take_the_same_options(drops, tmp_path):
    with matplotlib.rc_context({**STYLE, "axes.prop_cycle": cycler(color=["#00a000"])}):
        figure = strip(drops, title="Mine", caption=False, size=(4, 2), frames=2)
        animate(drops, tmp_path / "a.gif", size="4x3in", frames=2)
    assert (words(figure), *figure.get_size_inches(), len(figure.axes)) == ("Mine", 4, 2, 2)
    with Image.open(tmp_path / "a.gif") as film:
        assert (film.size, film.n_frames) == ((200, 150), 2)
        red, green, _ = np.array(film.convert("RGB"), int).T
    assert (green > red + 50).sum() > 500


def test_the_command_has_the_options(drops, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "matplotlibrc").write_text("figure.facecolor: red\nsvg.fonttype: none\n")
    command = ["plot", drops.encoding["source"], "--style", "matplotlibrc", "--size", "4x3in"]
    before = dict(matplotlib.rcParams)
    assert main([*command, "-o", "a.png", "--dpi", "60"]) == 0
    with Image.open("a.png") as picture:
        assert (picture.size, picture.getpixel((0, 0))[:3]) == ((240, 180), (255, 0, 0))
    assert main([*command, "-o", "a.svg", "--label", "initial_gap=h=1", "--no-caption"]) == 0
    assert ">h=1 (m)</text>" in (tmp_path / "a.svg").read_text()
    assert "caption left out: Stored but not drawn" in capsys.readouterr().err
    assert main([*command, "-o", "a.pdf"]) == 0
    paper = (tmp_path / "a.pdf").read_bytes()
    assert b"/MediaBox [ 0 0 288 216 ]" in paper and b"/Type3" not in paper
    assert dict(matplotlib.rcParams) == before
    for options, message in [
        ("--size 85", "with a unit"),
        ("--size 85x1mm", "or more"),
        ("--style ggplt", "Did you mean 'ggplot'?"),
        ("--label gap", "NAME=TEXT"),
        ("--panels 2", "1 to 1"),
        ("--dpi 0", "between"),
        ("--show position --against initial_gap", "only scalars"),
    ]:
        assert main([*command, *options.split()]) == 2
        assert message in capsys.readouterr().err, options
