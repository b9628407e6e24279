import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from exactdepth2 import Learner, Transfer


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_while_another_thread_computes_can_compute():
    has_begun, may_end = Event(), Event()

    def slowly(z):
        has_begun.set()
        may_end.wait(60)
        return z

    slow = Learner(1, neuron=True, transfer=Transfer("slow", slowly, lambda y, z: z * z, 1))
    child = multiprocessing.get_context("fork").Process(
        target=lambda: Learner(1, neuron=True).update([1], 1)
    )
    with ThreadPoolExecutor(1) as thread:
        thread.submit(slow.predict, [1])
        assert has_begun.wait(60)
        child.start()
        child.join(20)
        may_end.set()
    child.kill()
    assert child.exitcode == 0
