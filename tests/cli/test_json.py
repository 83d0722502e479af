"""`--json` on run and check, and the columns of an export."""

import csv
import io
import json
import re
import signal
import subprocess

import pytest

from support import plugins
from support.program import ROOT, wait_until

LINE = {"model": None, "variables": {"x": [0, 1, 2]}, "derived": {"y": "2 * x"}}
WAITS = {
    "model": {"command": ["sh", "-c", 'touch "$GAMBOL_STUDY_DIRECTORY/waits"; sleep 60']},
    "outputs": ["y"],
}
ALWAYS = {"version", "outcome", "exit_code", "result", "converged", "errors", "warnings", "notes"}


def answer(process):
    found = json.loads(process.out)
    assert found.keys() >= ALWAYS and process.out.count("\n") == 1
    return found


def codes(found):
    return [warning["code"] for warning in found["warnings"]]


def run(gambol, study, *arguments, code=0, **options):
    name = gambol.write(study)
    found = answer(gambol("run", name, "--fresh", "--json", *arguments, code=code, **options))
    assert found["exit_code"] == code
    return found


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_run_gives_its_report_whatever_a_model_prints(gambol, ranks):
    source = plugins.source("a", outputs="y", observe='puts("noise"); out[0] = s->a;')
    library = gambol.write("#include <stdio.h>\n" + source, "noisy.c")
    study = {"model": {"library": library}, "parameters": {"a": [1, 2, 3]}, "time": [0]}
    found = run(gambol, study, ranks=ranks)
    assert (found["outcome"], found["result"], found["converged"]) == ("ok", "study.nc", True)
    report = json.loads(gambol("report", "study.nc", "--json").out)
    assert report == found["summary"] | {"converged": True, "all_warnings": []}


@pytest.mark.parametrize("command", ["run", "check"])
def test_errors_have_their_places(gambol, command):
    gambol.write(
        b'model: rigid\ntime: 1\nparameters:\n  "rad\\"ius": 1\n  mass: -1\n', "b\udcff.yaml"
    )
    found = answer(gambol(command, "b\udcff.yaml", "--json", code=2))
    assert (found["outcome"], found["result"], found["converged"]) == ("bad_input", None, None)
    places = [(error["file"], error["line"], error["column"]) for error in found["errors"]]
    assert places == [("b?.yaml", 4, 4), ("b?.yaml", 5, 9)]
    assert "no parameter 'rad\"ius'" in found["errors"][0]["message"]
    for arguments in (["--json"], ["nowhere.yaml", "--json"], ["x", "--wrong", "--json"]):
        assert len(answer(gambol(command, *arguments, code=2))["errors"]) == 1


def test_a_study_may_come_through_a_pipe(gambol):
    process = gambol.start("run", "-", "--json", stdin=subprocess.PIPE)
    process.out, _ = process.communicate("derived: {y: 2 + 3}")
    assert answer(process)["result"] == "study.nc" and gambol.load().y == 5
    assert "in a file" in gambol.refusal("submit", "-", "--print")


def test_ranks_give_one_answer_to_bad_input(gambol):
    assert len(run(gambol, LINE | {"sead": 1}, code=2, ranks=2)["errors"]) == 1


def test_quiet_prints_nothing_that_the_answer_holds(gambol):
    study = LINE | {"derived": {"y": "1 / x"}, "quantiles": [0.5]}
    process = gambol("run", gambol.write(study), "--json", "--quiet", code=3)
    found = answer(process)
    assert (found["outcome"], found["converged"], process.err) == ("failed", False, "")
    assert codes(found) == ["key_ignored", "failed_cases"] and found["warnings"][0]["line"] == 1


@pytest.mark.parametrize(
    ("command", "number", "code"),
    [
        (["run"], signal.SIGINT, 75),
        (["run"], signal.SIGHUP, 129),
        (["run"], signal.SIGABRT, 134),
        (["check", "--pilot"], signal.SIGTERM, 143),
    ],
)
def test_a_signal_gets_an_answer(gambol, command, number, code):
    process = gambol.start(command[0], gambol.write(WAITS), *command[1:], "--json")
    wait_until((gambol.folder / "waits").exists)
    process.send_signal(number)
    process.out, _ = process.communicate(timeout=30)
    found = answer(process)
    assert found["exit_code"] == code and process.returncode in (code, 128 - code)
    assert found["outcome"] == ("error" if number == signal.SIGABRT else "stopped")


def test_ranks_that_are_stopped_tell_their_progress(gambol):
    found = run(gambol, WAITS, "--wall", 0.3, code=75, ranks=2)
    assert found["progress"] == {"done": 0, "total": 1, "failed": 0, "stage": None}


def test_check_gives_the_shape_and_the_cost(gambol):
    study = {
        "model": "rigid",
        "parameters": {"edges": [1, 1, [1, 2]]},
        "time": [0],
        "outputs": "gap",
    }
    found = answer(gambol("check", gambol.write(study), "--json", "--pilot", 2))
    assert (found["cases"], found["dimensions"], found["outputs"]) == (2, {"edges_z": 2}, ["gap"])
    assert found["cost"]["core_hours"] > 0 and found["pilot"]["cases"] == 2
    assert "selects shape: box" in found["notes"][0]["message"]


RANGES = {"a": {"range": [0, 1]}, "b": {"range": [0, 1]}}
FIT = {"experiments": [{"data": "y.csv", "sigma": {"y": 0.1}}]}


@pytest.mark.parametrize(
    ("keys", "code", "converged"),
    [
        ({"derived": {"y": "a + b"}, "calibrate": FIT}, "unidentifiable", True),
        (
            {"derived": {"y": "a^2 + b^2"}, "optimize": {"minimize": "y", "cases": 40}},
            "still_gaining",
            False,
        ),
        ({"derived": {"y": "a * b^9"}, "design": {"saltelli": 8}}, "sample_too_small", False),
        (
            {"derived": {"y": "a"}, "design": {"subset": 100, "event": "y > 2"}},
            "event_not_reached",
            False,
        ),
    ],
)
def test_methods_give_codes_and_verdicts(gambol, keys, code, converged):
    gambol.write("y\n1.1\n0.9\n1.0\n", "y.csv")
    found = run(gambol, {"model": None, "variables": RANGES, **keys})
    assert code in codes(found) and found["converged"] == converged
    report = json.loads(gambol("report", "study.nc", "--json").out)
    assert [warning["code"] for warning in report["all_warnings"]] == codes(found)


def test_warnings_of_rows_that_the_text_leaves_out_are_listed_too(gambol):
    study = {"model": None, "variables": RANGES | {"c": list(range(60))}, "design": {"saltelli": 8}}
    found = run(gambol, study | {"derived": {"y": "a * b^9 + c"}})
    assert codes(found).count("sample_too_small") == len(found["summary"]["statistics"]) == 60
    assert found["text"].count("N = 8 is too small") < 60


def test_a_models_warning_has_the_name_of_its_bit(gambol):
    study = {"model": "rigid", "parameters": {"stiffness": 10, "initial_gap": 0}, "time": [0, 0.2]}
    assert "deep_overlap" in codes(run(gambol, study))
    assert "(deep_overlap); docs/rigid.md says" in gambol("report", "study.nc").out


def test_the_manual_lists_every_code():
    sources = "".join(path.read_text() for path in (ROOT / "src").rglob("*.c"))
    table = (ROOT / "docs/running.md").read_text().partition("## Codes of warnings")[2]
    listed = re.findall(r"`(\w+)`", "".join(re.findall(r"^\| `.*?\|", table, re.M)))
    assert sorted(listed) == sorted(set(re.findall(r"\bCODE\((\w+)\)", sources)))


def export(gambol, *arguments):
    return list(csv.reader(io.StringIO(gambol("export", "study.nc", *arguments).out)))


def test_an_export_has_the_chosen_columns_in_their_order(gambol):
    parameters = {"initial_gap": [1, 2], "gravity_z": -2}
    outputs = ["gap", "gap_max", "velocity", "impact_speed_first"]
    gambol.solve({"model": "rigid", "parameters": parameters, "time": [0, 0.5], "outputs": outputs})
    header, *rows = export(gambol, "--columns", "gap_max, case", "--columns=gravity_z,reason,case")
    assert header == ["gap_max", "case", "gravity_z", "reason"]
    assert [(round(float(row[0]), 9), *row[1:]) for row in rows] == [
        (1, "0", "-2", ""),
        (2, "1", "-2", ""),
    ]
    header, *rows = export(gambol, "--columns", "time,velocity")
    assert header == ["time", "velocity_x", "velocity_y", "velocity_z"]
    assert [float(row[3]) for row in rows] == pytest.approx([0, -1, 0, -1])
    assert export(gambol, "--columns", "impact_speed_first")[1:] == [[""], [""]]
    assert "Did you mean 'gap_max'" in gambol.refusal("export", "study.nc", "--columns", "gap_mx")
    gambol.refusal("export", "study.nc", "--columns", ",")
    gambol.refusal("export", "study.nc", "--columns", "case", "--salib", "out")


def test_an_export_of_a_fit_has_the_chosen_columns(gambol):
    gambol.write("y\n0.4\n0.6\n", "y.csv")
    gambol.solve(
        {"model": None, "variables": {"a": RANGES["a"]}, "derived": {"y": "a"}, "calibrate": FIT}
    )
    header, row = export(gambol, "--columns", "estimate,parameter")
    assert header == ["estimate", "parameter"] and float(row[0]) == pytest.approx(0.5)
