import pytest

from exactdepth2.arithmetic.reals import on_balls


@pytest.fixture
def balls():
    """For tests that give FLINT's numbers to the paper's formulas themselves."""
    with on_balls():
        yield
