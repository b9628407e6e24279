"""The numbered statements of the paper, each checked from its definition."""
