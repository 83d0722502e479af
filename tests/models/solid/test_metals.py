"""Kinematic and saturating hardening in elements, against closed forms and the material model."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support.metals import STEEL, loop_stress
from support.solids import METHODS, drive_one_element, solve, stepping, tensor

METAL = STEEL | {"density": 7800}
YIELD = STEEL["yield_stress"]
# A soft metal with strains so small that the two models' measures of them agree.
WEAK = {"yield_stress": 2e5, "saturation_stress": 1e5, "saturation_rate": 2e3}
WEAK |= {"kinematic_hardening": [0, 1e9], "kinematic_recovery": 8e3}


@pytest.mark.parametrize("method", METHODS)
def test_one_element_follows_the_material_model_on_a_turning_path(gambol, method):
    path = [(a + a.T) * 1e-4 for a in np.random.default_rng(1).normal(size=(3, 3, 3))]
    strains, times = np.array([np.zeros((3, 3)), *path]), np.arange(4) * 0.3
    names = "time,strain_xx,strain_xy,strain_xz,strain_yy,strain_yz,strain_zz"
    rows = np.c_[times, [strain[np.triu_indices(3)] for strain in strains]]
    np.savetxt(gambol.folder / "history.csv", rows, "%.17g", ",", header=names, comments="")
    point = {"dimension": 3, "history": "history.csv", "young_modulus": 2e9} | WEAK
    time, outputs = {"range": [0, 0.9], "count": 31}, ["stress", "equivalent_plastic_strain"]
    study = {"model": "material", "parameters": point, "time": time, "outputs": outputs}
    expected = gambol.solve(study)
    outputs = ["stress", "peak_plastic_strain"]
    result = drive_one_element(
        gambol, times, np.eye(3) + strains, WEAK, time, outputs, **stepping(method)
    )
    assert abs(tensor(result, "stress") - tensor(expected, "stress")).max() < 5e-3 * 2e5
    assert expected.equivalent_plastic_strain[:, -1].min() > 2e-4
    assert abs(result.peak_plastic_strain - expected.equivalent_plastic_strain).max() < 1e-6


def test_a_loop_is_the_same_while_the_element_turns(gambol):
    """The path is straight between its rows, so these are close enough to strain it little."""
    times = np.linspace(0, 1.25, 1001)
    strains = 0.01 * np.sin(2 * np.pi * times)
    turns = Rotation.from_rotvec(np.outer(2 * times, [0.6, 0, 0.8])).as_matrix()
    stretches = np.exp(np.outer(strains, [1, -0.5, -0.5]))[:, None, :] * np.eye(3)
    law = METAL | {"poisson_ratio": 0.3}
    outputs = ["stress", "peak_von_mises_stress", "plastic_work", "elastic_energy", "volume"]
    result = drive_one_element(
        gambol, times, turns @ stretches, law, list(times[::25]), outputs, **stepping("bdf")
    )
    curve = loop_stress(strains, STEEL | {"young_modulus": 3 * 200e9 / 2.6})
    expected = curve[::25, None, None] * np.diag([2, -1, -1]) / 3
    unturned = turns[::25].swapaxes(1, 2) @ tensor(result, "stress") @ turns[::25]
    assert abs(unturned - expected).max() < 5e-3 * YIELD
    assert result.peak_von_mises_stress.values == pytest.approx(abs(curve[::25]), abs=5e-3 * YIELD)
    kept = ((result.plastic_work + result.elastic_energy) / result.volume)[-1]
    assert kept == pytest.approx(np.sum((curve[1:] + curve[:-1]) / 2 * np.diff(strains)), rel=5e-3)


@pytest.mark.parametrize("owner", ["body", "region"])
def test_a_block_between_rollers_goes_round_the_loop_of_its_steel(gambol, owner):
    """Two thirds of its strain change its shape, against the modulus 3 G."""
    regions = {
        "grip": {"group": "top", "displacement_amplitude_z": 1e-4, "frequency": 1},
        "base": {"group": "bottom", "fixed": True},
        **{side: {"group": side, "displacement_x": 0} for side in ("left", "right")},
        **{side: {"group": side, "displacement_y": 0} for side in ("front", "back")},
        "all": STEEL if owner == "region" else {},
    }
    parameters = METAL if owner == "body" else {"density": 7800, "yield_stress": 1e8}
    parameters = parameters | {"edges": [0.01] * 3, "resolution": 2}
    times = np.linspace(0, 1.25, 51)
    result = solve(gambol, parameters, list(times), ["stress"], {"regions": regions})
    stretch = 1 + 0.01 * np.sin(2 * np.pi * times)
    expected = loop_stress(2 / 3 * np.log(stretch), STEEL | {"young_modulus": 3 * 200e9 / 2.6})
    found = stretch * (result.stress_zz - result.stress_xx).values
    assert found == pytest.approx(expected, abs=5e-3 * YIELD)


def test_a_slow_cyclic_test_of_a_bar_takes_few_steps(gambol):
    """Implicit steps must not follow the faint waves with which the grip starts."""
    regions = {
        "grip": {"group": "top", "displacement_z": {"formula": "2e-4 * sin(2 * pi * time)"}},
        "base": {"group": "bottom", "displacement_z": 0},
        "left": {"group": "left", "displacement_x": 0},
        "front": {"group": "front", "displacement_y": 0},
    }
    parameters = METAL | {"edges": [0.005, 0.005, 0.02], "resolution": 2}
    times = np.linspace(0, 1.25, 51)
    result = solve(gambol, parameters, list(times), ["stress_zz"], {"regions": regions})
    expected = loop_stress(np.log1p(0.01 * np.sin(2 * np.pi * times)))
    assert result.stress_zz.values == pytest.approx(expected, abs=0.01 * YIELD)
    assert result.steps < 3000


@pytest.mark.parametrize("law", ["impulse", "barrier"])
def test_a_blow_keeps_its_energy(gambol, law):
    parameters = METAL | {"edges": [0.01, 0.01, 0.04], "resolution": 16, "law": law}
    outputs = ["kinetic_energy", "elastic_energy", "plastic_work"]
    result = solve(gambol, parameters | {"initial_velocity_z": -60}, [0, 8e-5], outputs)
    total = sum(result[name] for name in outputs)
    assert result.plastic_work[-1] > 0.8 * total[0]
    assert total[-1] == pytest.approx(total[0], rel=0.03)


@pytest.mark.parametrize(
    ("body", "region", "message"),
    [
        ({}, {"kinematic_hardening": 1e9}, "has a hardening, but no yield_stress"),
        ({"yield_stress": 1e6}, {"saturation_stress": 1e6}, "but no saturation_rate"),
        ({"yield_stress": 1e6}, {"kinematic_recovery": 5}, "but no kinematic_hardening"),
        ({"yield_stress": 1e6, "saturation_stress": 1e6}, {}, "needs a saturation_rate"),
    ],
)
def test_a_law_that_lacks_a_constant_is_refused(gambol, body, region, message):
    scene = {"regions": {"all": {"box_z0": -1} | region}}
    study = {"model": "solid", "parameters": body, "scene": scene, "time": 1e-6}
    assert message in gambol("run", gambol.write(study), code=(2, 3)).err
