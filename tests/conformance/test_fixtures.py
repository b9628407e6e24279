"""The stored format, and folders of it."""

import copy
import json
import shutil
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.clients import EXAMPLE
from exactdepth2 import InputError, LimitError
from exactdepth2.testing import add_fixture, fixtures, validate
from tests.conformance.clients import document, exact, program

FROZEN = Path(__file__).parents[1] / "data" / "fixtures"
DOCUMENTS = {path.stem: document(path) for path in sorted(FROZEN.glob("*-*.json"))}
FEW = {"model": "neuron", "transfer": "tanh"}


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def opened(path):
    return validate(lambda settings: None, fixtures=path, hard=True)


def test_frozen_fixtures_open_and_still_hold():
    assert validate(program(EXAMPLE), fixtures=FROZEN, hard=True).counts["passed"] == len(DOCUMENTS)
    for name in DOCUMENTS:  # A file by itself has its answers computed again.
        assert validate(["true"], fixtures=FROZEN / f"{name}.json", hard=True).counts["errors"] == 1


def test_steps_are_the_blocks_after_each_trial(tmp_path):
    # x = 0 cuts the square into 6 and 3. Then y = ŷ = 1/2 leaves the weights at half the shares.
    add_fixture(tmp_path, [[0]], ["1/2"], box=1, id="a")
    ((silent, firing),) = document(tmp_path / "a.json")["steps"]
    assert (silent["label"], silent["volume"], silent["plus"]) == ("0", "6", "0." + "3" * 30)
    assert (firing["label"], firing["volume"], firing["minus"]) == ("1", "3", f"0.1{'6' * 28}7")


def test_huge_numbers_survive_a_round_trip(tmp_path):
    written = add_fixture(tmp_path, [[2**53 + 1]] * 2, [1, 0], box=10**2200)
    assert "It is hard (huge-coordinates, overflow)" in str(written)
    assert validate(exact, fixtures=tmp_path, hard=True)


def test_the_schema_refuses_what_is_malformed():
    checker = jsonschema.Draft202012Validator(document(FROZEN / "schema.json"))
    checker.check_schema(checker.schema)
    for each in DOCUMENTS.values():
        assert checker.is_valid(each)
        for key in each.keys() - {"steps"}:
            assert not checker.is_valid(each | {key: 0.5}), key
            assert not checker.is_valid({k: v for k, v in each.items() if k != key}), key


JUNK = st.recursive(
    st.sampled_from(
        [None, True, 0, -1, 2, 10**30, "", "0", "-1", "1/0", "1e99999", "cells", "batch"]
    )
    | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=3,
)


@settings(max_examples=300)
@given(st.sampled_from(sorted(DOCUMENTS)), st.data())
def test_a_damaged_document_is_read_or_refused(tmp_path_factory, name, data):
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
    (path := tmp_path_factory.getbasetemp() / "damaged.json").write_text(json.dumps(root[""]))
    with suppress(InputError, LimitError):
        assert opened(path).counts["skipped"] == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "reads version 1"),
        ({"id": "../outside"}, "cannot be a case's id"),
        ({"expected": ["0.5"]}, "or each prediction"),
        ({"expected": ["0.5"] * 4}, "does not follow from the inputs"),
        ({"hard": True}, '"hard" must'),
        ({"tolerance": "-1"}, "must not be negative"),
        ({"settings": {"N": 1, "P": "3"}}, "must be spelt out"),
    ],
)
def test_a_refusal_names_its_cause(change, message, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(DOCUMENTS["depth2-logistic-d1-small-box"] | change))
    with pytest.raises(InputError, match=message):
        opened(tmp_path / "a.json")


def test_shrinking_keeps_a_fixtures_own_tolerance(tmp_path):
    loose = DOCUMENTS["depth2-logistic-d1-small-box"] | {"tolerance": "0.001"}
    (tmp_path / "a.json").write_text(json.dumps(loose))
    report = validate(lambda s: exact(s | {"U": 1}), fixtures=tmp_path / "a.json")
    smallest = report.to_dict()["findings"][0]["smallest"]
    assert (smallest["case"][:6], smallest["tolerance"]) == ("shrunk", "1/1000")


@pytest.mark.parametrize(
    "damage", [lambda text: text[:-9], lambda text: text.replace("0.000000001", "0.1"), None]
)
def test_a_truncated_edited_or_missing_file_is_noticed(tmp_path, damage):
    path = shutil.copytree(FROZEN, tmp_path / "copy") / "batch-tanh-d1.json"
    if damage:
        path.write_text(damage(path.read_text()))
    else:
        path.unlink()
    with pytest.raises(InputError, match=r"batch-tanh-d1\.json is missing, or does not match"):
        opened(path.parent)


@pytest.mark.parametrize(
    "listing", [[], {"../a.json": "0"}, {"a.txt": "0"}, {"a": "0"}, {"a.json": 1}]
)
def test_a_manifest_lists_only_fixtures_beside_it(tmp_path, listing):
    manifest = {"format": "exactdepth2.manifest", "version": 1, "files": listing}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=r"manifest\.json: "):
        opened(tmp_path)


def test_writing_adds_to_a_folder_and_a_suite_replaces_that_of_another_seed(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    add_fixture(tmp_path, [[1]], [1], id="own")
    fixtures(tmp_path, seed=5, **FEW)
    before, written = contents(tmp_path), fixtures(tmp_path, **FEW)
    files = contents(tmp_path)
    assert [name for name in files if files[name] == before[name] and "tanh" in name] == []
    assert files.pop("notes.txt") == b"mine"
    listed = json.loads(files.pop("manifest.json"))["files"]
    assert listed == {name: sha256(content).hexdigest() for name, content in files.items()}
    assert {name[:-5] for name in listed} == {"own", "schema", *written.to_dict()["cases"]}


@pytest.mark.parametrize("name", ["neuron-tanh-short.json", "schema.json", "manifest.json"])
def test_an_edited_file_stops_all_writing(tmp_path, name):
    fixtures(tmp_path, seed=5, **FEW)
    (tmp_path / name).write_text('{"format": "exactdepth2.fixture", "mine": true}')
    before = contents(tmp_path)
    with pytest.raises(InputError, match=name):
        fixtures(tmp_path, **FEW)
    assert contents(tmp_path) == before


def test_a_table_becomes_a_case_and_never_replaces_another(command):
    line = "fixtures out --from data --id mine --neuron --transfer threshold --monotone -U 3/2"
    assert command(line, data="a,b,y\n1,0,1\n1,0,1\n").out == f"Wrote {Path('out/mine.json')}.\n"
    before, written = contents("out"), json.loads(Path("out/mine.json").read_text())
    assert written["expected"] == ["0", "1"]  # z is 3/4, and then 9/8
    assert (written["settings"]["rate"], written["hard"]) == ("3/2", False)
    assert command(line).status == 0
    other = command(line, data="a,b,y\n0,1,1\n")
    assert (other.status, "holds another case" in other.err) == (2, True)
    assert contents("out") == before


def test_the_command_writes_the_chosen_cases_of_its_seed(command):
    result = command("fixtures out --transfer arctan --model batch -d 1 -d 3 --seed 5 --json")
    assert result.json["settings"]["seed"] == 5
    chosen = [document(Path("out", f"{name}.json").resolve()) for name in result.json["cases"]]
    traits = {(d["kind"], d["settings"]["transfer"], d["settings"]["d"]) for d in chosen}
    assert traits == {("batch", "arctan", 1), ("batch", "arctan", 3)}


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("fixtures out -U 2", 2, "need --from"),
        ("fixtures out --columns 1", 2, "need --from"),
        ("fixtures out --model neuron -d 2", 2, "no case of a neuron has a fan-in"),
        ("fixtures out -d 7", 2, "no case is of the kind chosen"),
        ("fixtures out --from data --seed 0", 2, "are for the suite"),
        ("fixtures out --from data -d 1 -d 2", 2, "the fan-in d"),
        ("fixtures out --from data --id manifest", 2, "cannot be a case's id"),
        ("fixtures out --from data --id cells-d1-origin", 2, "a case of the suite"),
        ("fixtures data --from data --neuron", 2, "no folder can be written there"),
        ("fixtures out --from data --neuron --transfer identity -U 1 --rate 6", 3, "rows before"),
    ],
)
def test_refusals_write_nothing(command, line, status, message):
    result = command(line, data="1,0.7\n" * 150)
    assert (result.status, message in result.err) == (status, True), result.err
    assert [path.name for path in Path().iterdir()] == ["data"]
