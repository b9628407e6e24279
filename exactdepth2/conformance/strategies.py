"""Random cases and examples, as strategies for Hypothesis."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, TypeVar, Unpack

from exactdepth2.conformance.cases import Fixture, make_case
from exactdepth2.conformance.draws import draw_example
from exactdepth2.conformance.problems import ONLINE
from exactdepth2.conformance.selection import Choice, draw_chosen, words
from exactdepth2.errors import InputError, needing_extra
from exactdepth2.learn.settings import Options, resolve, shows_settings
from exactdepth2.paper.transfers import TRANSFERS
from exactdepth2.rationals import fraction

if TYPE_CHECKING:
    from hypothesis.strategies import DrawFn, SearchStrategy

T = TypeVar("T")


def cases(*, model: str | None = None, transfer: str | None = None) -> "SearchStrategy[Fixture]":
    """Small on-line cases for `assert_conforms`, none of them hard; any model or transfer."""
    with needing_extra("testing", "exactdepth2.testing.cases"):
        from hypothesis import strategies
    choice = Choice.read(words(model, "model", ONLINE) or ONLINE, transfer, None, None)

    @strategies.composite
    def case(draw: "DrawFn") -> Fixture:
        _, problem = draw_chosen(_Drawing(draw), choice)
        return make_case(f"drawn-{problem.fingerprint()}", problem)

    return case().filter(lambda case: not case.hazards)


@shows_settings()
def sequences(
    inputs: int, *, max_trials: int = 10, **settings: Unpack[Options]
) -> "SearchStrategy[list[tuple[list[Fraction], Fraction]]]":
    """Lists of examples (x, y) that ``Learner(inputs, **settings)`` accepts."""
    with needing_extra("testing", "exactdepth2.testing.sequences"):
        from hypothesis import strategies
    resolved = resolve(inputs, settings)
    if resolved.rule.transfer.name not in TRANSFERS:
        raise InputError(f"labels can be drawn only for {', '.join(TRANSFERS)}")

    @strategies.composite
    def example(draw: "DrawFn") -> tuple[list[Fraction], Fraction]:
        x, y = draw_example(_Drawing(draw), resolved)
        return list(map(fraction, x)), fraction(y)

    return strategies.lists(example(), min_size=1, max_size=max_trials)


class _Drawing:
    """Hypothesis, as a `draws.Chooser`."""

    def __init__(self, draw: "DrawFn") -> None:
        self._draw = draw

    def between(self, least: int, most: int) -> int:
        from hypothesis.strategies import integers

        return self._draw(integers(least, most))

    def choice(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]
