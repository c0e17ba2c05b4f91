"""Grades exercises: intake -> grading -> reports.

Every worker imports this package, so its names import what they need only when called.
"""


def __getattr__(name: str) -> object:
    """`from grader import check`, for notebooks."""
    if name != "check":
        raise AttributeError(name)
    from grader.learner.notebooks import allow_importing_notebooks, check

    allow_importing_notebooks()
    return check


def arguments(lesson: str, exercise: str, check: int, case: int) -> list[object]:
    """The arguments of a public case that is too large for a report to print."""
    from grader.kit.locate import open_kit
    from grader.runtime.arguments import Arguments

    kit = open_kit()
    declared = kit.lesson(lesson).exercise(exercise)
    return Arguments(kit.check(declared, check).cases[case].packed).args


def demo(lesson: int | str, reference: bool = False, **options: object) -> None:
    """`grade demo`, for a notebook: `demo(13, prompt="The sky is")`. It runs the saved work."""
    from grader.cli.main import main

    flags = [f"--{name}={value}" for name, value in options.items()]
    main(["demo", str(lesson), *flags, *["--reference"] * reference])
