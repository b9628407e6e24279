"""Writing a certificate: a report, its witnesses, and the program that verifies them.

docs/certificates.md has the format.
"""

import json
import shlex
from collections.abc import Mapping
from math import comb
from pathlib import Path
from typing import Any

from exactdepth2 import progress, verify
from exactdepth2.data.text import FileName, source_name
from exactdepth2.data.writer import FileKind, write_folder
from exactdepth2.errors import InputError, LimitError
from exactdepth2.learn.networks import network_to_json
from exactdepth2.learn.settings import options_of, resolve
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.paper.transfers import TRANSFERS
from exactdepth2.precision import ZERO
from exactdepth2.proof.case import Case
from exactdepth2.proof.replay import in_a_command
from exactdepth2.proof.report import Report
from exactdepth2.proof.searches.fit import Fit, IntegerWeights, Proof
from exactdepth2.proof.witnesses import Evidence
from exactdepth2.rationals import json_integer, text

_FORMAT, _DATA, _SCRIPT = "exactdepth2.certificate", "certificate.json", "verify.py"
_OPENINGS = (
    f'{{"format": "{_FORMAT}"',
    '"""Confirm a certificate of exactdepth2',
    '"""Verify the certificate in this folder: python3 -S verify.py',  # beside version 1
)


def _is_ours(path: Path) -> bool:
    """A user's own verifier may name our format too, so only the opening counts."""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(100).startswith(_OPENINGS)


_KIND = FileKind("certificate", _is_ours)


def outputs(folder: FileName | None) -> tuple[FileName | None, FileKind, list[str]]:
    """For the `folders` of `writer.declare`."""
    return folder, _KIND, [_DATA, _SCRIPT]


def require_certifiable(case: Case) -> None:
    """Refuse what is certain before the work, by trying a certificate with empty witnesses."""
    settings, points = case.settings, len({x for x, _ in case.examples})
    is_own = settings.is_own or case.claims or settings.rule.transfer not in TRANSFERS.values()
    if settings.lookahead or is_own:
        raise InputError(
            "certificates cover only the paper's on-line learners and claims",
            "leave out `lookahead`" if settings.lookahead else "",
        )
    cells = None if settings.neuron else IntegerWeights(0, [[]] * comb(settings.N, settings.d))
    evidence = Evidence([], Fit([], ZERO, Proof([ZERO] * points)), integer_weights=cells)
    report = {
        "settings": settings.to_json_with(case.tested_constants) | {"digits": settings.digits},
        "comparator": network_to_json(case.comparator or [], settings),
    }
    _content("check", report, _given(case, evidence))


def write_check(folder: FileName, report: Report) -> None:
    assert report.case
    assert report.evidence
    body = report.to_dict() | {"complete": True}
    write(folder, "check", body, _given(report.case, report.evidence))


def write(
    folder: FileName, command: str, body: Mapping[str, Any], given: Mapping[str, object]
) -> None:
    """`body` is the command's JSON, less its format and version. `given` has the other keys."""
    files = {_DATA: _content(command, body, given), _SCRIPT: Path(verify.__file__).read_bytes()}
    _, script = write_folder(folder, _KIND, files)
    line = shlex.join(["python3", "-I", "-S", in_a_command(script)])
    progress.note(f"Wrote a certificate. To verify it: {source_name(line)}")


def _given(case: Case, evidence: Evidence) -> dict[str, object]:
    def bracket(fit: Fit) -> dict[str, object]:
        return {
            "network": network_to_json(fit.network, case.settings),
            "lower": text(fit.lower),
            "dual": list(map(text, fit.proof.dual)),
            "conflicts": [
                [[t, json_integer(price)] for t, price in sorted(prices.items())]
                for prices in fit.proof.conflicts
            ],
        }

    vectors = evidence.integer_weights.vectors if evidence.integer_weights else []
    prefixes = evidence.prefixes
    return {
        "own": _own_choices(case),
        "xs": [list(map(text, x)) for x, _ in case.examples],
        "ys": [text(y) for _, y in case.examples],
        "witnesses": {
            **bracket(evidence.best),
            "cells": [[list(map(json_integer, c)) for c in sorted(own)] for own in vectors],
            "prefixes": [{"trials": t, **bracket(prefixes[t])} for t in sorted(prefixes)],
        },
    }


def _own_choices(case: Case) -> list[str]:
    """What is not the profile's. The verifier holds all else to the profile, as it knows that."""
    settings = case.settings
    options = options_of(settings.to_json() | dict.fromkeys(("P", "C", "rate")))
    is_own = {
        "C": not settings.neuron and paper_box(settings.d, settings.P) != settings.C,
        "rate": resolve(1, options, default_range=1).rule.rate != settings.rule.rate,
        "constants": case.tested_constants != settings.rule.constants,
    }
    return [name for name in is_own if is_own[name]]


def _content(command: str, body: Mapping[str, Any], given: Mapping[str, object]) -> bytes:
    """The report is laid out to be read, and each of the other keys has one line."""
    report = {"format": f"exactdepth2.{command}", "version": 1, **body}
    lines = [f'"format": "{_FORMAT}"', '"version": 2']
    lines.append(f'"report": {json.dumps(report, indent=1, ensure_ascii=False)}')
    lines += [f'"{key}": {json.dumps(given[key], separators=(",", ":"))}' for key in given]
    content = ("{" + ",\n".join(lines) + "}\n").encode()
    try:
        verify.read(content)  # its limits are stated once, there
    except verify.Unreadable as refusal:
        raise LimitError(f"the verifier would refuse this certificate: {refusal}") from None
    return content
