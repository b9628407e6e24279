"""Exact learners for depth-two neural networks."""
