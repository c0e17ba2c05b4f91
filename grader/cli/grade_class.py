"""`grade class`."""

from argparse import Namespace

from grader.cli.judging import judge_for
from grader.worker.launch import require_confinement


def run(options: Namespace) -> int:
    with judge_for(options) as judge:
        from contextlib import closing

        from grader.cli.console import show, with_progress
        from grader.course.outputs import write_outputs
        from grader.course.pool import Terms, local_pool, usable_cores
        from grader.course.run import ClassRun
        from grader.course.store import Store
        from grader.errors import BadInput
        from grader.intake.classes import class_at
        from grader.intake.roster import read_roster, with_roster
        from grader.reports.summary import class_summary
        from grader.result import Results

        kit = judge.kit
        chosen = kit.select(options.lessons)
        hand_ins = class_at(options.path, options.out, kit.ids)
        if options.roster:
            hand_ins = with_roster(hand_ins, read_roster(options.roster))
        if options.out.resolve() == options.path.resolve():
            raise BadInput("--out is the folder of submissions itself. Choose another.")
        if options.sandbox:
            require_confinement(judge.launcher)
    jobs = min(options.jobs or usable_cores(), len(hand_ins))
    with closing(Store(options.out)) as store:
        terms = Terms(kit.root, store.seed(options.seed), judge.limits, options.sandbox)
        grading = ClassRun(kit, terms, store, chosen)
        with local_pool(jobs) as pool:
            ready = with_progress(grading.results(hand_ins, pool, jobs), len(hand_ins), "learner")
            learners = sorted(ready, key=lambda learner: learner.id)
        results = Results(seed=terms.seed, learners=learners)
        write_outputs(results, options.out)
        left_out = len(store.learners() - {learner.id for learner in learners})
    show(class_summary(results, grading.graded, left_out, options.out))
    return 3 if any(e.grader_fault for learner in learners for e in learner.exercises) else 0
