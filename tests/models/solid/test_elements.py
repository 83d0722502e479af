"""The elements and their material, against closed forms and the other models."""

import numpy as np
import pytest
from scipy.io import mmread
from scipy.spatial.transform import Rotation

from support.meshes import lattice_tetrahedra
from support.program import ROOT
from support.solids import (
    DENSITY,
    MATERIAL,
    METHODS,
    NU,
    WAVE_SPEED,
    E,
    drive_one_element,
    hooke,
    solve,
    stepping,
    tensor,
    warnings,
    write_mesh,
)

SHEAR_MODULUS, BULK_MODULUS = E / (2 + 2 * NU), E / (3 - 6 * NU)


@pytest.mark.parametrize("method", METHODS)
def test_a_spinning_bar_feels_the_centrifugal_stress_alone(gambol, method):
    """In a steady spin the mean stress is omega^2 times the second moment of mass, per volume."""
    length, width, spin = 0.2, 0.04, 1000
    axis = np.array([2, -1, 2]) / 3
    turn = Rotation.from_rotvec(np.arccos(axis[2]) * np.array([1, 2, 0]) / np.sqrt(5))
    parameters = {"edges": [length, width, width / 2], "resolution": 4}
    parameters |= {"poisson_ratio": 0, "viscosity": 4e3, "initial_rotation": list(turn.as_rotvec())}
    parameters |= {"initial_angular_velocity": list(spin * axis), "self_contact": False}
    times = list(np.linspace(1, 2, 8) * 2 * np.pi / spin)
    outputs = ["stress", "peak_von_mises_stress", "angular_momentum"]
    result = solve(gambol, parameters, [0, *times], outputs, {}, frames=True, **stepping(method))
    at_the_middle = DENSITY * spin**2 * length**2 / 8
    assert result.peak_von_mises_stress[0] < 1e-9 * at_the_middle
    assert result.peak_von_mises_stress[1:].values == pytest.approx(at_the_middle, rel=0.03)
    across = result.node_position.values @ (np.eye(3) - np.outer(axis, axis))
    moments = np.einsum("tn,tni,tnj->tij", result.node_mass.values, across, across)
    expected = spin**2 * moments / (length * width**2 / 2)
    assert abs(tensor(result, "stress") - expected)[1:].max() < 0.01 * at_the_middle
    momentum = result.angular_momentum_z.values
    assert momentum == pytest.approx(momentum[0], rel=1e-6 if method == "explicit" else 1e-3)


STATICS = {
    "cantilever": (
        {"edges": [0.06, 0.02, 0.02], "resolution": 4},
        {
            "root": {"group": "left", "fixed": True},
            "tip": {"group": "right", "force": [0.3, 0.1, 0.02]},
            "gauge": {"near": [-0.015, 0, 0]},
        },
    ),
    "vessel": (
        {"shape": "hollow_sphere", "radius": 0.02, "inner_radius": 0.012, "resolution": 4},
        {
            "inside": {"group": "inner", "pressure": 1e4},
            "foot": {"group": "outer", "box_z1": -0.01, "fixed": True},
            "gauge": {"near": [0, 0, 0.016]},
        },
    ),
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["cantilever", pytest.param("vessel", marks=pytest.mark.full)])
def test_small_loads_settle_where_elastostatic_has_them(gambol, name, method):
    parameters, regions = STATICS[name]
    outputs, scene = (
        ["reaction_force", "elastic_energy", "gauge_von_mises_stress"],
        {"regions": regions},
    )
    study = {"model": "elastostatic", "parameters": MATERIAL | parameters, "scene": scene}
    study |= {"time": [1], "outputs": outputs, "frames": True, "solver": {"verify": 0}}
    static = gambol.solve(study).isel(time=0)
    damping = {"drag_rate": 1.4e4} if method == "explicit" else {"viscosity": 2e5}
    result = solve(
        gambol, parameters | damping, [0, 2.5e-3], outputs, scene, frames=True, **stepping(method)
    )
    expected = static.node_displacement.values
    moved = result.node_position.diff("time").values[0, : len(expected)]
    assert abs(moved - expected).max() < 1e-3 * abs(expected).max()
    end = result.isel(time=-1)
    assert end.elastic_energy == pytest.approx(static.elastic_energy, rel=1e-3)
    assert end.reaction_force_z == pytest.approx(static.reaction_force_z, rel=1e-3, abs=1e-4)
    # The gauge lies inside, since only elastostatic imposes the normal stress on the surface.
    assert end.gauge_von_mises_stress == pytest.approx(static.gauge_von_mises_stress, rel=1e-3)


def test_a_vessel_has_lame_s_peak_stress_on_the_default_mesh(gambol):
    parameters = {"shape": "hollow_sphere", "radius": 0.02, "inner_radius": 0.01, "viscosity": 2e5}
    scene = {"regions": {"inside": {"group": "inner", "pressure": 1e4}}}
    result = solve(gambol, parameters, [2.5e-3], ["peak_von_mises_stress"], scene)
    assert result.peak_von_mises_stress[0] == pytest.approx(1.5e4 * 8 / 7, rel=0.05)


def shear(amount):
    return np.array([[0, amount, 0], [amount, 0, 0], [0, 0, 0]])


STRETCH = np.diag([2.0, -1, -1]) * 1e-4
PATHS = {
    "cycle": [np.diag([amount, 0, 0]) * 1e-4 for amount in (3, -3, 0)],
    "tension_then_shear": [STRETCH, STRETCH + shear(3e-4), shear(-1e-4)],
    "random": [(a + a.T) * 1e-4 for a in np.random.default_rng(1).normal(size=(3, 3, 3))],
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("path", PATHS)
def test_one_element_follows_the_material_model(gambol, path, method):
    strains, times = [np.zeros((3, 3)), *PATHS[path]], np.arange(4) * 0.3
    law = {"yield_stress": 1e-4 * E, "hardening": [0, E / 10]}
    names = "time,strain_xx,strain_xy,strain_xz,strain_yy,strain_yz,strain_zz"
    rows = np.c_[times, [strain[np.triu_indices(3)] for strain in strains]]
    np.savetxt(gambol.folder / "history.csv", rows, "%.17g", ",", header=names, comments="")
    point = {"dimension": 3, "history": "history.csv", "young_modulus": E, "poisson_ratio": NU}
    time, outputs = {"range": [0, 0.9], "count": 31}, ["stress", "equivalent_plastic_strain"]
    expected = gambol.solve(
        {"model": "material", "parameters": point | law, "time": time, "outputs": outputs}
    )
    outputs = ["stress", "peak_plastic_strain"]
    result = drive_one_element(
        gambol, times, np.eye(3) + strains, law, time, outputs, **stepping(method)
    )
    assert abs(tensor(result, "stress") - tensor(expected, "stress")).max() < 5e-3 * 1e-4 * E
    assert expected.equivalent_plastic_strain[:, -1].min() > 2e-4
    assert abs(result.peak_plastic_strain - expected.equivalent_plastic_strain).max() < 1e-6


def test_large_strains_follow_the_neo_hookean_law_however_they_are_turned(gambol):
    stretch = np.array([[2.5, 0.3, 0], [0.3, 0.6, 0.05], [0, 0.05, 0.8]])
    turns = Rotation.from_rotvec(np.outer(np.linspace(0, 3, 7), [0.6, 0, 0.8])).as_matrix()
    times, deformations = list(np.arange(8.0)), [np.eye(3), *(turns @ stretch)]
    result = drive_one_element(
        gambol, times, deformations, {}, times[1:], ["stress"], **stepping("bdf")
    )
    volume = np.linalg.det(stretch)
    b = turns @ stretch @ stretch @ turns.swapaxes(1, 2)
    mean = BULK_MODULUS / 2 * (volume - 1 / volume) * np.eye(3)
    expected = SHEAR_MODULUS * volume ** (-5 / 3) * (b - np.trace(b[0]) / 3 * np.eye(3)) + mean
    assert abs(tensor(result, "stress") - expected).max() < 1e-9 * E
    assert not warnings(result)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("end", [-2, 2])
def test_true_stress_follows_the_logarithmic_strain(gambol, end, method):
    times = np.linspace(0, 0.5, 101)
    stretches = [np.diag(np.exp(2 * t * end * np.array([1, -0.5, -0.5]))) for t in times]
    law = {"yield_stress": 1e7, "hardening": 5e6}
    outputs = ["stress", "peak_plastic_strain", "plastic_work", "volume"]
    result = drive_one_element(gambol, times, stretches, law, [0.5], outputs, **stepping(method))
    result, strain = result.isel(time=0), 2 - 2e7 / (3 * SHEAR_MODULUS)
    stress = np.sign(end) * (1e7 + 5e6 * strain) * np.diag([2, -1, -1]) / 3
    assert tensor(result, "stress") == pytest.approx(stress, abs=5e4)
    assert result.peak_plastic_strain == pytest.approx(strain, rel=5e-3)
    assert result.plastic_work / result.volume == pytest.approx(
        strain * (1e7 + 2.5e6 * strain), rel=7e-3
    )
    assert not warnings(result)


def test_a_thick_sphere_flows_at_its_limit_pressure_without_locking(gambol):
    limit = 2 * 1e-3 * E * np.log(2)
    parameters = {"shape": "hollow_sphere", "resolution": 2, "yield_stress": 1e-3 * E}
    parameters |= {"self_contact": False, "drag_rate": 4e4}
    scene = {"regions": {"cavity": {"group": "inner", "pressure": {"formula": "load"}}}}
    variables = {"load": [0.95 * limit, 1.03 * limit]}
    result = solve(gambol, parameters, [8e-4, 1e-3], ["plastic_work"], scene, variables=variables)
    below, above = (result.plastic_work[:, 1] / result.plastic_work[:, 0]).values
    assert below == pytest.approx(1, abs=1e-3) and above > 1.15


def test_the_pressure_stays_smooth_in_a_cube_that_barrels(gambol):
    """Its free sides are stretched round its middle, at about the flow stress."""
    parameters = {"edges": [0.02] * 3, "resolution": 4, "yield_stress": 1e7, "self_contact": False}
    regions = {
        "lid": {"group": "top", "velocity_z": -3},
        "base": {"group": "bottom", "fixed": True},
    }
    outputs = ["peak_principal_stress", "peak_von_mises_stress"]
    result = solve(gambol, parameters, [2e-3], outputs, {"regions": regions})
    assert result.peak_von_mises_stress == pytest.approx(1e7, rel=0.01)
    assert result.peak_principal_stress < 1.2e7


@pytest.mark.parametrize("method", METHODS)
def test_an_element_that_is_turned_inside_out_fails_its_case(gambol, method):
    mirror = [np.eye(3), np.diag([1, 1, -1])]
    limits = {"solver": {"max_steps": 3000, "method": method, "verify": 0}, "code": 3}
    result = drive_one_element(gambol, [0, 0.01], mirror, {}, 0.01, ["volume"], **limits)
    assert result.status != 0
    assert result.time_reached <= 0.005


@pytest.mark.parametrize("method", METHODS)
def test_viscosity_damps_a_bar_as_kelvin_and_voigt_have_it(gambol, method):
    length, viscosity = 0.2, 2000
    parameters = {"edges": [length, 0.05, 0.05], "resolution": 8, "poisson_ratio": 0}
    parameters |= {"viscosity": viscosity, "initial_velocity_gradient_xx": 1, "self_contact": False}
    period = 2 * length / WAVE_SPEED
    outputs = ["kinetic_energy", "elastic_energy"]
    result = solve(gambol, parameters, [3 * period, 6 * period], outputs, {}, **stepping(method))
    energy = (result.kinetic_energy + result.elastic_energy).values
    rate = np.log(energy[0] / energy[1]) / (3 * period)
    assert rate == pytest.approx(viscosity / (E / 2) * (2 * np.pi / period) ** 2, rel=0.03)


@pytest.mark.parametrize("method", METHODS)
def test_a_soft_body_under_strong_drag_coasts_its_speed_over_the_rate(gambol, method):
    parameters = {"resolution": 2, "young_modulus": 1e4, "drag_rate": 100, "initial_velocity_x": 1}
    result = solve(gambol, parameters, [0.2], ["position_x"], {}, **stepping(method))
    assert result.position_x.values == pytest.approx(0.01, rel=0.02)


def test_a_slow_press_takes_few_steps_and_bends_a_beam_to_its_limit(gambol):
    """Both ends are clamped, so it has the stiffness 12 E I / L^3 and then two plastic hinges."""
    parameters = {"edges": [0.1, 0.005, 0.005], "yield_stress": 1e-3 * E, "poisson_ratio": 0}
    regions = {
        "root": {"group": "left", "fixed": True},
        "tip": {"group": "right", "velocity_z": 1e-4},
    }
    result = solve(gambol, parameters, [1, 15], ["tip_reaction_force_z"], {"regions": regions})
    elastic, limit = result.tip_reaction_force_z.values
    assert elastic == pytest.approx(E * 0.005**4 / 0.1**3 * 1e-4, rel=0.02)
    assert 1 < limit / (2 * 1e-3 * E * 0.005**3 / 4 / 0.1) < 1.25
    assert result.steps < 300


def test_the_exported_matrices_hold_the_energy_of_a_quadratic_field(gambol):
    """The strain is linear, and the box is centred on the origin."""
    edges, slopes = np.array([0.1, 0.2, 0.3]), np.random.default_rng(0).normal(size=(3, 3, 3))
    slopes += slopes.swapaxes(1, 2)
    parameters = {"edges": edges.tolist(), "resolution": 2, "viscosity": SHEAR_MODULUS / 100}
    x = solve(gambol, parameters, [0], ["volume"], {}, frames=True).node_position.values[0]
    gambol("export", "study.yaml", "--matrices", "out")
    mass, damping, stiffness = (
        mmread(gambol.folder / f"out/{name}.mtx") for name in ("mass", "damping", "stiffness")
    )
    u = np.einsum("ijk,nj,nk->ni", slopes, x, x).ravel() / 2
    strains = (slopes + slopes.swapaxes(0, 1)).T / 2
    moments = edges.prod() * edges**2 / 12
    assert u @ stiffness @ u == pytest.approx(
        np.einsum("k,kij,kij", moments, hooke(strains), strains)
    )
    assert u @ damping @ u == pytest.approx(u @ stiffness @ u / 100)
    assert mass.sum() == pytest.approx(3 * DENSITY * edges.prod())


@pytest.mark.parametrize("ratio", [-0.9, 0.3, 0.4999])
def test_the_explicit_step_is_just_short_of_the_stable_one(gambol, ratio):
    points = np.random.default_rng(2).uniform(-0.25, 0.25, (27, 3)) + list(np.ndindex(3, 3, 3))
    cells = lattice_tetrahedra(np.array(list(np.ndindex(3, 3, 3)), float), 3)
    parameters = write_mesh(gambol, points, cells) | {"poisson_ratio": ratio}
    steps = int(solve(gambol, parameters, [0.01], ["volume"], {}).steps)
    gambol("export", "study.yaml", "--matrices", "out")
    mass, stiffness = (mmread(gambol.folder / f"out/{name}.mtx") for name in ("mass", "stiffness"))
    root = np.sqrt(mass.diagonal())
    fastest = np.sqrt(np.linalg.eigvalsh(stiffness.toarray() / np.outer(root, root))[-1])
    assert 0.88 < 0.01 / steps * fastest / 2 < 0.95


@pytest.mark.parametrize(
    ("parameters", "regions", "message"),
    [
        ({"poisson_ratio": 0.5}, {}, "poisson_ratio may be 0.49999 at most"),
        ({"separation_threshold": 1, "tensile_strength": 1}, {}, "not both"),
        ({"shape": "hollow_sphere", "inner_radius": 1}, {}, "inner_radius must be less"),
        ({"mesh": str(ROOT / "jobs/rigid/groove.obj")}, {}, "has no tetrahedra"),
        ({"resolution": 1000}, {}, "lower the resolution"),
        ({}, {"spot": {"near": [0, 0, 1], "pressure": 1}}, "holds no whole triangle"),
        ({}, {"skin": {"group": "top", "density": 1}}, "holds no whole cell"),
        ({}, {"all": {"poisson_ratio": 0.5}}, "region 'all': poisson_ratio may be"),
        ({}, {"all": {"hardening": 1}}, "has a hardening, but no yield_stress"),
        (
            {},
            {"lid": {"group": "top", "displacement_z": 1e-3}},
            "write velocity_z: V, with V = 0.001 /",
        ),
        (
            {},
            {
                "lid": {"group": "top", "velocity_x": 1},
                "side": {"group": "left", "displacement_x": 0},
            },
            "is moved along x by region 'lid'",
        ),
    ],
)
def test_refusals(gambol, parameters, regions, message):
    study = {"model": "solid", "parameters": parameters, "scene": {"regions": regions}, "time": 1}
    assert message in gambol.refusal("run", gambol.write(study))


@pytest.mark.full
def test_a_thick_rubber_shell_inflates_as_green_and_zerna_have_it(gambol):
    """The radius of the cavity grows by the factor a, and the outer one by b."""
    a = 1.3
    b = (1 + (a**3 - 1) / 8) ** (1 / 3)
    pressure = 1e6 * (2 / b + 1 / (2 * b**4) - 2 / a - 1 / (2 * a**4))
    parameters = {"shape": "hollow_sphere", "young_modulus": 3e6, "poisson_ratio": 0.4999}
    parameters |= {"viscosity": 1e4, "density": 1000}
    regions = {"cavity": {"group": "inner", "pressure": pressure}, "pole": {"near": [0, 0, 0.05]}}
    result = solve(gambol, parameters, [0.5], ["pole_displacement_z"], {"regions": regions})
    assert result.pole_displacement_z == pytest.approx(0.05 * (b - 1), rel=0.02)
