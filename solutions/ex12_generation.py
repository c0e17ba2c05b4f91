"""Lesson 12: The generation loop

A trained model is a fixed function. Give it T tokens and it returns T rows of
logits, where row t scores what could follow the tokens up to and including
position t. It chooses nothing and remembers nothing between calls. Text comes
out of a loop around it: call the model, take the last row, choose a token,
append it, and call the model again on the longer list.

The familiar settings of a text generator all belong to that loop. Each edits
the last row of logits before softmax, and removes a token by giving it -inf.
Take the logits [2, 1, 0, -1]:

    setting             logits                  probabilities
    none                2    1     0    -1      0.644  0.237  0.087  0.032
    temperature 0.5     4    2     0    -2      0.865  0.117  0.016  0.002
    temperature 2       1    0.5   0    -0.5    0.455  0.276  0.167  0.102
    top-k, k = 2        2    1    -inf  -inf    0.731  0.269  0      0
    top-p, p = 0.9      2    1     0    -inf    0.665  0.245  0.090  0
    penalty 2           1    1     0    -2      0.414  0.414  0.152  0.021

Temperature divides the logits. Below 1 it widens the gaps between them and
above 1 it narrows them. Near 0 the favourite takes everything, so 0 is taken
to mean the greedy choice of lesson 3.

Top-k keeps the k best tokens. Top-p keeps the fewest best tokens whose
probabilities reach p: above, 0.644 + 0.237 falls short of 0.9, so the third
token stays too. Both cut off the many unlikely tokens that, taken together,
would be drawn quite often.

A repetition penalty lowers the logit of every token that is already in the
text. Dividing lowers a positive logit but would raise a negative one, so a
negative one is multiplied. (In the table, the text so far holds the first and
the last token.) The rules here, and the order in which `generate` applies
them, are those of the Hugging Face library `transformers`, except that it has
a separate switch for greedy in place of a temperature of 0.

Training needs no such loop. The whole true text goes in at once, and row t is
scored on the probability it gave to token t + 1. That is called teacher
forcing: whatever the model would have chosen, it goes on from the true token.
In generation it goes on from its own output, so only there can one bad choice
lead to the next.

Questions to think about:

1. Which of the four settings can change the text when the choice is greedy?
2. A model has a low teacher-forced loss, yet its long texts drift into
   nonsense. How can both be true?
"""

from collections.abc import Callable

import numpy as np
from ex10_softmax import log_softmax, softmax
from numpy.typing import NDArray

Array = NDArray[np.float64]
Model = Callable[[list[int]], Array]  # T token ids -> logits of shape (T, V)


def toy_model(weights: list[list[float]]) -> Model:
    """Return a small model to try `generate` on. This one is written for you.

    `weights` has V rows of V numbers. The logits at a position are the weights
    of its token, plus the logits of the position before, moved one place to
    the right and wrapped around. So each row depends on all the tokens so far.

    >>> model = toy_model([[0.0, 1.0, 2.0], [3.0, 0.0, 0.0], [0.0, 0.0, 1.0]])
    >>> model([0, 1]).tolist()
    [[0.0, 1.0, 2.0], [5.0, 0.0, 1.0]]
    """

    def model(tokens: list[int]) -> Array:
        row = [0.0] * len(weights)
        rows = []
        for token in tokens:
            row = [weight + row[place - 1] for place, weight in enumerate(weights[token])]
            rows.append(row)
        return np.array(rows)

    return model


def apply_temperature(logits: Array, temperature: float) -> Array:
    """Return the logits divided by `temperature`, which is 0 or more.

    `logits` has shape (V,), as has the result. Some logits may be -inf, though
    not all, and those stay -inf.

    A temperature of 0 means greedy: the highest logit keeps its value and all
    the others become -inf. If several are highest, only the one with the
    lowest id is kept. Leave `logits` unchanged.

    >>> apply_temperature(np.array([1.0, 3.0, -2.0]), 0.5).tolist()
    [2.0, 6.0, -4.0]
    >>> apply_temperature(np.array([1.0, 3.0, 3.0]), 0.0).tolist()
    [-inf, 3.0, -inf]
    """
    if temperature == 0:
        return np.where(np.arange(len(logits)) == logits.argmax(), logits, -np.inf)
    return logits / temperature


def top_k(logits: Array, k: int) -> Array:
    """Return the logits, with -inf for each one that is below the k-th highest.

    `logits` is as for `apply_temperature`, and `k` is at least 1. The logits
    that are kept keep their values and their places.

    Equal logits are counted one by one: the second highest of [5, 5, 2] is 5.
    All that equal the k-th highest are kept, so more than k may be left. If
    `k` is V or more, all are kept. Leave `logits` unchanged.

    >>> top_k(np.array([1.0, 3.0, 0.0, 2.0]), 2).tolist()
    [-inf, 3.0, -inf, 2.0]
    >>> top_k(np.array([2.0, 3.0, 0.0, 2.0]), 2).tolist()
    [2.0, 3.0, -inf, 2.0]
    """
    lowest_kept = np.sort(logits)[-min(k, len(logits))]
    return np.where(logits >= lowest_kept, logits, -np.inf)


def top_p(logits: Array, p: float) -> Array:
    """Return the logits, with -inf for all but the fewest best that reach `p`.

    Go through the tokens from most to least likely, adding up their softmax
    probabilities, and stop once the sum reaches `p`. The token that takes it
    there is kept too, so at least one always is. The logits that are kept keep
    their values and their places.

    `logits` is as for `apply_temperature`, with finite values between -1e6 and
    1e6, and 0 < p < 1. The checks never have two equal finite logits, or a sum
    so close to `p` that rounding decides. Leave `logits` unchanged.

    Here the probabilities are 0.087, 0.644, 0.032 and 0.237:

    >>> top_p(np.array([0.0, 2.0, -1.0, 1.0]), 0.9).tolist()
    [0.0, 2.0, -inf, 1.0]
    >>> top_p(np.array([0.0, 2.0, -1.0, 1.0]), 0.5).tolist()
    [-inf, 2.0, -inf, -inf]
    """
    best_first = np.argsort(logits, kind="stable")[::-1]
    running = np.cumsum(softmax(logits)[best_first])
    kept = 1 + np.count_nonzero(running < p)
    filtered = logits.copy()
    filtered[best_first[kept:]] = -np.inf
    return filtered


def repetition_penalty(logits: Array, tokens: list[int], penalty: float) -> Array:
    """Return the logits, with those of the ids in `tokens` penalised.

    Such a logit is divided by `penalty` if it is positive and multiplied by
    `penalty` if it is negative; 0 stays 0. That happens once, however often
    the id occurs. The other logits keep their values.

    `logits` is finite, with shape (V,), as has the result. `tokens` holds ids
    between 0 and V - 1 and may be empty, and `penalty` is at least 1. Leave
    `logits` and `tokens` unchanged.

    >>> repetition_penalty(np.array([3.0, 1.0, -1.0]), [0, 2, 0], 2.0).tolist()
    [1.5, 1.0, -2.0]
    """
    seen = np.isin(np.arange(len(logits)), tokens)
    penalised = np.where(logits < 0, logits * penalty, logits / penalty)
    return np.where(seen, penalised, logits)


def generate(
    model: Model,
    prompt: list[int],
    draws: list[float],
    max_new_tokens: int,
    end_token: int | None = None,
    penalty: float = 1.0,
    temperature: float = 1.0,
    k: int | None = None,
    p: float | None = None,
) -> list[int]:
    """Return the ids of the prompt followed by those of the new tokens.

    For each new token:

    1. Call `model` on the list of all ids so far, the prompt's included. It
       returns finite logits of shape (T, V). Take the last row.
    2. Apply, in this order: the repetition penalty on all ids so far, the
       temperature, top-k unless `k` is None, top-p unless `p` is None.
    3. Take the softmax, and the next unused number u of `draws`. Going up from
       id 0, choose the first id at which the running sum of the probabilities
       exceeds u.

    Stop after `max_new_tokens` new tokens (0 or more), or as soon as a new
    token is `end_token`, which stays in the result. An end token in the prompt
    stops nothing, and None means that there is no end token.

    `prompt` is not empty, and each setting is as for its function above.
    `draws` holds at least `max_new_tokens` numbers with 0 <= u < 1. The checks
    have no step at which rounding or a tie in top-p decides, and no logit
    beyond 1e6. Leave `prompt` and `draws` unchanged.

    Here the first step has probabilities 0.090, 0.245 and 0.665:

    >>> model = toy_model([[0.0, 1.0, 2.0], [3.0, 0.0, 0.0], [0.0, 0.0, 1.0]])
    >>> generate(model, [0], [0.2, 0.5], 2)
    [0, 1, 0]
    >>> generate(model, [0], [0.2, 0.5], 2, end_token=1)
    [0, 1]
    >>> generate(model, [0], [0.2, 0.5], 1, temperature=0.0)
    [0, 2]
    """
    tokens = list(prompt)
    for u in draws[:max_new_tokens]:
        logits = repetition_penalty(model(tokens)[-1], tokens, penalty)
        logits = apply_temperature(logits, temperature)
        if k is not None:
            logits = top_k(logits, k)
        if p is not None:
            logits = top_p(logits, p)
        running = np.cumsum(softmax(logits))
        # Rounding can leave the last sum just short of 1, and so below u.
        tokens.append(int(np.argmax(running > u * running[-1])))
        if tokens[-1] == end_token:
            break
    return tokens


def teacher_forced_loss(logits: Array, tokens: list[int]) -> float:
    """Return the mean surprise, in nats, of each token given those before it.

    `tokens` holds T ids, at least 2, and `logits` is what a model returned for
    them, with shape (T, V). The softmax of row t predicts `tokens[t + 1]`.
    Nothing predicts the first token and the last row has nothing to predict,
    so the mean is over T - 1 steps.

    A finite logit lies between -1e6 and 1e6, and every row has one. The loss
    is inf if a true next token has the logit -inf. Otherwise it is finite,
    even where a probability is too small for a float. Leave `logits` and
    `tokens` unchanged.

    Here the two steps have probabilities 0.5 and 0.731:

    >>> logits = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 9.0]])
    >>> round(teacher_forced_loss(logits, [0, 1, 0]), 3)
    0.503
    """
    positions = np.arange(len(tokens) - 1)
    return float(-log_softmax(logits)[positions, tokens[1:]].mean())
