"""Kinematic and saturating hardening and power-law creep, against closed forms and SciPy."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

from support.metals import STEEL, loop_stress
from support.program import ROOT
from textbook.problems import solve

COMPONENTS = ["xx", "yy", "zz", "xy", "yz", "xz"]
WEIGHTS = 1.5 * np.array([1, 1, 1, 2, 2, 2])
NORMAL = np.array([1, 1, 1, 0, 0, 0])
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


def integrate(law, load, rate, times, loading):
    """Rows of p, the plastic strain and the back stress, from the rate equations. E and the yield
    stress are 1. Without creep, events switch between flow and elasticity."""
    k, Q, b, C, gamma, viscosity, n = law
    size = len(load(0))
    weights, spread = (WEIGHTS, 1.5) if size == 6 else (1, 1)
    modulus = (1 / 1.3 if size == 6 else 1) if loading == "strain" else 0

    def effort(a):
        return (modulus or 1) * (a - a[:3].mean() * NORMAL if size == 6 else a)

    def parts(t, y):
        relative = effort(load(t)) - modulus * y[1 : size + 1] - y[size + 1 :]
        q = np.sqrt(np.sum(weights * relative**2))
        return relative / (q or 1), q - 1 - k * y[0] + Q * np.expm1(-b * y[0])

    def pushes(t, y):
        return np.sum(weights * parts(t, y)[0] * effort(rate(t)))

    def rates(t, y, flows):
        (direction, overstress), X = parts(t, y), y[size + 1 :]
        slope = k + Q * b * np.exp(-b * y[0]) + C - gamma * np.sum(weights * direction * X)
        flow = flows * pushes(t, y) / (spread * modulus + slope)
        if viscosity:
            flow = 0.5 * (max(overstress, 0) / 0.5) ** n / viscosity
        return flow * np.r_[1, spread * direction, C * direction - gamma * X]

    def switch(t, y, flows):
        return 1 if viscosity else pushes(t, y) if flows else 1e-13 - parts(t, y)[1]

    switch.terminal, switch.direction = True, -1
    states = [np.zeros(1 + 2 * size)]
    for t, end in itertools.pairwise(times):
        y, t = states[-1], t + 1e-14
        flows = parts(t, y)[1] > -1e-9 and pushes(t, y) > 0
        while t < end - 2e-14:
            tight = {"rtol": 1e-12, "atol": 1e-13, "max_step": 0.02, "events": switch}
            leg = solve_ivp(rates, (t, end - 1e-14), y, "LSODA", args=(flows,), **tight)
            t, y, flows = leg.t[-1], leg.y[:, -1], not flows
        states.append(y)
    return np.array(states)


# In the order of `integrate`: k, Q, b, C, gamma, the viscosity and n.
LAWS = {
    "prager": (0, 0, 0, 0.3, 0, 0, 1),
    "voce": (0.05, 1.5, 0.7, 0, 0, 0, 1),
    "chaboche": (0.05, 0.8, 0.4, 1.5, 1.2, 0, 1),
    "softening": (0.2, -0.3, 0.5, 1.5, 1.2, 0, 1),
    "viscous": (0, 0.8, 0.4, 1.5, 1.2, 0.3, 1),
    "norton": (0.2, 0, 0, 0, 0, 1, 4.5),
    "all": (0.1, 0.8, 0.4, 1.5, 1.2, 0.1, 20),
}
KINDS = list(itertools.product(LAWS, [1, 6], ["strain", "stress"]))


def parameters_of(law, modulus, stress):
    k, Q, b, C, gamma, viscosity, n = law
    return {
        "young_modulus": modulus,
        "yield_stress": stress,
        "hardening": k * modulus,
        "saturation_stress": Q * stress,
        "saturation_rate": b * modulus / stress,
        "kinematic_hardening": C * modulus,
        "kinematic_recovery": gamma * modulus / stress,
        "creep_viscosity": viscosity * modulus,
        "creep_exponent": n,
        "creep_stress": 0.5 * stress,
    }


OUTPUTS = ["equivalent_plastic_strain", "plastic_strain", "back_stress"]


def assert_states(result, wanted, modulus, stress):
    suffixes = [f"_{c}" for c in COMPONENTS] if wanted.shape[1] > 3 else [""]
    strains = [OUTPUTS[0], *(f"plastic_strain{s}" for s in suffixes)]
    got = [result[name] * modulus for name in strains]
    got = np.column_stack(got + [result[f"back_stress{s}"] for s in suffixes]) / stress
    assert wanted[-1, 0] > 0
    assert_allclose(got, wanted, rtol=0, atol=1e-8 * max(1, wanted[-1, 0]))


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
