"""Prove, refute and fuzz the bounds of learning theory."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regretproof.checking.from_sympy import prove
    from regretproof.checking.report import Report
    from regretproof.checking.results import TheoremResult
    from regretproof.checking.run import check
    from regretproof.checking.steps import StepResult
    from regretproof.errors import InputError
    from regretproof.fuzzing import assert_bound, fuzz

__all__ = ["InputError", "Report", "StepResult", "TheoremResult", "assert_bound", "check", "fuzz", "prove"]

# Each name is imported at its first use, so that the command and the pytest plugin start quickly.
_HOMES = {
    "check": "checking.run",
    "InputError": "errors",
    **dict.fromkeys(("assert_bound", "fuzz"), "fuzzing"),
    "prove": "checking.from_sympy",
    "Report": "checking.report",
    "StepResult": "checking.steps",
    "TheoremResult": "checking.results",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
