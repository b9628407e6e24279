"""A report in Python shows what the command shows."""

import json
from html.parser import HTMLParser

import pytest

from exactdepth2 import check, check_batch
from exactdepth2.cli.main import execute

XS, YS = [[1], [0], [2]], [1, 0, 1]
CASES = {
    "check": lambda: check(XS, YS, digits=6),
    "check --transfer threshold": lambda: check(XS, YS, transfer="threshold", digits=6),
    "expected -m 2": lambda: check_batch(XS, YS, 2, digits=6),
}


@pytest.fixture
def printed(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("x,y\n1,1\n0,0\n2,1\n")

    def run(command):
        assert execute([*command.split(), str(tmp_path / "t.csv"), "--digits", "6"]) == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("command", CASES)
def test_a_report_prints_as_the_command_does_and_gives_its_json(command, printed):
    report, document = CASES[command](), json.loads(printed(command + " --json"))
    assert f"{report}\n" == printed(command)
    envelope = ("format", "version", "complete")
    assert report.to_dict() == {key: document[key] for key in document if key not in envelope}
    assert len(repr(report)) < 100


def test_the_name_of_a_claim_stays_text_in_a_notebook():
    name, found = "<b>[red]&amp;", []
    report = check(XS, YS, claims={name: lambda row: (row.loss, "<=", 0)}, digits=3)
    parser = HTMLParser()
    parser.handle_data = found.append
    parser.feed(report._repr_html_())
    assert found[found.index(name) :][:4] == [name, "your own", "fails", "3"]
    assert f"{name} first fails on trial 1: 0.693 ≤ 0 is false." in found
    assert name in str(report)
    assert "errata" not in str(report)
