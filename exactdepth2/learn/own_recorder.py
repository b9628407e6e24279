"""A user's rule or prior as a `check.Source`."""

from collections.abc import Callable, Mapping, Sequence

from exactdepth2.learn.examples import Example
from exactdepth2.learn.recorders import Recorder, has_block, recorder_for
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.networks import Gate, SignedNode
from exactdepth2.paper.reals import Rational


class OwnRun:
    def __init__(self, settings: Settings, examples: Sequence[Example]) -> None:
        self._settings, self._examples = settings, examples

    def has_block(self) -> Callable[[Gate], bool]:
        return has_block(self._settings, self._examples) or (lambda node: True)

    def recorder(self, u: Mapping[SignedNode, Rational], is_exact: bool) -> Recorder:
        return recorder_for(self._settings, u, is_exact)
