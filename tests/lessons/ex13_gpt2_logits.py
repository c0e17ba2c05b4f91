import json
import math
from functools import cache

import numpy as np
from common import CORPORA, RATIO

from grader.kit import Case, Edge, Exercise, Lesson, Near, Rounded

lesson = Lesson(
    "Reading the output of GPT-2",
    answers=[
        'No. " the" can begin a true sentence too: "the city of Paris". GPT-2 is scoring ways for '
        "the text to go on, and one token is not a whole answer. Nor would a first place for "
        '" Paris" show knowledge: the figure measures what is plausible, not what is true.',
        'The space belongs to the next token, as in " Paris". Typed at the end of the prompt, it '
        "becomes a token of its own, and the word would have to follow without one. Ordinary text "
        "is hardly ever split that way, so the model has had little practice at it.",
        "No. A base model is trained to continue documents, and in a list of writing tasks one "
        "instruction is followed by another. Taking a prompt as a request to carry out comes from "
        "further training, on conversations.",
    ],
    builds_on=["ex10_softmax"],
)

FRANCE = "The capital of France is"
FRANCE_IDS = [464, 3139, 286, 4881, 318]
FRANCE_LOSS = 4.503189
PUBLISHED_TOP_FIVE = {
    FRANCE: {
        " the": 0.0845918,
        " now": 0.0479457,
        " a": 0.0461594,
        " France": 0.0323768,
        " Paris": 0.0322443,
    },
    "The sky is": {
        " the": 0.1524029,
        " blue": 0.0858941,
        " falling": 0.0728509,
        " a": 0.0507770,
        " full": 0.0339713,
    },
    "The cat sat on the": {
        " floor": 0.0763571,
        " bed": 0.0652763,
        " couch": 0.0540724,
        " ground": 0.0520892,
        " edge": 0.0478427,
    },
    "The chemical symbol for gold is": {
        " the": 0.2201678,
        " a": 0.0820832,
        ' "': 0.0421164,
        " '": 0.0216082,
        " an": 0.0168593,
    },
    'The opposite of "hot" is': {
        ' "': 0.2556661,
        " the": 0.1152491,
        " a": 0.0773991,
        " not": 0.0215710,
        " actually": 0.0169216,
    },
    "def is_prime(n):": {
        " return": 0.1470147,
        " #": 0.1447546,
        "\n": 0.1183678,
        " if": 0.0672057,
        " print": 0.0469080,
    },
}
# Stored as float32, a logit near -100 moves by up to 4e-6, and so a log probability by up to 8e-6.
LOSS_ERROR = 1e-5
PROBABILITY_ERROR = 2e-6

WORDS = ["the", "a", "cat", "dog", "sat", "on", "mat", "is", "in", "sun", "red", "old"]


@cache
def recordings():
    with np.load(CORPORA / "gpt2_logits.npz") as arrays:
        return dict(arrays)


@cache
def gpt2_vocabulary():
    return json.loads((CORPORA / "gpt2_tokens.json").read_text(encoding="utf-8"))


def france_logits():
    return recordings()["first_prompt_rows"].astype(np.float64)


def last_row(prompt):
    index = recordings()["prompts"].tolist().index(prompt)
    return recordings()["last_rows"][index].astype(np.float64)


def shares(logits):
    """Softmax, written here so that no check's input depends on a solution."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def unshifted_shares(row):
    return np.exp(row) / np.exp(row).sum()


def best_first(row):
    return np.argsort(-row, kind="stable")


def best_first_ties_reversed(row):
    return np.argsort(row, kind="stable")[::-1]


def vocab_size(size):
    return 3 + size // 2


def made_up_vocabulary(rng, size):
    """Distinct tokens, in no order. At least one word is there with and without its space."""
    twin, *others = rng.sample(WORDS, vocab_size(size) - 1)
    tokens = [twin, " " + twin, *(rng.choice(["", " "]) + word for word in others)]
    return rng.sample(tokens, len(tokens))


def made_up_row(rng, size):
    """Logits at least 0.1 apart."""
    return np.array(rng.sample(range(-30, 31), vocab_size(size))) / 10


def made_up_prompt(rng, size, length=None):
    """Logits and the ids that they were made for; three positions or more, unless told."""
    length = length or 3 + size // 3
    logits = np.array([made_up_row(rng, size) for _ in range(length)])
    return logits, rng.choices(range(vocab_size(size)), k=length)


def far_from_zero(rng, logits):
    """Move each row to where exp overflows or underflows."""
    rows = [row + rng.choice([-1, 1]) * rng.randint(8, 50) * 100 for row in np.atleast_2d(logits)]
    return np.reshape(rows, logits.shape).round(1)


def tied_row(rng, size):
    """A row whose best logit is shared, and the ids that share it."""
    row = made_up_row(rng, size)
    tied = rng.sample(range(len(row)), rng.randint(2, 3))
    row[tied] = round(row.max() + 1, 1)
    return row, tied


def distribution_figures(result):
    probabilities = np.asarray(result, dtype=np.float64)
    flat = probabilities.ravel()
    top_ids = np.argpartition(-flat, 5)[:5] if flat.size > 5 else np.arange(flat.size)
    top_ids = top_ids[best_first(flat[top_ids])]
    return {
        "shape": list(probabilities.shape),
        "sum": float(flat.sum()),
        "top five ids": top_ids.tolist(),
        "their probabilities": flat[top_ids].tolist(),
    }


def distribution_examples():
    published = {
        "shape": [50257],
        "sum": Near(1.0, 1e-9),
        "top five ids": [262, 783, 257, 4881, 6342],
        "their probabilities": [
            Near(p, PROBABILITY_ERROR) for p in PUBLISHED_TOP_FIVE[FRANCE].values()
        ],
    }
    return [
        Case(np.array([[5.0, 0.0, 0.0], [-100.0, -99.0, -101.0]])).gives(
            [Rounded("0.245"), Rounded("0.665"), Rounded("0.090")]
        ),
        Case(france_logits()).gives(published, view=distribution_figures),
    ]


next_token_distribution = Exercise(
    "next_token_distribution",
    examples=distribution_examples,
    fresh=lambda rng, size: Case(made_up_prompt(rng, size)[0]),
    edges=[
        Edge(
            "a prompt of one token",
            [Case(np.array([[2.0, 2.0]])).gives([0.5, 0.5])],
            lambda rng, size: Case(made_up_prompt(rng, size, length=1)[0]),
        ),
        Edge(
            "logits far from 0",
            [
                Case(np.array([[0.0, 1.0], [1000.0, 1000.0]])).gives([0.5, 0.5]),
                Case(np.array([[0.0, 1.0], [-1000.0, -1000.0]])).gives([0.5, 0.5]),
                Case(np.array([[0.0, 1.0, 2.0], [0.0, -300.0, -600.0]])),
            ],
            lambda rng, size: Case(far_from_zero(rng, made_up_prompt(rng, size)[0])),
        ),
    ],
    tolerance=RATIO,
    hints=[
        "Each row has seen the prompt up to its own position. Which one has seen all of it?",
        "That row holds logits. Lesson 10 turns logits into probabilities, however large they are.",
        "An index of -1 picks an array's last row, as it picks a list's last item. It takes shape "
        "(T, V) to (V,).",
    ],
)


@next_token_distribution.mistake(
    "first-position",
    "You used the first row, which has seen only the first token and predicts the second. What "
    "follows the whole prompt is in the last row.",
)
def _(logits):
    return shares(logits[0])


@next_token_distribution.mistake(
    "every-position",
    "You returned a distribution for every position. Only the last is about what follows the "
    "whole prompt; the others predict tokens that are already there.",
)
def _(logits):
    return shares(logits)


@next_token_distribution.mistake(
    "logits-returned",
    "You found the right row, but returned its logits. They become probabilities only after "
    "softmax.",
)
def _(logits):
    return logits[-1]


@next_token_distribution.mistake(
    "positions-averaged",
    "You averaged the logits of all positions, though each row predicts a different token. The "
    "last row has already seen the whole prompt, and is all you need.",
)
def _(logits):
    return shares(logits.mean(axis=0))


@next_token_distribution.mistake(
    "no-shift",
    "You took exp of the logits as they are, which overflows or underflows far from 0. Shift the "
    "row first so that its largest logit is 0, as in lesson 10.",
)
def _(logits):
    return unshifted_shares(logits[-1])


def top_five_examples():
    by_hand = Case(np.array([0.0, 1.0, -1.0]), ["a", " b", "c"], 2).gives(
        [[" b", Rounded("0.665")], ["a", Rounded("0.245")]]
    )
    published = [
        Case(last_row(prompt), gpt2_vocabulary(), 5).gives(
            [[token, Near(p, PROBABILITY_ERROR)] for token, p in top_five.items()]
        )
        for prompt, top_five in PUBLISHED_TOP_FIVE.items()
    ]
    return [by_hand, *published]


def some_of_the_tokens(rng, size, row):
    return Case(row, made_up_vocabulary(rng, size), rng.randint(1, len(row) - 1))


def all_of_the_tokens(rng, size):
    k = vocab_size(size) + rng.randint(0, 3)
    return Case(made_up_row(rng, size), made_up_vocabulary(rng, size), k)


def one_far_ahead(rng, size):
    """All the logits but one are so far behind that their probabilities are exactly 0.0."""
    row = made_up_row(rng, size)
    row[rng.randrange(len(row))] += 1000
    return Case(row, made_up_vocabulary(rng, size), rng.randint(2, len(row)))


top_tokens = Exercise(
    "top_tokens",
    examples=top_five_examples,
    fresh=lambda rng, size: some_of_the_tokens(rng, size, made_up_row(rng, size)),
    edges=[
        Edge(
            "a tie",
            [
                Case(np.zeros(4), ["c", "a", "d", "b"], 2).gives([["c", 0.25], ["a", 0.25]]),
                # numpy's default sort can happen to keep ties in order in a short row.
                Case(np.tile([0.0, 1.0], 13), list("qwertyuiopasdfghjklzxcvbnm"), 20),
            ],
            lambda rng, size: some_of_the_tokens(rng, size, tied_row(rng, size)[0]),
        ),
        Edge(
            "a k that covers the whole vocabulary",
            [
                Case(np.array([0.0, 1.0]), ["a", " b"], 3).gives(
                    [[" b", Rounded("0.731")], ["a", Rounded("0.269")]]
                )
            ],
            all_of_the_tokens,
        ),
        Edge(
            "logits far from 0",
            [
                Case(np.array([1000.0, 1001.0]), ["a", " b"], 1).gives([[" b", Rounded("0.731")]]),
                Case(np.array([-1000.0, -1001.0]), ["a", " b"], 1).gives([["a", Rounded("0.731")]]),
            ],
            lambda rng, size: some_of_the_tokens(
                rng, size, far_from_zero(rng, made_up_row(rng, size))
            ),
        ),
        Edge(
            "probabilities that underflow to 0",
            [
                Case(np.array([-2000.0, 0.0, -1000.0]), ["a", " b", "c"], 2).gives(
                    [[" b", 1.0], ["c", 0.0]]
                ),
                Case(np.array([-1000.0, 0.0, -2000.0]), ["a", " b", "c"], 2).gives(
                    [[" b", 1.0], ["a", 0.0]]
                ),
            ],
            one_far_ahead,
        ),
        Edge(
            "two tokens with the same text",
            [
                Case(np.array([0.0, 1.0]), ["?", "?"], 2).gives(
                    [["?", Rounded("0.731")], ["?", Rounded("0.269")]]
                )
            ],
        ),
    ],
    tolerance=RATIO,
    hints=[
        "Should the k probabilities that you return add up to 1? What does that say about when to "
        "take the softmax?",
        "Put the ids in order, by their logits: an id leads to both the text and the probability.",
        'Look up np.argsort with kind="stable", which keeps equal items in the order they came '
        "in. Reversing its result reverses the ties too, so sort the negated logits.",
        "Make the probabilities and the ids best first, both of shape (V,). Slice off k ids, "
        "which is safe for any k, and build a pair for each.",
    ],
)


def listed(token_ids, vocabulary, numbers):
    return [(vocabulary[i], numbers[i]) for i in token_ids]


@top_tokens.mistake(
    "softmax-over-top-k",
    "Your k probabilities add up to 1, as if no other token could come next. Each should be a "
    "share of the whole vocabulary, so take the softmax before you choose.",
)
def _(row, vocabulary, k):
    best_ids = best_first(row)[:k]
    return [(vocabulary[i], p) for i, p in zip(best_ids, shares(row[best_ids]))]


@top_tokens.mistake(
    "space-stripped",
    'You stripped the white space from the tokens. It is part of them: " Paris" and "Paris" are '
    "different tokens with different probabilities.",
)
def _(row, vocabulary, k):
    return [(vocabulary[i].strip(), shares(row)[i]) for i in best_first(row)[:k]]


@top_tokens.mistake(
    "logits-for-probabilities",
    "You chose the right tokens, but paired them with their logits. A logit means nothing alone; "
    "softmax over the whole row makes it a probability.",
)
def _(row, vocabulary, k):
    return listed(best_first(row)[:k], vocabulary, row)


@top_tokens.mistake(
    "least-likely-first",
    "You returned the k least likely tokens. Sorting puts the smallest first unless you turn it "
    "around.",
)
def _(row, vocabulary, k):
    return listed(best_first(-row)[:k], vocabulary, shares(row))


@top_tokens.mistake(
    "tie-to-higher-id",
    "Of tokens with equal logits you put the higher id first, as happens when an ascending order "
    "is reversed. The lower id comes first.",
)
def _(row, vocabulary, k):
    return listed(best_first_ties_reversed(row)[:k], vocabulary, shares(row))


@top_tokens.mistake(
    "ordered-by-probability",
    "Tokens whose probabilities underflow to 0 come out in the order of their ids, as if they "
    "were tied. Their logits still differ, and it is the logits that set the order.",
)
def _(row, vocabulary, k):
    return listed(best_first(shares(row))[:k], vocabulary, shares(row))


@top_tokens.mistake(
    "k-above-vocabulary-raises",
    "When k is above the number of tokens, you run off the end and raise IndexError. Return all "
    "the tokens there are.",
)
def _(row, vocabulary, k):
    order = best_first(row)
    return listed([order[place] for place in range(k)], vocabulary, shares(row))


@top_tokens.mistake(
    "no-shift",
    "You took exp of the logits as they are, which overflows or underflows far from 0. Shift the "
    "row first so that its largest logit is 0, as in lesson 10.",
)
def _(row, vocabulary, k):
    return listed(best_first(row)[:k], vocabulary, unshifted_shares(row))


def rank_examples():
    return [
        Case(np.array([0.0, -1.0, 2.0, 1.0]), 0).gives(3),
        Case(last_row(FRANCE), 6342).gives(5),  # " Paris"
        Case(last_row(FRANCE), 40313).gives(7301),  # "Paris"
    ]


def tied_token(rng, size):
    row, tied = tied_row(rng, size)
    return Case(row * rng.choice([-1, 1]), rng.choice(tied))


token_rank = Exercise(
    "token_rank",
    examples=rank_examples,
    fresh=lambda rng, size: Case(made_up_row(rng, size), rng.randrange(vocab_size(size))),
    edges=[
        Edge(
            "a tie",
            [
                Case(np.array([4.0, 9.0, 4.0]), 0).gives(2),
                Case(np.array([4.0, 9.0, 4.0]), 2).gives(3),
                Case(np.array([7.0, 1.0, 7.0]), 1).gives(3),
                # numpy's default sort can happen to keep ties in order in a short row.
                Case(np.tile([0.0, 1.0], 13), 12).gives(20),
            ],
            tied_token,
        ),
        Edge(
            "probabilities that underflow to 0",
            [
                Case(np.array([0.0, -2000.0, -1000.0]), 2).gives(2),
                Case(np.array([0.0, -1000.0, -2000.0]), 2).gives(3),
            ],
        ),
    ],
    hints=[
        "You need neither softmax nor a sort. How many tokens stand ahead of this one?",
        "Two kinds of token stand ahead: those with a higher logit, and those with the same logit "
        "and a lower id.",
        "A comparison of an array with a number gives a mask, and np.count_nonzero counts its "
        "True entries.",
        "Count the higher logits in the whole row, and the equal ones in the slice before the "
        "token. A token with none ahead has rank 1.",
    ],
)


@token_rank.mistake(
    "counted-from-zero",
    "Your ranks are one too low: you give the number of tokens ahead of this one. The best token "
    "has none ahead of it, and its rank is 1.",
)
def _(row, token_id):
    return best_first(row).tolist().index(token_id)


@token_rank.mistake(
    "ranked-from-the-bottom",
    "You counted from the lowest logit up. Rank 1 belongs to the highest.",
)
def _(row, token_id):
    return best_first(-row).tolist().index(token_id) + 1


@token_rank.mistake(
    "order-read-as-ranks",
    "You used the id as an index into the ids sorted best first, which tells you which token has "
    "that place. You need the opposite: the place at which this id stands.",
)
def _(row, token_id):
    return int(best_first(row)[token_id]) + 1


@token_rank.mistake(
    "ties-share-a-rank",
    "You count only higher logits, so tied tokens share a rank. A token with the same logit and "
    "a lower id stands ahead as well.",
)
def _(row, token_id):
    return int((row > row[token_id]).sum()) + 1


@token_rank.mistake(
    "all-ties-ahead",
    "You put every token with the same logit ahead of this one. Only those with a lower id are.",
)
def _(row, token_id):
    return int((row >= row[token_id]).sum())


@token_rank.mistake(
    "tie-to-higher-id",
    "Of tokens with equal logits you put the higher id first, as happens when an ascending order "
    "is reversed. The lower id comes first.",
)
def _(row, token_id):
    return best_first_ties_reversed(row).tolist().index(token_id) + 1


def paris_examples():
    after_france = shares(last_row(FRANCE))
    by_hand = (np.array([0.125, 0.5, 0.375]), ["Paris", " the", " Paris"])
    return [
        Case(*by_hand, " Paris").gives(0.375),
        Case(*by_hand, "Paris").gives(0.125),
        Case(after_france, gpt2_vocabulary(), " Paris").gives(Near(0.0322443, PROBABILITY_ERROR)),
        Case(after_france, gpt2_vocabulary(), "Paris").gives(Rounded("0.00000375")),
    ]


def made_up_distribution(rng, count):
    """Whole percentages that add up to 100, none of them 0."""
    cuts = sorted(rng.sample(range(1, 100), count - 1))
    return np.diff([0, *cuts, 100]) / 100


def known_text(rng, size):
    vocabulary = made_up_vocabulary(rng, size)
    return Case(made_up_distribution(rng, len(vocabulary)), vocabulary, rng.choice(vocabulary))


def text_of_two_tokens(rng, size):
    vocabulary = made_up_vocabulary(rng, size)
    text = "".join(rng.sample(vocabulary, 2))
    return Case(made_up_distribution(rng, len(vocabulary)), vocabulary, text)


def text_with_a_double(rng, size, respell):
    """A text to look up, in a vocabulary that also holds a respelling of it."""
    vocabulary = made_up_vocabulary(rng, size)
    text = rng.choice(vocabulary)
    vocabulary.insert(rng.randint(0, len(vocabulary)), respell(text))
    return Case(made_up_distribution(rng, len(vocabulary)), vocabulary, text)


token_probability = Exercise(
    "token_probability",
    examples=paris_examples,
    fresh=known_text,
    edges=[
        Edge(
            "a text that is not one token",
            [
                Case(np.array([0.25, 0.75]), [" cat", "s"], " cats").gives(0.0),
                Case(np.array([0.25, 0.75]), [" cat", "s"], "cat").gives(0.0),
            ],
            text_of_two_tokens,
        ),
        Edge(
            "tokens that differ only in case",
            [
                Case(np.array([0.25, 0.75]), [" the", " The"], " The").gives(0.75),
                Case(np.array([0.25, 0.75]), [" the", " The"], " the").gives(0.25),
            ],
            lambda rng, size: text_with_a_double(rng, size, str.title),
        ),
        Edge(
            "several tokens with the same text",
            [Case(np.array([0.125, 0.5, 0.375]), ["?", "a", "?"], "?").gives(0.5)],
            lambda rng, size: text_with_a_double(rng, size, str),
        ),
    ],
    tolerance=RATIO,
    hints=[
        "How many tokens can have this text? Would vocabulary.index find them all?",
        "The two lists run side by side: the same id leads to a text and to its probability.",
        "Look up zip or enumerate, to walk both at once. Compare the texts with ==, and strip "
        "nothing.",
        "Keep a total that starts at 0.0 and visit every token. Then no match, one match and "
        "several matches are all the same case.",
    ],
)


@token_probability.mistake(
    "space-ignored",
    "You add up the tokens that match once their spaces are set aside. To the model they are "
    'different tokens: after a word, " Paris" starts a new one and "Paris" is glued to the last.',
)
def _(probabilities, vocabulary, text):
    return sum(p for p, token in zip(probabilities, vocabulary) if token.strip() == text.strip())


@token_probability.mistake(
    "matched-inside-tokens",
    "You count every token that contains the text. Only a token that is exactly the text counts.",
)
def _(probabilities, vocabulary, text):
    return sum(p for p, token in zip(probabilities, vocabulary) if text in token)


@token_probability.mistake(
    "softmax-twice",
    "You applied softmax to numbers that are probabilities already, which flattens them. Use "
    "them as they are.",
)
def _(probabilities, vocabulary, text):
    return sum(p for p, token in zip(shares(probabilities), vocabulary) if token == text)


@token_probability.mistake(
    "case-ignored",
    'You treat upper and lower case as alike. " The" and " the" are different tokens.',
)
def _(probabilities, vocabulary, text):
    return sum(p for p, token in zip(probabilities, vocabulary) if token.lower() == text.lower())


@token_probability.mistake(
    "first-match-only",
    "You stop at the first token with this text. Several tokens can have it, and their "
    "probabilities add up.",
)
def _(probabilities, vocabulary, text):
    return probabilities[vocabulary.index(text)] if text in vocabulary else 0.0


@token_probability.mistake(
    "last-match-only",
    "Of several tokens with this text you keep only the last, as a dict does. Their "
    "probabilities add up.",
)
def _(probabilities, vocabulary, text):
    return dict(zip(vocabulary, probabilities)).get(text, 0.0)


@token_probability.mistake(
    "assumed-one-match",
    "You count on exactly one token having this text. With none you raise ValueError where the "
    "answer is 0.0, and with several you take the first where they should add up.",
)
def _(probabilities, vocabulary, text):
    return probabilities[vocabulary.index(text)]


def loss_figure(perplexity):
    is_positive_number = isinstance(perplexity, int | float) and perplexity > 0
    return {"log of the perplexity": math.log(perplexity) if is_positive_number else math.nan}


def perplexity_examples():
    return [
        Case(np.log([[1.0, 1.0], [1.0, 7.0], [2.0, 3.0]]), [0, 1, 0]).gives(4.0),
        Case(france_logits(), FRANCE_IDS).gives(
            {"log of the perplexity": Near(FRANCE_LOSS, LOSS_ERROR)}, view=loss_figure
        ),
    ]


def far_prompt(rng, size):
    logits, token_ids = made_up_prompt(rng, size)
    return Case(far_from_zero(rng, logits), token_ids)


def unlikely_prompt(rng, size):
    """Every step costs about 300 nats, and there are at least three."""
    logits, token_ids = made_up_prompt(rng, size, length=4 + size // 3)
    for row, next_id in zip(logits, token_ids[1:]):
        row[next_id] = -rng.randint(280, 320)
    return Case(logits, token_ids)


prompt_perplexity = Exercise(
    "prompt_perplexity",
    examples=perplexity_examples,
    fresh=lambda rng, size: Case(*made_up_prompt(rng, size)),
    edges=[
        Edge(
            "a prompt of two tokens",
            [Case(np.array([[0.0, 0.0, 0.0], [1.0, 2.0, 3.0]]), [0, 2]).gives(3.0)],
            lambda rng, size: Case(*made_up_prompt(rng, size, length=2)),
        ),
        Edge(
            "logits far from 0",
            [Case(np.array([[900.0, 900.0], [-900.0, -900.0], [0.0, 1.0]]), [0, 1, 0]).gives(2.0)],
            far_prompt,
        ),
        Edge(
            "a product that underflows",
            [Case(np.array([[0.0, -400.0]] * 3), [0, 1, 1]).gives(math.exp(400))],
            unlikely_prompt,
        ),
    ],
    tolerance=RATIO,
    hints=[
        "Write a prompt of three tokens above its three rows. Which token is each row guessing?",
        "Pair each row but the last with the id one place later, and look up that id's log "
        "probability in that row.",
        "Lesson 10's log_softmax is safe for any logits. Pair rows with ids by zip, or by lesson "
        "12's a[np.arange(B), targets].",
        "You should have T - 1 log probabilities. Stay with logarithms until you have the mean "
        "surprise, and take exp only at the end.",
    ],
)


def surprises(rows, token_ids, softmax=shares):
    return np.array([-np.log(softmax(row)[i]) for row, i in zip(rows, token_ids)])


@prompt_perplexity.mistake(
    "labels-not-shifted",
    "You scored each row on the token at its own position, which it has already seen. Row t is a "
    "guess at token t + 1.",
)
def _(logits, token_ids):
    return np.exp(surprises(logits, token_ids).mean())


@prompt_perplexity.mistake(
    "first-dropped-without-shift",
    "You rightly leave out the first token, but score each other token with its own row, which "
    "has already seen it. The guess at a token is in the row before.",
)
def _(logits, token_ids):
    return np.exp(surprises(logits[1:], token_ids[1:]).mean())


@prompt_perplexity.mistake(
    "divided-by-token-count",
    "You divided the total surprise by the number of tokens. Nothing predicts the first token, "
    "so there is one step fewer than that.",
)
def _(logits, token_ids):
    return np.exp(surprises(logits, token_ids[1:]).sum() / len(token_ids))


@prompt_perplexity.mistake(
    "loss-returned",
    "You returned the mean surprise in nats, which is the loss. The perplexity is exp of that.",
)
def _(logits, token_ids):
    return surprises(logits, token_ids[1:]).mean()


@prompt_perplexity.mistake(
    "sign-lost",
    "You returned 1 over the perplexity. A surprise is minus the log probability, and a "
    "perplexity is never below 1.",
)
def _(logits, token_ids):
    return np.exp(-surprises(logits, token_ids[1:]).mean())


@prompt_perplexity.mistake(
    "bits-and-nats-mixed",
    "You raised 2 to a mean that is in nats. The power has to undo the logarithm: natural "
    "logarithms go with exp.",
)
def _(logits, token_ids):
    return 2 ** surprises(logits, token_ids[1:]).mean()


@prompt_perplexity.mistake(
    "product-underflows",
    "You multiplied the probabilities, and a product of very small ones underflows to 0. Add "
    "their logarithms instead.",
)
def _(logits, token_ids):
    steps = [shares(row)[i] for row, i in zip(logits, token_ids[1:])]
    return np.prod(steps) ** (-1 / len(steps))


@prompt_perplexity.mistake(
    "no-shift",
    "You took exp of the logits as they are, which overflows or underflows far from 0. Shift each "
    "row first so that its largest logit is 0, as in lesson 10.",
)
def _(logits, token_ids):
    return np.exp(surprises(logits, token_ids[1:], unshifted_shares).mean())


def greedy_examples():
    return [
        Case(np.array([[5.0, 0.0, 0.0], [-100.0, -99.0, -101.0]]), [2, 0]).gives([2, 0, 1]),
        Case(france_logits(), FRANCE_IDS).gives([464, 3139, 286, 4881, 318, 262]),
    ]


def tied_prompt(rng, size):
    logits, token_ids = made_up_prompt(rng, size)
    logits[-1] = tied_row(rng, size)[0]
    return Case(logits, token_ids)


append_greedy = Exercise(
    "append_greedy",
    examples=greedy_examples,
    fresh=lambda rng, size: Case(*made_up_prompt(rng, size)),
    edges=[
        Edge(
            "a tie",
            [Case(np.array([[3.0, 0.0, 1.0], [0.0, 2.0, 2.0]]), [2, 0]).gives([2, 0, 1])],
            tied_prompt,
        ),
        Edge(
            "a prompt of one token",
            [Case(np.array([[0.0, 2.0, 1.0]]), [2]).gives([2, 1])],
            lambda rng, size: Case(*made_up_prompt(rng, size, length=1)),
        ),
        Edge(
            "a long prompt",
            [Case(np.tile([0.0, 1.0], (1024, 1)), [0] * 1024).gives([0] * 1024 + [1])],
        ),
    ],
    hints=[
        "Which row matters? Would softmax change which of its entries is the highest?",
        "You want the place of the highest logit, not its value. Look up np.argmax, and what it "
        "does on a tie.",
        "Take one row of shape (V,), turn its best place into an int, and build a new list. The "
        "append method would change the caller's.",
    ],
)


@append_greedy.mistake(
    "first-position",
    "You chose from the first row, which has seen only the first token. What follows the whole "
    "prompt is in the last row.",
)
def _(logits, token_ids):
    return [*token_ids, int(logits[0].argmax())]


@append_greedy.mistake(
    "best-of-all-rows",
    "You looked for the highest logit in the whole array, counted as if its rows were laid end to "
    "end. Only the last row is about the next token.",
)
def _(logits, token_ids):
    return [*token_ids, int(logits.argmax())]


@append_greedy.mistake(
    "prompt-dropped",
    "You returned the new id alone. The model keeps nothing between calls, so its next input is "
    "the whole prompt with the new id at the end.",
)
def _(logits, token_ids):
    return int(logits[-1].argmax())


@append_greedy.mistake(
    "added-to-every-id",
    "You found the right id, but added its value to every id of the prompt, as happens when a "
    "list meets a numpy number in a sum. It belongs at the end, as one more item.",
)
def _(logits, token_ids):
    return [token_id + int(logits[-1].argmax()) for token_id in token_ids]


@append_greedy.mistake(
    "best-starts-at-zero",
    "When every logit is negative, as GPT-2's often are, you choose token 0. A search for the "
    "highest logit cannot start from a best so far of 0.",
)
def _(logits, token_ids):
    return [*token_ids, int(np.maximum(logits[-1], 0).argmax())]


@append_greedy.mistake(
    "appended-in-place",
    "The ids are right, but you added the new one to the caller's list, which no longer holds "
    "the prompt. Build a new list.",
)
def _(logits, token_ids):
    token_ids.append(int(logits[-1].argmax()))
    return token_ids


@append_greedy.mistake(
    "tie-to-higher-id",
    "On a tie you choose the highest id. It goes to the lowest.",
)
def _(logits, token_ids):
    return [*token_ids, int(best_first_ties_reversed(logits[-1])[0])]


def decode_examples():
    prompt_ids = [4299, 318, 62, 35505, 7, 77, 2599]
    greedy_ids = [1441, 299, 198, 198, 4299, 6994, 62, 35505, 7, 77, 2599, 1441]
    return [
        Case([2, 0, 1, 3], [" cat", "s", "The", " sat"]).gives("The cats sat"),
        Case(prompt_ids + greedy_ids, gpt2_vocabulary()).gives(
            "def is_prime(n): return n\n\ndef prime_prime(n): return"
        ),
    ]


def spelled(rng, size, starts_with_space):
    vocabulary = made_up_vocabulary(rng, size)
    starts = [i for i, token in enumerate(vocabulary) if token.startswith(" ") == starts_with_space]
    rest = rng.choices(range(len(vocabulary)), k=1 + size)
    return Case([rng.choice(starts), *rest], vocabulary)


decode = Exercise(
    "decode",
    examples=decode_examples,
    fresh=lambda rng, size: spelled(rng, size, starts_with_space=False),
    edges=[
        Edge("no tokens", [Case([], ["a", " b"]).gives("")]),
        Edge(
            "white space at the ends",
            [Case([1, 0, 2], [" limit", " the", "\n"]).gives(" the limit\n")],
            lambda rng, size: spelled(rng, size, starts_with_space=True),
        ),
    ],
    hints=[
        "The spaces are in the tokens already. What is left to put between two of them?",
        "Each id is an index into the vocabulary. Follow the ids in their own order.",
        "Look up str.join. The string that it is called on goes between the pieces, and may be "
        "empty.",
    ],
)


@decode.mistake(
    "joined-with-spaces",
    "You put a space between the tokens, as if they were words. A token that starts a word brings "
    "its own space, and the others carry on the word before.",
)
def _(token_ids, vocabulary):
    return " ".join(vocabulary[i] for i in token_ids)


@decode.mistake(
    "tokens-treated-as-words",
    "You replaced the tokens' own white space with one space between every two. That splits each "
    "word that is made of several tokens.",
)
def _(token_ids, vocabulary):
    return " ".join(vocabulary[i].strip() for i in token_ids)


@decode.mistake(
    "pieces-not-joined",
    "You returned a list of the tokens' texts. Join them into one string.",
)
def _(token_ids, vocabulary):
    return [vocabulary[i] for i in token_ids]


@decode.mistake(
    "position-for-id",
    "You spell out the first entries of the vocabulary, whatever the ids are. It is the id that "
    "picks a text, not its position in the list of ids.",
)
def _(token_ids, vocabulary):
    return "".join(vocabulary[i] for i in range(len(token_ids)))


@decode.mistake(
    "ends-stripped",
    "You removed the white space at the ends of the text. A continuation needs its first space, "
    "or it would run into the last word of the prompt.",
)
def _(token_ids, vocabulary):
    return "".join(vocabulary[i] for i in token_ids).strip()
