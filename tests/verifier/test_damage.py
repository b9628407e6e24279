"""A damaged or oversized file gets status 2 and its cause, before any long work."""

import json
import os

import pytest
from exactdepth2.verifier import cells, reading
from exactdepth2.verifier.main import main

from tests.verifier.made import stored

TEXT = json.dumps(stored("winnow"))
COPRIME = ["1/1" + "0" * 15_000, "1/" + "9" * 15_000]


def edited(old, new):
    assert old in TEXT
    return TEXT.replace(old, new, 1).encode()


def repeated(times):
    forged = stored("printed-neuron")
    return json.dumps(forged | {key: forged[key] * times for key in ("xs", "ys")}).encode()


DAMAGE = {
    "empty": (b"", "not JSON"),
    "cut-short": (TEXT[:900].encode(), "not JSON"),
    "binary": (b"\x1f\x8b\x08\x00\xff\xfe", "not JSON"),
    "a-list": (b"[]", '"format" is missing'),
    "deep": (b"[" * 10**6, "nested too deeply"),
    "long": (b" " * (reading.MOST_BYTES + 1), "20,000,000 bytes"),
    "other-format": (edited("exactdepth2.certificate", "exactdepth2.network"), "its format"),
    "other-report": (edited("exactdepth2.check", "exactdepth2.run"), "cannot be verified"),
    "later-version": (edited('"version": 1', '"version": 2'), "it has version 2"),
    "repeated-key": (edited('"holds"', '"fails", "verdict": "holds"'), "appears twice"),
    "float": (edited('"N": 1', '"N": 1.0'), "neither an integer"),
    "nan": (edited('"N": 1', '"N": NaN'), "neither an integer"),
    "long-integer": (edited('"N": 1', '"N": ' + "1" * 10**6), "20,000 characters"),
    "long-string": (edited('"U": "', '"U": "' + "1" * 10**6), "20,000 characters"),
    "exponent": (edited('"U": "', '"U": "1e99999999'), "must be a rational"),
    "over-zero": (edited('"delta": "1"', '"delta": "1/0"'), "must be a rational"),
    "many-inputs": (edited('"N": 1', f'"N": {10**30}'), "1,000,000 entries"),
    "ragged": (edited('"N": 1', '"N": 2'), "must have a length of 2"),
    "denominators": (json.dumps(stored("square-loss") | {"ys": COPRIME}).encode(), "denominator"),
    "deep-inside": (edited('"holds"', "[" * 10**5 + "]" * 10**5), "nested too deeply"),
    "fan-in": (edited('"d": 1', '"d": 1000000'), "limit of 7"),
    "digits": (edited('"digits": ', '"digits": 1000000'), "from 0 to 1,000"),
    "years-of-work": (repeated(15_000), "days"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_file_is_refused(name, tmp_path, capsys, monkeypatch):
    monkeypatch.delattr(cells, "TinyBlocks")  # which any run would need
    content, cause = DAMAGE[name]
    (tmp_path / "certificate.json").write_bytes(content)
    assert main(str(tmp_path)) == 2
    out, err = capsys.readouterr()
    assert (out, cause in err, len(err) < 300) == ("", True, True), err


def test_what_is_no_file_is_not_opened(tmp_path, capsys):
    assert main(str(tmp_path)) == 2
    os.mkfifo(tmp_path / "certificate.json")
    assert main(str(tmp_path)) == 2
    assert capsys.readouterr().err.count("there is no file") == 2


def test_a_file_that_an_editor_saved_again_is_the_same(tmp_path):
    text = json.dumps(stored("winnow"), indent="\t", sort_keys=True, ensure_ascii=False)
    (tmp_path / "certificate.json").write_text(text, "utf-8-sig", newline="\r\n")
    assert main(str(tmp_path)) == 0


def test_the_files_text_cannot_steer_a_terminal(tmp_path, capsys):
    (tmp_path / "certificate.json").write_bytes(edited('"holds"', '"\\u001b[2J\\nCONFIRMED"'))
    assert main(str(tmp_path)) == 1
    (line,) = capsys.readouterr().out.splitlines()
    assert line.startswith("REJECTED: report.claims.1.verdict is stated as")
    assert line.isprintable()
