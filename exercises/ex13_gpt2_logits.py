"""Lesson 13: Reading the output of GPT-2

Until now your models have been toys. This lesson is checked on numbers that
were recorded from the real GPT-2, and they need no new mathematics.

Tokens go in
------------

GPT-2 reads tokens: pieces of text from a fixed vocabulary of 50,257. A token's
id is its index in that list. A tokenizer cuts a text into tokens, and you will
write one in lesson 18.

    "The"   " capital"   " of"   " France"   " is"
     464       3139       286      4881       318

Tokens are not words. A space belongs to the token after it, so " Paris" (6342)
and "Paris" (40313) are two tokens, each with a logit of its own. A rarer word
takes several: " is_prime" is " is", "_" and "prime".

Logits come out
---------------

Give GPT-2 those 5 ids and it returns logits of shape (5, 50257), a row per
position. Row t has seen tokens 0 to t, and scores what could follow them:

    row   has seen                     first choice   what did follow
     0    "The"                        a line break   " capital"
     1    "The capital"                " of"          " of"
     2    "The capital of"             " the"         " France"
     3    "The capital of France"      ","            " is"
     4    "The capital of France is"

Only the last row has seen the whole prompt, so it alone says what comes next.

Predict: Which token does GPT-2 put first after "The capital of France is", and
about how much probability does " Paris" get?

Answer: The first choice is " the". The answer you were waiting for is fifth,
at 3.2%, and "Paris" without its space is number 7,301.

A token's rank is its place when all are listed best first:

    rank   token       logit     probability
     1     " the"      -100.25   0.085
     2     " now"      -100.82   0.048
     3     " a"        -100.86   0.046
     4     " France"   -101.21   0.032
     5     " Paris"    -101.21   0.032

The logits z are around -100 and lower, which means nothing. Softmax sees only
their differences, and a lead of 1 makes a token e = 2.7 times as likely:

    p[i] / p[j] = exp(z[i] - z[j])      (1)

These five hold only 24% of the probability; the other 50,252 tokens share the
rest. GPT-2 gives a distribution over how such a text tends to go on, never an
answer.

Scoring and writing
-------------------

The earlier rows score the prompt itself, by lesson 12's teacher forcing. If x
holds its T ids, and p[t, i] is the probability that row t gives to token i:

    perplexity = exp(-mean(log(p[t - 1, x[t]]) for t in range(1, T)))    (2)

Our rows gave the four tokens that did follow the probabilities 0.000115,
0.164, 0.00654 and 0.122. That is a mean surprise of 4.50 nats, and a
perplexity of exp(4.50) = 90. It is per token, so it cannot be compared with
the perplexities per character of the earlier lessons.

To write, GPT-2 needs the autoregressive loop around it:

         +-----------+     +-------+        +----------+     +--------+
    ---->| tokenizer |--+->| GPT-2 |------->| last row |---->| choose |
    text +-----------+  ^  +-------+ (T, V) +----------+     +--------+
                        |                                        |
                        +------------ append the id -------------+
    Figure: the model sees only ids. The vocabulary spells them out.

With the first choice every time, which is greedy decoding, our prompt goes on
" the capital of the French Republic, and the capital of the". You write one
turn of that loop here, and the model itself in lesson 17.

What kind of thing GPT-2 is
---------------------------

Nobody told GPT-2 about France. It was trained only to predict web pages, with
the loss of lesson 11. It ranks " Paris" fifth among 50,257 because knowing
which city goes with which country made that loss lower.

But " France" is just as likely, and a sampler would write "The capital of
France is France" as often as the truth. A high probability says that a text is
plausible, not that it is true. Softmax always hands out all its probability,
so a prompt about a country that does not exist gets a continuation too. This
is one source of hallucination: fluent statements with no fact behind them.

GPT-2 is a base model: it completes documents. Give it a question, and it may
go on with an answer, or with more questions, as a page of homework would. An
assistant starts as a base model and takes more training, first on
conversations in which requests are answered (instruction tuning), and then on
people's judgements of which replies are better. It still returns rows of
logits, which you would read just as you do here. Lesson 21 sets the two kinds
side by side.

Summary
-------

- A tokenizer turns text into ids. Tokens are pieces of words, and carry their
  own spaces.
- For T ids the model returns T rows of logits. The last predicts the next
  token, and the others give the prompt's perplexity.
- Predicting text teaches a model facts, but plausible is not true: hence
  hallucination.
- A base model completes documents. An assistant takes more training.

Read next
---------

- Radford and others, 2019, "Language Models are Unsupervised Multitask
  Learners". The GPT-2 paper, on what prediction alone teaches a model.
- Ouyang and others, 2022, "Training language models to follow instructions
  with human feedback". How a base model is made into an assistant.

Questions to think about:

1. " the" is more likely than " Paris". Does that show that GPT-2 has the
   capital of France wrong?
2. Why is a prompt that ends in a space, "The capital of France is ", a poor
   way to ask for the next word?
3. You give GPT-2 the prompt "Write a poem about rain." and it goes on with
   more instructions instead of a poem. Has it failed at what it was trained
   for?
"""

import numpy as np
from ex10_softmax import log_softmax, softmax
from numpy.typing import NDArray

Array = NDArray[np.float64]  # in this lesson, every value is finite


def next_token_distribution(logits: Array) -> Array:
    """Return the probability of each token coming after the whole prompt.

    `logits` has shape (T, V): a row for each of the prompt's T >= 1 positions
    and a column for each of V tokens. The result has shape (V,) and adds up
    to 1. Logits may be so far above or below 0 that exp overflows or
    underflows. Leave `logits` unchanged.

    >>> logits = np.array([[5.0, 0.0, 0.0], [-100.0, -99.0, -101.0]])
    >>> next_token_distribution(logits).round(3).tolist()
    [0.245, 0.665, 0.09]
    """
    raise NotImplementedError


def top_tokens(row: Array, vocabulary: list[str], k: int) -> list[tuple[str, float]]:
    """Return the k most likely tokens as (text, probability), best first.

    `row` holds one position's logits, shape (V,), and `vocabulary[i]` is the
    text of token i. Return each text exactly as it is, spaces included. A
    probability is the token's share among all V tokens, not just these k.

    The higher logit comes first, even where both probabilities underflow to
    0.0. Of tokens with equal logits, the lower id comes first. `k` is at least
    1; if it is above V, return all V tokens. Logits may be so far above or
    below 0 that exp overflows or underflows. Leave the arguments unchanged.

    >>> best = top_tokens(np.array([0.0, 1.0, -1.0]), ["a", " b", "c"], 2)
    >>> [(text, round(probability, 3)) for text, probability in best]
    [(' b', 0.665), ('a', 0.245)]
    """
    raise NotImplementedError


def token_rank(row: Array, token_id: int) -> int:
    """Return a token's place when all are listed best first: 1 for the best.

    `row` holds one position's logits, shape (V,), and 0 <= token_id < V. The
    higher logit comes first, even where both probabilities underflow to 0.0.
    Of tokens with equal logits, the lower id comes first, so no two tokens
    share a rank. Leave `row` unchanged.

    >>> token_rank(np.array([0.0, 1.0, -1.0]), 0)
    2
    >>> token_rank(np.array([4.0, 9.0, 4.0]), 2)
    3
    """
    raise NotImplementedError


def token_probability(probabilities: Array, vocabulary: list[str], text: str) -> float:
    """Return the probability that the next token is exactly `text`.

    `probabilities` is a next-token distribution, shape (V,), and
    `vocabulary[i]` is the text of token i. Spaces and case count. Return 0.0
    if no single token has this text. If several have, add up their
    probabilities: some of GPT-2's tokens hold only part of a character, and
    many of those show as the same placeholder. Leave the arguments unchanged.

    >>> probabilities = np.array([0.125, 0.5, 0.375])
    >>> vocabulary = ["Paris", " the", " Paris"]
    >>> token_probability(probabilities, vocabulary, " Paris")
    0.375
    >>> token_probability(probabilities, vocabulary, "the")
    0.0
    """
    raise NotImplementedError


def prompt_perplexity(logits: Array, token_ids: list[int]) -> float:
    """Return the model's perplexity on the prompt that it was given.

    `token_ids` holds the prompt's T >= 2 ids, and `logits` has shape (T, V).
    Row t predicts token t + 1, so there are T - 1 steps: nothing predicts the
    first token, and the last row is not used. The perplexity is that of lesson
    6, over those steps.

    No step has a probability below 1e-300, but their product may underflow.
    Logits may be so far above or below 0 that exp overflows or underflows.
    Leave the arguments unchanged.

    Here row 0 gives token 1 a probability of 1/2, and row 1 gives token 0 a
    probability of 1/8. The surprises are log 2 and log 8; their mean is log 4.

    >>> logits = np.log([[1.0, 1.0], [1.0, 7.0], [2.0, 3.0]])
    >>> round(prompt_perplexity(logits, [0, 1, 0]), 3)
    4.0
    """
    raise NotImplementedError


def append_greedy(logits: Array, token_ids: list[int]) -> list[int]:
    """Return the prompt's ids followed by the id of the likeliest next token.

    `token_ids` holds the prompt's T >= 1 ids, and `logits`, shape (T, V), is
    the model's output for them. A tie goes to the lowest id. The result is a
    new list of T + 1 ids, ready to go back into the model. Leave the arguments
    unchanged.

    >>> logits = np.array([[5.0, 0.0, 0.0], [-100.0, -99.0, -101.0]])
    >>> append_greedy(logits, [2, 0])
    [2, 0, 1]
    """
    raise NotImplementedError


def decode(token_ids: list[int], vocabulary: list[str]) -> str:
    """Return the text that these tokens spell; "" for no tokens.

    `vocabulary[i]` is the text of token i, and every id is in range. Tokens
    bring their own spaces and line breaks: add none and remove none, not even
    at the ends. Leave the arguments unchanged.

    >>> decode([2, 0, 1, 3], [" cat", "s", "The", " sat"])
    'The cats sat'
    """
    raise NotImplementedError
