"""The cells that hyperplanes cut from the box of hidden weights. Rational throughout."""
