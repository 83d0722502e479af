"""One objective: the optimum, and what the report says of it."""

import json

import numpy as np
import pytest

from support import plugins, searches
from support.problems import CASES_ALLOWED, OPTIMA, total
from support.program import STATUS
from support.searches import best_of, box, formulas

SQUARE = box((0, 1), (0, 1))
BOWL = "(x - 0.3)^2 + (y - 0.6)^2"


def report(gambol):
    return json.loads(gambol("report", "study.nc", "--json").out)["optima"]


def test_the_welded_beam_and_its_binding_constraints(gambol):
    beam = OPTIMA["welded_beam"]
    result = gambol.solve(beam.study(5000))
    best = best_of(result)
    assert best.f1 == pytest.approx(beam.optimum, rel=1e-5)
    assert best.f1 == result.f1.where(result.feasible == 1).min()
    assert ((result.constraint_margin >= 0).all("subject_to") == result.feasible).all()
    # Shear, bending, the weld's width and buckling (Coello, 2000).
    assert list(result.constraint_binds) == [1, 1, 1, 0, 0, 0, 1]
    (optimum,) = report(gambol)
    assert optimum["best"][0]["case"] == best.case and optimum["best"][0]["x3"] == best.x3
    assert len(optimum["binding"]) == 4 and not optimum["on_bounds"]
    assert not optimum["still_gaining"]


def test_a_short_search_says_that_it_was_still_gaining(gambol):
    for cases in (50, 1500):
        run = gambol("run", gambol.write(OPTIMA["rosenbrock"].study(cases)), "--quiet")
        assert "still gaining" in run.err and gambol.load().still_gaining


def test_a_hundred_cases_do_far_better_than_a_sample(gambol):
    """Of 100 uniform points, the nearest to the optimum has f of about 1 / (100 pi)."""
    variables = {**SQUARE, "a": [0.15, 0.3, 0.45, 0.6, 0.85]}
    result = gambol.solve(formulas(variables, "(x - a)^2 + (y - 0.6)^2", cases=100))
    assert result.f.min("sample").median() < 0.03 / (100 * np.pi) and result.still_gaining.all()


def test_one_unknown_with_many_minima(gambol):
    best = best_of(gambol.solve(formulas(box((0, 10)), "sin(3 * x) + 0.1 * x", cases=300)))
    assert best.x == pytest.approx((2 * np.pi - np.arccos(-1 / 30)) / 3, abs=1e-4)


def test_twenty_unknowns_with_half_on_their_bounds(gambol):
    names = {f"x{i}": {"range": [0, 10.5]} for i in range(1, 21)}
    result = gambol.solve(formulas(names, total("(x{i} - {i})^2", range(1, 21)), cases=7000))
    found = [best_of(result)[name] for name in names]
    np.testing.assert_allclose(found, np.minimum(range(1, 21), 10.5), atol=5e-3)
    assert list(result.at_upper_bound) == [0] * 10 + [1] * 10 and not result.at_lower_bound.any()


def test_log_ranges_a_start_and_a_formula_to_maximize(gambol):
    unknowns = {"k": {"log_range": [1e-3, 1e9], "start": 10}, "c": {"log_range": [1e-3, 300]}}
    study = formulas(unknowns, "log(k / 37)^2", minimize=[], maximize="-f - 1 / c", cases=680)
    assert "c is on its upper bound" in gambol("run", gambol.write(study)).err
    result = gambol.load()
    best = best_of(result)
    assert result.k[0] == pytest.approx(10) and best.k == pytest.approx(37, rel=1e-3)
    assert best.c == 300 and best.objective_1 == result.objective_1.max()


def test_whole_numbers_beside_a_real(gambol):
    n, m = "repulsion_exponent", "gap_damping_exponent"
    study = {
        "parameters": {n: {"range": [4, 40]}, m: {"range": [2, 40]}},
        "variables": box((0, 1)),
        "time": [0],
        "outputs": ["gap"],
        "optimize": {"minimize": f"({n} - 17.3)^2 / 100 + (x - {m} / 50)^2 + ({m} - 31)^2 / 1e4"},
    }
    best = best_of(gambol.solve(study, "--set", "optimize.cases=1000"))
    assert (best[n], best[m]) == (17, 31) and best.x == pytest.approx(0.62, abs=1e-3)


def test_a_flat_objective_says_so_and_a_noisy_one_is_found_within_its_noise(gambol):
    assert "f is the same in all" in gambol("run", gambol.write(formulas(SQUARE, "1"))).err
    best = best_of(gambol.solve(formulas(SQUARE, f"{BOWL} + 1e-4 * sin(1e12 * (x + 2 * y))")))
    assert np.hypot(best.x - 0.3, best.y - 0.6) < 0.01


@pytest.mark.parametrize(
    ("f", "least"),
    [
        (f"{BOWL} + 0 * sqrt(cos(1e12 * (x + 2 * y)) - 0.95)", 0),  # Nine in ten, at random.
        ("x + y + 0 * sqrt(0.05^2 - (x - 0.5)^2 - (y - 0.5)^2)", 1 - 0.05 * 2**0.5),
    ],
)
def test_most_cases_may_fail(gambol, f, least):
    result = gambol.solve(formulas(SQUARE, f, cases=2500))
    assert best_of(result).f == pytest.approx(least, abs=1e-6)
    assert (result.status[:128] != 0).mean() > 0.8
    assert (result.feasible == (result.status == 0)).all()


def test_if_nothing_is_feasible_it_shows_the_nearest(gambol):
    study = {**formulas(SQUARE, "x", subject_to=["x + y > 3"]), "allow_failed": 1}
    message = gambol("run", gambol.write(study), "--quiet", code=3).err
    assert "no case is feasible" in message and "x + y > 3 is missed by 1\n" in message
    result = gambol.load()
    nearest = result.isel(sample=result.nearest_sample)
    assert nearest.x + nearest.y == pytest.approx(2) and not result.best.any()
    assert report(gambol)[0]["nearest"]["case"] == nearest.case
    study = formulas(SQUARE, "sqrt(-1 - x)", cases=200)
    assert "no case is ok" in gambol("run", gambol.write(study), "--fresh", code=3).err


def test_each_value_of_the_lists_has_a_search(gambol):
    variables = {"a": [1, 2], **box((0, 3.5)), "b": [0, 2]}
    result = gambol.solve(formulas(variables, "(x - a - b)^2", subject_to="x >= 1.5", cases=400))
    found = result.x.where(result.best == 1).sum("sample")
    np.testing.assert_allclose(found, [[1.5, 3], [2, 3.5]], atol=1e-4)
    assert result.constraint_binds.values.ravel().tolist() == [1, 0, 0, 0]
    last = report(gambol)[-1]
    assert last["where"] == {"a": 2, "b": 2} and last["on_bounds"][0]["bound"] == "upper"
    gambol("replay", "study.nc", last["best"][0]["case"], "-o", "one.nc")
    assert gambol.load("one.nc").f == 0.25


@pytest.mark.parametrize("verify", ["auto", 0.05])
def test_an_unconverged_case_never_wins_and_the_best_is_verified(gambol, verify):
    """The objective draws the search into chaos."""
    study = {
        "model": {"library": gambol.write(plugins.LORENZ, "mine.c")},
        "parameters": {"a": {"range": [1, 60]}},
        "time": [0, 1],
        "outputs": ["z_final"],
        "solver": {"verify": verify},
        "optimize": {"maximize": "a", "cases": 16},
    }
    result = gambol.solve(study)
    best = best_of(result)
    assert best.status == 0 and best.verify_difference <= 1e-3
    better = result.isel(sample=result.a > best.a)
    assert better.a.size and (better.status == STATUS["unconverged"]).all()
    assert not better.feasible.any() and result.verify_difference.isnull().any() == (verify == 0.05)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("optimize.minimize=[]", "optimize needs an objective"),
        ("optimize.maximise=f", "Did you mean 'maximize'"),
        ("optimize.maximize=[x, y, -f]", "there are 4 objectives; the limit is 3"),
        ("optimize.maximize=f", "f is an objective twice"),
        ("optimize.minimize=g", "unknown name 'g'"),
        ("optimize.subject_to=x", "expected a condition"),
        ("optimize.cases=0", "the number of cases"),
        ("design={sobol: 8}", "it takes no design"),
        ("variables.x={normal: {mean: 0, sd: 1}}", "an unknown needs a range or log_range"),
        ("variables={x: 1, y: [1, 2]}", "needs a parameter with a range"),
        ("derived.best=x", "the name 'best' is reserved in an optimisation"),
    ],
)
def test_a_bad_section(gambol, change, message):
    assert message in gambol.refusal("run", gambol.write(formulas(SQUARE, BOWL)), "--set", change)


@pytest.mark.full
@pytest.mark.parametrize("name", OPTIMA)
def test_published_optima_within_their_budgets(gambol, name):
    plain, failing = (
        np.median([searches.cases_needed(gambol, name, seed, share) for seed in range(20)])
        for share in (0, 0.1)
    )
    assert plain <= CASES_ALLOWED[name] and failing <= 1.3 * plain


@pytest.mark.full
def test_600_cases_find_a_faster_crawl_than_a_sweep_of_2048(gambol):
    found = [searches.fastest_crawl(gambol, seed) for seed in range(3)]
    assert np.median(found) > searches.fastest_crawl(gambol, 0, sweep=2048)


def test_an_objective_that_is_a_formula_has_its_units(gambol):
    study = {
        "model": "rigid",
        "parameters": {"initial_gap": {"range": [1, 2]}},
        "time": 0.01,
        "outputs": ["position_z_final"],
        "optimize": {"minimize": "position_z_final - initial_gap", "cases": 4},
    }
    assert gambol.solve(study).objective_1.units == "m"
