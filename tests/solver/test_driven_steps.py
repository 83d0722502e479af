"""Drives in the solver: pulses, switches and rows, on a free mass whose motion is known exactly."""

import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid
from scipy.special import erf

from support.drives import FREE_MASS, MASS, SINES, free_mass, sine_studies, write_history
from support.program import STATUS, assert_same_bits

METHODS = pytest.mark.parametrize("method", ["auto", "bdf", "ida"])
WIDTH = 1e-4
# Each has a height of about 1 and a width of about WIDTH, at the time t0. Then comes its integral.
PULSES = {
    "gaussian": ("exp(-((time - t0) / w)^2)", np.sqrt(np.pi) * WIDTH),
    "rectangle": ("t0 < time < t0 + w", WIDTH),
    "triangle": ("max(0, 1 - abs(time - t0) / w)", WIDTH),
    "parabola": ("max(0, 1 - ((time - t0) / w)^2)", 4 / 3 * WIDTH),
    "lorentzian": ("1 / (1 + ((time - t0) / w)^2)^2", np.pi / 2 * WIDTH),
    "tanh": ("tanh((time - t0) / w) - tanh((time - t0 - w) / w)", 2 * WIDTH),
    "sech": ("1 / cosh(min(abs(time - t0) / w, 300))", np.pi * WIDTH),
    "half sine": ("if(abs(time - t0) < w / 2, cos(pi * (time - t0) / w), 0)", 2 / np.pi * WIDTH),
}


@METHODS
@pytest.mark.parametrize("shape", PULSES)
def test_no_pulse_is_missed_after_a_long_rest(gambol, shape, method):
    formula, impulse = PULSES[shape]
    variables = {"t0": [1, 7.3, 61.7], "w": WIDTH}
    study = free_mass({"formula": f"({formula}) / w"}, 100, variables=variables)
    result = gambol.solve(study | {"solver": {"method": method}})
    assert (result.status == 0).all()
    np.testing.assert_allclose(result.velocity_x[:, -1], impulse / WIDTH, rtol=1e-4)
    assert result.steps.max() < 2000


@METHODS
def test_a_square_wave_is_exact_and_takes_few_steps(gambol, method):
    study = free_mass({"formula": "if(sin(2 * pi * 3 * time) >= 0, 1, -1)"}, 2.1)
    result = gambol.solve(study | {"solver": {"method": method}})
    phase = result.time.values % (1 / 3)
    assert abs(result.velocity_x - np.minimum(phase, 1 / 3 - phase)).max() < 1e-9
    assert method != "auto" or result.steps < 80


@METHODS
def test_steps_end_at_the_rows_of_a_rough_history(gambol, method):
    random = np.random.default_rng(1)
    t = np.cumsum(np.r_[0, 10 ** random.uniform(-5, -1, 300)])
    push = random.normal(size=t.size)
    study = free_mass(write_history(gambol, time=t, push=push), t[::10].tolist())
    result = gambol.solve(study | {"solver": {"method": method}})
    exact = cumulative_trapezoid(push, t, initial=0)[::10]
    assert abs(result.velocity_x - exact).max() < (1e-12 if method == "auto" else 1e-5)
    assert method != "auto" or result.steps < 320


def test_the_rows_of_a_history_do_not_count_towards_the_limit_of_steps(gambol):
    t = np.linspace(0, 1, 2001)
    study = free_mass(write_history(gambol, time=t, push=np.arange(t.size) % 2), 1)
    result = gambol.solve(study | {"solver": {"max_steps": 100}})
    assert result.velocity_x[-1] == pytest.approx(0.5, rel=1e-10)


@pytest.mark.parametrize("digits", ["%.17g", "%.6g", "%.5f"])
def test_a_dense_history_keeps_a_narrow_pulse_but_takes_few_steps(gambol, digits):
    t = np.linspace(0, 1, 20001)
    push = np.sin(20 * t) + 0.01 * np.exp(-(((t - 0.6) / 1e-3) ** 2))
    result = gambol.solve(free_mass(write_history(gambol, digits, time=t, push=push), 1))
    t = result.time.values
    exact = (1 - np.cos(20 * t)) / 20 + 1e-5 * np.sqrt(np.pi) / 2 * (1 + erf((t - 0.6) / 1e-3))
    assert abs(result.velocity_x - exact).max() < 2e-6  # The pulse alone gives 1.8e-5.
    assert result.steps < 200


def pushed(force, time, **parameters):
    parameters = FREE_MASS | {"applied_force_x": {"formula": f"{MASS!r} * ({force})"}} | parameters
    return {"parameters": parameters, "time": time, "outputs": ["position_x", "velocity_x"]}


@METHODS
def test_a_relay_switches_where_the_body_crosses(gambol, method):
    study = pushed("if(position_x > 0, -2, 2)", 5, initial_velocity_x=1)
    result = gambol.solve(study | {"solver": {"method": method}})
    t = result.time.values
    exact = (-1) ** np.floor(t) * (t % 1) * (1 - t % 1)
    assert abs(result.position_x - exact).max() < 1e-5


def test_a_slack_tether_with_hertzs_power_returns_the_body_at_its_speed(gambol):
    study = pushed("-1e6 * max(0, position_x - 1)^1.5", 3, initial_velocity_x=1)
    study["outputs"] += ["position_x_max"]
    result = gambol.solve(study)
    assert result.velocity_x[-1] == pytest.approx(-1, rel=1e-5)
    assert result.position_x_max - 1 == pytest.approx((1.25e-6) ** 0.4, rel=1e-5)


@pytest.mark.parametrize(
    ("force", "work"),
    [
        ("1e3 * ((position_x - 7)^2 < 1e-6)", 2),
        ("1e3 * exp(-((position_x - 7) / 1e-3)^2)", np.sqrt(np.pi)),
    ],
)
def test_a_body_in_free_flight_meets_a_narrow_field(gambol, force, work):
    result = gambol.solve(pushed(force, 20, initial_velocity_x=1))
    assert result.velocity_x[-1] == pytest.approx(np.sqrt(1 + 2 * work), rel=1e-4)


BARRIERS = {
    "gaussian": ("exp(-u^2)", np.sqrt(np.log(2))),
    "parabola": ("max(0, 1 - u^2)", np.sqrt(0.5)),
    "product": ("max(0, (1 - u) * (1 + u))", np.sqrt(0.5)),
}
ONSETS = [
    "time > 50",
    "(time / 60)^4",
    "1 + tanh((time - 50) / 1e-3)",
    "1e5 * (50 < time < 50.001)",
]


@METHODS
@pytest.mark.parametrize("onset", ONSETS)
@pytest.mark.parametrize("shape", BARRIERS)
def test_a_sphere_that_sets_off_from_rest_is_caught_by_a_narrow_barrier(
    gambol, shape, onset, method
):
    """The barrier is twice as strong as the push, so the sphere stops where it is half as high."""
    barrier, half_width = BARRIERS[shape]
    force = f"1e-12 * ({onset}) * (1 - 2 * {barrier})"
    parameters = {"radius": 1e-6, "viscosity": 1e-3, "gravity_z": 0, "initial_gap": 1}
    study = {
        "model": "near_wall",
        "variables": {"place": [1e-6, 3e-5, 1e-3], "u": {"formula": "(position_x - place) / 1e-8"}},
        "parameters": parameters | {"applied_force_x": {"formula": force}},
        "solver": {"method": method},
    }
    result = gambol.solve(study | {"time": 100, "outputs": ["position_x_final"]})
    short = result.place - result.position_x_final
    np.testing.assert_allclose(short, 1e-8 * half_width, rtol=1e-4)


@pytest.mark.parametrize("place", [1e-3, 0.3, 7])
def test_a_body_that_is_pushed_from_rest_meets_a_narrow_field(gambol, place):
    """The push does the work 10 and then ends. The field does the work sqrt(pi)."""
    field = f"1e6 * exp(-((position_x - {place}) / 1e-6)^2)"
    result = gambol.solve(pushed(f"(time > 5) * (position_x < 10) + {field}", 20))
    assert result.velocity_x[-1] == pytest.approx(np.sqrt(20 + 2 * np.sqrt(np.pi)), rel=1e-4)


def test_a_formula_that_the_motion_makes_undefined_is_named(gambol):
    result = gambol.solve(pushed("-1 - sqrt(1 + position_x)", 3) | {"allow_failed": 1})
    assert result.status != 0
    assert "each formula of the motion" in str(result.reason.item())


@pytest.mark.parametrize("force", ["-1 - sqrt(1 + position_x)", "log(position_x)"])
def test_the_key_of_an_undefined_formula_is_named_and_no_other(gambol, force):
    study = pushed(force, 3, applied_force_y={"formula": "-position_y / 2"})
    result = gambol.solve(study | {"allow_failed": 1})
    assert result.status == STATUS["non_finite"]
    assert "(applied_force_x)" in str(result.reason.item())


@pytest.mark.parametrize(
    ("push", "impulse"),
    [
        ("floor(4 * time) - 2", (21 - 14) / 4 + 5 * 0.05),
        ("mod(time, 0.25)", 7 * 0.25**2 / 2 + 0.05**2 / 2),
        ("mod(-time, 0.25)", 0.25 * 1.8 - 7 * 0.25**2 / 2 - 0.05**2 / 2),
        ("1e4 * (mod(time, 0.1) < 1e-4) * (time < 1.75)", 18),
        ("sign(sin(2 * pi * time))", 0.2),
        ("sign(0) + 10 * sign(-3) + floor(-0.5) + mod(-1, 3) + 0 * time", -9 * 1.8),
    ],
)
def test_floor_mod_and_sign_give_their_impulse(gambol, push, impulse):
    result = gambol.solve(free_mass({"formula": push}, 1.8))
    assert result.velocity_x[-1] == pytest.approx(impulse, rel=1e-8)


def test_a_body_swings_in_a_staircase_of_force(gambol):
    """The force does the work 0.5 + 1.5 + 2.5 over three stairs, and 1.75 over half of the next."""
    study = pushed("-floor(position_x) - 0.5", 10, initial_velocity_x=np.sqrt(2 * 6.25).item())
    study["outputs"] += ["position_x_max", "position_x_min"]
    result = gambol.solve(study)
    assert result.position_x_max == pytest.approx(3.5, rel=1e-6)
    assert result.position_x_min == pytest.approx(-3.5, rel=1e-6)


def test_floor_mod_and_sign_serve_variables_and_derived_outputs(gambol):
    study = free_mass({"formula": "time"}, 1, {"floor": -2.5})
    study["derived"] = {"mixed": "floor(floor) + 10 * mod(floor, 2) + 100 * sign(floor)"}
    assert gambol.solve(study).mixed == -88
    study["derived"] = {"mixed": "mod(5, 3, 2)"}
    assert "mod takes two arguments, not 3" in gambol.refusal("run", gambol.write(study))


def test_a_body_that_barely_reaches_a_switch_is_not_missed(gambol):
    """It rises to 0.5, and above 0.4999 it is pulled back twice as hard."""
    study = pushed("-1 - (position_x > 0.4999)", 2, initial_velocity_x=1)
    study["outputs"] += ["position_x_max"]
    assert gambol.solve(study).position_x_max == pytest.approx(0.49995, abs=1e-8)


def test_a_switch_that_never_settles_is_named(gambol):
    study = pushed("if(velocity_x > 0, -1, 1)", 3, initial_velocity_x=1)
    result = gambol.solve(study | {"allow_failed": 1})
    assert result.status == STATUS["invalid"]
    assert result.time_reached == pytest.approx(1, abs=1e-4)
    assert "switches to and fro" in str(result.reason.item())


def test_a_case_has_the_same_bits_whatever_shares_its_lanes(gambol):
    t = np.linspace(0, 1, 500)
    study = pushed("A * max(0, sin(9 * A * time)) - abs(position_x)^1.5 + push", 1)
    study["variables"] = {"push": write_history(gambol, time=t, push=np.cos(9 * t))}
    study["variables"]["A"] = [0, 1, 2, 3, 4, 5]
    together = gambol.solve(study, "--threads", 1)
    assert_same_bits(together, gambol.solve(study, "--threads", 3))
    study["variables"]["A"] = 3
    assert (gambol.solve(study).position_x.values == together.position_x.values[3]).all()


@pytest.mark.parametrize("model", SINES)
def test_a_formula_and_a_dense_history_reproduce_the_built_in_sine(gambol, model):
    own, *driven = (gambol.solve(study) for study in sine_studies(gambol, model, 1).values())
    output = SINES[model][2]
    for result in driven:
        assert result.status == 0
        assert abs(result[output] - own[output]).max() < 1e-4 * np.ptp(own[output].values)
        assert result.steps < 1.3 * own.steps


@pytest.mark.full
def test_a_history_of_a_million_rough_rows_takes_one_step_for_each(gambol):
    t = np.arange(10**6 + 1) * 1e-4
    push = np.random.default_rng(0).normal(size=t.size)
    result = gambol.solve(free_mass(write_history(gambol, time=t, push=push), 100))
    exact = cumulative_trapezoid(push, t, initial=0)[:: 10**4]
    assert abs(result.velocity_x - exact).max() < 1e-9
    assert result.steps < 1.01 * t.size


@pytest.mark.parametrize("law", ["impulse", "power"])
def test_a_ball_in_flight_meets_a_support_that_leaps_for_an_instant(gambol, law):
    """The ball floats at 0.5 mm, and the floor's pulse is twice as high, at a known speed."""
    floor = {"center_z": {"formula": "1e-3 * exp(-((time - 7) / 1e-4)^2)"}}
    parameters = {"law": law, "gravity_z": 0, "initial_gap": 5e-4, "restitution": 1}
    parameters |= {"stiffness": 1e20} if law == "power" else {}
    study = {"model": "rigid", "parameters": parameters, "scene": {"obstacles": {"floor": floor}}}
    result = gambol.solve(study | {"time": 10, "outputs": ["velocity_z_final"]})
    assert result.velocity_z_final == pytest.approx(2 * 10 * np.sqrt(np.log(2)), rel=1e-3)


@pytest.mark.parametrize(("peak", "leaves"), [(0.98, False), (1.02, True)])
def test_a_measured_table_throws_a_ball_only_beyond_the_acceleration_of_gravity(
    gambol, peak, leaves
):
    t = np.linspace(0, 1, 1001)
    history = write_history(
        gambol, "%.6g", time=t, center_z=peak * 9.81e-3 * (1 - np.cos(np.sqrt(1e3) * t))
    )
    scene = {"obstacles": {"table": {"center": history}}}
    study = {"model": "rigid", "parameters": {"law": "impulse"}, "scene": scene, "time": 1}
    assert (gambol.solve(study | {"outputs": ["gap_max"]}).gap_max > 1e-7) == leaves
