"""A demo as HTML, for the web page."""

from grader.errors import BadInput
from grader.kit.base import Kit
from grader.runners.base import Runner
from grader.submission import Submission


def demo_page(work: Submission, kit: Kit, runner: Runner, lesson: str, reference: bool) -> str:
    raise BadInput(f"Run `grade demo {lesson}` in a local workspace.")
