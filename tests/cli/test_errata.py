"""`exactdepth2 errata`."""

import json

from exactdepth2.cli.main import execute
from exactdepth2.proof.errata import CASES, errata


def test_json_has_the_chosen_errata_in_order(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert execute(["errata", "e7", "E4", "E7", "--json", "--digits", "4"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert (document["format"], document["settings"]) == ("exactdepth2.errata", {"digits": 4})
    keys = ("id", "left", "relation", "right", "verdict")
    assert [[erratum[key] for key in keys] for erratum in document["errata"]] == [
        ["E7", "185.0000", "≤", "184.2068", "fails"],
        ["E4", "0.1308", "≥", "0.4167", "fails"],
    ]


def test_the_table_has_all_fourteen(capsys):
    assert execute(["errata"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if line.startswith("E")]
    assert [(row[0], row[-1]) for row in rows] == [(f"E{i}", "fails") for i in range(1, 15)]


def test_the_table_adds_places_until_the_sides_differ_and_json_does_not(command):
    assert "0.1839397 ≤ 0.1839396 fails" in " ".join(command("errata E13").out.split())
    assert "45 ≤ 44.7 fails" in " ".join(command("errata E8 --digits 0").out.split())
    (erratum,) = command("errata E13 --json --digits 6").json["errata"]
    assert erratum["left"] == erratum["right"] == "0.183940"


def test_claims_that_the_paper_does_not_print_are_marked(command):
    listed = command("errata --json").json["errata"]
    assert [e["id"] for e in listed if "weak separation" in e["scope"]] == ["E11", "E12", "E13"]
    assert [e["id"] for e in listed if not e["printed"]] == ["E12", "E13"]
    assert "does not print" in command("errata E12").out
    assert "does not print" not in command("errata E11").out


def test_a_named_erratum_says_why_in_the_table_and_in_json(command):
    shown = " ".join(command("errata E3").out.split())
    (erratum,) = command("errata E3 --json").json["errata"]
    assert list(erratum["why"]) == ["printed", "fails", "holds"]
    assert all(f"{part.title()}: {words}" in shown for part, words in erratum["why"].items())
    assert erratum["case"] in shown


def test_the_command_prints_the_python_result(command):
    found = errata("e3", "E13", digits=6)
    assert command("errata e3 E13").out == f"{found}\n"
    assert found.to_dict().items() < command("errata e3 E13 --digits 6 --json").json.items()


def test_an_unconfirmed_erratum_sets_the_status(command, monkeypatch):
    sides = CASES["E1"]
    monkeypatch.setitem(CASES, "E1", lambda _: sides("corrected"))
    result = command("errata E1 E9")
    assert (result.status, [line.split()[-1] for line in result.out.splitlines()[2:4]]) == (
        1,
        ["holds", "fails"],
    )


def test_an_unknown_id_is_refused(capsys):
    assert execute(["errata", "E1", "E15"]) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert "no erratum 'E15'" in err
