#!/usr/bin/python3
"""Fuzzes the parsers under ASan and UBSan, with clang's libFuzzer. Build with tests/run.sh first.

The inputs that reach new code are kept in build-fuzz/corpus for the next run, and one that fails in
build-fuzz/TARGET-crash-*.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from fuzz.seeds import SEEDS
from support.program import ROOT, Gambol

BUILD = ROOT / "build-fuzz"


def build(targets):
    options = ["-DCMAKE_C_COMPILER=clang", "-DGAMBOL_TESTS=ON", "-DGAMBOL_SANITIZE=ON"]
    flags = "-DCMAKE_C_FLAGS_RELEASE=-O1 -Wno-pass-failed -fsanitize=fuzzer-no-link"
    flags += f" -fsanitize-coverage-ignorelist={Path(__file__).resolve().with_name('untraced.txt')}"
    flags += " -D__SANITIZE_ADDRESS__"  # which gcc defines by itself
    subprocess.run(["cmake", "-S", ROOT, "-B", BUILD, *options, flags], check=True)
    names = [f"fuzz_{target}" for target in targets]
    subprocess.run(["cmake", "--build", BUILD, "--parallel", "2", "--target", *names], check=True)


def survives(target, seconds, folder):
    corpus = BUILD / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[target](Gambol(folder))):
        (corpus / f"seed-{number}").write_bytes(seed)
    options = {
        "max_total_time": seconds,
        "max_len": 4096,
        "timeout": 60,
        "rss_limit_mb": 4096,
        "entropic_scale_per_exec_time": 1,
        "print_final_stats": 1,
        "artifact_prefix": f"{BUILD}/{target}-",
    }
    words = [f"-{name}={value}" for name, value in options.items()]
    command = [BUILD / "tests" / f"fuzz_{target}", *words, corpus]
    return subprocess.run(command, cwd=folder).returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(SEEDS)}; default: all")
    parser.add_argument("--seconds", type=int, default=600, help="for each target; default: 600")
    arguments = parser.parse_args()
    targets = arguments.targets or list(SEEDS)
    build(targets)
    failed = []
    for target in targets:
        with tempfile.TemporaryDirectory() as folder:
            if not survives(target, arguments.seconds, Path(folder)):
                failed.append(target)
    if failed:
        sys.exit(f"these failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
