"""A thread that waits lets others have Arb's precision, and nobody's precision changes."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

from flint import ctx

from exactdepth2.precision import out_of_turn, precision


def test_turns_that_overlap_keep_each_precision_and_the_callers():
    before, has_begun, may_end = ctx.prec, Event(), Event()

    def other():
        with precision(300):
            has_begun.set()
            return out_of_turn(lambda: may_end.wait(10)), ctx.prec

    with ThreadPoolExecutor(1) as thread:
        with precision(100), precision(200):
            result = thread.submit(other)
            assert (out_of_turn(lambda: has_begun.wait(10)), ctx.prec) == (True, 200)
        may_end.set()
        assert result.result() == (True, 300)
    assert out_of_turn(lambda: ctx.prec) == before
