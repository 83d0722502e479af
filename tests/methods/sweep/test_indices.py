"""Sobol' indices from a plain sample, by polynomial chaos."""

import json

import numpy as np
import pytest

from support import functions
from support.functions import integrated, numbered

NORMAL, UNIT = {"normal": {"mean": 0, "sd": 1}}, {"range": [0, 1]}


def fitted(count, design="sobol"):
    return {design: count, "indices": True}


def power_law():
    lognormals = ({"lognormal": {"median": 2, "sigma": sigma}} for sigma in (0.5, 0.3, 0.2))
    return integrated(numbered(*lognormals), "x1 * x2^2 / x3", 30)


def decades():
    variables = numbered(*[{"log_range": [1, 1e3]}] * 2, {"weibull": {"scale": 2, "shape": 2}})
    return integrated(variables, "sqrt(x1) * x3 + 0.05 * x2", 30)


PROBLEMS = [
    (functions.ishigami, 128, 1e-5),
    (functions.borehole, 64, 0.01),
    (functions.sobol_g, 512, 0.01),
    (functions.ishigami_normal, 256, 0.01),
    (functions.ishigami_log, 128, 1e-3),
    (functions.borehole_mixed, 128, 0.01),
    (power_law, 128, 1e-3),
    (decades, 128, 1e-5),
]


@pytest.mark.parametrize(("function", "count", "bound"), PROBLEMS)
def test_known_indices(gambol, function, count, bound):
    f = function()
    result = gambol.solve(f.study(fitted(count)))
    assert f.errors(result).max() <= bound
    assert 0.99 < result.y_q2 <= 1


@pytest.mark.full
@pytest.mark.parametrize(
    ("function", "count", "design"),
    [(function, count, "lhs") for function, count, _ in PROBLEMS]
    + [(f, 128, "sobol") for f in (functions.ishigami_normal, functions.ishigami_log)],
)
def test_the_intervals_hold_over_many_seeds(gambol, function, count, design):
    f, held = function(), []
    for seed in range(100, 140):
        result = gambol.solve(f.study(fitted(count, design), seed), "--threads", 1)
        held.append(f.errors(result) <= [result.y_S1_conf, result.y_ST_conf])
    print(f"{function.__name__}, {design}: {np.mean(held):.3f}")
    assert np.mean(held) >= 0.95


def test_they_are_added_to_a_finished_study(gambol):
    f = functions.ishigami()
    before = gambol.solve(f.study({"random": 200}))
    gambol("run", gambol.write(f.study(fitted(200, "random"))))
    after = gambol.load()
    np.testing.assert_array_equal(after.seconds, before.seconds)
    assert "y_S1" not in before and f.errors(after).max() < 1e-5
    assert after.y_variance == pytest.approx(13.8446, rel=1e-4)
    (row,) = json.loads(gambol("report", "study.nc", "--json").out)["indices"]
    assert (row["q2"], row["withheld"], row["ranking"][0]["parameter"]) == (after.y_q2, False, "x1")


def test_groups_and_whole_numbers(gambol):
    f = functions.ishigami()
    f.variables = {k: v if k == "x2" else {**v, "group": "odd"} for k, v in f.variables.items()}
    result = gambol.solve(f.study(fitted(128)))
    assert result.parameter.values.tolist() == ["odd", "x2"]
    np.testing.assert_allclose([result.y_S1, result.y_ST], [f.total[:2]] * 2, atol=1e-6)
    study = {"solver": {"retries": {"range": [0, 2]}}, "variables": {"x": UNIT}, "time": [0]}
    study |= {"design": fitted(64), "outputs": ["gap_final"]}
    result = gambol.solve({**study, "derived": {"y": "solver_retries^2 + 6 * x"}})
    assert result.y_S1.sel(parameter="x") == pytest.approx(3 / (3 + 26 / 9), abs=1e-6)


@pytest.mark.parametrize(("design", "place"), [("sobol", 47), ("sobol", 0), ("lhs", 47)])
def test_a_few_of_many_ranges_matter(gambol, design, place):
    """Among 50 columns of Sobol' points, products of idle ranges mimic those of the others."""
    f = functions.ishigami()
    f = integrated(f.variables, f"{f.formula} + x3 / 2", 40)
    idle = [(f"idle{j}", UNIT) for j in range(47)]
    f.variables = dict([*idle[:place], *f.variables.items(), *idle[place:]])
    f.first, f.total = (np.pad(each, (place, 47 - place)) for each in (f.first, f.total))
    assert f.errors(gambol.solve(f.study(fitted(512, design)))).max() < 0.01


def test_the_report_says_that_a_large_sample_is_fitted_in_part(gambol):
    study = {"model": None, "variables": {"a": UNIT, "b": UNIT}, "derived": {"y": "a + 2 * b"}}
    result = gambol.solve({**study, "design": fitted(9000)})
    assert (result.y_samples, result.y_samples_used) == (9000, 8192)
    np.testing.assert_allclose(result.y_S1, [0.2, 0.8])
    assert "rest on 8192 of the 9000 samples" in gambol("report", "study.nc").out


def test_a_single_value_is_not_called_constant(gambol):
    assert gambol.solve(functions.ishigami().study(fitted(1))).y_varies == 1
    assert "the sample is too small, or" in gambol("report", "study.nc").out


def test_a_series_for_each_value_of_a_list(gambol):
    variables = {"a": NORMAL, "k": [0, 2], "b": NORMAL}
    study = {"model": None, "variables": variables, "design": fitted(64)}
    study["time"] = {"range": [0, 2], "count": 1101}
    result = gambol.solve({**study, "derived": {"y": "a * time + k * b"}})
    assert result.y_ST.dims == ("k", "parameter", "time")
    exact = result.time**2 / (result.k**2 + result.time**2)  # NaN where y is constant.
    np.testing.assert_allclose(result.y_S1.sel(parameter="a"), exact.transpose("k", ...), atol=1e-4)


def test_rough_times_do_not_spoil_the_smooth_ones(gambol):
    formula = "a + 2 * b^2 + if(time < 0.3 or time > 0.7, sin(200 * time * a * b), 0)"
    study = {"model": None, "variables": {"a": UNIT, "b": UNIT}, "design": fitted(128)}
    result = gambol.solve(
        {**study, "time": {"range": [0, 1], "count": 51}, "derived": {"y": formula}}
    )
    smooth = result.y_S1.sel(parameter="a", time=slice(0.31, 0.69))
    np.testing.assert_allclose(smooth, (1 / 12) / (1 / 12 + 16 / 45), atol=1e-4)
    assert result.y_S1.sel(time=1).isnull().all()


def test_a_poor_fit_is_withheld(gambol):
    f = functions.ishigami()
    result = gambol.solve(f.study(fitted(128), rough="sin(40 * x1 * x2)", rare="x1 + x2 > 5.5"))
    assert (
        result.rough_q2 < 0.9 and result.rough_ST.isnull().all() and result.rare_S1.isnull().all()
    )
    assert "withheld, since the fit is poor" in gambol("report", "study.nc").out
    assert gambol.solve(f.study(fitted(8), line="x1")).line_ST.isnull().all()
    assert "the sample is too small" in gambol("report", "study.nc").out


def test_a_few_failed_cases_are_left_out_and_many_withhold(gambol):
    f = functions.ishigami()
    study = f.study(fitted(256), few="y + 0 * sqrt(3 - x3)", many="y + 0 * sqrt(2 - x3)")
    result = gambol.solve({**study, "allow_failed": 1})
    assert f.errors(result, "few").max() < 1e-5 and result.many_ST.isnull().all()
    assert "samples have no value" in gambol("report", "study.nc").out


def test_what_is_refused(gambol):
    study = functions.ishigami().study(fitted(64))
    assert "correlation" in gambol.refusal(
        "run", gambol.write({**study, "correlation": [["x1", "x2", 0.5]]})
    )
    fixed = {**study, "variables": numbered(1, 2, 3)}
    assert "needs a parameter with a range" in gambol.refusal("run", gambol.write(fixed))


@pytest.mark.parametrize("nranges", [36, 40, 44])
def test_a_long_study_with_many_results_is_written(gambol, nranges):
    """HDF5 1.10 crashed at about these sizes if the list of the variables was written twice."""
    formula = functions.sobol_g().formula
    study = {"model": None, "variables": numbered(*[UNIT] * nranges), "design": fitted(4)}
    result = gambol.solve({**study, "derived": {f"y{k}": formula for k in range(6)}})
    assert "y5_ST" in result.attrs["inventory"].split()


def test_a_row_of_indices_says_where_it_lies_as_other_tables_do(gambol):
    study = {
        "model": None,
        "variables": {"x": {"range": [0, 1]}, "slope": [1, 2]},
        "derived": {"y": "slope * x"},
        "design": {"sobol": 32, "indices": True},
    }
    gambol.solve(study)
    report = json.loads(gambol("report", "study.nc", "--json").out)
    for table in "indices", "statistics":
        assert [row["where"] for row in report[table]] == [{"slope": 1}, {"slope": 2}]
