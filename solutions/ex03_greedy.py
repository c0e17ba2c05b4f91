"""Lesson 3: Greedy generation

A model that predicts one symbol can write a whole text. Start somewhere, ask
what comes next, write that down, and ask again about the symbol you have just
written. The model's output becomes its next input, and a model that writes in
this way is called autoregressive. GPT-2 writes with the same loop.

    +------+     +-------+  a row   +--------+
    | text |---->| model |--------->| choose |
    +------+     +-------+          +--------+
        ^                               |
        |        one more symbol        |
        +-------------------------------+
    Figure: each symbol that is chosen joins the text that is read next.

Each turn of the loop has to choose one symbol from a row, and a rule for that
is called decoding. Greedy generation takes the most likely symbol, every time.
After the symbol x[t] it writes an x[t + 1] for which

    P(x[t + 1] | x[t]) = max(P(b | x[t]) for b in vocabulary)           (1)

In the table of lesson 1, from "t":

    after "t" comes "h"    8 times out of 17
    after "h" comes "e"    8 times out of 8
    after "e" comes " "    8 times out of 8
    after " " comes "t"    7 times out of 30

That is "t" again. A bigram model sees only the last symbol, so it cannot know
that it has been here before. It makes the same four choices for ever:

    the the the the the the the the the the the the the the the

Every step was the best guess, and the text is nothing like the corpus. "cat"
is in the table too, but "c" is top of no row, so it is never written.

Predict: Give it some help and start at "c". The top of that row is "a", and
the top of the row for "a" is "t". Does it now write "cat" and then a space?

Answer: No, it writes "cathe the the ...". At "t" it has forgotten the "ca",
and does what it always does after "t".

The walk need not come back to where it began. Start at "s" and you get
"sathe the the ...": a lead-in, "sa", and then the same loop, or cycle. A walk
can also stop. If the corpus was "abc", nothing ever followed "c", so "c" has
no row and the model has no more to say.

Notice that the loop only continues a text. A large model that has learned from
documents alone, a base model, does the same: give it a question and it may add
more questions. To make an assistant of it takes more training (lesson 21).

Summary
-------

- Autoregressive generation feeds each chosen symbol back in as context.
- Greedy decoding always takes the argmax, so one start gives one text.
- With a bigram table that text stops or falls into a cycle. The best guess at
  every step need not make a good text.

Read next
---------

- Ari Holtzman and others, 2020, "The Curious Case of Neural Text
  Degeneration". GPT-2 also repeats itself when it seeks the likeliest text.
- Alec Radford and others, 2019, "Language Models are Unsupervised Multitask
  Learners". The GPT-2 paper shows how much merely continuing a text can do.

Questions to think about:

1. With 15 symbols in the vocabulary, how long can a greedy text get, at most,
   before some symbol appears in it for the second time?
2. Greedy generation always writes "t" after a space. How often does the corpus
   do something else there?
"""

from ex02_probabilities import most_likely

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty


def greedy_generate(table: Table, start: str, length: int) -> str:
    """Return a text that begins with `start` and grows by greedy choices.

    Each new symbol is the most likely one in the row of the symbol before it.
    A tie goes to the first symbol in sorted order, as in `most_likely`.

    `start` is one symbol and counts toward `length`, which is at least 1. The
    text is `length` symbols long unless it reaches a symbol that has no row.
    That symbol is kept and ends the text, even if it is `start`. Leave `table`
    unchanged.

    >>> greedy_generate({"a": {"a": 1, "b": 3}, "b": {"a": 2}}, "a", 5)
    'ababa'
    >>> greedy_generate({"a": {"b": 1}}, "a", 5)
    'ab'
    """
    text = start
    while len(text) < length and text[-1] in table:
        text += most_likely(table[text[-1]])
    return text


def greedy_cycle(table: Table, start: str) -> str:
    """Return one turn of the loop that greedy generation from `start` ends in.

    `start` is one symbol, and the choices are those of `greedy_generate`, ties
    included. The turn begins with the first symbol to be visited twice and
    stops just before its second visit: "the ", not "the t". Symbols that only
    lead into the loop are left out. A symbol that follows itself is a loop one
    symbol long.

    Return "" if the walk reaches a symbol that has no row, even if that is
    `start`. Leave `table` unchanged.

    >>> table = {"b": {"a": 1}, "a": {"n": 2}, "n": {"a": 2}}
    >>> greedy_cycle(table, "n")  # nanana...
    'na'
    >>> greedy_cycle(table, "b")  # banana...
    'an'
    >>> greedy_cycle({"a": {"b": 1}}, "a")
    ''
    """
    visited = ""
    symbol = start
    while symbol not in visited:
        if symbol not in table:
            return ""
        visited += symbol
        symbol = most_likely(table[symbol])
    return visited[visited.index(symbol) :]
