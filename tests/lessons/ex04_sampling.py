from itertools import accumulate
from random import Random

from common import BIGRAMS, alphabet, check_capitals_and_spaces, full_table, untied_row
from walks import add_loop_mistakes, walk

from grader.kit import Case, Edge, Exercise, Lesson
from solutions import ex04_sampling as right

lesson = Lesson(
    "Sampling",
    answers=[
        'Each of its pairs is in the corpus: "ca" and "at" from "cat", "th" and "he" from "the". '
        'At "t" the model has forgotten which word it was in. It can never write "ta", because a '
        "pair with no count has no stretch of the ruler.",
        '9 in 17, or 53%: 6 for the space and 3 for the full stop. The most likely symbol, "h", '
        "is picked less than half the time.",
    ],
)

PUBLISHED_DRAWS = {
    0: [0.730967787376657, 0.24053641567148587, 0.6374174253501083],
    1: [0.7308781907032909, 0.41008081149220166, 0.20771484130971707],
    2: [0.7311469360199058, 0.9014476240300544, 0.49682259343089075],
    3: [0.731057369148862, 0.07099203475193139, 0.06712000939049956],
    42: [0.7275636800328681, 0.6832234717598454, 0.30871945533265976],
}
PUBLISHED_TEXTS = {
    1: "the dog. the dog. ca sa on mat sa cathe cand on san mat. sat",
    2: "the the athe t lon mathe t sandon a t og a at. the t. cat ca",
    3: "the t sa the the og log the caw ca sa mat. don the a og sa c",
}


def some_seed(rng, size):
    return rng.randint(1, 10 ** (size + 1))


# A draw is a whole number of 53 bits over 2**53, which a float holds exactly: no tolerance.
uniform_draws = Exercise(
    "uniform_draws",
    examples=[Case(seed, 3).gives(draws) for seed, draws in PUBLISHED_DRAWS.items()],
    fresh=lambda rng, size: Case(some_seed(rng, size), size + 1),
    edges=[
        Edge(
            "a negative seed",
            [Case(-1, 3).gives([0.26894263088050496, 0.012269981921235296, 0.6620844841121951])],
            lambda rng, size: Case(-some_seed(rng, size), size + 1),
        ),
        Edge(
            "a count of 0", [Case(1, 0).gives([])], lambda rng, size: Case(some_seed(rng, size), 0)
        ),
    ],
    hints=[
        "Set the state up once, before the loop. Inside the loop it steps twice for each draw.",
        "Keep everything a whole number until the last division. Keeping the top 26 of 48 bits "
        "means dropping the bottom 22.",
        "Look up the operators // and %, which keep ints exact where / does not. Each turn of the "
        "loop has five moves: step, take first, step, take second, join them.",
        "Print your states, first and second for seed 1, and compare them with the table in the "
        "lesson's text. The first one that differs shows where to look.",
    ],
)


def states(seed, count):
    """The generator's starting state, and the `count` states after it."""
    seen = [(seed ^ right.MULTIPLIER) % right.MODULUS]
    for _ in range(count):
        seen.append((seen[-1] * right.MULTIPLIER + right.INCREMENT) % right.MODULUS)
    return seen


def joined(firsts, seconds, first_drops=22, second_drops=21):
    """Draws made of two states each, from which so many bottom bits are dropped."""
    return [
        ((first >> first_drops) * 2**27 + (second >> second_drops)) / 2**53
        for first, second in zip(firsts, seconds)
    ]


def python_draws(seed, count):
    source = Random(seed)
    return [source.random() for _ in range(count)]


@uniform_draws.mistake(
    "python-random-used",
    "These are the draws of Python's random module, which is a different generator. The same "
    "seed gives the same text only with the same arithmetic, so build the one in the docstring.",
)
def _(seed, count):
    return python_draws(seed, count)


@uniform_draws.mistake(
    "seed-not-mixed",
    "You use the seed itself as the starting state. It first has to be mixed with the multiplier, "
    "by exclusive or.",
)
def _(seed, count):
    return right.uniform_draws(seed ^ right.MULTIPLIER, count)


@uniform_draws.mistake(
    "reseeded-for-each-draw",
    "Your first draw is right, and the others repeat it. Each draw goes on from the state that "
    "the one before it left, not from the seed.",
)
def _(seed, count):
    return right.uniform_draws(seed, 1) * count


@uniform_draws.mistake(
    "one-step-per-draw",
    "You take both parts of a draw from the same state. Step once for the first part, and again "
    "for the second.",
)
def _(seed, count):
    seen = states(seed, count)[1:]
    return joined(seen, seen)


@uniform_draws.mistake(
    "second-step-forgotten",
    "Your first draw is right, but the next one uses its second state again. Both steps of a "
    "draw move the state on for good.",
)
def _(seed, count):
    seen = states(seed, count + 1)
    return joined(seen[1:], seen[2:])


@uniform_draws.mistake(
    "bits-dropped-not-kept",
    "You drop 26 and 27 bits, but those are the numbers of bits to keep. The state has 48, and "
    "it is the rest that goes.",
)
def _(seed, count):
    seen = states(seed, 2 * count)
    return joined(seen[1::2], seen[2::2], 26, 27)


@uniform_draws.mistake(
    "second-part-one-bit-short",
    "You keep the top 26 bits of both states, so your draws go wrong from about the ninth "
    "decimal. The second part has 27 bits, which makes 53 in all.",
)
def _(seed, count):
    seen = states(seed, 2 * count)
    return joined(seen[1::2], seen[2::2], second_drops=22)


@uniform_draws.mistake(
    "bottom-bits-kept-as-fraction",
    "Your draws are slightly too high, because the bottom bits of the state stay on as a "
    "fraction. The top bits are a whole number: the division that takes them rounds down.",
)
def _(seed, count):
    seen = states(seed, 2 * count)
    return [
        (first / 2**22 * 2**27 + second / 2**21) / 2**53
        for first, second in zip(seen[1::2], seen[2::2])
    ]


@uniform_draws.mistake(
    "sign-of-seed-dropped",
    "You treat a negative seed like the positive one. It needs no special care: in Python the "
    "remainder by the modulus is never negative.",
)
def _(seed, count):
    return right.uniform_draws(abs(seed), count)


def sorted_row(rng, size):
    return dict(sorted(untied_row(rng, alphabet(rng, size)).items()))


def clear_draw(rng, row):
    """A draw of two decimals that lands at least 0.01 away from every whole count."""
    total = sum(row.values())
    return rng.choice([percent for percent in range(1, 100) if percent * total % 100]) / 100


def ordinary_pick(rng, size):
    row = sorted_row(rng, size)
    return Case(row, clear_draw(rng, row))


def shuffled_keys(rng, size):
    row = untied_row(rng, [*alphabet(rng, size), rng.choice(" .XYZ")])
    return Case(row, clear_draw(rng, row))


def on_a_boundary(rng, size):
    """The total is a power of two, so counts and shares both meet the boundary exactly."""
    symbols = sorted(alphabet(rng, size))
    total = 2 ** (2 + size // 2)
    cuts = sorted(rng.sample(range(1, total), len(symbols) - 1))
    counts = [end - begin for begin, end in zip([0, *cuts], [*cuts, total])]
    return Case(dict(zip(symbols, counts)), rng.choice(cuts) / total)


AFTER_T = {" ": 6, ".": 3, "h": 8}

pick = Exercise(
    "pick",
    examples=[
        Case(AFTER_T, u).gives(symbol)
        for u, symbol in [(0.1, " "), (0.35, " "), (0.36, "."), (0.4, "."), (0.53, "h"), (0.9, "h")]
    ],
    fresh=ordinary_pick,
    edges=[
        Edge(
            "keys out of order",
            [Case({"b": 3, "a": 1}, 0.2).gives("a"), Case({"a": 1, "Z": 1}, 0.2).gives("Z")],
            shuffled_keys,
        ),
        Edge(
            "a draw exactly on a boundary", [Case({"a": 1, "b": 3}, 0.25).gives("b")], on_a_boundary
        ),
        Edge(
            "a draw of 0 or nearly 1",
            [
                Case({"a": 1, "b": 3}, 0.0).gives("a"),
                Case({"a": 3, "b": 1}, 0.999999).gives("b"),
                Case(dict.fromkeys("abcdefghij", 1), 1 - 2**-53).gives("j"),
            ],
            lambda rng, size: Case(sorted_row(rng, size), rng.choice([0.0, 0.999999])),
        ),
        Edge("a draw just short of a boundary", [Case({"a": 1, "b": 3}, 0.25 - 1e-13).gives("a")]),
    ],
    hints=[
        "Draw the ruler for a small row on paper. How long is it, and where on it does u land?",
        "The draw lands at u times the row's total. The stretch that holds that point is the "
        "first one to end beyond it.",
        "Work out the landing point once. Then go through sorted(row), and add each symbol's "
        "count to a running count before you compare. Is an equal running count beyond the point?",
    ],
)


def first_where(row, symbols, reached):
    """The first of these symbols whose running count satisfies `reached`, or else the last."""
    running = accumulate(row[symbol] for symbol in symbols)
    return next((symbol for symbol, count in zip(symbols, running) if reached(count)), symbols[-1])


def pick_unsorted(row, u):
    return first_where(row, list(row), lambda running: running > u * sum(row.values()))


@pick.mistake(
    "unsorted-walk",
    "You go through the symbols in the order of the row's keys, so the same draw picks different "
    "symbols from equal rows. Go through them in sorted order.",
)
def _(row, u):
    return pick_unsorted(row, u)


@pick.mistake(
    "boundary-to-earlier-symbol",
    "You stop at a running count that only equals u times the total. It has to be greater: a "
    "boundary belongs to the stretch that starts there.",
)
def _(row, u):
    return first_where(row, sorted(row), lambda running: running >= u * sum(row.values()))


@pick.mistake(
    "draw-not-scaled",
    "You always return the first symbol, as happens when counts are compared with u itself. u is "
    "below 1, so stretch it to the length of the ruler first.",
)
def _(row, u):
    return min(row)


@pick.mistake(
    "counts-ignored",
    "You give every symbol the same chance. A symbol's stretch of the ruler is as long as its "
    "count.",
)
def _(row, u):
    return sorted(row)[int(u * len(row))]


@pick.mistake(
    "counts-not-added-up",
    "You compare each symbol's own count with the landing point. A stretch starts where the one "
    "before it ends, so compare the sum of the counts so far.",
)
def _(row, u):
    target = u * sum(row.values())
    return next((symbol for symbol in sorted(row) if row[symbol] > target), None)


@pick.mistake(
    "draw-nudged",
    "You round the draw or allow it a margin, so one just short of a boundary lands beyond it. "
    "Compare the numbers as they are.",
)
def _(row, u):
    return right.pick(row, u + 1e-9)


# A 53-bit draw comes within rounding of a boundary about once in 10**15, so any seed will do.
def ordinary_text(rng, size):
    table = full_table(rng, size)
    return Case(table, rng.choice(list(table)), rng.randint(4, 4 + 3 * size), some_seed(rng, size))


def forced_step(rng, size):
    table = full_table(rng, size)
    start, follower = rng.sample(list(table), 2)
    table[start] = {follower: rng.randint(1, 5)}
    return Case(table, start, 5 + 2 * size, some_seed(rng, size))


def dead_end(rng, size):
    """Each row leads only to later symbols, and the last two have none: every text stops."""
    symbols = alphabet(rng, size + 1)
    table = {symbol: untied_row(rng, symbols[i + 1 :]) for i, symbol in enumerate(symbols[:-2])}
    return Case(table, symbols[0], len(symbols) + 2, some_seed(rng, size))


def unknown_start(rng, size):
    return Case(full_table(rng, size), rng.choice("?!#"), size + 2, some_seed(rng, size))


def start_alone(rng, size):
    table = full_table(rng, size)
    return Case(table, rng.choice(list(table)), 1, some_seed(rng, size))


COINS = {"a": {"a": 1, "b": 1}, "b": {"a": 1, "b": 3}}
FORK = {"a": {"b": 1, "c": 1}}

sample_generate = Exercise(
    "sample_generate",
    examples=[
        Case(COINS, "a", 4, 1).gives("abba"),
        Case({"a": {"b": 1, "a": 1}, "b": {"b": 3, "a": 1}}, "a", 4, 3).gives("abaa"),
    ],
    fresh=ordinary_text,
    edges=[
        # The published texts belong here: each passes through "h", which only "e" follows.
        Edge(
            "a row with one symbol",
            [
                Case({"a": {"b": 1}, "b": {"a": 1, "b": 1}}, "a", 3, 1).gives("aba"),
                *(
                    Case(BIGRAMS, "t", 60, seed).gives(text)
                    for seed, text in PUBLISHED_TEXTS.items()
                ),
            ],
            forced_step,
        ),
        Edge("a symbol with no row", [Case(FORK, "a", 4, 1).gives("ac")], dead_end),
        Edge("a start with no row", [Case(FORK, "b", 4, 1).gives("b")], unknown_start),
        Edge("a length of 1", [Case(COINS, "a", 1, 1).gives("a")], start_alone),
        Edge("a seed of 0 or less", [Case(COINS, "a", 12, seed) for seed in (0, -1)]),
        Edge("a long text", [Case(COINS, "a", 300, 1)]),
    ],
    hints=[
        "This is the loop of greedy_generate with another way to choose. How many draws does a "
        "text of 5 symbols need?",
        "Get all the draws with one call before the loop, then use up one for each new symbol.",
        "Loop over the draws themselves, and break if the last symbol has no row. Otherwise hand "
        "that row and the draw to pick.",
    ],
)
check_capitals_and_spaces(sample_generate)

add_loop_mistakes(sample_generate, right.sample_generate)


def sampled(table, start, length, draws, choose=right.pick):
    return walk(table, start, length, lambda row, step: choose(row, draws[step]))


@sample_generate.mistake(
    "same-draw-every-time",
    "You use the seed's first draw for every symbol. Starting from the seed again gives the same "
    "number again, so take all the draws from one run of the generator.",
)
def _(table, start, length, seed):
    return sampled(table, start, length, right.uniform_draws(seed, 1) * length)


@sample_generate.mistake(
    "first-draw-skipped",
    "You never use the first draw. The start symbol is given and needs none, so the first draw "
    "picks the second symbol of the text.",
)
def _(table, start, length, seed):
    return sampled(table, start, length, right.uniform_draws(seed, length)[1:])


@sample_generate.mistake(
    "python-random-used",
    "Your text comes from the draws of Python's random module. It has to come from the generator "
    "that uniform_draws describes.",
)
def _(table, start, length, seed):
    return sampled(table, start, length, python_draws(seed, length))


@sample_generate.mistake(
    "unsorted-walk",
    "You go through each row in the order of its keys, not in sorted order. If you call pick, "
    "the slip may be there.",
)
def _(table, start, length, seed):
    return sampled(table, start, length, right.uniform_draws(seed, length), pick_unsorted)


@sample_generate.mistake(
    "no-draw-for-only-choice",
    "You save a draw where the row has only one symbol, so every later symbol gets the wrong "
    "draw. Use one up even when there is nothing to choose.",
)
def _(table, start, length, seed):
    draws = iter(right.uniform_draws(seed, length))
    return walk(
        table, start, length, lambda row, _: right.pick(row, next(draws) if len(row) > 1 else 0)
    )


@sample_generate.mistake(
    "length-capped",
    "You stop at a limit of your own, such as 100 symbols. Only `length` or a symbol with no row "
    "ends the text.",
)
def _(table, start, length, seed):
    return right.sample_generate(table, start, min(length, 100), seed)
