"""The learners: their settings, the fast engine, the record of a trial, and saving."""
