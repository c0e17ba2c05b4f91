"""Grades exercises: intake -> grading -> reports.

Every worker imports this package, so its names import what they need only when called.
"""


def __getattr__(name: str) -> object:
    """`from grader import check, demo, hint, load_model`, for notebooks and scripts."""
    if name not in ("check", "demo", "hint", "load_model"):
        raise AttributeError(name)
    from grader.learner import notebooks, saved

    saved.allow_importing_notebooks()
    return _from_kit("models", name) if name == "load_model" else getattr(notebooks, name)


def _from_kit(module: str, name: str) -> object:
    """The engine knows nothing of language models, so the kit's demos load them."""
    from grader.kit.live import KitModules
    from grader.kit.locate import builtin_root

    path = builtin_root() / "demos" / f"{module}.py"
    if not path.is_file():
        raise ImportError(f"{name} comes with the lessons that use it, and this kit has none yet.")
    return getattr(KitModules(builtin_root()).load(path), name)


def arguments(
    lesson: str, exercise: str, check: int, case: int, seed: str | None = None
) -> list[object]:
    """The arguments of a public case, which a report names instead of printing them."""
    from grader.kit.locate import open_kit
    from grader.runtime.arguments import Arguments

    kit = open_kit()
    declared = kit.lesson(lesson).exercise(exercise)
    return Arguments(kit.check(declared, check, seed).cases[case].packed).args
