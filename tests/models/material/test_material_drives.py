"""Loads that are given as numbers, formulas and drives' histories."""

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


def solve(gambol, time, outputs, code=0, **parameters):
    parameters = {k: {"formula": v} if "time" in str(v) else v for k, v in parameters.items()}
    study = {"model": "material", "parameters": parameters, "time": time, "outputs": outputs}
    return gambol.solve(study, code=code)


@pytest.mark.parametrize("amplitude", [0.00140001, 0.01])
def test_no_peak_of_a_sine_is_missed(gambol, amplitude):
    """The lesser one passes the yield strain by a hair, and the outputs fall between the peaks."""
    load = f"{amplitude} * sin(2 * pi * 50 * time)"
    outputs = ["stress_final", "stress_max", "plastic_strain_final"]
    result = solve(gambol, 0.2, outputs, applied_strain=load, **STEEL)
    curve = loop_stress([amplitude, -amplitude] * 10 + [0])
    assert result.stress_final == pytest.approx(curve[-1], abs=1e-8 * 280e6)
    assert result.stress_max == pytest.approx(curve.max(), rel=1e-8)
    assert result.plastic_strain_final < -1e-9


def test_nor_is_a_peak_of_stress(gambol):
    """The strain ratchets by the same amount in each cycle."""
    law = STEEL | {"saturation_stress": 0}
    load = "45e6 + 375e6 * sin(2 * pi * time)"
    result = solve(gambol, [1, 101], ["plastic_strain"], applied_stress=load, **law)
    each = np.log((200**2 - 50**2) / (200**2 - 140**2)) / 300
    assert result.plastic_strain.diff("time").item() == pytest.approx(100 * each, rel=1e-8)


@pytest.mark.parametrize(
    ("name", "loading"),
    [("chaboche", "strain"), ("chaboche", "stress"), ("all", "strain"), ("viscous", "stress")],
)
def test_tension_and_shear_out_of_phase(gambol, name, loading):
    def load(t):
        return np.array([3 * np.sin(2 * t), 0, 0, 1.5 * np.sin(t) ** 2, 0, 0])

    def rate(t):
        return np.array([6 * np.cos(2 * t), 0, 0, 1.5 * np.sin(2 * t), 0, 0])

    unit, times = 1e-3 if loading == "strain" else 2e8, [0, 1, 2.5, 5]
    loads = {
        f"applied_{loading}_xx": f"{3 * unit} * sin(2 * time)",
        f"applied_{loading}_xy": f"{1.5 * unit} * sin(time)^2",
    }
    law = parameters_of(LAWS[name], 2e11, 2e8)
    result = solve(gambol, times, OUTPUTS, dimension=3, loading=loading, **loads, **law)
    assert_states(result, integrate(LAWS[name], load, rate, times, loading), 2e11, 2e8)


@pytest.mark.parametrize("loading", ["strain", "stress"])
def test_jumps_are_the_steps_of_a_history(gambol, follow, loading):
    high = 0.004 if loading == "strain" else 450e6
    law, times = STEEL | {"creep_viscosity": 1e11}, [0, 0.5, 1.5, 3.5]
    rows = [[0, high], [1, high], [1, -high], [2, -high], [2, 0]]
    wanted = follow(rows, times, ["stress", "strain"], loading=loading, **law)
    load = {f"applied_{loading}": f"if(time < 1, {high}, if(time < 2, -{high}, 0))"}
    result = solve(gambol, times, ["stress", "strain"], **load, **law)
    assert_allclose(result.stress, wanted.stress, rtol=1e-8, atol=1e-3)
    assert_allclose(result.strain, wanted.strain, rtol=1e-8)


def test_a_drive_may_follow_the_corners_of_a_history(gambol):
    gambol.write("time,applied_strain [%]\n0,0\n1,1\n2,-0.5\n3,0.2\n", "load.csv")
    study = {"model": "material", "time": [1.1, 3], "outputs": ["stress"]}
    result = gambol.solve(
        study | {"parameters": STEEL | {"applied_strain": {"history": "load.csv"}}}
    )
    assert_allclose(result.stress, loop_stress([0.01, 0.0085, -0.005, 0.002])[1::2], rtol=1e-8)


def test_a_maxwell_fluid_has_its_storage_and_loss_moduli(gambol):
    viscosity, times = np.array([1e-3, 1, 1e3]), np.array([0.3, 2.1, 20.7])
    law = {"young_modulus": 1e3, "yield_stress": 0, "creep_viscosity": list(viscosity)}
    result = solve(gambol, list(times), ["stress"], applied_strain="0.01 * sin(5 * time)", **law)
    x = 5 * viscosity[:, None] / 1e3
    wanted = x * np.sin(5 * times) + np.cos(5 * times) - np.exp(-5 * times / x)
    assert_allclose(result.stress * (1 + x**2) / (10 * x), wanted, rtol=0, atol=1e-6)


@pytest.mark.parametrize("load", [{"applied_strain": 5e-4}, {"applied_stress": 1e8}], ids=str)
def test_a_peak_that_barely_passes_the_strength_breaks_the_point(gambol, load):
    load = {name: f"{value} * sin(time)" for name, value in load.items()}
    result = solve(gambol, 10, ["fracture_time"], tensile_strength=0.999999e8, **load)
    assert result.fracture_time == pytest.approx(np.arcsin(0.999999), rel=1e-8)
