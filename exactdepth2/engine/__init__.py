"""The fast learners. They give what `paper/` gives, but keep their blocks in trees."""
