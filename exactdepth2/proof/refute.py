"""The search for a small run on which a claim fails."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

from exactdepth2 import limits
from exactdepth2.data.text import FileName
from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.learn.settings import Options, read_constants, resolve, shows_settings
from exactdepth2.proof.case import Case
from exactdepth2.proof.check import check_case
from exactdepth2.proof.formatting import describe, figure, plain
from exactdepth2.proof.own_claims import OwnClaim
from exactdepth2.proof.premises import NO_CONSTANTS
from exactdepth2.proof.replay import Replay
from exactdepth2.proof.searches import small_runs
from exactdepth2.proof.verdicts import CLAIMS, Claim
from exactdepth2.proof.witnesses import Evidence
from exactdepth2.rationals import Number, brief, rational, text

_OF_A_NEURON = ("1", "1-all", "2", "neuron-bound", "weights")
_OF_ANOTHER_MODEL = Claim("not-applicable", note="it is about another model")


@dataclass(frozen=True)
class Counterexample(Replay):
    """The result of `refute`: the claim with this `id` in the `report` fails on this run."""

    id: str

    @property
    def claim(self) -> Claim:
        return self.report.claims[self.id]

    def to_dict(self) -> dict[str, Any]:
        """The `counterexample` that `refute --json` prints."""
        body = self.report.to_dict()
        found = {
            "rows": [(*x, y) for x, y in zip(self.xs, self.ys, strict=True)],
            "network": body["comparator"],
            "settings": body["settings"],
            "trial": self.claim.first_failure,
            **{side: body["claims"][self.id][side] for side in ("left", "relation", "right")},
        }
        return plain(found | {"command": self.command})

    def __str__(self) -> str:
        claim, lines = self.claim, [describe(self.report.settings), ""]
        sides = f"{figure(claim.left)} {claim.relation} {figure(claim.right)}"
        lines.append(f"({self.id}) fails on trial {claim.first_failure}: {sides} is false.")
        if str(claim.left) == str(claim.right):
            lines.append("The sides differ in a later place; --digits shows more.")
        return "\n".join([*lines, "To replay it:", "", self.command])


@shows_settings()
def refute(
    claim: str | OwnClaim = "1",
    *,
    constants: Iterable[Number] | None = None,
    save: FileName | None = None,
    **settings: Unpack[Options],
) -> Counterexample | None:
    """Search for a small run on which a claim fails. Finding none proves nothing.

    `claim` is the id of one of the paper's claims, or a function of a row as `check` takes. The
    runs are of a single neuron, unless `neuron` is False, or the claim or a prior needs blocks.
    `save` is a folder for the counterexample's files.

    >>> found = refute(lambda row: (row.loss, "<=", 1), transfer="identity", digits=2)
    >>> found.xs, found.ys, found.claim.left
    ([(Fraction(1, 1),)], [Fraction(3, 1)], Enclosure(9))
    """
    return Refutation(claim, constants, save, settings).counterexample


class Refutation:
    """The search that `refute` makes. The command prints it whole, with what was tried."""

    def __init__(
        self,
        claim: str | OwnClaim,
        constants: Iterable[Number] | None,
        save: FileName | None,
        given: Options,
    ) -> None:
        self._id, self._own = (claim, {}) if isinstance(claim, str) else ("claim", {"claim": claim})
        if not (callable(claim) or claim in tuple(CLAIMS)):
            raise InputError(
                f"give a function of a row, or one of {', '.join(CLAIMS)}, not {shown(claim)}"
            )
        needs_blocks = "prior" in given or not (self._own or claim in _OF_A_NEURON)
        options = Options(neuron=not needs_blocks) | given
        settings = resolve(1, options, default_range=2)  # its messages name the setting at fault
        ab = None if constants is None else read_constants(constants)
        self._is_aimed = is_aimed = claim == "1" and settings.neuron and not settings.is_own
        if is_aimed:
            _require_short([*map(options.get, ("norm", "delta", "rate")), *(ab or ())])
        runs = small_runs.aimed_at_1 if is_aimed else small_runs.at_random
        self._cases = list(runs(options, ab))
        if not self._cases:
            raise InputError(*NO_CONSTANTS.split("; "))

        self._given, self._tried, self._verdicts = given, 0, list[Claim]()
        self.counterexample = None
        for case in self._cases:
            self._tried += 1
            aimed = small_runs.with_failing_comparator(case, self._fails) if is_aimed else case
            if aimed and self._fails(aimed):
                least = self._shortened(aimed)
                least = replace(least, claims=self._own, ledger_digits=settings.digits)
                self.counterexample = Counterexample.of(least, given, save, id=self._id)
                return
        if not (is_aimed or any(verdict.checked for verdict in self._verdicts)):
            why = next((verdict.note for verdict in self._verdicts if verdict.note), "")
            raise InputError(f"the claim applied to none of the runs that were tried: {why}")

    def to_dict(self) -> dict[str, Any]:
        """What `refute --json` prints, less its `format` and `version`."""
        first, norms = self._cases[0], sorted({case.settings.U for case in self._cases})
        settings = first.settings.to_json_with(first.tested_constants)
        settings |= {"digits": first.settings.digits, "N": None}
        if len(norms) > 1:
            settings |= dict.fromkeys({"U", "rate", "a", "b"} - self._given.keys())
        return {
            "settings": settings,
            "counterexample": self.counterexample and self.counterexample.to_dict(),
            "searched": {"sequences": self._tried, "norms": list(map(text, norms))},
        }

    def __str__(self) -> str:
        if self.counterexample:
            return str(self.counterexample)
        body = self.to_dict()
        return (
            f"{describe(body['settings'])}\n\n"
            f"No counterexample to ({self._id}) was found in {self._tried:,} sequences, with "
            f"U = {', '.join(body['searched']['norms'])}.\nThat is not a proof that it holds."
        )

    def _fails(self, case: Case) -> bool:
        """To be quick, a comparator spares the fit, and a random run's close calls stay open."""
        evidence = None if case.comparator is None else Evidence.of(case.comparator)
        case = replace(case, claims=self._own)
        report = check_case(case, evidence=evidence, settles_ties=self._is_aimed)
        self._verdicts.append(report.claims.get(self._id, _OF_ANOTHER_MODEL))
        return self._verdicts[-1].verdict == "fails"

    def _shortened(self, case: Case) -> Case:
        """It ends at its first failure, and no other trial can be left out."""
        run = case.examples
        prefixes = (run[:t] for t in range(1, len(run)))
        for shorter in [*prefixes, *([*run[:t], *run[t + 1 :]] for t in range(len(run) - 1))]:
            if self._fails(smaller := replace(case, examples=shorter)):
                return self._shortened(smaller)
        return case


def _require_short(numbers: Sequence[object]) -> None:
    for number in (rational(value) for value in numbers if value is not None):
        if max(abs(number.p), number.q) > 10**limits.SEARCH_DIGITS:
            raise LimitError(
                f"{brief(number)} is past the search's limit of {limits.SEARCH_DIGITS} digits in a "
                "numerator or denominator; round it"
            )
