"""`exactdepth2 errata`."""

import json

import pytest

from exactdepth2.cli.main import execute
from exactdepth2.proof.errata import ERRATA
from exactdepth2.proof.verdicts import Claim, erratum_claim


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


def test_the_table_has_all_thirteen(capsys):
    assert execute(["errata"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if line.startswith("E")]
    assert [(row[0], row[-1]) for row in rows] == [(f"E{i}", "fails") for i in range(1, 14)]


def test_the_table_adds_places_until_the_sides_differ_and_json_does_not(command):
    assert "0.1839397 ≤ 0.1839396 fails" in " ".join(command("errata E13").out.split())
    assert "45 ≤ 44.7 fails" in " ".join(command("errata E8 --digits 0").out.split())
    (erratum,) = command("errata E13 --json --digits 6").json["errata"]
    assert erratum["left"] == erratum["right"] == "0.183940"


def test_claims_that_the_paper_does_not_print_are_marked(command):
    errata = command("errata --json").json["errata"]
    assert [e["id"] for e in errata if "weak separation" in e["scope"]] == ["E11", "E12", "E13"]
    assert [e["id"] for e in errata if not e["printed"]] == ["E12", "E13"]
    assert "does not print" in command("errata E12").out
    assert "does not print" not in command("errata E11").out


@pytest.mark.parametrize(
    ("verdict", "status"), [("holds", 1), ("not-applicable", 1), ("undecided", 3)]
)
def test_an_unconfirmed_erratum_sets_the_status(verdict, status, monkeypatch, capsys):
    def claim(erratum, digits):
        return Claim(verdict) if erratum is ERRATA["E1"] else erratum_claim(erratum, digits)

    monkeypatch.setattr("exactdepth2.cli.errata.erratum_claim", claim)
    assert execute(["errata", "E1", "E9"]) == status
    assert verdict in capsys.readouterr().out


def test_an_unknown_id_is_refused(capsys):
    assert execute(["errata", "E1", "E14"]) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert "no erratum 'E14'" in err
