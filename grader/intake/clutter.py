"""What lies among a learner's files and is never their work."""

from collections.abc import Collection

ANYWHERE = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "dist-packages"}
IN_WORK = {"grader", "tests"}
BESIDE_EXERCISES = {"benchmarks", "build", "corpora", "demos", "docs", "examples", "scripts"}
ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
KIT_MARKS = {"exercises", "corpora", "grader"}


def is_litter(name: str) -> bool:
    """Whether an operating system, an editor or a tool left this file or folder."""
    return name.startswith((".", "~$", "#")) or name in ANYWHERE or name.endswith(".egg-info")


def is_other_folder(name: str, siblings: Collection[str]) -> bool:
    """Whether a folder came along with a clone of the kit."""
    if name.lower() == "solutions":
        return not KIT_MARKS.isdisjoint(siblings)
    return name in IN_WORK or (name in BESIDE_EXERCISES and "exercises" in siblings)


def is_environment(names: Collection[str]) -> bool:
    return not ENVIRONMENT_MARKS.isdisjoint(names)
