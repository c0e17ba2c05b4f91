"""Lesson 10: Logits and softmax

Lesson 9 showed that a table with a row for every context cannot be stored. A
neural model computes the row when it is needed. What it computes is one score
for each token, called a logit. A token is whatever the model reads as a unit
(a character, a word, a piece of a word), and its id is its place in the
vocabulary, counted from 0.

A logit can be any number, so logits are not yet probabilities. Softmax gets
there in two steps: exp makes each one positive, and dividing by the total
makes them add up to 1, as it did for the counts in lesson 2.

    logits          1       0
    exp             2.718   1       total 3.718
    probabilities   0.731   0.269

Only the differences between logits matter. Adding c to all of them multiplies
each exp and the total by exp(c), which cancels. That is useful, because a
float cannot hold exp(710), and exp(-746) comes out as 0. Subtract the largest
logit first: the largest exp is then 1, and the total is always safe to divide
by. A logit of -inf has an exp of 0, which is how a token is ruled out.

Losses need log probabilities. Taking the log after softmax comes too late for
a probability that has already become 0, so take it on paper first:

    log(exp(z) / total) = z - log(total)

Here too the largest logit is subtracted first, from z and from every logit
that goes into the total.

Where do logits come from? The smallest model has two matrices. The first
gives each of the V tokens a row of d numbers, its embedding. The second, the
unembedding, gives each token a column of d numbers. The logit of a next token
is the dot product of the current token's row with the next token's column.

    embeddings            unembedding    the  cat  sat  mat
    the    1   0                          -3    2    0    2
    cat    0   1                           0   -1    3   -2
    sat   -1   0
    mat   -1  -1

After "mat" the logit of "the" is (-1)(-3) + (-1)(0) = 3. The whole row is
[3, -1, -3, 0], and softmax gives "the" 0.934. These are the 2 * V * d numbers
of lesson 9, standing in for a table of V * V. GPT-2 begins and ends this way,
with many layers in between and one matrix doing both jobs.

From here on the numbers come in numpy arrays. Loops work on them, but numpy
can do a whole array at once. With x = np.array([[1.0, 2.0], [3.0, 5.0]]):

    x.shape                         (2, 2): the length of each axis
    x[1], x[:, 0]                   a row, [3, 5]; a column, [1, 3]
    x * 2, np.exp(x), np.log(x)     each number on its own
    x.sum(axis=-1)                  [3, 8]: along the last axis; max is alike
    x.sum(axis=-1, keepdims=True)   [[3], [8]]: that axis stays, with length 1
    x - np.array([[1], [3]])        [[0, 1], [0, 2]]: length 1 is stretched
    x[0] @ x                        [7, 12]: a dot product with each column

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
    """Return exp(logit) / (sum of exp(logit) over its row), for every logit.

    `logits` has one or more axes, none of them empty. A row runs along the
    last axis, and each row is a distribution of its own. The result has the
    shape of `logits`.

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
    has shape (V,). Its entry j is the dot product of row `token_id` of
    `embeddings` with column j of `unembedding`. Leave both arrays unchanged.

    >>> embeddings = np.array([[1.0, 0.0], [0.0, 1.0], [2.0, 1.0]])
    >>> unembedding = np.array([[1.0, 2.0, 3.0], [0.0, -1.0, 4.0]])
    >>> factored_logits(embeddings, unembedding, 2).tolist()
    [2.0, 3.0, 10.0]
    """
    embedding = embeddings[token_id]
    return embedding @ unembedding
