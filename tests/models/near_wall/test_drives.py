"""Magnets, the orientation, and loads that follow a formula, a history or the motion."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

RADIUS, VISCOSITY = 5e-6, 0.01
DRAG, SPIN_DRAG = 6 * np.pi * VISCOSITY * RADIUS, 8 * np.pi * VISCOSITY * RADIUS**3
FLOATING = {"radius": RADIUS, "viscosity": VISCOSITY, "density": 1000}
FAR = FLOATING | {"initial_gap": 100}
START = [0.3, -1, 2]


def matrices(result):
    rows = [[result[f"rotation_{i}{j}"].values for j in "xyz"] for i in "xyz"]
    return np.moveaxis(rows, (0, 1), (-2, -1))


def turned_by(spin, times):
    """Integrates R' = spin(t, R) x R from START."""

    def rate(t, entries):
        R = entries.reshape(3, 3)
        return np.cross(spin(t, R), R.T).T.ravel()

    start = Rotation.from_rotvec(START).as_matrix().ravel()
    found = solve_ivp(rate, (0, times[-1]), start, "DOP853", times, rtol=1e-11, atol=1e-12)
    return found.y.T.reshape(-1, 3, 3)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_tumbling_magnet_matches_an_independent_solve(wall, axis):
    moment, times = np.array([1, 2, -2]), [0, 1, 3]
    field = [{"formula": "cos(4 * time)"}, {"formula": "sin(4 * time)"}, 0.5]
    parameters = FAR | {"magnetic_moment": list(SPIN_DRAG * moment), "magnetic_field": field}
    parameters |= {"initial_rotation": START, "wall_normal_axis": axis}
    result = wall(parameters, times, ["rotation"])
    expected = turned_by(
        lambda t, R: np.cross(R @ moment, [np.cos(4 * t), np.sin(4 * t), 0.5]), times
    )
    assert matrices(result) == pytest.approx(expected, abs=1e-6)


def test_outputs_and_frames_have_the_true_orientation_when_the_axis_of_spin_wanders(wall):
    parameters = FAR | {"applied_torque_x": 2 * SPIN_DRAG, "torque_amplitude_z": 5 * SPIN_DRAG}
    parameters["initial_rotation"] = START
    expected = turned_by(lambda t, R: [2, 0, 5 * np.sin(2 * np.pi * t)], [0, 1.3])
    assert matrices(wall(parameters, [0, 1.3], ["rotation"])) == pytest.approx(expected, abs=1e-6)
    film = wall(parameters | {"initial_gap": 1000 * RADIUS}, [0, 1.3], ["gap"], frames=True)
    nodes = film.node_position.transpose("time", "node", ...).values.astype(float)
    first, last = (nodes - nodes.mean(1, keepdims=True)) / RADIUS
    assert last == pytest.approx(first @ expected[0] @ expected[1].T, abs=1e-3)


def test_the_rotation_about_a_fixed_axis_costs_no_steps(wall):
    parameters = FAR | {"applied_torque_y": 1000 * SPIN_DRAG, "initial_rotation": START}
    result = wall(parameters, [10], ["rotation"])
    expected = Rotation.from_rotvec([0, 1e4, 0]) * Rotation.from_rotvec(START)
    assert matrices(result)[0] == pytest.approx(expected.as_matrix(), abs=1e-8)
    assert result.steps == wall(parameters, [10], ["gap"]).steps < 50


@pytest.mark.parametrize("inertial", [False, True])
def test_a_sine_as_a_formula_or_a_history_is_the_built_in_one(gambol, wall, inertial):
    """The sphere lands and lifts off in each cycle, and just so under the weaker force."""
    weight = 4 / 3 * np.pi * RADIUS**3 * 1000 * 9.81
    sphere = {"radius": RADIUS, "density": 2000, "roughness": 1e-6, "initial_gap": 0}
    sphere["inertial"] = inertial
    times, outputs = [0.4, 1.1], ["gap", "gap_max", "force_z_mean", "impact_count"]
    t = np.linspace(0, 1.1, 2201)
    for force in (1.001 * weight, 3 * weight):
        table = np.column_stack([t, force * np.sin(6 * np.pi * t)])
        header = "time,applied_force_z"
        np.savetxt(gambol.folder / "sine.csv", table, delimiter=",", header=header, comments="")
        expected = wall(sphere | {"force_amplitude_z": force, "frequency": 3}, times, outputs)
        assert expected.impact_count >= 2
        for drive in ({"formula": f"{force} * sin(6 * pi * time)"}, {"history": "sine.csv"}):
            result = wall(sphere | {"applied_force_z": drive}, times, outputs)
            assert result.status == 0
            for name in outputs:
                assert result[name].values == pytest.approx(expected[name].values, 1e-4, 1e-16)


def test_a_short_pulse_lifts_a_resting_sphere(wall):
    pulse = {"formula": "if(time > 5 and time < 5.001, 1e-9, 0)"}
    sphere = {"radius": RADIUS, "density": 2000, "roughness": 1e-6, "initial_gap": 0}
    outputs = ["gap_max", "wall_correction_perp_max"]
    result = wall(sphere | {"applied_force_z": pulse, "viscosity": VISCOSITY}, [0, 10], outputs)
    lift = 1e-9 - 4 / 3 * np.pi * RADIUS**3 * 1000 * 9.81
    assert result.gap_max == pytest.approx(1e-3 * lift / DRAG / result.wall_correction_perp_max)


def test_a_trap_pulls_the_sphere_to_its_centre(wall):
    trap = {"applied_force_x": {"formula": f"{DRAG} * (1e-5 - position_x)"}}
    trap["applied_force_z"] = {"formula": f"{DRAG} * (100 - position_z)"}
    result = wall(FLOATING | trap | {"initial_position": [-1e-5, 0, 101]}, [1], ["position"])
    assert result.position_x == pytest.approx(1e-5 - 2e-5 / np.e, 1e-6)
    assert result.position_z == pytest.approx(100 + 1 / np.e, 1e-8)


def test_loads_on_the_velocities_add_to_the_drag_and_need_inertia(gambol, wall):
    parameters = FAR | {
        "applied_force_y": {"formula": f"{DRAG} * (1e-6 - velocity_y)"},
        "applied_torque_x": {"formula": f"{SPIN_DRAG} * (1 - 3 * angular_velocity_x)"},
    }
    result = wall(parameters | {"inertial": True}, [1], ["velocity_y", "angular_velocity_x"])
    assert result.velocity_y == pytest.approx(0.5e-6, 1e-6)
    assert result.angular_velocity_x == pytest.approx(0.25, 1e-6)
    study = gambol.write({"model": "near_wall", "parameters": parameters, "time": 1}, "bad.yaml")
    assert "applied_force depends on a velocity" in gambol.refusal("run", study)


def test_gravity_and_the_flow_may_be_driven(wall):
    parameters = {"gravity": [0, {"formula": "2 * time"}, 0], "shear_rate_x": {"formula": "time^2"}}
    result = wall(FLOATING | parameters | {"density": 2000, "initial_gap": 1}, [1], ["position"])
    assert result.position_x == pytest.approx(1 / 3, 1e-4)
    assert result.position_y == pytest.approx(2 / 9 * 1000 * RADIUS**2 / VISCOSITY, 1e-4)


@pytest.mark.parametrize(
    ("load", "size", "limit"), [("force_x", 1e-15, 0.0008), ("torque_y", 1e-20, 0.045)]
)
def test_a_driven_sine_warns_of_unsteady_drag_where_the_built_in_one_does(wall, load, size, limit):
    frequency = limit * VISCOSITY / 1000 / RADIUS**2
    parameters = FAR | {f"applied_{load}": {"formula": f"{size} * sin(2 * pi * f * time)"}}
    variables = {"f": [0.7 * frequency, 1.4 * frequency]}
    result = wall(parameters, [10 / frequency], ["gap"], variables=variables)
    assert result.warning.values.tolist() == [0, 1]


def test_a_magnet_in_a_tube_may_turn_about_the_axis_alone(gambol, wall):
    parameters = FLOATING | {"channel": "tube", "channel_width": 4 * RADIUS}
    parameters |= {"magnetic_moment_z": SPIN_DRAG, "magnetic_field_x": 1}
    study = gambol.write({"model": "near_wall", "parameters": parameters, "time": 1}, "bad.yaml")
    assert "magnetic_field_x would tilt the sphere" in gambol.refusal("run", study)
    across = parameters | {"initial_rotation_x": -np.pi / 2}
    result = wall(across, [1], ["rotation_xz", "wall_correction_twist"])
    assert result.rotation_xz == pytest.approx(np.tanh(1 / result.wall_correction_twist))


def test_magnets_in_one_pack_keep_their_own_bits(wall):
    def run(rate):
        field = [{"formula": "cos(rate * time)"}, 0, {"formula": "sin(rate * time)"}]
        parameters = {"radius": RADIUS, "magnetic_moment_x": SPIN_DRAG, "magnetic_field": field}
        return wall(parameters, [1], ["position_x", "rotation_xx"], variables={"rate": rate})

    together, alone = run([1, 5, 20, 40, 80]), run(20)
    for name in ("position_x", "rotation_xx", "steps"):
        assert np.array_equal(together[name].sel(rate=20), alone[name])


@pytest.mark.parametrize(
    ("key", "output", "drag"),
    [
        ("force_amplitude_x", "velocity_x", 6 * np.pi * 1e-3 * 1e-6),
        ("torque_amplitude_y", "angular_velocity_y", 8 * np.pi * 1e-3 * 1e-18),
    ],
)
def test_one_component_of_an_amplitude_may_be_driven_alone(gambol, key, output, drag):
    parameters = {"radius": 1e-6, "viscosity": 1e-3, "gravity_z": 0, "initial_gap": 1}
    parameters |= {key: {"formula": f"{1e-6 * drag} * time"}, "frequency": 2}
    study = {"model": "near_wall", "parameters": parameters, "time": 1, "outputs": [output]}
    result = gambol.solve(study)
    assert abs(result[output] - 1e-6 * result.time * np.sin(4 * np.pi * result.time)).max() < 1e-11
