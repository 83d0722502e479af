import os

import pytest
from hypothesis import HealthCheck, configuration, settings

from support.program import PROGRAM, Gambol

configuration.set_hypothesis_home_dir(PROGRAM.parent / "hypothesis")
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=300 if os.environ.get("GAMBOL_TEST_FULL") else 30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def gambol(tmp_path):
    program = Gambol(tmp_path)
    yield program
    program.end_processes()


def pytest_runtest_setup(item):
    if item.get_closest_marker("full") and not os.environ.get("GAMBOL_TEST_FULL"):
        pytest.skip("slow: run tests/run.sh --full")
