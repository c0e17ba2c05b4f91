"""The instructor's side: grading a class, and keeping its results."""
