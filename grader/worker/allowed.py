"""What graded code may import. The list is the same however the worker is confined."""

import sys

STAND_INS = {"matplotlib", "tqdm", "grader", "IPython"}
# These open windows, act on being imported, or only serve to install and test Python itself.
LEFT_OUT = {
    *("antigravity", "this", "__hello__", "__phello__"),
    *("tkinter", "_tkinter", "turtle", "turtledemo", "idlelib"),
    *("distutils", "ensurepip", "lib2to3", "pydoc_data", "test", "venv"),
}
LIBRARIES = (sys.stdlib_module_names - LEFT_OUT) | {"numpy"}


def refusal(name: str) -> str:
    return (
        f"{name} cannot be imported here. Graded code may import the standard library, numpy "
        "and your own files, and it is none of these."
    )
