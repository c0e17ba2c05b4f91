"""Lesson 1: Counting

How to work: in each function, replace the `raise` line with your code. In a
terminal, then run `grade`; the web page checks by itself. Lines that start
with >>> show a call and what it returns.

A language model guesses what comes next in a text. This course starts with
one that you can work out on paper, and improves it a step at a time. By the
end you will have written a tokenizer, trained a GPT, and chatted with a real
model that runs on your own code. Each of those models is making that guess.

The simplest way to guess is to take some text you already have, called a
corpus, and count what came next there. Ours is 119 characters long, all on one
line:

    corpus = (
        "the cat sat on the mat. the dog sat on the log. the cat saw the "
        "dog. the dog saw the cat. a cat and a dog sat on a mat."
    )

The model reads one symbol at a time. For now a symbol is one character, and a
space or a full stop is as much a symbol as a letter is. (Large models read
pieces of words, and call their symbols tokens.) The different symbols of a
corpus make up its vocabulary. Ours has 15: the space occurs 30 times, "t" 17
times, "l" only once.

Those counts say what is common, but nothing about order. For that, count
bigrams: pairs of neighbours. Slide a window two symbols wide along the text,
one symbol at a time. The six symbols of "banana" give five pairs:

    ba  an  na  an  na

File each pair under its first symbol and you have a table. Each row of it
says what followed one symbol, and how often:

    {"b": {"a": 1}, "a": {"n": 2}, "n": {"a": 2}}

For a text x of T symbols, x[0] to x[T - 1], the count of the pair a, b is

    count(a, b) = sum(1 if x[t - 1] == a and x[t] == b else 0
                      for t in range(1, T))                             (1)

Predict: 15 symbols can make 15 * 15 = 225 different pairs. Our corpus is long
enough to show 118 of them. How many do you think it shows?

Answer: Only 31. A few pairs come again and again, and most never come. Such a
table is called sparse, and it is this unevenness that makes guessing possible.

Here are two rows of the table for our corpus:

    "t": {" ": 6, ".": 3, "h": 8}
    "h": {"e": 8}

After "t" three things can happen; after "h", only one. Nobody told the table
how to spell "the". It came out of the counting, and this table is all that
your first language model will know.

Summary
-------

- A language model guesses the next symbol, or token, of a text.
- It learns from a corpus, whose different symbols are its vocabulary.
- A bigram table counts what followed each symbol. It is sparse: most of the
  possible pairs never occur.

Read next
---------

- Claude Shannon, 1948, "A Mathematical Theory of Communication". Its first
  pages imitate English with tables like yours.
- Daniel Jurafsky and James Martin, 2009, "Speech and Language Processing".
  The chapter on n-grams is a companion to lessons 1 to 8.

Questions to think about:

1. The corpus has 119 symbols. What do all the counts in its bigram table add
   up to?
2. "t" occurs 17 times and its row adds up to 17. "." occurs 5 times, yet its
   row is {" ": 4}. Where did the fifth go?
"""

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty


def count_symbols(text: str) -> Row:
    """Return how many times each symbol occurs in `text`.

    Every character is a symbol, taken as it stands: "A" is not "a", and
    spaces, line breaks, punctuation and the letters of any script all count.
    The keys are the symbols that occur, in any order. An empty text gives {}.

    >>> count_symbols("banana")
    {'b': 1, 'a': 3, 'n': 2}
    """
    counts: Row = {}
    for symbol in text:
        counts[symbol] = counts.get(symbol, 0) + 1
    return counts


def vocabulary(text: str) -> list[str]:
    """Return a sorted list of the symbols in `text`, each of them once.

    Every character is a symbol, as in `count_symbols`. Sorted means by code
    point, which is how Python compares strings: " " before "Z" before "a".
    An empty text gives [].

    >>> vocabulary("banana")
    ['a', 'b', 'n']
    >>> vocabulary("a Zoo")
    [' ', 'Z', 'a', 'o']
    """
    return sorted(set(text))


def count_bigrams(text: str) -> Table:
    """Return a table in which table[a][b] is how often b came right after a.

    Every character is a symbol, as in `count_symbols`. Pairs overlap, so
    "aaa" holds "aa" twice. Add no mark for the start or the end of the text.

    The table holds only pairs that occur, with keys in any order. A symbol
    that nothing follows has no row, not even an empty one. So a text of fewer
    than two symbols gives {}.

    >>> count_bigrams("banana")
    {'b': {'a': 1}, 'a': {'n': 2}, 'n': {'a': 2}}
    >>> count_bigrams("aaab")
    {'a': {'a': 2, 'b': 1}}
    """
    table: Table = {}
    for first, second in zip(text, text[1:]):
        row = table.setdefault(first, {})
        row[second] = row.get(second, 0) + 1
    return table
