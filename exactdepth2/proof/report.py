"""The result of `check`, and the files that it can write."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from os import fspath
from typing import Any

from exactdepth2.data.text import FileName
from exactdepth2.data.writer import FileKind, write
from exactdepth2.enclosure import Enclosure
from exactdepth2.errors import InputError, shortened
from exactdepth2.learn.networks import FORMAT
from exactdepth2.learn.settings import read_digits
from exactdepth2.proof import ledger
from exactdepth2.proof.case import Case
from exactdepth2.proof.formatting import claims_to_json, figure, outward, plain, span, written
from exactdepth2.proof.report_table import Verdicts
from exactdepth2.proof.witnesses import Evidence
from exactdepth2.rationals import significant

NETWORK = FileKind.marked("saved network", f'"{FORMAT}"')
_UNDER_THEIR_OWN_NAMES = ["bound", "bound_used", "overhead_used", "separation"]
_UNDER_THEIR_OWN_NAMES += ["smallest_block_bound", "smallest_block"]


@dataclass(frozen=True, repr=False)
class Report(Verdicts):
    """The result of `check`. It is true if it `holds`, and prints as the command's table.

    `claims` is by claim id. `comparator` is a network in the stored form, which `against` takes.
    If it stands for a network with logistic nodes, their sums are at most `comparator_nearness`
    apart, and `comparator_loss` is that network's own.
    `bound` is Theorem 3.2's, or the neuron's, at `best_loss.lower`, and `bound_used` is the total
    loss over it. `smallest_block_bound` puts the run's own `smallest_block` in place of Lemma 3.4.
    The bound is a multiple of L_opt plus an overhead, and `overhead_used` is the part of the second
    that the run certainly needed. For Winnow, `separation` gives the reading that the comparator
    meets, and that the witness does. `tolerance` is None unless the learner's numbers were rounded.
    `ledger` has a row for each trial, with both sides of every claim. A report on a run that was
    stopped is not `complete`, and its files go to FILE.partial rather than replace FILE.
    """

    total_loss: Enclosure
    comparator_loss: Enclosure
    bound: Enclosure | None
    bound_used: Enclosure | None
    overhead_used: Enclosure | None
    smallest_block_bound: Enclosure | None
    block_count: int
    comparator: Mapping[str, object]
    smallest_block: Mapping[str, object] | None
    separation: Mapping[str, str | None] | None
    tolerance: Fraction | None
    ledger: Sequence[Mapping[str, object]]
    comparator_nearness: Fraction | None = None
    complete: bool = True
    case: Case | None = field(default=None, compare=False)
    evidence: Evidence | None = field(default=None, compare=False)
    """For a certificate. An audit and a stopped run have none."""

    def to_dict(self) -> dict[str, Any]:
        """What `check --json` prints, less its `format`, `version` and `complete`."""
        settings, ends = self.settings, outward(self.best_loss)
        if_any = {"comparator_nearness": self.comparator_nearness, "tolerance": self.tolerance}
        return plain(
            {
                "settings": {**settings, "digits": self.total_loss.digits},
                "claims": claims_to_json(self.claims),
                "total_loss": written(self.total_loss, settings),
                "comparator_loss": written(self.comparator_loss, settings),
                "best_loss": {name: written(end, settings) for name, end in ends.items()},
                **{name: getattr(self, name) for name in _UNDER_THEIR_OWN_NAMES},
                "blocks": self.block_count,
                "comparator": self.comparator,
                **{name: number for name, number in if_any.items() if number is not None},
            }
        )

    def write_ledger(self, path: FileName) -> None:
        """As `--ledger` does. It replaces only an earlier ledger."""
        if not self.ledger:
            raise InputError("this report has no ledger; check again without ledger=False")
        write(
            path, ledger.LEDGER, ledger.as_csv(self.ledger, self.settings), complete=self.complete
        )

    def write_network(self, path: FileName) -> None:
        """Save the comparator, as `--save-network` does. It replaces only an earlier network."""
        write(path, NETWORK, json.dumps(self.comparator, indent=1) + "\n", complete=self.complete)

    def write_certificate(self, folder: FileName, digits: int | None = None) -> None:
        """As `--certificate` does. Its report has `digits` places, by default as many as this."""
        from exactdepth2.proof import certificates, check  # both import this module

        case, report = self.case, self
        if case is None or self.evidence is None:
            raise InputError("no certificate covers an audit, a stopped run or a copy of a report")
        certificates.require_certifiable(case)
        places = case.settings.digits if digits is None else read_digits(digits)
        if places != case.settings.digits or case.smooth:
            settings = replace(case.settings, digits=places)
            case = replace(case, settings=settings, ledger_digits=None, smooth=None)
            report = check.check_case(case, evidence=self.evidence)
        certificates.write_check(fspath(folder), report)

    def __getstate__(self) -> dict[str, object]:
        """The case holds functions, which cannot be pickled."""
        return vars(self) | {"case": None, "evidence": None}

    def _figures(self) -> dict[str, str]:
        model, readings = self.settings["model"], self.separation or {}
        blocks = f"{self.block_count:,}" if model != "neuron" and self.block_count else ""
        return {
            "Hidden nodes" if model == "lookahead" else "Blocks": blocks,
            "Smallest block": _named(self.smallest_block) if self.smallest_block else "",
            "Total loss": figure(self.total_loss),
            "Comparator's loss": figure(self.comparator_loss),
            "Best loss, L_opt": span(self.best_loss),
            "Bound on the loss": figure(self.bound),
            "Part of it used": figure(self.bound_used),
            "Part of its overhead used": figure(self.overhead_used),
            "Bound from the smallest block": figure(self.smallest_block_bound),
            "Separation": ", ".join(f"{who} {how}" for who, how in readings.items()),
        }

    def _footnotes(self) -> Iterator[str]:
        if self.comparator_nearness is not None:
            yield (
                "The claims are judged against a threshold network. On every trial its sum is "
                f"within {significant(self.comparator_nearness, 6):g} of the given network's."
            )
        if self.tolerance is not None:
            yield (
                "The client's numbers were rounded, so these verdicts have a tolerance of "
                f"{significant(self.tolerance, 6):g}."
            )

    def _on_failure(self) -> str:
        is_users = self.tolerance is not None or self.settings.keys() & {"rule", "prior"}
        if is_users and self.settings["profile"] != "printed":
            return "docs/validating.md says what each failure suggests."
        return super()._on_failure()


def _named(block: Mapping[str, Any]) -> str:
    label = f", label {shortened(block['label'])}" if block["label"] else ""
    return f"volume {significant(block['volume'], 6):g}, inputs {list(block['inputs'])}{label}"
