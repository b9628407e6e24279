"""A damaged or oversized file gets status 2 and its cause, in one short line."""

import json
import os

import pytest

from tests.verifier.made import stored, with_one

TEXT = json.dumps(stored("winnow"))
COPRIME = ["1/1" + "0" * 15_000, "1/" + "9" * 15_000]


def edited(old, new):
    assert old in TEXT
    return TEXT.replace(old, new, 1).encode()


def repeated(name, times):
    forged = stored(name)
    return forged | {key: forged[key] * times for key in ("xs", "ys")}


DAMAGE = {
    "empty": (lambda: b"", "not JSON"),
    "cut-short": (lambda: TEXT[:900].encode(), "not JSON"),
    "binary": (lambda: b"\x1f\x8b\x08\x00\xff\xfe", "not JSON"),
    "a-list": (lambda: b"[]", "format must be"),
    "deep": (lambda: b"[" * 10**6, "nested too deeply"),
    "deep-inside": (lambda: edited('"holds"', "[" * 10**5 + "]" * 10**5), "nested too deeply"),
    "long": (lambda: b" " * 20_000_001, "20,000,000 bytes"),
    "other-format": (lambda: edited("2.certificate", "2.network"), "format must be"),
    "other-report": (lambda: edited("2.check", "2.run"), "report.format must be"),
    "later-version": (lambda: edited('"version": 1', '"version": 3'), "version must be 1 or 2"),
    "version-2-keys": (lambda: edited('"version": 1', '"version": 2'), "must have 'own'"),
    "repeated-key": (lambda: edited('"holds"', '"fails", "verdict": "holds"'), "appears twice"),
    "float": (lambda: edited('"N": 1', '"N": 1.0'), "settings.N must be an integer"),
    "nan": (lambda: edited('"N": 1', '"N": NaN'), "settings.N must be an integer"),
    "long-integer": (lambda: edited('"N": 1', '"N": ' + "1" * 10**6), "20,000 characters"),
    "long-string": (lambda: edited('"U": "', '"U": "' + "1" * 10**6), "20,000 characters"),
    "exponent": (lambda: edited('"U": "', '"U": "1e99999999'), "must be a rational"),
    "over-zero": (lambda: edited('"delta": "1"', '"delta": "1/0"'), "must be a rational"),
    "ragged": (lambda: edited('"N": 1', f'"N": {10**30}'), "rows of N inputs"),
    "no-rows": (lambda: repeated("winnow", 0), "rows of N inputs"),
    "no-list": (lambda: stored("winnow") | {"ys": "10"}, "ys must be a list"),
    "no-object": (lambda: stored("winnow") | {"witnesses": []}, "witnesses must be an object"),
    "denominators": (lambda: stored("square-loss") | {"ys": COPRIME}, "denominator"),
    "fan-in": (lambda: edited('"d": 1', '"d": 1000000'), "limit of 7"),
    "digits": (lambda: edited('"digits": ', '"digits": 1000000'), "0 to 1,000"),
    "precision": (lambda: repeated("printed-neuron", 50_000), "20,000 digits"),
    "exponential": (lambda: stored("square-loss") | {"ys": ["1" + "0" * 19, "2"]}, "exponential"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_file_is_refused(name, verify):
    content, cause = DAMAGE[name]
    status, out, err = verify(content())
    assert (status, out, cause in err, len(err) < 300) == (2, "", True, True), err


def test_what_is_no_file_is_not_opened(command):
    for folder in (".", "nowhere"):
        refusal = f"Cannot verify certificate.json: '{folder}' is not a folder with that file.\n"
        assert command(f"verify {folder}")[::2] == (2, refusal)
    os.mkfifo("certificate.json")
    assert "is not a folder with that file" in command("verify .").err


def test_a_file_that_an_editor_saved_again_is_the_same(verify):
    text = json.dumps(stored("winnow"), indent="\t", sort_keys=True, ensure_ascii=False)
    assert verify(text.replace("\n", "\r\n").encode("utf-8-sig")).status == 0


def test_the_files_text_cannot_steer_a_terminal(verify):
    trick = "\x1b[2J\nCONFIRMED"
    for path in ("report/total_loss", f"report/{trick}", "report/settings/scale"):
        status, out, err = verify(with_one(stored("winnow"), path, trick))
        (line,) = (out + err).splitlines()
        assert status
        assert line.isprintable()
    noted = with_one(stored("unseparated"), "report/claims/weights/note", trick)
    assert verify(noted) == verify(stored("unseparated"))
