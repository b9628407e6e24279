import gc

import pytest
from flint import ctx

from exactdepth2.arithmetic.reals import on_balls
from exactdepth2.paper.reals import ARITHMETIC


@pytest.fixture
def balls():
    """For tests that give FLINT's numbers to the paper's formulas themselves."""
    with on_balls():
        yield


@pytest.fixture
def arithmetic_put_back():
    """An interrupt inside a context manager's own code can leave Arb's settings in force."""
    before = ARITHMETIC.get(), ctx.prec
    yield
    gc.collect()
    ARITHMETIC.set(before[0])
    ctx.prec = before[1]
