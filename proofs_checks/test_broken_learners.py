"""Break the learner or the geometry on purpose: the right claim must notice, and no other."""

from dataclasses import replace

import pytest
from flint import fmpq

from exactdepth2 import check
from exactdepth2.claims import functions, lemmas
from exactdepth2.geometry.arrangement import Cell
from exactdepth2.learning import settings
from exactdepth2.learning.neuron import OutputNeuron
from exactdepth2.learning.sum_tree import SumTree

XS = [[1, 0], [0, 2], [-1, 1], [2, 2], [1, -2], [0, 0]]
YS = ["9/10", "1/10", "9/10", "1/10", "9/10", "1/10"]
NETWORK = {"nodes": [{"inputs": [0, 1], "weights": [1, 1, -1], "output": "1/2"}]}


def failing(**options):
    claims = check(XS, YS, against=NETWORK, **{"norm": 1, "box": 2} | options).claims
    return {name: claim.first_failure for name, claim in claims.items() if claim.verdict != "holds"}


def break_volumes(monkeypatch, wrong):
    right = Cell.volume.fget
    monkeypatch.setattr(Cell, "volume", property(lambda cell: wrong(cell, right(cell))))


def test_nothing_fails_unbroken():
    assert failing() == {}


def test_a_rate_too_large_breaks_the_progress_of_the_update(monkeypatch):
    right = settings.exponentiated_gradient
    monkeypatch.setattr(
        settings, "exponentiated_gradient", lambda *given: replace(right(*given), rate=fmpq(12))
    )
    failures = failing()
    assert failures["1"] == failures["3-4"] == failures["1-all"] == 1
    assert not failures.keys() & {"5", "volumes", "weights", "lemma-3.4"}


def test_a_volume_off_by_very_little_breaks_the_sum_of_volumes(monkeypatch):
    break_volumes(monkeypatch, lambda cell, v: v + fmpq(1, 10**90) if cell.index == 3 else v)
    assert failing() == {"volumes": 2}


def test_a_tiny_block_with_an_integer_point_breaks_lemma_3_4(monkeypatch):
    break_volumes(monkeypatch, lambda cell, v: fmpq(1, 10**4) if cell.index == 3 else v)
    assert failing()["lemma-3.4"] == 2


def test_lemma_3_4_is_silent_on_tiny_blocks_without_an_integer_point(monkeypatch):
    # Nearly collinear points make a sliver, and the only integer point at C = 0 is not in it.
    def verdict():
        return check([[-9, -10], [9, 10], [10, 11]], [0, 1, 0], box=0).claims["lemma-3.4"].verdict

    assert verdict() == "holds"
    monkeypatch.setattr(lemmas, "integer_point", lambda *cell: (0, 0, 0))
    assert verdict() == "fails"


def test_halving_the_weight_on_a_split_breaks_inequality_5(monkeypatch):
    def halve(tree, cut):
        tree.factors += [tree.one / 2] * (2 * len(cut.splits))

    monkeypatch.setattr(SumTree, "split", halve)
    assert failing()["5"] == 1


def test_a_weight_inherited_all_but_exactly_breaks_inequality_5(monkeypatch):
    def shave(tree, cut):
        tree.factors += [tree.one - fmpq(1, 10**100)] * (2 * len(cut.splits))

    monkeypatch.setattr(SumTree, "split", shave)
    assert "5" in failing()


def test_leaving_out_the_normaliser_breaks_the_sum_of_weights(monkeypatch):
    monkeypatch.setattr(OutputNeuron, "normaliser", fmpq(1))
    assert failing()["weights"] == 1


def test_sums_that_drift_from_the_blocks_own_weights_are_found_by_the_recount(monkeypatch):
    right = SumTree.scale

    def scale(tree, cut, factor):
        right(tree, cut, factor)
        tree.factors[cut.firing[0]] *= fmpq(1001, 1000)

    monkeypatch.setattr(SumTree, "scale", scale)
    assert "weights" in failing()


def test_weights_past_the_box_break_lemma_3_3(monkeypatch):
    right = functions.integer_weights

    def inflated(arrangement):
        return {label: tuple(10**12 * c for c in v) for label, v in right(arrangement).items()}

    monkeypatch.setattr(functions, "integer_weights", inflated)
    assert failing().keys() == {"lemma-3.3"}


def test_weights_outside_their_cell_are_never_accepted(monkeypatch):
    right = functions.integer_weights
    monkeypatch.setattr(functions, "integer_weights", lambda a: dict.fromkeys(right(a), (0, 0, 0)))
    with pytest.raises(AssertionError, match="not in it"):
        failing()


def test_a_block_too_many_breaks_lemma_3_5(monkeypatch):
    right = lemmas.take_census

    def overcounted(*given, **named):
        return [census._replace(blocks=census.blocks + 1) for census in right(*given, **named)]

    monkeypatch.setattr(lemmas, "take_census", overcounted)
    assert failing() == {"lemma-3.5": 1}
