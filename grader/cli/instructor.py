"""`grade class`."""

from argparse import Namespace
from contextlib import AbstractContextManager, closing
from pathlib import Path

import msgspec

from grader.cli.console import say, show, with_progress
from grader.cli.judging import judge_for
from grader.course import adjustments
from grader.course.copying import resemblances
from grader.course.earlier import keep_learners, with_earlier
from grader.course.options import keep_options, recall_lessons, recall_options
from grader.course.outputs import write_outputs
from grader.course.pool import Pool, Terms, local_pool, usable_cores
from grader.course.run import ClassRun
from grader.course.store import Store
from grader.errors import BadInput
from grader.intake.classes import class_at
from grader.intake.roster import read_roster
from grader.kit.locate import live, open_kit, read_settings
from grader.publish import autograders
from grader.reports import gradebooks
from grader.reports.platforms import add_to_job_summary, class_markdown
from grader.reports.summary import class_summary
from grader.reports.text import counted
from grader.result import Results
from grader.runners.launch import require_confinement
from grader.writing import replace_file


def grade_class(options: Namespace) -> int:
    if options.out.resolve() == options.path.resolve():
        raise BadInput("--out is the folder of submissions itself. Choose another.")
    recalled = recall_options(options)
    with judge_for(options) as judge:
        kit = live(judge.kit, "Grading a class")
        chosen = kit.select(options.lessons)
        hand_ins = class_at(options.path, options.out, kit.ids)
        people = read_roster(options.roster) if options.roster else []
        if options.sandbox and not options.scheduler:
            require_confinement(judge.launcher)
    with closing(Store(options.out)) as store:
        given = {hand_in.id for hand_in in hand_ins}
        hand_ins = with_earlier(hand_ins, people, store)
        earlier, present = store.learners(), {hand_in.id for hand_in in hand_ins}
        if earlier and earlier.isdisjoint(given | present if people else given):
            raise BadInput(
                f"{options.out} holds the results of other learners than {options.path}. Choose "
                f"another --out{'' if people else ', or name the whole class with --roster'}."
            )
        if not options.lessons and (lessons := recall_lessons(kit, store)):
            chosen = lessons
            recalled += [f"-l {id}" for id in lessons]
        terms = Terms(
            kit.root, kit.settings, store.seed(options.seed), judge.limits, options.sandbox
        )
        grading = ClassRun(kit, terms, store, chosen)
        file = _adjustments_file(options)
        grading.rules = adjustments.read_rules(file, kit, grading.ids, present, store)
        applied = adjustments.version_of(file, options.out)
        keep_options(options, store)
        keep_learners(hand_ins, store)
        with _pool(options, terms, len(hand_ins)) as pool:
            ready = with_progress(grading.results(hand_ins, pool), len(hand_ins), "learner")
            learners = sorted(ready, key=lambda learner: learner.id)
        results = Results(seed=terms.seed, learners=learners, adjustments_file=applied)
        results.earlier_lessons = [id for id in grading.ids if id not in chosen]
        results.resemblances = resemblances(learners, kit)
        write_outputs(results, options.out)
    add_to_job_summary(class_markdown(results))
    if recalled:
        say(f"As in the earlier run: {' '.join(recalled)}")
    left_out = len(earlier - present)
    show(class_summary(results, grading.graded, grading.absent, left_out, options.out))
    return 3 if any(e.grader_fault for learner in learners for e in learner.exercises) else 0


def _adjustments_file(options: Namespace) -> Path:
    usual: Path = options.out / adjustments.FILE
    named: Path | None = options.adjustments
    blank = ",".join(adjustments.COLUMNS) + "\n"
    if not named and not usual.exists():
        replace_file(usual, blank)
    if (
        named
        and usual.exists()
        and not usual.samefile(named)
        and usual.read_text("latin-1") != blank
    ):
        raise BadInput(f"Both {usual} and {named} hold adjustments. Move them into one.")
    return named or usual


def _pool(options: Namespace, terms: Terms, learners: int) -> AbstractContextManager[Pool]:
    if not options.scheduler:
        return local_pool(terms, min(options.jobs or usable_cores(), learners))
    try:
        from grader.course.cluster import cluster_pool
    except ImportError as error:
        raise BadInput(
            '--scheduler needs Dask. In the clone, run: pip install ".[dask]"'
        ) from error
    return cluster_pool(options.scheduler, terms)


LISTED = 20


def handout(options: Namespace) -> None:
    from grader.publish.handout import make_handout, with_prerequisites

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
