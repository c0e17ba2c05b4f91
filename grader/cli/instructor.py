"""`grade class`, `grade quiz`, `grade handout`, `grade site` and `grade export`."""

import sys
from argparse import Namespace
from contextlib import nullcontext, suppress
from threading import Thread

from grader.cli.console import say, show, with_progress
from grader.course.assignment import FILES, LIMITS
from grader.course.run import Request, run_class
from grader.errors import BadInput
from grader.kit.locate import given_with, live, open_kit, read_settings
from grader.reports import UPLOAD, gradebooks
from grader.reports.platforms import add_to_job_summary, class_markdown
from grader.reports.summary import class_summary, remark_lines
from grader.reports.text import counted
from grader.runners.base import require_confinement
from grader.writing import replace_file

LISTED = 20


def grade_class(options: Namespace) -> int:
    if options.sandbox and not options.scheduler:
        require_confinement(options.runner)
    values = {key: getattr(options, name) for name, key in LIMITS.items()} | {"seed": options.seed}
    request = Request(
        folder=options.out,
        download=options.path,
        lessons=options.lessons or [],
        files={name: path for name in FILES if (path := getattr(options, name))},
        values={key: value for key, value in values.items() if value is not None},
        sandbox=options.sandbox,
        jobs=options.jobs,
        scheduler=options.scheduler,
    )
    results, remarks = run_class(request, with_progress)
    add_to_job_summary(class_markdown(results))
    show(class_summary(results, remarks, options.out))
    return 3 if any(e.grader_fault for one in results.learners for e in one.exercises) else 0


def quiz(options: Namespace) -> None:
    from grader.course.quiz import make_quiz

    request = Request(options.folder, sandbox=options.confined)
    made = make_quiz(request, options.lessons or [], options.edition, with_progress)
    if made.short:
        say("These have too few functions that pass and can be worked by hand:")
        for page in made.short[:LISTED]:
            say(f"- {page.shortfall}")
        if more := made.short[LISTED:]:
            say(f"The key names {len(more)} more.")
    if number := sum(any(x.needs_calculator for x in page.questions) for page in made.pages):
        say(f"A calculator is needed for {counted(number, 'page')}.")
    say(f"Wrote {counted(len(made.pages), 'page')}. Print {made.file}")
    say(f"Keep the key from learners: {made.key}")


def handout(options: Namespace) -> None:
    from grader.publish.handout import BUILT_IN, make_handout

    root = None if str(options.kit) == BUILT_IN and not options.kit.is_dir() else options.kit
    kit = live(open_kit(root, read_settings(options.settings)), "Making a handout")
    made = make_handout(kit, options.lessons, options.notebooks, options.folder, bool(options.kit))
    say(f"Wrote a handout to {options.folder}. These lessons count: {', '.join(made.counted)}.")
    say(f"They come from {f'the kit in {root}' if root else 'the built-in kit'}.")
    if made.uncounted:
        say(f"It also holds stubs that are needed and do not count: {', '.join(made.uncounted)}.")
    if made.given:
        say(f"It holds the solutions of {', '.join(made.given)}. Given lessons do not count.")
    if made.earlier:
        say(f"These stay from earlier, and no longer count: {', '.join(made.earlier)}.")
    if made.reinstall:
        say("Tell learners who have it already to run `pip install .` once, after `git pull`.")
    other = "other " if made.given else ""
    say(
        f"It holds no {other}solutions and no hidden cases. Publish it as the learners' repository."
    )
    if options.lessons or options.settings:
        say("Give `grade class` the same --settings and -l, so that it counts the same lessons.")


def site(options: Namespace) -> None:
    import webbrowser

    from grader.publish.serving import HOST, server_of
    from grader.publish.site import make_site

    def begin() -> None:
        say("Building the site. This fetches packages with npm and pip, and can take a minute.")
        sys.stdout.flush()

    kit = live(open_kit(options.kit, read_settings(options.settings)), "Making a site")
    # The port is taken first, so that nobody waits for a build only to hear that it is in use.
    with server_of(options.folder, options.port) if options.serve else nullcontext() as server:
        ids = make_site(kit, options.lessons, options.solutions, options.folder, begin)
        lessons = counted(len(ids), "lesson")
        say(f"Wrote a site to {options.folder}, with {lessons}. Any static host can serve it.")
        if options.solutions:
            say("It holds the solutions, so do not give it to a class that you mark.")
        else:
            say("It holds no hidden cases, and no solutions but those that the settings give.")
        if server:
            say(f"It is at {(address := f'http://{HOST}:{options.port}/')} until you press Ctrl-C.")
            sys.stdout.flush()
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
            with suppress(KeyboardInterrupt):
                server.serve_forever()


def autograder(options: Namespace) -> None:
    from grader.publish.bundles import gradescope_zip
    from grader.publish.handout import make_classroom50

    kit = live(open_kit(options.kit, read_settings(options.settings)), "Making an autograder")
    ids = kit.select(options.lessons)
    given_with(kit, ids)
    flags = [f"--time-limit={options.seconds}"] if options.seconds else []
    if options.platform == "gradescope":
        gradescope_zip(kit, [*(f"--lesson={id}" for id in ids), *flags], options.seed, options.out)
        say(f"Wrote {options.out}. Upload it as the assignment's autograder.")
        say("It holds the solutions, the checks and the seed, so keep it from learners.")
        return
    if options.seed is not None:
        raise BadInput(
            "Classroom 50 publishes its autograder, so it can hold no seed or hidden case. "
            "Leave out --seed, and give it to `grade class`."
        )
    make_classroom50(kit, ids, flags, options.out)
    say(f"Wrote {options.out}. Copy what it holds to CLASSROOM/autograders/ASSIGNMENT/.")
    say(
        "Classroom 50 publishes it, so it holds no solutions, hidden cases or seed, and its scores "
        "are advice. For the marks, download the repositories and run `grade class` on them."
    )


def gradebook(options: Namespace) -> None:
    read = gradebooks.read_canvas if options.platform == "canvas" else gradebooks.read_moodle
    book = read(options.gradebook, options.column)
    target = options.out or options.results / UPLOAD.format(options.platform)
    if options.out and target.exists():
        raise BadInput(f"{target} exists already. Remove it, or choose another --out.")
    request = Request(options.results, sandbox=options.confined, is_export=True)
    results, remarks = run_class(request, with_progress)
    if remarks:  # before any refusal: the folder was marked, and no later run lists these changes
        show(remark_lines(remarks))
    learners = gradebooks.for_lessons(results, options.lessons)
    filled = gradebooks.fill(book, learners, options.platform)
    more = f", and {len(filled.left_out) - LISTED} more" if filled.left_out[LISTED:] else ""
    left_out = ", ".join(filled.left_out[:LISTED]) + more
    if not filled.written:
        raise BadInput(f"There is no grade to write: {left_out}. {filled.advice}")
    replace_file(target, filled.content)
    if left_out:
        say(f"Left as they are in the gradebook: {left_out}.")
    say(f"The marks are for {', '.join(lesson.id for lesson in learners[0].lessons)}.")
    if options.platform == "moodle":
        say(
            "Moodle skips a row whose grade changed there since you downloaded the worksheet, "
            'unless you tick "Allow updating records that have been modified more recently".'
        )
    say(f"Wrote {counted(filled.written, 'grade')}. Upload {target}")
