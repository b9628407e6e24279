"""What the paper's algorithms have in common: blocks, a rule for their weights, and trials."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from .reals import Rational, Real, total
from .transfers import TransferFunction

Pattern: TypeAlias = tuple[Rational, ...]


class WeightedBlock(NamedTuple):
    """Hidden nodes that have agreed on every pattern so far; or one input of a single neuron."""

    projection: tuple[int, ...]
    """The inputs that it reads."""
    polyhedron: Any
    vol: Rational
    outputs: tuple[Rational, ...] = ()
    """On each pattern whose splits were kept, and then on the present one."""
    w_plus: Real = None
    w_minus: Real = None

    @property
    def h(self) -> Rational:
        return self.outputs[-1]

    def weighted(self, w_plus: Real, w_minus: Real) -> "WeightedBlock":
        return WeightedBlock(*self[:4], w_plus, w_minus)


class Constants(NamedTuple):
    """a and b of inequality (1)."""

    a: Rational
    b: Rational


class LearningRule(ABC):
    """How the output node learns its weights, and what the analysis knows about that."""

    transfer: TransferFunction
    U: Rational
    rate: Rational
    constants: Constants | None = None
    """None where none are known."""
    is_printed = False
    """Whether the paper's own theorems are claimed for the rule."""
    is_normalised = True
    """Whether the total weights sum to 1, and the weighted sum has the factor U."""
    is_monotone = False
    """Whether w⁻ is always 0."""
    is_mistake_driven = False
    """Whether a trial without a mistake changes nothing, not even the blocks."""
    has_rational_weights = False
    delta: Rational | None = None
    """The separation δ that the analysis asks of a comparator, if it asks any."""

    @abstractmethod
    def first_weights(self, whole: Rational) -> tuple[Real, Real]:
        """w₁⁺ and w₁⁻ of every block, where `whole` is the sum of all volumes."""

    @abstractmethod
    def weighted_sum(self, blocks: Sequence[WeightedBlock]) -> Real:
        """z, of which the prediction ŷ is φ(z)."""

    @abstractmethod
    def update(
        self, blocks: list[WeightedBlock], y: Rational, y_hat: Real
    ) -> list[WeightedBlock] | None:
        """The blocks with their new weights, or None to keep not even their splits."""


class TrialSteps(NamedTuple):
    z: Real
    y_hat: Real
    split: list[WeightedBlock]
    """B_{t+1}, with the weights w̃_t."""
    is_kept: bool


class Algorithm:
    """A rule over blocks. `receive` gives the blocks their outputs on a pattern, and may split."""

    def __init__(
        self,
        rule: LearningRule,
        blocks: Sequence[WeightedBlock],
        receive: Callable[[Sequence[WeightedBlock], Pattern], list[WeightedBlock]],
    ) -> None:
        self.rule, self.receive = rule, receive
        first = rule.first_weights(total(B.vol for B in blocks))
        self.blocks = [B.weighted(*first) for B in blocks]

    def weighted_sum(self, blocks: list[WeightedBlock]) -> Real:
        return self.rule.weighted_sum(blocks)

    def update(
        self, blocks: list[WeightedBlock], y: Rational, y_hat: Real
    ) -> list[WeightedBlock] | None:
        return self.rule.update(blocks, y, y_hat)

    def predict(self, x: Pattern) -> Real:
        return self.rule.transfer.phi(self.weighted_sum(self.receive(self.blocks, x)))

    def trial(self, x: Pattern, y: Rational) -> TrialSteps:
        split = self.receive(self.blocks, x)
        z = self.weighted_sum(split)
        y_hat = self.rule.transfer.phi(z)
        updated = self.update(split, y, y_hat)
        self.blocks = updated or self.blocks
        return TrialSteps(z, y_hat, split, updated is not None)
