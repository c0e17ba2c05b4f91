"""Views of the result record. In each of them, a learner's text stays text."""
