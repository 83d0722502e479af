"""The JSON Schema of a study accepts what the program does, and catches slips."""

import json
import re
import subprocess

import jsonschema
import pytest
import yaml

from release.names import STUDIES
from support.manual import PAGES, blocks
from support.program import PROGRAM, ROOT

FOLDERS = ["jobs", "src/models", "tests/textbook", "tests/ranges"]
RIGID = "model: rigid\ntime: 1\n"
AFFINE = "model: affine\ntime: 1\n"
SOLID = "model: solid\ntime: 1\n"
FORMULAS = "variables: {x: {range: [0, 1]}}\nderived: {y: x}\n"


@pytest.fixture(scope="module")
def schema():
    return json.loads(subprocess.check_output([PROGRAM, "schema"]))


def faults(schema, study):
    study = yaml.safe_load(study) if isinstance(study, str) else study
    errors = jsonschema.Draft7Validator(schema).iter_errors(study)
    return [f"{'.'.join(map(str, error.path))}: {error.message[:200]}" for error in errors]


def test_it_is_a_schema_whose_references_lead_somewhere(schema):
    jsonschema.Draft7Validator.check_schema(schema)
    named = set(re.findall(r'"#/definitions/(\w+)"', json.dumps(schema)))
    assert named == set(schema["definitions"])


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_projects_studies_fit(schema, folder):
    found = {
        str(path): faults(schema, path.read_text()) for path in (ROOT / folder).rglob("*.yaml")
    }
    assert found and not {name: errors for name, errors in found.items() if errors}


def test_the_manuals_studies_fit_and_so_do_those_that_use_every_key(schema):
    studies = [block for page in PAGES for block in blocks(page, "yaml")]
    for study in [*studies, *STUDIES.values()]:
        if isinstance(study, dict):
            study = {k: v for k, v in ({"model": "affine"} | study).items() if v is not None}
        assert not faults(schema, study), study


def test_every_parameter_is_described_with_its_units_and_takes_its_default(gambol, schema):
    rules = {rule["if"]["properties"]["model"].get("const"): rule for rule in schema["allOf"][:-1]}
    for model in json.loads(gambol("models", "--json").out):
        properties = rules[model["name"]]["then"]["properties"]["parameters"]["properties"]
        for row in model["parameters"]:
            description = properties[row["name"]]["description"]
            assert row["description"] in description
            assert row["units"] == "1" or f"[{row['units']}]" in description
        defaults = {
            r["name"]: r["default"] for r in model["parameters"] if r["default"] is not None
        }
        outputs = [row["name"] for row in model["outputs"]]
        assert not faults(
            schema, {"model": model["name"], "parameters": defaults, "outputs": outputs}
        )


@pytest.mark.parametrize(
    "study",
    [
        RIGID + "title: 5\nparameters:\nsolver:\nframes: 'Yes'\nseed: 1e3\noutputs: gap_max",
        RIGID
        + "parameters: {radius: '.5', tension: ['off', auto], initial_velocity: [0, [1, 2], 0]}",
        RIGID + "solver: {timeout: [90s, '1:30:00', 5], verify: auto, max_steps: 1e5}",
        RIGID + "derived: {high: gap * 2}\noutputs: [high_max, impact_count]",
        AFFINE + "parameters: {applied_force: {history: f.csv}}\noutputs: applied_force_x_max",
        AFFINE + "variables: {f: {history: f.csv}}\noutputs: [f_mean]",
        FORMULAS + "design: {morris: 4, levels: 6, max_lost: 0.5}",
        FORMULAS + "design: {lhs: 4, indices: on}\nquantiles: 0.5",
        "model: material\ntime: 1\ntitle:\nparameters: {dimension: 1, loading: cycle}",
        "model: {command: [echo, y, {x}]}\nparameters: {x: 1}\noutputs: y",
    ],
)
def test_unusual_spellings_fit(gambol, schema, study):
    gambol.write("time,f,applied_force_x\n0,0,0\n1,1,1\n", "f.csv")
    gambol("check", gambol.write(study))
    assert not faults(schema, study)


@pytest.mark.parametrize(
    ("study", "fault"),
    [
        (RIGID + "paramters: {}", "'paramters'"),
        ("model: rigd\ntime: 1", "^model"),
        ("time: 1", "'derived'"),
        (RIGID + "parameters: {radios: 1}", "'radios'"),
        (RIGID + "parameters: {c1: 1}", "'c1'"),
        (RIGID + "parameters: {radius: -1}", "^parameters.radius"),
        (RIGID + "parameters: {radius: [1, 2 mm]}", "^parameters.radius.1"),
        (RIGID + "parameters: {shape: spere}", "^parameters.shape"),
        (RIGID + "parameters: {initial_velocity: [1, 2]}", "^parameters.initial_velocity"),
        (RIGID + "parameters: {radius: {rnage: [1, 2]}}", "'rnage'"),
        (RIGID + "parameters: {radius: {normal: {mean: 1, sigma: 2}}}", "'sigma'"),
        (RIGID + "parameters: {radius: {history: r.csv}}", "'history'"),
        (RIGID + "outputs: [gap, gap_maximum]", "^outputs.1"),
        (RIGID + "solver: {rtoll: 1e-3}", "'rtoll'"),
        (RIGID + "frames: maybe", "^frames"),
        ("model: rigid\ntime: {range: [0, 1]}", "'count'"),
        ("model: material\ntime: 1\nscene: {}", "False"),
        (SOLID + "scene: {body: {}}", "'body'"),
        (SOLID + "scene: {obstacles: {floor: {centre: [0, 0, 0]}}}", "'centre'"),
        (SOLID + "scene: {bodies: {ball: {density: [1, 2]}}}", "^scene.bodies.ball.density"),
        (FORMULAS + "design: {sobel: 8}", "'sobel'"),
        (FORMULAS + "design: {sobol: 8, levels: 4}", "^design"),
        (FORMULAS + "design: {sobol: 8.5}", "^design.sobol"),
        (FORMULAS + "design: {subset: 500}", "^design"),
        (FORMULAS + "optimize: {maximise: y}", "'maximise'"),
        (
            FORMULAS + "calibrate: {method: bayes, experiments: [{data: y.csv}]}",
            "^calibrate.method",
        ),
        (FORMULAS + "calibrate: {experiments: [{data: y.csv, sigmas: {y: 1}}]}", "'sigmas'"),
        ("model: {comand: [echo]}\noutputs: y", "'comand'"),
        ("model: {library: a.c, series: a.csv}\ntime: 1", "^model"),
    ],
)
def test_slips_are_caught_and_named(gambol, schema, study, fault):
    gambol("check", gambol.write(study), code=2)
    assert any(re.search(fault, found) for found in faults(schema, study))
