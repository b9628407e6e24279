"""What callers give, read and checked: settings, examples, points, networks and transfers."""
