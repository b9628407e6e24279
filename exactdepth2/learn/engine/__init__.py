"""The fast learners. They give what `paper/` gives, without visiting every block."""
