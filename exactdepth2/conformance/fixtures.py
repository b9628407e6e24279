"""Writing the golden suite, or a case of the user's own, to a folder."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from exactdepth2.conformance import suite
from exactdepth2.conformance.accuracy import LOOSEST
from exactdepth2.conformance.cases import make_case, solve
from exactdepth2.conformance.fixture_files import FIXTURE, require_id, write_cases
from exactdepth2.conformance.problems import NOT_IN_THE_PROTOCOL, read_problem
from exactdepth2.conformance.selection import Choice, Selection, Several
from exactdepth2.data.tables import Table
from exactdepth2.data.text import FileName, source_name
from exactdepth2.data.writer import declare
from exactdepth2.errors import InputError, LimitError
from exactdepth2.learn.settings import Options, shows_settings
from exactdepth2.progress import track
from exactdepth2.rationals import Number, integer, json_integer


@dataclass(frozen=True, repr=False)
class FixturesWritten:
    """`hazards` has an entry for each case, by its id, which is empty unless the case is hard."""

    settings: Mapping[str, object]
    folder: str
    hazards: Mapping[str, Iterable[str]]

    def to_dict(self) -> dict[str, Any]:
        body = {"folder": self.folder, "cases": list(self.hazards), "hard": self._hard()}
        return {"settings": dict(self.settings), **body}

    def __repr__(self) -> str:
        if "seed" in self.settings:
            folder = source_name(self.folder)
            return f"Wrote {len(self.hazards)} cases to {folder}; {self._hard()} are hard."
        ((name, hazards),) = self.hazards.items()
        hard = f"\nIt is hard ({', '.join(sorted(hazards))}), so it runs only with --hard."
        path = source_name(os.path.join(self.folder, f"{name}.json"))
        return f"Wrote {path}.{hard if hazards else ''}"

    def _hard(self) -> int:
        return sum(map(bool, self.hazards.values()))


def fixtures(
    folder: FileName,
    *,
    seed: int = 0,
    model: Several = None,
    transfer: Several = None,
    variant: Several = None,
    fan_in: Several = None,
) -> FixturesWritten:
    """Write the suite to `folder`, with its schema and manifest. Choose cases as for `validate`."""
    declare(folders=[(folder, FIXTURE, ())])
    choice, seed = Choice.read(model, transfer, variant, fan_in), integer(seed, "the seed")
    if not (cases := list(Selection(choice, hard=True, seed=seed).cases("Solving"))):
        raise InputError(f"no case is of the kind chosen: {' '.join(choice.flags())}")
    write_cases(folder, track(cases, "Writing"))
    settings = {"seed": json_integer(seed), **choice.to_json()}
    return FixturesWritten(settings, os.fspath(folder), {case.id: case.hazards for case in cases})


@shows_settings(without=(*NOT_IN_THE_PROTOCOL, "digits"))
def add_fixture(
    folder: FileName,
    xs: Table | Iterable[Iterable[Number]],
    ys: Iterable[Number] | None = None,
    *,
    id: str | None = None,
    scale: Number | None = None,
    **settings: Unpack[Options],
) -> FixturesWritten:
    """Add the run of a learner on `xs` and `ys` to `folder`. It never replaces another case."""
    declare(folders=[(folder, FIXTURE, ())])
    problem, stated = read_problem(xs, ys, scale, settings)
    name = require_id(id or f"table-{problem.fingerprint()}")
    if name in suite.ids():
        raise InputError(f"{name} is the id of a case of the suite", "give another `id`")
    if (case := make_case(name, problem)).tolerance > LOOSEST:
        loose = [t for t, size in solve(problem).allowances.items() if size > LOOSEST]
        raise LimitError(
            f"from trial {loose[0]} on, rounding errors grow too large for a fixture to show "
            "anything; use the rows before it, or a smaller rate"
        )
    write_cases(folder, [case], replaces=False)
    return FixturesWritten(stated, os.fspath(folder), {name: case.hazards})
