"""Runs gambol's studies, and draws their results. A result is an xarray Dataset."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._version import VERSION

if TYPE_CHECKING:
    from ._animate import animate
    from ._dataset import groups, summary
    from ._errors import RunError, StudyError, StudyWarning
    from ._plot import plot
    from ._run import Interrupted, Stopped, evaluate, run
    from ._strip import strip

__all__ = [
    "Interrupted",
    "RunError",
    "Stopped",
    "StudyError",
    "StudyWarning",
    "animate",
    "evaluate",
    "groups",
    "plot",
    "run",
    "strip",
    "summary",
]
__version__ = VERSION

_MODULES = {
    "_animate": ["animate"],
    "_dataset": ["groups", "summary"],
    "_errors": ["RunError", "StudyError", "StudyWarning"],
    "_plot": ["plot"],
    "_run": ["Interrupted", "Stopped", "evaluate", "run"],
    "_strip": ["strip"],
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that the command can answer --help, or name a missing library.
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module 'gambol' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
