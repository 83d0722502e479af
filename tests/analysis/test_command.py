"""The commands' files, messages and exit codes."""

import fcntl
import os
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from gambol.__main__ import main
from gambol._files import SIGNATURE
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
        ("--case 3 --show position", ["drive = couple, initial gap = 0.02 m", "position (m)"]),
        ("--at time=0.012 --at drive=frozen --show position_z,steps", ["time = 0.01 s", "steps"]),
    ],
)
def test_options_choose_outputs_and_slices(gambol, result, options, expected):
    assert main(["plot", "study.nc", "-o", "chosen.svg", *options.split()]) == 0
    picture = (gambol.folder / "chosen.svg").read_text()
    assert all(text in picture for text in expected)
    assert "gap_max" not in picture and "maximum gap" not in picture


def test_refusals_are_one_line_and_change_nothing(gambol, result, capsys, monkeypatch):
    result.assign_attrs(layout_version=3).to_netcdf("later.nc")
    result[["gap_max"]].to_netcdf("other.nc")
    gambol.write((gambol.folder / "study.nc").read_bytes()[:5000], "cut.nc")
    assert main(["plot", "study.nc"]) == 0
    capsys.readouterr()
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
    gambol.write(f"an older film: {SIGNATURE}", "study.mp4")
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


@pytest.mark.parametrize(
    "command", ["plot a.png", "plot a.pdf", "plot a.svg", "animate a.gif", "animate a.mp4"]
)
def test_only_a_picture_of_ours_is_replaced(gambol, result, capsys, command):
    verb, name = command.split()
    if name == "a.mp4" and not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    arguments, path = [verb, "study.nc", "--case", "0", "-o", name], gambol.folder / name
    assert main(arguments) == 0
    ours = path.read_bytes()
    assert main([*arguments, "--case", "3"]) == 0
    assert path.read_bytes() != ours
    path.write_bytes(theirs := ours.replace(b"Drawn by gambol", b"Drawn by a user"))
    assert main(arguments) == 2
    assert f"'{name}' exists" in capsys.readouterr().err
    assert path.read_bytes() == theirs


def test_nothing_is_read_from_the_current_folder(gambol):
    gambol.solve(STUDY)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", gambol.folder / "v"], check=True)
    for module in ("types", "sitecustomize", "numpy", "difflib", "gambol"):
        gambol.write("open(__file__ + '.RAN', 'w')", f"{module}.py")
    gambol.write("savefig.facecolor: red", "matplotlibrc")
    paths = {"PYTHONPATH": ":.", "PATH": f"{gambol.folder}/v/bin:{os.environ['PATH']}"}
    gambol("plot", "study.nc", env=paths)
    assert not list(gambol.folder.glob("*.RAN"))
    with Image.open(gambol.folder / "study.png") as picture:
        assert picture.getpixel((0, 0))[:3] == (255, 255, 255)


def test_a_result_is_drawn_where_it_cannot_be_locked(gambol):
    gambol.solve(STUDY)
    with (gambol.folder / "study.nc").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        gambol("plot", "study.nc")
    assert (gambol.folder / "study.png").exists()


def test_a_users_own_packages_and_interpreter_are_found(gambol):
    gambol.solve(STUDY)
    gambol.write("open(__file__ + '.RAN', 'w')", "lib/sitecustomize.py")
    os.chmod(gambol.folder / gambol.write(f'#!/bin/sh\nexec {sys.executable} "$@"', "py"), 0o755)
    env = {"PYTHONPATH": str(gambol.folder / "lib"), "GAMBOL_PYTHON": "./py"}
    gambol("plot", "--help", env=env)
    assert (gambol.folder / "lib/sitecustomize.py.RAN").exists()


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("options", ["--show stress", "--show stress_max", "--case 0"])
def test_users_words_are_drawn_as_they_are(gambol, monkeypatch, options):
    monkeypatch.chdir(gambol.folder)
    names = ["$a_{b$\r\x1b.csv", "b.csv"]
    for name in names:
        gambol.write("time,strain\n0,0\n1,0.001\n", name)
    study = {"model": "material", "parameters": {"history": names}, "time": [0, 1]}
    gambol.solve({**study, "title": "a\x07b", "outputs": ["stress", "stress_max"]})
    assert main(["plot", "study.nc", "-o", "a.svg", *options.split()]) == 0
    picture = (gambol.folder / "a.svg").read_text()
    assert r"$a_{b$\r\x1b.csv" in picture and r"a\x07b" in picture


def test_legends_and_titles_tell_close_values_and_odd_names(gambol, monkeypatch):
    monkeypatch.chdir(gambol.folder)
    study = {"model": None, "variables": {"_x": [1700000000.25, 1700000000.5]}, "time": [0, 1]}
    gambol.solve({**study, "derived": {"y": "_x * time"}})
    for options in ([], ["--case", "0"]):
        assert main(["plot", "study.nc", "-o", "a.svg", *options]) == 0
        assert "_x = 1700000000.2" in (gambol.folder / "a.svg").read_text()
