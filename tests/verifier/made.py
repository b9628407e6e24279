"""Certificates for tests: stored ones, honest ones, and lies in which the report fits the lie."""

import json
from pathlib import Path

from exactdepth2.learn.examples import read_examples
from exactdepth2.learn.networks import network_from_json
from exactdepth2.proof import certificates
from exactdepth2.proof.check import check_examples

STORED = Path(__file__).parents[1] / "data" / "certificates"


def stored(name):
    return json.loads((STORED / f"{name}.json").read_text("utf-8"))


def certificate(xs, ys, forge=None, against=None, **options):
    """With `forge`, the engine judges the run on the evidence that it gives for the true one."""
    settings, examples = read_examples(xs, ys, options)
    comparator, kept = against and network_from_json(against, settings), []
    report = check_examples(settings, examples, comparator, keep=kept.append)
    if forge:
        report = check_examples(settings, examples, evidence=forge(kept[0]), keep=kept.append)
    document = {"format": "exactdepth2.check", "version": 1, **report.to_dict(), "complete": True}
    return json.loads(json.dumps(certificates.of_check(document, settings, examples, kept[-1])))
