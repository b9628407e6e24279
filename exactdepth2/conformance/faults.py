"""The catalogue: mistakes that a reader of the paper might make. `model.py` makes each of them."""

from collections.abc import Callable
from enum import Enum

from exactdepth2.conformance.problems import Problem
from exactdepth2.geometry.arrangement import paper_box

_CELLS, _DEPTH2, _BATCH = {"cells"}, {"depth2"}, {"batch"}
_BOXES = {"cells", "depth2"}
_LEARNERS = {"neuron", "depth2", "batch"}


def _always(problem: Problem) -> bool:
    return True


def _gradient(problem: Problem) -> bool:
    return not problem.is_winnow


def _winnow(problem: Problem) -> bool:
    return problem.is_winnow


def _normalised(problem: Problem) -> bool:
    return problem.settings.rule.normalised


def _curved(problem: Problem) -> bool:
    return problem.settings.transfer not in ("identity", "threshold")


def _two_rates(problem: Problem) -> bool:
    return problem.settings.transfer not in ("tanh", "arctan")


def _projections(problem: Problem) -> bool:
    return len(problem.settings.projections) > 1


def _own_box(problem: Problem) -> bool:
    own, usual = problem.settings.C, paper_box(problem.settings.d, problem.settings.P)
    return own != usual


def _some_box(problem: Problem) -> bool:
    return problem.settings.C > 0


def _few_points(problem: Problem) -> bool:
    return len(problem.xs) <= 10


class Fault(Enum):
    """The mistake, where to look, and the kinds of case and settings that allow it."""

    THRESHOLD_AT_ZERO = (
        "A hidden node's threshold is 0, as in section 2, where it must be 1/2.",
        "Lemmas 3.3 and 3.4",
        _BOXES,
    )
    BOX_WITHOUT_HALF = (
        "The box reaches to C, where it must reach to C + 1/2.",
        "Figure 3, Initialization",
        _BOXES,
        _some_box,
    )
    BOX_IGNORED = (
        "C is always (8Pd)^(3d), although the case gives another.",
        "Lemma 3.3",
        _BOXES,
        _own_box,
    )
    SIDES_SWAPPED = (
        "A block outputs 1 below its hyperplane, where it must do so above.",
        "Lemma 3.3",
        _BOXES,
    )
    LABELS_REVERSED = (
        "A cell's label lists the points from last to first.",
        "the protocol's cells",
        _CELLS,
    )
    SHARES_FOR_VOLUMES = (
        "Volumes are divided by the volume of the box.",
        "the protocol's cells",
        _CELLS,
    )
    EMPTY_CELLS_KEPT = (
        "Every labelling counts as a cell, even one that holds only points on the hyperplanes.",
        "Lemma 3.5",
        _CELLS | _BATCH,
        _few_points,
    )
    VOLUMES_IGNORED = (
        "Every block counts alike: its weight is not multiplied by its volume.",
        "Figure 3, Prediction",
        _DEPTH2,
    )
    WEIGHTS_HALVED = (
        "A split halves the weights w, which both parts must inherit unchanged.",
        "Figure 3, Notations",
        _DEPTH2,
    )
    EQUAL_PARTS = (
        "A split gives each part half of the block's total weight, whatever their volumes.",
        "Figure 3, Notations",
        _DEPTH2,
    )
    NORMALISER_WITHOUT_VOLUMES = (
        "The normaliser sums the weights without multiplying them by the volumes.",
        "Figure 3, Update",
        _DEPTH2,
        _normalised,
    )
    PROJECTION_MISSED = (
        "The last of the C(N, d) projections is left out.",
        "Figure 3, Initialization",
        _DEPTH2 | _BATCH,
        _projections,
    )
    PROJECTIONS_REPEAT_INPUTS = (
        "Projections that take one input twice are included.",
        "Figure 3, Initialization",
        _DEPTH2 | _BATCH,
        lambda problem: problem.settings.d > 1,
    )
    NORM_LEFT_OUT = (
        "The factor U is missing from the weighted sum, or from Winnow's first weights.",
        "Figures 2 and 3, Prediction",
        _LEARNERS,
    )
    NO_NORMALISATION = (
        "The weights are not normalised after an update.",
        "Figures 2 and 3, Update",
        _LEARNERS,
        _normalised,
    )
    SIGNS_NORMALISED_APART = (
        "The positive and the negative weights are each normalised by their own sum.",
        "Figures 2 and 3, Update",
        _LEARNERS,
        _normalised,
    )
    PRINTED_RATE = (
        "The rate is the printed profile's, although the case gives another.",
        "Figure 3, Initialization",
        _LEARNERS,
        _two_rates,
    )
    CORRECTED_RATE = (
        "The rate is the corrected profile's, although the case gives another.",
        "the protocol's start",
        _LEARNERS,
    )
    RATE_TIMES_NORM = (
        "The update's exponent has an extra factor U.",
        "Figures 2 and 3, Update",
        _LEARNERS,
        _gradient,
    )
    RATE_DOUBLED = (
        "The update's exponent has an extra factor 2, as the square loss's derivative has.",
        "section 3.4",
        _LEARNERS,
        _gradient,
    )
    SLOPE_IN_UPDATE = (
        "The update's exponent has the transfer's slope as a factor, which the loss cancels.",
        "Figures 2 and 3, Update",
        _LEARNERS,
        _curved,
    )
    ERROR_BEFORE_TRANSFER = (
        "The update's error is taken from the weighted sum, not from the prediction.",
        "Figures 2 and 3, Update",
        _LEARNERS,
        _curved,
    )
    UPDATE_REVERSED = (
        "The update's error is the prediction less the label, not the label less the prediction.",
        "Figures 2 and 3, Update",
        _LEARNERS,
    )
    NEGATIVE_WEIGHTS_FROZEN = (
        "Only the positive weights are multiplied by the update's factor.",
        "Figures 2 and 3, Update",
        _LEARNERS,
        lambda problem: not problem.settings.monotone,
    )
    OUTPUT_LEFT_OUT = (
        "The update leaves out h, the input or the block's output, so all weights move alike.",
        "Figures 2 and 3, Update",
        _LEARNERS,
    )
    PREDICTION_AFTER_UPDATE = (
        "A prediction is recorded after the update of its trial, not before.",
        "Figures 2 and 3, Prediction",
        _LEARNERS,
    )
    LABELS_TRUNCATED = (
        "Fractional labels are cut to integers.",
        "Theorem 3.2",
        _LEARNERS,
        lambda problem: any(y.q != 1 for y in problem.ys),
    )
    STRICT_THRESHOLD = (
        "Winnow predicts 1 when z > 1, where it must when z >= 1.",
        "section 3.5",
        _LEARNERS,
        _winnow,
    )
    WINNOW_THRESHOLD_AT_HALF = (
        "Winnow's threshold is the hidden nodes' 1/2, where it must be 1.",
        "section 3.5",
        _LEARNERS,
        _winnow,
    )
    UPDATE_WITHOUT_MISTAKE = (
        "Winnow also updates when its prediction was right.",
        "section 3.5",
        _LEARNERS,
        _winnow,
    )
    NO_DEMOTION = (
        "Winnow does not update when it wrongly predicts 1.",
        "section 3.5",
        _LEARNERS,
        _winnow,
    )
    LATER_PATTERNS_LEFT_OUT = (
        "The hidden nodes come from the first tau patterns and the query, not from all m+1.",
        "section 4",
        _BATCH,
    )
    EQUAL_NODES_MERGED = (
        "Nodes of different projections count once if their outputs are the same.",
        "section 4",
        _BATCH,
        _projections,
    )

    def __init__(
        self,
        mistake: str,
        where: str,
        kinds: set[str],
        possible: Callable[[Problem], bool] = _always,
    ) -> None:
        self.mistake, self.where = mistake, where
        self._kinds, self._possible = kinds, possible

    @property
    def flag(self) -> str:
        """The name that users see."""
        return self.name.lower().replace("_", "-")

    def applies(self, problem: Problem) -> bool:
        return problem.kind in self._kinds and self._possible(problem)
