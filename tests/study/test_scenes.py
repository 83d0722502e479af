"""The section `scene`: defaults, formulas, files, resuming and refusals."""

import numpy as np
import pytest

from support.program import assert_same_bits

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n"
STUDY = """\
model: springs
variables: {pull: [1, 2]}
parameters: {gravity: [0, 0, 0], mass: 2, node_count: [2, 2, 2]}
scene:
  bodies:
    flag: {mesh: flag.obj, mass: 6}
    rag: {initial_position_z: 4}
  obstacles:
    ball: {shape: sphere, radius: 0.25, center: [0.05, 0, -1]}
  regions:
    tip: {body: flag, box: [[0.9, 0, 0], [1, 1, 1]], velocity_x: {formula: pull}, measured: true}
time: [0, 0.01]
outputs: [position_z, measured_position_x, gap]
"""


@pytest.fixture(autouse=True)
def flag(gambol):
    gambol.write(SQUARE, "flag.obj")


def test_bodies_take_their_defaults_and_numbers_follow_variables(gambol):
    result = gambol.solve(STUDY)
    assert result.position_z.values == pytest.approx(4 * 2 / 8)
    assert result.measured_position_x.values == pytest.approx(np.array([[1, 1.01], [1, 1.02]]))
    assert result.gap.values[:, 0] == pytest.approx(0.75)
    assert not [name for name in result.variables if "." in name]


def test_a_scene_survives_resolving_other_ranks_and_replay(gambol):
    result = gambol.solve(STUDY)
    gambol("replay", "study.nc", 1, "-o", "again.nc")
    assert gambol.load("again.nc").measured_position_x[-1] == result.measured_position_x[1, -1]
    assert_same_bits(result, gambol.solve(result.attrs["study"]))
    assert_same_bits(result, gambol.solve(STUDY, ranks=2))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mass: 6", "mass: 7", "study.yaml:6:28: error: scene.bodies.flag.mass has changed from 6"),
        ("radius: 0.25, ", "", "scene.obstacles.ball.radius has changed from 0.25 to 0.05"),
        ("formula: pull", "formula: 2*pull", "scene.regions.tip.velocity_x has changed"),
        ("rag:", "cloth:", "scene has changed"),
        ("v 1 1 0", "v 1 0.9 0", "scene.bodies.flag.mesh: the content of 'flag.obj' has changed"),
    ],
)
def test_resuming_refuses_a_changed_scene(gambol, old, new, message):
    gambol.solve(STUDY)
    gambol.write(SQUARE.replace(old, new), "flag.obj")
    assert message in gambol.refusal("run", gambol.write(STUDY.replace(old, new)))


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        (
            "mass: 6",
            "mas: 6",
            6,
            "a body of model 'springs' has no key 'mas'. Did you mean 'mass'?",
        ),
        ("mass: 6", "mass: [6, 7]", 6, "a scene is never varied"),
        ("mass: 6", "mass: 0", 6, "it must be greater than 0"),
        ("mass: 6", "law: impulse", 6, "law holds for the whole scene"),
        ("flag.obj", "flog.obj", 6, "cannot read"),
        ("  obstacles", "  obstacle", 8, "Did you mean 'obstacles'?"),
        ("shape: sphere", "shape: mesh", 9, "must name a file"),
        ("shape: sphere", "normal: [0, 0, 0]", 9, "its normal has no direction"),
        ("formula: pull", "formula: push", 11, "unknown name 'push'"),
        ("body: flag", "body: flog", 11, "no body 'flog'. Did you mean 'flag'?"),
        ("body: flag, ", "", 11, "there are several bodies"),
        ("body: flag", "body: rag, group: edge", 11, "no group 'edge'; it has left, right"),
        ("body: flag", "body: rag", 11, "region 'tip' holds no node"),
        (", [1, 1, 1]]", "]", 11, "needs two corners"),
        ("measured: true", "fixed: true", 11, "only one of these"),
        ("measured: true", "frequency: 1", 11, "amplitude and frequency go together"),
        ("measured: true", "within: 1", 11, "it needs a whole point"),
        ("model: springs", "model: near_wall", 4, "model 'near_wall' takes no scene"),
        ("time:", "solver: {method: ida}\ntime:", 12, "takes the methods auto, bdf and explicit"),
        ("0, -1]}", "0.5, -0.1]}", 6, "intersects obstacle 'ball' at the start, near ("),
        ("shape: sphere", "normal: [1, 0, 0]", 6, "'flag' touches or intersects obstacle 'ball'"),
        (
            "initial_position_z: 4",
            "shape: box, edges: [9, 9, 1]",
            6,
            "'flag' starts within the solid",
        ),
        ("_z: 4", ": [0.6, 0.3, 0]", 7, "intersects body"),
        ("_z: 4", ": [0.6, 0.3, 0], initial_rotation_x: 1", 7, "'rag' touches or intersects body"),
    ],
)
def test_mistakes_in_a_scene_are_refused_with_their_line(gambol, old, new, line, message):
    lines = gambol.refusal("run", gambol.write(STUDY.replace(old, new))).splitlines()
    assert any(text.startswith(f"study.yaml:{line}:") and message in text for text in lines), lines


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("v 1 0 0\nf 2 5 3\n", "an edge of zero length at (1, 0, 0) of its mesh, on line 8"),
        ("v 2 0 0\nf 1 5 2\n", "flat, at (2, 0, 0) of its mesh, on line 8"),
        ("v .7 .2 -.2\nv .7 .2 .2\nv .8 .2 .2\nf 5 6 7\n", "intersects itself at the start, near"),
    ],
)
def test_a_bad_mesh_is_refused_naming_the_place(gambol, more, message):
    gambol.write(SQUARE + more, "flag.obj")
    assert message in gambol.refusal("run", gambol.write(STUDY))


def test_only_the_cases_that_start_in_overlap_are_invalid(gambol):
    study = {"model": "springs", "parameters": {"initial_gap": [-1, 1]}, "time": [0]}
    assert list(gambol.solve({**study, "allow_failed": 1}).status) == [2, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,x\n0,1\n1,2\n", "path.csv:2: a path holds displacements"),
        ("time,x\n0,0\n0,2\n", "path.csv:3: the time must rise"),
        ("time,x,w\n0,0,0\n1,2,3\n", "path.csv:1: the column 'w' is not one of"),
        ("time,x\n0,0\n1,two\n", "path.csv:3: column 'x': 'two' is not a number"),
        ("\ufeffTime [ms];X [mm]\r\n0;0\r\n20;2,5\r\n", None),
    ],
)
def test_paths(gambol, text, message):
    gambol.write(text, "path.csv")
    study = STUDY.replace("velocity_x: {formula: pull}", "path: path.csv")
    if message:
        assert message in gambol.refusal("run", gambol.write(study))
    else:
        assert gambol.solve(study).measured_position_x[0, -1] == pytest.approx(1.00125)


@pytest.mark.parametrize("name", ["node_strain", "cell_start", "cell_end"])
def test_the_names_of_frames_are_reserved_where_the_model_has_them(gambol, name):
    for keys in ({"variables": {name: 1}}, {"derived": {name: "time"}}):
        study = {"time": [0], **keys}
        assert "reserved" in gambol.refusal("run", gambol.write(study | {"model": "springs"}))
        assert name in gambol.solve(study | {"frames": True})


def test_a_path_may_have_row_names_and_remarks(gambol):
    region = {"box": [[-9, -9, -9], [9, 9, 9]], "path": "path.csv"}
    scene = {"bodies": {"b": {"shape": "box"}}, "regions": {"r": region}}
    study = gambol.write({"model": "springs", "scene": scene, "time": [0]})
    gambol.write('"time" "x" "why"\n"1" 0 0 "go"\n"2" 1 0.15D-01 "and stop"\n', "path.csv")
    gambol("check", study)
    gambol.write("time,x,yy\n0,0,0\n1,1,1\n", "path.csv")
    assert "path.csv:1: the column 'yy' is not one of" in gambol.refusal("check", study)
