"""L_opt, the loss of the best network: a witness above it, and a certified bound below."""
