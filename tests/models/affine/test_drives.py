"""Drives and loads that follow a formula, a history or the motion."""

import numpy as np
import pytest

MASS = 1000 * 4 / 3 * np.pi * 0.05**3
OUTPUTS = ["position_x", "position_z", "deformation_xx", "deformation_xz", "drive_work"]
FLYING = {"initial_position_z": 100, "drive": "rigid"}
# The built-in sine, and the amplitudes of the keys that are driven in its place.
SINES = {
    "contraction": ({"drive": "contraction"}, {"log_stretch_x": 0.2, "log_stretch_z": -0.2}),
    "couple": ({"couple_amplitude_xz": 3000}, {"couple_offset_xz": 3000}),
}


@pytest.mark.parametrize("drive", SINES)
def test_a_sine_as_a_formula_or_a_history_is_the_built_in_one(gambol, drive):
    built_in, amplitudes = SINES[drive]
    t = np.linspace(0, 0.3, 1501)
    table = np.column_stack([t, *(a * np.sin(10 * np.pi * t) for a in amplitudes.values())])
    header = ",".join(["time", *amplitudes])
    np.savetxt(gambol.folder / "sine.csv", table, delimiter=",", header=header, comments="")
    expected = gambol.case(built_in, [0.1, 0.3], OUTPUTS)
    for driven in (
        {name: {"formula": f"{a} * sin(10 * pi * time)"} for name, a in amplitudes.items()},
        {name: {"history": "sine.csv"} for name in amplitudes},
    ):
        result = gambol.case(driven, [0.1, 0.3], OUTPUTS)
        assert result.status == 0
        for name in OUTPUTS:
            assert result[name].values == pytest.approx(expected[name].values, rel=1e-5, abs=1e-8)


def test_the_relaxed_shape_follows_a_driven_stretch_less_its_mean(gambol):
    parameters = {"log_stretch": [{"formula": "0.3 * time"}, 0, 0], "spin": [0, 0, 0]}
    result = gambol.case(parameters, [1], ["relaxed_shape"])
    assert result.relaxed_shape_xx == pytest.approx(np.exp(0.2))
    assert result.relaxed_shape_yy == pytest.approx(np.exp(-0.1))


def test_a_default_sine_is_not_mixed_into_a_driven_stretch(gambol):
    study = {"parameters": {"log_stretch_x": {"formula": "0.3 * time"}}, "time": 1}
    assert "log_stretch_z is -0.2" in gambol.refusal("run", gambol.write(study))


def test_a_tether_and_a_torsion_spring_swing_the_body(gambol):
    inertia = 0.4 * MASS * 0.05**2
    parameters = FLYING | {
        "applied_force_x": {"formula": f"-{MASS} * (101 * position_x + 2 * velocity_x)"},
        "applied_torque_z": {"formula": f"-{inertia} * 25 * atan2(rotation_yx, rotation_xx)"},
        "initial_velocity_x": 1,
        "initial_angular_velocity_z": 5,
    }
    t = np.array([0.2, 1])
    result = gambol.case(parameters, list(t), ["position_x", "rotation_yx", "angular_velocity_z"])
    assert result.position_x.values == pytest.approx(np.exp(-t) * np.sin(10 * t) / 10, abs=1e-7)
    assert result.rotation_yx.values == pytest.approx(np.sin(np.sin(5 * t)), abs=1e-6)
    assert result.angular_velocity_z.values == pytest.approx(5 * np.cos(5 * t), abs=1e-5)


def test_a_short_pulse_is_not_missed_in_flight(gambol):
    pulse = {"formula": "if(time > 0.7 and time < 0.7001, 50, 0)"}
    result = gambol.case(FLYING | {"applied_force_y": pulse}, [1], ["velocity_y"])
    assert result.velocity_y == pytest.approx(50e-4 / MASS, 1e-6)


def test_shaken_gravity_is_a_shaken_table(gambol):
    study = {"time": [0.1, 0.2], "outputs": ["gap", "deformation_zz"]}
    table = {"table": {"center_z": {"formula": "0.005 * (1 - cos(50 * time))"}}}
    expected = gambol.solve(study | {"scene": {"obstacles": table}})
    gravity = {"gravity_z": {"formula": "-9.81 - 12.5 * cos(50 * time)"}}
    result = gambol.solve(study | {"parameters": gravity})
    for name in study["outputs"]:
        assert result[name].values == pytest.approx(expected[name].values, 1e-5)


def test_the_rotation_of_a_strained_body_is_its_polar_factor(gambol):
    result = gambol.case({"spin": [3, 9, 2]}, [0.25], ["rotation", "deformation"])
    P, R = (
        np.array([[result[f"{name}_{i}{j}"].item() for j in "xyz"] for i in "xyz"])
        for name in ("deformation", "rotation")
    )
    left, _, right = np.linalg.svd(P)
    np.testing.assert_allclose(R, left @ right, atol=1e-12)
