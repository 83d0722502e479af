"""The commands' files, messages and exit codes."""

import os
import subprocess
import sys

import pytest
from PIL import Image

from gambol.__main__ import main
from support.program import PROGRAM, ROOT

STUDY = {
    "title": "Costs $5 or $\\oops",
    "parameters": {"drive": ["frozen", "couple"], "initial_gap": [0.01, 0.02]},
    "time": [0, 0.01, 0.02],
    "outputs": ["position", "gap_max"],
    "frames": True,
}


@pytest.fixture
def result(gambol, monkeypatch):
    monkeypatch.chdir(gambol.folder)
    return gambol.solve(STUDY)


def python(*arguments, **options):
    paths = {"PYTHONPATH": str(ROOT / "analysis"), "GAMBOL_PROGRAM": str(PROGRAM)}
    command = [sys.executable, "-B", *arguments]
    return subprocess.run(
        command, env=os.environ | paths, capture_output=True, text=True, **options
    )


@pytest.mark.parametrize("command", ["plot", "animate"])
def test_help(command):
    run = python("-m", "gambol", command, "--help", check=True)
    assert run.stdout.startswith(f"usage: gambol {command}")


@pytest.mark.parametrize(
    ("command", "name", "kind"),
    [
        ("plot ../study.nc", "study.png", "PNG"),
        ("animate ../study.nc", "study.gif", "GIF"),
        ("animate ../study.nc --case 3 -o strip.png", "strip.png", "PNG"),
    ],
)
def test_the_picture_goes_to_the_current_folder(result, capsys, command, name, kind):
    os.mkdir("below")
    os.chdir("below")
    assert main(command.split()) == 0
    assert capsys.readouterr().err.endswith(f"-> {name}\n")
    assert os.listdir() == [name]
    with Image.open(name) as picture:
        assert picture.format == kind


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--case 3 --show position", ["drive = couple, initial_gap = 0.02 m", "position (m)"]),
        ("--at time=0.012 --at drive=frozen --show position_z,steps", ["time = 0.01 s", "steps"]),
    ],
)
def test_options_choose_outputs_and_slices(gambol, result, options, expected):
    assert main(["plot", "study.nc", "-o", "chosen.svg", *options.split()]) == 0
    picture = (gambol.folder / "chosen.svg").read_text()
    assert all(text in picture for text in expected)
    assert "gap_max" not in picture


def test_refusals_are_one_line_and_change_nothing(gambol, result, capsys, monkeypatch):
    result.assign_attrs(layout_version=2).to_netcdf("later.nc")
    result[["gap_max"]].to_netcdf("other.nc")
    gambol.write((gambol.folder / "study.nc").read_bytes()[:5000], "cut.nc")
    gambol.write("an older picture", "study.png")
    os.symlink("study.nc", "link.png")
    gambol("run", gambol.write({"time": 0.01}, "bare.yaml"))
    result.drop_dims("time").to_netcdf("timeless.nc")
    monkeypatch.setenv("PATH", str(gambol.folder))
    monkeypatch.delenv("GAMBOL_PROGRAM", raising=False)
    before = gambol.snapshot()
    for command, code, message in [
        ("plot", 2, "FILE"),
        ("plot study.nc --out a.png", 2, "--out"),
        ("plot none.nc", 2, "no such file"),
        ("plot study.yaml", 2, "not a gambol result"),
        ("plot other.nc", 2, "not a gambol result"),
        ("plot cut.nc", 2, "damaged"),
        ("plot later.nc", 2, "newer gambol"),
        ("plot study.nc --show gap_mx", 2, "Did you mean 'gap_max'?"),
        ("plot study.nc --at initial_gp=0.01", 2, "Did you mean 'initial_gap'?"),
        ("plot study.nc --at drive=frozn", 2, "Did you mean 'frozen'?"),
        ("plot study.nc --at initial_gap=1", 2, "0.01 to 0.02"),
        ("plot study.nc --at initial_gap=high", 2, "needs a number"),
        ("plot study.nc --at drive", 2, "NAME=VALUE"),
        ("plot study.nc -o study.nc", 2, "is the result file"),
        ("plot study.nc -o link.png", 2, "is the result file"),
        ("plot study.nc -o a.gif", 2, ".png"),
        ("plot study.nc -o none/a.png", 1, "cannot write 'none/a.png'"),
        ("animate study.nc --case 4", 2, "0 to 3"),
        ("animate study.nc -o a.mp4", 2, "needs ffmpeg"),
        ("animate timeless.nc", 2, "no motion"),
        ("animate bare.nc", 1, "GAMBOL_PROGRAM"),
    ]:
        assert main(command.split()) == code, command
        (line,) = capsys.readouterr().err.splitlines()
        assert line.startswith("gambol: error: ") and message in line, command
    assert gambol.snapshot() == before


def test_a_failing_encoder_leaves_the_old_film(gambol, result, capsys, monkeypatch):
    gambol.write("#!/bin/sh\necho no codec >&2; exit 1", "ffmpeg")
    os.chmod("ffmpeg", 0o755)
    monkeypatch.setenv("PATH", str(gambol.folder))
    gambol.write("an older film", "study.mp4")
    before = gambol.snapshot()
    assert main(["animate", "study.nc", "-o", "study.mp4"]) == 1
    assert "ffmpeg failed: no codec" in capsys.readouterr().err
    assert gambol.snapshot() == before


def test_a_missing_library_is_named():
    run = python("-S", "-m", "gambol", "plot", "study.nc")  # -S hides the installed packages
    assert run.returncode == 1
    assert run.stderr.startswith("gambol: error: ") and "no module 'numpy'" in run.stderr


def test_one_command_redraws_the_papers_figures(tmp_path):
    python(ROOT / "jobs" / "affine" / "figures.py", "out", cwd=tmp_path, check=True)
    assert os.listdir(tmp_path) == ["out"]
    assert len({path.read_bytes() for path in tmp_path.glob("out/*.png")}) == 7
