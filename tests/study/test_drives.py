"""Drives as a study writes them: formulas, histories, vectors, variables, and what is refused."""

import json
import re

import numpy as np
import pytest

from support.drives import FREE_MASS, MASS, free_mass, write_history
from support.program import STATUS, assert_same_bits


def study_of(parameters, **keys):
    return {"parameters": FREE_MASS | parameters, "time": 1, "outputs": ["velocity"], **keys}


def final_velocity(result):
    return [result[f"velocity_{axis}"].values[..., -1] for axis in "xyz"]


def test_a_history_of_a_vector_leaves_the_components_that_it_lacks_at_their_defaults(gambol):
    gambol.write("Time [ms];Gravity x [mm/s^2];force_z;note\n0;0;7;a\n1000;2000,5;8;b\n", "g.csv")
    study = study_of({"gravity": {"history": "g.csv"}})
    del study["parameters"]["gravity_z"]
    assert final_velocity(gambol.solve(study)) == pytest.approx([1.00025, 0, -9.81], abs=1e-8)


def test_the_components_of_a_vector_may_differ_in_kind(gambol):
    history = write_history(gambol, time=[0, 0.5, 2], applied_force_y=[0, MASS, MASS])
    force = [{"formula": f"{3 * MASS} * time^2"}, history, [MASS, 2 * MASS]]
    x, y, z = final_velocity(gambol.solve(study_of({"applied_force": force})))
    np.testing.assert_allclose([x, y, z], [[1, 1], [0.75, 0.75], [1, 2]], rtol=1e-7)


def test_a_formula_for_a_whole_vector_takes_vectors_by_component(gambol):
    parameters = {"applied_force": {"formula": f"-{MASS} * velocity"}}
    result = gambol.solve(study_of(parameters | {"initial_velocity": [1, 2, 3]}))
    assert final_velocity(result) == pytest.approx(np.array([1, 2, 3]) / np.e, rel=1e-5)


def test_a_studys_own_name_hides_the_motion(gambol):
    study = study_of({"gravity_x": {"formula": "position_x * time"}}, variables={"position_x": 4})
    assert final_velocity(gambol.solve(study))[0] == pytest.approx(2)


def test_what_follows_time_is_a_series_for_outputs_and_formulas(gambol):
    study = free_mass(
        {"formula": "A * ramp"}, 2, {"A": [1, 3], "ramp": {"formula": "min(time, 1)"}}
    )
    study["outputs"] += ["ramp_mean", "gravity_x_max"]
    result = gambol.solve(study | {"derived": {"power": "push * velocity_x"}})
    np.testing.assert_allclose(result.ramp_mean, 0.75, rtol=1e-12)
    np.testing.assert_allclose(result.gravity_x_max, [1, 3], rtol=1e-12)
    np.testing.assert_allclose(result.power[:, -1], [1.5, 13.5], rtol=1e-8)
    assert result.gravity_x_max.units == "m s-2"
    assert "gravity_x" not in result


def test_a_fit_recovers_the_constants_of_drives_that_differ_by_experiment(gambol):
    t = np.linspace(0, 1, 21)
    write_history(gambol, name="a.csv", time=t, velocity_x=1.7 * t**2 / 2)
    write_history(gambol, name="b.csv", time=t, velocity_x=1.7 * (1 - np.cos(4 * t)) / 4)
    ramp = write_history(gambol, time=[0, 1], form=[0, 1])
    variables = {"A": {"range": [1, 3]}, "w": {"range": [3, 5]}, "form": ramp}
    study = free_mass({"formula": "A * form"}, 1, variables)
    del study["time"], study["outputs"]
    second = {"data": "b.csv", "set": {"form": {"formula": "sin(w * time)"}}}
    result = gambol.solve(study | {"calibrate": {"experiments": [{"data": "a.csv"}, second]}})
    assert result.estimate.values == pytest.approx([1.7, 4], rel=1e-5)


def test_a_run_resumes_only_with_the_same_history(gambol):
    history = write_history(gambol, time=[0, 1], push=[0, 1])
    study = free_mass(history, 1) | {"parameters": FREE_MASS | {"density": [1, 2]}}
    study["parameters"]["gravity_x"] = {"formula": "push"}
    first = gambol.solve(study)
    gambol("run", "study.yaml")
    gambol("gather", "study.nc")
    assert_same_bits(first, gambol.load())
    gambol("replay", "study.nc", 1, "-o", "again.nc")
    assert gambol.load("again.nc").velocity_x.values.ravel()[-1] == first.velocity_x[1, -1]
    write_history(gambol, time=[0, 1], push=[0, 2])
    assert "the content of 'drive.csv' has changed" in gambol.refusal("run", "study.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,push\n0,0\n0.5,\n1,1\n", "drive.csv:3: the history has a gap: column 'push'"),
        ("time,push\n0,0\n0.5,NaN\n1,1\n", "drive.csv:3: the history has a gap"),
        ("time,push\n0,0\n0.5,1\n0.5,2\n1,1\n", "drive.csv:4: the time must rise"),
        ("time,push\n0,0\n0.9,1\n", "drive.csv:3: the history ends at 0.9 s, but the study runs"),
        ("time,push\n0.1,0\n1,1\n", "drive.csv:2: the history starts at 0.1 s"),
        ("time,pull\n0,0\n1,1\n", "drive.csv:1: the header needs the columns 'time' and 'push'"),
        ("time [m],push\n0,0\n1,1\n", "drive.csv:1: column 'time'"),
        ("time,push,push\n0,0,0\n1,1,1\n", "drive.csv:1: the column 'push' is repeated"),
        ("time,push\n0,0\n", "a history needs two rows or more"),
    ],
)
def test_bad_histories_are_refused_with_their_line(gambol, text, message):
    study = gambol.write(free_mass({"history": gambol.write(text, "drive.csv")}, 1))
    assert message in gambol.refusal("run", study)


def test_a_misspelt_column_is_not_taken_for_a_missing_one(gambol):
    history = write_history(gambol, time=[0, 1], applied_force_x=[0, 1], aplied_force_y=[0, 1])
    said = gambol.refusal("run", gambol.write(study_of({"applied_force": history})))
    assert "drive.csv:1: the column 'aplied_force_y' is not used. Did you mean" in said


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("density: {formula: 1 + time}", "density cannot be driven"),
        ("density: {history: a.csv}", "that can are: "),
        ("gravity_x: {formula: position_x}", "gravity_x cannot depend on the motion"),
        ("gravity: {formula: sin(time)}", "its formula gives one number"),
        ("gravity_x: {formula: 1 / (time - 0.3)}", "is not finite at time 0.3"),
        ("gravity_x: {formula: tan(2 * time)}", "is not finite at time 0.785398"),
        ("gravity_x: {formula: log(time)}", "is not finite at time 0"),
        ("gravity_x: {formula: sqrt((time - 0.4)^2 - 1e-12)}", "is not finite at time 0.[34]"),
        ("gravity_x: {history: none.csv}", "cannot read"),
        ("gravity_x: {history: [a.csv, b.csv]}", "a history names one file"),
        ("log_stretch_x: {formula: 0.1 * (time > 0.5)}", "jumps by 0.1 at time 0.5"),
        ("log_stretch_x: {formula: sqrt(time)}", "velocity is not finite at time 0"),
    ],
)
def test_bad_drives_are_refused_with_their_line(gambol, lines, message):
    gambol.write("time,density\n0,1\n1,1\n", "a.csv")
    said = gambol.refusal("run", gambol.write(f"model: affine\ntime: 1\nparameters:\n  {lines}\n"))
    assert re.search(f"study.yaml:4:.*{message}", said), said


def test_only_the_cases_whose_formula_is_not_finite_are_invalid(gambol):
    study = free_mass({"formula": "sqrt(end - time)"}, 1, {"end": [0.5, 1]})
    result = gambol.solve(study | {"allow_failed": 1})
    assert list(result.status) == [STATUS["invalid"], 0]
    assert result.velocity_x[1, -1] == pytest.approx(2 / 3, rel=1e-4)


def test_a_branch_that_is_not_chosen_may_be_undefined(gambol):
    formula = "if(time > 0, sin(time) / time, 1) + if(time > 0.5, sqrt(time - 0.5)^3, 0)"
    result = gambol.solve(free_mass({"formula": formula}, 1))
    assert result.velocity_x[-1] == pytest.approx(0.946083070367 + 0.4 * 0.5**2.5, rel=1e-6)


def test_a_drive_that_mixes_units_gets_a_warning(gambol):
    study = study_of({"applied_force_x": {"formula": "position_x + velocity_x"}})
    assert "mixes the units 'm' and 'm s-1'" in gambol("check", gambol.write(study)).err


def test_the_list_of_a_model_marks_what_may_be_driven(gambol):
    lines = {line.split()[0]: line for line in gambol("models", "solid").out.splitlines() if line}
    assert "may be driven" in lines["center"]
    assert "driven" not in lines["radius"]
    rows = json.loads(gambol("models", "solid", "--json").out)["parameters"]
    marks = {row["name"]: (row["driven"], row["follows_motion"]) for row in rows}
    assert [marks[name] for name in ("density", "gravity_z", "applied_force_x")] == [
        (False, False),
        (True, False),
        (True, True),
    ]
