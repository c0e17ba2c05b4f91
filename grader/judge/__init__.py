"""Holds the expected values, compares them with what a worker returns, and gives the points."""
