"""The on-line learner as users see it."""

import weakref
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from typing import NoReturn, Self, Unpack, cast

from exactdepth2.arguments.examples import Example, read_label, read_pattern
from exactdepth2.arguments.networks import network_from_json
from exactdepth2.arguments.points import read_max_blocks
from exactdepth2.arguments.settings import Options, resolve
from exactdepth2.arithmetic.enclosure import Enclosure
from exactdepth2.arithmetic.numbers import Number
from exactdepth2.claims.premises import is_in_box
from exactdepth2.engine.dask.spreading import Scheduler, spread
from exactdepth2.engine.regions import Block
from exactdepth2.engine.run import Run, Trial, make_experts
from exactdepth2.errors import InputError
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import Gate


class Learner:
    """Figure 3, or with ``neuron=True`` Figure 2, for patterns of `inputs` numbers.

    A depth-two learner needs `range`, the paper's P. A call that raises changes nothing.
    `workers` spreads the blocks over that many local processes, and `scheduler`, an address or a
    `Client`, over a Dask cluster. Either is held until `close`, or the end of a ``with`` block.

    >>> learner = Learner(2, range=5, digits=6)
    >>> learner.update([1, -2], 1).loss
    Enclosure(0.693147…)
    >>> learner.predict([1, -2]) == learner.predict(["1", -2.0])
    True
    >>> [(block.label, str(block.plus)) for block in learner.blocks()]
    [('0', '0.249026'), ('1', '0.282183')]
    """

    def __init__(
        self,
        inputs: int,
        *,
        workers: int | None = None,
        scheduler: Scheduler | None = None,
        **settings: Unpack[Options],
    ) -> None:
        resolved, held = resolve(inputs, settings), ExitStack()
        make_blocks = held.enter_context(spread(resolved, workers, scheduler))
        self._close = weakref.finalize(self, held.close)
        self._run = Run(resolved, make=partial(make_experts, make_blocks=make_blocks))
        self._listed: tuple[int, dict[object, Block]] = -1, {}

    def close(self) -> None:
        """Let go of the workers, if there are any, and of the blocks on them."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Learner cannot be copied or pickled; give a new one the same settings and trials"
        )

    def predict(self, x: Iterable[Number]) -> Enclosure:
        """The prediction ŷ for a pattern. It changes nothing."""
        return self._run.predict(self._pattern(x))

    def update(self, x: Iterable[Number], y: Number) -> Trial:
        """One whole trial: predict on x, suffer the loss against y, and learn."""
        return self._run.update(Example(self._pattern(x), read_label(self._run.settings, y, "y")))

    def blocks(self) -> list[Block]:
        """Every block with its volume and weights, by projection and then by label."""
        return self._run.blocks()

    def block_of(self, inputs: Iterable[int], weights: Iterable[Number]) -> Block | None:
        """The block that holds the hidden node with these inputs and integer weights (c₀, …).

        It is None if the node is in no block, as may happen with a prior, or with C = 0.
        """
        settings, node = self._run.settings, {"inputs": inputs, "weights": weights, "output": 0}
        if settings.neuron:
            raise InputError("a single neuron has no hidden nodes")
        network = network_from_json({"nodes": [node]}, settings)
        if self._listed[0] != self.trials:
            self._listed = self.trials, {(B.inputs, B.label): B for B in self.blocks()}
        gate = cast(Gate, network[0][0])
        label = "".join(str(gate(x)) for x in self._run.patterns)
        return self._listed[1].get((gate.inputs, label)) if is_in_box(network, settings) else None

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
