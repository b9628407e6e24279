"""Moved to refute.py."""

from exactdepth2.proof.refute import refute as refute
