"""What the engine adds to a user's trivial model, beside Dakota and SALib with multiprocessing.

Each figure is the CPU time of all processes, less that of a short run, so start-up is left out.
Everything runs one case at a time.
"""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from statistics import median

from bench import peers
from bench.timing import ROUNDS, run_fresh, timed
from support import plugins
from support.external import function_study
from support.program import ROOT

FEW = 64
SUM = r"""#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) { printf("y %.17g\n", atof(argv[1]) + atof(argv[2])); }
"""
SUM_FOR_DAKOTA = r"""#include <stdio.h>
int main(int argc, char **argv) {
  double a, b;
  fscanf(fopen(argv[1], "r"), "%*d %*s %lf %*s %lf", &a, &b);
  fprintf(fopen(argv[2], "w"), "%.17g\n", a + b);
}
"""
SPAWN = r"""#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
extern char **environ;
int main(int argc, char **argv) {
  char *words[] = {"./sum", "0.12345678901234567", "0.76543210987654321", NULL}, text[64];
  for (int left = atoi(argv[1]), ends[2], id, status; left--;) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    pipe(ends);
    posix_spawn_file_actions_adddup2(&actions, ends[1], 1);
    if (posix_spawn(&id, *words, &actions, NULL, words, environ)) return 1;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    while (read(ends[0], text, sizeof text) > 0) continue;
    close(ends[0]);
    waitpid(id, &status, 0);
  }
}
"""
POOL = """import multiprocessing, subprocess, sys
from SALib.sample import sobol

def function(x):
    return x[0] + x[1]

def program(x):
    return float(subprocess.check_output(["./sum", *map(repr, x)]).split()[1])

problem = {"num_vars": 2, "names": ["a", "b"], "bounds": [[0, 1]] * 2}
rows = sobol.sample(problem, int(sys.argv[1]) // 4, calc_second_order=False, seed=1).tolist()
with multiprocessing.Pool(1) as pool:
    pool.map(globals()[sys.argv[2]], rows, int(sys.argv[3]) or None)
"""
BARE_POOL = """import multiprocessing, random, sys

def function(x):
    return {"y": x[0] + x[1]}

rows = [(random.random(), random.random()) for _ in range(int(sys.argv[1]))]
with multiprocessing.Pool(1) as pool:
    pool.map(function, rows, int(sys.argv[2]) or None)
"""
DAKOTA = """method sampling sample_type random samples = {count} seed = 1 output silent
variables uniform_uncertain = 2 lower_bounds 0 0 upper_bounds 1 1
interface {interface}
responses response_functions = 1 no_gradients no_hessians
"""
RANGES = {"a": {"range": [0, 1]}, "b": {"range": [0, 1]}}


def outside(gambol, *command):
    words = [str(word) for word in command]
    options = {"cwd": gambol.folder, "stdout": subprocess.DEVNULL, "check": True}
    return timed(lambda: subprocess.run(words, **options))


def ours(gambol, study):
    def run(count):
        shutil.rmtree(gambol.folder / "study.nc.parts", ignore_errors=True)
        return run_fresh(gambol, study | {"design": {"sobol": count}}, "--threads", 1)

    return run


def dakota(gambol, interface):
    program = peers.dakota()

    def run(count):
        name = gambol.write(DAKOTA.format(count=count, interface=interface), "dakota.in")
        return outside(gambol, program, "-i", name)

    return program and run


def salib(gambol, model, chunk):
    python = sys.executable if find_spec("SALib") else shutil.which(ROOT / "build/conda/bin/python")
    name = gambol.write(POOL, "pool.py")
    return python and (lambda count: outside(gambol, python, name, count, model, chunk))


def compare(contenders, rounds=ROUNDS):
    """Each is a number of cases, and what runs that many. The ratios are to the first."""
    present = {name: entry for name, entry in contenders.items() if entry[1]}
    costs = {name: [] for name in present}
    for _ in range(rounds):
        for name, (count, run) in present.items():
            costs[name].append([(a - b) / (count - FEW) for a, b in zip(run(count), run(FEW))])
    first = next(iter(costs.values()))
    for name in contenders:
        if name not in present:
            print(f"  {name}: skipped, since it is not installed")
            continue
        wall, cpu = (1e6 * median(times) for times in zip(*costs[name]))
        ratio = median(own[1] / other[1] for own, other in zip(costs[name], first))
        print(f"  {name}: {cpu:.1f} us per case ({wall:.1f} by the clock), ratio {ratio:.2f}")


def plugin(gambol):
    def study(name, time, **plugin):
        library = gambol.write(plugins.source("a b", **plugin), name)
        return {"model": {"library": library}, "parameters": RANGES, "time": time}

    function = study("function.c", [0], outputs="y", observe="out[0] = s->a + s->b;")
    equation = study("equation.c", [0, 1], states="y", start="", rate="f[0] = s->a + s->b;")
    compare(
        {
            "gambol, a plug-in": (2**18, ours(gambol, function)),
            "gambol, a plug-in that integrates y' = a + b": (2**15, ours(gambol, equation)),
            "Dakota, a linked function": (
                2**15,
                dakota(gambol, "direct analysis_drivers 'text_book'"),
            ),
            "SALib, a case per message, nothing saved": (2**15, salib(gambol, "function", 1)),
            "SALib, in four chunks, nothing saved": (2**18, salib(gambol, "function", 0)),
        },
        rounds=3,
    )


def command(gambol):
    for name, text in {"sum": SUM, "sum_for_dakota": SUM_FOR_DAKOTA, "spawn": SPAWN}.items():
        plugins.call("cc", "-O2", "-w", "-xc", "-", "-o", name, input=text, cwd=gambol.folder)
    study = {"model": {"command": ["./sum", "{a}", "{b}"]}, "variables": RANGES, "outputs": ["y"]}
    compare(
        {
            "a loop in C that spawns it": (2**11, lambda count: outside(gambol, "./spawn", count)),
            "gambol, a command": (2**11, ours(gambol, study)),
            "Dakota": (2**10, dakota(gambol, "fork analysis_drivers './sum_for_dakota'")),
            "SALib, nothing saved": (2**11, salib(gambol, "program", 0)),
        }
    )


def python(gambol):
    def pool(chunk):
        name = gambol.write(BARE_POOL, "bare_pool.py")
        return lambda count: outside(gambol, sys.executable, name, count, chunk)

    os.environ["GAMBOL_PYTHON"] = sys.executable
    study = function_study(gambol, "def f(a, b):\n    return {'y': a + b}", RANGES)
    compare(
        {
            "gambol, a Python function": (2**14, ours(gambol, study)),
            "multiprocessing.Pool, a case per message, nothing saved": (2**14, pool(1)),
            "multiprocessing.Pool, in four chunks, nothing saved": (2**17, pool(0)),
        },
        rounds=3,
    )


BENCHMARKS = {"plugin": plugin, "command": command, "python": python}
