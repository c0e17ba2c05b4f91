"""Runs a learner's code in another process, which holds no answers and is trusted with nothing."""

MEGABYTES = 512  # the default memory limit, needed before anything slow is imported
