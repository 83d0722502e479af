"""Solids that strike walls and each other."""

import meshio
import numpy as np
import pytest

from support import crossings
from support.meshes import lattice_tetrahedra
from support.program import assert_same_bits, outside_data
from support.solids import DENSITY, LAWS, WAVE_SPEED, E, job, solve, stepping, warnings

BAR = {"edges": [0.02, 0.02, 0.2], "resolution": 20, "poisson_ratio": 0, "self_contact": False}
ROUND_TRIP = 0.4 / WAVE_SPEED
UNCHECKED = "solver.verify=0"


@pytest.mark.full
def test_the_shipped_bar_stays_for_the_round_trip_of_a_wave(gambol):
    outputs = "outputs=[impact_duration_first, impact_restitution_first, force_z]"
    result = job(gambol, "bar", outputs, UNCHECKED)
    assert result.impact_duration_first == pytest.approx(0.4 / np.sqrt(200e9 / 7800), rel=0.015)
    assert 0.98 < result.impact_restitution_first <= 1
    plateau = result.force_z.sel(time=slice(2e-5, 6e-5))
    assert plateau.mean() == pytest.approx(1e-4 * np.sqrt(200e9 * 7800), rel=0.01)
    assert plateau.std() < 0.03 * plateau.mean()
    assert not warnings(result)


@pytest.mark.parametrize("method", ["explicit", pytest.param("bdf", marks=pytest.mark.full)])
def test_that_holds_under_either_law_at_any_speed(gambol, method):
    parameters = BAR | {"law": LAWS, "initial_velocity_z": [-5, -1e-5]}
    outputs = ["impact_duration_first", "impact_count"]
    result = solve(gambol, parameters, 1.5 * ROUND_TRIP, outputs, **stepping(method))
    assert result.impact_duration_first.values == pytest.approx(ROUND_TRIP, rel=0.05)
    assert (result.impact_count == 1).all()


def test_the_blow_of_a_driven_body_is_that_of_a_wall(gambol):
    ram = {"edges": [0.05, 0.05, 0.2], "resolution": 2, "initial_position": [0.001, 0.002, -0.1]}
    scene = {
        "bodies": {"bar": BAR | {"initial_gap": 1e-4}, "ram": ram},
        "regions": {"all": {"body": "ram", "velocity_z": 1}},
    }
    driven = solve(gambol, {}, ROUND_TRIP, ["reaction_force_z_max"], scene)
    landing = BAR | {"initial_gap": 1e-4, "initial_velocity_z": -1}
    wall = solve(gambol, landing, ROUND_TRIP, ["force_z_max"])
    assert driven.reaction_force_z_max == pytest.approx(wall.force_z_max, rel=0.02)


@pytest.mark.full
def test_the_shipped_ball_follows_hertz_at_any_speed(gambol):
    result = job(gambol, "hertz", UNCHECKED)
    assert result.force_z_max.values == pytest.approx(result.hertz_force.values, rel=0.05)
    assert result.impact_duration_first.values == pytest.approx(
        result.hertz_duration.values, rel=0.05
    )


def test_the_gap_at_the_start_does_not_change_the_peak_force(gambol):
    parameters = {"shape": "sphere", "resolution": 2, "initial_velocity_z": -20}
    parameters |= {"initial_gap": [1e-9, 1e-6, 1e-3]}
    peaks = solve(gambol, parameters, 4e-4, ["force_z_max"]).force_z_max.values
    assert peaks == pytest.approx(peaks[-1], rel=0.01)


@pytest.mark.parametrize("law", ["impulse", pytest.param("barrier", marks=pytest.mark.full)])
def test_equal_bars_exchange_their_velocities(gambol, law):
    bodies = {
        "struck": {"initial_position": [0, 0, 0]},
        "striker": {"initial_position": [0, 0, 0.2001], "initial_velocity_z": -2},
    }
    outputs = ["struck_velocity_z", "velocity_z", "kinetic_energy", "elastic_energy"]
    time = {"range": [0, 2 * ROUND_TRIP], "count": 7}
    result = solve(gambol, BAR | {"law": law}, time, outputs, {"bodies": bodies}, frames=True)
    assert result.struck_velocity_z[-1] == pytest.approx(-2, rel=0.03)
    assert result.velocity_z.values == pytest.approx(-1, rel=1e-12)
    energy = result.kinetic_energy + result.elastic_energy
    assert energy.max() < 1.001 * energy[0]
    assert crossings.worst(result) == 0


@pytest.mark.full
def test_the_explicit_step_is_stable_on_an_irregular_mesh_of_any_material(gambol):
    parameters = {"mesh": str(outside_data("meshes/hollow_sphere_41.msh")), "mesh_scale": 0.01}
    parameters |= {"poisson_ratio": [-0.9, 0, 0.49], "initial_velocity_z": -0.1 * WAVE_SPEED}
    result = solve(gambol, parameters, 1.5e-4, ["kinetic_energy", "elastic_energy"])
    energy = result.kinetic_energy + result.elastic_energy
    assert (energy.diff("time") < 2e-3 * energy[:, 0]).all()
    assert (energy[:, -1] > 0.8 * energy[:, 0]).all()


def test_and_while_rubber_swings_through_large_strains(gambol):
    parameters = {"resolution": 2, "young_modulus": 3e6, "poisson_ratio": [0.3, 0.499]}
    parameters |= {"initial_velocity_gradient": [[600, 0, 0], [300, -300, 0], [0, 0, -300]]}
    outputs, time = ["kinetic_energy", "elastic_energy"], {"range": [0, 0.02], "count": 21}
    result = solve(gambol, parameters | {"self_contact": False}, time, outputs, {})
    assert (result.elastic_energy.max("time") > 0.1 * 1e6 * 0.1**3).all()
    energy = result.kinetic_energy + result.elastic_energy
    assert (abs(energy / energy.isel(time=0) - 1) < 0.06).all()


def test_a_block_holds_or_slides_on_a_slope_as_coulomb_has_it(gambol):
    slope, end = np.radians(25), 0.05
    parameters = {"edges": [0.1, 0.1, 0.05], "resolution": 2, "young_modulus": 5e6}
    parameters |= {"gravity": [9.81 * np.sin(slope), 0, -9.81 * np.cos(slope)], "viscosity": 400}
    parameters |= {"static_friction": [0.3, 0.6]}
    speeds = solve(gambol, parameters, [end], ["velocity_x"]).velocity_x.values[:, 0]
    assert speeds[0] == pytest.approx(9.81 * end * (np.sin(slope) - 0.3 * np.cos(slope)), rel=0.01)
    assert abs(speeds[1]) < 1e-5


def test_a_plastic_bar_presses_with_the_force_of_its_two_waves(gambol):
    """The tangent modulus is a quarter of E, so the plastic wave has half the elastic speed."""
    yield_stress, hardening = 1e-3 * E, E / 3
    limit, plastic_speed = 1e-3 * WAVE_SPEED, WAVE_SPEED / 2
    parameters = BAR | {"edges": [0.008, 0.008, 0.2], "resolution": 40}
    parameters |= {"yield_stress": yield_stress, "hardening": hardening}
    parameters |= {"initial_velocity_z": [-3 * limit, -0.3 * limit]}
    time = {"range": [0.2 * ROUND_TRIP, 0.5 * ROUND_TRIP], "count": 2}
    result = solve(gambol, parameters, time, ["force_z_mean", "peak_plastic_strain_final"])
    expected = [yield_stress + DENSITY * plastic_speed * 2 * limit, 0.3 * yield_stress]
    assert (result.force_z_mean / 0.008**2).values == pytest.approx(expected, rel=0.03)
    assert result.peak_plastic_strain_final[1] == 0


@pytest.mark.parametrize(
    "changes",
    [
        ("parameters.resolution=4", "variables.speed=[0.3, 1, 5, 15, 50]"),
        pytest.param((), marks=pytest.mark.full),
    ],
)
def test_restitution_falls_with_speed_once_the_rod_yields(gambol, changes):
    result = job(gambol, "dent", "frames=false", UNCHECKED, *changes)
    restitution = result.impact_restitution_first.values
    yields = result.peak_plastic_strain_final.values > 0
    assert not yields[:2].any() and yields[-3:].all()
    assert restitution[~yields] == pytest.approx(restitution[0], abs=0.01)
    assert (np.diff(restitution[yields]) < 0).all()
    assert restitution[-1] < 0.3 < 0.85 < restitution[0]


BRITTLE = {"yield_stress": 5e6, "hardening": E / 5, "tensile_strength": 4e6, "viscosity": 50}
BRITTLE |= {"initial_velocity": [3, 0, -15], "initial_rotation": [0.02, 0.01, 0]}
BRITTLE |= {"static_friction": 0.3, "dynamic_friction": 0.3, "edges": [0.02, 0.02, 0.02]}
FINALS = ["position_z_final", "plastic_work_final", "broken_count"]


@pytest.mark.parametrize("method", ["explicit", pytest.param("bdf", marks=pytest.mark.full)])
def test_neither_outputs_nor_their_times_alter_the_motion(gambol, method):
    parameters, keys = BRITTLE | {"resolution": 2}, stepping(method)
    few = solve(gambol, parameters, [0, 4e-5], FINALS, **keys)
    more = ["kinetic_energy_mean", "force_z_max", "stress", "reaction_force", "impact_time", "gap"]
    more += ["peak_von_mises_stress_max"]
    many = solve(gambol, parameters, 4e-5, FINALS + more, frames=True, **keys)
    assert few.broken_count > 0 and few.plastic_work_final > 0
    for name in ["steps", "warning", *FINALS]:
        assert few[name] == many[name], name


@pytest.mark.parametrize("method", ["explicit", pytest.param("bdf", marks=pytest.mark.full)])
def test_threads_give_the_same_bits(gambol, method):
    parameters = BRITTLE | {"resolution": 4, "tensile_strength": 2e6}
    outputs = [*FINALS, "kinetic_energy", "elastic_energy", "force", "peak_principal_stress"]
    time, keys = {"range": [0, 8e-6], "count": 3}, {"frames": True} | stepping(method)
    one, three = (solve(gambol, parameters, time, outputs, threads=n, **keys) for n in (1, 3))
    assert one.broken_count > 0
    assert_same_bits(one, three)


def test_so_do_long_implicit_steps(gambol):
    parameters = {"resolution": 4, "poisson_ratio": 0.4995, "yield_stress": 1e-3 * E}
    regions = {
        "base": {"group": "bottom", "fixed": True},
        "lid": {"group": "top", "velocity_x": 2e-5},
    }
    arguments = (parameters, [10], ["lid_reaction_force", "plastic_work"], {"regions": regions})
    one, three = (solve(gambol, *arguments, threads=count) for count in (1, 3))
    assert one.plastic_work > 0
    assert_same_bits(one, three)


CORNER_DROP = {"edges": [0.04] * 3, "initial_velocity_z": -10, "self_contact": False}
CORNER_DROP |= {"initial_rotation": [0.6755, -0.6755, 0]}  # The diagonal stands upright.


@pytest.mark.full
def test_a_box_that_lands_on_a_corner_has_the_force_of_a_far_finer_mesh(gambol):
    """That holds for a mesh from a file too, unless its cells are to be left alone."""
    grid = np.array(list(np.ndindex(7, 7, 7)), float)
    cells = [("tetra", lattice_tetrahedra(grid, 7))]
    meshio.write_points_cells(gambol.folder / "box.vtk", grid * 0.04 / 6, cells)
    from_file = {key: value for key, value in CORNER_DROP.items() if key != "edges"}
    from_file |= {"mesh": "box.vtk", "refine_contact": [False, True]}
    focus = {"resolution": 4, "focus": [-0.02] * 3, "focus_radius": 1.2e-3}
    fitted, fine, (left, cut) = (
        solve(gambol, parameters, 3.5e-4, ["force_z_max"]).force_z_max.values.tolist()
        for parameters in (CORNER_DROP, CORNER_DROP | focus, from_file)
    )
    assert [fitted, cut] == pytest.approx([fine, fine], rel=0.05)
    assert left != pytest.approx(fine, rel=0.05)


def test_only_a_corner_or_an_edge_that_lands_gets_smaller_cells(gambol):
    def count_nodes(**changes):
        return solve(gambol, CORNER_DROP | changes, [1e-7], ["gap"], frames=True).sizes["node"]

    flat = count_nodes(initial_rotation=[0, 0, 0])
    assert count_nodes(initial_velocity_z=1) == count_nodes(initial_gap=1) == flat
    assert min(count_nodes(), count_nodes(initial_rotation=[0.7, 0, 0])) > 1.2 * flat


STRUCK_BARS = {
    "lands": ({"initial_velocity_z": -2}, None),
    "is a cube": ({"initial_velocity_z": -2, "edges": [3, 3, 3]}, None),
    "is pushed": ({}, {"regions": {"end": {"group": "bottom", "velocity_z": 2}}}),
    "is pressed": ({}, {"regions": {"end": {"group": "top", "pressure": 2 * E / WAVE_SPEED}}}),
}


@pytest.mark.parametrize("how", STRUCK_BARS)
def test_the_peak_stress_behind_a_front_is_that_of_the_wave(gambol, how):
    """The mesh's ringing would add 35 to 85%. The time ends before a held end doubles the wave."""
    parameters, scene = STRUCK_BARS[how]
    parameters = {"edges": [0.02, 0.02, 0.2], "poisson_ratio": 0} | parameters
    time = 1.8 * parameters["edges"][2] / WAVE_SPEED
    result = solve(gambol, parameters, time, ["peak_von_mises_stress_max"], scene)
    bound = 0.15 if how == "is pressed" else 0.1
    assert result.peak_von_mises_stress_max == pytest.approx(2 * E / WAVE_SPEED, rel=bound)


def test_reading_stresses_changes_neither_the_motion_nor_another_reading(gambol):
    parameters = BAR | {"initial_velocity_z": -2, "resolution": 8, "yield_stress": 2e6}
    motion, peak = ["velocity_z", "plastic_work"], ["peak_von_mises_stress"]
    times = [0.3 * ROUND_TRIP, ROUND_TRIP]
    plain = solve(gambol, parameters, times, motion)
    read = solve(gambol, parameters, times, motion + peak)
    assert plain[motion].equals(read[motion])
    filmed = solve(gambol, parameters, times, motion, frames=True)
    assert np.array_equal(filmed.node_von_mises_stress.max("node"), read.peak_von_mises_stress)
