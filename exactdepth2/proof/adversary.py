"""How tight Theorem 3.2 is: search for a costly sequence, and measure it on a checked run."""

from math import comb
from typing import Any

from exactdepth2 import limits
from exactdepth2.data.text import FileName
from exactdepth2.errors import InputError, LimitError, in_flags
from exactdepth2.learn.settings import Options, Settings, resolve
from exactdepth2.memory import require_room_for_numpy
from exactdepth2.proof.case import Case
from exactdepth2.proof.replay import Replay
from exactdepth2.rationals import Number, brief, integer


class CostlyRun(Replay):
    """The result of `adversary`. The report's comparator is the target network."""

    def to_dict(self) -> dict[str, Any]:
        """What `adversary --json` prints, less its `format` and `version`."""
        body = self.report.to_dict()
        kept = ("settings", "overhead_used", "total_loss", "best_loss", "bound", "claims")
        more = {"trials": len(self.ys), "network": body["comparator"], "command": self.command}
        return {key: body[key] for key in kept} | more

    def text(self, width: int | None = None) -> str:
        parts = [in_flags(self.report.text(width))]
        if len(self.ys) == limits.ADVERSARY_TRIALS:
            parts.append(
                "That is the limit on trials; a longer sequence may use more of the bound."
            )
        return "\n\n".join([*parts, "To replay it:", self.command])

    __str__ = text


def adversary(
    inputs: Number | None = None,
    *,
    transfer: str = "logistic",
    fan_in: Number = 2,
    range: Number = 1000,
    norm: Number = 4,
    digits: int = 30,
    save: FileName | None = None,
) -> CostlyRun:
    """Make and check a sequence that uses much of the overhead in Theorem 3.2's bound.

    Its patterns have `inputs` numbers, by default `fan_in`. `save` is a folder for its files.

    >>> print(adversary(transfer="threshold", fan_in=1, norm=2, digits=2).report.overhead_used)
    0.46
    """
    given = Options(transfer=transfer, fan_in=fan_in, range=range, norm=norm, digits=digits)
    N = integer(fan_in, "the fan-in d", least=1) if inputs is None else inputs
    settings = resolve(N, given)
    _require_searchable(settings)
    require_room_for_numpy()
    # This loads NumPy, which would double the start-up time of every command.
    from exactdepth2.proof.searches.game import costliest

    best = costliest(settings)
    return CostlyRun.of(Case(settings, best.examples, best.target.network), given, save)


def _require_searchable(s: Settings) -> None:
    for name, value, most, advice in [
        ("d", s.d, limits.ADVERSARY_FAN_IN, "lower `fan_in`"),
        ("P", s.P, limits.ADVERSARY_RANGE, "lower `range`"),
        ("U", s.U, limits.ADVERSARY_NORM, "lower `norm`"),
        ("1/U", 1 / s.U, limits.ADVERSARY_NORM, "raise `norm`"),
        ("C(N, d)", comb(s.N, s.d), limits.ADVERSARY_PROJECTIONS, "lower `inputs`"),
    ]:
        if value > most:
            cause = f"{name} = {brief(value)} is past the adversary's limit of {most:,}"
            raise LimitError(cause, advice)
    if not s.rule.constants:
        raise InputError("Winnow has no bound for U under 2", "raise `norm`")
