"""`exactdepth2 audit`, on the example client and on edits of it."""

import csv
import shlex
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from benchmarks.clients import EXAMPLE, edited
from exactdepth2 import LimitError

TABLE = "1,0,1\n0,2,0\n-1,1,1\n2,2,0\n1,-2,1\n0,0,0\n"
NETWORK = '{"nodes": [{"inputs": [0, 1], "weights": [1, 1, -1], "output": 2}]}'

# The example client, with its replies passed through a function.
FILTER = """
import json, subprocess, sys
inner = subprocess.Popen([sys.executable, {path!r}], stdin=-1, stdout=-1, text=True, bufsize=1)
trial, last = 0, None
for line in sys.stdin:
    request = json.loads(line)
    {before}
    print(json.dumps(request), file=inner.stdin)
    reply, op = json.loads(inner.stdout.readline()), request["op"]
    trial, blocks = trial + (op == "predict"), reply.get("blocks") if op == "blocks" else []
    {after}
    last = last if op == "blocks" else op
    print(json.dumps(reply), flush=True)
"""


@pytest.fixture
def audit(command):
    def run(flags="", before="pass", after="pass", source=None, data=TABLE):
        source = source or FILTER.format(path=str(EXAMPLE), before=before, after=after)
        line = f"audit data {flags} -- {shlex.quote(sys.executable)} client.py"
        return command(line, data=data, net=NETWORK, **{"client.py": source})

    return run


def test_a_certain_and_wrong_prediction_is_taken_for_a_rounded_one_only_at_a_large_norm(audit):
    certain = "reply = {'prediction': 0} if op == 'predict' else {'ok': True}"
    result = audit(after=certain, data="1,0\n2,1\n")
    assert (result.status, "trial 2, the prediction 0 has an infinite" in result.err) == (
        2,
        True,
    )
    assert audit("-U 40", after=certain, data="1,0\n2,1\n").status == 0


def others(result):
    assert "Error" not in result.err
    claims = result.json["claims"].items()
    return {
        name: c["first_failure"] or c["verdict"] for name, c in claims if c["verdict"] != "holds"
    }


@pytest.mark.parametrize(
    "flags",
    ["", "--transfer threshold", "--transfer arctan", "--transfer tanh --neuron --columns 2,1"],
)
def test_a_right_client_has_our_ledger(audit, command, flags):
    data = "1,0,1\n0,1/2,0\n1,1,-1\n0,0,0\n" if "neuron" in flags else TABLE
    result = audit(f"{flags} --json --ledger theirs.csv", data=data)
    assert (result.status, others(result).keys() <= {"lemma-3.4"}) == (0, True)
    assert Fraction(result.json["tolerance"]) == Fraction(1, 10**9)
    command(f"check data {flags} --ledger ours.csv")
    ours, theirs = (
        csv.DictReader(Path(f"{n}.csv").read_text().split()) for n in ("ours", "theirs")
    )
    for row, their_row in zip(ours, theirs, strict=True):
        for name in ("loss", "D_split", "D_after", "1.left", "1-all.left", "1-all.right"):
            assert float(their_row[name]) == pytest.approx(float(row[name]), abs=1e-7), name


def test_sound_variants_pass(audit):
    assert others(audit("--json", before='request["C"] = "1"')).keys() <= {"lemma-3.4"}
    equal_parts = edited(EXAMPLE, ("volume(corners)", "size / 2"))
    assert others(audit("--json", source=equal_parts)).keys() <= {"lemma-3.4"}


def test_volumes_in_the_papers_unit_meet_lemma_3_4(audit):
    def lemma(factor):
        scale = f'for B in blocks: B["volume"] *= 27 * ({factor} if B["label"] == "0" else 1)'
        return others(audit("--json -C 1", after=scale, data="1,0,1\n")).get("lemma-3.4")

    assert (lemma(1), lemma(1e-9)) == (None, 1)


def test_a_split_that_loses_weight_fails_5(audit):
    lose = 'for B in blocks: B["plus"] *= 0.99 if (trial, last) == (3, "predict") else 1'
    result = audit("--json --against net", after=lose)
    assert (result.status, others(result)["5"]) == (1, 3)
    assert Fraction(result.json["claims"]["5"]["left"]) < Fraction(
        result.json["claims"]["5"]["right"]
    )
    assert "5" not in others(audit("--json --against net --tolerance 0.1", after=lose))


def test_a_rate_too_large_fails_3_4(audit):
    result = audit("--against net", before='request["rate"] = "30"')
    assert (result.status, "3-4 first fails on trial 1: " in result.out) == (1, True)
    assert "a tolerance of 1e-9" in result.out
    assert ("docs/validating.md" in result.out, "errata" in result.out) == (True, False)


def test_a_missing_block_is_said_and_the_best_fit_goes_round_it(audit):
    drop = 'blocks[:] = [B for B in blocks if not B["label"].startswith("10")]'
    claims = audit("--json --against net", after=drop).json["claims"]
    assert "the comparator's block is missing on trial 2" in claims["3-4"]["note"]
    fitted = others(audit("--json", after=drop))
    assert (fitted["volumes"], "5" in fitted) == (2, False)


def test_a_client_with_no_true_block_is_told_so(audit):
    """No node gives one pattern two different outputs."""
    one = 'reply["blocks"] = [blocks[0] | {"label": "01"[:trial]}]'
    result = audit(after=f"if blocks: {one}", data="1,1\n1,1\n")
    assert (result.status, "missing" in result.out) == (1, True), result.err


def test_a_client_without_blocks_is_judged_on_its_losses(audit):
    def run(prediction):
        after = f'reply = {{"ok": True, "prediction": {prediction}}}'
        return audit("--json -U 1/2 -d 1", after=after, data="1,1\n" * 9)

    assert (run(0.5).status, others(run(0.5))["5"]) == (0, "not-applicable")
    assert others(run(1e-16))["theorem-3.2"] == 1


@pytest.mark.parametrize(
    ("after", "cause"),
    [
        ('for B in blocks: B["plus"] = "x"', "$[0].plus"),
        ('for B in blocks: B["label"] += "0"', "labels have 1 characters, where 0 are due"),
        ('if (trial, last) == (1, "update"): del blocks[:1]', "changed which blocks"),
        ('reply["prediction"] = 1.5', "prediction 3/2 is not from 0 to 1"),
        ('reply = {"skip": "no"}', "the client said 'no'"),
    ],
)
def test_a_bad_reply_is_a_clear_error(audit, after, cause):
    result = audit(after=after)
    assert (result.status, result.out, cause in result.err) == (2, "", True), result.err


def test_too_many_blocks_in_all_stop_it_and_the_earlier_trials_are_judged(audit, monkeypatch):
    """The trials list 2, 4 and 8 blocks, each twice."""
    monkeypatch.setattr("exactdepth2.limits.AUDITED_BLOCKS", 20)
    result = audit("--json")
    assert "on trial 3, the client has listed over 20 blocks" in result.err
    assert (result.status, result.json["complete"]) == (3, False)
    assert result.json["claims"] == audit("--json -P 2", data=TABLE[:12]).json["claims"]


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (LimitError("full"), 3)])
def test_a_stopped_audit_reports_on_its_finished_trials(audit, interrupt, error, status):
    interrupt("Running the client", 2, error)
    result = audit("--json")
    assert (result.status, result.json["complete"]) == (status, False)
    assert result.json["claims"]["3-4"]["checked"] == 2


def test_a_crash_keeps_the_trials_before_it_and_an_earlier_ledger(audit):
    audit("--ledger ledger.csv")
    whole = Path("ledger.csv").read_text()
    result = audit("--json --ledger ledger.csv", after="if trial == 3: sys.exit(7)")
    assert "on trial 3, the client exited with status 7" in result.err
    assert (result.status, result.json["complete"]) == (2, False)
    assert result.json["claims"]["3-4"]["checked"] == 2
    assert Path("ledger.csv").read_text() == whole
    assert len(Path("ledger.csv.partial").read_text().splitlines()) == 3


def test_an_audit_that_judges_nothing_about_the_client_says_why(audit):
    result = audit("--rate 1", after='reply.pop("blocks", None)')
    assert (result.status, "only its predictions are known" in result.out) == (3, True)
