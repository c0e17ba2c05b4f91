"""A kit is a folder of lessons. These are the names that its declarations use."""

from grader.kit.declare import Case, Edge, Exercise, Lesson
from grader.values.compare import EXACT, Near, Rounded, Tolerance
from grader.worker.arguments import Built

__all__ = ["EXACT", "Built", "Case", "Edge", "Exercise", "Lesson", "Near", "Rounded", "Tolerance"]
