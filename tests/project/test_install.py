"""The product outside its checkout."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from support.manual import Desk, block_with
from support.program import PROGRAM, ROOT, SANITIZED

pytestmark = pytest.mark.skipif(SANITIZED, reason="the release build is what gets installed")
PNG = b"\x89PNG"


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_runs_and_plots(prefix, folder):
    program = prefix / "bin" / "gambol"
    call(program, "run", prefix / "share" / "gambol" / "jobs" / "affine" / "drop.yaml", cwd=folder)
    call(program, "plot", "drop.nc", "-o", "drop.png", cwd=folder)
    assert (folder / "drop.png").read_bytes().startswith(PNG)
    assert (prefix / "share" / "man" / "man1" / "gambol.1").exists()


def assert_python_runs_and_plots(python, folder, setup="", **env):
    """A sweep of a plug-in, which the program must compile."""
    shutil.copytree(ROOT / "jobs/own_model", folder / "jobs")
    code = f"""{setup}
import gambol
result = gambol.run("jobs/hopper.yaml")
assert (result.status == 0).sum() > 50
gambol.plot(result).savefig("sweep.png")"""
    call(python, "-c", code, cwd=folder, env=bare_environment(folder) | env)
    assert (folder / "sweep.png").read_bytes().startswith(PNG)


def bare_environment(home):
    return {"HOME": str(home), "PATH": os.environ["PATH"]}


def test_an_installed_tree_may_be_moved_and_uses_its_own_python_package(tmp_path):
    call("cmake", "--install", PROGRAM.parent, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "second")
    assert_runs_and_plots(prefix, tmp_path)
    jobs = prefix / "share/gambol/jobs"
    call(prefix / "bin" / "gambol", "run", "fit.yaml", cwd=jobs / "tutorial")  # for risk.yaml
    for study in jobs.glob("*/*.yaml"):
        call(prefix / "bin" / "gambol", "check", study, env={**os.environ, "HOME": str(tmp_path)})
    code = "import gambol; print('gambol', gambol.__version__)"
    version = call(sys.executable, "-B", "-c", code, cwd=prefix / "share/gambol/python")
    assert call(prefix / "bin" / "gambol", "--version") == version
    assert f"Version: {version.split()[1]}" in (prefix / "share/pkgconfig/gambol.pc").read_text()
    (prefix / "share/gambol/python/gambol/__main__.py").write_text("def main(): print('own')")
    assert call(prefix / "bin" / "gambol", "plot") == "own\n"


@pytest.mark.full
def test_the_readmes_installation_from_a_clone_that_is_then_removed(tmp_path):
    if "CONDA_PREFIX" in os.environ or not shutil.which("dpkg-shlibdeps"):
        pytest.skip("a Debian package needs Debian's libraries")
    desk = Desk(tmp_path)
    shutil.rmtree(desk.folder)
    call("git", "clone", ROOT.as_uri(), desk.folder)
    offline = {"PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_NO_BUILD_ISOLATION": "0"}
    script = block_with("README.md", "cpack")
    desk.type(script, CMAKE_BUILD_PARALLEL_LEVEL="2", PIP_TARGET=tmp_path / "site", **offline)
    (package,) = (desk.folder / "build").glob("gambol_*.deb")
    depends = call("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("libsundials-cvode", "libcholmod", "liblapack"))
    call("dpkg-deb", "--extract", package, tmp_path / "root")
    shutil.rmtree(desk.folder)
    assert_runs_and_plots(tmp_path / ".local", tmp_path)
    assert_runs_and_plots(tmp_path / "root" / "usr", tmp_path / "root")
    assert (tmp_path / "site" / "gambol" / "_plot.py").exists()


@pytest.mark.full
def test_the_debian_package_serves_the_systems_python(tmp_path):
    if "CONDA_PREFIX" in os.environ or not shutil.which("dpkg-shlibdeps"):
        pytest.skip("a Debian package needs Debian's libraries")
    call("cpack", "--config", PROGRAM.parent / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    (package,) = tmp_path.glob("gambol_*.deb")
    recommended = call("dpkg-deb", "--field", package, "Recommends")
    assert all(f"python3-{name}" in recommended for name in ("xarray", "matplotlib", "tqdm"))
    call("dpkg-deb", "--extract", package, tmp_path / "root")
    usr = tmp_path / "root" / "usr"
    assert_runs_and_plots(usr, tmp_path)
    setup = f"import site; site.addsitedir('{usr}/lib/python3/dist-packages')"
    assert_python_runs_and_plots(sys.executable, usr.parent, setup, PATH=f"{usr}/bin:/usr/bin")


OFFLINE = ["--no-index", "--no-build-isolation"]


@pytest.mark.full
@pytest.mark.parametrize("as_wheel", [False, True], ids=["git", "wheel"])
def test_one_pip_install_gives_the_package_and_the_program(tmp_path, as_wheel):
    source = f"git+{ROOT.as_uri()}"
    if as_wheel:
        call(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--no-deps", source, cwd=tmp_path)
        (source,) = tmp_path.glob("gambol-*-py3-none-linux_*.whl")
    call(sys.executable, "-m", "venv", "--system-site-packages", tmp_path / "env")
    python, program = tmp_path / "env/bin/python", tmp_path / "env/bin/gambol"
    call(python, "-m", "pip", "install", *OFFLINE, source)
    assert_python_runs_and_plots(python, tmp_path)

    # The environment is not active, and only its Python leaves this mark.
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    (site / "mark.pth").write_text("import sys; print(sys.argv[0], flush=True)")
    options = {"cwd": tmp_path, "env": bare_environment(tmp_path)}
    call(program, "run", ROOT / "jobs/near_wall/settle.yaml", **options)
    assert "-c" in call(program, "plot", "settle.nc", **options).split()
    assert (tmp_path / "settle.png").read_bytes().startswith(PNG)

    bundled = site / "gambol/bin/gambol"
    bundled.write_bytes(bundled.read_bytes().replace(b"libfyaml.so", b"libfyamX.so"))
    for command in ([program, "models"], [python, "-c", "import gambol; gambol.run('x.yaml')"]):
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == 1 and "libfyamX" in done.stderr and "pip install" in done.stderr
    shutil.rmtree(tmp_path / "jobs")
    assert_python_runs_and_plots(python, tmp_path, GAMBOL_PROGRAM=str(PROGRAM))


@pytest.mark.full
def test_pip_says_how_to_get_the_libraries_that_are_missing(tmp_path):
    command = [sys.executable, "-m", "pip", "wheel", *OFFLINE, "--no-deps", f"git+{ROOT.as_uri()}"]
    env = os.environ | {"PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": ""}
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=env)
    assert done.returncode and "'netcdf'" in done.stderr
    assert re.search("sudo apt install .* libnetcdf-dev", done.stderr)


def test_the_python_package_installs_with_pip(tmp_path):
    source = shutil.copytree(ROOT / "analysis", tmp_path / "source")
    options = ["--no-index", "--no-deps", "--no-build-isolation", "--target", tmp_path / "site"]
    call(sys.executable, "-m", "pip", "install", *options, source)
    shutil.rmtree(source)
    code = (
        "import gambol, importlib.metadata as m; print('gambol', m.version('gambol'), gambol.plot)"
    )
    answer = call(sys.executable, "-c", code, cwd=tmp_path / "site")
    assert answer.startswith(call(PROGRAM, "--version").strip() + " <function plot")


def test_the_man_page_names_every_command_and_option(gambol):
    page = (ROOT / "docs" / "gambol.1").read_text().replace("\\-", "-")
    for command in re.findall(r"^  gambol (\w+)", gambol("--help").out, re.M):
        section = re.split(f'.SS "{command}[ "]', page)[1].split(".SS")[0]
        for option in set(re.findall(r"--[a-z-]+", gambol(command, "--help").out)) - {"--help"}:
            assert option in section, command
