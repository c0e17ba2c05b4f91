"""Builds copies of the project that run elsewhere: a handout, and the platforms' autograders."""
