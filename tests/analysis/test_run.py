"""gambol.run and gambol.evaluate."""

import _thread
import json
import os
import signal
import sys
import tempfile
import threading
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

import gambol as package
from gambol import _run
from support import plugins
from support.program import PROGRAM, STATUS, assert_same_bits, wait_until

SQUARE = {"variables": {"x": {"range": [0, 1], "count": 3}}, "derived": {"y": "x * x"}}
DROP = {"model": "rigid", "parameters": {"initial_gap": 1}, "time": [0, 0.1], "outputs": ["gap"]}
# The cases from 3 on wait for the file `go`. Each that ends adds its value to `log`.
WAIT = 'cd "$GAMBOL_STUDY_DIRECTORY"; [ $(cat log | wc -l) -lt 3 ] || { touch waits; '
WAIT += "until [ -e go ]; do sleep 0.05; done; }; echo $0 >> log; echo y $0"
SLOW = {
    "model": {"command": ["sh", "-c", WAIT, "{x}"]},
    "variables": {"x": range(6)},
    "outputs": ["y"],
}


@pytest.fixture(autouse=True)
def scratch(tmp_path, tmp_path_factory, monkeypatch):
    """The folder for temporary files. The current one is the test's own."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GAMBOL_PROGRAM", str(PROGRAM))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    _run.remove_unfinished()


def test_a_dict_or_a_file_gives_the_programs_result_and_leaves_nothing(gambol, scratch, capfd):
    expected = gambol.solve(DROP)
    before = gambol.snapshot()
    for study in (DROP, "study.yaml", Path("study.yaml")):
        assert_same_bits(package.run(study), expected)
    assert gambol.snapshot() == before and not list(scratch.iterdir())
    assert capfd.readouterr() == ("", "")


def test_a_dict_takes_numpy_values_paths_and_relative_names():
    Path("lab data").mkdir()
    Path("lab data/rows.csv").write_text("row_x\n1\n2\n")
    study = {
        "title": 'Größe: "a" # b \U0001f600',
        "variables": {"a": np.array([1 / 3, 1e-300]), "b": np.float32(0.1), "row_x": None},
        "design": {"table": Path("lab data/rows.csv")},
        "seed": np.int64(3),
        "frames": np.False_,
        "derived": {"y": "a + b + row_x + c"},
    }
    result = package.run(study, set={"variables.c": (1, 2)})
    assert list(result.a) == [1e-300, 1 / 3] and result.b == float(np.float32(0.1))
    assert (result.y == result.a + result.b + result.row_x + result.c).all()
    assert result.attrs["title"] == study["title"]


def test_an_output_is_extended_and_the_earlier_dataset_stays(gambol):
    study = SQUARE | {"variables": {"x": [0, 0.5, 1]}}
    first = package.run(study, "-out.nc")
    second = package.run(study, Path("-out.nc"), set="variables.x=[0, 0.5, 1, 2]")
    assert list(first.y) == [0, 0.25, 1] and list(second.y) == [0, 0.25, 1, 4]
    xr.testing.assert_identical(second, gambol.load("-out.nc"))
    assert second.encoding["source"] == str(gambol.folder / "-out.nc")
    with pytest.raises(package.StudyError, match="has lost the value"):
        package.run(study, "-out.nc")
    assert package.run(study, "-out.nc", fresh=True).sizes["x"] == 3


def test_errors_name_the_line_of_a_file_or_the_key_of_a_dict(gambol, scratch):
    gambol.write("model: rigid\ntime: 1\nparameters:\n  radios: 1\n  density: -1\n")
    with pytest.raises(package.StudyError) as caught:
        package.run("study.yaml")
    assert [(e.file, e.line) for e in caught.value.errors] == [("study.yaml", 4), ("study.yaml", 5)]
    assert "study.yaml:4:3: model 'rigid' has no parameter 'radios'" in str(caught.value)
    for value, cause in [(np.nan, "not a number"), ({1, 2}, "type set"), (len, "in a file")]:
        with pytest.raises(package.StudyError, match=rf"study\['parameters'\]\['mass'\].*{cause}"):
            package.run(DROP | {"parameters": {"mass": value}})
    with pytest.raises(package.StudyError, match="--threads takes"):
        package.run(DROP, threads=0)
    assert not list(scratch.iterdir())


def test_a_program_that_is_missing_or_dies_is_named(gambol, monkeypatch):
    monkeypatch.setenv("GAMBOL_PROGRAM", "./nowhere")
    with pytest.raises(package.RunError, match=r"nowhere.*GAMBOL_PROGRAM"):
        package.run(SQUARE)
    Path(gambol.write("#!/bin/sh\nkill -9 $$\n", "nowhere")).chmod(0o755)
    with pytest.raises(package.RunError, match="signal 9"):
        package.run(SQUARE)


def test_a_python_that_a_launcher_started_runs_studies_alone(monkeypatch):
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", "4")
    assert package.run(SQUARE).y.size == 3


def test_a_model_in_python_runs_in_this_interpreter(gambol, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    gambol.write("def model(x):\n    print(x)\n    return {'y': 3 * x}\n", "sim.py")
    study = {"model": {"python": Path("sim.py"), "function": "model"}, "outputs": ["y"]}
    assert list(package.evaluate(study, {"x": [2, 0.1]}).y) == [6, 3 * 0.1]


def test_failed_cases_and_doubts_are_warnings_at_the_callers_line():
    with pytest.warns(package.StudyWarning) as caught:
        result = package.run(SQUARE | {"derived": {"y": "1 / x"}, "quantiles": [0.5]})
    assert [w.message.code for w in caught] == ["key_ignored", "failed_cases"]
    assert "study['quantiles']" in str(caught[0].message) and caught[0].filename == __file__
    assert list(result.status) == [STATUS["non_finite"], 0, 0]
    assert package.summary(result)["converged"] is False


def test_a_posterior_brings_its_groups_without_a_file(gambol):
    gambol.write("y\n1.1\n0.9\n1.0\n1.05\n", "y.csv")
    fit = {
        "method": "posterior",
        "draws": 400,
        "experiments": [{"data": "y.csv", "sigma": {"y": 0.1}}],
    }
    study = {"variables": {"a": {"range": [0, 2]}}, "derived": {"y": "a"}, "calibrate": fit}
    result = package.run(study)
    draws = package.groups(result)["posterior"].a
    assert draws.size == 400 and draws.mean() == pytest.approx(1.0125, abs=0.01)
    result.to_netcdf("saved.nc")
    gambol.solve(study | {"model": None})
    assert package.groups(gambol.load()).keys() == package.groups(result).keys()
    assert list(package.evaluate(study, {"a": [3, 4]}).y) == [3, 4]


def interrupt_when_waiting(how):
    def watch():
        wait_until(Path("waits").exists)
        how()

    thread = threading.Thread(target=watch)
    thread.start()
    return thread


@pytest.mark.parametrize(
    ("output", "how"),
    [("out.nc", lambda: os.kill(os.getpid(), signal.SIGINT)), (None, _thread.interrupt_main)],
    ids=["signal", "notebook"],
)
def test_an_interrupt_of_python_alone_keeps_the_work(scratch, output, how):
    Path("log").touch()
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    thread = interrupt_when_waiting(how)
    with pytest.raises(KeyboardInterrupt, match="3 of 6 cases") as caught:
        package.run(SLOW, output, threads=1)
    thread.join()
    signal.signal(signal.SIGINT, handler)
    assert (caught.value.gather().status == STATUS["pending"]).sum() == 3
    Path("go").touch()
    assert list(package.run(SLOW, output, threads=1).y) == list(range(6))
    assert sorted(Path("log").read_text().split()) == list("012345")
    assert not list(scratch.iterdir())


def test_kept_work_never_answers_for_a_study_that_has_changed(gambol, scratch):
    def write(factor):
        variables = {"x": list(range(6)), "c": factor}
        gambol.write(SLOW | {"variables": variables, "derived": {"z": "c * y"}})

    Path("log").touch()
    write(1)
    with pytest.raises(package.Stopped, match="give an output"):
        package.run("study.yaml", wall=0.3, threads=1)
    Path("go").touch()
    write("oops")
    with pytest.raises(package.StudyError):
        package.run("study.yaml")
    assert list(scratch.iterdir())
    write(2)
    assert list(package.run("study.yaml").z) == list(range(0, 12, 2))


def test_a_terminal_gets_a_bar(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    script = "sleep 0.3; echo y $0"
    study = SLOW | {"model": {"command": ["sh", "-c", script, "{x}"]}, "variables": {"x": [1, 2]}}
    package.run(study, threads=1)
    shown = capsys.readouterr().err
    assert "1/2" in shown and "progress" not in shown


def test_what_a_plugin_prints_is_passed_on(gambol, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    source = plugins.source("a", outputs="y", observe='puts("hello"); out[0] = s->a;')
    package.run(
        {
            "model": {"library": gambol.write("#include <stdio.h>\n" + source, "noisy.c")},
            "time": [0],
        }
    )
    assert "hello" in capsys.readouterr().err


DOUBLES = st.floats(allow_nan=False, allow_infinity=False)


@settings(max_examples=5)
@given(st.lists(DOUBLES, max_size=200))
def test_points_keep_their_bits_order_and_repeats(values):
    x = np.array([*values, 1.234, 5e-324, 0.1 + 0.2, 1.234, 1e308, 100.5, -1e-131, 5.148e-131])
    result = package.evaluate(SQUARE | {"derived": {"y": "x"}}, {"x": x})
    assert result.y.dims == ("sample",) and list(result.y) == list(result.x) == list(x)


def test_a_frame_with_words_replaces_values_lists_ranges_and_the_design():
    parameters = {"initial_gap": {"range": [1, 2]}, "shape": ["sphere", "box"], "gravity_z": -1}
    study = DROP | {"parameters": parameters, "design": {"saltelli": 8}, "quantiles": [0.5]}
    frame = pd.DataFrame(
        {"initial_gap": [3, 1, 2], "shape": ["box", "sphere", "box"], "gravity_z": [-2, -4.5, -6]},
        index=[7, 5, 9],
    )
    with warnings.catch_warnings():
        warnings.simplefilter("error", package.StudyWarning)
        result = package.evaluate(study, frame)
    frame["gap"] = result.gap.sel(time=0.1).to_series()
    assert list(frame.gap) == pytest.approx(list(frame.initial_gap + frame.gravity_z * 0.005))
    assert list(result["shape"].values) == list(frame["shape"])


def test_points_may_be_vectors_and_get_the_outputs_that_a_search_names():
    study = DROP | {"optimize": {"maximize": "position_x_final", "subject_to": ["gap_min > 0"]}}
    result = package.evaluate(study, {"initial_velocity": [[1, 0, 0], [2, 0, 0]], "mass": 2})
    assert list(result.position_x_final) == pytest.approx([0.1, 0.2]) and "gap_min" in result


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ({"initial_gap": [1, np.nan]}, "points, row 1: column 'initial_gap'"),
        ({"initial_gap": [1], "radios": [1]}, "points: .* Did you mean 'radius'"),
        ({"initial_gap": [1, 2], "mass": [1]}, "initial_gap has 2, mass has 1"),
        ({"initial_gap": []}, "there are none"),
        ({"initial_gap": np.ones((2, 2))}, "shape"),
        (np.ones((2, 2)), "mapping"),
        ({"mass": [1]}, "initial_gap has a range, but no column"),
    ],
)
def test_bad_points(points, cause):
    with pytest.raises(package.StudyError, match=cause):
        package.evaluate(DROP | {"parameters": {"initial_gap": {"range": [1, 2]}}}, points)


def test_evaluating_into_an_output_resumes_and_replays(gambol):
    points = {"initial_gap": [1, 2]}
    first = package.evaluate(DROP, points, "out.nc")
    assert (package.evaluate(DROP, points, "out.nc").seconds == first.seconds).all()
    gambol("replay", "out.nc", 1)
    assert json.loads(gambol("report", "out.nc", "--json").out)["ok"] == 2
