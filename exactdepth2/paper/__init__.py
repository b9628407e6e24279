"""The paper, line by line and in its own symbols. It imports only the standard library.

Start with figure3.py. Nothing here is fast: every block is touched on every trial.
"""
