"""Confirm a report of `check`: test the witnesses, run the paper's figures, judge, and compare."""

import sys
from collections.abc import Collection, Sequence
from math import ceil, floor
from typing import Any

from exactdepth2.claims import premises
from exactdepth2.claims.duality import by_pattern
from exactdepth2.claims.judge import CLAIMS, figures, judge
from exactdepth2.claims.tally import Tally, tally_of
from exactdepth2.errors import LimitError, in_flags, shortened
from exactdepth2.ledger.entries import Ledger
from exactdepth2.ledger.flat import FlatLearner, Recorder
from exactdepth2.ledger.rows import rows
from exactdepth2.paper.inequalities import Inequality, inequality_1
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.paper.networks import Network, weighted_sum
from exactdepth2.paper.reals import Rational, Real, exact, is_rational
from exactdepth2.verifier import best_loss, cells, effort, reading
from exactdepth2.verifier.case import Case, read_case, read_network, rule_of
from exactdepth2.verifier.statements import (
    compare,
    decide,
    in_units,
    nearest,
    require,
    rounded,
    verdict,
)


def confirm(certificate: Any) -> list[str]:
    case = read_case(certificate)
    p, weights, digits = case.p, case.evidence.integer_weights, effort.first_digits(case)
    if (seconds := effort.seconds(case)) > 30:
        print(f"This takes about {effort.in_words(seconds)}.", file=sys.stderr, flush=True)
    admitted = decide(lambda _: all(map(p.rule.transfer.admits, {y for _, y in case.examples})), 60)
    require(admitted, f"a label is not {p.rule.transfer.labels}")
    labelled = by_pattern(case.examples, [1] * len(case.examples))
    patterns, labels = list(labelled), list(labelled.values())
    outputs: Collection[Sequence[Rational]] = (
        cells.all_outputs(p, patterns, weights.vectors)
        if weights
        else [*zip(*patterns, strict=True)]
    )
    best_loss.confirm_witness(case, patterns)
    decide(lambda _: best_loss.confirm_lower(case, labels, outputs), 60)
    compare(case.report, decide(lambda is_exact: _report(case, is_exact), digits), "report")
    for name, claim in case.report["claims"].items():
        if claim["verdict"] == "undecided":
            raise LimitError(f"the report is right as far as it goes, but leaves {name} open")
    return _in_words(case)


def _run(case: Case, trials: int, comparator: Network, is_exact: bool) -> Ledger:
    p, tracked = case.p, list(premises.expand(comparator, case.p))
    recorder = Recorder(
        FlatLearner.of(p, is_exact), p, tracked, cells.TinyBlocks(p).has_integer_point
    )
    return recorder.play(effort.tracked(case.examples[:trials], "trials"))


def _report(case: Case, is_exact: bool) -> dict[str, Any]:
    """The report as it should be. Its settings and comparator were checked as they were read."""
    p, evidence, places = case.p, case.evidence, case.places
    ledger = _run(case, len(case.examples), evidence.comparator, is_exact)
    found = judge(p, ledger, evidence, case.constants, keeps_all=False)
    claims = {name: _claim(case, name, tally, is_exact) for name, tally in found.tallies.items()}
    reals = figures(found, evidence.lower)
    written = {name: rounded(x, places) for name, x in reals.items()}
    # The ends move outward: a rational to the next place, and a rounded figure by one more unit.
    upper: Real = exact(found.upper * 10**places)
    ends = {
        "lower": in_units(floor(evidence.lower * 10**places), places),
        "upper": in_units(ceil(upper) if is_rational(upper) else nearest(upper) + 1, places),
    }
    if p.rule.has_rational_weights:
        written |= {name: str(reals[name]) for name in ("total_loss", "comparator_loss")}
        ends = {"lower": str(evidence.lower), "upper": str(found.upper)}
    B = ledger.smallest_block
    return {
        "format": "exactdepth2.check",
        "version": 1,
        "settings": case.report["settings"],
        "comparator": case.report["comparator"],
        "blocks": ledger.last_blocks,
        "smallest_block": B and {"volume": str(B.volume), "inputs": [*B.inputs], "label": B.label},
        "best_loss": ends,
        **written,
        "claims": claims,
        "separation": found.separation,
        "complete": True,
    }


def _claim(case: Case, name: str, tally: Tally, is_exact: bool) -> dict[str, object]:
    outcome, (trial, sides) = verdict(tally), tally.failure or (None, None)
    counterexample = None
    if trial and tally.counterexample is not None:
        # Any comparator that breaks (1) there will do, so the report's own is put to the test.
        stated = reading.field(case.report, "claims", dict).get(name)
        counterexample = stated.get("counterexample") if isinstance(stated, dict) else None
        require(counterexample, f"{name} fails on trial {trial}, and the report does not show it")
        sides = _broken(case, trial, read_network(counterexample, case.p), is_exact)
    return {
        "verdict": outcome,
        "checked": tally.checked,
        "first_failure": trial,
        "least_slack": rounded(tally.least_slack, case.places),
        "relation": tally.relation,
        "left": sides and rounded(sides.left, case.places),
        "right": sides and rounded(sides.right, case.places),
        "note": in_flags(tally.note),
        "counterexample": counterexample,
        "ratio": rounded(tally.ratio, case.places),
        "see": "docs/errata.md" if trial else None,
    }


def _broken(case: Case, trial: int, network: Network, is_exact: bool) -> Inequality:
    """(1) on that trial, for a comparator that is said to break it."""
    reading.require_addable(u for _, u in network)
    p, z_stars = case.p, [weighted_sum(network, x) for x, _ in case.examples[:trial]]
    unmet = premises.unmet_by_comparator(network, p) or premises.unmet_separation(z_stars[-1:], p)
    require(not unmet, "the counterexample to (1) is not a network of the class")
    *_, t = rows(_run(case, trial, network, is_exact), p.rule, premises.expand(network, p), z_stars)
    assert case.constants
    sides = inequality_1(t, *case.constants)
    require(verdict(tally_of({trial: sides})) == "fails", "the counterexample does not break (1)")
    return sides


def _in_words(case: Case) -> list[str]:
    p, report, settings = case.p, case.report, case.report["settings"]
    stated = (f"{name} = {shortened(v)}" for name, v in settings.items() if v is not None)
    lines = [f"trials = {len(case.examples):,}, {', '.join(stated)}"]
    own = {
        "C": not p.neuron and paper_box(p.d, p.P) != p.C,
        "the rate": p.rule.rate != rule_of(settings).rate,
        "a and b": case.constants != p.rule.constants,
    }
    chosen = "; ".join(name for name in own if own[name])
    lines += [f"The user's own choice, and not the profile's: {chosen}."] * bool(chosen)
    lines.append("")
    for name, claim in report["claims"].items():
        lines.append(f"{name:14}{CLAIMS[name]:26}{claim['verdict']}")
        if claim["first_failure"]:
            lines.append(
                "  trial {first_failure}: {left} {relation} {right} is false".format(**claim)
            )
        lines += [f"  {claim['note']}"] * bool(claim["note"])
    lines += ["", f"The total loss is {report['total_loss']}."]
    lines.append("L_opt is from {lower} to {upper}.".format(**report["best_loss"]))
    if weights := case.evidence.integer_weights:
        lines.append(f"There are {report['blocks']:,} blocks.")
        lines.append(f"Each of the {weights.cells:,} cells has an integer vector.")
    lines += ["", "CONFIRMED: every verdict and figure of the report, to the last digit."]
    lines.append("A bound on the loss that holds does so for the whole table, not for each prefix.")
    if p.rule.is_normalised:
        lines.append('As in any report, "weights holds" means that the sum is within 1e-12 of 1.')
    if "scale" in settings:
        lines.append("Not confirmed: the scale. The table in the certificate is already scaled.")
    return lines
