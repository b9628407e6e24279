"""Break the learner or the geometry on purpose: the right claim must notice, and no other."""

from dataclasses import replace

import pytest
from flint import fmpq

from exactdepth2 import InputError, Transfer, check, check_batch
from exactdepth2.geometry.cuts import Cell
from exactdepth2.learn.engine import projection
from exactdepth2.learn.engine.experts import Inputs
from exactdepth2.learn.engine.neuron import OutputNeuron
from exactdepth2.learn.engine.projection import Projection
from exactdepth2.learn.engine.sum_tree import SumTree
from exactdepth2.paper import constants
from exactdepth2.proof.searches import fit

XS = [[1, 0], [0, 2], [-1, 1], [2, 2], [1, -2], [0, 0]]
YS = ["9/10", "1/10", "9/10", "1/10", "9/10", "1/10"]
NETWORK = {"nodes": [{"inputs": [0, 1], "weights": [1, 1, -1], "output": "1/2"}]}


def failing(xs=XS, ys=YS, **options):
    claims = check(xs, ys, **{"against": NETWORK, "norm": 1, "box": 2} | options).claims
    claims = {name: claims[name] for name in claims if name != "volume-bound"}  # needs a larger box
    return {name: claim.first_failure for name, claim in claims.items() if claim.verdict != "holds"}


def break_volumes(monkeypatch, wrong):
    right = Cell.volume.fget
    monkeypatch.setattr(Cell, "volume", property(lambda cell: wrong(cell, right(cell))))


def test_nothing_fails_unbroken():
    assert failing() == {}


def test_a_rate_too_large_breaks_the_progress_of_the_update(monkeypatch):
    right = constants.exponentiated_gradient
    monkeypatch.setattr(
        constants, "exponentiated_gradient", lambda *given: replace(right(*given), rate=fmpq(12))
    )
    failures = failing()
    assert [failures[name] for name in ("1", "1-all", "2", "3-4", "6", "7-8")] == [1] * 6
    assert not failures.keys() & {"5", "volumes", "weights", "lemma-3.4"}


@pytest.mark.parametrize("transfer", ["identity", "threshold"])
@pytest.mark.parametrize("neuron", [False, True])
def test_a_learner_that_never_updates_breaks_every_claim_about_progress(
    monkeypatch, neuron, transfer
):
    right = Inputs.learn
    monkeypatch.setattr(Inputs, "learn", lambda inputs, factor: right(inputs, []))
    monkeypatch.setattr(SumTree, "scale", lambda *_: None)
    u = 1 if transfer == "identity" else 2
    node = {"inputs": [], "weights": [1], "output": u}
    options = {"against": {"weights": [u], "nodes": [node]}, "norm": u, "neuron": neuron}
    failures = failing([[1]] * 50, [1] * 50, transfer=transfer, **options)
    assert failures["1"] == failures["1-all"] == 1
    assert failures.keys() == {"1", "1-all", "2"} | (
        {"neuron-bound"} if neuron else {"3-4", "6", "7-8", "theorem-3.2"}
    )


def test_one_for_all_sees_a_missing_update_that_the_comparator_does_not(monkeypatch):
    monkeypatch.setattr(SumTree, "scale", lambda *_: None)
    assert failing(against={"nodes": []}) == {"1-all": 1}


def test_one_for_all_fails_with_the_comparator_if_only_its_own_block_is_wronged(monkeypatch):
    right = Projection._growth
    monkeypatch.setattr(
        Projection,
        "_growth",
        lambda p, *node: right(p, *node) / 2**p._trials,
    )
    failures = failing()
    assert failures["1"] == failures["1-all"] == 1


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
    monkeypatch.setattr(projection, "has_integer_weights", lambda *cell: True)
    assert verdict() == "fails"


@pytest.mark.parametrize(("lost", "trial"), [(fmpq(1, 2), 1), (fmpq(1, 10**100), 2)])
def test_losing_weight_on_a_split_breaks_inequality_5(monkeypatch, lost, trial):
    """The first split divides the comparator's weight, and that has slack enough for a hair."""

    def split(tree, cut):
        tree.factors += [tree.one - lost] * (2 * len(cut.splits))

    monkeypatch.setattr(SumTree, "split", split)
    assert failing()["5"] == trial


def test_leaving_out_the_normaliser_breaks_the_sum_of_weights(monkeypatch):
    monkeypatch.setattr(OutputNeuron, "unit", property(lambda n: fmpq(1, 2 * n.experts.whole)))
    assert failing()["weights"] == 1


@pytest.mark.parametrize("neuron", [False, True])
def test_weights_that_sum_to_2_on_one_trial_are_seen_on_that_trial(monkeypatch, neuron):
    right = OutputNeuron.learn

    def update(self, *given):
        result = right(self, *given)
        if len(self._errors) == 3:
            self.total /= 2
            return result._replace(total=self.total)
        return result

    monkeypatch.setattr(OutputNeuron, "learn", update)
    claim = check([[1, 0], [0, 1]] * 3, YS, neuron=neuron, digits=5).claims["weights"]
    assert (claim.first_failure, str(claim.left)) == (3, "2.00000")


def test_sums_that_drift_from_the_blocks_own_weights_are_found(monkeypatch):
    right = SumTree.scale

    def scale(tree, cut, factor):
        right(tree, cut, factor)
        tree.factors[cut.firing[-1]] *= fmpq(1001, 1000)

    monkeypatch.setattr(SumTree, "scale", scale)
    assert "weights" in failing()


def test_weights_past_the_box_break_lemma_3_3(monkeypatch):
    right = fit.integer_weights

    def inflated(arrangement):
        return {label: tuple(10**12 * c for c in v) for label, v in right(arrangement).items()}

    monkeypatch.setattr(fit, "integer_weights", inflated)
    assert failing().keys() == {"lemma-3.3"}


@pytest.mark.parametrize(
    "wrong",
    [lambda found: dict(list(found.items())[1:]), lambda found: dict.fromkeys(found, (0, 0, 0))],
    ids=["one-cell-dropped", "outside-their-cells"],
)
def test_a_cell_without_weights_breaks_lemma_3_3_and_voids_the_lower_bound(monkeypatch, wrong):
    assert check(XS, YS, norm=1).best_loss.lower.lower > 0
    right = fit.integer_weights
    monkeypatch.setattr(fit, "integer_weights", lambda cells: wrong(right(cells)))
    report = check(XS, YS, norm=1)
    assert (report.claims["lemma-3.3"].verdict, report.best_loss.lower) == ("fails", 0)
    assert check_batch(XS[:3], YS[:3], 1, norm=1).best_loss.lower == 0


def test_a_block_too_many_breaks_lemma_3_5(monkeypatch):
    right = Projection.census

    def overcounted(*given, **named):
        censuses, smallest = right(*given, **named)
        return [[one._replace(blocks=one.blocks + 1)] for (one,) in censuses], smallest

    monkeypatch.setattr(Projection, "census", overcounted)
    assert failing() == {"lemma-3.5": 1}


def logistic(z):
    return 1 / (1 + (-z).exp())


def entropic(y, z):
    return y * y.log() + (1 - y) * (1 - y).log() + z.exp().log1p() - y * z


@pytest.mark.parametrize("run", [check, lambda *table, **given: check_batch(*table, 1, **given)])
@pytest.mark.parametrize(
    ("function", "loss", "slope", "cause"),
    [
        (logistic, lambda y, z: (logistic(z) - y) * (logistic(z) - y), "1/4", "derivative in z"),
        (logistic, lambda y, z: entropic(y, z) * 1001 / 1000, "1/4", "derivative in z"),
        (logistic, lambda y, z: entropic(y, z) + 1, "1/4", "must be 0 where"),
        (logistic, entropic, "0.249", "steeper than the slope given"),
        (lambda z: logistic(-z), entropic, "1/4", "must increase"),
    ],
)
def test_a_transfer_that_breaks_a_premise_is_refused(run, function, loss, slope, cause):
    assert run(XS[:2], YS[:2], transfer=Transfer("right", logistic, entropic, "1/4")).holds
    with pytest.raises(InputError, match=cause):
        run(XS[:2], YS[:2], transfer=Transfer("wrong", function, loss, slope))
