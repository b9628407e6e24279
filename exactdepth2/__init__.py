"""Auer, Kwek, Maass and Warmuth's depth-two learners (COLT 1996), in exact arithmetic.

The names in `__all__` and in `exactdepth2.testing` are the public API; docs/api.md describes it.
Everything else may change.
"""

from exactdepth2.arguments.rules import Rule
from exactdepth2.arguments.transfers import Transfer
from exactdepth2.arithmetic.enclosure import Enclosure
from exactdepth2.arithmetic.guarded import exp, ln
from exactdepth2.checks.check import check
from exactdepth2.checks.counterexamples import refute
from exactdepth2.checks.expected_loss import BatchReport, check_batch
from exactdepth2.checks.report import Report
from exactdepth2.checks.verdicts import Bracket, Claim
from exactdepth2.engine.batch import BatchPrediction
from exactdepth2.engine.regions import Block
from exactdepth2.engine.run import Trial
from exactdepth2.errors import InputError, LimitError
from exactdepth2.learners.batch import BatchLearner
from exactdepth2.learners.online import Learner
from exactdepth2.plotting import plot
from exactdepth2.points import cells, weights

__all__ = [
    "BatchLearner",
    "BatchPrediction",
    "BatchReport",
    "Block",
    "Bracket",
    "Claim",
    "Enclosure",
    "InputError",
    "Learner",
    "LimitError",
    "Report",
    "Rule",
    "Transfer",
    "Trial",
    "cells",
    "check",
    "check_batch",
    "exp",
    "ln",
    "plot",
    "refute",
    "weights",
]
