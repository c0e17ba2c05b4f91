"""Lesson 4: Sampling

Greedy generation wrote "the the the" because it used only the top of each
row. Sampling uses all of it: a symbol with probability 3/17 is chosen about 3
times in 17.

Lay the counts of a row end to end, in sorted order, like stretches of a ruler.
The row for "t" makes a ruler 17 long:

    symbol    count    running count    its stretch
    " "       6        6                0 up to 6
    "."       3        9                6 up to 9
    "h"       8        17               9 up to 17

Now draw a number u, spread evenly from 0 up to 1, and see where u * 17 lands.
For u = 0.4 that is 6.8, in the stretch of ".". The longer a stretch, the more
often it is hit. Each stretch includes its start but not its end, so exactly 6
would belong to "." as well. In general, u picks the symbol b for which

    running[b] - count[b] <= u * total < running[b]                     (1)

This is called inverse transform sampling.

Where the draws come from
-------------------------

A computer fakes chance with arithmetic. It keeps a number, the state, and
steps it by multiplying, adding and taking a remainder: a linear congruential
generator. With "times 5, plus 3, remainder by 16", a state of 1 goes on

    8, 11, 10, 5, 12, 15, 14, 9, ...

and dividing by 16 makes draws of these. The first state comes from a seed, so
the same seed gives the same draws, and the same text.

Predict: Could you toss a coin with these states, taking even for heads and odd
for tails?

Answer: No: they go even, odd, even, odd for ever. The bottom bits of such a
state are the least random, so a good generator hands out only the top ones.

Why build a generator, when Python has `random`? Because "it looks random" is
no test of a sampler. `uniform_draws` is Java's java.util.Random, whose recipe
is published and fits in a few lines. With it your draws match published values
to the last digit, so a text that differs from ours is a bug and not bad luck.

Its state has 48 bits, but a float has room for 53. So a draw takes two steps,
keeps the top of each state, and writes the two parts side by side. In decimal,
the top two digits of 7309 are 7309 // 100 = 73. To write 41 beside them, take
73 * 100 + 41 = 7341, and dividing by 10**4 makes the draw 0.7341. Bits work
the same way, with powers of 2 for powers of 10. Here is seed 1:

                   state              what is kept
    at the start   25214903916
    one step on    205723924636679    top 26 bits: first = 49048405
    two steps on   28280696119558     top 27 bits: second = 13485286

    u = (first * 2**27 + second) / 2**53                                (2)

That makes 0.7309, and the next draw steps on from the last state in the table.

What it writes
--------------

Starting at "t", with the table of lesson 1, the seeds 1, 2 and 3 write:

    the dog. the dog. ca sa on mat sa cathe cand on san mat. sat
    the the athe t lon mathe t sandon a t og a at. the t. cat ca
    the t sa the the og log the caw ca sa mat. don the a og sa c

Yours will match to the character. The model is the same one that wrote "the
the the". Only the way of choosing has changed, which is also why a chatbot can
give two different replies to one question. Lesson 12 adds settings that lie
between greedy generation and this: temperature, and nucleus sampling (top-p).
Once this lesson is solved, `grade demo 4 --temperature 0.5` gives a preview.

Summary
-------

- Sampling chooses each symbol as often as its probability says.
- Inverse transform sampling does that with one uniform draw and the running,
  or cumulative, counts of a row.
- A pseudorandom generator makes its draws from a seed, so a run can be
  repeated exactly.

Read next
---------

- Donald Knuth, 1997, "The Art of Computer Programming", volume 2. Chapter 3
  is on generators like this one, and on how to test them.
- Luc Devroye, 1986, "Non-Uniform Random Variate Generation". How to turn
  uniform draws into samples of any distribution.

Questions to think about:

1. "cathe" is not in the corpus. How can the model write it? Could it ever
   write "ta"?
2. After "t", what share of all draws picks a symbol that greedy generation
   would not have picked?
"""

Row = dict[str, int]  # symbol -> count of at least 1; keys in any order
Table = dict[str, Row]  # symbol -> what followed it; no row is empty

MULTIPLIER = 0x5DEECE66D  # 25214903917, written in base 16
INCREMENT = 11
MODULUS = 2**48


def uniform_draws(seed: int, count: int) -> list[float]:
    """Return the first `count` draws from `seed`, each with 0 <= u < 1.

    The state starts as (seed ^ MULTIPLIER) % MODULUS, where ^ is Python's
    exclusive or, not a power. One step replaces the state with
    (state * MULTIPLIER + INCREMENT) % MODULUS. Each draw takes two steps:

    1. Step, and let `first` be the top 26 of the new state's 48 bits.
    2. Step again, and let `second` be the top 27 of its 48 bits.
    3. The draw is (first * 2**27 + second) / 2**53, not rounded.

    The top k of 48 bits are the whole number state // 2**(48 - k). The next
    draw goes on from the state that this one left. `seed` is any integer that
    fits in 64 bits; the same formula holds for a negative one. `count` may be
    0, which gives [].

    To check your steps: with seed 1 the state starts as 25214903916, and the
    first draw has first = 49048405 and second = 13485286.

    >>> [round(u, 4) for u in uniform_draws(1, 3)]
    [0.7309, 0.4101, 0.2077]
    """
    state = (seed ^ MULTIPLIER) % MODULUS
    draws = []
    for _ in range(count):
        state = (state * MULTIPLIER + INCREMENT) % MODULUS
        first = state // 2 ** (48 - 26)
        state = (state * MULTIPLIER + INCREMENT) % MODULUS
        second = state // 2 ** (48 - 27)
        draws.append((first * 2**27 + second) / 2**53)
    return draws


def pick(row: Row, u: float) -> str:
    """Return the symbol that the draw `u` lands on, for 0 <= u < 1.

    The symbols share a ruler in sorted order (by code point, whatever the
    order of the keys), each with a stretch as long as its count. `u` is how
    far along the ruler the draw lands, as a share of its whole length. A
    stretch includes its start but not its end, with no margin either way.
    `row` is not empty. Leave `row` unchanged.

    >>> pick({"b": 3, "a": 1}, 0.2)  # "a" has the first quarter
    'a'
    >>> pick({"b": 3, "a": 1}, 0.25)  # exactly where "b" starts
    'b'
    """
    target = u * sum(row.values())
    running = 0
    for symbol in sorted(row):
        running += row[symbol]
        if running > target:
            break
    return symbol


def sample_generate(table: Table, start: str, length: int, seed: int) -> str:
    """Return a text that begins with `start` and grows by sampling.

    Each new symbol is what `pick` chooses from the row of the symbol before
    it. Use the `uniform_draws` of `seed` in order, one for each new symbol,
    even where the row has only one entry. `start` itself uses no draw.

    `start` is one symbol and counts toward `length`, which is at least 1. The
    text is `length` symbols long unless it reaches a symbol that has no row.
    That symbol is kept and ends the text, even if it is `start`. Leave `table`
    unchanged.

    >>> table = {"a": {"a": 1, "b": 1}, "b": {"a": 1, "b": 3}}
    >>> sample_generate(table, "a", 4, 1)  # draws 0.73, 0.41 and 0.21
    'abba'
    >>> sample_generate({"a": {"b": 1}}, "a", 4, 1)
    'ab'
    """
    text = start
    for u in uniform_draws(seed, length - 1):
        if text[-1] not in table:
            break
        text += pick(table[text[-1]], u)
    return text
