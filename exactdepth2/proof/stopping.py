"""A check that Ctrl-C or a limit stops keeps the trials that it has finished."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from exactdepth2.learn.examples import Example
from exactdepth2.learn.record import Ledger
from exactdepth2.memory import NoRoom
from exactdepth2.paper.reals import Undecided
from exactdepth2.precision import ZERO, precision
from exactdepth2.proof.judge import Evidence, Judged
from exactdepth2.proof.report import Report


class Stopped(BaseException):
    """A check ended early, after some trials on which the claims can still be judged."""

    trials: int
    _report: Callable[[], Report]

    def report(self) -> Report:
        """Without the claims about geometry, because the blocks may be gone."""
        with suppress(Undecided):
            return self._report()
        raise self


class Interrupted(Stopped, KeyboardInterrupt):
    pass


class OutOfRoom(Stopped, NoRoom):
    pass


class _Part(NamedTuple):
    ledger: Ledger
    bits: int
    judged: Judged | None

    @property
    def trials(self) -> int:
        return self.judged.trials if self.judged else len(self.ledger.entries)


class Progress:
    """How far a check has got, in this attempt or in an earlier one that got further."""

    def __init__(self) -> None:
        self._parts: list[_Part] = []

    @property
    def judged(self) -> Judged | None:
        return self._parts[-1].judged

    def follow(
        self,
        examples: Iterable[Example],
        ledger: Ledger,
        bits: int,
        steps: Iterator[Judged] | None,
        is_last: bool,
    ) -> Iterator[Example]:
        """Hand the examples to the learner that writes `ledger`, and judge each before the next.

        Judging takes longer than learning, so if it were left to the end, a stop would be slow.
        Without `steps` it is left all the same, for a ledger that is revised at the end.
        """
        self._parts = [*self._furthest(), _Part(ledger, bits, None)]
        for example in examples:
            yield example
            if steps:
                with precision(bits):
                    judged = next(steps)
                if not is_last and any(tally.is_open for tally in judged.tallies.values()):
                    raise Undecided  # as the report would, after all the other trials
                self._parts[-1] = _Part(ledger, bits, judged)

    def _furthest(self) -> list[_Part]:
        return sorted((part for part in self._parts if part.trials), key=lambda p: p.trials)[-1:]

    @contextmanager
    def kept(self, report: Callable[..., Report], evidence: Evidence) -> Iterator[None]:
        """Turn a stop in the block into one that has a `report` on the trials finished."""
        try:
            yield
        except (KeyboardInterrupt, NoRoom) as cause:
            if not (furthest := self._furthest()):
                raise
            (ledger, bits, judged), trials = furthest[0], furthest[0].trials
            ledger = ledger._replace(entries=ledger.entries[:trials])
            # The evidence is for the whole sequence. Of a part we know only that its loss is ≥ 0.
            part = evidence._replace(lower=ZERO, integer_weights=None, judged=judged)
            stop = (
                OutOfRoom(cause._cause, cause._advice)
                if isinstance(cause, NoRoom)
                else Interrupted()
            )
            stop.trials = trials
            stop._report = precision(bits)(lambda: report(ledger, part, is_last=True))
            raise stop from None
