"""A folder of fixtures: the cases, their schema, and a manifest of checksums."""

import json
import os
from collections.abc import Iterable, Mapping
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from exactdepth2 import limits
from exactdepth2.conformance import fixtures
from exactdepth2.conformance.cases import Case, solve
from exactdepth2.conformance.play import check
from exactdepth2.data.json_files import read_json
from exactdepth2.data.text import source_name
from exactdepth2.errors import InputError, LimitError, located, shown

FORMAT = "exactdepth2.manifest"
MANIFEST, SCHEMA = "manifest.json", "schema.json"


def read_cases(source: str) -> list[Case]:
    """The cases that a folder's manifest lists, or the one case in a file."""
    path = Path(source)
    if os.path.isdir(path):
        if not os.path.lexists(path / MANIFEST):
            raise InputError(f"{source_name(source)} has no {MANIFEST}; name one fixture's file")
        listed = _read_manifest(path)
        return [_read_case(path / name, listed[name]) for name in listed if name != SCHEMA]
    if path.name == MANIFEST:
        return read_cases(str(path.parent))
    return [_read_case(path, None)]


def write_cases(folder: str, cases: Iterable[Case]) -> list[Path]:
    """Add cases to a folder, and give their paths.

    A file is ours to replace only if it is just as the manifest lists it. Everything is written
    aside before anything is moved in, and the manifest moves last.
    """
    root = Path(folder)
    listed = _read_manifest(root) if os.path.lexists(root / MANIFEST) else {}
    contents = {f"{case.id}.json": _encoded(fixtures.to_document(case)) for case in cases}
    paths = [root / name for name in contents]
    contents[SCHEMA] = files(__package__).joinpath(SCHEMA).read_text("utf-8").encode()
    checksums = {name: sha256(content).hexdigest() for name, content in contents.items()}
    for name, checksum in checksums.items():
        path = root / name
        if os.path.lexists(path) and _checksum(path) not in (checksum, listed.get(name, "")):
            raise InputError(
                f"{source_name(str(path))} is in the way, and is not as exactdepth2 wrote it; "
                "move it, or choose another folder"
            )
    kept = {name: checksum for name, checksum in listed.items() if os.path.lexists(root / name)}
    manifest = {"format": FORMAT, "version": fixtures.VERSION, "files": kept | checksums}
    contents[MANIFEST] = _encoded(manifest)
    try:
        root.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".exactdepth2-", dir=root) as aside:
            for name, content in contents.items():
                Path(aside, name).write_bytes(content)
            for name in contents:
                os.replace(Path(aside, name), root / name)
    except (OSError, ValueError) as error:  # ValueError: no folder can have this name
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot write to the folder {source_name(folder)}: {reason}") from None
    return paths


def _encoded(document: Mapping[str, object]) -> bytes:
    content = json.dumps(document, indent=1).encode() + b"\n"
    if len(content) > limits.FILE_BYTES:
        raise LimitError(
            f"the fixture would be past the limit of {limits.FILE_BYTES:,} bytes; use fewer rows"
        )
    return content


def _checksum(path: Path) -> str | None:
    """None for what cannot be one of our files. A pipe of that name must not block us."""
    try:
        if path.is_file() and path.stat().st_size <= limits.FILE_BYTES:
            return sha256(path.read_bytes()).hexdigest()
    except OSError:
        pass
    return None


def _read_manifest(folder: Path) -> dict[str, str]:
    path = str(folder / MANIFEST)
    document = read_json(path)
    with located(source_name(path)):
        listed = fixtures.field(fixtures.require_format(document, FORMAT), "files", dict)
        for name in listed.keys() - {SCHEMA}:
            if not name.endswith(".json"):
                raise InputError(f"{shown(name)} is not the name of a fixture")
            fixtures.require_id(name.removesuffix(".json"))
        return {name: fixtures.field(listed, name, str) for name in listed}


def _read_case(path: Path, checksum: str | None) -> Case:
    name = source_name(str(path))
    if checksum is not None and _checksum(path) != checksum:
        raise InputError(
            f"{name} is missing, or does not match its checksum in the manifest; "
            "restore it, or delete it and write the fixtures again"
        )
    document = read_json(str(path))
    with located(name):
        case = fixtures.from_document(document)
        if checksum is not None and case.id != path.stem:
            raise InputError(f"a file in a manifest must be named after its id, {case.id}")
        if checksum is None:
            _require_true(case)
        return case


def _require_true(case: Case) -> None:
    """With no checksum to vouch for a file, an edit to it would be blamed on the client."""
    exact = solve(case.problem).expected
    places = exact.keys() | case.expected.keys()
    if not all(check(case, place, exact.get(place)).agrees for place in places):
        raise InputError(
            '"expected" does not follow from the inputs and settings, so the file was edited; '
            "restore it, or make a new case with fixtures --from"
        )
