"""Jobs on a real Slurm of two nodes, on loopback."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import plugins, program
from support.external import function_study
from support.manual import Desk, block_with
from support.program import MPI_ENVIRONMENT, ROOT, SANITIZED, assert_same_bits, wait_until
from support.tutorial import Reader, sections

STUDY = {
    "parameters": {"drive": "contraction", "frequency": {"range": [2, 8], "count": 12}},
    "time": 0.3,
    "solver": {"verify": 0.2},
}
LONGER = {
    **STUDY,
    "parameters": {
        "drive": "contraction",
        "frequency": {"range": [2, 8], "count": 150 if SANITIZED else 1000},
    },
}
ENDLESS = {"parameters": {"drive": "contraction"}, "time": [0, 1e5], "solver": {"max_steps": 2e9}}


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.env = {**MPI_ENVIRONMENT, "SLURM_CONF": str(folder / "slurm.conf")}

    def __call__(self, *command):
        done = subprocess.run(
            command, env={**os.environ, **self.env}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def submit(self, gambol, *arguments, site="", env=None):
        env = {**self.env, **(env or {}), "GAMBOL_SITE": gambol.write(site, "site.sh")}
        return re.findall(r"submitted job (\d+)", gambol("submit", *arguments, env=env).out)

    def finish(self, gambol):
        """Waits for all jobs, and returns their logs."""
        wait_until(lambda: not self("sh", "-c", "sleep 0.3; squeue -h"), 300)
        return "".join(path.read_text() for path in gambol.folder.glob("slurm-*.out"))

    def fact(self, job, name):
        return re.search(
            rf"\b{name}=(.*)" if name == "Comment" else rf"\b{name}=(\S*)",
            self("scontrol", "show", "job", job),
        )[1]


@pytest.fixture(scope="module")
def cluster():
    folder = Path(tempfile.mkdtemp(prefix="slurm", dir="/tmp"))  # short, for its sockets
    script = ROOT / "tests" / "support" / "local-slurm.sh"
    up = subprocess.run([script, "up", folder], capture_output=True, text=True)
    try:
        if up.returncode == 77:
            pytest.skip(up.stderr.strip())
        assert up.returncode == 0, up.stderr
        yield Cluster(folder)
    finally:
        subprocess.run([script, "down", folder], check=True)
        shutil.rmtree(folder)


def on_the_laptop(gambol, study):
    gambol("run", gambol.write(study, "laptop.yaml"))
    return gambol.load("laptop.nc")


def test_a_job_on_two_nodes_with_awkward_names(gambol, cluster):
    name, comment = """it's a "$(touch oops)" `x` 100%""", """a 'b' "c" $HOME \\ #d"""
    study = gambol.write(STUDY, f"{name}.yaml")
    (job,) = cluster.submit(gambol, study, "--nodes", 2, "--threads", 2, "--", "--comment", comment)
    log = cluster.finish(gambol)
    assert cluster.fact(job, "JobState") == "COMPLETED", log
    assert cluster.fact(job, "NumNodes") == "2"
    assert cluster.fact(job, "Comment").strip() == comment
    result = gambol.load(f"{name}.nc")
    assert result.slurm_job_ids == job
    assert_same_bits(result, on_the_laptop(gambol, STUDY))
    assert not (gambol.folder / "oops").exists()


@pytest.mark.full
@pytest.mark.parametrize("name", ["profile", "posterior"])
def test_a_fit_on_two_nodes(gambol, cluster, name):
    study = ROOT / "jobs" / "calibration" / f"{name}.yaml"
    (job,) = cluster.submit(gambol, study, "--nodes", 2, "--threads", 1)
    log = cluster.finish(gambol)
    assert cluster.fact(job, "JobState") == "COMPLETED", log
    gambol("run", study, "-o", "laptop.nc")
    assert gambol.load(f"{name}.nc").slurm_job_ids == job
    assert_same_bits(gambol.load(f"{name}.nc"), gambol.load("laptop.nc"))


def test_a_new_method_on_two_nodes(gambol, cluster, monkeypatch):
    monkeypatch.setattr(program, "PROGRAM", program.PROGRAM.with_name("gambol_toy"))
    study = {"model": None, "variables": {"x": {"range": [0, 2]}}, "derived": {"y": "x^2"}}
    study["subdivide"] = {"level": 2}
    (job,) = cluster.submit(gambol, gambol.write(study), "--nodes", 2, "--threads", 1)
    log = cluster.finish(gambol)
    assert cluster.fact(job, "JobState") == "COMPLETED", log
    assert_same_bits(gambol.load(), on_the_laptop(gambol, study))


def test_a_plug_in_on_two_nodes(gambol, cluster, tmp_path_factory):
    plugins.build_example(plugins.install(tmp_path_factory.mktemp("prefix")), gambol.folder)
    parameters = {"stiffness": {"range": [1e4, 4e4], "count": 300}}
    study = {"model": {"library": "./hopper.so"}, "parameters": parameters, "time": 1}
    (job,) = cluster.submit(gambol, gambol.write(study), "--nodes", 2, "--threads", 1)
    log = cluster.finish(gambol)
    assert cluster.fact(job, "JobState") == "COMPLETED", log
    assert_same_bits(gambol.load(), on_the_laptop(gambol, study))


@pytest.mark.full
def test_a_python_function_is_not_blamed_for_a_requeue(gambol, cluster):
    source = """import os, time
def f(k):
    mark = f"{os.environ['GAMBOL_STUDY_DIRECTORY']}/began{k}"
    if "SLURM_JOB_ID" in os.environ and not os.path.exists(mark):
        os.mkdir(mark)
        time.sleep(600)
    return {"y": k, "x": [0, k]}"""
    study = function_study(gambol, source, {"k": [1, 2]}, "xy", time=[0, 1])
    (job,) = cluster.submit(gambol, gambol.write(study), "--nodes", 2, "--threads", 1)
    wait_until(lambda: len(list(gambol.folder.glob("began*"))) == 2)
    cluster("scancel", "--batch", "--signal=USR1", job)
    log = cluster.finish(gambol)
    assert cluster.fact(job, "JobState") == "COMPLETED", log
    assert_same_bits(gambol.load(), on_the_laptop(gambol, study))
    assert list(gambol.load().x[:, 1]) == [1, 2]


@pytest.mark.full
def test_commands_are_not_blamed_for_a_requeue(gambol, cluster):
    script = 'mkdir "$GAMBOL_STUDY_DIRECTORY/began{k}" && sleep 600; echo y {k}'
    study = {"model": {"command": ["sh", "-c", script]}, "variables": {"k": [1, 2]}, "outputs": "y"}
    (job,) = cluster.submit(gambol, gambol.write(study), "--nodes", 2, "--threads", 1)
    wait_until(lambda: len(list(gambol.folder.glob("began*"))) == 2)
    cluster("scancel", "--batch", "--signal=USR1", job)
    log = cluster.finish(gambol)
    assert (cluster.fact(job, "JobState"), cluster.fact(job, "Restarts")) == ("COMPLETED", "1"), log
    assert list(gambol.load().y) == [1, 2]


def test_an_array_with_its_gather(gambol, cluster):
    _, gather = cluster.submit(
        gambol, gambol.write(STUDY), "--array", 3, "--wall", "10m", "--", "--array=0-2%2"
    )
    log = cluster.finish(gambol)
    assert cluster.fact(gather, "JobState") == "COMPLETED", log
    assert "ArrayJobId" not in cluster("scontrol", "show", "job", gather)
    assert len(set(gambol.load().slurm_job_ids.split())) == 3
    assert_same_bits(gambol.load(), on_the_laptop(gambol, STUDY))


@pytest.mark.parametrize("launcher", ["srun", pytest.param("mpirun", marks=pytest.mark.full)])
def test_a_signalled_job_requeues_and_finishes(gambol, cluster, launcher):
    (job,) = cluster.submit(
        gambol, gambol.write(LONGER), "--nodes", 2, "--threads", 1, site=f"launcher={launcher}"
    )
    wait_until(gambol.journal_bytes)
    cluster("scancel", "--batch", "--signal=USR1", job)
    log = cluster.finish(gambol)
    assert "stopped: " in log
    assert (cluster.fact(job, "JobState"), cluster.fact(job, "Restarts")) == ("COMPLETED", "1"), log
    assert_same_bits(gambol.load(), on_the_laptop(gambol, LONGER))


@pytest.mark.full
def test_requeues_without_progress_are_bounded(gambol, cluster):
    (job,) = cluster.submit(gambol, gambol.write(ENDLESS), "--wall", "2s", site="most_stalls=2")
    assert "no case finished in 2 tries" in cluster.finish(gambol)
    assert (cluster.fact(job, "JobState"), cluster.fact(job, "Restarts")) == ("FAILED", "1")


def test_a_job_outlives_a_crash(gambol, cluster):
    study = gambol.write({**ENDLESS, "solver": {"max_steps": [2e9, 10]}, "allow_failed": 1})
    (job,) = cluster.submit(gambol, study, site="ulimit -c 0")
    wait_until(gambol.journal_bytes)
    cluster("scancel", "--signal=11", f"{job}.0")
    log = cluster.finish(gambol)
    assert cluster.fact(job, "JobState") == "COMPLETED", log
    assert gambol.status().items() >= {"crashed": 1, "step_limit": 1}.items()


def hangs_once(values, hanging):
    script = (
        'case {k} in %s) mkdir "$GAMBOL_STUDY_DIRECTORY/began{k}" && sleep 600;; esac; echo y {k}'
    )
    command = ["sh", "-c", script % hanging]
    return {"model": {"command": command}, "variables": {"k": values}, "outputs": "y"}


def test_the_last_task_of_an_array_requeues_itself_alone(gambol, cluster):
    """That task's job id is the array's own. The folder is a link, as to a scratch disk."""
    (gambol.folder / "scratch").mkdir()
    os.symlink("scratch", gambol.folder / "study.nc.parts")
    script = """cd "$GAMBOL_STUDY_DIRECTORY"; task=$SLURM_ARRAY_TASK_ID
        test -e "first$task" || { touch "first$task"; echo y 1; exit; }
        echo >> "began$task"; until test -e go; do sleep 0.1; done; echo y 1"""
    study = {"model": {"command": ["sh", "-c", script]}, "variables": {"k": [1, 2, 3, 4]}}
    name = gambol.write({**study, "outputs": "y"})
    job, gather = cluster.submit(gambol, name, "--array", 2, site="most_stalls=1")
    wait_until(lambda: len(list(gambol.folder.glob("began*"))) == 2)
    cluster("scancel", "--batch", "--signal=USR1", f"{job}_1")
    wait_until(lambda: cluster.fact(f"{job}_1", "Restarts") == "1", 30)
    gambol.write("", "go")
    log = cluster.finish(gambol)
    assert cluster.fact(f"{job}_0", "Restarts") == "0"
    assert (gambol.folder / "began0").read_text() == "\n"
    assert cluster.fact(gather, "JobState") == "COMPLETED", log


def test_a_job_heeds_its_own_options_and_not_what_it_inherits(gambol, cluster):
    inherited = {
        "SLURM_CPUS_PER_TASK": "1",
        "SLURM_NTASKS": "1",
        "OMP_NUM_THREADS": "1",
        "SBATCH_ACCOUNT": "theirs",
        "SBATCH_TIMELIMIT": "1",
    }
    arguments = (gambol.write(STUDY), "--nodes", 2, "--wall", "10m", "--", "--account=mine")
    (job,) = cluster.submit(gambol, *arguments, env=inherited)
    assert "running on 2 ranks x 4 threads" in cluster.finish(gambol)
    assert (cluster.fact(job, "Account"), cluster.fact(job, "TimeLimit")) == ("mine", "00:10:00")


def test_a_step_that_exits_with_1_is_judged_by_what_gambol_did(gambol, cluster):
    """srun does so whenever any process of the step has been killed for want of memory."""
    srun = f'#!/bin/bash\necho "$@" > arguments\n{shutil.which("srun")} "$@" &\n'
    srun += "trap 'kill -USR1 $!' USR1\nwait; wait; exit 1\n"
    (gambol.folder / gambol.write(srun, "bin/srun")).chmod(0o755)
    site = 'launcher="bin/srun --mpi=none"'
    job, gather = cluster.submit(
        gambol, gambol.write(hangs_once([1, 2], 2)), "--array", 1, site=site
    )
    wait_until((gambol.folder / "began2").exists)
    cluster("scancel", "--batch", "--signal=USR1", f"{job}_0")
    log = cluster.finish(gambol)
    assert cluster.fact(job, "Restarts") == "1", log
    assert cluster.fact(gather, "JobState") == "COMPLETED", log
    assert list(gambol.load().y) == [1, 2]
    given = (gambol.folder / "arguments").read_text()
    assert given.startswith("--kill-on-bad-exit=1 --cpus-per-task=1 --mpi=none ")


MPI_PROGRAM = """
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int size;
  MPI_Init(NULL, NULL);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  printf("y %d\\n", getenv("FROM_THE_PROFILE") ? size : 0);
  return MPI_Finalize();
}
"""


def test_a_command_may_use_mpi_and_gets_the_profile_under_export_none(gambol, cluster):
    source = gambol.write(MPI_PROGRAM, "solver.c")
    subprocess.run(["mpicc", source, "-o", "solver"], cwd=gambol.folder, check=True)
    study = {"model": {"command": ["./solver"]}, "variables": {"k": [1, 2]}, "outputs": "y"}
    variables = {**cluster.env, "FROM_THE_PROFILE": "1", "PATH": os.environ["PATH"]}
    site = "".join(f"export {name}='{value}'\n" for name, value in variables.items())
    arguments = ("--nodes", 2, "--threads", 1, "--", "--export=NONE")
    (job,) = cluster.submit(gambol, gambol.write(study), *arguments, site=site)
    log = cluster.finish(gambol)
    assert cluster.fact(job, "JobState") == "COMPLETED", log
    assert list(gambol.load().y) == [1, 1]


def test_a_wall_time_without_a_unit_is_refused(gambol):
    message = gambol.refusal("submit", gambol.write(STUDY), "--wall", 90)
    assert "write 90m or 90s" in message


def test_srun_without_mpi_is_refused(gambol, cluster):
    message = gambol.refusal(
        "run", gambol.write(STUDY), launcher=["srun", "-n", 2], env=cluster.env
    )
    assert "use srun --mpi=pmix" in message


def test_print_only_prints(gambol):
    site = (
        (ROOT / "slurm" / "site.sh")
        .read_text()
        .replace("# #SBATCH --acc", "#SBATCH --acc")
        .replace("# module", "module")
    )
    study, env = gambol.write(STUDY), {"GAMBOL_SITE": gambol.write(site, "site.sh")}
    before = gambol.snapshot()
    script = gambol(
        "submit",
        study,
        "--print",
        "--array",
        4,
        "--threads",
        8,
        "--wall",
        "2h",
        "--",
        "-p",
        "long",
        env=env,
    ).out
    assert gambol.snapshot() == before
    subprocess.run(["bash", "-n"], input=script, text=True, check=True)
    lines = script.splitlines()
    for directive in (
        "--account=my_project",
        "--array=0-3",
        "--cpus-per-task=8",
        "--time=2:00:00",
        "-p long",
    ):
        assert lines.index(f"#SBATCH {directive}") < lines.index("launcher=srun")
    assert "module load gcc openmpi sundials netcdf-c" in lines
    assert '--cpus-per-task="${SLURM_CPUS_PER_TASK' in script
    assert "--partition" not in script


def test_a_bad_study_is_not_submitted(gambol):
    assert "no parameter" in gambol.refusal(
        "submit", gambol.write({**STUDY, "parameters": {"c3": 1}})
    )
    gambol.solve(STUDY)
    assert "time has changed" in gambol.refusal("submit", gambol.write({**STUDY, "time": 1}))


@pytest.mark.full
def test_the_commands_of_the_manual(tmp_path, cluster):
    desk = Desk(tmp_path)
    desk.type(block_with("docs/cluster.md", "site.sh"))
    *before, report = block_with("docs/cluster.md", "gambol submit").splitlines()
    desk.type("\n".join(before), **cluster.env)
    cluster.finish(desk)
    assert " ok" in desk.type(report)


@pytest.mark.full
def test_the_tutorials_job(tmp_path, cluster):
    reader = Reader(tmp_path, **cluster.env)
    reader.follow(sections("3.", "4."), skipped="gambol plot")
    reader.follow(sections("5."), after_each=lambda: cluster.finish(reader))
    bound = re.search(r"probability 0\S*, from \S+ to (\S+)", reader.type("gambol report risk.nc"))
    assert f"falls to about {float(bound[1]):.1%}" in sections("5.")
