"""Lesson 1: Sums

Teach the idea here. Learners get this text, and each function's docstring,
in their stub. The example below is there to be replaced.

A running total adds up a list so far: [2, 3, 4] gives [2, 5, 9].

Questions to think about:

1. What is the last running total?
2. When does a running total go down?
"""


def running_totals(numbers: list[int]) -> list[int]:
    """Return the sum of the first number, of the first two, and so on.

    An empty list gives []. Leave `numbers` unchanged.

    >>> running_totals([2, 3, 4])
    [2, 5, 9]
    """
    return [sum(numbers[: end + 1]) for end in range(len(numbers))]


def largest_total(numbers: list[int]) -> int:
    """Return the largest of the running totals. `numbers` is not empty.

    >>> largest_total([2, -3, 4])
    3
    """
    return max(running_totals(numbers))
