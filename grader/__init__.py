"""Grades exercises: files -> intake -> worker -> judge -> reports."""
