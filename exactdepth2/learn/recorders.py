"""The recorder for any settings: the engine's, or the flat one for a user's rule or prior."""

from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from exactdepth2.geometry.lattice import has_integer_point
from exactdepth2.geometry.polyhedra import FastPolyhedron
from exactdepth2.learn.engine.experts import Experts
from exactdepth2.learn.engine.recording import EngineRecorder
from exactdepth2.learn.engine.run import make_experts
from exactdepth2.learn.examples import Example
from exactdepth2.learn.flat_learner import FlatLearner
from exactdepth2.learn.flat_recorder import FlatRecorder
from exactdepth2.learn.own_distance import OwnDistance
from exactdepth2.learn.priors import has_block as has_block
from exactdepth2.learn.record import Ledger
from exactdepth2.learn.rules import OwnRule
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.networks import SignedNode
from exactdepth2.paper.reals import Rational

_BOUNDS = ("theorem-3.2", "volume-bound", "neuron-bound")


class Recorder(Protocol):
    ledger: Ledger
    """The trials that have finished."""

    def play(self, examples: Iterable[Example]) -> Ledger: ...


def recorder_for(
    settings: Settings,
    u: Mapping[SignedNode, Rational],
    is_exact: bool,
    make: Callable[[Settings], Experts] = make_experts,
) -> Recorder:
    """A new run at the current precision. It follows the blocks that hold the comparator `u`."""
    if not settings.is_own:
        return EngineRecorder(settings, make(settings), is_exact, list(u))
    learner = FlatLearner(settings, is_exact, FastPolyhedron)
    rule = learner.rule if isinstance(learner.rule, OwnRule) else None
    distance = OwnDistance(rule, settings, u) if rule and rule.overrides("distance") else None
    return FlatRecorder(
        learner,
        settings,
        u,
        lambda B, kept: settings.prior is None and has_integer_point(B, kept, settings.C),
        is_uniform=rule is None,
        unmet=_unmet(settings, rule),
        own_distance=distance,
    )


def _unmet(settings: Settings, rule: OwnRule | None) -> dict[str, str]:
    """The claims that say nothing about this learner, each with the reason."""
    unmet: dict[str, str] = {}
    if settings.prior:
        unmet |= dict.fromkeys(_BOUNDS, "the bound is proved for volumes, not for another prior")
        unmet["lemma-3.4"] = "the lemma is about volumes, not about another prior"
    if rule and not rule.constants:
        unmet["constants"] = "the rule claims no a and b; give it a method constants"
    if rule and rule.overrides("first_weights"):
        unmet |= dict.fromkeys(_BOUNDS, "the bound is proved for the paper's first weights")
    if rule and rule.overrides("distance"):
        unmet |= dict.fromkeys((*_BOUNDS, "1-all", "weights"), "it rests on the paper's distance")
        if not rule.overrides("f"):
            unmet |= dict.fromkeys(("5", "6", "7-8"), "the rule has its own distance, but no f")
    elif rule and rule.is_signed:
        why = "the paper's distance needs pairs of weights; give the rule a distance of its own"
        unmet |= dict.fromkeys((*_BOUNDS, "D", "1-all", "weights"), why)
    return unmet
