"""Whatever a folder has been through, its marks follow from what was handed in."""

import shutil
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    rule,
    run_state_machine_as_test,
)
from support import COUNTING, KIT, PROBABILITIES, with_code, write

from grader.course.run import Request, run_class

LEARNERS = ["1111", "2222", "3333"]
ONE_WRONG = {COUNTING: "def vocabulary(text): return 0", PROBABILITIES: "def most_likely(r): 1 / 0"}
WORTH = {"right": 30, "wrong": 20, "stub": 0, "unreadable": None}
DERIVED = ["store.sqlite", "results.json", "grades.csv", "report.html", "junit.xml", ".lock"]

lessons = st.sampled_from([COUNTING, PROBABILITIES])
work = st.dictionaries(lessons, st.sampled_from(list(WORTH)), min_size=1)
uploads = st.dictionaries(st.sampled_from(LEARNERS), st.tuples(work, st.booleans()), min_size=1)


def text_of(lesson, kind):
    texts = {"right": KIT.solution(lesson), "wrong": with_code(lesson, ONE_WRONG[lesson])}
    return (texts | {"stub": KIT.stub(lesson), "unreadable": "\0"})[kind]


def marks(results):
    """All of the record but the flags, one of which says who came first."""
    return [(x.id, x.status, x.score, x.late, x.lessons, x.adjustments) for x in results.learners]


class Course(RuleBasedStateMachine):
    """A Canvas course. Its uploads are numbered, and may be downloaded in any order."""

    def __init__(self, base):
        super().__init__()
        self.root = Path(mkdtemp(dir=base))
        self.out = self.root / "out"
        self.uploads, self.seen = [], set()
        self.seed, self.roster, self.penalised = 1, [], set()

    def upload(self, batch):
        first = len(self.uploads)
        self.uploads += [(id, *made) for id, made in batch.items()]
        return list(range(first, len(self.uploads)))

    def download(self, numbers):
        files = {}
        for number in numbers:
            id, kinds, late = self.uploads[number]
            prefix = f"learner{'_LATE' * late}_{id}_{9000 + number}_"
            files |= {f"{prefix}{x}.py": text_of(x, kind) for x, kind in kinds.items()}
        self.seen.update(numbers)
        return write(Path(mkdtemp(dir=self.root)), files)

    def run(self, *given, **options):
        self.results, _ = run_class(Request(self.out, *given, **options))
        found = {
            x.id: (x.score, x.late, "Not on the roster." in x.doubts) for x in self.results.learners
        }
        assert found == self.expected()
        assert self.results.seed == self.seed

    def expected(self):
        rows = dict.fromkeys(self.roster, (None, False, False))
        for id in {self.uploads[number][0] for number in self.seen}:
            own = [self.uploads[n][1:] for n in sorted(self.seen) if self.uploads[n][0] == id]
            counting = {}
            for kinds, late in own:
                for lesson, kind in kinds.items():
                    if kind != "stub" and lesson in self.lessons:
                        was_on_time = counting.get(lesson) == (WORTH[kind], False)
                        counting[lesson] = WORTH[kind], late and not was_on_time
            scores = [score for score, _ in counting.values()]
            score = None if None in scores else sum(scores) // (2 if id in self.penalised else 1)
            late = any(late for _, late in counting.values()) if counting else own[-1][1]
            rows[id] = (score, late, bool(self.roster) and id not in self.roster)
        return rows

    @initialize(batch=uploads, lesson=lessons)
    def start(self, batch, lesson):
        self.lessons = {lesson}
        self.run(self.download(self.upload(batch)), [lesson], values={"seed": self.seed})

    @rule(batch=uploads, missed=st.just({}) | uploads)
    def resubmit(self, batch, missed):
        self.upload(missed)
        self.run(self.download(self.upload(batch)))

    @rule(id=st.sampled_from(LEARNERS), kinds=st.permutations(list(WORTH)))
    def grade_downloads_out_of_order(self, id, kinds):
        made = [self.upload({id: (dict.fromkeys(ONE_WRONG, kind), False)}) for kind in kinds[:3]]
        for numbers in reversed(made):
            self.run(self.download(numbers))

    @rule(data=st.data())
    def grade_an_older_download(self, data):
        numbers = data.draw(st.sets(st.sampled_from(range(len(self.uploads))), min_size=1))
        self.run(self.download({self.uploads[n][0]: n for n in sorted(numbers)}.values()))

    @rule(lesson=lessons)
    def add_a_lesson(self, lesson):
        self.lessons.add(lesson)
        self.run(None, [lesson])

    @rule(lesson=lessons)
    def keep_one_lesson(self, lesson):
        self.lessons = {lesson}
        lines = (self.out / "assignment.toml").read_text().splitlines()
        edited = [f"lessons = ['{lesson}']" if x.startswith("lessons") else x for x in lines]
        write(self.out, {"assignment.toml": "\n".join(edited)})
        self.run()

    @rule()
    def change_the_seed(self):
        self.seed = 3 - self.seed
        self.run(values={"seed": self.seed})

    @rule(ids=st.sets(st.sampled_from([*LEARNERS, "4444"]), min_size=1))
    def change_the_roster(self, ids):
        self.roster = sorted(ids)
        write(self.root, {"roster.csv": "\n".join(["id", *self.roster])})
        self.run(files={"roster": self.root / "roster.csv"})

    @rule(ids=st.sets(st.sampled_from(LEARNERS)))
    def change_the_adjustments(self, ids):
        self.penalised = ids & {self.uploads[number][0] for number in self.seen}
        rows = [f"{id},total,-50%" for id in sorted(self.penalised)]
        write(self.out, {"adjustments.csv": "\n".join(["learner,exercise,value", *rows])})
        self.run()

    @rule(name=st.sampled_from(DERIVED), keep=st.sampled_from([None, 0, 0.5, 0.9]))
    def damage(self, name, keep):
        before, path = self.outputs(), self.out / name
        data = path.read_bytes() if path.exists() else b""
        path.unlink(missing_ok=True)
        if keep is not None:
            path.write_bytes(data[: int(keep * len(data))].ljust(len(data) * bool(keep), b"?"))
        shutil.rmtree(self.out / "feedback")
        self.run()
        assert self.outputs() == before

    def outputs(self):
        paths = [*(self.out / name for name in DERIVED[1:-1]), *self.out.glob("feedback/*")]
        return {path: path.read_bytes() for path in paths}

    def teardown(self):
        """A fresh folder gets the same uploads, in the order in which they were made."""
        if not hasattr(self, "results"):
            return
        fresh = self.root / "fresh"
        files = {"roster": self.root / "roster.csv"} if self.roster else {}
        waiting = sorted(self.seen)
        while waiting:
            oldest = {self.uploads[n][0]: n for n in reversed(waiting)}.values()
            waiting = [n for n in waiting if n not in oldest]
            download, values = self.download(oldest), {"seed": self.seed}
            run_class(Request(fresh, download, [*self.lessons], files, values))
        shutil.copy(self.out / "adjustments.csv", fresh)
        assert marks(run_class(Request(fresh))[0]) == marks(self.results)


@pytest.mark.slow
def test_marks_equal_those_of_a_model_and_of_a_fresh_folder(warm_pool, tmp_path):
    few = settings(max_examples=12, stateful_step_count=12)
    run_state_machine_as_test(lambda: Course(tmp_path), settings=few)
