"""What a learner did on each trial. The claims read this, and nothing of the learner itself."""
