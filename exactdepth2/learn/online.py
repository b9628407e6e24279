"""The on-line learner as users see it."""

import weakref
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from typing import ClassVar, Self, Unpack, cast

from exactdepth2.data.frames import Form, names_of
from exactdepth2.data.scales import read_max_blocks, read_scale
from exactdepth2.enclosure import Enclosure
from exactdepth2.errors import InputError
from exactdepth2.learn.blocks import Block
from exactdepth2.learn.dask.spreading import Scheduler, spread
from exactdepth2.learn.engine.run import Run, Trial, make_experts
from exactdepth2.learn.examples import Example, read_label, read_pattern
from exactdepth2.learn.networks import is_in_box, network_from_json
from exactdepth2.learn.pickling import Keepable
from exactdepth2.learn.saving import Path, Stored, code_among, load
from exactdepth2.learn.settings import Options, resolve
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import Gate
from exactdepth2.rationals import Number


class Learner(Keepable):
    """Figure 3, or with ``neuron=True`` Figure 2, for patterns of `inputs` numbers.

    A depth-two learner needs `range`, the paper's P. Inputs are multiplied by `scale`, and if
    they have names, are matched with those of the first trial. A call that raises changes nothing.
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

    _IS_BATCH = False
    _OWN_FIELDS: ClassVar = {"_made_from", "_form", "_close", "_run", "_listed"}

    def __init__(
        self,
        inputs: int,
        *,
        scale: Number | None = None,
        workers: int | None = None,
        scheduler: Scheduler | None = None,
        **settings: Unpack[Options],
    ) -> None:
        if isinstance(factor := None if scale is None else read_scale(scale), str):
            raise InputError("a Learner has no table to find a scale from; give a number")
        new = Stored(resolve(inputs, settings), Form(None, factor), [], 0, code_among(settings))
        self._restore(new, workers, scheduler)

    @classmethod
    def load(
        cls,
        path: Path,
        *,
        workers: int | None = None,
        scheduler: Scheduler | None = None,
        **settings: Unpack[Options],
    ) -> Self:
        """The learner that `save`, or `run --save`, wrote. It takes as long as learning did.

        `digits` and `max_blocks` may change. A rule, prior or transfer of your own is code, which
        no file holds, so give it again.
        """
        learner = cls.__new__(cls)
        learner._restore(load(path, settings), workers, scheduler)
        return learner

    def _restore(
        self, stored: Stored, workers: int | None = None, scheduler: Scheduler | None = None
    ) -> None:
        self._made_from, self._form = stored._replace(examples=[]), stored.form
        self._listed: tuple[int, dict[object, Block]] = -1, {}
        with ExitStack() as held:
            make_blocks = held.enter_context(spread(stored.settings, workers, scheduler))
            make = partial(make_experts, make_blocks=make_blocks)
            self._run = Run(stored.settings, len(stored.examples), make)
            stored.replay(self._run)
            self._close = weakref.finalize(self, held.pop_all().close)

    def _stored(self) -> Stored:
        return self._made_from.after(self._run)._replace(form=self._form)

    def close(self) -> None:
        """Let go of the workers, if there are any, and of the blocks on them."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def predict(self, x: Iterable[Number]) -> Enclosure:
        """The prediction ŷ for a pattern. It changes nothing."""
        return self._run.predict(self._pattern(x))

    def predict_many(self, xs: Iterable[Iterable[Number]]) -> list[Enclosure]:
        """A prediction for each row."""
        rows, settings = enumerate(self._form.read_all(xs)), self._run.settings
        patterns = [
            read_pattern(settings, x, f"xs[{t}][{{}}]".format, self._form.factor) for t, x in rows
        ]
        return list(map(self._run.predict, patterns))

    def update(self, x: Iterable[Number], y: Number) -> Trial:
        """One whole trial: predict on x, suffer the loss against y, and learn."""
        example = Example(self._pattern(x), read_label(self._run.settings, y, "y"))
        form, self._form = self._form, self._form._replace(names=self._form.names or names_of(x))
        try:
            return self._run.update(example)
        except BaseException:
            self._form = form
            raise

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
        return self._run.settings.to_json() | self._form.stated()

    @property
    def max_blocks(self) -> int:
        """`update` raises `LimitError` rather than exceed this. Raise it to go on."""
        return self._run.max_blocks

    @max_blocks.setter
    def max_blocks(self, value: int) -> None:
        self._run.max_blocks = read_max_blocks(value, self._run.settings.d)

    def _pattern(self, x: Iterable[Number]) -> Pattern:
        place, form = "x[{}]".format, self._form
        return read_pattern(self._run.settings, form.read(x, place), place, form.factor)
