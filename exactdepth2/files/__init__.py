"""Tables and networks as users save them."""
