"""Cases as JSON files, in a folder with a manifest of checksums. See docs/fixtures.md."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any, Unpack

from flint import fmpq
from msgspec import Struct

from exactdepth2 import limits
from exactdepth2.conformance import suite
from exactdepth2.conformance.cases import DOUBLES, LOOSEST, Fixture, make_case, solve
from exactdepth2.conformance.diagnosis import catches
from exactdepth2.conformance.faults import FAULTS
from exactdepth2.conformance.problems import DIGITS, KINDS, OWN_CODE, Problem, pose, read_problem
from exactdepth2.conformance.protocol import judged
from exactdepth2.conformance.selection import Choice, Selection, Several
from exactdepth2.data.json_files import convert, json_at, require_format
from exactdepth2.data.tables import Table
from exactdepth2.data.text import FileName, source_name
from exactdepth2.data.writer import FileKind, declare, write_folder
from exactdepth2.enclosure import enclose
from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.learn.engine.run import Run
from exactdepth2.learn.settings import Options, options_of, shows_settings
from exactdepth2.paper.lemmas import most_cells
from exactdepth2.progress import track
from exactdepth2.rationals import Number, integer, json_integer, text

FORMAT, MANIFEST_FORMAT = "exactdepth2.fixture", "exactdepth2.manifest"
MANIFEST, SCHEMA = "manifest.json", "schema.json"
FIXTURE = FileKind.marked("fixture", FORMAT, MANIFEST_FORMAT, "An exactdepth2 fixture")

_MOST_STEP_BLOCKS = 100
"""A case carries its steps if they list no more blocks than this in all."""


class _StoredCase(Struct):
    """Its flags and steps are not needed."""

    id: str
    kind: str
    hard: bool
    hazards: tuple[str, ...]
    settings: dict[str, Any]
    tolerance: fmpq
    expected: list[fmpq] | dict[str, fmpq]
    points: list[list[str]] = []
    xs: list[list[str]] = []
    ys: tuple[str, ...] = ()
    query: tuple[str, ...] = ()


class _Manifest(Struct):
    files: dict[str, str]


def require_id(name: str) -> str:
    """An id is also a file's name, on any system."""
    if not re.fullmatch(r"(?!(manifest|schema)\Z)[a-z0-9][a-z0-9-]{0,79}", name):
        raise InputError(
            f"{shown(name)} cannot be a case's id; use up to 80 lower-case letters, digits and "
            "hyphens, other than 'manifest' and 'schema'"
        )
    return name


def written(problem: Problem, value: fmpq | None) -> str | None:
    """An answer in JSON: volumes and Winnow's predictions are rationals, the rest decimals."""
    if value is None:
        return None
    is_exact = problem.kind == "cells" or problem.is_winnow
    return text(value) if is_exact else str(enclose(value, DIGITS))


def write_cases(folder: FileName, cases: Iterable[Fixture], replaces: bool = True) -> list[str]:
    """Add cases to a folder, and give their paths. The manifest is moved in last.

    If it `replaces` files, those are only ones that are just as the manifest lists them.
    """
    listed = _read_manifest(Path(folder)) if os.path.lexists(Path(folder, MANIFEST)) else {}
    contents = {f"{case.id}.json": _encoded(_to_document(case)) for case in cases}
    contents[SCHEMA] = files(__package__).joinpath(SCHEMA).read_text("utf-8").encode()
    checksums = {name: sha256(content).hexdigest() for name, content in contents.items()}
    for name, checksum in checksums.items():
        path, ours = Path(folder, name), listed.get(name, "") if replaces or name == SCHEMA else ""
        if os.path.lexists(path) and _checksum(path) not in (checksum, ours):
            raise InputError(
                f"{source_name(path)} is in the way: it holds another case, or is not as "
                "exactdepth2 wrote it; move it, or choose another id or folder"
            )
    kept = {name: listed[name] for name in listed if os.path.lexists(Path(folder, name))}
    manifest = {"format": MANIFEST_FORMAT, "version": 1, "files": kept | checksums}
    return write_folder(folder, FIXTURE, contents | {MANIFEST: _encoded(manifest)})[:-2]


def _to_document(case: Fixture) -> dict[str, object]:
    problem, in_doubles = case.problem, replace(case, accuracy=DOUBLES, allowances={})
    expected = {place: written(problem, value) for place, value in case.expected.items()}
    document: dict[str, object] = {
        "format": FORMAT,
        "version": 1,
        "id": case.id,
        "kind": problem.kind,
        "flags": sorted(flag for flag in FAULTS if catches(in_doubles, FAULTS[flag])),
        "hard": bool(case.hazards),
        "hazards": sorted(case.hazards),
        "settings": problem.settings_json(),
        **problem.inputs_json(),
        "tolerance": str(enclose(case.tolerance, DIGITS)).rstrip("0").rstrip("."),
        "expected": expected if problem.kind == "cells" else list(expected.values()),
    }
    rows, settings = len(problem.xs), problem.settings
    blocks = problem.boxes * (1 if settings.neuron else most_cells(settings.d, rows))
    if problem.is_online and rows * blocks <= _MOST_STEP_BLOCKS:
        run = Run(settings, rows)
        document["steps"] = [_listed(run) for _ in map(run.update, problem.examples)]
    return document


def _listed(run: Run) -> list[object]:
    return [
        {"inputs": list(B.inputs), "label": B.label, "volume": text(B.volume)}
        | {"plus": str(B.plus), "minus": str(B.minus)}
        for B in run.blocks()
    ]


def _encoded(document: Mapping[str, object]) -> bytes:
    content = json.dumps(document, indent=1).encode() + b"\n"
    if len(content) > limits.FILE_BYTES:
        raise LimitError(
            f"the fixture would be past the limit of {limits.FILE_BYTES:,} bytes; use fewer rows"
        )
    return content


def _checksum(path: Path) -> str | None:
    """None for what cannot be one of our files. A pipe of that name must not block us."""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= limits.FILE_BYTES:
            return sha256(path.read_bytes()).hexdigest()
    return None


def read_cases(source: FileName) -> list[Fixture]:
    """The cases that a folder's manifest lists, or the one case in a file."""
    path = Path(source).parent if Path(source).name == MANIFEST else Path(source)
    if not os.path.isdir(path):
        return [_read_case(path, None)]
    if not os.path.lexists(path / MANIFEST):
        raise InputError(f"{source_name(path)} has no {MANIFEST}; name one fixture's file")
    listed = _read_manifest(path)
    return [_read_case(path / name, listed[name]) for name in listed if name != SCHEMA]


def _read_manifest(folder: Path) -> dict[str, str]:
    with json_at(folder / MANIFEST) as document:
        require_format(document, MANIFEST_FORMAT, "manifest")
        listed = convert(document, _Manifest).files
        for name in listed.keys() - {SCHEMA}:
            if name != require_id(name.removesuffix(".json")) + ".json":
                raise InputError(f"{shown(name)} is not the name of a fixture")
        return listed


def _read_case(path: Path, checksum: str | None) -> Fixture:
    if checksum is not None and _checksum(path) != checksum:
        raise InputError(
            f"{source_name(path)} is missing, or does not match its checksum in the manifest; "
            "restore it, or delete it and write the fixtures again"
        )
    with json_at(path) as document:
        require_format(document, FORMAT, "fixture")
        case = _from_stored(convert(document, _StoredCase))
        if checksum is None:  # An edit to the file would be blamed on the client.
            exact = solve(case.problem).expected
            if not all(judged(case, at, exact.get(at)).agrees for at in {*exact, *case.expected}):
                raise InputError(
                    '"expected" does not follow from the inputs and settings, so the file was '
                    "edited; restore it, or make a new case with fixtures --from"
                )
        elif case.id != path.stem:
            raise InputError(f"a file in a manifest must be named after its id, {case.id}")
        return case


def _from_stored(stored: _StoredCase) -> Fixture:
    """The stored answers and tolerance are used as they are."""
    kind, settings, given = stored.kind, stored.settings, stored.expected
    if kind not in KINDS:
        raise InputError(f'"kind" must be one of {", ".join(KINDS)}, not {shown(kind)}')
    inputs, xs = ("d", stored.points) if kind == "cells" else ("N", stored.xs)
    problem = pose(kind, settings.get(inputs, 0), options_of(settings), xs, stored.ys, stored.query)
    # A setting left to its default would change its meaning if the default ever did.
    for name, value in problem.settings_json().items():
        if name not in settings or settings[name] != value:
            raise InputError(f'the setting "{name}" must be spelt out, as {shown(value)}')
    if stored.tolerance < 0 or stored.hard != bool(stored.hazards):
        raise InputError('"tolerance" must not be negative, and "hard" must go with "hazards"')
    expected: dict[Any, fmpq] = dict(
        given.items() if isinstance(given, dict) else enumerate(given, 1)
    )
    if kind == "cells":
        is_whole = all(re.fullmatch("[01]" * len(xs), str(at)) and at == str(at) for at in expected)
    else:
        is_whole = list(expected) == list(range(1, len(xs) + 1 + (kind == "batch")))
    if not (expected and is_whole):
        raise InputError('"expected" must have a volume for each label, or each prediction')
    hazards = dict.fromkeys(stored.hazards, 1)
    return Fixture(require_id(stored.id), problem, expected, stored.tolerance, hazards)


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
    cases = list(Selection(choice, hard=True, seed=seed).cases("Solving"))
    choice.require_met(cases)
    write_cases(folder, track(cases, "Writing"))
    settings = {"seed": json_integer(seed), **choice.to_json()}
    return FixturesWritten(settings, os.fspath(folder), {case.id: case.hazards for case in cases})


@shows_settings(without=(*OWN_CODE, "digits"))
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
    name = require_id(f"table-{problem.fingerprint()}" if id is None else str(id))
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
