#!/usr/bin/python3
"""Collects the names and defaults that the manual shows. Run it to rewrite names.txt."""

import importlib
import inspect
import json
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "analysis"))
sys.path.insert(0, str(Path(__file__).parents[1]))
from support.program import ROOT, Gambol

LISTING = Path(__file__).with_name("names.txt")
UNKNOWN = {"range": [0.5, 2]}
FORMULAS = {"model": None, "variables": {"a": UNKNOWN, "b": UNKNOWN}, "derived": {"y": "a * b"}}
SECTIONS = {"parameters", "variables", "derived", "set", "sigma", "columns"}
CALLS = [
    *(f"{name}(0.5)" for name in ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh")),
    *(f"{name}(0.5)" for name in ("tanh", "exp", "log", "log10", "sqrt", "abs", "floor", "sign")),
    *(f"{name}(1, 2)" for name in ("atan2", "min", "max", "hypot", "mod")),
    "if(1, 2, 3)",
    "pi",
]
ITEMS = {"bodies", "obstacles", "regions"}

# Between them they use every key of the grammar, and make every kind of result.
STUDIES = {
    "sweep": {
        "title": "Names",
        "version": 1,
        "model": "rigid",
        "parameters": {"initial_gap": [0.01, 0.02], "radius": {"formula": "a / 20"}},
        "variables": {
            "a": {"normal": {"mean": 1, "sd": 0.1}, "limits": [0.5, 2]},
            "b": {"lognormal": {"median": 1, "sigma": 0.1}},
            "c": {"triangular": [0, 1, 2]},
            "d": {"log_range": [1, 2]},
        },
        "design": {"random": 2},
        "seed": 1,
        "time": {"range": [0, 0.1], "count": 3},
        "outputs": [
            *(f"gap{end}" for end in ("", "_max", "_min", "_mean", "_integral", "_final")),
            *("impact_speed", "impact_speed_first", "impact_count"),
        ],
        "solver": {"verify": 1},
        "frames": True,
        "allow_failed": 0,
    },
    "scene": {
        "model": "springs",
        "parameters": {"node_count": [2, 2, 2], "breaking_strain": 0.5},
        "scene": {
            "bodies": {"sheet": {"initial_gap": 1}},
            "obstacles": {"floor": {}},
            "regions": {"edge": {"group": "left", "fixed": True}},
        },
        "time": [0, 1e-3],
        "outputs": ["gap"],
        "frames": True,
    },
    "library": {
        "model": {"library": str(ROOT / "jobs/own_model/hopper.c")},
        "time": [0],
        "outputs": ["force"],
    },
    "command": {"model": {"command": ["echo", "y", "1"]}, "outputs": ["y"]},
    "solid": {"model": "solid", "time": [0], "outputs": ["gap"], "frames": True},
    "elastostatic": {"model": "elastostatic", "time": [0], "outputs": ["force_z"], "frames": True},
    "affine": {"time": [0], "outputs": ["gap"], "frames": True},
    "grid": {**FORMULAS, "variables": {"a": {**UNKNOWN, "count": 2}, "b": 1}, "design": "grid"},
    "functions": {"model": None, "derived": {"y": " + ".join(CALLS)}},
    "lhs": {**FORMULAS, "design": {"lhs": 2}},
    "sobol": {**FORMULAS, "design": {"sobol": 2}},
    "table": {**FORMULAS, "design": {"table": "table.csv"}},
    "saltelli": {**FORMULAS, "design": {"saltelli": 8, "second_order": True, "max_lost": 0.1}},
    "indices": {**FORMULAS, "design": {"sobol": 32, "indices": True}, "quantiles": [0.5]},
    "correlated": {
        **FORMULAS,
        "variables": {"a": UNKNOWN, "b": {"weibull": {"scale": 1, "shape": 2}}},
        "correlation": [["a", "b", 0.5]],
        "design": {"lhs": 8},
    },
    "subset": {**FORMULAS, "design": {"subset": 200, "event": "y > 3.5"}},
    "boundary": {**FORMULAS, "design": {"boundary": 64, "event": "y > 1"}},
    "optimize": {
        **FORMULAS,
        "derived": {"y": "a * b", "z": "a + b"},
        "optimize": {"maximize": "y", "minimize": "z", "subject_to": ["a < 1"], "cases": 200},
    },
    "morris": {**FORMULAS, "design": {"morris": 4, "levels": 4}},
    "local": {
        **FORMULAS,
        "variables": {"a": {**UNKNOWN, "start": 1}, "b": {**UNKNOWN, "group": "g"}},
        "design": "local",
    },
    **{
        method: {
            **FORMULAS,
            "variables": {"a": UNKNOWN, "b": 1, "c": 1},
            "calibrate": {
                "method": method,
                "experiments": [
                    {"data": "y.csv", "set": {"c": 2}, "sigma": {"y": 1}, "columns": {"Y": "y"}}
                ],
            },
        }
        for method in ("least_squares", "cma_es", "posterior")
    },
}


def of_commands(gambol):
    for command in re.findall(r"^  gambol (\w+)", gambol("--help").out, re.M):
        yield f"command {command}"
        for flag in re.findall(r"(?:^  |, )(--?[a-z][a-z-]*)", gambol(command, "-h").out, re.M):
            yield f"command {command} {flag}"


def of_settings():
    """Variables of the environment, and of a site's profile."""
    sources = [*(ROOT / "src").rglob("*.c"), *(ROOT / "analysis/gambol").glob("*.py")]
    for path in sources:
        yield from (
            f"environment {name}" for name in re.findall(r'"(GAMBOL_\w+)', path.read_text())
        )
    site = (ROOT / "slurm/site.sh").read_text()
    yield from (f"site {name}" for name in re.findall(r"^# (\w+)=", site, re.M))


def of_models(gambol):
    models = json.loads(gambol("models", "--json").out)
    yield from keys_of(models, "json models", ())
    for model in models:
        name = model["name"]
        for kind in ("parameters", "obstacle_keys", "region_keys", "solver"):
            prefix = "solver" if kind == "solver" else f"{name} {kind}"
            for entry in model.get(kind, []):
                yield f"{prefix} {entry['name']} [{entry['units']}] = {entry['default']}"
                for word in entry["allowed"].split("|") if entry["type"] == "choice" else []:
                    yield f"{prefix} {entry['name']}: {word}"
        for entry in model["outputs"]:
            yield f"{name} outputs {entry['name']} [{entry['units']}] {entry['kind']}"
        for kind in ("body_outputs", "obstacle_outputs", "region_outputs"):
            yield from (f"{name} {kind} {e['name']} [{e['units']}]" for e in model.get(kind, []))
        yield from (f"{name} default_outputs {output}" for output in model["default_outputs"])
        yield from (f"{name} warning {1 << i} {word}" for i, word in enumerate(model["warnings"]))


def keys_of(value, path, above_names, parent=None):
    """Under the keys in `above_names`, the user or the model chooses the names."""
    for item in value if isinstance(value, list) else []:
        yield from keys_of(item, path, above_names, parent)
    for key, item in value.items() if isinstance(value, dict) else []:
        inner = f"{path}.{'NAME' if parent in above_names else key}"
        yield inner
        if parent not in ITEMS:  # their keys are the model's
            yield from keys_of(item, inner, above_names, key)


def of_studies_and_results(gambol):
    gambol.write("a,b\n1,1\n", "table.csv")
    gambol.write("b,Y\n1,1.1\n2,1.9\n", "y.csv")
    yield from (f"formula {call.partition('(')[0]}" for call in CALLS)
    mesh = json.loads(gambol("mesh", ROOT / "jobs/rigid/groove.obj", "--json").out)
    yield from keys_of(mesh, "json mesh", ())
    for study in STUDIES.values():
        yield from keys_of(study, "study", SECTIONS | ITEMS)
        result = gambol.solve(study)
        kind = "fit" if "calibrate" in study else "sweep"
        for name, values in result.variables.items():
            yield from (f"result variable attribute {key}" for key in values.attrs)
            if "study_key" not in values.attrs:
                own = [dim for dim in values.dims if dim not in result.status.dims]
                yield f"result {kind} {name}({', '.join(own)})"
        for name in ("status", "method_used"):
            flags = result[name].attrs
            values = flags.get("flag_values", flags.get("flag_masks"))
            for value, word in zip(values, flags["flag_meanings"].split()):
                yield f"result {name} {value} {word}"
        yield from (f"result attribute {name}" for name in result.attrs)
        for command in ("report", "status"):
            answer = json.loads(gambol(command, "study.nc", "--json").out)
            yield from keys_of(answer, f"json {command}", {"warnings", "largest_errors"})


def of_c():
    for header in (ROOT / "include").rglob("*.h"):
        text = re.sub(r"//.*|/\*(?s:.*?)\*/", "", header.read_text())
        yield from (f"c {name}" for name in re.findall(r"\b(?:gambol|GAMBOL)_\w+", text))
        yield from (f"c {pair}" for pair in re.findall(r"GAMBOL_\w+ = \w+", text))
        for name, body in re.findall(r"struct (\w+) {(.*?)}", text, re.S):
            for place, member in enumerate(body.split(";")[:-1]):
                yield f"c {name} {place}: {' '.join(member.split())}"
    for header in (ROOT / "src/base/usercode/include").glob("*.h"):
        yield from (f"c {name}" for name in re.findall(r"\brd_\w+", header.read_text()))


def of_python():
    package = importlib.import_module("gambol")
    for name in package.__all__:
        arguments = inspect.signature(getattr(package, name)).parameters.values()
        for place, argument in enumerate(arguments):
            where = "keyword" if argument.kind == argument.KEYWORD_ONLY else place
            yield f"python {name} {where}: {argument.replace(annotation=argument.empty)}"


def word_of(name):
    """What a page or the changelog calls a line of the listing."""
    if member := re.match(r"c \w+ \d+: (?:.*\(\*(\w+)\)|.*?(\w+)(?:,|$))", name):
        return member[1] or member[2]
    if argument := re.match(r"python .*: (\w+)", name):
        return argument[1]
    head = re.split(r" \[| = |\(", name)[0].replace(".NAME", "")
    return re.split(r"[ .]", head)[-1]


def words_of(text):
    return set(re.findall(r"-*\w+(?:-\w+)*", text)) | set(re.findall(r"\w+", text))


def words_of_manual(root):
    """Those that are set as code."""
    pages = [root / "README.md", *(root / "docs").rglob("*.md")]
    code = [
        span for page in pages for span in re.findall(r"```.*?```|`.*?`", page.read_text(), re.S)
    ]
    options = re.findall(r"^\.(?:SS|B[IR]?) .*", (root / "docs/gambol.1").read_text(), re.M)
    return words_of(" ".join(code + options).replace("\\-", "-"))


def is_shown(name, words, models):
    """The reference pages are made from the models' tables, and gambol.h is its own reference."""
    if name.split()[0] in models or re.match("c (gambol|GAMBOL)_", name):
        return name != "c GAMBOL_H"
    word = word_of(name)
    if name.startswith("result") and (ending := re.match(r"(?:y|gap|impact).*(_.+)", word)):
        return any(shown.endswith(ending[1]) for shown in words)
    return word in words


def keep_shown(names, root=ROOT):
    words = words_of_manual(root)
    models = {page.stem for page in (root / "docs/reference").glob("*.md")}
    return {name for name in names if is_shown(name, words, models)}


def collect(gambol):
    kinds = [of_commands(gambol), of_models(gambol), of_studies_and_results(gambol)]
    return keep_shown(
        name for kind in (*kinds, of_settings(), of_c(), of_python()) for name in kind
    )


def read(listing):
    return set(listing.read_text().splitlines())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        names = collect(Gambol(Path(folder)))
    LISTING.write_text("".join(f"{name}\n" for name in sorted(names)))
