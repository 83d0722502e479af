"""Posteriors against closed forms and quadrature; their verdicts, groups and bits."""

import json
import re
import subprocess

import numpy as np
import pytest
from scipy import signal, special, stats

from support import conda, posteriors
from support.fits import csv_text, formula_fit
from support.posteriors import PROBLEMS, group
from support.program import ROOT, assert_same_bits, wait_until

X = np.linspace(1, 10, 10)
NOISE = np.random.default_rng(0).normal(size=10)
GROUPS = ["posterior", "sample_stats", "log_likelihood", "posterior_predictive", "observed_data"]


def posterior(gambol, formula, variables, columns, *arguments, code=0, draws=1000, **more):
    gambol.write(csv_text(**columns), "data.csv")
    study = formula_fit(formula, variables, method="posterior", **more)
    study["calibrate"]["draws"] = draws
    return gambol.solve(study, *arguments, code=code)


def assert_matches_quadrature(result, grid, log_likelihood):
    """Of one unknown with a flat prior over the grid."""
    weights = special.softmax(log_likelihood)
    mean = weights @ grid
    sd = np.sqrt(weights @ (grid - mean) ** 2)
    ends = grid[np.searchsorted(weights.cumsum(), [0.025, 0.975])]
    assert result.posterior_converged
    assert abs(result.estimate - mean) < 0.1 * sd
    np.testing.assert_allclose([result.lower[0], result.upper[0]], ends, atol=0.2 * sd)
    assert abs(result.log_evidence - special.logsumexp(log_likelihood) + np.log(grid.size)) < 0.1


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(k, marks=pytest.mark.full) for k in range(1, 6))]
)
@pytest.mark.parametrize("name", PROBLEMS)
def test_five_posteriors_with_known_answers(gambol, name, seed):
    result = gambol.solve(posteriors.study(gambol, name, seed=seed))
    mean, end, evidence = posteriors.misses(result, name)
    assert mean < 0.1
    assert end < (0.49 if name == "boxbod" else 0.19)
    assert evidence < 0.05
    assert result.posterior_cases <= 20000
    assert result.posterior_rounds <= 50
    draws = group(gambol)
    assert result.posterior_too_narrow == 1
    assert draws.sizes["chain"] * draws.sizes["draw"] == 4000
    for key, exact in PROBLEMS[name]["posterior"].items():
        assert (
            abs(draws["y_sigma" if key == "sigma" else key].mean() - exact["mean"])
            < 0.1 * exact["sd"]
        )
    if name == "two_modes":
        assert abs((draws.a > 0).mean() - PROBLEMS[name]["probability_a_above_0"]) < 0.02
        assert "a has separate modes" in result.fit_warnings.item()
    else:
        assert result.fit_warnings.item() == ""


def test_the_groups_agree_with_the_draws(gambol):
    """The rows are shuffled, and the groups must keep the order of the file."""
    x = X[np.argsort(NOISE)]
    y = 2 * x + NOISE
    posterior(gambol, "a * x", {"a": {"range": [0, 5]}}, {"x": x, "y": y})
    draws, _, likelihood, predicted, observed = (group(gambol, name) for name in GROUPS)
    fitted, sigma = draws.a.values[..., None] * x, draws.y_sigma.values[..., None]
    np.testing.assert_array_equal(observed.y, y)
    np.testing.assert_allclose(likelihood.y, stats.norm.logpdf(y, fitted, sigma), rtol=1e-10)
    assert stats.kstest(((predicted.y.values - fitted) / sigma).ravel(), "norm").pvalue > 0.001
    stored = gambol.journal_bytes()
    gambol("run", "study.yaml")  # The groups are no addition of the user's, which would stop this.
    assert gambol.journal_bytes() == stored


@pytest.mark.full
@pytest.mark.parametrize("derived", [{"y": "a * x"}, {"y": "a * x", "z": "a * x^2 + b"}])
def test_arviz_opens_the_file_as_it_is(gambol, derived):
    columns = {"x": X, "y": 2 * X + NOISE, "z": 2 * X**2 + NOISE[::-1]}
    gambol.write(csv_text(x=X, **{name: columns[name] for name in derived}), "data.csv")
    unknowns = {name: {"range": [-5, 5]} for name in "ab"[: len(derived)]}
    result = gambol.solve(formula_fit("", unknowns, method="posterior") | {"derived": derived})
    script = (
        "import arviz, json; data = arviz.from_netcdf('study.nc');"
        "table = arviz.summary(data, round_to=8);"
        "print(json.dumps([table['mean']['a'], table['r_hat'].max(), arviz.loo(data).p]))"
    )
    done = subprocess.run(
        [conda.python(), "-c", script], cwd=gambol.folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    mean, r_hat, parameters = json.loads(done.stdout)
    assert abs(mean - result.estimate[0]) < 0.05 * result.standard_error[0]
    assert r_hat < 1.01
    assert 0.3 * 2 * len(derived) < parameters < 2 * 2 * len(derived)  # with the sigmas


@pytest.mark.full
def test_arviz_scores_a_value_that_no_unknown_affects(gambol):
    x = X - 1
    gambol.write(csv_text(x=x, y=2 * x + NOISE, y_sigma=np.ones(10)), "data.csv")
    gambol.solve(formula_fit("a * x", {"a": {"range": [-5, 5]}}, method="posterior"))
    script = (
        "import arviz; data = arviz.from_netcdf('study.nc');"
        "print(arviz.loo(data, pointwise=True).elpd_i[0].item())"
    )
    said = subprocess.check_output([conda.python(), "-c", script], cwd=gambol.folder)
    assert float(said) == pytest.approx(-(NOISE[0] ** 2 + np.log(2 * np.pi)) / 2, abs=1e-8)


@pytest.mark.parametrize(
    "formula", ["a * x + 0.02 * sin(1e7 * a * x)", "a * x + 0.05 * (sin(300 * a * x) > 0)"]
)
def test_a_rough_model(gambol, formula):
    """The ripple's slopes are far too steep, and those of the steps are no guide."""
    y = 3 * X + 0.1 * NOISE
    result = posterior(
        gambol, formula, {"a": {"range": [0, 10]}}, {"x": X, "y": y, "y_sigma": [0.1] * 10}
    )
    a = np.random.default_rng(0).uniform(2.95, 3.05, 100000)
    a.sort()
    fitted = eval(formula, {"a": a[:, None], "x": X, "sin": np.sin})
    assert_matches_quadrature(
        result, a, stats.norm.logpdf(y, fitted, 0.1).sum(axis=1) + np.log(0.01)
    )


def test_a_product_that_the_data_fix_a_thousand_times_better_than_its_factors(gambol):
    """Along the ridge, each factor is uniform in its logarithm."""
    y, factor = 6 * X + 0.005 * NOISE, {"range": [0.1, 10]}
    columns = {"x": X, "y": y, "y_sigma": [0.005] * 10}
    result = posterior(gambol, "a * b * x", {"a": factor, "b": factor}, columns, draws=4000)
    product = X @ y / (X @ X)
    span = np.log(100 / product)
    ends = product / 10 * np.exp(span * np.array([[0.025], [0.975]]))
    np.testing.assert_allclose([result.lower, result.upper] / ends, 1, atol=0.03)
    volume = np.sqrt(2 * np.pi) * 0.005 / np.linalg.norm(X) * span / 9.9**2
    exact = stats.norm.logpdf(y, product * X, 0.005).sum() + np.log(volume)
    assert abs(result.log_evidence - exact) < 0.05


@pytest.mark.full
def test_a_thin_ridge_that_no_chart_makes_straight(gambol):
    """It is a quarter of a circle of radius 2, and uniform in its angle."""
    columns = {"x": X, "y": 4 * X + 0.03 * NOISE, "y_sigma": [0.03] * 10}
    unknowns = {"a": {"range": [0, 3]}, "b": {"range": [0, 3]}}
    result = posterior(gambol, "(a^2 + b^2) * x", unknowns, columns, draws=4000)
    sd = np.sqrt(2 - 16 / np.pi**2)
    np.testing.assert_allclose(result.estimate, 4 / np.pi, atol=0.1 * sd)
    np.testing.assert_allclose(result.lower, 2 * np.sin(0.025 * np.pi / 2), atol=0.19 * sd)


def test_a_model_too_rough_to_converge_exits_with_3(gambol):
    columns = {"x": X, "y": 3 * X + 0.01 * NOISE, "y_sigma": [0.01] * 10}
    result = posterior(
        gambol, "a * x + sin(1e7 * a * x^2)", {"a": {"range": [0, 10]}}, columns, code=3, draws=400
    )
    assert not result.posterior_converged
    assert "did NOT converge" in gambol("report", "study.nc", code=(0, 3)).out
    later = {"model": None, "derived": {"y": "a"}, "design": {"from": "study.nc", "draws": 10}}
    assert "did not converge" in gambol.refusal("run", gambol.write(later, "later.yaml"))


def test_values_whose_cases_fail_are_impossible(gambol):
    """Nearly all of the range fails, and its edge cuts through the posterior."""
    y = 3 * X + 0.1 * NOISE
    columns = {"x": X, "y": y, "y_sigma": [0.1] * 10}
    result = posterior(
        gambol, "a * x + 0 * sqrt((a - 3) * (3.1 - a))", {"a": {"range": [0, 10]}}, columns
    )
    a = np.linspace(3, 3.1, 20001)
    assert_matches_quadrature(
        result, a, stats.norm.logpdf(y, np.outer(a, X), 0.1).sum(axis=1) + np.log(0.01)
    )
    assert "takes such values to be impossible" in result.fit_warnings.item()


def test_a_posterior_whose_cases_all_fail(gambol):
    result = posterior(gambol, "sqrt(-a) * x", {"a": {"range": [1, 2]}}, {"x": X, "y": X}, code=3)
    assert result.estimate.isnull().all()
    assert group(gambol).a.isnull().all()


def test_several_levels_of_noise(gambol):
    """Two are estimated, one is stated, and one is relative."""
    rng = np.random.default_rng(1)
    u, v, w = (3 * X + rng.normal(0, sd, 10) for sd in (1, 0.3, 0.5))
    z = 3 * X * rng.normal(1, 0.05, 10)
    data = {
        "data": gambol.write(csv_text(x=X, u=u, v=v, w=w, z=z), "data.csv"),
        "sigma": {"w": 0.5, "z": "5%"},
    }
    study = formula_fit("", {"a": {"range": [2, 4]}}, data, "posterior")
    result = gambol.solve(study | {"derived": dict.fromkeys("uvwz", "a * x")})
    a = np.linspace(2, 4, 20001)
    fitted = np.outer(a, X)
    log_likelihood = (
        stats.norm.logpdf(w, fitted, 0.5) + stats.norm.logpdf(z, fitted, 0.05 * fitted)
    ).sum(axis=1)
    squares = [((fitted - values) ** 2).sum(axis=1) for values in (u, v)]
    log_likelihood += sum(special.gammaln(5) - np.log(2) - 5 * np.log(np.pi * s) for s in squares)
    assert_matches_quadrature(result, a, log_likelihood)
    variances = [special.softmax(log_likelihood) @ s / 8 for s in squares]
    draws = group(gambol)
    np.testing.assert_allclose(
        [(draws.u_sigma**2).mean(), (draws.v_sigma**2).mean()], variances, 0.05
    )


def test_what_the_prior_decides_is_said(gambol):
    unknowns = {"a": {"range": [0, 2.9]}, "idle": {"lognormal": {"median": 2, "sigma": 0.5}}}
    result = posterior(gambol, "a * x + 0 * idle", unknowns, {"x": X, "y": 3 * X + NOISE})
    assert result.at_bound.values.tolist() == result.identifiable.values.tolist() == [1, 0]
    np.testing.assert_allclose([result.lower[1], result.upper[1]], 2 * np.exp([-0.98, 0.98]), 0.1)
    assert "a presses on its upper bound" in result.fit_warnings.item()
    assert "say little of idle" in result.fit_warnings.item()


@pytest.mark.parametrize(
    ("more", "warning"),
    [({}, "run in streaks"), ({"y_sigma": [0.01] * 60}, "exceed the stated errors")],
)
def test_noise_that_is_not_as_assumed_is_said(gambol, more, warning):
    x = np.linspace(0, 10, 60)
    result = posterior(
        gambol, "a * x", {"a": {"range": [0, 5]}}, {"x": x, "y": x + np.sin(x), **more}
    )
    assert warning in result.fit_warnings.item()
    assert "converged but is TOO NARROW" in gambol("report", "study.nc").out
    later = {"model": None, "derived": {"y": "a"}, "design": {"from": "study.nc", "draws": 10}}
    assert "too narrow" in gambol("run", gambol.write(later, "later.yaml")).err


def test_thinning_streaks_as_advised_gives_their_true_error(gambol):
    """The mean of an autoregression has the variance (1 + r) / (1 - r) / n."""
    count, memory = 1000, 0.9
    shocks = np.random.default_rng(0).normal(size=count) * np.sqrt(1 - memory**2)
    x, y = np.arange(count), signal.lfilter([1], [1, -memory], shocks)
    exact = np.sqrt((1 + memory) / (1 - memory) / count)
    level = "a + 0 * x", {"a": {"range": [-5, 5]}}
    dense = posterior(gambol, *level, {"x": x, "y": y}, draws=200)
    np.testing.assert_allclose(dense.standard_error * dense.posterior_too_narrow, exact, 0.35)
    step = int(re.search(r"one row in (\d+)", dense.fit_warnings.item())[1])
    thin = posterior(gambol, *level, {"x": x[::step], "y": y[::step]}, "--fresh", draws=200)
    assert thin.posterior_too_narrow == 1
    np.testing.assert_allclose(thin.standard_error, exact, 0.35)


def test_specimens_that_differ_are_not_blamed_on_the_noise(gambol):
    x, rng = np.linspace(0, 10, 50), np.random.default_rng(0)
    files = [
        gambol.write(csv_text(x=x, y=slope * x + rng.normal(0, 0.05, 50)), f"{slope}.csv")
        for slope in (2.8, 2.9, 3, 3.2)
    ]
    study = formula_fit("a * x^n", {"a": {"range": [0, 10]}, "n": [1, 1.1]}, method="posterior")
    study["calibrate"] |= {"draws": 200, "experiments": [{"data": file} for file in files]}
    (warning,) = gambol.solve(study).fit_warnings[0].item().splitlines()
    assert "'per: experiment'" in warning
    assert "odds are overstated" in gambol("report", "study.nc").out


@pytest.mark.parametrize("sd", [0.1, 0.03])
def test_a_prior_that_the_data_contradict(gambol, sd):
    """They lie 20 or 67 of its standard deviations away, and the scores end at 30."""
    y, prior = 3 * X + 0.1 * NOISE, {"a": {"normal": {"mean": 1, "sd": sd}}}
    columns = {"x": X, "y": y, "y_sigma": [0.1] * 10}
    result = posterior(gambol, "a * x", prior, columns, code=0 if sd == 0.1 else 3, draws=200)
    assert "contradict the prior of a" in result.fit_warnings.item()
    if result.posterior_converged:
        exact = (X @ y + 1) / (X @ X + 1)
        assert abs(result.estimate - exact) < 0.1 * result.standard_error


def test_a_prior_so_wrong_that_the_data_pass_for_noise(gambol):
    x, prior = np.arange(1, 13), {"a": {"lognormal": {"median": 0.003, "sigma": 0.3}}}
    result = posterior(gambol, "a * x", prior, {"x": x, "y": 3 * x + 0.1 * np.sin(x**2)}, draws=200)
    assert "a prior is wrong" in result.fit_warnings.item()


def test_laws_are_ranked_by_their_evidence(gambol):
    y = 2 * X**1.5 + NOISE
    unknowns = {"k": {"normal": {"mean": 0, "sd": 5}}, "n": [1.45, 1.5, 1.6]}
    result = posterior(gambol, "k * x^n", unknowns, {"x": X, "y": y, "y_sigma": [1] * 10})
    exact = [
        stats.multivariate_normal.logpdf(y, cov=np.eye(10) + 25 * np.outer(X**n, X**n))
        for n in unknowns["n"]
    ]
    np.testing.assert_allclose(result.log_evidence, exact, atol=0.05)
    assert result.best_fit.values.argmax() == np.argmax(exact)
    ranking = json.loads(gambol("report", "study.nc", "--json").out)["ranked_by_evidence"]
    assert [row["fit"] for row in ranking] == list(np.argsort(exact)[::-1])
    np.testing.assert_allclose(
        [row["probability"] for row in ranking], sorted(special.softmax(exact))[::-1], atol=0.02
    )
    np.testing.assert_allclose(group(gambol).k.mean(["chain", "draw"]), result.estimate[:, 0], 1e-3)


def assert_kills_change_no_bit(gambol, *arguments):
    gambol("run", *arguments, "-o", "clean.nc")
    whole = gambol.journal_bytes("clean.nc")
    for share, ranks in ((0.05, None), (0.5, 2)):
        process = gambol.start("run", *arguments, "-o", "study.nc", "--threads", 1, ranks=ranks)
        wait_until(lambda: gambol.journal_bytes() > share * whole or process.poll() is not None)  # noqa: B023
        gambol.kill(process)
    gambol("run", *arguments, "-o", "study.nc", "--threads", 2)
    assert_same_bits(gambol.load(), gambol.load("clean.nc"))
    for name in GROUPS:
        assert_same_bits(group(gambol, name), group(gambol, name, "clean.nc"))


def test_kills_ranks_and_threads_change_no_bit(gambol):
    gambol.write(csv_text(time=X / 30, gap=1 - 4.9 * (X / 30) ** 2 + 0.001 * NOISE), "data.csv")
    experiments = [{"data": "data.csv"}, {"data": "data.csv", "hold_out": True}]
    study = {
        "model": "rigid",
        "parameters": {"gravity_z": {"range": [-12, -5]}, "initial_gap": {"range": [0.9, 2]}},
        "calibrate": {"method": "posterior", "draws": 500, "experiments": experiments},
    }
    assert_kills_change_no_bit(gambol, gambol.write(study))


@pytest.mark.full
def test_the_posterior_of_a_bounce_holds_the_truth(gambol):
    assert_kills_change_no_bit(gambol, ROOT / "jobs" / "calibration" / "posterior.yaml")
    result, truth = gambol.load(), [40000, 40, 0.5, 2, 0.08]
    assert ((result.lower < truth) & (truth < result.upper)).all()
