"""The pictures that the demos draw."""
