"""Lesson 12: The generation loop

A trained model is a fixed function. Give it T tokens and it returns T rows of
logits, where row t scores what could follow the tokens up to and including
position t. It chooses nothing and remembers nothing between calls. Text comes
out of a loop around it, which starts from some given tokens, the prompt:

    +--------+     +-------+          +----------+     +---------+
    | tokens |---->| model |--------->| settings |---->| softmax |
    +--------+     +-------+ last row +----------+     +---------+
        ^                                                   |
        |                       +----------------+          |
        +-------- append -------| draw one token |<---------+
                                +----------------+
    Figure: each turn of the loop makes the text one token longer.

A model that reads its own output like this is called autoregressive, and the
way that each token is chosen is the decoding strategy. You have met two.
Greedy choice (lesson 3) tends to repeat itself. Plain sampling (lesson 4)
sooner or later draws a bad token: if the bad ones together hold just 1% at
each step, only 13% of texts get through 200 steps without one.

The settings
------------

The familiar settings of a text generator steer between those two, and all
belong to the loop. Each edits the last row of logits before softmax, and
removes a token by giving it -inf. Softmax then shares all the probability
among the rest. Take the logits [2, 1, 0, -1]:

    setting             logits                  probabilities
    none                2    1     0    -1      0.644  0.237  0.087  0.032
    temperature 0.5     4    2     0    -2      0.865  0.117  0.016  0.002
    temperature 2       1    0.5   0    -0.5    0.455  0.276  0.167  0.102
    top-k, k = 2        2    1    -inf  -inf    0.731  0.269  0      0
    top-p, p = 0.9      2    1     0    -inf    0.665  0.245  0.090  0
    penalty 2           1    1     0    -2      0.414  0.414  0.152  0.021

The temperature, tau, divides the logits z:

    probabilities = softmax(z / tau)      (1)

Below 1 it widens the gaps between them and above 1 it narrows them, but it
never changes their order. Near 0 the favourite takes everything, so 0 is taken
to mean the greedy choice.

Top-k keeps the k best tokens, and cuts off the tail of unlikely ones. But no k
suits every step: after "Once upon a" one token is enough, and after "My name
is" hundreds are reasonable. Top-p, or nucleus sampling, adapts. It keeps the
fewest best tokens whose probabilities reach p, which are called the nucleus.
Above, 0.644 + 0.237 falls short of 0.9, so the third token stays too.

Predict: Top-p at 0.9 kept three of those four tokens. How many does it keep if
a temperature of 0.5 is applied first?

Answer: Two, since 0.865 + 0.117 is already past 0.9. The order of the settings
matters, because each sees the logits that the one before has left.

A repetition penalty, theta, lowers the logit of every token that is already in
the text. (In the table, the text so far holds the first and the last token.)

Predict: Would it do to divide each of those logits by 2?

Answer: No. That takes -1 up to -0.5, and rewards the repetition. A negative
logit has to be multiplied.

So for a token i that has been seen:

    penalised[i] = (z[i] / theta if z[i] > 0 else z[i] * theta)      (2)

The rules here, and the order in which `generate` applies them, are those of
the Hugging Face library `transformers`, except that it has a separate switch
for greedy in place of a temperature of 0.

Choosing and sorting in numpy
-----------------------------

A logit's place in its row is its token's id, so every setting must leave each
logit where it stands. These calls help, and lesson 0 has more on them. A
comparison gives a mask, an array of True and False, and `np.where` picks from
its second argument where the mask is True and from its third elsewhere. With
`x = np.array([30, 10, 40, 20])`:

    x > 25                     [True, False, True, False]
    np.where(x > 25, x, 0)     [30, 0, 40, 0]
    np.count_nonzero(x > 25)   2: how many are True
    np.arange(4)               [0, 1, 2, 3]: all the places
    x.argmax()                 2: the place of the first highest value
    np.sort(x)                 [10, 20, 30, 40]: a sorted copy, rising
    np.argsort(x)              [1, 3, 0, 2]: where those values came from
    np.argsort(x)[::-1]        [2, 0, 3, 1]: the same, from highest down
    np.argsort(-x, kind="stable")   the same, with ties in their old order
    (x > 25).argmax()          0: the place of the first True
    x[[2, 0]]                  [40, 30]: a list of places picks several
    np.cumsum(x)               [30, 40, 80, 100]: the running sum

You can also assign to a list of places, as in `y[[2, 0]] = 0`. That changes y,
so make it with `y = x.copy()` first. Here is top-p at 0.8, worked by hand for
the logits [0, 2, -1, 1]:

    ids, best first       1       3       0       2
    their probabilities   0.644   0.237   0.087   0.032
    running sum           0.644   0.881   0.968   1
    in the nucleus        yes     yes     no      no

So ids 1 and 3 stay, and the result is [-inf, 2, -inf, 1].

The draw is lesson 4's, and uses a running sum too, this time in the order of
the ids. With no setting, those logits give the sums [0.087, 0.731, 0.763, 1].
A random number u = 0.75 chooses id 2, the first whose sum exceeds it.

Training needs no loop
----------------------

In training, the whole true text x goes in at once, and row t is scored on the
probability p that it gave to token t + 1, its target:

    tokens in   "the"   "cat"   "sat"   "down"
                  |       |       |       |
                  v       v       v       v
    logits      row 0   row 1   row 2   row 3
    target      "cat"   "sat"   "down"  none
    Figure: the targets are the tokens, moved one place to the left.

So T tokens make T - 1 steps, and the loss is their mean surprise:

    loss = -sum(log(p[t - 1, x[t]]) for t in range(1, T)) / (T - 1)    (3)

That takes one entry from each row. Two lists of places do it: numpy pairs them
up, the first giving rows and the second columns. For an array of B rows and a
list of B targets, the idiom is `a[np.arange(B), targets]`. With
`a = np.array([[1, 2], [3, 4], [5, 6]])`:

    a[np.arange(3), [1, 0, 1]]   [2, 3, 6]: a[0, 1], a[1, 0] and a[2, 1]
    a[:, [1, 0, 1]]              three whole columns, which is not the same

Scoring a text this way is called teacher forcing: whatever the model would
have chosen, it goes on from the true token. In generation it goes on from its
own output, so only there can one bad choice lead to the next, in contexts that
training never showed it. That mismatch is known as exposure bias.

Summary
-------

- Generation is autoregressive: call the model, edit the last row of logits,
  draw a token, append it, and repeat.
- Temperature sharpens or flattens the distribution. Top-k and top-p (nucleus
  sampling) cut off its tail, and a repetition penalty lowers what was seen.
- The decoding strategy changes the text, and leaves the model as it is.
- Teacher forcing scores every position of a true text in one call, so the
  loss never sees the model's own mistakes.

Read next
---------

- Holtzman, Buys, Du, Forbes and Choi, 2020, "The Curious Case of Neural Text
  Degeneration". It shows why the likeliest text is dull, and introduces top-p.
- Fan, Lewis and Dauphin, 2018, "Hierarchical Neural Story Generation". It
  writes stories by top-k sampling.
- Keskar and others, 2019, "CTRL: A Conditional Transformer Language Model for
  Controllable Generation". The repetition penalty comes from here.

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
    raise NotImplementedError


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
    raise NotImplementedError


def top_p(logits: Array, p: float) -> Array:
    """Return the logits, with -inf for all but the fewest best that reach `p`.

    What is kept is the nucleus: the smallest set of likeliest tokens whose
    softmax probabilities add up to `p` or more. So at least one token always
    is. The logits that are kept keep their values and their places.

    `logits` is as for `apply_temperature`, with finite values between -1e6 and
    1e6, and 0 < p < 1. The checks never have two equal finite logits, or a sum
    so close to `p` that rounding decides. Leave `logits` unchanged.

    Here the probabilities are 0.087, 0.644, 0.032 and 0.237:

    >>> top_p(np.array([0.0, 2.0, -1.0, 1.0]), 0.9).tolist()
    [0.0, 2.0, -inf, 1.0]
    >>> top_p(np.array([0.0, 2.0, -1.0, 1.0]), 0.5).tolist()
    [-inf, 2.0, -inf, -inf]
    """
    raise NotImplementedError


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
    raise NotImplementedError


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

    `model` takes a list of T ids and returns finite logits of shape (T, V).
    Each new token is drawn from its prediction after all ids so far, the
    prompt's included. The settings act on that prediction in this order: the
    repetition penalty on all ids so far, the temperature, top-k unless `k` is
    None, top-p unless `p` is None.

    Each new token uses the next unused number u of `draws`. It is the first id,
    going up from 0, at which the running sum of the probabilities exceeds u.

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
    raise NotImplementedError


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
    raise NotImplementedError
