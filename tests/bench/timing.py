"""Clocks and gauges for the benchmarks."""

import resource
import time

ROUNDS = 5  # the contenders take turns, so that a busy machine slows both
# The peak memory of a forked process counts that of Python, so GNU time starts the program.
WATCH_MEMORY = ["/usr/bin/time", "--format=%M", "--output=peak"]


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(action):
    """Wall seconds, and the CPU seconds of the processes that it ran."""
    wall, cpu = time.perf_counter(), children_cpu()
    action()
    return time.perf_counter() - wall, children_cpu() - cpu


def run_fresh(gambol, study, *arguments, **options):
    name = gambol.write(study)
    return timed(lambda: gambol("run", name, "--fresh", *arguments, **options))


def per_case(gambol, study, copies):
    """Wall and CPU seconds of a whole run on one thread, less those of a run with one case."""
    many, one = (
        run_fresh(gambol, {**study, "design": {"random": count}}, "--threads", 1)
        for count in (1 + copies, 1)
    )
    return [(a - b) / copies for a, b in zip(many, one)]


def peak_megabytes(gambol):
    """Of the last run that WATCH_MEMORY launched."""
    return int((gambol.folder / "peak").read_text()) * 1024 / 1e6


def loosest(tolerances, errors, target):
    """The first of two successive tolerances whose errors meet the target."""
    rows = zip(tolerances, errors, errors[1:])
    return next(rtol for rtol, this, tighter in rows if this <= target and tighter <= target)
