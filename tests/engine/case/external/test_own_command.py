"""Any program as the model."""

import contextlib
import os
import shutil
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq

from support.external import processes_in
from support.plugins import EXAMPLES
from support.program import STATUS, assert_same_bits, wait_until


def study_of(gambol, script, *arguments, values=(1, 2), **keys):
    """In the script, $1 is the variable k."""
    command = ["sh", gambol.write(script + "\n", "sim.sh"), "{k}", *map(str, arguments)]
    return {"model": {"command": command}, "variables": {"k": values}, "outputs": ["y"], **keys}


def test_a_python_script_is_swept(gambol):
    shutil.copytree(EXAMPLES, gambol.folder / "jobs")
    gambol("run", "jobs/impact.yaml", "--set", "variables.speed=[1, 3]")
    result = gambol.load("impact.nc")
    for speed in (1, 3):  # Hertz's peak, and the exact restitution of this law
        peak = 1e8 * (1.25 * speed**2 / 1e8) ** 0.6
        assert result.peak_force.sel(speed=speed, damping=0) == approx(peak, rel=1e-6)
        c = 1.5 * 0.3 * speed
        e = brentq(
            lambda e, c: c * (1 + e) - np.log((1 + c) / (1 - c * e)), 0.1, min(1, 0.9999 / c), c
        )
        assert result.restitution.sel(speed=speed, damping=0.3) == approx(e, rel=1e-6)
    assert "time" not in result.dims


def test_arguments_arrive_exactly_and_no_shell_reads_them(gambol):
    script = "import sys; print('y', sys.argv[1]); print(*sys.argv[1:], sep='|', file=sys.stderr)"
    words = "{k}, 'x={k};{half}', '$(touch oops) *', '{{k}}', '{\"a\": {k}}', '${HOME}', '', 1e7"
    study = f"""model: {{command: [{sys.executable}, -Sc, "{script}", {words}]}}
variables: {{k: [0.1, 0.30000000000000004, -1e-300], half: {{formula: k / 2}}}}
outputs: [y, twice]
derived: {{twice: 2 * y}}"""
    result = gambol.solve(study)
    assert list(result.y) == list(result.k) == list(result.twice / 2)
    shown = gambol("replay", "study.nc", 1, "--trust").err
    assert '0.1|x=0.1;0.05|$(touch oops) *|{k}|{"a": 0.1}|${HOME}||1e7\n' in shown
    assert_same_bits(gambol.solve(result.study), result)


def test_each_case_has_an_empty_folder_and_nothing_of_ours(gambol, scratch):
    gambol.write("5\n", "data.txt")
    script = """test -z "$(ls -A)$PMIX_RANK$OMPI_COMM_WORLD_RANK$(cat)" || exit 1
        test "$(ls /proc/self/fd | wc -l) $OMP_NUM_THREADS" = "4 1" || exit 2
        cmp "$2" "${3#--in=}" && cmp "$2" "$GAMBOL_STUDY_DIRECTORY/data.txt" || exit 3
        mkdir -p a/b; ln -s "$GAMBOL_STUDY_DIRECTORY" a/link; pwd >> "$4"; echo y $(cat "$2")"""
    log = gambol.folder / "log"
    study = study_of(gambol, script, "data.txt", "--in=data.txt", log, values=list(range(8)))
    assert np.all(gambol.solve(study, ranks=2).y == 5)
    assert len(set(log.read_text().split())) == 8
    assert not list(scratch.glob("gambol*"))
    gambol("run", "study.yaml", "--set", f"variables.k={list(range(10))}")  # the log is no input
    assert len(log.read_text().split()) == 10


PRINTED = {
    r"y 1.5": 1.5,
    r"\357\273\277  y\t=  1.5D+00 \r\n\r\n": 1.5,
    r"10%%\r99%%\ry: 1.5\ny is ready\nyy 2\nY 3\ny2 4\nmy y 5\n\377\0\ny 1.50\n": 1.5,
    r"y -nan\n": "undefined",
    r"y Infinity\n": "undefined",
    r"y 1e999\n": "undefined",
    r"": "printed no line 'y VALUE'",
    r"y 1\ny 2\n": "two values of y: 1 and 2",
    r"y 1\ny 1,5\n": "printed 'y 1,5', which is not",
    r"y 1.5 mm\n": "printed 'y 1.5 mm'",
    r"y 1\ny ******\n": "printed 'y ******'",
}


def test_what_it_prints(gambol):
    cases = "".join(f"{k}) printf '{text}';;\n" for k, text in enumerate(PRINTED))
    script = f"seq 50000; case $1 in {cases} esac"
    result = gambol.solve(study_of(gambol, script, values=list(range(len(PRINTED)))), code=3)
    for k, expected in enumerate(PRINTED.values()):
        case = result.sel(k=k)
        if isinstance(expected, str):
            status = "non_finite" if expected == "undefined" else "solver_failed"
            assert case.status == STATUS[status] and expected in case.reason.item(), k
            assert np.isnan(case.y)
        else:
            assert (case.status, case.y) == (0, expected), k


def test_standard_error_is_kept_for_failed_cases(gambol):
    script = r"""echo y 1; printf 'first \377\n' > /dev/stderr; test $1 = 2 && seq 30000 >&2
        echo "last é" >&2; exit $1"""
    result = gambol.solve(study_of(gambol, script, values=[0, 1, 2]), code=3)
    reasons = list(result.reason.values)
    assert reasons[:2] == [
        "",
        "the command ended with the exit code 1. Its standard error:\nfirst ?\nlast é",
    ]
    assert "first ?\n1\n2\n" in reasons[2] and reasons[2].endswith("29999\n30000\nlast é")
    assert len(reasons[2]) < 1600 and np.isnan(result.y[1:]).all()
    assert "\n15000\n" in gambol("replay", "study.nc", 2, "--trust", code=3).err


FAMILY = "setsid sh -c 'sleep 600 & sleep 600' & sleep 600 & touch started; sleep 600"


def test_crashes_hangs_and_nans_cost_their_own_cases_alone(gambol, scratch):
    script = f"""case $(($1 % 50 * $2)) in
        7) kill -SEGV $$;; 21) {FAMILY};; 22) echo y nan; exit;; esac
        echo y $(($1 * $1))"""
    keys = {"values": list(range(100)), "solver": {"timeout": 2}, "allow_failed": 0.06}
    clean = gambol.solve(study_of(gambol, script, 0, **keys), "--threads", 1)
    result = gambol.solve(study_of(gambol, script, 1, **keys), "--threads", 1, ranks=2)
    marks = {7: "crashed", 21: "timed_out", 22: "non_finite"}
    assert list(result.status) == [STATUS[marks.get(k % 50, "ok")] for k in range(100)]
    assert_same_bits(*(r.isel(k=result.status == 0) for r in (result, clean)))
    assert list(clean.y) == [k * k for k in range(100)]
    assert not processes_in(scratch) and not list(scratch.glob("gambol*"))


def test_a_script_whose_interpreter_is_missing(gambol):
    (gambol.folder / gambol.write("#!/no/such/python\n", "sim")).chmod(0o755)
    result = gambol.solve({"model": {"command": ["./sim"]}, "outputs": ["y"]}, code=3)
    assert "after its #!" in result.reason.item()


def test_what_it_leaves_running_may_finish_printing(gambol, scratch):
    result = gambol.solve(study_of(gambol, "(sleep 0.1; echo y $1) & sleep 600 &", values=3))
    assert result.y == 3 and not processes_in(scratch)


@pytest.mark.parametrize("way", ["interrupt", "kill", "whole job"])
def test_a_stopped_run_leaves_nothing_and_blames_no_case(gambol, scratch, way):
    name = gambol.write(study_of(gambol, f'test "$SLOW" && {{ {FAMILY}; }}; echo y $1'))
    process = gambol.start("run", name, "--threads", 2, env={"SLOW": "1"})
    wait_until(lambda: len(list(scratch.glob("*/started"))) == 2)
    if way == "whole job":  # as Slurm does it, and in the worst order
        for member in reversed(gambol.family(process)):
            with contextlib.suppress(ProcessLookupError):
                os.kill(member, signal.SIGTERM)
    else:
        os.killpg(process.pid, signal.SIGINT if way == "interrupt" else signal.SIGKILL)
    assert process.wait() == (-9 if way == "kill" else 75)
    process.communicate()
    wait_until(lambda: not processes_in(scratch) and not list(scratch.iterdir()), 10)
    gambol("run", name)
    assert list(gambol.load().y) == [1, 2]


def test_retries_and_verify_run_it_again(gambol):
    script = 'echo >> "$GAMBOL_STUDY_DIRECTORY/$1"; n=$(wc -l < "$GAMBOL_STUDY_DIRECTORY/$1")'
    script += "; echo y $(($1 * n)); test $n != 1"
    result = gambol.solve(study_of(gambol, script, solver={"retries": 3, "verify": 1}))
    assert list(result.attempts) == [2, 2]
    assert (list(result.y), list(result.y_error)) == ([2, 4], [2, 4])
    assert (result.status == STATUS["unconverged"]).all()


@pytest.mark.parametrize("changed", ["sim", "data.txt"])
@pytest.mark.parametrize("program", [["./sim"], ["sim"], ["sh", "sim"]])
def test_changed_files_are_not_mixed_with_stored_cases(gambol, program, changed):
    gambol.write("#!/bin/sh\necho y $1\n", "sim")
    (gambol.folder / "sim").chmod(0o755)
    command = [*program, "{k}", gambol.write("5\n", "data.txt")]
    gambol.solve({"model": {"command": command}, "variables": {"k": [1, 2]}, "outputs": ["y"]})
    with (gambol.folder / changed).open("a") as file:
        file.write("#\n")
    for arguments in (["run", "study.yaml"], ["replay", "study.nc", 0, "--trust"]):
        assert "model.command: the content of '" in gambol.refusal(*arguments)
    (gambol.folder / changed).unlink()
    assert changed in gambol.refusal("run", "study.yaml")
    gambol("gather", "study.nc")


def test_a_file_that_changes_during_the_run_stops_it(gambol):
    script = 'touch "$2"; test -e "$2.edit" && rm "$2.edit" && echo 7 > "$2"; echo y $(cat "$2")'
    name = gambol.write(study_of(gambol, script, gambol.write("5\n", "data.txt")))
    gambol.write("", "data.txt.edit")
    assert "data.txt' has changed during the run" in gambol("run", name, "--threads", 1, code=1).err
    gambol.write("5\n", "data.txt")
    gambol("run", name)
    assert list(gambol.load().y) == [5, 5]


def test_a_fit_and_derivatives_despite_six_digits(gambol):
    model = {"command": ["awk", 'BEGIN {print "Load", {a} * exp({b} * {x})}']}
    rows = "".join(f"{x},{2e-3 * np.exp(0.7 * x)}\n" for x in range(4))
    variables = {"a": {"range": [1, 5], "start": 3}, "b": {"range": [0.1, 1], "start": 0.5}}
    study = {"model": model, "variables": variables, "outputs": ["Load"]}
    experiments = [{"data": gambol.write("x,load [kN]\n" + rows, "lab.csv")}]
    result = gambol.solve(study | {"calibrate": {"experiments": experiments}})
    assert result.estimate.values == approx([2, 0.7], rel=1e-4)
    gambol("replay", "study.nc", 0, "--trust", "--observation", 3, "-o", "best.nc")
    assert gambol.load("best.nc").Load == approx(2 * np.exp(2.1), rel=1e-4)
    result = gambol.solve(study | {"variables": variables | {"x": 1}, "design": "local"})
    assert result.Load_derivative.values == approx(np.exp(0.5) * np.array([1, 3]), rel=2e-3)


@pytest.mark.parametrize("offset, bounds", [(1, [-1, 1]), (1000, [0, 1])])
def test_a_fit_leaves_a_start_whose_slope_the_digits_hide(gambol, offset, bounds):
    rows = "".join(f"{x},{offset + 0.9 * x}\n" for x in range(4))
    result = gambol.solve(
        {
            "model": {"command": ["awk", f'BEGIN {{print "y", {offset} + ({{a}}) * {{x}}}}']},
            "variables": {"a": {"range": bounds}},
            "outputs": ["y"],
            "calibrate": {"experiments": [{"data": gambol.write("x,y\n" + rows, "lab.csv")}]},
        }
    )
    assert result.estimate.item() == approx(0.9, abs=0.005)


def test_a_table_brings_its_own_variables(gambol):
    design = {"table": gambol.write("k\n4\n2\n", "cases.csv")}
    study = {"model": {"command": ["echo", "y", "{k}"]}, "design": design, "outputs": "y"}
    assert list(gambol.solve(study).y) == [4, 2]


@pytest.mark.parametrize(
    "change, message",
    [
        ({"command": "echo y {k}"}, "takes a list"),
        ({"command": ["echo y {k}"]}, "cannot vary"),
        ({"command": ["echo y"]}, "each argument as an item"),
        ({"command": ["./absent"]}, "there is no program './absent'"),
        ({"command": [""]}, "there is no program"),
        ({"command": ["./study.yaml"]}, "not executable"),
        ({"command": ["./bare"]}, "starts with #!"),
        ({"command": ["./windows"]}, "line ends of Windows"),
        ({"command": ["echo", ["a"]]}, "in quotes"),
        ({"command": ["echo", "{stifness}"]}, "Did you mean 'stiffness'"),
        ({"command": ["awk", "{print}"]}, "write {{print}}"),
        ({"outputs": None}, "the names that the command prints"),
        ({"outputs": ["status"]}, "'status' is reserved"),
        ({"outputs": ["y z"]}, "cannot be a name"),
        ({"outputs": ["stiffness"]}, "is taken by the output"),
        ({"derived": {"z": "2 * w"}}, "unknown name 'w'"),
    ],
)
def test_refusals(gambol, change, message):
    for name, text in (("bare", "echo y 1\n"), ("windows", "#!/bin/sh\r\necho y 1\r\n")):
        (gambol.folder / gambol.write(text, name)).chmod(0o755)
    study = {"model": {"command": ["true"]}, "variables": {"stiffness": 1}, "outputs": ["y"]}
    study |= {"model": change} if "command" in change else change
    assert message in gambol.refusal("run", gambol.write(study))


@pytest.mark.parametrize(("number", "status"), [("KILL", "crashed"), ("STOP", "timed_out")])
def test_a_killed_or_stuck_worker_costs_its_case_and_leaves_nothing(
    gambol, scratch, number, status
):
    script = f"test $1 = 2 && {{ sleep 600 & touch mine; kill -{number} $PPID; wait; }}; echo y $1"
    result = gambol.solve(study_of(gambol, script, values=[1, 2, 3], solver={"timeout": 1}), code=3)
    assert list(result.status) == [0, STATUS[status], 0]
    wait_until(lambda: not processes_in(scratch), 10)
    assert not list(scratch.iterdir())


def test_the_next_run_clears_the_folders_of_a_job_that_was_killed_whole(gambol, scratch):
    name = gambol.write(study_of(gambol, 'test "$SLOW" && touch started && sleep 600; echo y $1'))
    process = gambol.start("run", name, "--threads", 2, env={"SLOW": "1"})
    wait_until(lambda: len(list(scratch.glob("*/started"))) == 2)
    family = gambol.family(process)
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for member in family:
            with contextlib.suppress(ProcessLookupError):
                os.kill(member, number)
    process.communicate()
    (scratch / "gambol-case-mine").mkdir()
    wait_until(lambda: not any(Path(f"/proc/{member}").exists() for member in family))
    gambol("run", name)
    assert [path.name for path in scratch.iterdir()] == ["gambol-case-mine"]
