"""A run on an assignment folder: add a download's new attempts, then mark everyone."""

import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.course import adjustments
from grader.course.assignment import (
    FILE,
    FILES,
    STORE,
    Assignment,
    locked,
    merge_by_rows,
    prepare_for_git,
    read_assignment,
    save_assignment,
)
from grader.course.changes import report_changes, start_snapshot
from grader.course.copying import flag_copying
from grader.course.handins import FOLDER, HandIns
from grader.course.lateness import Deadline
from grader.course.marking import Dossier, Marking
from grader.course.migration import OldFolder, read_old_folder
from grader.course.outputs import Outputs
from grader.course.pool import Pool, Terms, local_pool, usable_cores
from grader.course.roster import learners_of, read_roster
from grader.course.written import Sheet
from grader.errors import BadInput
from grader.intake.downloads import Download, download_at
from grader.judge.cache import Cache
from grader.kit.locate import given_with, live, open_kit, read_settings
from grader.result import Results

LISTED = 10
Progress = Callable[[Iterable[Dossier], int, str], Iterable[Dossier]]


class Request(NamedTuple):
    folder: Path
    download: Path | None = None
    lessons: Sequence[str] = ()
    files: Mapping[str, Path] = {}
    """By their keys in assignment.toml, as are the values."""
    values: Mapping[str, float] = {}
    sandbox: bool = True
    jobs: int | None = None
    scheduler: str | None = None
    is_export: bool = False
    """An export names its own lessons, and how many were graded is beside its point."""


def run_class(
    request: Request, progress: Progress = lambda results, *_: results
) -> tuple[Results, list[str]]:
    """Return the results, which are also written, and what the instructor should be told."""
    folder, download = request.folder, request.download
    if download and download.resolve() in (folder.resolve(), (folder / FOLDER).resolve()):
        raise BadInput("--out is the folder of submissions itself. Choose another.")
    if not download and not any(
        (folder / x).exists() for x in (FILE, FOLDER, STORE, "results.json")
    ):
        raise _empty(folder)
    with locked(folder):
        return _run(request, progress)


def _run(request: Request, progress: Progress) -> tuple[Results, list[str]]:
    folder, handins = request.folder, HandIns(request.folder)
    is_first = not handins.attempts
    assignment, old = _assignment(request, handins)
    files = {name: assignment.file(name, folder) for name in FILES}
    kit = live(open_kit(files["kit"], read_settings(files["settings"])), "Grading a class")
    reported = old.reported if old and old.has_options and "settings" not in request.files else []
    ids = assignment.choose_lessons(kit, [*reported, *request.lessons], folder)
    given_with(kit, ids)  # refuses to count a lesson that was handed out solved
    people = read_roster(files["roster"]) if files["roster"] else []
    known = {one.id for one in [*handins.attempts, *(old.attempts if old else ())]}
    known |= {id for person in people for id in person.ids}
    path = request.download
    new, passed_over = download_at(path, folder, kit.ids, known) if path else Download([], [])
    if not new and not known:
        raise _empty(folder)
    rules_file = adjustments.file_in(folder, files["adjustments"])

    remarks = _save(assignment, old, handins, folder)
    if passed_over:
        remarks.append(f"Passed over, as no learner's work: {', '.join(map(repr, passed_over))}.")
    if superseded := handins.add(new):
        names = ", ".join(superseded[:LISTED]) + ", ..." * bool(superseded[LISTED:])
        remarks.append(
            f"For {names}, this download holds an earlier attempt, and a later one counts. To go "
            "back to it, pick its file in adjustments.csv."
        )
    del new  # it holds the list of a whole download

    learners = learners_of(handins.attempts, people)
    rules = adjustments.read_rules(rules_file, kit, ids, learners)
    terms = Terms(
        kit.root, kit.settings, assignment.seed or 0, assignment.limits(), request.sandbox
    )
    sheet = Sheet(folder, kit, ids)
    cache = Cache(kit, terms.fingerprint(), folder / STORE)
    with closing(cache), _pool(request, terms, len(learners)) as pool:
        deadline, snapshot = Deadline(kit.late), start_snapshot(terms, ids)
        marking = Marking(kit, ids, cache, rules, sheet, deadline, snapshot)
        outputs = Outputs(folder, [one.id for one in learners], cache)
        ready = progress(marking.results(learners, pool), len(learners), "learner")
        results = Results(seed=terms.seed, learners=[outputs.add(one) for one in ready])
        results.learners.sort(key=lambda one: one.id)
        flag_copying(results, kit)
        remarks += sheet.save()
        outputs.finish(results)

    chooser = f", as {assignment.settings} chooses" if kit.course == ids else ""
    names = f"all {len(ids)}" if ids == kit.ids and ids[LISTED:] else ", ".join(ids)
    if not request.is_export:
        remarks.insert(0, f"Lessons that count{chooser}: {names}.")
    if not (is_first or request.is_export) and (reused := len(learners) - marking.graded):
        remarks.append(f"Graded {marking.graded} of {len(learners)} now. {reused} had not changed.")
    remarks += marking.deadline.remarks() + adjustments.about_spelling(rules)
    return results, remarks + report_changes(marking.snapshot, folder)


def _assignment(request: Request, handins: HandIns) -> tuple[Assignment, OldFolder | None]:
    """What the folder says, with what this run is given in its place."""
    folder, old = request.folder, None
    if (folder / FILE).exists():
        assignment = read_assignment(folder)
    elif any(one.run for one in handins.attempts):
        raise BadInput(
            f"{folder / FILE} is gone, and marks depend on it. Restore it, or make an empty one "
            "and give every option again."
        )
    else:
        old = read_old_folder(folder)
        assignment = old.assignment if old else Assignment()
    assignment = replace(assignment, **request.values)
    for name, path in request.files.items():
        assignment.name_file(name, path, folder)
    if assignment.seed is None:
        assignment.seed = secrets.randbits(53)  # the most that every reader of JSON keeps whole
    return assignment, old


def _save(
    assignment: Assignment, old: OldFolder | None, handins: HandIns, folder: Path
) -> list[str]:
    """An old folder is left as it was until assignment.toml is there, so a kill loses nothing."""
    prepare_for_git(folder)
    merge_by_rows(folder / adjustments.FILE)
    for attempt in old.attempts if old else ():
        handins.keep(attempt, [])
    save_assignment(assignment, folder)
    if not old:
        return []
    for path in sorted(folder.glob(f"{STORE}*"), reverse=True):
        path.unlink()
    lost = "" if old.has_options else " Its options were lost with its store, so give them again."
    return [
        "This folder was made by release 0.1.0, which kept no work. Its marks stand until you "
        f"grade their downloads again, oldest first.{lost}"
    ]


def _empty(folder: Path) -> BadInput:
    return BadInput(f"{folder} holds no work yet. Add some with `grade class PATH --out {folder}`.")


def _pool(request: Request, terms: Terms, learners: int) -> AbstractContextManager[Pool]:
    if not request.scheduler:
        return local_pool(terms, min(request.jobs or usable_cores(), learners))
    try:
        from grader.course.cluster import cluster_pool
    except ImportError as error:
        raise BadInput(
            '--scheduler needs Dask. In the clone, run: pip install ".[dask]"'
        ) from error
    return cluster_pool(request.scheduler, terms)
