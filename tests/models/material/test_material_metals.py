"""Kinematic and saturating hardening and power-law creep, against closed forms and SciPy."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from support.metals import (
    LAWS,
    OUTPUTS,
    STEEL,
    assert_states,
    integrate,
    loop_stress,
    parameters_of,
)
from support.program import ROOT
from textbook.problems import solve

CLOSED_FORMS = ["first_loading", "stable_loop", "ratcheting", "norton_creep", "norton_relaxation"]


def study(time, outputs=None, **parameters):
    return {"model": "material", "parameters": STEEL | parameters, "time": time, "outputs": outputs}


@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_the_textbook_curves_have_eight_digits(gambol, name):
    _, error, _ = solve(gambol, ROOT / f"tests/textbook/material/{name}.yaml")
    assert (error < 1e-8).all(), error


def test_every_point_of_a_loop_has_its_closed_form(gambol):
    time = {"range": [0, 3], "count": 241}
    result = gambol.solve(study(time, ["strain", "stress"], loading="cycle", strain_amplitude=0.01))
    assert_allclose(result.stress, loop_stress(result.strain.values), rtol=0, atol=1e-9 * 280e6)


KINDS = list(itertools.product(LAWS, [1, 6], ["strain", "stress"]))


def assert_follows_history(follow, seed, name, size, loading):
    random = np.random.default_rng(seed)
    times = np.arange(5.0)
    loads = np.r_[[np.zeros(size)], random.normal(size=(4, size)) * (2 if size == 1 else 0.8)]
    loads[1, 0] = 3
    modulus, strain = 10.0 ** random.integers([2, -5], [12, -1])
    stress = modulus * strain
    rows = np.column_stack([times, loads * (strain if loading == "strain" else stress)])
    law = parameters_of(LAWS[name], modulus, stress)
    result = follow(rows, times, OUTPUTS, loading=loading, **law)
    slopes = np.diff(loads, axis=0)
    wanted = integrate(
        LAWS[name],
        lambda t: loads[int(t)] + t % 1 * slopes[int(t)],
        lambda t: slopes[int(t)],
        times,
        loading,
    )
    assert_states(result, wanted, modulus, stress)


@pytest.mark.parametrize("kind", KINDS[2::3], ids=str)
def test_a_random_history(follow, kind):
    assert_follows_history(follow, KINDS.index(kind), *kind)


@pytest.mark.full
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_more_random_histories(follow, kind):
    assert_follows_history(follow, 100 + KINDS.index(kind), *kind)


@pytest.mark.parametrize("step", [0, 1], ids=["step", "ramp"])
@pytest.mark.parametrize(
    ("law", "limit"),
    [({}, 600e6), ({"saturation_stress": 0}, 480e6), ({"kinematic_hardening": 0}, 400e6)],
)
def test_a_stress_beyond_saturation_fails_where_it_gets_there(follow, law, limit, step):
    rows = [[1, 0], [1 + step, 1e9]]
    result = follow(rows, [3], code=3, loading="stress", **STEEL | law)
    assert "flows without bound" in str(result.reason.values)
    assert result.time_reached == pytest.approx(1 + step * limit / 1e9, abs=2e-6)


def test_a_softening_metal_fails_at_the_peak_of_its_curve(follow):
    p = np.linspace(0, 0.1, 100_001)
    peak = np.max(280e6 + 100e6 * np.expm1(-12 * p) - 200e6 * np.expm1(-300 * p))
    law = STEEL | {"saturation_stress": -100e6}
    result = follow([[0, 0], [1, 1e9]], [1], code=3, loading="stress", **law)
    assert result.time_reached == pytest.approx(peak / 1e9, rel=3e-6)


def test_terms_without_effect_change_no_bit(gambol):
    plain = {"model": "material", "time": [0.3, 1], "outputs": ["stress"]}
    plain["parameters"] = {"loading": "cycle", "dimension": 3, "hardening": 1e9}
    idle = {"saturation_stress": 1e8, "saturation_rate": 0, "creep_exponent": 5}
    idle |= {"kinematic_hardening": 0, "kinematic_recovery": 9, "creep_stress": 1e8}
    with_idle = gambol.solve(plain | {"parameters": plain["parameters"] | idle})
    assert np.array_equal(with_idle.stress_xx, gambol.solve(plain).stress_xx)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"saturation_rate": None}, "saturation_stress needs a saturation_rate"),
        ({"saturation_stress": None}, "saturation_rate needs a saturation_stress"),
        ({"kinematic_hardening": None}, "kinematic_recovery needs a kinematic_hardening"),
        ({"saturation_stress": -3e8}, "the flow stress would become negative"),
        ({"saturation_stress": -1e8, "saturation_rate": 3e3}, "faster than it can unload"),
        ({"creep_viscosity": 1e9, "creep_exponent": 5}, "needs a creep_stress"),
        ({"creep_exponent": 0.5}, "creep_exponent"),
        ({"applied_strain": None}, "needs a history, or applied_strain"),
        ({"history": "load.csv"}, "give history or applied_strain, not both"),
    ],
)
def test_mistakes_are_refused(gambol, parameters, message):
    gambol.write("time,strain\n0,0\n", "load.csv")
    wrong = study(1, **{"applied_strain": 0.01} | parameters)
    wrong["parameters"] = {k: v for k, v in wrong["parameters"].items() if v is not None}
    assert message in gambol.refusal("run", gambol.write(wrong))


def test_the_shipped_fit_recovers_the_steel_from_noisy_loops(gambol):
    gambol("run", ROOT / "jobs/material/loop_fit.yaml", "-o", "study.nc")
    result = gambol.load()
    truth = np.array([STEEL[name] for name in result[result.estimate.dims[0]].values])
    estimate, error = result.estimate, result.standard_error
    assert (abs(estimate - truth) < 3 * error).all()
    assert (error < 0.05 * truth).all()
    assert result.fit_warnings.item() == ""
