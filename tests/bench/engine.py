"""What the engine adds to a case, and what the gather and its indices cost."""

import json
import multiprocessing
import os
import subprocess
import time
from statistics import median

from bench.timing import ROUNDS, WATCH_MEMORY, peak_megabytes, run_fresh, timed
from support import salib
from support.program import MPI_ENVIRONMENT, PROGRAM


def short_cases(count):
    parameters = {"c1": {"range": [8e3, 9e3]}, "initial_gap": {"log_range": [0.01, 1]}}
    return {
        "parameters": parameters,
        "design": {"sobol": count},
        "time": [0],
        "outputs": ["gap_final"],
    }


def overhead(gambol):
    def pool():
        with multiprocessing.Pool(1) as workers:
            workers.map(abs, range(10**5), chunksize=1)

    own = time.process_time()
    peer = (timed(pool)[1] + time.process_time() - own) / 10**5
    print(f"multiprocessing.Pool, a case per message, nothing saved: {1e6 * peer:.1f} us per case")
    runs = {10**5: [], 10**6: [], 10**7: []}
    for _ in range(3):
        for count, figures in runs.items():
            for path in [*gambol.journals(), gambol.folder / "study.nc"]:  # or this would be timed
                path.unlink(missing_ok=True)
            times = run_fresh(gambol, short_cases(count), "--threads", 1, launcher=WATCH_MEMORY)
            figures.append((*times, peak_megabytes(gambol)))
    for count, figures in runs.items():
        wall, cpu, peak = map(median, zip(*figures))
        print(
            f"  {count:.0e} cases: {wall:.2f} s, {1e6 * cpu / count:.1f} us per case, {peak:.0f} MB"
        )


def dispatcher(_):
    command = ["mpirun", "-n", "2", PROGRAM.parent / "tests" / "bench_dispatch"]
    rate = json.loads(subprocess.check_output(command, env={**os.environ, **MPI_ENVIRONMENT}))
    print(f"the dispatcher answers {rate} requests a second, over TCP on loopback")


def journals(gambol, count=10_000, ncases=10**6):
    """Deals the records of a run out, ten at a time, as that many ranks would have written them."""
    run_fresh(gambol, {**short_cases(ncases), "solver": {"verify": 0}})
    one = timed(lambda: gambol("gather", "study.nc"))[0]
    (whole,) = gambol.journals()
    data = whole.read_bytes()
    whole.unlink()
    chunk = 10 * len(data) // ncases
    for rank in range(count):
        pieces = (data[at : at + chunk] for at in range(rank * chunk, len(data), count * chunk))
        whole.with_name(f"{rank}.journal").write_bytes(b"".join(pieces))
    many = timed(lambda: gambol("gather", "study.nc"))[0]
    assert gambol.status()["ok"] == ncases
    print(f"gathering {ncases:.0e} cases: {one:.1f} s from one journal, {many:.1f} s from {count}")


def sobol(gambol):
    """Outputs are added to a study whose cases are stored, and the gather is timed."""
    variables = {f"x{j}": {"range": [0, 1]} for j in range(8)}
    study = {"model": None, "variables": variables, "design": {"saltelli": 2**14}}

    def gather_cpu(design, count):
        derived = {f"y{k}": f"x0 * x1 + {k} * x2" for k in range(count)}
        run_fresh(gambol, {**study, "design": design, "derived": derived})
        return min(timed(lambda: gambol("gather", "study.nc"))[1] for _ in range(ROUNDS))

    # Less what the same outputs cost in a design of as many cases that has no indices.
    plain, blocks = {"sobol": 10 * 2**14}, study["design"]
    storing = gather_cpu(plain, 101) - gather_cpu(plain, 1)
    ours = (gather_cpu(blocks, 101) - gather_cpu(blocks, 1) - storing) / 100
    peer = salib.analyse(gambol, "sobol", "y0")["cpu_seconds"]
    print(f"S1 and ST with intervals: SALib {peer:.2f} s per output, ours {1e3 * ours:.1f} ms")
    print(f"  {peer / ours:.0f} times as fast; storing an output takes {10 * storing:.1f} ms")

    derived = {f"y{k}": f"x{k} * time + x7" for k in range(3)}
    series = {**study, "time": {"range": [0, 1], "count": 1000}, "derived": derived}
    wall, _ = run_fresh(gambol, series, launcher=WATCH_MEMORY)
    print(f"  three series of 1,000 times: {wall:.0f} s, {peak_megabytes(gambol):.0f} MB")


BENCHMARKS = {f.__name__: f for f in (overhead, dispatcher, journals, sobol)}
