"""From files and frames to examples, and every file that we write."""
