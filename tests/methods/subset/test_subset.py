"""The design `subset`, as users run it. test_simulation.c tries the method over many seeds."""

import csv
import io
import json
import signal

import numpy as np
import pytest
from scipy import stats

from support.program import ROOT, assert_same_bits, wait_until

NORMAL = {"normal": {"mean": 0, "sd": 1}}


def study(event, size=1000, variables=None, **more):
    return {
        "model": None,
        "variables": {"a": NORMAL, "b": NORMAL, **(variables or {})},
        "derived": {"y": "(a + b) / sqrt(2)"},
        "design": {"subset": size, "event": event},
        **more,
    }


def assert_holds(result, truth):
    assert ((result.probability_lower <= truth) & (truth <= result.probability_upper)).all()


def test_a_probability_for_each_value_of_a_list(gambol):
    result = gambol.solve(study("y > limit", 2000, {"limit": [0, 2, 4]}))
    assert_holds(result, stats.norm.sf(result.limit))
    assert (result.probability_upper < 3 * result.probability_lower).all()
    np.testing.assert_allclose(result.sample_weight.sum("sample"), 1)
    np.testing.assert_allclose(
        (result.sample_weight * result.event).sum("sample"), result.probability
    )
    rows = json.loads(gambol("report", "study.nc", "--json").out)["probabilities"]
    assert (rows[2]["where"], rows[2]["probability"]) == ({"limit": 4}, result.probability[2])


def test_correlated_ranges(gambol):
    result = gambol.solve(study("y > 5", correlation=[["a", "b", 0.8]]))
    assert_holds(result, stats.norm.sf(5 / 1.8**0.5))


def test_a_hidden_mode_is_found_and_reported(gambol):
    result = gambol.solve(study("min(5.5 - a, 10 * (4.5 - b)) <= 0", 2000))
    assert_holds(result, stats.norm.sf(4.5) + stats.norm.sf(5.5))
    assert result.probability_upper < 5 * result.probability_lower
    assert "1 hidden mode" in gambol("report", "study.nc").out


def test_failed_cases_may_hide_the_event(gambol):
    failing = study("z > 3.2", allow_failed=1)
    failing["derived"] = {"z": "a + 0 * sqrt(3 - a)"}
    result = gambol.solve(failing)
    assert result.probability == 0
    assert_holds(result, stats.norm.sf(3.2))
    report = gambol("report", "study.nc").out
    assert "no case was in the event" in report and "may bias" in report


def test_it_resumes_with_the_same_bits_on_any_ranks(gambol):
    large = study("y > 4", 10000)
    process = gambol.start("run", gambol.write(large), "--threads", 1)
    wait_until(lambda: gambol.journal_bytes() > 0)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    if gambol.status()["pending"]:  # Unless it was too quick.
        gambol("gather", "study.nc")
        assert "not finished" in gambol("report", "study.nc").out
    gambol("run", "study.yaml", "--threads", 1, ranks=2)
    assert_same_bits(gambol.load(), gambol.solve(large))


def test_the_other_commands_serve_it(gambol):
    result = gambol.solve(study("y > 2", 200))
    assert gambol.status()["ok"] == result.sizes["sample"]
    rows = list(csv.DictReader(io.StringIO(gambol("export", "study.nc").out)))
    assert [float(row["event"]) for row in rows] == list(result.event.values)
    gambol("replay", "study.nc", 300, "-o", "one.nc")
    assert gambol.load("one.nc").y == result.y[300]
    gambol("check", "study.yaml")
    assert "--nodes=2" in gambol("submit", "study.yaml", "--nodes", 2, "--print").out
    assert "cannot be split" in gambol.refusal("submit", "study.yaml", "--array", 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"design": {"subset": 1000}}, "needs a count and an event"),
        ({"design": "subset"}, "needs a count and an event"),
        ({"design": {"subset": 10, "event": "y > 1"}}, "the size of a level"),
        ({"design": {"subset": 1000, "event": "y"}}, "expected a condition"),
        ({"variables": {"a": 1, "b": [1, 2]}}, "needs a parameter with a range"),
        ({"derived": {"y": "a", "probability": "b"}}, "'probability' is reserved"),
    ],
)
def test_a_bad_study(gambol, change, message):
    assert message in gambol.refusal("run", gambol.write({**study("y > 1"), **change}))


@pytest.mark.full
def test_the_dropped_part_beside_hertzs_formula(gambol):
    """The peak force is Hertz's times a factor that depends on the restitution alone."""
    gambol("run", ROOT / "jobs/rigid/drop_risk.yaml")
    r = gambol.load("drop_risk.nc")

    def hertz(radius, modulus, height):
        stiffness, mass = 4 / 3 * modulus / 0.91 * radius**0.5, 7850 * 4 / 3 * np.pi * radius**3
        return stiffness**0.4 * (2.5 * mass * 9.81 * height) ** 0.6

    ratio = r.force_z_max / hertz(r.radius, r.young_modulus, r.height)
    factor = np.polynomial.Polynomial.fit(r.restitution, ratio, 6)
    u = stats.qmc.Sobol(3, seed=0).random(2**18).T
    radius, height = stats.norm.ppf(u[0], 0.01, 2e-4), stats.weibull_min.ppf(u[1], 4, scale=0.8)
    median = factor(0.5 + 0.3 * u[2]) * hertz(radius, 30e9, height)
    truth = stats.norm.sf(np.log(7500 / median) / (0.4 * 0.2)).mean()
    print(f"{truth:.3g}", gambol("report", "drop_risk.nc").out)
    assert_holds(r, truth)


def test_a_failure_is_counted_once_where_a_shorter_simulation_is_padded(gambol):
    """The first simulation has one level. Its last case fails, and no other case does."""
    plain = gambol.solve(study("y > limit", 200, {"limit": [0, 3]}))
    last = float(plain.a.sel(limit=0)[199])
    failing = study("z > limit", 200, {"limit": [0, 3]}, allow_failed=1)
    failing["derived"] = {"z": f"(a + b) / sqrt(2) + 0 / (a - {last!r})"}
    result = gambol.solve(failing)
    assert result.sizes["sample"] > 400
    assert int((result.status.sel(limit=0) != 0).sum()) == 1
    assert int(result.sample_weight.sel(limit=0).count()) == 200


@pytest.mark.parametrize("name", ["event", "event_margin", "sample_weight"])
def test_a_variable_cannot_take_the_place_of_a_result(gambol, name):
    run = gambol("check", gambol.write(study("y > 3", variables={name: 2})), code=2)
    assert f"the name '{name}' is reserved in a subset simulation" in run.err


def test_the_condition_may_be_named_event(gambol):
    result = gambol.solve(study("event", derived={"event": "a > 2"}))
    assert_holds(result, stats.norm.sf(2))


def test_the_estimate_of_the_cost_allows_for_several_levels(gambol):
    name = gambol.write(study("y > 4.2"))
    answer = json.loads(gambol("check", name, "--json").out)
    assert "5 levels" in gambol("check", name).out
    gambol("run", name)
    stored = sum(path.stat().st_size for path in gambol.folder.glob("study.nc.parts/*.journal"))
    assert answer["cost"]["journal_bytes"] == pytest.approx(stored, rel=0.5)
