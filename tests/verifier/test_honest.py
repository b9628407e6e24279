"""What the engine reports, the verifier confirms, on other arithmetic and other geometry."""

from itertools import product
from random import Random

import pytest
from exactdepth2.verifier import cells, effort, statements
from exactdepth2.verifier.main import confirm, main
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import InputError, LimitError
from exactdepth2.precision import ZERO
from exactdepth2.proof.searches import discrete
from tests.sequences import PRINTED_RULES, RULES, comparators, runs
from tests.verifier.made import STORED, certificate, stored

CONFIRMED = "CONFIRMED: every verdict and figure of the report, to the last digit."


@pytest.mark.parametrize("path", sorted(STORED.glob("*.json")), ids=lambda path: path.stem)
def test_what_a_release_wrote_is_still_confirmed(path, tmp_path):
    (tmp_path / "certificate.json").write_bytes(path.read_bytes())
    assert main(str(tmp_path)) == 0


@pytest.mark.parametrize("rule", RULES | PRINTED_RULES)
@settings(max_examples=settings().max_examples // 13)
@given(data=st.data())
def test_every_rule(rule, data):
    xs, ys, options = data.draw(runs((RULES | PRINTED_RULES)[rule], data.draw(st.booleans())))
    against = data.draw(st.none() | comparators(len(xs[0]), options))
    digits = data.draw(st.sampled_from([6, 0, 1]))
    assert CONFIRMED in confirm(
        certificate(xs[:5], ys[:5], None, against, digits=digits, **options)
    )


def test_a_fan_in_of_four():
    xs = [[1, 0, 2, -1], [0, 1, 1, 2], [2, 2, 0, 1]]
    assert "There are 8 blocks." in confirm(certificate(xs, [1, 0, 1], fan_in=4))


def test_exact_ties():
    """Trial 3 has z = 0 by symmetry. Winnow's first z is exactly 1, which no interval shows."""
    xs, options = [[1, 0], [0, 1], [1, 1]], {"transfer": "identity", "neuron": True}
    assert CONFIRMED in confirm(certificate(xs, [1, -1, 0], **options))
    options = {"transfer": "threshold", "neuron": True, "monotone": True, "norm": 3}
    assert "The total loss is 1." in confirm(certificate([[1, 0, 0]], [0], **options))


def test_a_tiny_block_is_shown_to_have_no_integer_point(monkeypatch):
    asked, ask = [], cells.TinyBlocks.has_integer_point
    monkeypatch.setattr(
        cells.TinyBlocks, "has_integer_point", lambda *a: asked.append(a) or ask(*a)
    )
    assert CONFIRMED in confirm(stored("tiny-block"))
    assert asked


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("search_effort", [50_000, 2 * 10**8])
def test_winnows_lower_bound_is_proved_wherever_its_search_stops(monkeypatch, seed, search_effort):
    monkeypatch.setattr(discrete, "_EFFORT", search_effort)
    random = Random(seed)
    xs = random.choices(list(product((0, 1), repeat=4)), k=14)
    ys = [random.randint(0, 1) for _ in xs]
    options = {"transfer": "threshold", "neuron": True, "norm": 3, "monotone": seed % 2}
    assert CONFIRMED in confirm(certificate(xs, ys, digits=2, **options))


def test_the_precision_is_raised_as_far_as_its_limit(monkeypatch, tmp_path, capsys):
    (tmp_path / "certificate.json").write_bytes((STORED / "printed-neuron.json").read_bytes())
    monkeypatch.setattr(effort, "first_digits", lambda _: 3)
    assert main(str(tmp_path)) == 0
    monkeypatch.setattr(statements, "MOST_DIGITS", 12)
    assert main(str(tmp_path)) == 3
    assert capsys.readouterr().out.endswith(
        "UNDECIDED: something is too close to call at 12 digits.\n"
    )


def test_what_is_the_users_own_or_unconfirmed_is_named():
    lines = confirm(stored("own-settings"))
    assert "The user's own choice, and not the profile's: C; the rate; a and b." in lines
    assert lines[-1].startswith("Not confirmed: the scale.")
    assert not [
        line for line in confirm(stored("printed-neuron")) if "own" in line or "Not" in line
    ]


def test_a_report_that_leaves_a_claim_open_is_not_confirmed():
    """Erratum E2, where the best network found is too poor to show the failure."""

    def nothing_found(evidence):
        return evidence._replace(comparator=[], witness=[], lower=ZERO)

    made = certificate([[1]], ["9/10"], nothing_found, neuron=True, norm=1, profile="printed")
    assert made["report"]["claims"]["neuron-bound"]["verdict"] == "undecided"
    with pytest.raises(LimitError, match="leaves neuron-bound open"):
        confirm(made)


def test_a_comparator_that_no_decimal_can_follow_is_refused():
    made = certificate([[1]], [1], against={"weights": ["-1e30"]}, neuron=True)
    with pytest.raises(InputError, match="past exp"):
        confirm(made)
