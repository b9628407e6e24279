"""Moved to searches/fit.py."""

from exactdepth2.proof.searches.fit import Proof as Proof
