"""The on-line learner as users see it."""

from collections.abc import Iterable
from typing import Unpack

from exactdepth2.arithmetic.enclosure import Enclosure
from exactdepth2.arithmetic.numbers import Number
from exactdepth2.geometry.cells import read_max_blocks
from exactdepth2.learning.examples import Example, read_label, read_pattern
from exactdepth2.learning.run import Block, Run, Trial
from exactdepth2.learning.settings import Options, Pattern, resolve


class Learner:
    """Figure 3, or with ``neuron=True`` Figure 2, for patterns of `inputs` numbers.

    A depth-two learner needs `range`, the paper's P. A call that raises changes nothing.

    >>> learner = Learner(2, range=5, digits=6)
    >>> learner.update([1, -2], 1).loss
    Enclosure(0.693147…)
    >>> learner.predict([1, -2]) == learner.predict(["1", -2.0])
    True
    >>> [(block.label, str(block.plus)) for block in learner.blocks()]
    [('0', '0.249026'), ('1', '0.282183')]
    """

    def __init__(self, inputs: int, **settings: Unpack[Options]) -> None:
        self._run = Run(resolve(inputs, settings))

    def predict(self, x: Iterable[Number]) -> Enclosure:
        """The prediction ŷ for a pattern. It changes nothing."""
        return self._run.predict(self._pattern(x))

    def update(self, x: Iterable[Number], y: Number) -> Trial:
        """One whole trial: predict on x, suffer the loss against y, and learn."""
        return self._run.update(Example(self._pattern(x), read_label(self._run.settings, y, "y")))

    def blocks(self) -> list[Block]:
        """Every block with its volume and weights, by projection and then by label."""
        return self._run.blocks()

    @property
    def block_count(self) -> int:
        return self._run.block_count

    @property
    def trials(self) -> int:
        return self._run.trials

    @property
    def total_loss(self) -> Enclosure:
        return self._run.total_loss()

    @property
    def settings(self) -> dict[str, object]:
        """The settings in use, with defaults filled in, as the commands' JSON gives them."""
        return self._run.settings.to_json()

    @property
    def max_blocks(self) -> int:
        """`update` raises `LimitError` rather than exceed this. Raise it to go on."""
        return self._run.max_blocks

    @max_blocks.setter
    def max_blocks(self, value: int) -> None:
        self._run.max_blocks = read_max_blocks(value, self._run.settings.d)

    def _pattern(self, x: Iterable[Number]) -> Pattern:
        return read_pattern(self._run.settings, x, "x[{}]".format)
