"""A program against the first release's API. It prints what program.txt holds."""

import copy
import pickle

import exactdepth2 as e
from exactdepth2.testing import assert_conforms

xs, ys = [[1, 0], [0, 2], [-1, 1], [2, 2]], [1, 0, 1, 0]
soft = e.Transfer(
    "asinh",
    function=lambda z: z.asinh(),
    loss=lambda y, z: z * (z.asinh() - y) - (1 + z * z).sqrt() + y.cosh(),
    slope=1,
)
network = {"nodes": [{"inputs": [0], "weights": [1, -1], "output": 2}]}

print(e.cells(xs[:2], range=2, box=1, max_blocks=9), e.weights(xs[:2], minimal=True))
for transfer in ("logistic", "threshold", soft):
    with e.Learner(2, range=2, fan_in=1, norm=3, box=2, transfer=transfer, digits=9) as learner:
        learner.max_blocks = 99
        print([(t.prediction, t.loss) for t in map(learner.update, xs, ys)], learner.settings)
        print(learner.trials, learner.block_count, learner.total_loss, learner.predict([0, 1]))
        print([(b.inputs, b.label, b.volume, b.plus, b.minus) for b in learner.blocks()[:2]])
    report = e.check(xs, ys, against=network, constants=("1/5", 1), transfer=transfer, digits=4)
    assert pickle.loads(pickle.dumps(report)) == copy.deepcopy(report) == report
    print(report.holds, report.total_loss, report.comparator_loss, report.comparator)
    print(report.best_loss, report.block_count, report.settings)
    for name, c in report.claims.items():
        print(name, c.verdict, c.first_failure, c.left, c.relation, c.right, c.counterexample)
batch = e.BatchLearner(xs, ys, digits=9)
print(batch.query(["1/2", 0]), batch.predict([1, 1], seed=3), batch.settings)
expected = e.check_batch(xs[:2], ys[:2], 2, masses=[1, 2], digits=4)
print(expected.holds, expected.expected_loss, expected.bound, expected.best_loss)
half = e.Learner(1, neuron=True).predict([1])
print(half.lower, half.upper, half.midpoint, half.is_exact, half.digits, float(half), "0.5" in half)
for error, call in [
    (e.InputError, lambda: e.Learner(1)),
    (e.LimitError, lambda: e.cells([[0] * 9])),
]:
    try:
        call()
    except error as raised:
        print(isinstance(raised, ValueError), isinstance(raised, RuntimeError))
try:
    assert_conforms(lambda settings: None)
except AssertionError as raised:
    print(raised)
