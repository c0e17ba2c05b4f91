"""Runs a kit's demos on a learner's code, unconfined and in the learner's own process."""
