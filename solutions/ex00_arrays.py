"""Lesson 0: Arrays

If you are new to the course, start at lesson 1 and come here before lesson 10.
Lessons 1 to 9 need only plain Python. From lesson 10 on the numbers come in
numpy arrays, and this lesson teaches the numpy that those lessons use. You can
skip it if you know numpy. It counts towards a mark only if your instructor
chooses it.

A language model does the same arithmetic on millions of numbers. A Python loop
spends most of its time on being a loop. With an array you say once what to do,
and compiled code does it to every number. This is called vectorising. A right
answer with loops passes here, so write one first if that helps. Then find the
answer without them; only the last exercise needs a loop.

Each section ends with an exercise. Keep Python open beside you, start with
`import numpy as np`, and try every line.

Shapes and axes
---------------

An array is a block of numbers of one type. Each direction in which it extends
is an axis, and its shape is a tuple with the length of each axis. This `x`
serves all through the lesson:

    x = np.array([[1.0, 2.0, 6.0], [4.0, 8.0, 3.0]])

Its shape is (2, 3): two rows of three. Axes are numbered from 0, or backwards
from -1, like the items of a list. Three axes make a stack of tables: shape
(5, 2, 3) is five tables like `x`. An axis that holds separate examples, to be
treated all alike, is called a batch.

    x.shape, x.ndim, len(x)   (2, 3), 2 axes, 2 rows
    x[1, 2]                   3: row 1, column 2
    x[1]                      [4, 8, 3]: a row, of shape (3,)
    x[:, 0]                   [1, 4]: a column; a lone : takes all
    x[:, 1:]                  [[2, 6], [8, 3]]: slices, as for lists
    x[..., 0]                 [1, 4]: ... stands for all other axes
    x.tolist()                the same numbers in Python's lists
    np.zeros((2, 3))          an array of 0.0; np.ones is alike
    np.zeros_like(x)          zeros in the shape of x
    np.arange(3)              [0, 1, 2]

Arithmetic is elementwise: `x * 2` doubles each number, and `x * x` multiplies
the numbers that stand in the same place. `np.abs`, `np.sqrt`, `np.exp`,
`np.log` and `np.tanh` work on each number too, unlike the functions of `math`.

A reduction, such as `sum`, `mean`, `max` or `min`, turns many numbers into
one. `x.sum()` is 24, the total of everything. Name an axis, and it runs along
that axis only. The axis that you name is the one that disappears.

               axis 1, or -1
             --------------->
           | +----+----+----+       +----+
           | |  1 |  2 |  6 |------>|  9 |
    axis 0 | +----+----+----+       +----+  x.sum(axis=1), shape (2,)
           | |  4 |  8 |  3 |------>| 15 |
           v +----+----+----+       +----+
                |    |    |
                v    v    v
             +----+----+----+
             |  5 | 10 |  9 |  x.sum(axis=0), shape (3,)
             +----+----+----+
    Figure: a reduction removes the axis that it runs along.

Now write `biggest_jumps`. When you are stuck, here or in any later lesson,
print the shape of every array: most bugs show there.

Broadcasting
------------

You can add or multiply arrays of different shapes. numpy writes the two shapes
one under the other, lined up at the right, and gives the shorter one axes of
length 1 in front. Then it repeats each axis of length 1 until it matches the
other. This is called broadcasting. If two lengths differ and neither is 1, it
raises an error.

    (2, 3) with (3,)      (2, 3): the same row meets every row
    (2, 3) with (2, 1)    (2, 3): the same column meets every column
    (2, 1) with (3,)      (2, 3): both are repeated, as drawn below
    (2, 3) with (2,)      an error: 3 stands over 2

Indexing with `None`, also spelt `np.newaxis`, adds an axis of length 1. If `v`
has shape (2,), then `v[:, None]` is a column, of shape (2, 1), and `v[None]`
is a table of one row, (1, 2).

    +----+               +---+---+---+           +----+----+----+
    | 10 | --> -->       | 1 | 2 | 3 |           | 11 | 12 | 13 |
    +----+         plus  +---+---+---+   gives   +----+----+----+
    | 20 | --> -->         |   |   |             | 21 | 22 | 23 |
    +----+                 v   v   v             +----+----+----+
    (2, 1)                   (3,)                     (2, 3)
    Figure: a column is repeated across, and a row is repeated down.

Predict: `s` is `np.array([[1.0, 2.0], [3.0, 5.0]])`. You want to take each
row's smallest number from that row. What does `s - s.min(axis=1)` give?

Answer: [[0, -1], [2, 2]], with no error. The minima [1, 3] have shape (2,), so
they are taken for a row, and 3 is subtracted from the second column. You
wanted [[0, 1], [0, 2]]. Square arrays hide this bug, so try your code on
arrays whose axes all differ in length.

The cure is `keepdims=True`, which leaves the reduced axis in place with length
1: `x.sum(axis=1, keepdims=True)` is [[9], [15]], of shape (2, 1), and lines up
with the rows that it came from. You can also reduce several axes at once, as
in `axis=(0, 1)`.

Lesson 1's table of counts fits in an array, with a row for each context and a
column for each next symbol. What would it hold if the context made no
difference? Every row would share out its total in the same proportions, those
of the column totals:

    chance[i, j] = row_total[i] * column_total[j] / total      (1)

What a model can learn from the context is how the real counts differ from
these. Now write `chance_counts`.

Masks
-----

A comparison is elementwise too, and it broadcasts. It gives a mask, an array
of True and False. Combine masks with `&`, `|` and `~`, not with `and`, `or`
and `not`, and put each comparison in brackets. With
`v = np.array([5.0, 2.0, 7.0, 2.0])`:

    v > 4                      [True, False, True, False]
    (v > 4) & (v < 6)          [True, False, False, False]
    v[v > 4]                   [5, 7]: only the numbers under a True
    np.where(v > 4, v, 0)      [5, 0, 7, 0]: an if-else for each place
    np.maximum(v, 4)           [5, 4, 7, 4]: the larger, in each place
    np.count_nonzero(v > 4)    2: how many are True
    np.flatnonzero(v > 4)      [0, 2]: where they are
    np.isin(v, [2, 7])         [False, True, True, True]

Two special floats matter. `np.inf` is larger than every number, so `-np.inf`
never wins a `max`; later lessons rule things out with it. `np.nan`, "not a
number", is what an array gives for 0 / 0 or 0 * inf, and any sum or product
with it is nan again. Note that `np.where` computes both of its choices in
full before it picks.

Texts differ in length, but an array's rows cannot. So the short rows of a
batch are filled up with padding, and a mask keeps that out of the result. Now
write `padded_means`.

Indexing by arrays, views and copies
------------------------------------

An index can be a list or an array of integers. One such index picks whole
rows, in any order and as often as you like; that is how a model looks up its
tokens. Two are read in pairs, as by `zip`, and each pair picks one number. So
`a[np.arange(B), targets]` takes one number from each of B rows.

    x[[1, 1, 0]]          x[[0, 1], [2, 0]]
    +---+---+---+         +---+---+---+
    | 4 | 8 | 3 | row 1   |   |   | 6 | row 0, column 2
    +---+---+---+         +---+---+---+
    | 4 | 8 | 3 | row 1   | 4 |   |   | row 1, column 0
    +---+---+---+         +---+---+---+
    | 1 | 2 | 6 | row 0   gives [6, 4]
    +---+---+---+
    Figure: one list picks rows, and two lists pick single numbers.

You can assign to whatever you can pick: `x[[0, 1], [2, 0]] = 0` changes those
two numbers in place, inside the array that you have.

Predict: After `row = x[0]` and `row -= 1`, what is `x[0, 0]`?

Answer: 0, no longer 1. A row or a slice of an array is a view: another way to
look at the same numbers. Even `x[:]` is one, although for a list it is a copy.
`row = row - 1` would have made a new array and left `x` alone.

Arithmetic makes a new array, and so does picking by a mask or by an array.
Slices and transposes are views, and a reshape usually is. `y = x` is only a
second name. Before you assign into an array that you were given, or use `-=`
on it, take your own with `x.copy()`. If you tried those lines, make `x` afresh
before you go on. Now write `winning_margins`.

Sorting and running totals
--------------------------

Often you need to know where the numbers are, more than what they are. The
functions that start with `arg` return places. With the same `v`, [5, 2, 7, 2]:

    v.argmax()                      2: the place of the first largest
    np.sort(v)                      [2, 2, 5, 7], in a new array
    np.argsort(v, kind="stable")    [1, 3, 0, 2]: places, smallest first
    v[[1, 3, 0, 2]]                 [2, 2, 5, 7]: picking by them sorts
    v[::-1]                         [2, 7, 2, 5]: backwards
    np.cumsum(v)                    [5, 7, 14, 16]: the running total

A stable sort keeps equal numbers in the order that they had. Python's `sorted`
is always stable. `np.argsort` is so only if you ask; otherwise a tie may fall
either way, and differently on another computer. Picking by an array of places
takes numbers into sorted order, and assigning to the same places takes them
back. Now write `waiting_times`.

Adding at places that repeat
----------------------------

With `tally = np.zeros(3)`, you might expect `tally[[0, 2, 0]] += 1` to give
[2, 0, 1]. It gives [1, 0, 1]: numpy reads three zeros, adds 1 to each, and
writes them back, so place 0 is set to 1 twice. `np.add.at(tally, [0, 2, 0], 1)`
does each addition in turn, and gives [2, 0, 1]. For a table, its second
argument is a tuple of two arrays, rows and columns, which are read in pairs.

From lesson 10 on a symbol is known by its id, its place in the vocabulary, so
a text is an array of integers. Now write `bigram_grid`.

Reshape against transpose
-------------------------

Read an array like a page, with the last axis changing fastest: `x.ravel()` is
[1, 2, 6, 4, 8, 3]. `reshape` keeps that reading order and only breaks the
lines elsewhere. So it can split one axis in two, or merge neighbouring axes.
One length may be -1, which means "whatever fits". A transpose swaps axes: rows
become columns, and the reading order changes.

          x            x.reshape(3, 2)        x.T
    +---+---+---+         +---+---+        +---+---+
    | 1 | 2 | 6 |         | 1 | 2 |        | 1 | 4 |
    +---+---+---+         +---+---+        +---+---+
    | 4 | 8 | 3 |         | 6 | 4 |        | 2 | 8 |
    +---+---+---+         +---+---+        +---+---+
                          | 8 | 3 |        | 6 | 3 |
                          +---+---+        +---+---+
    Figure: the same shape, with the numbers in different places.

`.T` reverses all the axes, which is seldom what you want for a stack. If `a`
has shape (5, 2, 3), then `a.swapaxes(1, 2)` has shape (5, 3, 2), and
`a.transpose(2, 0, 1)`, which lists the old axes in their new order, has shape
(3, 5, 2). To regroup an array, give each axis a name on paper, split the axes
that stand for two things, move them, and merge. Now write `cut_tiles`.

Matrix products, and joining arrays
-----------------------------------

The dot product of two rows of numbers multiplies them in pairs and adds up:
for [1, 2, 6] and [1, 0, 2] it is 1 + 0 + 12 = 13. A table is also called a
matrix, and the matrix product `a @ b` holds the dot product of every row of
`a` with every column of `b`. A model spends most of its time here.

    (a @ b)[i, j] = sum(a[i, k] * b[k, j] for k in range(K))      (2)

The two lengths that meet must be equal, and they disappear. With more axes,
`@` multiplies the tables in the last two, and broadcasts over the others.

    (N, K) @ (K, M)          (N, M); x @ x.T is [[41, 38], [38, 89]]
    (K,) @ (K, M)            (M,): one row times a table
    (B, N, K) @ (K, M)       (B, N, M): the same table for all B
    (B, N, K) @ (B, K, M)    (B, N, M): each with a table of its own

`np.vecdot(x, x)` is [41, 89], the dot product of each row with its partner
only. `np.eye(3)` is the identity matrix, with 1 on its diagonal and 0
elsewhere, so `x @ np.eye(3)` is `x` again.

Arrays do not grow as lists do. Collect the parts in a list, and join them:

    np.concatenate([x, x], axis=0)   shape (4, 3): an axis gets longer
    np.concatenate([x, x], axis=1)   shape (2, 6)
    np.stack([x, x], axis=0)         shape (2, 2, 3): a new axis
    np.split(x, 3, axis=1)           a list of 3 arrays of shape (2, 1)
    np.repeat(x, 2, axis=0)          shape (4, 3): rows 0, 0, 1, 1

Say `table[i, j]` is the probability that symbol j follows symbol i, and
`now[i]` is the probability that the current symbol is i. The next symbol can
become j by way of any i, so you add up all those ways:

    later[j] = sum(now[i] * table[i, j] for i in range(V))      (3)

Compare that with (2), and write `forecast_symbols`.

The type of the numbers
-----------------------

`x.dtype` is the type of an array's numbers. Python's floats become float64,
with 8 bytes and about 16 digits each. Real models use float32, with 4 bytes
and about 7 digits, since half the memory is read in about half the time.
`x.astype(np.float32)` converts. Whole numbers make an array of integers, which
you need for an index, and which cuts 0.9 down to 0 if you assign it there.

A float32 array stays float32 when it meets a Python number, as in `a / 2` or
`a / math.sqrt(2)`. It becomes float64 when it meets numpy's float64, as in
`a / np.sqrt(2)` or `a + np.zeros(3)`, or an array of numpy's usual integers.
`np.zeros_like(a)` and `np.zeros(3, dtype=a.dtype)` keep the type. This never
costs points, but it can halve the speed of your GPT-2.

Summary
-------

- An array has a shape and a dtype. A reduction removes the axis that you name,
  unless you pass `keepdims=True`.
- Broadcasting lines shapes up at the right and repeats axes of length 1.
- Masks and arrays of integers (boolean and fancy indexing) replace `if` and
  loops. A slice is a view, so copy before you change what you were given.
- A reshape keeps the reading order and a transpose changes it.
- `@` is the matrix product of the last two axes; any others are a batch.

Read next
---------

- Harris and others, 2020, "Array programming with NumPy". A short paper whose
  first figure draws most of this lesson.
- VanderPlas, 2016, "Python Data Science Handbook", chapter 2. The same ground
  at a slower pace, with many examples.

Questions to think about:

1. `a` has shape (4, 1) and `b` has shape (4,). What shape has `a - b`, and why
   is that more dangerous than an error?
2. `x.reshape(3, 2)` and `x.T` have the same shape. If each row of `x` belongs
   to one text, which of them has a column for each text?
3. Why does multiplying by a mask not always remove the padding?
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Integers = NDArray[np.int_]


def biggest_jumps(readings: Array) -> Array:
    """Return the size of the biggest change between neighbours in each row.

    `readings` is finite and has two or more axes, none of them empty. A row
    runs along the last axis and holds at least two numbers. A fall counts as
    much as a rise, so no result is negative. The result has the shape of
    `readings` without its last axis. Leave `readings` unchanged.

    >>> biggest_jumps(np.array([[1.0, 2.0, 6.0], [4.0, 8.0, 3.0]])).tolist()
    [4.0, 5.0]
    """
    changes = readings[..., 1:] - readings[..., :-1]
    jumps: Array = np.abs(changes).max(axis=-1)
    return jumps


def chance_counts(counts: Array) -> Array:
    """Return the counts to expect if the context made no difference.

    `counts` is a table of shape (R, C), or a stack of such tables of shape
    (B, R, C). No count is negative, and each table's total is above 0. The
    result has the shape of `counts`. Each table in it has the same row totals
    and column totals as the one it came from, and its rows are all in the same
    proportions: this is formula (1). Leave `counts` unchanged.

    >>> chance_counts(np.array([[2.0, 0.0, 0.0], [2.0, 2.0, 2.0]])).tolist()
    [[1.0, 0.5, 0.5], [3.0, 1.5, 1.5]]
    """
    row_totals = counts.sum(axis=-1, keepdims=True)
    column_totals = counts.sum(axis=-2, keepdims=True)
    totals = counts.sum(axis=(-2, -1), keepdims=True)
    chance: Array = row_totals * column_totals / totals
    return chance


def padded_means(values: Array, lengths: Integers) -> Array:
    """Return the mean of each row, leaving out its padding.

    `values` has shape (B, T), with B and T at least 1, and `lengths` has shape
    (B,), with 0 <= lengths[b] <= T. The first lengths[b] numbers of row b are
    real and finite. The rest is padding, which may be anything, even inf or
    nan. The result has shape (B,), and holds 0.0 for a row of length 0. Leave
    both arrays unchanged.

    >>> values = np.array([[1.0, 2.0, 6.0], [4.0, 8.0, np.nan]])
    >>> padded_means(values, np.array([1, 2])).tolist()
    [1.0, 6.0]
    """
    is_real = np.arange(values.shape[1]) < lengths[:, None]
    totals = np.where(is_real, values, 0).sum(axis=1)
    means: Array = totals / np.maximum(lengths, 1).astype(values.dtype)
    return means


def winning_margins(scores: Array, picks: Integers) -> Array:
    """Return how far each row's picked score lies above the best of its others.

    `scores` is finite and has shape (B, V), with B >= 1 and V >= 2. `picks`
    has shape (B,) and names a column for each row: 0 <= picks[b] < V. The
    result has shape (B,). A margin is negative if another column of the row
    beats the pick, and 0.0 if the best of them ties with it. Leave both arrays
    unchanged.

    >>> scores = np.array([[1.0, 2.0, 6.0], [4.0, 8.0, 3.0]])
    >>> winning_margins(scores, np.array([2, 0])).tolist()
    [4.0, -4.0]
    """
    rows = np.arange(len(scores))
    others = scores.copy()
    others[rows, picks] = -np.inf
    margins: Array = scores[rows, picks] - others.max(axis=1)
    return margins


def waiting_times(durations: Array) -> Array:
    """Return how long each job waits for its turn, if the shortest go first.

    `durations` has shape (N,), with N >= 1, and says how long each job takes:
    between 0.1 and 1000. The jobs run one at a time, with no gaps, from time 0.
    Of two that are equally long, the one earlier in `durations` goes first.
    The result has shape (N,), and its entry i is the time at which job i
    starts. Leave `durations` unchanged.

    >>> waiting_times(np.array([5.0, 2.0, 7.0, 2.0])).tolist()
    [4.0, 0.0, 9.0, 2.0]
    """
    order = np.argsort(durations, kind="stable")
    queue = durations[order]
    starts = np.zeros_like(durations)
    starts[order] = np.cumsum(queue) - queue
    return starts


def bigram_grid(texts: Integers, vocab_size: int) -> Integers:
    """Return lesson 1's table of counts as an array, for a batch of texts.

    `texts` has shape (B, T), with B and T at least 1. Each row is a text of
    its own, made of ids from 0 to vocab_size - 1. The result has shape
    (vocab_size, vocab_size). Its entry [i, j] is how often id j comes right
    after id i within a text, over all the texts. The counts may be integers or
    floats. Leave `texts` unchanged.

    >>> bigram_grid(np.array([[0, 1, 1], [0, 1, 0]]), 2).astype(int).tolist()
    [[0, 2], [1, 1]]
    """
    grid = np.zeros((vocab_size, vocab_size), dtype=int)
    np.add.at(grid, (texts[:, :-1], texts[:, 1:]), 1)
    return grid


def cut_tiles(picture: Array, side: int) -> Array:
    """Return the picture cut into square tiles of `side` by `side` numbers.

    `picture` is finite and has shape (H, W). `side` is at least 1, and H and W
    are multiples of it, above 0. The result is a stack of shape
    (number of tiles, side, side). The tiles come in reading order, the top row
    of tiles first and from left to right, and none is turned or mirrored.
    Leave `picture` unchanged; the result may be a view of it.

    >>> picture = np.array([[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]])
    >>> cut_tiles(picture, 2).tolist()
    [[[1.0, 2.0], [5.0, 6.0]], [[3.0, 4.0], [7.0, 8.0]]]
    """
    height, width = picture.shape
    split = picture.reshape(height // side, side, width // side, side)
    return split.swapaxes(1, 2).reshape(-1, side, side)


def forecast_symbols(now: Array, tables: Array, steps: int) -> Array:
    """Return what B bigram models expect 0, 1, ..., `steps` symbols ahead.

    `tables` has shape (B, V, V), with B and V at least 1: tables[b, i, j] is
    model b's probability that symbol j follows symbol i. `now` has shape
    (B, V): row b is model b's distribution of the current symbol. `steps` is
    at least 0. The result has shape (B, steps + 1, V). Its row [b, 0] is
    now[b], and each further row follows from the one before by formula (3),
    with model b's table. Leave both arrays unchanged.

    >>> tables = np.array([[[0.5, 0.5], [0.0, 1.0]]])
    >>> forecast_symbols(np.array([[1.0, 0.0]]), tables, 2).tolist()
    [[[1.0, 0.0], [0.5, 0.5], [0.25, 0.75]]]
    """
    rows = [now[:, None, :]]
    for _ in range(steps):
        rows.append(rows[-1] @ tables)
    return np.concatenate(rows, axis=1)
