"""A Python function as the model."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

from support.external import function_study, processes_in
from support.plugins import EXAMPLES
from support.program import STATUS, assert_same_bits, wait_until

COUNTS_IMPORTS = "print(file=open('imports', 'a'))\n"


def count_imports(gambol):
    return len((gambol.folder / "imports").read_text())


def test_the_example_meets_hertz(gambol):
    shutil.copytree(EXAMPLES, gambol.folder / "jobs")
    gambol("run", "jobs/ball.yaml", "--set", "variables.speed=[1, 3]")
    result = gambol.load("ball.nc").sel(damping=0)
    assert result.force_max.values == approx(1e8 * (1.25e-8 * np.array([1, 9])) ** 0.6, rel=1e-6)
    assert result.restitution.values == approx([1, 1], rel=1e-6)
    assert result.force.dims == ("speed", "time") and (result.force[:, -1] == 0).all()


def test_values_arrive_exactly_and_the_file_is_imported_once_a_worker(gambol, scratch):
    source = """import os, sys
def f(k, n: int, other=7):
    print("y 0"); print("noise", file=sys.stderr); os.write(1, b"x" * 100)
    assert not os.listdir() and type(n) is int and type(k) is float
    open("mine", "w").close()
    return {"y": k, "sum": n + other, "unused": object()}"""
    variables = {"k": {"range": [0, 1]}, "half": 1, "n": {"formula": "2 * half"}}
    study = function_study(gambol, COUNTS_IMPORTS + source, variables, ["y", "sum"])
    study |= {"design": {"random": 3000}}
    result = gambol.solve(study, "--threads", 1)
    assert (result.y == result.k).all() and (result["sum"] == 9).all()
    assert count_imports(gambol) == 2  # Once before the run, and once in its worker.
    assert_same_bits(gambol.solve(study, "--threads", 2, ranks=2), result)
    assert not list(scratch.glob("gambol*")) and not list(gambol.folder.glob("__pycache__"))


FAILURES = {
    "1 / 0": ("solver_failed", "raised ZeroDivisionError: division by zero\nTraceback (most"),
    "sys.exit(4)": ("solver_failed", "raised SystemExit: 4"),
    "open('study.yaml')": ("solver_failed", "Path(__file__).parent leads back"),
    "os.kill(os.getpid(), 11)": ("crashed", "segmentation fault. Its standard error:\nFatal"),
    "os._exit(0)": ("crashed", "called exit(0)"),
    "os.system('sleep 600 & sleep 600')": ("timed_out", "took more than 2 s"),
    "{'y': float('nan')}": ("non_finite", "gave y an infinite or undefined value"),
    "{'Y': 1, 'z': 2}": ("solver_failed", "gave no 'y', but only: Y, z"),
    "{'y': '1.5'}": ("solver_failed", "returned y as a str"),
    "{'y': 1j}": ("solver_failed", "returned y as a complex"),
    "{'y': None}": ("solver_failed", "returned y as a NoneType"),
    "{'y': [1, 2]}": ("solver_failed", "needs 'time' in the study, or a suffix"),
    "1.5": ("solver_failed", "returned a float, and not a dict"),
}


def test_a_failure_costs_its_own_case_alone(gambol, scratch):
    source = "import os, sys\ndef f(k):\n"
    source += "".join(f"    if k == {2 * i}: return {text}\n" for i, text in enumerate(FAILURES))
    variables = {"k": list(range(2 * len(FAILURES)))}
    study = function_study(gambol, source + "    return {'y': k}", variables, solver={"timeout": 2})
    result = gambol.solve(study, "--threads", 1, code=3)
    assert (result.status[1::2] == 0).all() and (result.y[1::2] == result.k[1::2]).all()
    for i, (status, words) in enumerate(FAILURES.values()):
        case = result.sel(k=2 * i)
        assert case.status == STATUS[status] and words in case.reason.item(), case.reason.item()
    assert 'sim.py", line 3, in f\n    if k == 0: return 1 / 0' in result.reason.values[0]
    assert not processes_in(scratch) and not list(scratch.iterdir())


def test_a_case_is_not_blamed_for_what_earlier_ones_left(gambol):
    source = "import os\nseen = []\ndef f(k):\n    seen.append(k)\n"
    source += "    return {'y': k} if len(seen) < 3 else os.abort()"
    assert list(
        gambol.solve(function_study(gambol, source, {"k": [1, 2, 3]}), "--threads", 1).y
    ) == [1, 2, 3]


def test_numpy_values_and_series_at_the_times_of_the_study(gambol):
    source = """import numpy as np
def f(k, time):
    x = np.sin(k * time)
    time *= 0
    return {"x": x, "column": x[:, None].astype("f4"), "listed": list(x), "one": np.array([k]),
            "count": np.int64(3), "flag": x[1] > 0, "x_min": np.array(-2.0)}"""
    outputs = ["x", "column", "listed", "one", "count", "flag", "x_min", "x_final"]
    study = function_study(gambol, source, {"k": [1, 2]}, outputs, time=[0, 0.5, 2])
    result = gambol.solve(study, "--threads", 1)
    exact = np.sin(np.outer([1, 2], [0, 0.5, 2]))
    assert (result.x == exact).all() and (result.listed == exact).all()
    assert result.column.values == approx(exact, abs=1e-7)
    scalars = [result[name].values.tolist() for name in outputs[3:]]
    assert scalars == [[1, 2], [3, 3], [1, 1], [-2, -2], list(exact[:, -1])]


def test_the_trial_passes_over_failed_cases_and_is_not_repeated(gambol):
    source = "def f(k):\n    assert k > 2\n    return {'x': [k, 2 * k], 'y': k}"
    study = function_study(gambol, COUNTS_IMPORTS + source, {"k": [1, 2, 3]}, "xy", time=[0, 1])
    result = gambol.solve(study, "--threads", 1, code=3)
    assert (list(result.x[2]), result.y[2], count_imports(gambol)) == ([3, 6], 3, 3)
    gambol("run", "study.yaml", "--set", "variables.k=[1, 2, 3, 4]", "--threads", 1, code=3)
    assert (list(gambol.load().x[3]), count_imports(gambol)) == ([4, 8], 5)
    result = gambol.solve(study | {"variables": {"k": 1}}, code=3)
    assert "AssertionError" in result.reason.item()


@pytest.mark.parametrize("changed", ["sim.py", "helper.py"])
def test_changed_modules_are_not_mixed_with_stored_cases(gambol, changed):
    gambol.write("from helper import f\n", "code/sim.py")
    gambol.write("import json\ndef f(**given):\n    return {'y': given['k']}\n", "code/helper.py")
    gambol.write("raise SystemExit\n", "struct.py")
    model = {"python": "code/sim.py", "function": "f"}
    assert gambol.solve({"model": model, "variables": {"k": 2}, "outputs": "y"}).y == 2
    with (gambol.folder / "code" / changed).open("a") as file:
        file.write("#\n")
    for arguments in (["run", "study.yaml"], ["replay", "study.nc", 0, "--trust"]):
        assert f"the content of 'code/{changed}' has changed" in gambol.refusal(*arguments)
    shutil.rmtree(gambol.folder / "code")
    gambol("gather", "study.nc")


def test_a_replay_needs_trust_and_shows_what_is_printed(gambol):
    source = COUNTS_IMPORTS + "def f(k):\n    print('k is', k)\n    return {'y': [0, k]}"
    gambol.solve(function_study(gambol, source, {"k": 2}, time=[0, 1]))
    assert "the Python file sim.py" in gambol.refusal("replay", "study.nc", 0)
    assert "k is 2.0" in gambol("replay", "study.nc", 0, "--trust", "-o", "again.nc").err
    assert list(gambol.load("again.nc").y) == [0, 2]


@pytest.mark.parametrize("way", ["interrupt", "kill", "whole job", "trial"])
def test_a_stopped_run_leaves_no_interpreter_and_blames_no_case(gambol, scratch, way):
    source = """import os
def f(k):
    if "SLOW" in os.environ:
        os.system("setsid sleep 600 & touch started")
        while True: __import__("time").sleep(1)
    return {"y": k}"""
    times = [0, 1] if way == "trial" else None
    name = gambol.write(function_study(gambol, source, {"k": [1, 2]}, time=times))
    process = gambol.start("run", name, "--threads", 2, env={"SLOW": "1"})
    wait_until(lambda: len(list(scratch.glob("*/started"))) == (1 if times else 2))
    if way == "whole job":
        for member in reversed(gambol.family(process)):
            with contextlib.suppress(ProcessLookupError):
                os.kill(member, signal.SIGTERM)
    else:
        os.killpg(process.pid, signal.SIGKILL if way == "kill" else signal.SIGINT)
    assert process.wait() == (-9 if way == "kill" else 75)
    process.communicate()
    wait_until(lambda: not processes_in(scratch) and not list(scratch.iterdir()), 10)
    gambol("run", name)
    assert list(gambol.load().y) == [1, 2]


DECAY = """import math
def f(a, b, x=1.0):
    times = [i / 8 for i in range(9)]
    return {"time": times, "u": [a * x * math.exp(-b * t) for t in times], "y": (a - 2)**2 + b}"""
RANGES = {"a": {"range": [1, 4]}, "b": {"range": [0.2, 3]}}


def test_a_fit_of_a_series_under_the_conditions_of_its_data(gambol):
    rows = [f"{x},{t},{2 * x * np.exp(-0.7 * t)}\n" for x in (1, 2) for t in (0, 0.25, 0.5, 1)]
    experiments = [{"data": gambol.write("x,time,u\n" + "".join(rows), "lab.csv")}]
    study = function_study(gambol, COUNTS_IMPORTS + DECAY, RANGES | {"x": 1}, "uy")
    result = gambol.solve(study | {"calibrate": {"experiments": experiments}}, "--threads", 1)
    assert result.estimate.values == approx([2, 0.7], rel=1e-5)
    assert count_imports(gambol) == 3
    gambol("replay", "study.nc", 0, "--trust", "--observation", 7, "-o", "best.nc")
    assert gambol.load("best.nc").u[-1] == approx(4 * np.exp(-0.7), rel=1e-5)


def test_searches_and_indices(gambol):
    study = function_study(gambol, DECAY, RANGES, "uy", time=[0, 1])
    goal = {"minimize": "y", "subject_to": ["u_max < 1.5"], "cases": 600}
    result = gambol.solve(study | {"optimize": goal})
    assert result.y[result.best == 1].item() == approx(0.45, abs=1e-3)
    result = gambol.solve(study | {"design": {"saltelli": 256}})
    assert result.u_ST.sel(time=0).values == approx([1, 0], abs=0.03)
    result = gambol.solve(study | {"design": {"subset": 500, "event": "u_max > 3.97"}})
    assert result.probability_lower < 0.01 < result.probability_upper


def test_the_interpreter_is_that_of_the_environment(gambol, monkeypatch):
    environment = gambol.folder / "env"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    (next(environment.glob("lib/*/site-packages")) / "mine.py").write_text("K = 5\n")
    source = "import mine\ndef f(time):\n    return {'y': [mine.K * t for t in time]}"
    name = gambol.write(function_study(gambol, source, {}, time=[1, 2]))
    assert "No module named 'mine' in " in gambol.refusal("run", name)
    assert "GAMBOL_PYTHON" in gambol.refusal("run", name, env={"GAMBOL_PYTHON": "absent"})
    monkeypatch.delenv("GAMBOL_PYTHON")
    gambol("run", name, env={"PATH": f"{environment}/bin:{os.environ['PATH']}"})
    assert list(gambol.load().y) == [5, 10] and "mine" not in gambol.load().input_hashes


@pytest.mark.parametrize(
    "source, message",
    [
        ("\ndef f(damping)\n    pass", "sim.py:2: SyntaxError"),
        ("def g(damping): pass", "sim.py has no function 'f', but only: g"),
        ("import sys\nsys.argv[1]", "sim.py:2: IndexError"),
        ("import os\nos.abort()", "aborted"),
        ("def f(dampng): pass", "f() needs 'dampng', which is not among the variables. Did you"),
        ("def f(dampng=0): pass", "f() has no parameter 'damping'. Did you mean 'dampng'"),
        ("def f(damping, /): pass", "must be able to take a keyword"),
        ("def f(damping, time): pass", "needs output times"),
    ],
)
def test_mistakes_are_found_before_the_run(gambol, source, message):
    name = gambol.write(function_study(gambol, source, {"damping": 1}))
    assert message in gambol.refusal("run", name)


def test_complex_numbers_do_not_pass_for_their_real_parts(gambol):
    source = """import numpy as np
def f(k: int):
    z = np.exp(1j)
    ys = [[1, z], (1, np.complex64(z)), np.array([1, z], object), [1, np.array(z)], [1, z.imag]]
    return {"time": [0, 1], "y": ys[k]}"""
    study = function_study(gambol, source, {"k": list(range(5))}, ["y_final"], time=1)
    result = gambol.solve(study, "--threads", 1, code=3)
    assert (result.status[:4] == STATUS["solver_failed"]).all()
    assert all("complex" in reason for reason in result.reason.values[:4])
    assert result.y_final[4] == approx(np.sin(1))
