"""The learners: a rule, written once, runs over any experts."""
