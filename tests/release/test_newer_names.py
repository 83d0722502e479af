"""A parameter that release 0.1.0 did not have yields its name to a study's own."""

import json

import pytest

from support.program import ROOT

OLD = (ROOT / "tests/release/0.1.0/names.txt").read_text()


@pytest.mark.parametrize(
    "model", ["affine", "elastostatic", "material", "near_wall", "rigid", "solid", "springs"]
)
def test_every_newer_parameter_yields(gambol, model):
    old = {" ".join(line.replace(":", " ").split()[:3]) for line in OLD.splitlines()}
    rows = json.loads(gambol("models", model, "--json").out)["parameters"]
    newer = [row["name"] for row in rows if f"{model} parameters {row['name']}" not in old]
    assert len(newer) < len(rows)
    study = gambol.write({"model": model, "time": 1, "variables": dict.fromkeys(newer, 1)})
    assert "is taken" not in gambol("check", study, code=(0, 2)).err


def test_an_older_parameter_keeps_its_name(gambol):
    study = gambol.write({"model": "solid", "time": 1, "variables": {"young_modulus": 1e9}})
    assert "is taken by parameters.young_modulus" in gambol.refusal("check", study)


def test_a_variable_and_a_derived_output_keep_their_meaning(gambol):
    study = {"model": "rigid", "time": [0], "variables": {"young_modulus": [1, 2]}}
    study |= {"derived": {"length": "3 * young_modulus"}, "outputs": ["gap"]}
    assert list(gambol.solve(study).length) == [3, 6]
    gambol("gather", "study.nc")
    assert list(gambol.load().length) == [3, 6]


def test_a_variable_that_only_hides_a_parameter_gets_a_warning(gambol):
    study = gambol.write({"model": "rigid", "time": [0], "variables": {"young_modulus": 1e9}})
    assert "young_modulus has no effect" in gambol("check", study).err
