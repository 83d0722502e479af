"""Any two headers can be included together, and a header's types have names of their own."""

import json
import re
import shlex
import subprocess
from collections import defaultdict

from support.program import PROGRAM, ROOT

SOURCE = ROOT / "src"
# These stand in for another program's headers when a user's routine is compiled.
FOR_USERS = SOURCE / "base" / "usercode" / "include"
FILES = sorted(path for path in SOURCE.rglob("*.[ch]") if FOR_USERS not in path.parents)


def type_names(text):
    """The names of a file's typedefs, and the tags of the types that it defines."""
    text = re.sub(r"//.*|\bLIST\([^()]*\)", "", text)
    names = set(re.findall(r"^(?:typedef )?(?:struct|union|enum) (\w+) \{", text, re.M))
    count = 1
    while count:
        text, count = re.subn(r"\{[^{}]*\}", " ", text)
    for declaration in re.findall(r"^typedef ([^;]*);", text, re.M):
        if not re.fullmatch(r"struct (\w+) \1", declaration):  # That only announces a type.
            names.add(re.search(r"(\w+)\)?\s*(\(|\[|__attribute__|$)", declaration)[1])
    return names


def test_type_names_are_found():
    text = """typedef struct { struct { int a; } b; } Plain; // typedef int Comment;
typedef struct Opaque Opaque;
struct Tagged { int a; };
typedef void Visitor(void *context);
typedef double Lanes __attribute__((vector_size(32)));
typedef LIST(int) Row;
typedef double Triple[3];"""
    assert type_names(text) == {"Plain", "Tagged", "Visitor", "Lanes", "Row", "Triple"}


def test_a_type_in_a_header_has_a_name_that_no_other_type_has():
    homes = defaultdict(list)
    for path in FILES:
        for name in type_names(path.read_text()):
            homes[name].append(str(path.relative_to(SOURCE)))
    assert not {
        name: paths
        for name, paths in homes.items()
        if len(paths) > 1 and any(path.endswith(".h") for path in paths)
    }


def test_all_headers_can_be_included_together():
    commands = json.loads((PROGRAM.parent / "compile_commands.json").read_text())
    entry = next(c for c in commands if c["file"].endswith("src/base/arena.c"))
    words = shlex.split(entry["command"])
    done = subprocess.run(
        [*words[: words.index("-o")], "-Werror", "-fsyntax-only", "-x", "c", "-"],
        input="".join(f'#include "{path}"\n' for path in FILES if path.suffix == ".h"),
        cwd=entry["directory"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
