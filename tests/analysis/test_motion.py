"""Films and strips show the file's geometry, replayed if it was not stored."""

import shutil
import subprocess

import numpy as np
import pytest
import xarray as xr
from PIL import Image, ImageSequence

from gambol import animate, run, strip
from support.program import PROGRAM, ROOT

FALL = {"parameters": {"initial_gap": 0.05}, "time": {"range": [0, 0.08], "count": 5}}


@pytest.fixture(autouse=True)
def program(monkeypatch):
    monkeypatch.setenv("GAMBOL_PROGRAM", str(PROGRAM))


def pictures(path):
    with Image.open(path) as film:
        return [np.array(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(film)]


def blue_rows(picture):
    return np.nonzero(picture[:, :, 2] > picture[:, :, 0] + 40)[0]


def faces(ax):
    return ax.collections[-1].get_paths()


def test_a_film_has_each_stored_frame_and_leaves_no_trail(gambol):
    result = gambol.solve({**FALL, "frames": True})
    animate(result, gambol.folder / "fall.gif")
    body = [blue_rows(picture) for picture in pictures(gambol.folder / "fall.gif")]
    assert len(body) == 5
    assert np.allclose([rows.size for rows in body], body[0].size, rtol=0.03)
    fallen = np.array([rows.mean() - body[0].mean() for rows in body])
    assert np.allclose(fallen / fallen[-1], (result.time / 0.08) ** 2, atol=0.03)


def test_a_replay_has_a_frame_for_each_time_even_at_rest(gambol):
    result = gambol.solve({"time": {"range": [0, 0.1], "count": 64}})
    before = gambol.snapshot()
    animate(result, gambol.folder / "rest.gif")
    assert len(pictures(gambol.folder / "rest.gif")) == 64
    assert set(gambol.snapshot()) - set(before) == {gambol.folder / "rest.gif"}


def test_a_replay_fills_in_between_few_times(gambol):
    result = gambol.solve({"parameters": {"drive": "contraction"}, "time": [0, 0.1]})
    animate(result, gambol.folder / "few.gif")
    assert 40 < len(pictures(gambol.folder / "few.gif")) <= 61


@pytest.mark.parametrize("frames", [True, False])
def test_the_case_is_chosen_by_its_number(gambol, frames):
    parameters = {"initial_gap": [0.04, 0.05], "density": [500, 900]}
    result = gambol.solve({**FALL, "parameters": parameters, "frames": frames})
    figure = strip(result, 2)
    assert "initial gap = 0.05 m, density = 500 kg m⁻³" in figure.texts[0].get_text()
    heights = figure.axes[-1].lines[0].get_ydata()
    expected = result.position_z[1, 0, [0, -1]].values
    assert heights[-1] / heights[0] == pytest.approx(expected[1] / expected[0], rel=1e-6)


@pytest.mark.parametrize("frames", [True, False])
def test_a_failed_case_is_shown_as_far_as_it_got(gambol, frames):
    study = {**FALL, "time": 2, "solver": {"max_steps": 200, "retries": 0}, "frames": frames}
    result = gambol.solve(study, code=3)
    figure = strip(result)
    last = float(figure.axes[-1].get_title().split()[2])
    assert last == pytest.approx(float(result.time_reached), abs=0.02)
    assert "failed (step_limit)" in figure.texts[1].get_text()


def test_the_relaxed_shape_is_shown_only_if_it_changes(gambol):
    study = {**FALL, "frames": True}
    assert len(strip(gambol.solve(study)).axes) == 5
    driven = gambol.solve({**study, "parameters": {"drive": "contraction"}})
    assert len(strip(driven).axes) == 10
    assert len(strip(driven, show="relaxed").axes) == 5


def test_a_body_that_travels_is_drawn_along_its_path(gambol):
    parameters = {"initial_gap": 0.05, "initial_velocity_y": 6}
    (ax,) = strip(gambol.solve({**FALL, "parameters": parameters, "frames": True})).axes
    assert [text.get_text() for text in ax.texts] == [f"t = 0.0{k} s" for k in range(0, 10, 2)]
    assert np.ptp(ax.lines[0].get_xdata()) == pytest.approx(0.48, rel=0.05)


def test_padding_and_torn_cells_are_left_out():
    square = [[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1], [np.nan] * 3]
    result = xr.Dataset(
        {
            "status": 0,
            "case": 0,
            "node_position": (("time", "node", "axis"), [square] * 3),
            "triangle": (("cell", "corner"), [[0, 1, 2], [0, 2, 3], [1, 2, 3], [-1, -1, -1]]),
            "cell_start": ("cell", [0, 0, 1, np.nan]),
            "cell_end": ("cell", [np.nan, 2, np.inf, np.nan]),
        },
        {"time": [0.0, 1.0, 2.0]},
        {"layout_version": 1},
    )
    assert [len(faces(ax)) for ax in strip(result).axes] == [2, 3, 2]


def test_the_first_field_that_varies_gives_the_colour():
    result = xr.Dataset(
        {
            "status": 0,
            "case": 0,
            "node_position": (("time", "node", "axis"), [[[0, 0, 0], [1, 0, 0], [1, 0, 1]]] * 2),
            "node_idle": (("time", "node"), np.zeros((2, 3))),
            "node_stress": (("time", "node"), [[0] * 3, [8] * 3], {"units": "Pa"}),
            "triangle": (("cell", "corner"), [[0, 1, 2]]),
        },
        {"time": [0.0, 1.0]},
        {"layout_version": 1},
    )
    figure = strip(result)
    purple, yellow = (ax.collections[-1].get_facecolor()[0] for ax in figure.axes)
    assert purple[1] < purple[0] < purple[2]
    assert yellow[2] < yellow[1] < yellow[0]
    assert any("stress, 0 to 8 Pa" in text.get_text() for text in figure.texts)


@pytest.mark.skipif(not shutil.which("ffprobe"), reason="needs ffmpeg")
def test_an_mp4_has_each_frame(gambol):
    animate(gambol.solve({**FALL, "frames": True}), gambol.folder / "fall.mp4")
    probe = "ffprobe -v error -show_entries stream=nb_frames -of csv=p=0 fall.mp4"
    assert int(subprocess.check_output(probe.split(), cwd=gambol.folder)) == 5


def test_a_file_that_was_extended_after_it_was_opened_is_not_replayed(gambol):
    opened = gambol.case({"initial_gap": [2, 3]}, 0.01, ["gap"])
    gambol("run", "study.yaml", "--set", "parameters.initial_gap=[1, 2, 3]")
    with pytest.raises(ValueError, match="initial_gap has changed"):
        strip(opened, 0)


@pytest.mark.parametrize("design", ["grid", {"lhs": 2}])
def test_a_result_that_has_no_file_is_replayed(design):
    gaps = {"range": [0.05, 0.06], "count": 2} if design == "grid" else {"range": [0.05, 0.06]}
    study = {**FALL, "model": "affine", "parameters": {"initial_gap": gaps}, "design": design}
    result = run({**study, "outputs": ["position_z"]})
    heights = strip(result, 1, frames=2).axes[-1].lines[0].get_ydata()
    expected = result.position_z[1, [0, -1]].values
    assert heights[-1] / heights[0] == pytest.approx(expected[1] / expected[0], rel=1e-6)


def test_a_series_is_traced_without_a_geometry(gambol):
    study = {"model": None, "time": {"range": [0, 1], "count": 9}, "derived": {"y": "time"}}
    result = gambol.solve(study)
    animate(result, gambol.folder / "y.gif", outputs="y", frames=5, size=(3, 2))
    reach = np.array([blue_rows(picture).min() for picture in pictures(gambol.folder / "y.gif")])
    assert np.allclose((reach - reach[0]) / (reach[-1] - reach[0]), np.linspace(0, 1, 5), atol=0.03)
    with pytest.raises(ValueError, match="does not follow time"):
        animate(result, gambol.folder / "y.gif", outputs="steps")


def test_a_result_of_the_first_release_is_replayed(gambol):
    shutil.copytree(ROOT / "tests/release/0.1.0", gambol.folder, dirs_exist_ok=True)
    with xr.open_dataset(gambol.folder / "sweep.nc") as stored:
        bare = stored.drop_vars("node_position", errors="ignore")
        assert all(faces(ax) for ax in strip(bare, frames=2).axes)
