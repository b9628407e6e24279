from fractions import Fraction

import pytest

from exactdepth2 import Learner
from tests.traces import traces

RUNS = traces("run")


@pytest.mark.parametrize("name", RUNS)
def test_predictions_match_the_reference_to_all_30_places(name):
    trace = RUNS[name]
    learner = Learner(len(trace["xs"][0]), **trace["options"])
    for x, y, expected in zip(trace["xs"], trace["ys"], trace["predictions"], strict=True):
        assert Fraction(str(learner.predict(x))) == round(Fraction(expected), 30)
        learner.update(x, y)
    assert learner.block_count == trace.get("blocks", len(trace["xs"][0]))
