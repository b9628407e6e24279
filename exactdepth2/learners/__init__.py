"""The learners as users see them, and their stored form."""
