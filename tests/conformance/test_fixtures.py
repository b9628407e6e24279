"""The stored format, and folders of it."""

import copy
import json
import os
import shutil
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2.conformance import fixtures
from exactdepth2.conformance.cases import make_case
from exactdepth2.conformance.folders import read_cases, write_cases
from exactdepth2.conformance.play import play
from exactdepth2.conformance.problems import pose
from exactdepth2.errors import InputError, LimitError
from tests.conformance.clients import case, example_client

FROZEN = Path(__file__).parents[1] / "data" / "fixtures"
DOCUMENTS = {path.stem: json.loads(path.read_text()) for path in sorted(FROZEN.glob("*-*.json"))}
ONE, OTHER = "cells-d1-origin", "neuron-logistic-silent"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_frozen_fixtures_open_and_still_hold():
    stored = read_cases(str(FROZEN))
    assert {each.id for each in stored} == DOCUMENTS.keys()
    assert {each.problem.kind for each in stored} == {"cells", "neuron", "depth2", "batch"}
    for each in stored:
        assert make_case(each.id, each.problem).expected == each.expected
        assert each.hazards or play(each, example_client()).status == "passed"


def test_the_default_seed_gives_the_frozen_bytes_on_this_machine_too(tmp_path):
    for path in write_cases(str(tmp_path), map(case, DOCUMENTS)):
        assert path.read_bytes() == (FROZEN / path.name).read_bytes()


def test_steps_are_the_blocks_after_each_trial():
    # x = 0 cuts the square into 6 and 3. Then y = ŷ = 1/2 leaves the weights at half the shares.
    problem = pose("depth2", 1, {"range": 1, "box": 1}, [[0]], ["1/2"])
    ((silent, firing),) = fixtures.to_document(make_case("a", problem))["steps"]
    assert (silent["label"], silent["volume"], silent["plus"]) == ("0", "6", "0." + "3" * 30)
    assert (firing["label"], firing["volume"], firing["minus"]) == ("1", "3", f"0.1{'6' * 28}7")


def test_huge_numbers_survive_a_round_trip(tmp_path):
    options = {"range": 2**53 + 1, "box": 10**2200}
    huge = make_case("huge", pose("cells", 1, options, [[2**53 + 1]]))
    write_cases(str(tmp_path), [huge])
    assert read_cases(str(tmp_path)) == [huge]


def test_the_schema_refuses_what_is_malformed():
    schema = json.loads((Path(fixtures.__file__).parent / "schema.json").read_text())
    checker = jsonschema.Draft202012Validator(schema)
    checker.check_schema(schema)
    for document in DOCUMENTS.values():
        assert checker.is_valid(document)
        for key in document.keys() - {"steps"}:
            assert not checker.is_valid(document | {key: 0.5}), key
            assert not checker.is_valid({k: v for k, v in document.items() if k != key}), key


JUNK = st.recursive(
    st.sampled_from(
        [None, True, 0, -1, 2, 8, 10**30, "", "0", "-1", "1/0", "1e99999", "cells", "batch"]
    )
    | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=3,
)


@settings(max_examples=400)
@given(st.sampled_from(sorted(DOCUMENTS)), st.data())
def test_a_damaged_document_is_read_or_refused(name, data):
    root = {"": copy.deepcopy({k: v for k, v in DOCUMENTS[name].items() if k != "steps"})}
    parent, key = root, ""
    for _ in range(data.draw(st.sampled_from([1, 2, 2, 3, 0]))):
        if isinstance(child := parent[key], list | dict) and child:
            keys = list(child) if isinstance(child, dict) else range(len(child))
            parent, key = child, data.draw(st.sampled_from(keys))
    if parent is not root and data.draw(st.integers(0, 4)) == 4:
        del parent[key]
    else:
        parent[key] = data.draw(JUNK)
    with suppress(InputError, LimitError):
        read = fixtures.from_document(root[""])
        assert play(read, lambda request: {"skip": "no"}).status == "skipped"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade exactdepth2"),
        ({"id": "../outside"}, "cannot be a case's id"),
        ({"expected": ["0.5"]}, "must have 4 predictions"),
        ({"hard": True}, '"hard" must be'),
        ({"tolerance": "-1"}, "must not be negative"),
        ({"settings": {"N": 1, "P": "3"}}, "must be spelt out"),
    ],
)
def test_a_refusal_names_its_cause(change, message):
    with pytest.raises(InputError, match=message):
        fixtures.from_document(DOCUMENTS["depth2-logistic-d1-small-box"] | change)


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:-9], lambda text: text.replace("0.000000001", "0.1"), None],
)
def test_a_truncated_edited_or_missing_file_is_noticed(tmp_path, damage):
    path = shutil.copytree(FROZEN, tmp_path / "copy") / "batch-tanh-d1.json"
    if damage:
        path.write_text(damage(path.read_text()))
    else:
        path.unlink()
    with pytest.raises(InputError, match=r"batch-tanh-d1\.json is missing, or does not match"):
        read_cases(str(path.parent))


@pytest.mark.parametrize("listing", [[], {"../a.json": "0"}, {"a.txt": "0"}, {"a.json": None}])
def test_a_manifest_lists_only_fixtures_beside_it(tmp_path, listing):
    manifest = {"format": "exactdepth2.manifest", "version": 1, "files": listing}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=r"manifest\.json: "):
        read_cases(str(tmp_path))


def test_writing_adds_to_a_folder_and_replaces_our_own_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    stale = make_case(ONE, case("cells-d2-line").problem)
    write_cases(str(tmp_path), [stale, case(OTHER)])
    write_cases(str(tmp_path), [case(ONE)])
    assert read_cases(str(tmp_path)) == [case(ONE), case(OTHER)]
    files = contents(tmp_path)
    assert files.pop("notes.txt") == b"mine"
    listed = json.loads(files.pop("manifest.json"))["files"]
    assert listed == {name: sha256(content).hexdigest() for name, content in files.items()}


@pytest.mark.parametrize("name", [f"{ONE}.json", f"{OTHER}.json", "schema.json", "manifest.json"])
def test_a_strangers_or_an_edited_file_stops_all_writing(tmp_path, name):
    write_cases(str(tmp_path), [case(ONE)])
    (tmp_path / name).write_text('{"mine": true}')
    before = contents(tmp_path)
    with pytest.raises(InputError, match=name):
        write_cases(str(tmp_path), [case(OTHER), case(ONE)])
    assert contents(tmp_path) == before


def test_a_full_disk_leaves_the_folder_as_it_was(tmp_path, monkeypatch):
    write_cases(str(tmp_path), [make_case(ONE, case(OTHER).problem)])
    before, write = contents(tmp_path), Path.write_bytes

    def nearly_full(path, content):
        if path.name == "manifest.json":
            raise OSError(28, os.strerror(28))
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", nearly_full)
    with pytest.raises(InputError, match="No space left"):
        write_cases(str(tmp_path), [case(ONE)])
    assert contents(tmp_path) == before
