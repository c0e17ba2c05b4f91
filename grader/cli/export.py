"""`grade handout` and `grade export`."""

from argparse import Namespace

import msgspec

from grader.cli.console import say
from grader.course import adjustments, gradebooks
from grader.errors import BadInput
from grader.kit.locate import live, open_kit
from grader.kit.settings import read_settings
from grader.reports.text import counted
from grader.result import Results
from grader.shipping import autograders
from grader.writing import replace_file

LISTED = 20


def handout(options: Namespace) -> None:
    from grader.shipping.handout import make_handout, with_prerequisites

    kit = live(open_kit(options.kit, read_settings(options.settings)), "Making a handout")
    ids = with_prerequisites(kit, kit.select(options.lessons))
    make_handout(kit, ids, options.notebooks, options.folder)
    say(f"Wrote a handout to {options.folder}, with {', '.join(ids)}.")
    say("It holds no solutions and no hidden cases. Publish it as the learners' repository.")


def autograder(options: Namespace) -> None:
    kit = live(open_kit(options.kit, read_settings(options.settings)), "Making an autograder")
    flags = [f"--lesson={id}" for id in kit.select(options.lessons)]
    flags += [f"--time-limit={options.seconds}"] if options.seconds else []
    if options.platform == "gradescope":
        autograders.gradescope_zip(kit, flags, options.seed, options.out)
        say(f"Wrote {options.out}. Upload it as the assignment's autograder.")
    else:
        autograders.classroom50_folder(kit, flags, options.seed, options.out)
        say(f"Wrote {options.out}. Copy what it holds to CLASSROOM/autograders/ASSIGNMENT/.")
    say("It holds the solutions and the checks.")


def gradebook(options: Namespace) -> None:
    read = gradebooks.read_canvas if options.platform == "canvas" else gradebooks.read_moodle
    learners = gradebooks.for_lessons(_results(options), options.lessons)
    book = read(options.gradebook, options.column)
    target = options.out or options.results / f"{options.platform}-upload.csv"
    if options.out and target.exists():
        raise BadInput(f"{target} exists already. Remove it, or choose another --out.")
    filled = gradebooks.fill(book, learners, options.platform)
    if not filled.written:
        raise BadInput(f"There is no grade to write: {filled.left_out[0]}. Is it the right course?")
    replace_file(target, filled.content)
    if left_out := filled.left_out:
        more = f", and {len(left_out) - LISTED} more" if left_out[LISTED:] else ""
        say(f"Left as they are in the gradebook: {', '.join(left_out[:LISTED])}{more}.")
    say(f"The marks are for {', '.join(lesson.id for lesson in learners[0].lessons)}.")
    say(f"Wrote {counted(filled.written, 'grade')}. Upload {target}")


def _results(options: Namespace) -> Results:
    path = options.results / "results.json"
    try:
        results = msgspec.json.decode(path.read_bytes(), type=Results)
    except (OSError, msgspec.DecodeError) as error:
        raise BadInput(
            f"{options.results} holds no results. Name the --out of `grade class`."
        ) from error
    if applied := results.adjustments_file:
        edits = options.results / applied.path
        if edits.is_file() and adjustments.version_of(edits, options.results) != applied:
            raise BadInput(
                f"{edits} has changed since the last run. Run `grade class` again first."
            )
    return results
