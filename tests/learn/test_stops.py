"""An update that is refused or interrupted has not happened."""

import sys
from itertools import count

import pytest

from exactdepth2 import Learner, LimitError
from exactdepth2.geometry.arrangement import Arrangement

EXAMPLES = [([1, 2], 1), ([-1, 0], 1), ([2, -2], 0)]


# Python drops an interrupt that comes while it is closing a generator.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.usefixtures("arithmetic_put_back")
@pytest.mark.parametrize("transfer", ["logistic", "threshold"])
def test_a_retry_after_an_interrupt_learns_the_trial_once(transfer):
    """Python looks for signals as a function starts, and as a built-in one returns."""

    def started():
        learner = Learner(2, range=2, transfer=transfer)
        learner.update(*EXAMPLES[0])
        return learner

    def rest(learner):
        return [learner.update(*example) for example in EXAMPLES[1:]], learner.total_loss

    def interrupt(frame, event, _):
        if event in ("call", "c_return") and next(events) == step:
            raise KeyboardInterrupt

    expected, events, step = rest(started()), count(), -1
    learner = started()
    sys.setprofile(interrupt)
    learner.update(*EXAMPLES[1])
    sys.setprofile(None)
    last, stops = next(events), 0
    for step in [*range(0, last - 40, 9), *range(last - 40, last)]:
        learner, events = started(), count()
        sys.setprofile(interrupt)
        try:
            learner.update(*EXAMPLES[1])
        except KeyboardInterrupt:
            stops += 1
            assert learner.trials == len(learner.history) == 1
            assert rest(learner) == expected
        finally:
            step = -1
            sys.setprofile(None)
    assert stops > 40


@pytest.mark.usefixtures("arithmetic_put_back")
def test_an_interrupt_at_any_call_among_many_rows_leaves_the_totals_true():
    xs, ys = zip(*EXAMPLES, strict=True)
    whole = Learner(2, range=2)
    expected, counts = whole.update_many(xs, ys), set()

    def interrupt(frame, event, _):
        is_ours = frame.f_code.co_filename.endswith(("learners.py", "run.py"))
        if is_ours and event in ("call", "c_return") and next(events) == step:
            raise KeyboardInterrupt

    for step in count():  # noqa: B007
        learner, events = Learner(2, range=2), count()
        sys.setprofile(interrupt)
        try:
            learner.update_many(xs, ys)
            break
        except KeyboardInterrupt as stop:
            trials = vars(stop).get("partial", [])
        finally:
            sys.setprofile(None)
        counts.add(done := len(trials))
        assert learner.trials == done
        assert trials + list(map(learner.update, xs[done:], ys[done:])) == expected
        assert (learner.total_loss, learner.blocks()) == (whole.total_loss, whole.blocks())
    assert counts >= {0, 1, 2}


def test_a_refusal_for_blocks_keeps_the_geometry(monkeypatch):
    learner = Learner(2, range=2, max_blocks=4)
    for example in EXAMPLES[:2]:
        learner.update(*example)
    with pytest.raises(LimitError, match="more than 4 blocks"):
        learner.update(*EXAMPLES[2])
    monkeypatch.delattr(Arrangement, "plan")
    learner.max_blocks = 8
    learner.update(*EXAMPLES[2])
    assert learner.block_count == 8
