"""`grade quiz`: whose code is shown, with which inputs, and what the key says."""

import textwrap

import pytest
from support import COUNTING, KIT, PROBABILITIES, grade, refused, solved, submission, write

from grader.course.by_hand import Deck, on_paper
from grader.course.extract import extract
from grader.course.quiz import make_quiz
from grader.course.run import Request, run_class

pytestmark = pytest.mark.usefixtures("warm_pool")
SIZES = KIT.lesson_id("9")
ONE_OF_SIZES = (
    f"{KIT.solution(SIZES)}\ndef compact(number): ...\ndef factored_parameters(a, b): ...\n"
)


def marked(tmp_path, work, *lessons, **more):
    download = write(tmp_path / "class", work)
    run_class(Request(tmp_path / "out", download, lessons, values={"seed": 3}, **more))
    return tmp_path / "out"


def quiz_of(folder, *lessons, edition=1):
    return make_quiz(Request(folder), list(lessons), edition, lambda items, *_: items)


def everyone(number, *ids):
    return {k: v for n in range(number) for k, v in solved(*ids, folder=f"s{n:03}/").items()}


def asked(page):
    return {(one.name, *one.inputs) for one in page.questions}


def test_inputs_differ_and_the_key_answers_what_is_printed(tmp_path):
    quiz = quiz_of(marked(tmp_path, everyone(8, COUNTING, PROBABILITIES), "1", "2"))
    assert len(set().union(*map(asked, quiz.pages))) == 8 * 3
    for question in (one for page in quiz.pages for one in page.questions):
        names = {}
        exec("\n".join([KIT.solution(COUNTING), KIT.solution(PROBABILITIES)]), names)
        exec("\n".join([question.code, *question.inputs]), names)
        assert on_paper(eval(question.call, names)) == question.answer
        assert ">>>" not in question.code


def test_a_folder_gives_one_quiz_and_another_edition_replaces_no_key(tmp_path):
    folder = marked(tmp_path, everyone(2, COUNTING, PROBABILITIES), "1", "2")
    first, again, second = quiz_of(folder), quiz_of(folder), quiz_of(folder, "2", edition=2)
    assert first == again
    assert first.key.exists() and first.key != second.key
    assert {x.name for x in second.pages[0].questions} <= {*KIT.exercise_names[PROBABILITIES]}
    assert quiz_of(folder, edition=2).pages != first.pages


def test_the_members_of_a_group_get_different_inputs(tmp_path):
    people = "".join(f"s{n:03},Learner {n},{'Team A' if n % 5 == 0 else ''}\n" for n in range(11))
    write(tmp_path, {"roster.csv": f"id,name,group\n{people}"})
    files = {f"s{n:03}/{SIZES}.py": ONE_OF_SIZES for n in range(11) if n % 5}
    files[f"Team A/{SIZES}.py"] = ONE_OF_SIZES
    pages = quiz_of(marked(tmp_path, files, "9", files={"roster": tmp_path / "roster.csv"})).pages
    assert len(set().union(*map(asked, pages[::5]))) == 3


def test_neighbours_differ_where_the_generator_runs_out(tmp_path):
    files = {f"s{n:03}/{SIZES}.py": ONE_OF_SIZES for n in range(12)}
    quiz = quiz_of(marked(tmp_path, files, "9"))
    pages = [frozenset(asked(page)) for page in quiz.pages]
    assert len(pages) == 12
    assert len(set(pages[: len(set(pages))])) == len(set(pages))  # none recurs before it must
    assert all(one.isdisjoint(other) for one, other in zip(pages, pages[1:]))


def test_a_function_that_is_wrong_on_its_input_is_left_out(tmp_path):
    folder = marked(tmp_path, everyone(1, COUNTING), "1")
    [question] = [x for x in quiz_of(folder).pages[0].questions if x.name == "vocabulary"]
    text = question.inputs[0].partition(" = ")[2]
    wrong = f"def vocabulary(text):\n    return [] if text == {text} else sorted(set(text))\n"
    files = {f"s000/{COUNTING}.py": f"{KIT.solution(COUNTING)}\n{wrong}"}
    [page] = quiz_of(marked(tmp_path / "other", files, "1")).pages
    assert page.passing == 3
    assert {one.name for one in page.questions} == {"count_symbols", "count_bigrams"}


def test_the_command_names_who_has_no_page_and_keeps_text_as_text(tmp_path):
    code = "def vocabulary(text):\n    return sorted(set(text))  # </pre><script>\n"
    files = {f"s001/{COUNTING}.py": f"{KIT.solution(COUNTING)}\n{code}"}
    folder = marked(tmp_path, files | {f"s002/{COUNTING}.py": KIT.stub(COUNTING)}, "1")
    assert "s002: no page" in grade("quiz", folder).stdout
    [page], [key] = folder.glob("quiz/quiz-*"), folder.glob("quiz/key-*")
    assert "# &lt;/pre&gt;&lt;script&gt;" in page.read_text("utf-8")
    assert "s002: no page" in key.read_text("utf-8")
    assert (folder / "quiz/.gitignore").read_text() == "*\n"
    assert "not in this assignment" in refused("quiz", folder, "-l", "2")


def test_an_extract_has_helpers_and_a_line_on_each_earlier_exercise():
    code = '''
        import tools as t
        from ex01_counting import vocabulary as symbols
        UNUSED = 1
        def product(row):
            """A helper with the name of another lesson's exercise."""
            return t.add(row.values())
        def normalize(row):
            total = product(row)  # mine
            """The spec, pushed down."""
            return {one: row[one] / total for one in symbols("".join(row))}
    '''
    texts = {PROBABILITIES: textwrap.dedent(code), COUNTING: KIT.solution(COUNTING)}
    work = submission(**texts, tools="START = 0\ndef add(xs):\n    return sum(xs, START)\n")
    shown = extract(work, KIT, KIT.exercise("normalize"))
    for part in ("START = 0", "def add(", "def product(", "# mine", "as symbols"):
        assert part in shown.code
    assert '"""' not in shown.code and "UNUSED" not in shown.code
    assert [note.partition(":")[0] for note in shown.notes] == ["vocabulary(text)"]


def test_hard_arithmetic_is_noticed_even_behind_a_short_answer():
    def dealt(name):
        return Deck(KIT, KIT.exercise(name), 1, 1).deal(set())

    assert dealt("sample_generate") is None and dealt("encoder_block") is None
    assert dealt("softmax").needs_calculator and dealt("top_p").needs_calculator
    assert not dealt("normalize").needs_calculator


def test_no_public_or_hidden_case_is_dealt():
    exercise = KIT.exercise("factored_parameters")
    checks = [*KIT.checks(exercise), *KIT.checks(exercise, 1)]
    deck = Deck(KIT, exercise, 1, 1)
    dealt = {deck.deal(set()).case.args for _ in range(200)}
    assert dealt.isdisjoint(case.args for check in checks for case in check.cases)


def test_answers_are_written_as_a_person_reaches_them():
    assert on_paper([0.1 + 0.2, 2 / 3, 2**0.5, 7]) == "[0.3, 2/3 ≈0.667, ≈1.41, 7]"
