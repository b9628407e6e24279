"""Checks as users call them: run a learner, search for evidence, judge, and round the result."""
