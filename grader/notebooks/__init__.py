"""Lessons as notebooks: importing them, and checking inside them."""
