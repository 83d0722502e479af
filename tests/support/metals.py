"""Independent solutions for metals: a steel's loops in closed form, and any path by SciPy."""

import itertools

import numpy as np
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

COMPONENTS = ["xx", "yy", "zz", "xy", "yz", "xz"]
WEIGHTS = 1.5 * np.array([1, 1, 1, 2, 2, 2])
NORMAL = np.array([1, 1, 1, 0, 0, 0])
STEEL = {
    "young_modulus": 200e9,
    "yield_stress": 280e6,
    "saturation_stress": 120e6,
    "saturation_rate": 12,
    "kinematic_hardening": 60e9,
    "kinematic_recovery": 300,
}


def loop_stress(strains, steel=STEEL):
    """The stress of a bar that goes straight from each strain to the next."""
    E, first_yield, Q, b, C, gamma = (steel[key] for key in STEEL)
    plastic = p = back = 0
    stresses = []

    def back_after(gain, sign):
        return sign * C / gamma + (back - sign * C / gamma) * np.exp(-gamma * gain)

    def overstress(gain, sign, trial):
        radius = first_yield - Q * np.expm1(-b * (p + gain))
        return sign * (trial - back_after(gain, sign)) - E * gain - radius

    for strain in strains:
        trial = E * (strain - plastic)
        sign = np.sign(trial - back)
        if overstress(0, sign, trial) > 0:
            gain = brentq(overstress, 0, 10, (sign, trial), xtol=1e-17)
            plastic, p, back = plastic + sign * gain, p + gain, back_after(gain, sign)
        stresses.append(E * (strain - plastic))
    return np.array(stresses)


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
