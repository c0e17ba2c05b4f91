"""A kit is a folder of lessons. These are the names that its declarations use."""

from grader.judge.compare import EXACT, Near, Rounded, Tolerance
from grader.kit.declare import Case, Edge, Exercise, Lesson
from grader.runtime.arguments import Built

__all__ = ["EXACT", "Built", "Case", "Edge", "Exercise", "Lesson", "Near", "Rounded", "Tolerance"]
