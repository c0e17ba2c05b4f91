from grader.kit import Case, Edge, Exercise, Lesson, Near, Rounded, Tolerance

lesson = Lesson(
    "Sums",
    answers=["The sum of the whole list.", "Where the next number is negative."],
)


def some_numbers(rng, size):
    """An ordinary input. Size 1 can be worked by hand, and 10 is the largest."""
    return Case([rng.randint(1, 9) for _ in range(1 + size)])


running_totals = Exercise(
    "running_totals",
    examples=[Case([2, 3, 4]).gives([2, 5, 9])],
    fresh=some_numbers,
    edges=[Edge("an empty list", [Case([]).gives([])])],
    hints=[
        "How does each total follow from the one before it?",
        "Keep the total so far in a variable, and note it down after each number.",
    ],
)


@running_totals.mistake(
    "total-before-adding",
    "Each of your totals leaves out its own number. A total includes the number at its place.",
)
def _(numbers):
    return [sum(numbers[:end]) for end in range(len(numbers))]


largest_total = Exercise(
    "largest_total",
    examples=[Case([2, -3, 4]).gives(Near(3, 0)), Case([1, 1]).gives(Rounded("2"))],
    fresh=some_numbers,
    edges=[Edge("a fall at the end", [Case([5, -1]).gives(5)])],
    tolerance=Tolerance("the totals are whole numbers", relative=0),
    hints=["You have the totals already."],
    points=5,
)
