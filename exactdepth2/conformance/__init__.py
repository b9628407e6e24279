"""Fixtures, and the validation of other implementations against them."""
