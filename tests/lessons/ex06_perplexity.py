import math

from common import BIGRAMS, CLAMPED, NEAR_ZERO, RATIO, UNCLAMPED
from scoring_inputs import (
    all_seen,
    list_with_zero,
    ordinary_list,
    probability,
    steps,
    underflowing_list,
    underflowing_text,
    with_unseen_context,
    with_unseen_pair,
)

from grader.kit import Case, Edge, Exercise, Lesson, Rounded
from solutions import ex06_perplexity as right
from solutions.ex02_probabilities import conditional_probability

lesson = Lesson(
    "Surprise and perplexity",
    answers=[
        "It is 15, whichever of them the text uses. Every step has probability 1/15, so the mean "
        "surprise is log(15), and undoing the logarithm gives 15. A model that scores above the "
        "size of its vocabulary does worse than a blind guess.",
        "[0.5, 0.5] has perplexity 2, and [0.99, 0.01] about 10. Being nearly sure and right saves "
        "at most 1 bit over a coin toss, while being nearly sure and wrong can cost any number. "
        "The score rewards a model that is honest about its doubt.",
    ],
    builds_on=["ex02_probabilities"],
)

# The steps of "the dog saw the mat." and "the bird sat." under the corpus's bigram table.
THE = [8 / 17, 1.0, 1.0]
DOG = [4 / 30, 4 / 5, 5 / 8, 3 / 5]
SAW = [5 / 30, 1.0, 2 / 15, 1.0]
THE_DOG_SAW_THE_MAT = [*THE, *DOG, *SAW, 7 / 30, *THE, 2 / 30, 1.0, 9 / 15, 3 / 17]
THE_BIRD_SAT = [*THE, 0.0, 0.0, 0.0, 0.0, 1 / 5, 5 / 30, 1.0, 9 / 15, 3 / 17]
SMALL_TABLE = {"a": {"a": 1, "b": 1}, "b": {"a": 1, "b": 7}}


def other_base(rng):
    return rng.choice([math.e, 1.5, 3.0, 4.0, 10.0])


surprise = Exercise(
    "surprise",
    examples=[Case(0.25).gives(2.0), Case(0.5).gives(1.0), Case(0.01).gives(Rounded("6.644"))],
    fresh=lambda rng, size: Case(probability(rng)),
    edges=[
        Edge(
            "a base other than 2",
            [
                Case(0.5, math.e).gives(Rounded("0.693")),
                Case(0.01, math.e).gives(Rounded("4.605")),
                Case(0.01, 10.0).gives(2.0),
            ],
            lambda rng, size: Case(probability(rng), other_base(rng)),
        ),
        Edge("a probability of 0", [Case(0.0).gives(math.inf), Case(0.0, 10.0).gives(math.inf)]),
        Edge("a probability of 1", [Case(1.0).gives(0.0)]),
        Edge(
            "a tiny probability",
            [Case(1e-300).gives(Rounded("996.578"))],
            lambda rng, size: Case(float(f"1e-{rng.randint(20, 30 * size)}")),
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Each halving of the probability adds one bit. Which function counts halvings, and which "
        "sign does it give for a number below 1?",
        "It is formula (1), with the logarithm taken in the given base. Deal with 0 first: it has "
        "no logarithm.",
        "Look up math.log, which takes a base as its second argument, and math.inf.",
    ],
)


@surprise.mistake(
    "sign-flipped",
    "You return the logarithm itself, which is negative for a probability below 1. Surprise is "
    "minus that, so that it grows as the probability falls.",
)
def _(p, base=2.0):
    return math.log(p, base) if p else math.inf


@surprise.mistake(
    "always-nats",
    "You take the natural logarithm whatever the base is, so your answer is always in nats. The "
    "base sets the unit, and the default of 2 means bits.",
)
def _(p, base=2.0):
    return right.surprise(p, math.e)


@surprise.mistake(
    "always-bits",
    "You answer in bits whatever the base is. The logarithm has to be in the base that was given.",
)
def _(p, base=2.0):
    return right.surprise(p)


@surprise.mistake(
    "bits-or-nats-only",
    "You answer in nats for every base but 2. Bits and nats are only the usual units: the "
    "logarithm has to be in whichever base was given.",
)
def _(p, base=2.0):
    return right.surprise(p, 2.0 if base == 2 else math.e)


@surprise.mistake(
    "weighted-by-probability",
    "You multiply the surprise by the probability, as the formula for entropy does. The surprise "
    "of one symbol that did arrive has no such weight.",
)
def _(p, base=2.0):
    return p * right.surprise(p, base) if p else math.inf


@surprise.mistake(
    "zero-raises",
    "You take the logarithm of 0, which raises ValueError. When something impossible happens, the "
    "surprise is infinite.",
)
def _(p, base=2.0):
    return -math.log(p, base)


@surprise.mistake(
    "zero-gives-zero",
    "You return 0 for a probability of 0, but no surprise at all is what a certain symbol gets. "
    "An impossible one is infinitely surprising.",
)
def _(p, base=2.0):
    return right.surprise(p, base) if p else 0.0


@surprise.mistake(
    "tiny-clamped",
    "You put a floor under the probability, so everything below it looks equally surprising. Use "
    "a tiny probability as it is, and return infinity for exactly 0.",
)
def _(p, base=2.0):
    return right.surprise(max(p, 1e-12), base)


cross_entropy = Exercise(
    "cross_entropy",
    examples=[
        Case([0.5, 0.125]).gives(2.0),
        Case([0.25] * 4).gives(2.0),
        Case(THE_DOG_SAW_THE_MAT).gives(Rounded("1.135")),
    ],
    fresh=ordinary_list,
    edges=[
        Edge(
            "a base other than 2",
            [Case([0.5, 0.2, 0.04], math.e).gives(Rounded("1.8405"))],
            lambda rng, size: Case(*ordinary_list(rng, size).args, other_base(rng)),
        ),
        Edge(
            "a probability of 0",
            [Case([0.5, 0.0]).gives(math.inf), Case(THE_BIRD_SAT).gives(Rounded("inf"))],
            list_with_zero,
        ),
        Edge("a product that underflows", [Case([0.25] * 600).gives(2.0)], underflowing_list),
        Edge(UNCLAMPED, [Case([0.5, 2.0**-901]).gives(451.0)]),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "The steps 0.5 and 0.125 must cost 2 bits. Is that the mean of their surprises, or the "
        "surprise of their mean?",
        "Your surprise function does most of the work, if you hand the base on to it. A sum that "
        "has infinity in it is infinite, so zeros need no more care.",
        "Look up sum, which can add up a generator expression, and divide by the number of steps.",
    ],
)


@cross_entropy.mistake(
    "sum-for-mean",
    "You return the total surprise, which grows with the length of the text. Cross-entropy is the "
    "mean: the surprise per step.",
)
def _(probabilities, base=2.0):
    return sum(right.surprise(p, base) for p in probabilities)


@cross_entropy.mistake(
    "sign-flipped",
    "Your result has the wrong sign. Surprise is minus the logarithm: that minus is needed once, "
    "and a second one cancels it.",
)
def _(probabilities, base=2.0):
    return -right.cross_entropy(probabilities, base)


@cross_entropy.mistake(
    "always-bits",
    "You answer in bits whatever the base is. Each surprise has to be measured in the base that "
    "was given.",
)
def _(probabilities, base=2.0):
    return right.cross_entropy(probabilities)


@cross_entropy.mistake(
    "entropy-formula",
    "You weight each surprise by its probability, which is the entropy of one distribution. This "
    "list holds a separate step in each place, and every step counts the same.",
)
def _(probabilities, base=2.0):
    return sum(p * right.surprise(p, base) for p in probabilities if p)


@cross_entropy.mistake(
    "zeros-skipped",
    "You leave out steps of probability 0, so the model's worst predictions cost it nothing. One "
    "such step makes the mean infinite.",
)
def _(probabilities, base=2.0):
    return right.cross_entropy([p for p in probabilities if p], base)


@cross_entropy.mistake(
    "zero-raises",
    "You take the logarithm of 0, which raises ValueError. That step's surprise is infinite, and "
    "so is the mean.",
)
def _(probabilities, base=2.0):
    return -sum(math.log(p, base) for p in probabilities) / len(probabilities)


@cross_entropy.mistake(
    "product-underflows",
    "You go through the product of the probabilities, which underflows on a long list. Add up the "
    "surprises of the steps instead.",
)
def _(probabilities, base=2.0):
    return right.surprise(math.prod(probabilities), base) / len(probabilities)


@cross_entropy.mistake("tiny-raised-to-floor", CLAMPED)
def _(probabilities, base=2.0):
    return right.cross_entropy([p and max(p, 1e-12) for p in probabilities], base)


perplexity = Exercise(
    "perplexity",
    examples=[
        Case([0.25] * 4).gives(4.0),
        Case([0.5, 0.125]).gives(4.0),
        Case([0.5, 0.2, 0.04]).gives(Rounded("6.2996")),
    ],
    fresh=ordinary_list,
    edges=[
        Edge("steps that are all certain", [Case([1.0] * 4).gives(1.0)]),
        Edge("a probability of 0", [Case([0.5, 0.0]).gives(math.inf)], list_with_zero),
        Edge(
            "a product that underflows",
            [Case([0.1] * 400).gives(10.0), Case([0.6] * 2000).gives(1 / 0.6)],
            underflowing_list,
        ),
        Edge(UNCLAMPED, [Case([1.0, 1e-300]).gives(1e150)]),
    ],
    tolerance=RATIO,
    hints=[
        "Steps that all have probability 0.25 must give 4. What is their cross-entropy in bits, "
        "and how do you get from there to 4?",
        "Raise the base that you measured the cross-entropy in to the power of that "
        "cross-entropy. This way no product is formed, and nothing underflows.",
        "Your cross_entropy measures in bits unless told otherwise. Look up ** or math.pow, which "
        "both take math.inf as a power. In Python ^ is not a power.",
    ],
)


@perplexity.mistake(
    "e-to-the-bits",
    "You raise e to a cross-entropy that is in bits, so a perplexity of 4 comes out as 7.389. "
    "Bits go with 2, and nats with e.",
)
def _(probabilities):
    return math.exp(right.cross_entropy(probabilities))


@perplexity.mistake(
    "two-to-the-nats",
    "You raise 2 to a cross-entropy that is in nats, so a perplexity of 4 comes out as 2.614. "
    "Nats go with e, and bits with 2.",
)
def _(probabilities):
    return 2 ** right.cross_entropy(probabilities, math.e)


@perplexity.mistake(
    "cross-entropy-squared",
    "You square the cross-entropy, so 3 bits give 9 choices where they should give 8. Each bit "
    "doubles the choices: the cross-entropy is the exponent, and 2 is the base.",
)
def _(probabilities):
    return right.cross_entropy(probabilities) ** 2


@perplexity.mistake(
    "sign-flipped",
    "You return 1 divided by the perplexity, so the exponent has the wrong sign. A perplexity is "
    "a number of choices, and is never below 1.",
)
def _(probabilities):
    return 1 / right.perplexity(probabilities)


@perplexity.mistake(
    "inverse-of-mean-probability",
    "You average the probabilities and turn the result over, which lets good steps hide a terrible "
    "one. It is the surprises that are averaged.",
)
def _(probabilities):
    return len(probabilities) / sum(probabilities)


@perplexity.mistake(
    "product-underflows",
    "You go through the product of the probabilities. On a long list it underflows, and a finite "
    "perplexity looks infinite; work from the mean surprise instead.",
)
def _(probabilities):
    whole = math.prod(probabilities)
    return whole ** (-1 / len(probabilities)) if whole else math.inf


@perplexity.mistake(
    "product-raises",
    "You take a root of the product, and end up dividing by zero when a step is impossible or the "
    "product underflows. The mean surprise copes with both.",
)
def _(probabilities):
    return math.prod(probabilities) ** (-1 / len(probabilities))


@perplexity.mistake(
    "zeros-skipped",
    "You leave out steps of probability 0, which flatters the model just where it failed. One "
    "such step makes the perplexity infinite.",
)
def _(probabilities):
    return right.perplexity([p for p in probabilities if p])


@perplexity.mistake("tiny-raised-to-floor", CLAMPED)
def _(probabilities):
    return right.perplexity([p and max(p, 1e-12) for p in probabilities])


def bigram_case(maker, **options):
    def fresh(rng, size):
        table, _, text = maker(rng, size, 1, **options)
        return Case(table, text)

    return fresh


def bigram_steps(table, text):
    return [conditional_probability(table, *step) for step in steps(1, text)]


text_perplexity = Exercise(
    "text_perplexity",
    examples=[
        Case(SMALL_TABLE, "aba").gives(4.0),
        Case(BIGRAMS, "the dog saw the mat.").gives(Rounded("2.196")),
    ],
    fresh=bigram_case(all_seen),
    edges=[
        Edge(
            "a text of one step",
            [Case(SMALL_TABLE, "ba").gives(8.0)],
            bigram_case(all_seen, step_count=1),
        ),
        Edge(
            "an unseen pair",
            [Case(SMALL_TABLE, "abc").gives(math.inf)],
            bigram_case(with_unseen_pair),
        ),
        Edge(
            "an unseen context",
            [
                Case(SMALL_TABLE, "cab").gives(math.inf),
                Case(BIGRAMS, "the bird sat.").gives(Rounded("inf")),
            ],
            bigram_case(with_unseen_context),
        ),
        Edge(
            "a product that underflows",
            [Case({"a": {"a": 1, "b": 9}}, "a" * 401).gives(10.0)],
            bigram_case(underflowing_text),
        ),
        Edge(UNCLAMPED, [Case({"a": {"a": 10**18 - 1, "b": 1}}, "aab").gives(1e9)]),
    ],
    tolerance=RATIO,
    hints=[
        "Make the list of the steps' probabilities first. How long is it for a text of 3 symbols?",
        "Each pair of neighbours is one step, and lesson 2's conditional_probability scores it. "
        "Your perplexity function does the rest.",
        "Look up zip for the pairs, as in count_bigrams. The left symbol of a pair is the "
        "context, and the first symbol of the text gets no factor of its own.",
    ],
)


@text_perplexity.mistake(
    "divided-by-text-length",
    "You average over the number of symbols. The first symbol is given and not predicted, so "
    "there is one step fewer than that.",
)
def _(table, text):
    return right.perplexity([1.0, *bigram_steps(table, text)])


@text_perplexity.mistake(
    "last-step-dropped",
    "You stop one step early, so the last symbol is never scored. Every symbol but the first is "
    "a step.",
)
def _(table, text):
    return right.text_perplexity(table, text[:-1])


@text_perplexity.mistake(
    "wrapped-around",
    "You score one step too many: the first symbol, as if it followed the last. The first symbol "
    "is given and not predicted, and in Python position -1 is the end of the text.",
)
def _(table, text):
    return right.text_perplexity(table, text[-1] + text)


@text_perplexity.mistake(
    "conditioned-backwards",
    "You predict each symbol from the one after it. The earlier symbol of a pair is the context.",
)
def _(table, text):
    return right.text_perplexity(table, text[::-1])


@text_perplexity.mistake(
    "cross-entropy-returned",
    "You return the cross-entropy in bits. Perplexity is one move further: 2 to the power of that.",
)
def _(table, text):
    return right.cross_entropy(bigram_steps(table, text))


@text_perplexity.mistake(
    "unseen-raises",
    "Your look-ups raise KeyError on a step that the table has never seen. Such a step has "
    "probability 0, which makes the perplexity infinite.",
)
def _(table, text):
    return right.perplexity([table[a][b] / sum(table[a].values()) for a, b in steps(1, text)])


@text_perplexity.mistake(
    "unseen-skipped",
    "You score only the steps that the table has seen, so a text full of strange pairs can look "
    "easy. One unseen step makes the perplexity infinite.",
)
def _(table, text):
    return right.perplexity([p for p in bigram_steps(table, text) if p])


@text_perplexity.mistake(
    "product-underflows",
    "You go through the probability of the whole text, which underflows when the text is long or "
    "unlikely. Work from the mean surprise of its steps.",
)
def _(table, text):
    return right.perplexity([math.prod(bigram_steps(table, text))]) ** (1 / (len(text) - 1))
