"""A solver that reads a deck and writes a table."""

import shutil
import subprocess

import numpy as np
import pytest
from pytest import approx

from support.plugins import EXAMPLES
from support.program import STATUS, assert_same_bits


def table_study(gambol, tables, outputs, **keys):
    """Case k writes table k, and prints a number."""
    for k, text in enumerate(tables):
        gambol.write(text, f"{k}.txt")
    script = 'echo energy 5; cp "$GAMBOL_STUDY_DIRECTORY/$0.txt" out.csv; true'
    model = {"command": ["sh", "-c", script, "{k}"], "series": "out.csv"}
    variables = {"k": list(range(len(tables)))}
    return {"model": model, "variables": variables, "outputs": outputs, **keys}


def test_a_deck_is_filled_in_and_keeps_its_own_braces(gambol):
    deck = b"\xe9 {k}, {rho}\r\nLine(1) = {1, 2}; {{k}} ${k} { {k} } {}\n{n:10}{rho:10}|"
    model = {
        "command": ["sh", "-c", 'cp "$0" "$GAMBOL_STUDY_DIRECTORY/seen"; echo y 1', "in/deck"],
        "templates": {"in/deck": gambol.write(deck, "deck.tmpl")},
    }
    gambol.write("The argument does not name this file.", "in/deck")
    variables = {"k": 0.30000000000000004, "rho": 7.851234567890123e-09, "n": 1000}
    gambol.solve({"model": model, "variables": variables, "outputs": ["y"]})
    assert (gambol.folder / "seen").read_bytes() == (
        b"\xe9 0.30000000000000004, 7.851234567890123e-9\r\n"
        b"Line(1) = {1, 2}; {k} ${k} { 0.30000000000000004 } {}\n     1000.7.85123e-9|"
    )
    assert "the template deck.tmpl" in gambol.refusal("replay", "study.nc", 0)
    gambol.write(deck + b"\n", "deck.tmpl")
    assert "the content of 'deck.tmpl' has changed" in gambol.refusal("run", "study.yaml")
    (gambol.folder / "deck.tmpl").unlink()
    gambol("gather", "study.nc")


def test_a_table_of_cases_fills_a_deck_on_any_ranks(gambol):
    model = {"command": ["cat", "deck"], "templates": {"deck": gambol.write("y {k}\n", "deck")}}
    design = {"table": gambol.write("k\n4\n2\n", "cases.csv")}
    study = {"model": model, "design": design, "outputs": "y", "variables": {"idle": 1}}
    assert "idle has no effect" in gambol("run", gambol.write(study), ranks=2).err
    assert list(gambol.load().y) == [4, 2]


# A triangle with its peak between the output times, and rows beyond them.
TRIANGLE = "time,force\n0,0\n0.3,9\n0.4,0\n1.5,0\n2,100\n"
SPELLINGS = [
    TRIANGLE,
    "Run 7\n\n# Time  step  Force\n 0.D+00 1 0\n 3.0D-01 2 9.0D+00\n 4e-1 3 0\n 1.5 4 0\n",
    "t [ms];force [kN];state\r\n0;0;a\r\n300;0,009;b\r\n400;0;c\r\n1000;0;d",
    "time\tforce [dyn*]\n0\t0\n0.3\t9\n0.4\t0\n0.4\t0\n0.999999\t0\n",
]


def test_reductions_come_from_the_rows_of_the_solver(gambol):
    outputs = ["force", "force_max", "force_mean", "force_integral", "force_final", "energy"]
    study = table_study(gambol, SPELLINGS, outputs, time=[0.1, 0.2, 1])
    result = gambol.solve(study | {"derived": {"twice": "2 * force"}})
    for name, value in zip(outputs, ([3, 6, 0], 9, 1.65 / 0.9, 1.65, 0, 5)):
        assert result[name].values == approx(np.array([value] * len(SPELLINGS))), name
    assert (result.twice == 2 * result.force).all() and result.force_integral.units == "1"
    assert_same_bits(gambol.solve(result.study, ranks=2), result)


def test_without_times_the_whole_table_is_reduced(gambol):
    result = gambol.solve(table_study(gambol, [TRIANGLE], ["force_max", "force_integral"]))
    assert (result.force_max, result.force_integral) == (100, approx(26.8))


def test_a_column_may_end_like_a_suffix(gambol):
    study = table_study(gambol, ["time,stress_max\n0,1\n1,3\n"], ["stress_max"], time=[0, 0.5])
    assert list(gambol.solve(study).stress_max[0]) == [1, 2]


def test_a_derived_series_is_unconverged_if_the_times_miss_its_peak(gambol):
    study = table_study(gambol, [TRIANGLE], ["power_max"], derived={"power": "2 * force"})
    assert gambol.solve(study | {"time": 1}).power_max == approx(18)
    assert gambol.solve(study | {"time": [0, 0.1, 1]}).status == STATUS["unconverged"]


BAD_TABLES = {
    "time,x\n0,1\n0.9,2\n": "stops at t = 0.9, before the last output time, 1",
    "time,x\n0,1\n0.999996,2\n0.999998,2\n": "stops at t = 0.999998",
    "time,x\n0.1,1\n1,2\n": "starts at t = 0.1, after the first output time",
    "time,x\n0,1\n2,2\n1,3\n": "times that go back, from 2 to 1 in row 3",
    "time,x\n0,1\n0.2,NaN\n0.3,1\n1,2\n": "gave x_max an infinite or undefined value",
    "time,x\n0,1\n1,-Infinity\n": "undefined",
    "time,x\n0,1\n1,*****\n": "out.csv:3: column 'x': '*****' is not a number",
    "time,x\n0,1\n1\n": "out.csv:3: column 'x': the cell is empty",
    "time,x,x\n0,1,2\n1,1,2\n": "the column 'x' is repeated",
    "time,y\n0,1\n1,2\n": "its table has only: time, y",
    "step,x\n0,1\n1,2\n": "no column 'time', but only: step, x",
    "time [kg],x\n0,1\n1,2\n": "column 'time'",
    "time,x\n": "no rows",
    "": "no header",
    None: "left no table 'out.csv'",
}


def test_a_table_that_falls_short_fails_its_case(gambol):
    study = table_study(gambol, [t or "" for t in BAD_TABLES], ["x", "x_max"], time=[0, 0.45, 1])
    (gambol.folder / f"{len(BAD_TABLES) - 1}.txt").unlink()
    result = gambol.solve(study, code=3)
    for reason, words in zip(result.reason.values, BAD_TABLES.values()):
        assert words in reason
    assert result.x_max.isnull().all() and (result.status > 1).all()
    assert result.x[0].values == approx([1, 1.5, np.nan], nan_ok=True)
    assert result.time_reached[0] == 0.9
    assert result.reason.values[0].endswith("Its standard output:\nenergy 5")


@pytest.mark.parametrize(
    "deck, change, message",
    [
        ("\n  {stifness}", {}, "deck.tmpl:2:3: error: command: 'stifness' is not among the var"),
        ("Point{p}", {}, "write {{p}}"),
        ("{stiffness:10.3f}", {}, "only the width of a field"),
        ("{stiffness:4}", {}, "only the width of a field"),
        ("{k}".encode("utf-16"), {}, "not plain text"),
        ("", {"templates": {"deck": "absent"}}, "cannot read"),
        ("", {"templates": ["deck.tmpl"]}, "each deck's name and its template"),
        ("", {"templates": {"../deck": "deck.tmpl"}}, "in the folder of a case"),
        ("", {"series": "/tmp/out.csv"}, "in the folder of a case"),
        ("", {"series": "deck"}, "a template makes 'deck' already"),
        ("", {"series": "out.csv"}, "needs output times"),
        ("", {"command": ["./deck"]}, "a deck cannot be the program"),
        ("", {"function": "f"}, "a model with 'command'"),
    ],
)
def test_refusals(gambol, deck, change, message):
    model = {"command": ["true"], "templates": {"deck": gambol.write(deck, "deck.tmpl")}} | change
    study = {"model": model, "variables": {"stiffness": 1}, "outputs": ["y"]}
    assert message in gambol.refusal("run", gambol.write(study))


def test_the_errors_of_a_fit_are_right_despite_six_digits(gambol):
    """Two rates that are hard to tell apart, against the exact Jacobian."""
    program = (
        'BEGIN {print "time y"; for (t = 0; t <= 20; t++) print t, exp(-{a} * t) + exp(-{b} * t)}'
    )
    model = {
        "command": ["sh", "-c", "awk -f deck > out"],
        "templates": {"deck": gambol.write(program, "deck.tmpl")},
        "series": "out",
    }
    t, rates = np.arange(21), np.array([0.1, 0.14])
    rows = "".join(f"{t},{np.exp(-rates * t).sum()}\n" for t in t)
    experiments = [{"data": gambol.write("time,y\n" + rows, "lab.csv"), "sigma": {"y": 1e-3}}]
    variables = {"a": {"range": [0.02, 0.12]}, "b": {"range": [0.12, 0.4]}}
    study = {"model": model, "variables": variables, "outputs": "y"}
    result = gambol.solve(study | {"calibrate": {"experiments": experiments}})
    jacobian = t[:, None] * np.exp(-np.outer(t, rates)) / 1e-3
    errors = np.sqrt(np.diag(np.linalg.inv(jacobian.T @ jacobian)))
    assert (abs(result.estimate - rates) < 0.1 * errors).all()
    assert result.standard_error.values == approx(errors, rel=0.02)


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("ccx"), reason="needs CalculiX")
def test_a_calculix_deck_is_calibrated(gambol):
    shutil.copytree(EXAMPLES, gambol.folder, dirs_exist_ok=True)
    truth = np.array([205000, 350, 3000])
    gambol("run", "bar.yaml")
    noisy = gambol.load("bar.nc")
    assert (abs(noisy.estimate - truth) < 3 * noisy.standard_error).all()

    def force(young_modulus, yield_stress, hardening):
        values = locals() | {"flow_stress": yield_stress + 0.1 * hardening}
        gambol.write((EXAMPLES / "bar.tmpl").read_text().format(**values), "bar.inp")
        subprocess.run("./bar.sh", cwd=gambol.folder, check=True, stdout=subprocess.DEVNULL)
        return np.loadtxt(gambol.folder / "history.csv", delimiter=",", skiprows=1)[:, 1]

    steps = 0.005 * np.diag(truth)
    jacobian = (
        np.array([(force(*truth + h) - force(*truth - h)) / (2 * h.sum()) for h in steps]) / 2
    )
    errors = np.sqrt(np.diag(np.linalg.inv(jacobian @ jacobian.T)))
    force(*truth)
    shutil.copy(gambol.folder / "history.csv", gambol.folder / "bar.csv")
    gambol("run", "bar.yaml", "--fresh")
    exact = gambol.load("bar.nc")
    assert exact.estimate.values == approx(truth, rel=1e-3)
    assert exact.standard_error.values == approx(errors, rel=0.03)
