import string

from common import BIGRAMS, alphabet, untied_row
from walks import add_loop_mistakes, walk

from grader.kit import Case, Edge, Exercise, Lesson
from solutions import ex02_probabilities as probabilities
from solutions import ex03_greedy as right

lesson = Lesson(
    "Greedy generation",
    answers=[
        "15 symbols. The 16th has to be one of those, and since a symbol alone decides what comes "
        "next, the text repeats from there on. A greedy bigram text either stops or loops.",
        '23 times out of 30. "t" is the most likely symbol after a space, and still it is '
        "usually not the one that comes. Greedy generation turns 23% into always.",
    ],
    builds_on=["ex02_probabilities"],
)

LONG_LOOP = string.ascii_letters + " \n"
SEESAW = {"a": {"a": 1, "b": 3}, "b": {"a": 2}}
# The winner of the tie stands first in one table and last in the other.
TIED = [
    {"a": {"c": 2, "b": 2}, "b": {"a": 1}, "c": {"a": 1}},
    {"a": {"b": 2, "c": 2}, "b": {"a": 1}, "c": {"a": 1}},
]


def table_along(rng, symbols, path):
    """A table with no tie, in which greedy choices follow `path`. Only its symbols get rows."""
    table = {}
    for symbol, winner in rng.sample(list(zip(path, path[1:])), len(path) - 1):
        row = untied_row(rng, symbols)
        top = max(row, key=row.get)
        row[top], row[winner] = row[winner], row[top]
        table[symbol] = row
    return table


def ring(rng, size):
    """A table and a start that lies on a loop of two or more symbols."""
    symbols = alphabet(rng, size)
    loop = symbols[: rng.randint(2, len(symbols))]
    table = {symbol: untied_row(rng, symbols) for symbol in symbols}
    return table | table_along(rng, symbols, [*loop, loop[0]]), loop[0]


def tied_ring(rng, size):
    """A ring in which "~", the last symbol in sorted order, ties with the start's winner."""
    table, start = ring(rng, size)
    entries = [*table[start].items(), ("~", max(table[start].values()))]
    return table | {start: dict(rng.sample(entries, len(entries))), "~": {start: 1}}, start


def dead_end(rng, size):
    """A table and a start from which greedy choices reach a symbol with no row."""
    symbols = alphabet(rng, size)
    return table_along(rng, symbols, symbols), symbols[0]


def unknown_start(rng, size):
    return ring(rng, size)[0], rng.choice("?!#")


def with_length(make):
    """Cases that ask for more symbols than the table has, so the whole path is walked."""

    def fresh(rng, size):
        table, start = make(rng, size)
        return Case(table, start, len(table) + rng.randint(2, 2 + 2 * size))

    return fresh


def first_of_ties(row):
    return max(row, key=row.get)


def last_of_ties(row):
    return max(row, key=lambda symbol: (row[symbol], symbol))


TIE_BY_INSERTION_ORDER = (
    "tie-by-insertion-order",
    "On a tie you take whichever symbol stands first in the row. A tie goes to the first symbol "
    "in sorted order; if you call most_likely, the slip may be there.",
)

greedy_generate = Exercise(
    "greedy_generate",
    examples=[
        Case(SEESAW, "a", 5).gives("ababa"),
        Case(BIGRAMS, "t", 60).gives(
            "the the the the the the the the the the the the the the the "
        ),
        Case(BIGRAMS, "s", 13).gives("sathe the the"),
    ],
    fresh=with_length(ring),
    edges=[
        Edge(
            "a tie",
            [
                *(Case(table, "a", 4).gives("abab") for table in TIED),
                Case({"a": {"b": 1, "Z": 1}}, "a", 2).gives("aZ"),
            ],
            with_length(tied_ring),
        ),
        Edge(
            "a symbol with no row",
            [Case({"a": {"b": 1}}, "a", 5).gives("ab")],
            with_length(dead_end),
        ),
        Edge(
            "a start with no row",
            [Case({"a": {"b": 1}}, "b", 3).gives("b")],
            with_length(unknown_start),
        ),
        Edge(
            "a length of 1",
            [Case(SEESAW, "a", 1).gives("a")],
            lambda rng, size: Case(*ring(rng, size), 1),
        ),
        Edge("a long text", [Case(SEESAW, "a", 300).gives("ab" * 150)]),
    ],
    hints=[
        "Begin with a text that is just the start symbol. Which of its symbols chooses the next "
        "row?",
        "There are two reasons to stop: the text is long enough, or its last symbol has no row. "
        "Check both before each new symbol, and let most_likely do the choosing.",
        "A while loop fits, since you do not know how many turns there will be. Index -1 is a "
        "string's last symbol, and `in` tells you whether a dict has a key.",
    ],
)

add_loop_mistakes(greedy_generate, right.greedy_generate)


@greedy_generate.mistake(
    "context-never-updated",
    "You take every new symbol from the row of the start symbol. The symbol you have just added "
    "is the context for the next one.",
)
def _(table, start, length):
    return (
        start + probabilities.most_likely(table[start]) * (length - 1) if start in table else start
    )


@greedy_generate.mistake(
    "start-left-out",
    "Your text holds only the new symbols. It should begin with the start symbol, which counts "
    "toward the length.",
)
def _(table, start, length):
    return right.greedy_generate(table, start, length + 1)[1:]


@greedy_generate.mistake(*TIE_BY_INSERTION_ORDER)
def _(table, start, length):
    return walk(table, start, length, lambda row, _: first_of_ties(row))


@greedy_generate.mistake(
    "tie-to-last-symbol",
    "On a tie you take the last symbol in sorted order. It goes to the first; if you call "
    "most_likely, the slip may be there.",
)
def _(table, start, length):
    return walk(table, start, length, lambda row, _: last_of_ties(row))


@greedy_generate.mistake(
    "dead-end-dropped",
    "You leave out a symbol that has no row. Nothing can come after it, but the symbol itself "
    "stays as the last of the text.",
)
def _(table, start, length):
    text = right.greedy_generate(table, start, length)
    return text if text[-1] in table else text[:-1]


@greedy_generate.mistake(
    "length-capped",
    "You stop at a limit of your own, such as 100 symbols. Only `length` or a symbol with no row "
    "ends the text.",
)
def _(table, start, length):
    return right.greedy_generate(table, start, min(length, 100))


def lead_in(rng, size):
    symbols = alphabet(rng, size + 1)
    entry = rng.choice(symbols[1:-1])
    return Case(table_along(rng, symbols, [*symbols, entry]), symbols[0])


def own_follower(rng, size):
    table, start = ring(rng, size)
    table[start][start] = max(table[start].values()) + 1
    return Case(table, start)


greedy_cycle = Exercise(
    "greedy_cycle",
    examples=[Case(SEESAW, "b").gives("ba"), Case(BIGRAMS, "t").gives("the ")],
    fresh=lambda rng, size: Case(*ring(rng, size)),
    edges=[
        Edge(
            "a start outside the loop",
            [
                Case({"b": {"a": 1}, "a": {"n": 2}, "n": {"a": 2}}, "b").gives("an"),
                Case(BIGRAMS, "s").gives("the "),
            ],
            lead_in,
        ),
        Edge("a symbol that follows itself", [Case({"a": {"a": 1}}, "a").gives("a")], own_follower),
        Edge(
            "a symbol with no row",
            [Case({"a": {"b": 1}}, "a").gives(""), Case({"a": {"b": 1}}, "b").gives("")],
            lambda rng, size: Case(*dead_end(rng, size)),
        ),
        Edge(
            "a tie",
            [Case(table, "a").gives("ab") for table in TIED],
            lambda rng, size: Case(*tied_ring(rng, size)),
        ),
        Edge(
            "a long loop",
            [
                Case({a: {b: 1} for a, b in zip(LONG_LOOP, LONG_LOOP[1:] + "a")}, "a").gives(
                    LONG_LOOP
                )
            ],
        ),
    ],
    hints=[
        "Walk as in greedy_generate, and remember the symbols you have visited, in order.",
        "Stop when you meet any symbol for the second time. If you wait for the start symbol to "
        "come back, you may wait for ever.",
        "The symbol you met twice is where the loop begins. What you visited before its first "
        "visit is only the lead-in.",
        "Keep the visited symbols in a string. Look up str.index to find a first visit, and slice "
        "from there.",
    ],
)


def until_repeat(table, start, choose=probabilities.most_likely):
    """The walk up to its first repeat and that symbol, or the whole walk and "" at a dead end."""
    text = walk(table, start, len(table) + 1, lambda row, _: choose(row))
    visited = "".join(dict.fromkeys(text))
    return visited, text[len(visited) : len(visited) + 1]


@greedy_cycle.mistake(
    "repeat-included",
    "Your turn ends with the symbol it began with. That second visit is already the beginning of "
    "the next turn.",
)
def _(table, start):
    cycle = right.greedy_cycle(table, start)
    return cycle + cycle[:1]


@greedy_cycle.mistake(
    "lead-in-included",
    "You return the whole walk from the start. The start need not lie on the loop: the turn "
    "begins at the symbol that was visited twice.",
)
def _(table, start):
    visited, repeat = until_repeat(table, start)
    return visited if repeat else ""


@greedy_cycle.mistake(
    "start-not-remembered",
    "When the start lies on the loop, your turn begins one symbol late. The start symbol is the "
    "first visit of the walk, so it can be the first to be visited twice.",
)
def _(table, start):
    if start not in table:
        return ""
    return right.greedy_cycle(table, probabilities.most_likely(table[start]))


@greedy_cycle.mistake(
    "dead-end-returns-walk",
    "At a symbol with no row you return the walk so far. A walk that stops has no loop, so the "
    "answer is the empty string.",
)
def _(table, start):
    return right.greedy_cycle(table, start) or until_repeat(table, start)[0]


@greedy_cycle.mistake(
    "dead-end-raises",
    "You look up the row of a symbol that has none, which raises KeyError. A walk that stops "
    "there has no loop, so the answer is the empty string.",
)
def _(table, start):
    visited, repeat = until_repeat(table, start)
    if not repeat:
        raise KeyError(visited[-1])
    return right.greedy_cycle(table, start)


@greedy_cycle.mistake(*TIE_BY_INSERTION_ORDER)
def _(table, start):
    visited, repeat = until_repeat(table, start, first_of_ties)
    return visited[visited.index(repeat) :] if repeat else ""
