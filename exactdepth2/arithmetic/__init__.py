"""Exact numbers, proved enclosures and the precision that they need."""
