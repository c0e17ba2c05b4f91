"""Finds a learner's work among what was handed in, and reads it as text. Nothing here runs it."""
