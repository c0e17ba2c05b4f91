"""Grades exercises: intake -> grading -> reports.

Every worker imports this package, so its names import what they need only when called.
"""


def __getattr__(name: str) -> object:
    """`from grader import check, demo, hint`, for notebooks."""
    if name not in ("check", "demo", "hint"):
        raise AttributeError(name)
    from grader.learner import notebooks, saved

    saved.allow_importing_notebooks()
    return getattr(notebooks, name)


def arguments(
    lesson: str, exercise: str, check: int, case: int, seed: str | None = None
) -> list[object]:
    """The arguments of a public case, which a report names instead of printing them."""
    from grader.kit.locate import open_kit
    from grader.runtime.arguments import Arguments

    kit = open_kit()
    declared = kit.lesson(lesson).exercise(exercise)
    return Arguments(kit.check(declared, check, seed).cases[case].packed).args
