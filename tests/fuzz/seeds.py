"""Sound inputs for the fuzzers to start from, laid out as each target takes them."""

import re
import struct

import numpy as np

from physics.mesh import test_formats
from support import cases, meshes
from support.meshes import CUBE_QUADS, CUBE_TRIANGLES, CUBE_VERTICES
from support.program import ROOT

TABLE = "mass [g];k;law\n1,5;2;power\n2,5;3e1;hunt_crossley\n"
EXPORT = "case,k,time,y,status,reason\n0,1,0,5,ok,\n0,1,1,6,ok,\n1,2,0,,invalid,why\n"
DATA = '# A drop\n"Time (ms)",gap,sigma_gap,impact_restitution\n,mm,mm,\n0,1,0.1,\n2,0.5,0.1,0.9\n'


def study(gambol):
    for name in ("hopper", "impact", "ball"):
        path = ROOT / f"jobs/own_model/{name}.yaml"
        gambol("run", path, "-o", "study.nc", "--fresh")
        yield f"{path.read_text()}\0{gambol.load().model_description}".encode()
    yield (
        b"model: {command: [ccx, a], templates: {a.inp: a.tmpl}, series: h.csv}\ntime: 1\n"
        b"variables: {k: [1, 2]}\noutputs: [p_max, y]\nderived: {p: x * k}\0"
        b"command\nfile\ta.tmpl\nneeds\tk\nseries\tx\n\0variables.k={range: [1, 2], count: 3}"
    )
    ranges = "variables: {a: {range: [0, 1]}, b: {normal: {mean: 0, sd: 1}}}\nderived: {y: a * b}\n"
    for design in ("{saltelli: 8}", "{morris: 4}", "local", "{lhs: 9, indices: true}"):
        yield f"{ranges}design: {design}\0\0seed=3".encode()
    for design in ("subset", "boundary"):
        yield f"{ranges}design: {{{design}: 100, event: y > 1}}".encode()
    fits = "time,gap,velocity_z\n0,1,0\n0.1,0.9,-1\n"
    for path in [*ROOT.glob("jobs/**/*.yaml"), *ROOT.glob("src/models/*/example.yaml")]:
        beside = path.with_suffix(".csv")
        data = beside.read_text()[:500] if beside.exists() else fits
        yield f"{path.read_text()}\0{data}".encode()
    for page in ROOT.glob("docs/*.md"):
        for text in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S):
            yield f"{text}\0{fits}".encode()
    yield b"variables: {a: &r {range: [1, 2], count: 2}, b: {<<: [*r], count: 3}}\nderived: {y: a}"
    yield f"model: rigid\ntime: 1\nvariables: {{k: 1}}\ndesign: {{table: t.csv}}\0{TABLE}".encode()
    yield (
        "variables: {a: {weibull: {scale: 9, shape: 4}}, b: {range: [0, 1]}}\ntime: 1\n"
        "correlation: [[a, b, 0.8]]\ndesign: {table: t.csv, sobol: 4}\noutputs: [y_mean]\n"
        f"derived: {{y: a * k * time, hit: y_max > b}}\0{EXPORT}"
    ).encode()


def formula(_):
    yield b"-x^2 + atan2(y, 1e-3) * (pi - max(a, b, .5)) / hypot(sin(t), log10(2.))"
    yield b"abs(sqrt(exp(log(cosh(x_max))))) - min(tanh(1), acos(0))"
    yield b"if(0 < x <= 2 and not y >= z or not, a^(1/3), 9.81 * b)"
    yield b"a * sin(9 * time) * exp(-(time / 0.1)^2) + max(0, time - 0.5)^3 / (1 + time)"


def drive(_):
    formulas = ["0.1 * sin(2*pi*k*time)", "if(time < 0.5, time^2, 0.25) * exp(-abs(time - 1/k))"]
    formulas += ["min(time, 0.1) / hypot(k, tanh(time))", "-k * position_z - max(velocity_z, 0)"]
    formulas += ["mod(time, 0.3) - floor(k * time) * sign(velocity_z)"]
    for kind, name in enumerate(["gravity_z", "log_stretch_x", "applied_force_z"]):
        rows = "".join(f"{t * 125},{np.sin(t) / 10:.3f}\n" for t in range(9))
        for text in [*formulas, f"\0time [ms],{name}\n{rows}", f"\0{name} time\n0 0\n0.1 1\n"]:
            yield bytes([kind]) + text.encode()


def csv(_):
    texts = [TABLE, EXPORT, DATA, "time [s]\tx [mm]\tz\n0\t0\t0\n1\t1 000,5\t2\n"]
    texts += ['"time" "gap" "note"\n"1" 0 0.15D+01 "a\nb"\n"2" 1.125-101 2 ""\n']
    texts += [path.read_text() for path in ROOT.glob("jobs/material/*.csv")]
    texts += ["time,x\n" + "".join(f"{k / 50},{k * k * (50 - k) / 7e3:.5f}\n" for k in range(51))]
    for kind in range(5):
        for text in texts:
            yield bytes([kind]) + text.encode()
            yield bytes([kind]) + text.replace("\n", "\r\n").encode("utf-8-sig")


def series(_):
    yield b"time,force,gap,Gap\n0,1,2,3\n0.5,NaN,-inf,\n"
    yield b"Run 7\n\n# Time  step  Force\n 0.D+00 1 0\n 3.0D-01 2 9.125-101\n"
    yield b"t [ms];force [kN];state\r\n0;0;a\r\n300;0,009;b"
    yield DATA.encode()


def program(_):
    deck = b"*ELASTIC\n{k}, {k2:10}{k:8} ${k} {{k}} {1, 2} {j:.3f} {{{k}}}\n"
    yield b"\0" + struct.pack("d", -7.851234567890123e-109) + deck
    yield b"\1step 1\ry = 1.5D+00\nforce:\t-nan\n\xef\xbb\xbfy 1.50\ny is 5.148-131\n" + b"x" * 1600
    yield b"\2" + struct.pack("3Q5d", 5, 8, 0, 2, 0, 1, -2, 7) + b"time, y\0"


def quantity(_):
    for text in ("mm\0m", "kN m/s^2\0N", "N\u00b7m\0kg m2 s-2", "deg/min\0rad s-1", "%\0001"):
        yield text.encode()
    yield from (b"1h30m", b"2-03:04:05", b"90 ms", b"-1.5e-300", b"0.15D+01", b"5.148-131")


def source(_):
    header = b'\0#include "law.h"\n#include <stdafx.h>\n'
    for kind, name in enumerate(["own_model/hopper.c", "rigid/law.cpp", "rigid/law.f"]):
        yield bytes([kind]) + b'#include "law.h"\n' + (ROOT / "jobs" / name).read_bytes() + header
    yield b"\2" + b"      INCLUDE 'SYSCAL.F'".ljust(72) + b"LAW00010\r\n"
    yield b"\3double precision x[reference]\n"


def mesh(gambol):
    files = {name: content for name, (content, _) in test_formats.GOOD.items()}
    cells = [("hexahedron", [test_formats.HEXAHEDRON])]
    for name in test_formats.WRITERS:
        test_formats.save(gambol, name, CUBE_VERTICES, cells)
        files[name] = (gambol.folder / name).read_bytes()
    corners = np.vstack([np.zeros(3), np.eye(3)])
    midsides = corners[[[0, 1], [1, 2], [2, 0], [0, 3], [1, 3], [2, 3]]].mean(1) - 0.02
    for name in test_formats.WRITERS:
        test_formats.save(gambol, name, np.vstack([corners, midsides]), [("tetra10", [range(10)])])
        files[f"curved_{name}"] = (gambol.folder / name).read_bytes()
    faces = "12 1\n" + test_formats.rows((i, *t) for i, t in enumerate(CUBE_TRIANGLES))
    files |= {
        "m.obj": cases.obj_text(CUBE_VERTICES, CUBE_QUADS).encode(),
        "text.stl": meshes.stl_text(CUBE_VERTICES, CUBE_TRIANGLES).encode(),
        "binary.stl": meshes.stl_binary(CUBE_VERTICES, CUBE_TRIANGLES),
        "m.ele": f"{test_formats.NODES}\0 2 4 0\n0 0 4 2 1\n1 4 2 1 7\n".encode(),
        "m.face": f"{test_formats.NODES}\0{faces}".encode(),
    }
    extensions = ["obj", "stl", "ply", "msh", "vtk", "ele", "face"]
    for name, content in files.items():
        yield bytes([extensions.index(name.lower().rpartition(".")[2])]) + content


def journal(gambol):
    gambol.case({"c1": [8e3, 9e3], "initial_gap": [0.01, 1]}, [0], ["gap_final"])
    records = bytearray(gambol.journals()[0].read_bytes())
    manifest = (gambol.folder / "study.nc.parts" / "manifest").read_bytes()
    at = 0
    while at < len(records):  # the target seals those whose checksum is 0
        records[at + 4 : at + 8] = bytes(4)
        at += struct.unpack_from("<I", records, at + 8)[0]
    legends = re.findall(rb"^[0-9a-f]+ steps .*\n", manifest, re.M)
    yield b"\0" + b"0 a(time) b(impact)\n" + b"".join(legends) + b"\0" + records
    yield b"\1" + manifest[:-17]
    yield b"\2" + struct.pack("IId30Q", 0x31534247, 2, 1.5, *range(30)) * 2


TARGETS = (study, formula, drive, quantity, csv, series, program, source, mesh, journal)
SEEDS = {target.__name__: target for target in TARGETS}
