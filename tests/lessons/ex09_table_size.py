import math
from decimal import Decimal

from grader.kit import Case, Edge, Exercise, Lesson
from solutions import ex09_table_size as right

lesson = Lesson(
    "How big the table gets",
    afterword="From lesson 10 on, the course computes with numpy. If numpy is new to you, do the "
    "optional lesson 0 first: ex00_arrays.",
    answers=[
        "Each step fills at most one new cell, so at most 10^12 of 2.15 x 10^24: less than one "
        "cell in two trillion. Real text repeats itself and fills fewer still.",
        "The rows are no longer free of each other: all are made from the same output matrix, so "
        "most tables cannot be reproduced exactly. In return, symbols with similar embeddings get "
        'similar rows, and what is learned about "cat" can carry over to "dog".',
    ],
)


def small_table(rng, size):
    """At most 22**6 cells, which a float or a 32-bit integer holds exactly."""
    return Case(rng.randint(3, 4 + 18 * size // 10), rng.randint(1, 2 + size // 3))


def huge_table(rng, size):
    """An odd count above 2**64, which neither a float nor a numpy integer can hold."""
    return Case(2 * rng.randint(5, 10 * size) + 1, rng.randint(19, 19 + 5 * size))


# The published sizes that are written compactly are asserted under `compact`, from the same powers.
table_cells = Exercise(
    "table_cells",
    examples=[
        Case(27, 1).gives(729),
        Case(27, 2).gives(19683),
        Case(27, 4).gives(14348907),
        Case(27, 8).gives(7625597484987),
        Case(50_000, 1).gives(2500000000),
        Case(100_000, 1).gives(10000000000),
        Case(100_000, 2).gives(10**15),
    ],
    fresh=small_table,
    edges=[
        Edge(
            "a context length of 0",
            [Case(27, 0).gives(27)],
            lambda rng, size: Case(rng.randint(2, 10 * size), 0),
        ),
        Edge(
            "a count too large for 64 bits",
            [
                Case(27, 16).gives(2153693963075557766310747),
                Case(27, 32).gives(27**33),
                Case(27, 64).gives(27**65),
                *(
                    Case(100_000, context_length).gives(10**zeros)
                    for context_length, zeros in {4: 25, 8: 45, 16: 85, 32: 165, 64: 325}.items()
                ),
            ],
            huge_table,
        ),
    ],
    hints=[
        "How many different contexts are there? And how many cells does each one's row have?",
        "Each place of a context can hold any symbol, so each place multiplies the number of rows "
        "by the size of the vocabulary. That leads to formula (1).",
        "Look up the operator **, which is exact on ints of any size. The power functions of math "
        "and numpy are not.",
    ],
)


@table_cells.mistake(
    "rows-not-cells",
    "You counted the contexts, which are the rows. Each row has a cell for every symbol that "
    "could come next.",
)
def _(vocab_size, context_length):
    return vocab_size**context_length


@table_cells.mistake(
    "one-added-after-power",
    "You added 1 to the power instead of to its exponent. Python works out a power before a sum.",
)
def _(vocab_size, context_length):
    return vocab_size**context_length + 1


@table_cells.mistake(
    "caret-is-not-power",
    "You used ^, which in Python is exclusive or. A power is written with two stars.",
)
def _(vocab_size, context_length):
    return vocab_size ^ (context_length + 1)


@table_cells.mistake(
    "multiplied-not-raised",
    "You multiplied the vocabulary size by the number of positions. Every position can hold any "
    "symbol, so each one multiplies the count by the vocabulary size again.",
)
def _(vocab_size, context_length):
    return vocab_size * (context_length + 1)


@table_cells.mistake(
    "through-a-float",
    "Your count passes through a float, which keeps about 16 digits and overflows near 10^308. "
    "Turning it back into an int does not bring the lost digits back.",
)
def _(vocab_size, context_length):
    return int(math.pow(vocab_size, context_length + 1))


def as_int64(number):
    return (number + 2**63) % 2**64 - 2**63


WRAPPED_AT_64_BITS = (
    "wrapped-at-64-bits",
    "You count in 64-bit integers, as numpy does, and they wrap round near 10^19. Python's own "
    "int has no such limit.",
)


@table_cells.mistake(*WRAPPED_AT_64_BITS)
def _(vocab_size, context_length):
    return as_int64(right.table_cells(vocab_size, context_length))


def number_of(rng, length, fourth_digits="1234"):
    """A number of this many digits, none of them 0. A low fourth digit rounds as it cuts."""
    digits = rng.choices("123456789", k=max(length, 4))
    digits[3] = rng.choice(fourth_digits)
    return int("".join(digits[:length]))


def ordinary_number(rng, size):
    short, long = rng.randint(2, 11), rng.randint(14, 14 + 3 * size)
    return Case(number_of(rng, rng.choice([short, long, long])))


compact = Exercise(
    "compact",
    examples=[
        Case(27**2).gives("729"),
        Case(27**3).gives("19683"),
        Case(27**5).gives("14348907"),
        Case(100_000**2).gives("10000000000"),
        Case(27**17).gives("2.15 x 10^24"),
        Case(27**65).gives("1.09 x 10^93"),
    ],
    fresh=ordinary_number,
    edges=[
        Edge(
            "digits that rounding would change",
            [
                Case(27**9).gives("7.62 x 10^12"),
                Case(27**33).gives("1.71 x 10^47"),
                Case(10**20 - 1).gives("9.99 x 10^19"),
            ],
            lambda rng, size: Case(number_of(rng, 13 + size, fourth_digits="6789")),
        ),
        Edge(
            "the limits of the short form",
            [
                Case(999_999_999_999).gives("999999999999"),
                Case(1_234_567_890_123).gives("1.23 x 10^12"),
                Case(0).gives("0"),
            ],
            lambda rng, size: Case(number_of(rng, rng.choice([12, 13]))),
        ),
        Edge(
            "a round number",
            [
                Case(100_000**3).gives("1.00 x 10^15"),
                Case(100_000**5).gives("1.00 x 10^25"),
                Case(100_000**9).gives("1.00 x 10^45"),
                Case(100_000**17).gives("1.00 x 10^85"),
                Case(100_000**33).gives("1.00 x 10^165"),
                Case(10**12).gives("1.00 x 10^12"),
                Case(115 * 10**12).gives("1.15 x 10^14"),
            ],
            lambda rng, size: Case(rng.randint(1, 9) * 10 ** rng.randint(13, 13 + size)),
        ),
        Edge(
            "a number too large for a float",
            [
                Case(100_000**65).gives("1.00 x 10^325"),
                Case(1234 * 10**3996).gives("1.23 x 10^3999"),
            ],
            lambda rng, size: Case(number_of(rng, 310 + 10 * size)),
        ),
    ],
    hints=[
        "This is a job for text, not for arithmetic. What do you get if you turn the number into "
        "a string?",
        "The string's length tells you which form to use, and the power of ten. Check it on 1000: "
        "four digits, but which power?",
        "Look up str, slices and f-strings. A slice of the digits cuts off without rounding, and "
        "keeps its zeros.",
    ],
)


def scientific(number, formatted):
    """The long form, from Python's own scientific notation of `formatted`."""
    if number < 10**12:
        return str(number)
    front, power = f"{formatted:.2e}".split("e")
    return f"{front} x 10^{int(power)}"


@compact.mistake(
    "rounded-as-a-float",
    "You format the number as a float, which rounds the third digit and overflows near 10^308. "
    "Take the first three digits of the whole number as they stand.",
)
def _(number):
    return scientific(number, number)


@compact.mistake(
    "rounded-by-the-format",
    "A format such as .2f rounds. Cut instead: the fourth digit never changes the third.",
)
def _(number):
    power = len(str(number)) - 1
    return str(number) if power < 12 else f"{number / 10**power:.2f} x 10^{power}"


@compact.mistake(
    "rounded-not-cut",
    "You round to three digits. Cut instead: the fourth digit never changes the third.",
)
def _(number):
    return scientific(number, Decimal(number))


@compact.mistake(
    "power-one-too-high",
    "Your power of ten is the number of digits. It is one less: 1000 has four digits and is 10^3.",
)
def _(number):
    digits = str(number)
    return digits if len(digits) <= 12 else f"{digits[0]}.{digits[1:3]} x 10^{len(digits)}"


@compact.mistake(
    "twelve-digits-shortened",
    "You shorten a number of exactly 12 digits. It is still written in full; the long form "
    "begins at 13 digits.",
)
def _(number):
    digits = str(number)
    return f"{digits[0]}.{digits[1:3]} x 10^11" if len(digits) == 12 else right.compact(number)


@compact.mistake(
    "ten-to-the-twelve-in-full",
    "You write 10^12 in full. It is a 1 and 12 zeros, which makes 13 digits.",
)
def _(number):
    return str(number) if number <= 10**12 else right.compact(number)


@compact.mistake(
    "trailing-zero-dropped",
    "You lose a zero after the point, as when 1.00 is printed as a float. There are always two "
    "digits after the point.",
)
def _(number):
    return right.compact(number).replace("0 x", " x")


def narrow_matrices(rng, size):
    dimension = rng.randint(3, 3 + size * size)
    return Case(2 * dimension + rng.randint(1, 10 * size * size), dimension)


def wide_matrices(rng, size):
    vocab_size, dimension = narrow_matrices(rng, size).args
    return Case(dimension, vocab_size)


def huge_matrices(rng, size):
    return Case(10 ** (10 + size) + rng.randrange(1, 99, 2), 10**10 + rng.randrange(1, 99, 2))


factored_parameters = Exercise(
    "factored_parameters",
    examples=[Case(10, 3).gives(60), Case(50_000, 256).gives(25600000)],
    fresh=narrow_matrices,
    edges=[
        Edge("a dimension above the vocabulary size", [Case(2, 5).gives(20)], wide_matrices),
        Edge(
            "a count too large for 64 bits",
            [Case(10**10 + 1, 10**10 + 1).gives(200000000040000000002)],
            huge_matrices,
        ),
    ],
    hints=[
        "Sketch the two matrices for 4 symbols and a dimension of 2. How many numbers are there?",
        "A matrix holds its rows times its columns. The model stores both matrices, and never "
        "their product.",
        "Work out each matrix's size with *, and add the two. Plain ints stay exact, so you need "
        "neither numpy nor a float.",
    ],
)


@factored_parameters.mistake(
    "one-matrix-only",
    "You counted one matrix. There are two: one turns a symbol into an embedding, and the other "
    "turns the embedding into scores.",
)
def _(vocab_size, dimension):
    return vocab_size * dimension


@factored_parameters.mistake(
    "sizes-multiplied",
    "You multiplied the sizes of the two matrices. They are stored side by side, so their sizes "
    "add up.",
)
def _(vocab_size, dimension):
    return (vocab_size * dimension) ** 2


@factored_parameters.mistake(
    "bias-counted",
    "You counted one extra number for each symbol, as for a bias. This model has the two "
    "matrices and nothing else.",
)
def _(vocab_size, dimension):
    return 2 * vocab_size * dimension + vocab_size


@factored_parameters.mistake(*WRAPPED_AT_64_BITS)
def _(vocab_size, dimension):
    return as_int64(right.factored_parameters(vocab_size, dimension))
