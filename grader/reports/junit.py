"""junit.xml: a suite for each learner and a case for each exercise."""

from grader.reports.markup import as_html as as_xml
from grader.result import LearnerResult, Results, Status

ELEMENTS: dict[Status, str] = {"passed": "", "error": "error", "ungraded": "skipped"}


def junit_xml(results: Results) -> str:
    suites = "".join(map(_suite, results.learners))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites time="0">\n{suites}</testsuites>\n'


def _suite(learner: LearnerResult) -> str:
    id, cases, elements = as_xml(learner.id), [], []
    for lesson in learner.lessons:
        # The name holds the learner too, because GitLab drops cases whose names repeat.
        start = f'<testcase classname="{id}" time="0" name="{id}: {as_xml(lesson.id)}.'
        for exercise in lesson.exercises:
            elements.append(element := ELEMENTS.get(exercise.status, "failure"))
            end = "/>"
            if element:
                text = as_xml(f"{exercise.status}: {exercise.message}")
                end = f'><{element} message="{text}">{text}</{element}></testcase>'
            cases.append(f'{start}{exercise.name}"{end}\n')
    counts = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    totals = " ".join(f'{name}="{elements.count(element)}"' for name, element in counts.items())
    head = f'<testsuite name="{id}" tests="{len(cases)}" {totals} time="0">\n'
    return f"{head}{''.join(cases)}</testsuite>\n"
