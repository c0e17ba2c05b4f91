"""Views of the result record. In each of them, a learner's text stays text."""

# These stand here so that the options can be read before numpy is loaded.
GRADEBOOKS = {"canvas": "exported gradebook", "moodle": "grading worksheet"}
UPLOAD = "{}-upload.csv"
