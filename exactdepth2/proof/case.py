"""What is to be checked: a learner's settings, its examples, and what to hold it to."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, Unpack

from exactdepth2.data.json_files import json_at
from exactdepth2.data.tables import Table, as_table
from exactdepth2.data.text import FileName
from exactdepth2.errors import InputError, shown
from exactdepth2.learn.examples import Example, prepare
from exactdepth2.learn.settings import Options, Settings, read_constants, read_digits
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.networks import Network
from exactdepth2.progress import warn
from exactdepth2.proof.smooth import Comparator, read_comparator
from exactdepth2.proof.verdicts import CLAIMS
from exactdepth2.rationals import Number, brief

Against: TypeAlias = Mapping[str, object] | FileName
OwnClaim: TypeAlias = Callable[[Any], tuple[Any, str, Any] | None]


@dataclass(frozen=True)
class Case:
    settings: Settings
    examples: Sequence[Example]
    comparator: Network | None = None
    """None asks for the best that can be fitted."""
    constants: Constants | None = None
    """In place of the rule's own a and b."""
    claims: Mapping[str, OwnClaim] = field(default_factory=dict)
    ledger_digits: int | None = None
    """None leaves the report's ledger empty, which saves time and memory."""
    smooth: Comparator | None = None
    """The network with logistic nodes that `comparator` stands for, if there is one."""
    stated: Mapping[str, object] = field(default_factory=dict)
    """What the table adds to the report's settings."""

    @property
    def tested_constants(self) -> Constants | None:
        return self.constants or self.settings.rule.constants

    @property
    def needs_rows(self) -> bool:
        return bool(self.claims) or self.ledger_digits is not None


def read_case(
    xs: Table | Iterable[Iterable[Number]],
    ys: Iterable[Number] | None = None,
    *,
    against: Against | None = None,
    constants: Iterable[Number] | None = None,
    claims: Mapping[str, OwnClaim] | None = None,
    lookahead: bool = False,
    scale: Number | None = None,
    ledger: bool | int = True,
    **settings: Unpack[Options],
) -> Case:
    """Read the arguments of `check`. Whatever can be refused is refused here, before the work."""
    table = as_table(xs, ys, scale=scale, labelled=True)
    model: Literal["lookahead", "online"] = "lookahead" if lookahead else "online"
    resolved, examples = prepare(table, settings, model, all_cells=True)
    with json_at(against) as document:
        given = None if against is None else read_comparator(document, resolved, examples)
    if given and table.scale != 1:
        warn([f"Note: the network is given the inputs times the scale, {brief(table.scale)}."])
    return Case(
        resolved,
        examples,
        None if given is None else given.network,
        None if constants is None else read_constants(constants),
        _read_claims({} if claims is None else claims),
        None if ledger is False else resolved.digits if ledger is True else read_digits(ledger),
        given if given and given.nearness else None,
        table.layout.stated(),
    )


def _read_claims(given: object) -> Mapping[str, OwnClaim]:
    if not isinstance(given, Mapping) or not all(
        isinstance(name, str) and callable(claim) for name, claim in given.items()
    ):
        raise InputError("claims must be a dict from each claim's name to a function of a row")
    for name in given.keys() & CLAIMS.keys():
        raise InputError(f"{shown(name)} is the id of one of the paper's claims; choose another")
    return given
