"""The verifier of certificates. It imports only the standard library and the packages below it.

Start with main.py. It has no claim of its own: `paper/` runs the learner and `claims/` judges it.
"""
