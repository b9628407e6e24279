"""Released names are a promise: these lists may grow, and never shrink."""

import exactdepth2
import exactdepth2.testing


def test_the_public_names():
    assert {name for name in exactdepth2.__all__ if hasattr(exactdepth2, name)} == {
        *("Learner", "Trial", "Block", "BatchLearner", "BatchPrediction", "Transfer"),
        *("check", "Report", "Claim", "Bracket", "check_batch", "BatchReport"),
        *("cells", "weights", "Enclosure", "InputError", "LimitError"),
        *("Rule", "exp", "ln", "refute", "plot"),
    }
    assert exactdepth2.testing.__all__ == [
        "assert_conforms",
        "cases",
        "conformance_case",
        "sequences",
    ]
