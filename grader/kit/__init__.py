"""A kit is a folder of lessons. These are the names that its declarations use."""

from grader.kit.declare import EXACT, Case, Edge, Exercise, Lesson, Near, Rounded, Tolerance
from grader.runtime.arguments import Built

__all__ = ["EXACT", "Built", "Case", "Edge", "Exercise", "Lesson", "Near", "Rounded", "Tolerance"]
