"""Lesson 9: How big the table gets

A longer context helped in lesson 7, so why not use 64 symbols of it? Count the
cells that the table would need. With V symbols in the vocabulary there are V
contexts of length 1, V * V of length 2, and V**n of length n. Each context has
a row, and each row has a cell for each of the V symbols that could come next:

    cells = V**n * V = V**(n + 1)                                       (1)

With the two symbols "a" and "b" and n = 2, the rows are "aa", "ab", "ba" and
"bb": 4 rows of 2 cells, so 8. Every further symbol of context multiplies the
size by V. Here are 26 letters and a space, beside a vocabulary of 100,000
words or pieces of words, as large models have:

    n     V = 27          V = 100,000
    1     729             10000000000
    2     19683           1.00 x 10^15
    4     14348907        1.00 x 10^25
    8     7.62 x 10^12    1.00 x 10^45
    16    2.15 x 10^24    1.00 x 10^85
    64    1.09 x 10^93    1.00 x 10^325

The observable universe has about 10^80 atoms. Your dicts get by because they
store only the cells that were seen, but that does not fill the others. A text
adds one count per step, so nearly every long context is one that it never
showed, and a row learns nothing from the rows of similar contexts. This is the
curse of dimensionality.

Predict: You have just enough text to fill the table for V = 27 and n = 4. Then
you get 1,000 times as much. How long a context can you fill now?

Answer: 6 symbols. Two more cost 27 * 27 = 729 times the text, and a third would
cost 19,683 times.

Computing a row
---------------

The way out is to compute a row instead of storing it. Give each symbol a short
list of d numbers, its embedding; d is called the dimension. The embeddings
form a matrix of V rows and d columns. A second matrix, of d rows and V
columns, turns an embedding into a score for each next symbol. The numbers in
the two matrices are the model's parameters.

               +------------+             +------------+
    symbol --->| embeddings |------------>|   output   |---> V scores
               |   V by d   |  d numbers  |   d by V   |
               +------------+             +------------+
    Figure: a row of scores is computed from two thin matrices.

For V = 50,000 and d = 256 there are 25,600,000 parameters, in place of the
bigram table's 2,500,000,000 cells. This is called a low-rank factorization of
the table. Lesson 10 turns such scores into probabilities.

Writing huge numbers
--------------------

Work in Python's int throughout, which is exact at any size. A float keeps only
about 16 digits and ends near 10^308.

That is why `compact` is here. The last size in the table has 326 digits, too
many to read, and Python's format `.2e` fails on it, since it goes by way of a
float. `compact` writes such sizes in one fixed form, in which the checks
hold published figures, so that yours can be compared digit for digit. They
are cut off and not rounded. Follow it for V = 27 and n = 8:

    the digits        7625597484987    13 of them, so it is shortened
    the first three   7, 6, 2          the 5 after them is dropped
    the power         12               so many digits follow the first
    the result        7.62 x 10^12

Summary
-------

- A full table grows exponentially with its context, and no corpus can fill it.
  This is the curse of dimensionality.
- An embedding stands for a symbol with a short list of numbers.
- A model that computes its rows from shared parameters is far smaller, and
  can carry what it learns over to similar symbols.

Read next
---------

- Yoshua Bengio and others, 2003, "A Neural Probabilistic Language Model".
  Answers the curse with embeddings, as you will in lesson 15.
- Tomas Mikolov and others, 2013, "Efficient Estimation of Word Representations
  in Vector Space". What the embeddings of words turn out to hold.

Questions to think about:

1. A corpus has 10^12 symbols, with V = 27. At most what share of the cells can
   it fill at n = 16?
2. The two matrices hold about a hundredth as many numbers as the bigram table.
   What has been given up, and why might that help?
"""


def table_cells(vocab_size: int, context_length: int) -> int:
    """Return the number of cells in a full table, seen or not.

    The table has a row for every possible context of `context_length` symbols,
    and each row has a cell for every symbol. `vocab_size` is at least 1.
    `context_length` may be 0: then there is one row, for the empty context.
    Return an exact int, which may be hundreds of digits long.

    >>> table_cells(2, 2)
    8
    >>> table_cells(27, 0)
    27
    """
    raise NotImplementedError


def compact(number: int) -> str:
    """Return a short text for `number`, an int with 0 <= number < 10**4000.

    A number of up to 12 digits is written as it is, with no separators.

    A longer one is written as its first digit, a point, its next two digits
    (even if they are zeros), " x 10^" with the letter x, and the power of ten
    that the first digit stands for, with no sign or padding. The remaining
    digits are cut off, never rounded.

    >>> compact(999_999_999_999)
    '999999999999'
    >>> compact(7_625_597_484_987)
    '7.62 x 10^12'
    >>> compact(10**325)
    '1.00 x 10^325'
    """
    raise NotImplementedError


def factored_parameters(vocab_size: int, dimension: int) -> int:
    """Return how many numbers an embedding matrix and an output matrix hold.

    The embedding matrix has `vocab_size` rows and `dimension` columns. The
    output matrix is a separate one, with `dimension` rows and `vocab_size`
    columns. Count both and nothing else. Each argument is at least 1, and
    either may be the larger. Return an exact int, however large.

    >>> factored_parameters(10, 3)
    60
    """
    raise NotImplementedError
