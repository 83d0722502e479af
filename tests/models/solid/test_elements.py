"""The elements and their material, against closed forms and the other models."""

import meshio
import numpy as np
import pytest
from scipy.io import mmread
from scipy.linalg import logm
from scipy.spatial.transform import Rotation

from support.program import ROOT
from support.solids import (
    DENSITY,
    LAWS,
    MATERIAL,
    NU,
    WAVE_SPEED,
    E,
    gradients,
    hooke,
    solve,
    tensor,
    warnings,
)

CORNERS = np.array([[0, 0, 0], [1, 0.1, 0], [0.2, 0.9, 0.1], [0.1, 0.3, 1.2]])
SHEAR_MODULUS = E / (2 + 2 * NU)


def write_mesh(gambol, points, cells):
    meshio.write_points_cells(gambol.folder / "body.vtk", points, [("tetra", cells)], binary=False)
    return {"mesh": "body.vtk"}


def drive_one_element(gambol, times, deformations, parameters, time, outputs, **keys):
    """Each corner follows a path, through the deformation gradients at those times."""
    regions = {}
    for k, corner in enumerate(CORNERS):
        rows = np.c_[times, (np.array(deformations) - np.eye(3)) @ corner]
        np.savetxt(gambol.folder / f"{k}.csv", rows, "%.17g", ",", header="time,x,y,z", comments="")
        regions[f"corner_{k}"] = {"near": corner.tolist(), "path": f"{k}.csv"}
    parameters = parameters | write_mesh(gambol, CORNERS, [[0, 1, 2, 3]])
    return solve(gambol, parameters, time, outputs, {"regions": regions}, **keys)


@pytest.mark.parametrize("law", LAWS)
def test_a_spinning_bar_feels_the_centrifugal_stress_alone(gambol, law):
    """In a steady spin the mean stress is omega^2 times the second moment of mass, per volume."""
    length, width, spin = 0.2, 0.02, 400
    axis = np.array([2, -1, 2]) / 3
    turn = Rotation.from_rotvec(np.arccos(axis[2]) * np.array([1, 2, 0]) / np.sqrt(5))
    parameters = {"edges": [length, width, width / 2], "resolution": 10, "law": law}
    parameters |= {"poisson_ratio": 0, "viscosity": 2e3, "initial_rotation": list(turn.as_rotvec())}
    parameters |= {"initial_angular_velocity": list(spin * axis), "self_contact": False}
    times = list(np.linspace(1, 2, 8) * 2 * np.pi / spin)
    outputs = ["stress", "peak_von_mises_stress", "angular_momentum"]
    result = solve(gambol, parameters, [0, *times], outputs, {}, frames=True)
    at_the_middle = DENSITY * spin**2 * length**2 / 8
    assert result.peak_von_mises_stress[0] < 1e-9 * at_the_middle
    assert result.peak_von_mises_stress[1:].values == pytest.approx(at_the_middle, rel=0.03)
    across = result.node_position.values @ (np.eye(3) - np.outer(axis, axis))
    moments = np.einsum("tn,tni,tnj->tij", result.node_mass.values, across, across)
    expected = spin**2 * moments / (length * width**2 / 2)
    assert abs(tensor(result, "stress") - expected)[1:].max() < 0.01 * at_the_middle
    momentum = result.angular_momentum_z.values
    assert momentum == pytest.approx(momentum[0], rel=1e-6 if law == "impulse" else 1e-3)


STATICS = {
    "cantilever": (
        {"edges": [0.06, 0.02, 0.02], "resolution": 6, "gravity": [0, 0, -9.81]},
        {
            "root": {"group": "left", "fixed": True},
            "tip": {"group": "right", "force": [0.3, 0.1, 0]},
        },
    ),
    "vessel": (
        {"shape": "hollow_sphere", "radius": 0.02, "inner_radius": 0.012, "resolution": 2},
        {
            "inside": {"group": "inner", "pressure": 1e4},
            "foot": {"group": "outer", "box_z1": -0.01, "fixed": True},
        },
    ),
}


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("name", STATICS)
def test_small_loads_settle_where_elastostatic_has_them(gambol, name, law):
    parameters, regions = STATICS[name]
    outputs, scene = ["reaction_force", "peak_von_mises_stress"], {"regions": regions}
    study = {"model": "elastostatic", "parameters": MATERIAL | parameters, "scene": scene}
    static = gambol.solve(
        study | {"time": [1], "outputs": [*outputs, "elastic_energy"], "frames": True}
    ).isel(time=0)
    damping = {"drag_rate": 1.2e4} if law == "impulse" else {"viscosity": 2e5}
    parameters = parameters | damping | {"law": law}
    result = solve(gambol, parameters, [0, 3e-3], [*outputs, "elastic_energy"], scene, frames=True)
    expected = static.node_displacement.values
    moved = result.node_position.diff("time").values[0, : len(expected)]
    assert abs(moved - expected).max() < 1e-3 * abs(expected).max()
    end = result.isel(time=-1)
    assert end.elastic_energy == pytest.approx(static.elastic_energy, rel=1e-3)
    assert end.peak_von_mises_stress == pytest.approx(static.peak_von_mises_stress, rel=1e-3)
    assert end.reaction_force_z == pytest.approx(static.reaction_force_z, rel=1e-3, abs=1e-4)


def shear(amount):
    return np.array([[0, amount, 0], [amount, 0, 0], [0, 0, 0]])


STRETCH = np.diag([2.0, -1, -1]) * 1e-4
PATHS = {
    "cycle": [np.diag([amount, 0, 0]) * 1e-4 for amount in (3, -3, 0)],
    "tension_then_shear": [STRETCH, STRETCH + shear(3e-4), shear(-1e-4)],
    "random": [(a + a.T) * 1e-4 for a in np.random.default_rng(1).normal(size=(3, 3, 3))],
}


@pytest.mark.parametrize("path", PATHS)
def test_one_element_follows_the_material_model(gambol, path):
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
        gambol, times, np.eye(3) + strains, {"law": LAWS} | law, time, outputs
    )
    assert abs(tensor(result, "stress") - tensor(expected, "stress")).max() < 5e-3 * 1e-4 * E
    assert expected.equivalent_plastic_strain[:, -1].min() > 2e-4
    assert abs(result.peak_plastic_strain - expected.equivalent_plastic_strain).max() < 1e-6


def test_large_strains_follow_hencky_s_law_however_they_are_turned(gambol):
    stretch = np.array([[1.3, 0.1, 0], [0.1, 0.8, 0.05], [0, 0.05, 1.05]])
    turns = Rotation.from_rotvec(np.outer(np.linspace(0, 3, 7), [0.6, 0, 0.8])).as_matrix()
    times = list(np.arange(8.0))
    result = drive_one_element(
        gambol, times, [np.eye(3), *(turns @ stretch)], {"law": "barrier"}, times[1:], ["stress"]
    )
    expected = turns @ hooke(logm(stretch)) @ turns.swapaxes(1, 2) / np.linalg.det(stretch)
    assert abs(tensor(result, "stress") - expected).max() < 0.01 * abs(expected).max()
    assert not warnings(result)


def test_plastic_flow_keeps_the_volume_and_its_stress_at_large_strains(gambol):
    strains = np.linspace(0, 0.7, 71)
    stretches = [np.diag(np.exp(strain * np.array([-1, 0.5, 0.5]))) for strain in strains]
    parameters = {"law": "barrier", "yield_stress": 1e7}
    outputs = ["stress", "peak_plastic_strain", "plastic_work", "volume"]
    result = drive_one_element(gambol, strains, stretches, parameters, [0.3], outputs).isel(time=0)
    assert tensor(result, "stress") == pytest.approx(np.diag([-2, 1, 1]) * 1e7 / 3, abs=4e4)
    assert result.peak_plastic_strain == pytest.approx(0.3 - 1e7 / (3 * SHEAR_MODULUS), rel=2e-3)
    assert result.plastic_work / result.volume == pytest.approx(0.295e7, rel=5e-3)
    assert not warnings(result)
    beyond = drive_one_element(gambol, strains, stretches, parameters, [0.7], outputs)
    assert warnings(beyond) == {"large_strain"}


@pytest.mark.full
def test_a_thick_sphere_flows_at_its_limit_pressure_without_locking(gambol):
    limit = 2 * 1e-3 * E * np.log(2)
    parameters = {"shape": "hollow_sphere", "resolution": 4, "yield_stress": 1e-3 * E}
    parameters |= {"self_contact": False, "drag_rate": 4e4}
    scene = {"regions": {"cavity": {"group": "inner", "pressure": {"formula": "load"}}}}
    variables = {"load": [0.95 * limit, 1.05 * limit]}
    result = solve(gambol, parameters, [8e-4, 1e-3], ["plastic_work"], scene, variables=variables)
    below, above = (result.plastic_work[:, 1] / result.plastic_work[:, 0]).values
    assert below == pytest.approx(1, abs=1e-3) and above > 1.15


def test_an_element_that_is_turned_inside_out_fails_its_case(gambol):
    mirror = [np.eye(3), np.diag([1, 1, -1])]
    limits = {"solver": {"max_steps": 3000}, "code": 3}
    result = drive_one_element(gambol, [0, 0.01], mirror, {"law": LAWS}, 0.01, ["volume"], **limits)
    assert (result.status != 0).all()
    assert (result.time_reached <= 0.005).all()


def test_viscosity_damps_a_bar_as_kelvin_and_voigt_have_it(gambol):
    length, viscosity = 0.2, 2000
    parameters = {"edges": [length, 0.02, 0.02], "resolution": 16, "poisson_ratio": 0, "law": LAWS}
    parameters |= {"viscosity": viscosity, "initial_velocity_gradient_xx": 1, "self_contact": False}
    period = 2 * length / WAVE_SPEED
    outputs = ["kinetic_energy", "elastic_energy"]
    result = solve(gambol, parameters, [3 * period, 6 * period], outputs, {})
    energy = (result.kinetic_energy + result.elastic_energy).values
    rate = np.log(energy[:, 0] / energy[:, 1]) / (3 * period)
    assert rate == pytest.approx(viscosity / (E / 2) * (2 * np.pi / period) ** 2, rel=0.03)


def test_a_soft_body_under_strong_drag_coasts_its_speed_over_the_rate(gambol):
    parameters = {"resolution": 2, "young_modulus": 1e4, "law": LAWS}
    parameters |= {"drag_rate": 100, "initial_velocity_x": 1}
    result = solve(gambol, parameters, [0.2], ["position_x"], {})
    assert result.position_x.values == pytest.approx(0.01, rel=0.02)


def test_the_exported_matrices_are_those_of_linear_elements(gambol):
    path = ROOT / "jobs/solid/notched_bar.msh"
    parameters = {"mesh": str(path), "viscosity": SHEAR_MODULUS / 100}
    result = solve(gambol, parameters, [0], ["volume"], {}, frames=True)
    gambol("export", "study.yaml", "--matrices", "out")
    mass, damping, stiffness = (
        mmread(gambol.folder / f"out/{name}.mtx") for name in ("mass", "damping", "stiffness")
    )
    mesh = meshio.read(path)
    cells = mesh.cells_dict["tetra"]
    slopes, volumes = gradients(mesh.points, cells)
    gradient = np.einsum("cki,ckj->cij", np.sin(mesh.points[:, ::-1])[cells], slopes)
    strain = (gradient + gradient.swapaxes(1, 2)) / 2
    u = np.sin(result.node_position.values[0, :, ::-1]).ravel()
    assert u @ stiffness @ u == pytest.approx(
        np.einsum("c,cij,cij", volumes, hooke(strain), strain)
    )
    assert u @ damping @ u == pytest.approx(u @ stiffness @ u / 100)
    assert mass.sum() == pytest.approx(3 * DENSITY * volumes.sum())


@pytest.mark.parametrize(
    ("parameters", "regions", "message"),
    [
        ({"poisson_ratio": 0.495}, {}, "lock at a poisson_ratio above 0.49"),
        ({"separation_threshold": 1, "tensile_strength": 1}, {}, "not both"),
        ({"shape": "hollow_sphere", "inner_radius": 1}, {}, "inner_radius must be less"),
        ({"mesh": str(ROOT / "jobs/rigid/groove.obj")}, {}, "has no tetrahedra"),
        ({"resolution": 1000}, {}, "lower the resolution"),
        ({}, {"spot": {"near": [0, 0, 1], "pressure": 1}}, "holds no whole triangle"),
    ],
)
def test_refusals(gambol, parameters, regions, message):
    study = {"model": "solid", "parameters": parameters, "scene": {"regions": regions}, "time": 1}
    assert message in gambol.refusal("run", gambol.write(study))


def test_a_thin_beam_that_its_few_cells_make_too_stiff_is_warned_of(gambol):
    parameters = {"edges": [0.1, 0.01, 0.01], "resolution": 20, "gravity": [0, 0, -9.81]}
    scene = {"regions": {"root": {"group": "left", "fixed": True}}}
    study = {"model": "elastostatic", "parameters": MATERIAL | parameters, "scene": scene}
    static = gambol.solve(study | {"time": [1], "outputs": ["mesh_error"]})
    parameters |= {"law": "barrier", "viscosity": 1e7, "self_contact": False}
    result = solve(gambol, parameters, [0.1], ["mesh_error"], scene)
    assert result.mesh_error == pytest.approx(static.mesh_error, rel=0.02)
    assert warnings(result) == {"coarse_mesh"}


def test_a_nearly_incompressible_body_is_warned_of(gambol):
    result = solve(gambol, {"poisson_ratio": 0.47, "resolution": 2}, [0], ["volume"])
    assert warnings(result) == {"nearly_incompressible"}
