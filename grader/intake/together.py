"""Put a submission together from a learner's attempts: the latest work, and what it imports."""

import sys
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from grader.intake.answers import joined, squeezed
from grader.intake.files import is_document
from grader.intake.matching import Found, Matching
from grader.intake.names import module_name
from grader.kit.declare import Question
from grader.runtime.source import Outline
from grader.submission import Submission, Unusable


class Together(NamedTuple):
    submission: Submission
    found: dict[str, Found]
    """Where each lesson and helper comes from."""
    answered_in: dict[Question, Matching]
    """The attempt in which each written answer first stood as it does now."""


def put_together(
    id: str,
    attempts: list[Matching],
    lessons: Collection[str],
    picks: dict[str, str],
    marked: Collection[str] = (),
) -> Together:
    """The oldest attempt comes first. `lessons` are those that count, and `picks` has the file that
    an instructor chose for one. Those in `marked` have marks already, which only work replaces."""
    submission, found = Submission(id=id), {}
    files = [file for attempt in attempts for file in attempt.outlines.values()]
    # It only tells a helper from a lesson's file under another name.
    is_needed = files[1:] and any(None in attempt.named.values() for attempt in attempts)
    imported = {name for file in files for name in file.imported} if is_needed else set()
    for lesson in attempts[0].kit.ids if attempts else ():
        doubts = submission.doubts if lesson in lessons else []
        offers = [one for attempt in attempts if (one := attempt.find(lesson, imported))]
        latest = _latest(offers, attempts, lesson in marked, doubts)
        if (pick := picks.get(lesson)) and (latest or lesson not in marked):
            latest = _picked(pick, lesson, latest, attempts, doubts)
        if latest:
            found[lesson] = latest
    _add_helpers(found, attempts)
    answered_in = {}
    for lesson in lessons if any(file.source.answers for file in files) else ():
        picked = found[lesson].what if lesson in picks and lesson in found else None
        for question in attempts[0].kit.lesson(lesson).questions:
            if origin := _add_answer(submission, question, attempts, picked):
                answered_in[question] = origin
    _fill(submission, found, attempts, answered_in.values())
    return Together(submission, found, answered_in)


def _add_answer(
    submission: Submission, question: Question, attempts: list[Matching], picked: object
) -> Matching | None:
    """The latest that is not blank, in whichever file. It counts apart from the code, so that
    neither takes the other's place."""
    origin, lesson, number = None, question.lesson, question.number
    for attempt in attempts:
        places = {x: x.source.answers.get(lesson, {}) for x in attempt.outlines.values()}
        if not (texts := {file: own[number] for file, own in places.items() if number in own}):
            continue
        answers = submission.answers.setdefault(lesson, {})
        chosen = [text for file, text in texts.items() if file is picked and text]
        before, text = answers.setdefault(number, ""), joined(chosen or texts.values())
        if text and squeezed(text) != squeezed(before):
            origin, answers[number] = attempt, text
        submission.answer_files += [file.path for file, text in texts.items() if text]
        if chosen:
            break
    return origin


def _latest(
    offers: list[Found], attempts: list[Matching], marked: bool, doubts: list[str]
) -> Found | None:
    if len(attempts) == 1 and not marked:
        return offers[0] if offers else None
    work = guess = stub = None
    passed_over: list[str] = []
    has_code = any(attempt.outlines for attempt in attempts)
    for offer in offers:
        if offer.is_work():
            if _replaces(offer, work, attempts) if work else not (marked and offer.is_scrap()):
                work, passed_over = offer, []
        elif isinstance(offer.what, Outline):
            stub = offer
        elif is_document(offer.what.path or ""):
            guess = offer if offer.lesson in offer.attempt.documents or not has_code else guess
        else:
            passed_over.append(
                f"An attempt could not be read, so others count. {offer.what.reason}"
            )
            later = attempts[attempts.index(offer.attempt) + 1 :]
            if offer.attempt.outlines or not any(attempt.outlines for attempt in later):
                guess = offer
    if work or marked or not guess:
        doubts += passed_over
    return work if work or marked else guess or stub


def _replaces(offer: Found, work: Found, attempts: list[Matching]) -> bool:
    """A stray file, or a helper that is sent again alone, may share functions with a lesson."""
    name = module_name(offer.what.path or "")
    if name == module_name(work.what.path or ""):
        return True
    if offer.is_scrap():
        return work.is_scrap() and offer.answered() >= work.answered()
    earlier = attempts[: attempts.index(offer.attempt)]
    is_helper = any(name in file.imported for one in earlier for file in one.outlines.values())
    return offer.lesson in offer.attempt.named.values() or not is_helper


def _picked(
    pick: str, lesson: str, latest: Found | None, attempts: list[Matching], doubts: list[str]
) -> Found | None:
    named = [Found(one, lesson, one.outlines[pick]) for one in attempts if pick in one.outlines]
    if named:
        picked = max(reversed(named), key=Found.is_work)
        if latest and attempts.index(latest.attempt) > attempts.index(picked.attempt):
            doubts.append(f"{pick} was picked for {lesson}, but there is a later attempt at it.")
        return picked
    for attempt in attempts:
        for path, file in attempt.outlines.items():
            if f"/{pick}".endswith((f"/{attempt.label}/{path}", f"/{attempt.places.get(path)}")):
                return Found(attempt, lesson, file)
    not_here = f"{pick} was picked for {lesson}, but no such file could be read."
    if latest:
        return Found(latest.attempt, lesson, Unusable(not_here))
    doubts += [not_here] * any(attempt.named for attempt in attempts)
    return None


def _add_helpers(found: dict[str, Found], attempts: list[Matching]) -> None:
    """Add each file that the lessons may import. The loader chooses among them as Python does."""
    helpers = _helpers(attempts)
    waiting = [one.what for one in found.values() if isinstance(one.what, Outline)]
    for importer in waiting:
        names = importer.may_import(helpers) if helpers else []
        if helpers and "from ." in importer.text:  # which runs the __init__.py beside it
            names.append(module_name(f"{importer.path.rpartition('/')[0]}/__init__.py".lstrip("/")))
        for name in names:
            for path, attempt in sorted(
                helpers.pop(name, {}).items(), key=lambda x: _distance(x[0], importer.path)
            ):
                is_free = name not in found and name not in sys.stdlib_module_names
                found[name if is_free else f"./{path}"] = Found(attempt, "", attempt.outlines[path])
                waiting.append(attempt.outlines[path])


def _helpers(attempts: list[Matching]) -> dict[str, dict[str, Matching]]:
    """By a module's name, the path of each such file, and the attempt that has its latest."""
    helpers: dict[str, dict[str, Matching]] = {}
    for attempt in attempts:
        sent: dict[str, dict[str, Matching]] = defaultdict(dict)
        for path in attempt.outlines:
            if (name := module_name(path)) not in attempt.kit.ids:
                sent[name][path] = attempt
        for name, files in sent.items():
            before, packages = helpers.get(name, {}), set(map(_package, files))
            others = {path: one for path, one in before.items() if _package(path) not in packages}
            # One that is sent into another folder replaces them all, as nothing tells which it is.
            helpers[name] = files | others if len(others) < len(before) else files
    return helpers


def _package(path: str) -> str:
    return path.rpartition("/")[0].rpartition("/")[2]


def _distance(path: str, importer: str) -> tuple[int, int]:
    folders = path.split("/")[:-1]
    shared = sum(a == b for a, b in zip(folders, importer.split("/")))
    return -shared, len(folders)


def _fill(
    submission: Submission,
    found: dict[str, Found],
    attempts: list[Matching],
    answering: Collection[Matching],
) -> None:
    owners: dict[str, Matching] = {}
    for attempt in attempts:
        used = [one.what for one in found.values() if one.attempt is attempt]
        owners |= {file.path: attempt for file in used if isinstance(file, Outline)}
        if used or attempt is attempts[-1]:
            submission.notes += attempt.notes
            submission.doubts += attempt.twin_folders()
    for name, (attempt, lesson, what, _) in found.items():
        if isinstance(what, Unusable):
            submission.unusable[name] = what
            continue
        source = what.source
        if owners[source.path] is not attempt:  # a later attempt has another file of this name
            source = replace(source, path=f"{attempt.label}/{source.path}")
        submission.modules[name] = source
        if lesson and source.path.rpartition("/")[2] not in (f"{lesson}.py", f"{lesson}.ipynb"):
            submission.notes.append(f"{source.path} was graded as {lesson}.")
    if (
        attempts
        and attempts[-1].paths
        and attempts[-1] not in answering
        and all(x.attempt is not attempts[-1] for x in found.values())
    ):
        names = ", ".join(attempts[-1].paths[:5])
        why = "do not replace earlier work" if found else "hold no lesson"
        submission.notes.append(f"These files {why}: {names}.")
    documents = [one.reason for attempt in attempts[-1:] for one in attempt.documents.values()]
    if documents and not any(
        one.is_work() for one in found.values() if one.attempt is attempts[-1]
    ):
        submission.doubts += documents
    submission.doubts = list(dict.fromkeys(submission.doubts))
