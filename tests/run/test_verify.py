"""What `verify` stores is the change that a second study, 100 times tighter, shows."""

import json

import numpy as np

BOUNCE = {
    "model": "rigid",
    "parameters": {"initial_gap": [0.01, 0.02]},
    "time": [0, 0.05, 0.1],
    "outputs": ["gap", "velocity_z", "impact_speed"],
    "solver": {"rtol": 1e-5, "verify": 1},
}


def test_a_derived_output_has_its_error_even_if_it_is_added_later(gambol):
    derived = {"head": "gap + velocity_z^2 / 19.62", "fall": "impact_speed^2 / 19.62"}
    tight = gambol.solve({**BOUNCE, "derived": derived, "solver": {"rtol": 1e-5 / 100}})
    gambol.solve({**BOUNCE, "frames": True})
    study = gambol.write({**BOUNCE, "frames": True, "derived": derived})
    assert "0 to run" in gambol("run", study).err
    result = gambol.load()
    for name in ("gap", "impact_speed", *derived):
        change = abs(result[name] - tight[name]).max(result[name].dims[-1])
        np.testing.assert_array_equal(result[f"{name}_error"], change)
    assert (result.head_error > 0).all()


def test_a_name_that_ends_in_error_is_not_taken_for_a_finding(gambol):
    result = gambol.solve({**BOUNCE, "derived": {"top": "gap_max", "top_error": "5"}})
    assert (result.top_error == 5).all()
    assert (result.top_error_error == 0).all()
    errors = json.loads(gambol("report", "study.nc", "--json").out)["largest_errors"]
    assert "gap" in errors
    assert "top" not in errors
