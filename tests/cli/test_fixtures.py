import json
from pathlib import Path

import jsonschema
import pytest

from exactdepth2.conformance import suite
from exactdepth2.conformance.faults import FAULTS
from exactdepth2.conformance.folders import read_cases


def test_the_suite_meets_its_schema_and_flags_every_fault(command, monkeypatch):
    # The large cases take long, so two of them stand for all.
    kept = {n: b for n, b in suite.recipes().items() if "-large-" not in n or "-large-box" in n}
    monkeypatch.setattr(suite, "recipes", lambda seed: kept)
    result = command("fixtures suite --json")
    assert result.status == 0
    names = result.json["cases"]
    assert [case.id for case in read_cases("suite")] == names
    assert len(names) >= 150

    def read(name):
        # Only counts are JSON numbers, so none is beyond a double.
        text = Path("suite", f"{name}.json").read_text()
        return json.loads(text, parse_float=pytest.fail, parse_int=lambda n: range(100)[int(n)])

    checker = jsonschema.Draft202012Validator(read("schema"))
    documents = list(map(read, names))
    for document in (read("manifest"), *documents):
        checker.validate(document)
    assert all(document["flags"] for document in documents)
    assert {flag for d in documents for flag in d["flags"]} == {
        fault.flag for fault in FAULTS.values()
    }
    assert sum("steps" in document for document in documents) >= 20
    assert sum("steps" in d and d["settings"]["d"] == 2 for d in documents) >= 6
    first_release = json.loads(
        (Path(__file__).parents[1] / "data/release1/manifest.json").read_text()
    )
    assert read("manifest")["files"].items() >= first_release["files"].items()


def test_the_seed_reaches_the_suite(command, monkeypatch):
    name, recipes = "neuron-tanh-short", suite.recipes
    monkeypatch.setattr(suite, "recipes", lambda seed: {name: recipes(seed)[name]})
    assert command("fixtures out --seed 5").status == 0
    assert read_cases("out") == [recipes(5)[name]()]


def test_a_table_becomes_a_case(command):
    line = "fixtures out --from data --id mine --neuron --transfer threshold --monotone -U 3/2"
    assert command(line, data="a,b,y\n1,0,1\n1,0,1\n").out == f"Wrote {Path('out/mine.json')}.\n"
    document = json.loads(Path("out/mine.json").read_text())
    assert document["expected"] == ["0", "1"]  # z is 3/4, and then 9/8
    assert (document["settings"]["rate"], document["hard"]) == ("3/2", False)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("fixtures out -U 2", 2, "need --from"),
        ("fixtures out --from data --seed 1", 2, "--seed is for the suite"),
        ("fixtures out --from data --id manifest", 2, "cannot be a case's id"),
        (
            "fixtures data --from data --neuron",
            2,
            "cannot write to the folder data",
        ),
        ("fixtures out --from data --neuron --transfer identity -U 1 --rate 6", 3, "rows before"),
    ],
)
def test_refusals_write_nothing(command, line, status, message):
    result = command(line, data="1,0.7\n" * 150)
    assert (result.status, message in result.err) == (status, True), result.err
    assert [path.name for path in Path().iterdir()] == ["data"]
