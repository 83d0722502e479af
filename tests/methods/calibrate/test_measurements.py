"""The section `calibrate`, and data files as people save them."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.fits import formula_fit
from support.program import assert_same_bits

CLEAN = "time,x,y,y_sigma\n0.001,1,0.0021,0.0001\n0.002,1,0.0039,0.0001\n0.002,2,0.0082,0.0002\n"
UNKNOWN = {"a": {"range": [0, 10]}}


def fit(gambol, text, **experiment):
    experiment["data"] = gambol.write(text, "data.csv")
    return gambol.solve(formula_fit("a * x * time", UNKNOWN, experiment), "--threads", 1)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        CLEAN.upper().replace(",", "\t"),
        "Run 7, time against y\n\n# gauge B\n" + CLEAN.replace("\n0.002,2", "\n,,,\n\n0.002,2"),
        "Time (ms),X,Y [µm],Y sigma\n1,1,2100,100\n2,1,3900,100\n2,2,8200,200\n",
        "time,x,y,y_sigma\n(ms),-,mm,um\n1,1,2.1,100\n2,1,3.9,100\n2,2,8.2,200\n",
        CLEAN.replace("\n", ",checked by Ann\n").replace("checked by Ann", "Status", 1),
        CLEAN.replace("0.0021", "0.21D-02"),
        CLEAN + "0.003,1,,\n0.004,1,NaN,#N/A\n0.005,1,n/a,\n",
    ],
)
def test_data_as_people_save_them(gambol, saved):
    assert_same_bits(fit(gambol, saved), fit(gambol, CLEAN))


def test_columns_renames_some_and_ignores_the_rest(gambol):
    saved = "T (ms),time,note,x,Lift,sd\n1,9:15,ok,1,.0021,1e-4\n"
    saved += "2,9:16,,1,.0039,1e-4\n2,9:17,?,2,.0082,2e-4"
    renamed = fit(gambol, saved, columns={"t": "time", "Lift": "y", "SD": "y_sigma"})
    assert_same_bits(renamed, fit(gambol, CLEAN))


@pytest.mark.parametrize(
    ("header", "keys"),
    [
        ("t_ms,z_mm,v_cm_s", None),
        ("t / ms,z in mm,v_cm_per_s", None),
        ("t,z,v", "t [ms],z (mm),v [cm/s]"),
    ],
)
def test_the_unit_of_a_renamed_column_is_not_ignored(gambol, header, keys):
    columns = dict(zip((keys or header).split(","), ["time", "gap", "velocity_z"]))
    data = gambol.write(f"{header}\n100,950,-100\n200,800,-200\n", "data.csv")
    study = {"model": "rigid", "parameters": {"gravity_z": {"range": [-20, 0]}, "initial_gap": 1}}
    study["calibrate"] = {"experiments": [{"data": data, "columns": columns}]}
    result = gambol.solve(study)
    assert result.gap_observed.values.tolist() == [0.95, 0.8]
    assert result.velocity_z_observed.values.tolist() == [-1, -2]
    assert result.time.values.tolist() == [0.1, 0.2]


def test_a_unit_that_nothing_confirms_is_pointed_out(gambol):
    experiment = {"data": gambol.write("x,y_mm\n1,2\n", "data.csv"), "columns": {"y_mm": "y"}}
    name = gambol.write(formula_fit("a * x", UNKNOWN, experiment))
    assert "'y_mm' is not converted" in gambol("check", name).err


ROW = st.tuples(*(st.integers(1, top) for top in (3, 3, 50)))


@settings(max_examples=settings.default.max_examples // 3)
@given(st.lists(ROW, min_size=2, max_size=12))
def test_rows_in_any_order_and_repeated(gambol, rows):
    result = fit(gambol, "time,x,y\n" + "".join(f"{t},{x},{y / 10}\n" for t, x, y in rows))
    t, x, y = np.array(rows).T / [[1], [1], [10]]
    np.testing.assert_allclose(result.estimate, (t * x) @ y / np.sum((t * x) ** 2), rtol=1e-6)
    np.testing.assert_allclose(result.y_fitted, result.estimate.item() * t * x)
    assert result.y_observed.values.tolist() == y.tolist()


@pytest.mark.parametrize(
    ("text", "experiment", "message"),
    [
        ("time,gap\n0,1\n\n1,n/q\n", {}, "data.csv:4: error: column 'gap': 'n/q' is not a number"),
        ("time,gapp\n0,1\n", {}, "data.csv:1: .*'gapp'.*Did you mean 'gap'"),
        ("time,gap\n0,1\n\ntime,gap,gap_sigma\n1,1,1\n", {}, "data.csv:4: .*second header"),
        ("time,gap,kind\n0,1,rigid\n", {}, "data.csv:1: .*Did you mean 'drive'"),
        (b"time,gap\n0,1 # \xb5\n", {}, "data.csv:2: .*not UTF-8"),
        ("time,position\n0,1\n", {}, "data.csv:1: .*several components"),
        ("time,gap [kg]\n0,1\n", {}, "data.csv:1: .*'kg' cannot be converted to 'm'"),
        ("time [frames],gap\n0,1\n", {}, "data.csv:1: .*'frames' is unknown"),
        ("time,gap,gap_sigma [%]\n0,1,1\n", {}, "data.csv:1: .*gap_sigma"),
        ("time,gap,GAP\n0,1,1\n", {}, "data.csv:1: .*'gap' is repeated"),
        ("time,c2\n0,1\n", {}, "data.csv:1: .*nothing to fit"),
        ("time,gap\n", {}, "data.csv:1: .*no measured values"),
        ("time,gap\n-1,1\n", {}, "data.csv:2: .*negative"),
        ("time,gap\n,1\n", {}, "data.csv:2: .*'time'.*missing"),
        ("time,gap,c2\n0,1,\n", {}, "data.csv:2: .*'c2'.*missing"),
        ("time,gap,c2\n0,1,-5\n", {}, "data.csv:2: .*'c2'.*out of range"),
        ("time,gap,c1\n0,1,5\n", {}, "data.csv:1: .*'c1': the study varies it"),
        ("time,gap,gap_sigma\n0,1,0\n", {}, "data.csv:2: .*not positive"),
        ("time,gap,gap_sigma\n0,1,\n", {}, "data.csv:2: .*'gap_sigma'.*missing"),
        ("time,gap,force_z_sigma\n0,1,1\n", {}, "data.csv:1: .*but none 'force_z'"),
        ("time,gap,force_z\n0,1,1\n1,1,\n", {}, "force_z needs a sigma"),
        ("gap\n1\n", {}, "data.csv:1: .*'gap' is a series"),
        ("gap_max\n1\n", {}, "data.csv:1: .*the study needs its own"),
        ("time,gap\n0,1\n", {"sigma": {"gap": 0}}, "study.yaml:1:.*positive"),
        ("time,gap\n0,1\n", {"sigma": {"force_z": 1}}, "study.yaml:1:.*no column.*'force_z'"),
        ("time,gap\n0,1\n", {"columns": {"tme": "time"}}, "study.yaml:1:.*no column 'tme'"),
        ("time,z [um]\n0,1\n", {"columns": {"z [mm]": "gap"}}, "study.yaml:1:.*in um, not in mm"),
        ("time,z\n0,1\n", {"columns": {"z": "gapp"}}, "study.yaml:1:.*Did you mean 'gap'"),
        ("time,gap\n0,1\n", {"set": {"densty": 1}}, "study.yaml:1:.*Did you mean 'density'"),
        ("time,gap\n0,1\n", {"set": {"c1": 1}}, "study.yaml:1:.*varies c1"),
        ("time,gap\n0,1\n", {"set": {"c2": [1, 2]}}, "study.yaml:1:.*a value or a formula"),
        ("time,gap\n0,1\n", {"data": "lost.csv"}, "study.yaml:1:.*cannot read the data"),
        ("time,gap\n0,1\n", {"weight": 2}, "study.yaml:1:.*no key 'weight'"),
    ],
)
def test_a_bad_experiment_is_refused_with_its_place(gambol, text, experiment, message):
    experiments = [{"data": gambol.write(text, "data.csv"), **experiment}]
    study = {"parameters": {"c1": {"range": [1, 2]}}, "calibrate": {"experiments": experiments}}
    assert re.search(message, gambol.refusal("run", gambol.write(study)))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("variables.a=1", "nothing to fit"),
        ("variables.a={normal: {mean: 0, sd: 1}}", "no prior"),
        ("variables.lower=1", "'lower' is reserved"),
        ("design={morris: 4}", "gives no starts"),
        ("calibrate.method=cmaes", "Did you mean 'cma_es'"),
        ("calibrate.experiments=data.csv", "needs a list"),
        ("calibrate.experiments=[data.csv]", "needs a file"),
        ("derived.y=a * x * time * k", "unknown name 'k'"),
    ],
)
def test_a_bad_calibration_is_refused(gambol, setting, message):
    name = gambol.write(formula_fit("a * x * time", UNKNOWN, gambol.write(CLEAN, "data.csv")))
    assert message in gambol.refusal("run", name, "--set", setting)


def test_the_variables_of_a_lost_file_are_not_called_unknown(gambol):
    message = gambol.refusal("run", gambol.write(formula_fit("a * x", UNKNOWN)))
    assert message.count("error") == 1


def test_each_experiment_needs_only_the_variables_of_its_own_formulas(gambol):
    study = formula_fit("a * x", UNKNOWN, gambol.write("x,y\n1,2\n", "first.csv"))
    study["derived"]["z"] = "a * u"
    study["calibrate"]["experiments"].append({"data": gambol.write("u,z\n3,6\n", "second.csv")})
    np.testing.assert_allclose(gambol.solve(study).estimate, 2)
    gambol.write("u,y\n3,6\n", "second.csv")
    assert "x has no value here" in gambol.refusal("run", "study.yaml", "--fresh")


@pytest.mark.parametrize(
    "text, time, warning",
    [
        ("time,gap,gap_final\n0.1,0.95,0.8\n0.3,0.56,\n", 0.2, "span from 0 to 0.3 s"),
        ("time,gap,gap_max\n0.1,0.95,1\n0.3,0.56,\n", None, "span from 0.1 to 0.3 s"),
        ("time,gap,gap_max\n0.1,0.95,1\n0.3,0.56,\n", 0.3, None),
        ("impact_speed\n1\n\n0.6\n", 1, "data.csv:3: warning: this line counts as no impact"),
        ("impact_speed\n1\nNaN\n0.6\n", 1, None),
    ],
)
def test_data_that_may_mean_another_time_or_impact(gambol, text, time, warning):
    study = {"model": "rigid", "parameters": {"initial_gap": {"range": [0.5, 2]}}, "time": time}
    study["calibrate"] = {"experiments": [{"data": gambol.write(text, "data.csv")}]}
    said = gambol("check", gambol.write(study)).err
    assert warning in said if warning else "warning" not in said


def fall(gambol, heading):
    """A fit of gravity to a derived acceleration."""
    data = gambol.write(f"time,{heading}\n0.1,1\n0.2,1\n0.3,1\n", "data.csv")
    return {
        "model": "rigid",
        "parameters": {"initial_gap": 100, "gravity_z": {"range": [-20, -0.0001]}},
        "derived": {"pull": "-velocity_z / time"},
        "calibrate": {"experiments": [{"data": data}]},
    }


def test_a_derived_output_keeps_its_units_in_a_fit(gambol):
    result = gambol.solve(fall(gambol, "pull [m/s^2]"))
    assert result.estimate.item() == pytest.approx(-1)
    assert result.pull_observed.units == result.pull_fitted.units == "m s-2"


def test_an_acceleration_in_g_is_not_read_as_grams(gambol):
    message = gambol.refusal("run", gambol.write(fall(gambol, "pull [g]")))
    assert "data.csv:1: error: column 'pull': 'g' cannot be converted to 'm s-2'" in message
