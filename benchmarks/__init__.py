"""Speed and memory targets. Run `python -m benchmarks` from the repository's root."""
