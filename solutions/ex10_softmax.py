"""Lesson 10: Logits and softmax

Lesson 9 showed that a table with a row for every context cannot be stored. A
neural model computes the row when it is needed. What it computes is one score
for each token, called a logit. A token is whatever the model reads as a unit
(a character, a word, a piece of a word), and its id is its place in the
vocabulary, counted from 0.

This lesson turns logits into probabilities, which is the last step of every
model from here on. It is also the first to use numpy. What you need of that is
below, and the optional lesson 0 has more, with exercises.

From scores to probabilities
----------------------------

A logit can be any number, so logits are not yet probabilities. Softmax gets
there in two steps: exp makes each one positive, and dividing by the total
makes them add up to 1, as it did for the counts in lesson 2. For a row z of V
logits:

    softmax(z)[i] = exp(z[i]) / sum(exp(z[j]) for j in range(V))      (1)

Here it is on two logits:

    logits          1       0
    exp             2.718   1       total 3.718
    probabilities   0.731   0.269

The highest logit gets the most but leaves some for the others: it is a soft
way to take the maximum. A logit of -inf (minus infinity, `-np.inf` in code)
has an exp of 0, which is how a token is ruled out.

Predict: What are the probabilities for the logits [1001, 1000]? And what does
a computer get if it follows (1) to the letter?

Answer: 0.731 and 0.269 again, since exp(1001) is e times exp(1000). But numpy
gets nan, "not a number": both exps overflow to inf, and inf / inf has no value.

Keeping exp in range
--------------------

Only the differences between logits matter. Taking the same number m off all of
them divides each exp and the total by exp(m), which cancels:

    softmax(z - m) = softmax(z)      (2)

That is useful, because a float cannot hold exp(710), and exp(-746) comes out
as 0. Let m be the row's largest logit. The largest exp is then 1, so nothing
overflows, and the total is at least 1 and safe to divide by. A computation
arranged to survive such extremes is called numerically stable.

Losses need log probabilities, and taking the log after softmax comes too late.
For [1000, 0] the second probability has already become 0, whose log is -inf,
where the right answer is -1000. So take the log on paper first. The log of a
quotient is a difference, and log undoes exp:

    log(softmax(z)[i]) = z[i] - log(sum(exp(z[j]) for j in range(V)))    (3)

This is log-softmax, and its last term is known as log-sum-exp. It still holds
exps, but by (2) you may use it on the shifted row instead.

Arrays and axes
---------------

A numpy array is a grid of numbers. Each direction of the grid is an axis, and
the array's shape lists the length of each. Loops work on arrays, but numpy can
do a whole array at once, and far faster. Try these in Python, after
`import numpy as np` and `x = np.array([[1, 2, 3], [4, 6, 8]])`:

    x.shape               (2, 3): 2 rows along axis 0, 3 columns along axis 1
    x[1, 2]               8: row 1, column 2
    x[1]                  [4, 6, 8]: a row
    x[:, 0]               [1, 4]: a column; the colon means "all"
    x * 2                 [[2, 4, 6], [8, 12, 16]]: each number on its own
    np.exp(x), np.log(x)  likewise, in the shape of x

`sum` and `max` are reductions: they run along the axis that you name and leave
one number in its place. Axis -1 is the last, however many there are.

    x.sum()                         24: everything
    x.sum(axis=0)                   [5, 8, 11]: one for each column
    x.sum(axis=-1)                  [6, 18]: one for each row, shape (2,)
    x.sum(axis=-1, keepdims=True)   [[6], [18]]: the same in shape (2, 1)

Arithmetic makes a new array, but `x -= 1` changes x itself. Inside a function,
that would change the caller's array. `np.zeros((2, 3))` makes an array of
zeros, and `x.mean()` works like `x.sum()`. A single number from an array is
shown as `np.float64(2.0)` or `np.int64(2)`. The checks take it for the plain
number, and `float` or `int` turns it into one.

Broadcasting
------------

To combine two arrays of different shapes, numpy lines the shapes up from the
right. An axis that has length 1, or is missing, is repeated to fit the other.
This is broadcasting, and it lets every row use a number of its own:

    shape (2, 3)        shape (2, 1)                shape (2, 3)
    +---------+         +---+                       +---------+
    | 1  2  3 |  minus  | 1 | --> 1  1  1   gives   | 0  1  2 |
    | 4  6  8 |         | 4 | --> 4  4  4           | 0  2  4 |
    +---------+         +---+                       +---------+
    Figure: the single column is repeated to fit, then subtracted.

Predict: With `y = np.array([[1, 1], [2, 6]])`, does `y / y.sum(axis=-1)` make
each row add up to 1?

Answer: No, and there is no error to warn you. The totals [2, 8] have shape
(2,), which lines up with the last axis, so the first column is divided by 2
and the second by 8. With `keepdims=True` their shape is (2, 1), and each row
is divided by its own total.

Where logits come from
----------------------

The smallest model has two matrices. The first, E, gives each of the V tokens a
row of d numbers, its embedding. The second, U, is the unembedding, and gives
each token a column of d numbers. After token t, the logit of token j is the
dot product of t's row with j's column: multiply them pair by pair, and add up.

    z[j] = sum(E[t, i] * U[i, j] for i in range(d))      (4)

Here V = 4 and d = 2:

    embeddings            unembedding    the  cat  sat  mat
    the    1   0                          -3    2    0    2
    cat    0   1                           0   -1    3   -2
    sat   -1   0
    mat   -1  -1

After "mat" the logit of "the" is (-1)(-3) + (-1)(0) = 3. The whole row is
[3, -1, -3, 0], and softmax gives "the" 0.934.

          +---+ d numbers +---+ V logits +---------+
    id -->| E |---------->| U |--------->| softmax |--> V probabilities
          +---+           +---+          +---------+
    Figure: from one token to a distribution over the next.

In numpy, `*` multiplies pair by pair and adds nothing up. The matrix product
`@` does both: it takes a dot product with each column of its right side. With
the x from above, `np.array([1, 10]) @ x` is [41, 62, 83].

E and U are the `2 * V * d` parameters of lesson 9, standing in for a table of
`V * V`. All tokens share U, so tokens with similar embeddings get similar
predictions. GPT-2 begins and ends this way, with many layers in between and
one matrix doing both jobs. Lesson 11 shows how good numbers are found.

Summary
-------

- A neural model computes a logit for each token, and softmax turns a row of
  logits into a distribution.
- Only differences between logits matter. Subtracting the largest makes softmax
  and log-softmax numerically stable.
- A reduction removes an axis. `keepdims=True` keeps it with length 1, so that
  broadcasting lines the result up with the rows.
- In the smallest model, a logit is the dot product of an embedding with a
  column of the unembedding.

Read next
---------

- Goodfellow, Bengio and Courville, 2016, "Deep Learning". Section 4.1 is on
  overflow and underflow, with softmax as its example.
- Harris and others, 2020, "Array programming with NumPy". It draws indexing,
  broadcasting and reductions in one figure.

Questions to think about:

1. Which gives the first token more probability: the logits [1, 0], the logits
   [101, 100], or the logits [2, 0]?
2. Suppose "dog" is added with nearly the same embedding as "cat". What does
   the model expect after "dog"? Could a table of counts do that?
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def softmax(logits: Array) -> Array:
    """Return the probability that each logit stands for.

    `logits` has one or more axes, none of them empty. A row runs along the
    last axis, and each row is a distribution of its own: its probabilities add
    up to 1, and are in proportion to exp(logit). The result has the shape of
    `logits`.

    A finite logit lies between -1e6 and 1e6, far beyond what exp can take, and
    one row may lie far from another. A logit of -inf gets probability 0.0;
    every row holds at least one finite logit. Leave `logits` unchanged.

    >>> softmax(np.array([1.0, 0.0])).round(3).tolist()
    [0.731, 0.269]
    >>> softmax(np.array([[1000.0, 1000.0], [-np.inf, 3.0]])).round(3).tolist()
    [[0.5, 0.5], [0.0, 1.0]]
    """
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def log_softmax(logits: Array) -> Array:
    """Return the natural log of each probability that softmax stands for.

    `logits` is as for `softmax`, and the result has its shape. A finite logit
    gets a finite result, even where its probability is too small for a float.
    A logit of -inf gets -inf. Leave `logits` unchanged.

    >>> log_softmax(np.array([1.0, 0.0])).round(3).tolist()
    [-0.313, -1.313]
    >>> log_softmax(np.array([1000.0, 0.0, -np.inf])).round(3).tolist()
    [0.0, -1000.0, -inf]
    """
    shifted = logits - logits.max(axis=-1, keepdims=True)
    log_totals = np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return shifted - log_totals


def factored_logits(embeddings: Array, unembedding: Array, token_id: int) -> Array:
    """Return the logit of each token that could follow the token `token_id`.

    `embeddings` has shape (V, d) and `unembedding` has shape (d, V), for any
    V and d of at least 1; both are finite, and 0 <= token_id < V. The result
    has shape (V,). Its entry j is the logit of token j in the lesson's model of
    two matrices, formula (4), where a token has a row of `embeddings` and a
    column of `unembedding`. Leave both arrays unchanged.

    >>> embeddings = np.array([[1.0, 0.0], [0.0, 1.0], [2.0, 1.0]])
    >>> unembedding = np.array([[1.0, 2.0, 3.0], [0.0, -1.0, 4.0]])
    >>> factored_logits(embeddings, unembedding, 2).tolist()
    [2.0, 3.0, 10.0]
    """
    embedding = embeddings[token_id]
    return embedding @ unembedding
