"""Auer, Kwek, Maass and Warmuth's depth-two learners (COLT 1996), in exact arithmetic.

The names in `__all__` and in `exactdepth2.testing` are the public API; docs/api.md describes it.
Everything else may change.
"""

__all__ = [  # noqa: F405
    "BatchLearner",
    "BatchPrediction",
    "BatchReport",
    "Block",
    "Bracket",
    "Cells",
    "Claim",
    "CostlyRun",
    "Counterexample",
    "Enclosure",
    "Errata",
    "Erratum",
    "HiddenNode",
    "InputError",
    "Layout",
    "Learner",
    "LimitError",
    "PastTrial",
    "Report",
    "Rule",
    "Table",
    "Transfer",
    "Trial",
    "adversary",
    "cells",
    "check",
    "check_batch",
    "errata",
    "exp",
    "ln",
    "plot",
    "read_table",
    "refute",
    "weights",
]

# The names load on first use. The command runs this file before it can catch Ctrl-C, so nothing
# is imported here, not even `typing`.
TYPE_CHECKING: bool = False
if TYPE_CHECKING:
    from exactdepth2._public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from exactdepth2 import _public

        return globals().setdefault(name, getattr(_public, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__} - {"TYPE_CHECKING"})
