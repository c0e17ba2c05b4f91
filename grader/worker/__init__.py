"""Runs a learner's code in another process, which holds no answers and is trusted with nothing."""
