"""Every #include obeys the table of layers in docs/architecture.md."""

import re

import pytest

from support.program import ROOT

LIBRARIES = {
    "SUNDIALS": r"(sundials|cvodes?|ida|arkode|nvector)/",
    "MPI": r"mpi\.h",
    "NetCDF": r"netcdf",
    "libfyaml": r"libfyaml",
    "zlib": r"zlib",
    "Qhull": r"libqhull",
    "SuiteSparse": r"(suitesparse/|SuiteSparse|cholmod|amd\.h)",
    "LAPACK": r"(lapack|cblas|openblas)",
}
FORTRAN_CALL = r"\b(d[a-z0-9]{3,5})_\("  # LAPACK and BLAS need no header
ROWS = re.findall(
    r"^\| `([\w/*]+)` \|[^|]*\|([^|]*)\|([^|]*)\|$",
    (ROOT / "docs" / "architecture.md").read_text(),
    re.M,
)
LAYERS = {name: (re.findall(r"\w+", below), libraries) for name, below, libraries in ROWS}
SOURCES = sorted((ROOT / "src").rglob("*.[ch]"))


def test_the_layers_point_one_way():
    names = [name.removesuffix("/*") for name in LAYERS]
    assert set(names) == {path.name for path in (ROOT / "src").iterdir() if path.is_dir()}
    for index, (below, _) in enumerate(LAYERS.values()):
        assert set(below) <= {*names[:index], "any"}


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: str(path.relative_to(ROOT)))
def test_includes(source):
    folder = source.parent.relative_to(ROOT / "src").as_posix()
    layer = re.sub("/.*", "/*" if folder.startswith("models") else "", folder)
    below, libraries = LAYERS[layer]
    allowed = (folder, layer, "base", *below)
    text = source.read_text()
    for header in re.findall(r'^#include "(.*)"', text, re.M):
        other = header.rpartition("/")[0].removesuffix("/include")
        assert header == "gambol.h" or other in allowed or below == ["any"], header
    for library, pattern in LIBRARIES.items():
        assert library in libraries or not re.search(f"#include <{pattern}", text), library
    assert "LAPACK" in libraries or not re.search(FORTRAN_CALL, text)
