import pytest


@pytest.fixture(autouse=True)
def _on_balls(balls):
    """The networks that the searches give have FLINT's rationals."""
