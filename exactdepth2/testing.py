"""Testing another implementation of the learners. docs/validating.md has examples.

The fixture `conformance_case` needs pytest, and `cases` and `sequences` need Hypothesis.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from exactdepth2.conformance import suite
from exactdepth2.conformance.audit import audit
from exactdepth2.conformance.cases import Fixture
from exactdepth2.conformance.comparison import compare
from exactdepth2.conformance.fixtures import add_fixture, fixtures
from exactdepth2.conformance.problems import ONLINE
from exactdepth2.conformance.selection import cases, sequences
from exactdepth2.conformance.validation import assert_conforms, validate

__all__ = ["add_fixture", "assert_conforms", "audit", "cases", "compare", "conformance_case"]
__all__ += ["fixtures", "sequences", "validate"]

if TYPE_CHECKING or find_spec("pytest"):
    import pytest

    @pytest.fixture(params=[name for name in suite.ids() if name.startswith(ONLINE)])
    def conformance_case(request: pytest.FixtureRequest) -> Fixture:
        """Each ordinary on-line case of the suite in turn, for `assert_conforms`."""
        return suite.case(request.param)
