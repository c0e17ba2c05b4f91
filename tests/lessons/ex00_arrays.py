import math

import numpy as np
from common import NEAR_ZERO, RATIO

from grader.kit import Case, Edge, Exercise, Lesson, Tolerance
from solutions import ex00_arrays as right

lesson = Lesson(
    "Arrays",
    answers=[
        "(4, 4). b is taken for a row, so every number of a meets every number of b. An error "
        "would stop you at that line. This runs on, and a later mean turns the 16 differences "
        "into one number that looks fine and is wrong.",
        "x.T, whose columns are [1, 2, 6] and [4, 8, 3]. The reshape keeps the reading order, so "
        "its columns, [1, 6, 8] and [2, 4, 3], each mix the two texts.",
        "False counts as 0, but 0 * nan and 0 * inf are both nan, which then spreads through the "
        "sum. np.where picks the 0 and does no arithmetic with the padding.",
    ],
    keeps_float32=True,
    optional=True,
    prepares_for="ex10_softmax",
)

MOVED = Tolerance("the numbers are only moved, so none is rounded")
CANCELLING = Tolerance(
    relative=1e-9,
    absolute=1e-9,
    reason="a running total less its last term keeps the rounding of the total",
)


def floats(*rows):
    return np.array(rows, dtype=float)


def ids(*rows):
    return np.array(rows, dtype=int)


def distinct(rng, *shape):
    """Positive numbers that all differ: whole in a tiny array, and in sevenths otherwise."""
    count = math.prod(shape)
    numbers = floats(*rng.sample(range(1, 3 * count + 1), count)).reshape(shape)
    return numbers if count <= 8 else numbers / 7


def oblong(rng, size):
    """A table that is wider than it is high, so that its axes cannot be confused."""
    return distinct(rng, 2 + size // 4, 3 + size // 2)


X = floats([1, 2, 6], [4, 8, 3])

biggest_jumps = Exercise(
    "biggest_jumps",
    examples=[
        Case(X).gives([4.0, 5.0]),
        Case(floats([0, 2, 3, 4], [-1, -9, -8, -8], [5, 5, 5, 5])).gives([2.0, 8.0, 0.0]),
    ],
    fresh=lambda rng, size: Case(oblong(rng, size)),
    edges=[
        Edge(
            "three or more axes",
            [Case(floats([[1, 2, 6], [4, 8, 3]])).gives([[4.0, 5.0]])],
            lambda rng, size: Case(distinct(rng, *[2] * (2 + size // 6), 3 + size // 4)),
        ),
        Edge(
            "one row of two readings",
            [Case(floats([1, 4])).gives([3.0])],
            lambda rng, size: Case(np.sort(distinct(rng, 1, 2))),
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Write a row on paper twice, the second time moved along by one place. What stands above "
        "what?",
        "Two slices of the same array, each one number shorter, put every number opposite its "
        "neighbour. One subtraction then gives all the changes.",
        "Look up np.abs, max with an axis, and ... in an index, which lets you slice the last "
        "axis however many come before it.",
        "From shape (..., T), both slices and the changes have shape (..., T - 1). Drop the signs "
        "before you reduce the last axis away.",
    ],
)


@biggest_jumps.mistake(
    "rises-only", "You take the largest change with its sign, so a big fall loses to a small rise."
)
def _(readings):
    return np.diff(readings).max(axis=-1)


@biggest_jumps.mistake(
    "sign-dropped-late",
    "You drop the sign after choosing the largest change. By then a big fall has already lost; "
    "drop the signs first.",
)
def _(readings):
    return np.abs(np.diff(readings).max(axis=-1))


@biggest_jumps.mistake(
    "no-axis",
    "You return one number for the whole array. Without an axis, max reduces everything; name "
    "the axis along which a row runs.",
)
def _(readings):
    return np.abs(np.diff(readings)).max()


@biggest_jumps.mistake(
    "first-axis",
    "You reduce along axis 0, which leaves a number for each column. The axis that you name is "
    "the one that disappears, and here that should be the last.",
)
def _(readings):
    return np.abs(np.diff(readings)).max(axis=0)


@biggest_jumps.mistake(
    "whole-range",
    "You return the gap between a row's largest and smallest numbers. They need not be neighbours.",
)
def _(readings):
    return readings.max(axis=-1) - readings.min(axis=-1)


@biggest_jumps.mistake(
    "second-axis",
    "You work along axis 1, which is the last only in a table. Use ... in the index and axis=-1.",
)
def _(readings):
    return np.abs(readings[:, 1:] - readings[:, :-1]).max(axis=1)


chance_counts = Exercise(
    "chance_counts",
    examples=[
        Case(floats([2, 0, 0], [2, 2, 2])).gives([[1.0, 0.5, 0.5], [3.0, 1.5, 1.5]]),
        Case(floats([3, 1], [3, 3])).gives([[2.4, 1.6], [3.6, 2.4]]),
        Case(floats([0, 1], [0, 3])).gives([[0.0, 1.0], [0.0, 3.0]]),
        Case(floats([0, 0, 0], [0.25, 0, 0.25])).gives([[0.0, 0.0, 0.0], [0.25, 0.0, 0.25]]),
        Case(floats([1, 3])).gives([[1.0, 3.0]]),
    ],
    fresh=lambda rng, size: Case(oblong(rng, size)),
    edges=[
        Edge(
            "a stack of tables",
            [Case(floats([[1, 0], [0, 1]], [[4, 0], [0, 4]])), Case(floats([[1, 0], [1, 2]]))],
            lambda rng, size: Case(distinct(rng, 2 + size // 7, 2 + size // 2, 3)),
        )
    ],
    tolerance=RATIO,
    hints=[
        "Start with one table. Which shapes must the row totals and the column totals have, so "
        "that multiplying them fills a whole table?",
        "A column times a row broadcasts to a table with every product. In a stack, each table "
        "has totals of its own, the grand total too.",
        "Look up sum with keepdims=True. Axes counted from the end, -1 and -2, mean the same in "
        "a table and in a stack, and axis can be a tuple.",
        "The three totals have shapes (..., R, 1), (..., 1, C) and (..., 1, 1).",
    ],
)


@chance_counts.mistake(
    "lost-keepdims",
    "Your row totals have lost their axis, so numpy takes them for a row. They must stand in a "
    "column: keep the axis, with length 1.",
)
def _(counts):
    return counts.sum(axis=-1) * counts.sum(axis=-2) / counts.sum()


@chance_counts.mistake(
    "transposed",
    "Your table is on its side: the row totals run across and the column totals down. A sum "
    "along the last axis gives the row totals, and those should form a column.",
)
def _(counts):
    return right.chance_counts(counts).swapaxes(-1, -2)


@chance_counts.mistake(
    "shares-for-counts",
    "Your table adds up to 1, since you divide by the total twice. It should add up to the same "
    "total as the counts.",
)
def _(counts):
    return right.chance_counts(counts) / counts.sum(axis=(-2, -1), keepdims=True)


@chance_counts.mistake(
    "one-total-for-the-stack",
    "You divide by the total of the whole stack. Each table has its own: add up the last two "
    "axes only, and keep them.",
)
def _(counts):
    return counts.sum(axis=-1, keepdims=True) * counts.sum(axis=-2, keepdims=True) / counts.sum()


@chance_counts.mistake(
    "axes-from-the-front",
    "You use axes 0 and 1, but in a stack axis 0 runs from table to table. Count from the end: "
    "-2 and -1 are always a table's own axes.",
)
def _(counts):
    return counts.sum(axis=1, keepdims=True) * counts.sum(axis=0, keepdims=True) / counts.sum()


def padded(rng, size, padding=(), empty=False):
    values = oblong(rng, size)
    values[:, 1::3] *= -1
    lengths = ids(*(rng.randint(1, values.shape[1]) for _ in values))
    lengths[rng.randrange(len(values))] = 0 if empty else 2
    if padding:
        for row, length in zip(values, lengths):
            row[length:] = rng.choice(padding)
    return Case(values, lengths)


def real_places(values, lengths):
    return np.arange(values.shape[1]) < lengths[:, None]


padded_means = Exercise(
    "padded_means",
    examples=[
        Case(X, ids(1, 2)).gives([1.0, 6.0]),
        Case(floats([0, 3, 9], [1, -2, 7], [5, 0, 0]), ids(2, 3, 1)).gives([1.5, 2.0, 5.0]),
        Case(floats([4]), ids(1)).gives([4.0]),
    ],
    fresh=padded,
    edges=[
        Edge(
            "padding that is nan or inf",
            [
                Case(floats([1, 2, 6], [4, 8, np.nan]), ids(1, 2)).gives([1.0, 6.0]),
                Case(floats([2, np.inf]), ids(1)).gives([2.0]),
            ],
            lambda rng, size: padded(rng, size, padding=[np.nan, np.inf, -np.inf]),
        ),
        Edge(
            "a row of length 0",
            [Case(X, ids(0, 3)).gives([0.0, 5.0])],
            lambda rng, size: padded(rng, size, empty=True),
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "For row b and column t, which comparison says that the number there is real?",
        "Compare a row of column numbers with a column of lengths, and broadcasting makes the "
        "whole mask. Padding that has become 0 adds nothing to a total.",
        "Look up np.arange, None in an index, and np.where. np.maximum can keep a divisor away "
        "from 0.",
        "Shapes (T,) and (B, 1) give a mask of shape (B, T). The totals have shape (B,), like the "
        "lengths that divide them.",
    ],
)


@padded_means.mistake(
    "padding-counted", "You take the mean of the whole row, padding included. Use the lengths."
)
def _(values, lengths):
    return values.mean(axis=1)


@padded_means.mistake(
    "divided-by-width",
    "You turn the padding into 0, but still divide by the whole width, as mean does. Divide each "
    "total by how many real numbers went into it.",
)
def _(values, lengths):
    return np.where(real_places(values, lengths), values, 0).mean(axis=1)


@padded_means.mistake(
    "one-too-many",
    "Your mask lets in the first number of the padding. Columns count from 0, so column "
    "lengths[b] is already past the end.",
)
def _(values, lengths):
    totals = np.where(real_places(values, lengths + 1), values, 0).sum(axis=1)
    return totals / np.maximum(lengths, 1)


@padded_means.mistake(
    "multiplied-by-mask",
    "You multiply by the mask, but 0 times nan or inf is nan. Pick with np.where, which does no "
    "arithmetic with the padding.",
)
def _(values, lengths):
    return (values * real_places(values, lengths)).sum(axis=1) / np.maximum(lengths, 1)


@padded_means.mistake(
    "zero-over-zero", "For a row of length 0 you divide 0 by 0, which is nan. Its mean should be 0."
)
def _(values, lengths):
    return np.where(real_places(values, lengths), values, 0).sum(axis=1) / lengths


@padded_means.mistake(
    "padding-overwritten",
    "The means are right, but you wrote over the padding in the caller's array. np.where makes a "
    "new array; assigning through a mask does not.",
)
def _(values, lengths):
    values[~real_places(values, lengths)] = 0
    return right.padded_means(values, lengths)


def picked(rng, scores):
    """The pick wins in the first row, and is left to chance in the others."""
    picks = [scores[0].argmax(), *(rng.randrange(len(row)) for row in scores[1:])]
    return Case(scores, ids(*picks))


def tied_for_best(rng, size):
    scores = oblong(rng, size)
    scores[0, scores[0].argmin()] = scores[0].max()
    return picked(rng, scores)


def best_other(scores, picks, filler):
    return np.where(np.arange(scores.shape[1]) == picks[:, None], filler, scores).max(axis=1)


def picked_scores(scores, picks):
    return scores[np.arange(len(scores)), picks]


winning_margins = Exercise(
    "winning_margins",
    examples=[
        Case(X, ids(2, 0)).gives([4.0, -4.0]),
        Case(floats([1, 4], [7, 2]), ids(1, 1)).gives([3.0, -5.0]),
        Case(floats([1, 5, 9]), ids(0)).gives([-8.0]),
    ],
    fresh=lambda rng, size: picked(rng, oblong(rng, size)),
    edges=[
        Edge(
            "scores below 0",
            [
                Case(floats([-1, -3, -4]), ids(0)).gives([2.0]),
                Case(floats([-3e12, -1e12]), ids(1)).gives([2e12]),
            ],
            lambda rng, size: picked(rng, -oblong(rng, size)),
        ),
        Edge("a tie for the best", [Case(floats([5, 1, 5]), ids(2)).gives([0.0])], tied_for_best),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "The largest score of a row may be the pick itself. How could you take the pick out of "
        "the running without changing the shape?",
        "Put a value that can never win in the place of each pick. That is a change, so whose "
        "array should it be made in?",
        "Look up copy, -np.inf, and indexing by two arrays, of which the first is an np.arange. "
        "The same index both reads and assigns.",
        "The picked scores have shape (B,). So have the row maxima of the copy in which the picks "
        "are ruled out.",
    ],
)


@winning_margins.mistake(
    "pick-among-the-others",
    "You compare the pick with the best of the whole row, itself included, so a winner gets 0.",
)
def _(scores, picks):
    return picked_scores(scores, picks) - scores.max(axis=1)


@winning_margins.mistake(
    "whole-columns",
    "scores[:, picks] takes every picked column from every row, a B by B table. To get one "
    "number from each row, pair the picks with an array of row numbers.",
)
def _(scores, picks):
    return scores[:, picks] - best_other(scores, picks, -np.inf)


@winning_margins.mistake(
    "ruled-out-with-zero",
    "You put 0 in the place of the pick, and that beats the others when they are negative. Only "
    "-np.inf loses to every score.",
)
def _(scores, picks):
    return picked_scores(scores, picks) - best_other(scores, picks, 0)


@winning_margins.mistake(
    "ruled-out-by-value",
    "You rule out every score that equals the picked one, so a rival that ties goes too. Rule "
    "out the pick by its place.",
)
def _(scores, picks):
    own = picked_scores(scores, picks)
    return own - np.where(scores == own[:, None], -np.inf, scores).max(axis=1)


@winning_margins.mistake(
    "no-copy",
    "The margins are right, but you wrote into the caller's array. A second name or a slice "
    "shares its numbers; scores.copy() does not.",
)
def _(scores, picks):
    own = picked_scores(scores, picks)
    scores[np.arange(len(scores)), picks] = -np.inf
    return own - scores.max(axis=1)


def starts_in(order, durations):
    """When each job starts if they run in this order."""
    return (np.cumsum(durations[order]) - durations[order])[np.argsort(order)]


waiting_times = Exercise(
    "waiting_times",
    examples=[Case(floats(5, 2, 4)).gives([6.0, 0.0, 2.0]), Case(floats(3)).gives([0.0])],
    fresh=lambda rng, size: Case(distinct(rng, 2 + size)),
    edges=[
        Edge(
            "jobs that are equally long",
            [
                Case(floats(5, 2, 7, 2)).gives([4.0, 0.0, 9.0, 2.0]),
                # Long, since on some processors numpy's usual sort is stable up to 16 numbers.
                Case(floats(*[3, 1, 2] * 14)),
            ],
            lambda rng, size: Case(floats(*rng.choices([1, 2, 5], k=3 + 4 * size))),
        )
    ],
    tolerance=CANCELLING,
    hints=[
        "If the jobs already stood in the order in which they run, when would each one end, and "
        "when would it start?",
        "Sort, work out the times, and then put each time back where its job came from. For that "
        "you need the places that the sort used, not only the sorted numbers.",
        'Look up np.argsort with kind="stable", np.cumsum, and assigning to an array of places.',
        "All the arrays have shape (N,). The k-th job to run is job order[k], so the k-th start "
        "belongs at place order[k] of a new array.",
    ],
)


@waiting_times.mistake(
    "end-for-start",
    "You return when each job ends. A running total includes the job itself, and a job does not "
    "wait for itself.",
)
def _(durations):
    return right.waiting_times(durations) + durations


@waiting_times.mistake(
    "left-sorted",
    "Your times are in the order in which the jobs run. Put each back in its job's own place.",
)
def _(durations):
    return np.sort(right.waiting_times(durations))


@waiting_times.mistake(
    "sorted-twice",
    "You pick by the order a second time, which shuffles the times further. To undo picking by "
    "an array of places, assign to those places.",
)
def _(durations):
    return np.sort(right.waiting_times(durations))[np.argsort(durations, kind="stable")]


@waiting_times.mistake(
    "unstable-sort",
    "Jobs that are equally long change places. np.argsort keeps their order only with "
    'kind="stable".',
)
def _(durations):
    return starts_in(np.argsort(durations), durations)


@waiting_times.mistake(
    "ties-start-together",
    "A job waits only for the shorter ones, so equally long jobs start together. It also waits "
    "for those of its own length that stand before it.",
)
def _(durations):
    return (durations < durations[:, None]) @ durations


def random_texts(rng, count, length, used):
    return ids(*(rng.choices(range(used), k=length) for _ in range(count)))


def texts_with_every_id(rng, size):
    vocab_size = 2 + size // 3
    texts = random_texts(rng, 2 + size // 4, 3 + size, vocab_size)
    texts[0, rng.randrange(3)] = vocab_size - 1
    return Case(texts, vocab_size)


bigram_grid = Exercise(
    "bigram_grid",
    examples=[
        Case(ids([0, 1, 1], [0, 1, 0]), 2).gives([[0, 2], [1, 1]]),
        Case(ids([2, 0, 0, 0, 1]), 3).gives([[2, 1, 0], [0, 0, 0], [1, 0, 0]]),
    ],
    fresh=texts_with_every_id,
    edges=[
        Edge(
            "ids that never occur",
            [Case(ids([0, 0]), 2).gives([[1, 0], [0, 0]])],
            lambda rng, size: Case(random_texts(rng, 1, 2 + size, 2), 3 + size // 3),
        ),
        Edge("texts of one symbol", [Case(ids([0], [1]), 2).gives([[0, 0], [0, 0]])]),
    ],
    hints=[
        "Every pair of neighbours names one cell of the grid. Which ids are ever the first of a "
        "pair, and which the second?",
        "Two slices of the texts give all the row numbers and all the column numbers. The same "
        "cell may be named many times, and each time must count.",
        "Look up np.zeros and np.add.at, which changes its first argument and returns nothing.",
        "Both slices have shape (B, T - 1). Hand them over as one tuple: rows, then columns.",
    ],
)


@bigram_grid.mistake(
    "repeats-lost",
    "No count gets above 1. With an array as the index, += writes each cell once, however often "
    "it is named. np.add.at adds every time.",
)
def _(texts, vocab_size):
    return np.minimum(right.bigram_grid(texts, vocab_size), 1)


@bigram_grid.mistake(
    "transposed", "Your rows and columns are swapped. The id that comes first chooses the row."
)
def _(texts, vocab_size):
    return right.bigram_grid(texts, vocab_size).T


@bigram_grid.mistake(
    "texts-joined",
    "You count a pair from the end of one text to the start of the next. Slice each row before "
    "you flatten anything.",
)
def _(texts, vocab_size):
    return right.bigram_grid(texts.reshape(1, -1), vocab_size)


@bigram_grid.mistake(
    "size-from-the-texts",
    "Your grid ends at the largest id that occurs. It needs a row and a column for every id of "
    "the vocabulary.",
)
def _(texts, vocab_size):
    return right.bigram_grid(texts, texts.max() + 1)


def tiled(rng, size):
    side = 2 + size // 8
    return Case(distinct(rng, side * (1 + (size > 1)), side * (2 + size // 3 % 2 * 2)), side)


def numbered(height, width):
    return np.arange(1.0, height * width + 1).reshape(height, width)


cut_tiles = Exercise(
    "cut_tiles",
    examples=[
        Case(numbered(2, 4), 2).gives([[[1.0, 2.0], [5.0, 6.0]], [[3.0, 4.0], [7.0, 8.0]]]),
        Case(numbered(6, 4), 2),
    ],
    fresh=tiled,
    edges=[
        Edge(
            "a single tile, or tiles of one number",
            [
                Case(numbered(2, 2), 2).gives([[[1.0, 2.0], [3.0, 4.0]]]),
                Case(numbered(1, 2), 1).gives([[[1.0]], [[2.0]]]),
            ],
        )
    ],
    tolerance=MOVED,
    hints=[
        "A row number of the picture says two things: which row of tiles, and which row within "
        "the tile. What does a column number say?",
        "Split each axis in two, which gives four. The two that choose a tile must stand next to "
        "each other before they can be merged.",
        "Look up reshape, with -1 for a length, and swapaxes or transpose.",
        "The four axes begin as (tile row, row within, tile column, column within). You want "
        "(tile row, tile column, row within, column within), with the first two merged.",
    ],
)


@cut_tiles.mistake(
    "reshape-alone",
    "The shape is right, but a reshape keeps the reading order, so each tile is a run of the "
    "picture's numbers and not a square of them. Axes must change places too.",
)
def _(picture, side):
    return picture.reshape(-1, side, side)


@cut_tiles.mistake(
    "tiles-by-column",
    "The tiles are right, but they come column by column. The axis for the row of tiles goes "
    "before the one for the column of tiles.",
)
def _(picture, side):
    return right.cut_tiles(picture.T, side).swapaxes(1, 2)


@cut_tiles.mistake(
    "tiles-mirrored",
    "Each tile is transposed. The row within a tile must stay before the column within it.",
)
def _(picture, side):
    return right.cut_tiles(picture, side).swapaxes(1, 2)


@cut_tiles.mistake(
    "not-merged",
    "You return a grid of tiles, with four axes. Merge the first two to make one stack.",
)
def _(picture, side):
    return right.cut_tiles(picture, side).reshape(len(picture) // side, -1, side, side)


def distributions(rng, *shape):
    weights = distinct(rng, *shape)
    return weights / weights.sum(axis=-1, keepdims=True)


def models(rng, count, vocab_size, steps):
    now = distributions(rng, count, vocab_size)
    return Case(now, distributions(rng, count, vocab_size, vocab_size), steps)


LEAKS, SWAPS = [[0.5, 0.5], [0, 1]], [[0, 1], [1, 0]]

forecast_symbols = Exercise(
    "forecast_symbols",
    examples=[
        Case(floats([1, 0]), floats(LEAKS), 2).gives([[[1.0, 0.0], [0.5, 0.5], [0.25, 0.75]]]),
        Case(floats([1, 0], [0.25, 0.75]), floats(LEAKS, SWAPS), 1).gives(
            [[[1.0, 0.0], [0.5, 0.5]], [[0.25, 0.75], [0.75, 0.25]]]
        ),
        Case(floats([1]), floats([[1]]), 1).gives([[[1.0], [1.0]]]),
    ],
    fresh=lambda rng, size: models(rng, 2 + size // 6, 2 + size // 3, 1 + size // 2),
    edges=[
        Edge(
            "no steps",
            [Case(floats([1, 0]), floats(LEAKS), 0).gives([[[1.0, 0.0]]])],
            lambda rng, size: models(rng, 2, 2 + size // 3, 0),
        )
    ],
    tolerance=RATIO,
    hints=[
        "For one model, formula (3) is a row times a table. On which side of @ does the row go?",
        "On stacks, @ pairs table b of one side with table b of the other. So make each model's "
        "row into a table of one row, and loop over the steps only.",
        "Look up None in an index, and np.concatenate with an axis.",
        "(B, 1, V) @ (B, V, V) is (B, 1, V) again. Collect steps + 1 of those in a list, and join "
        "them along the axis of length 1.",
    ],
)


@forecast_symbols.mistake(
    "table-on-the-left",
    "You add up along each row of the table, so the results are no distributions. The current "
    "symbol chooses the row, so its probabilities go on the left of @.",
)
def _(now, tables, steps):
    return right.forecast_symbols(now, tables.swapaxes(1, 2), steps)


@forecast_symbols.mistake(
    "start-left-out", "You leave out step 0. Each model's first row is its row of now."
)
def _(now, tables, steps):
    return right.forecast_symbols(now, tables, steps)[:, 1:]


@forecast_symbols.mistake(
    "steps-first",
    "Your first axis runs over the steps and your second over the models. Join the steps along "
    "axis 1.",
)
def _(now, tables, steps):
    return right.forecast_symbols(now, tables, steps).swapaxes(0, 1)


@forecast_symbols.mistake(
    "always-from-the-start",
    "Every step starts again from now, so all the later rows are the same. Each step should "
    "start from the one before it.",
)
def _(now, tables, steps):
    return right.forecast_symbols(now, tables, 1)[:, [0] + [1] * steps]


@forecast_symbols.mistake(
    "reshaped-for-transposed",
    "The shape is right, but rows have gone to the wrong models: you collected them step by step "
    "and then reshaped. A reshape cannot swap two axes; join along axis 1.",
)
def _(now, tables, steps):
    forecast = right.forecast_symbols(now, tables, steps)
    return forecast.swapaxes(0, 1).reshape(forecast.shape)
