"""Lesson 15: A neural language model

To a table of counts, "the cat" and "the dog" are strangers: what it learns
about one says nothing about the other. In 2003, Bengio, Ducharme, Vincent and
Jauvin published a way out, "A Neural Probabilistic Language Model". Give each
token an embedding, as in lesson 10, and compute the logits from the embeddings
of the whole context. Tokens that behave alike come to have like embeddings, so
a context that was never seen can borrow from its neighbours.

Here is their network, without its optional shortcut from inputs to logits. It
reads a batch of B contexts at once, each of n tokens, and every array below
has a row for each context. An embedding has d numbers, the hidden layer has H
and the vocabulary has V tokens.

    inputs = the n embeddings, side by side            (B, n * d)
    sums   = inputs @ hidden_weights + hidden_bias     (B, H)
    hidden = tanh(sums)                                (B, H)
    logits = hidden @ output_weights + output_bias     (B, V)
    loss   = mean of -log P(the token that came next)

A line of the form y = x @ weights + bias is called a linear layer. Between the
two, tanh bends each number into the range from -1 to 1.

Training is the gradient descent of lesson 11, so it needs the slope of the
loss for every number in the network. Write d_x for the slopes of an array x.
It has the shape of x, and says how fast the loss rises as each entry rises.
Backpropagation finds them all by going through the lines above from last to
first. It needs one rule, the chain rule of calculus: if x moves y, and y moves
the loss, multiply the two rates; if x acts by several routes, add them up.

The loss. As in lesson 11, a row of d_logits is the probabilities, less 1 for
the token that came. The loss is a mean, so all of it is divided by B.

A linear layer. y[b, j] is bias[j] plus the sum of x[b, i] * weights[i, j] over
all i. So it rises with x[b, i] at the rate weights[i, j], with weights[i, j]
at the rate x[b, i], and with bias[j] at the rate 1. Adding up the routes:

    d_x[b, i]       = sum over j of d_y[b, j] * weights[i, j]
    d_weights[i, j] = sum over b of d_y[b, j] * x[b, i]
    d_bias[j]       = sum over b of d_y[b, j]

The tanh. Where its output is h, it rises at the rate 1 - h * h.

The embeddings. Each was copied into the inputs wherever its token stood, so
its slope is the sum of the slopes of all those copies.

Follow `tiny_network()` on the context [0, 1], when token 1 comes next. Read
down the left side, and then up the right.

    inputs   1      2        d_inputs   0.563   0.282   times 0.5, and 0.25
    sums     0.5             d_sums     1.126           times 1 - 0.462 ** 2
    hidden   0.462           d_hidden   1.432           0.716 * 1 - 0.716 * -1
    logits   0.462 -0.462    d_logits   0.716  -0.716   0.716, and 0.284 - 1
    P        0.716  0.284
    loss     1.259

You can test any slope by finite differences. Raise one number by 1e-6, then
lower it by 1e-6, and divide the gap between the two losses by 2e-6. That is
too rough for the checks and too slow for training: it runs the network twice
for each number, where backpropagation goes forward once and back once.

Each training step uses a new random batch instead of the whole text, which is
called stochastic gradient descent. The demo takes thousands of such steps with
your functions. Loops pass the checks, but the demo needs the speed of @. In
numpy, x.T swaps rows with columns, x.reshape(rows, -1) deals the same numbers
into that many rows, and x[[2, 0, 2]] picks out rows 2, 0 and 2.

A network this small need not beat a well-smoothed table, and the demo puts it
next to the one of lesson 14. What sets it apart is how it grows: it can take a
longer context or more layers, and be trained in just the same way.

Questions to think about:

1. Lesson 11 started from all zeros. Why would that fail here?
2. With V = 65, d = 16 and H = 128, how many numbers does one more token of
   context add to the network? What does it do to the table of lesson 9?
"""

import numpy as np
from ex10_softmax import log_softmax, softmax
from numpy.typing import NDArray

Array = NDArray[np.float64]
Network = dict[str, Array]  # the five arrays that `random_network` makes
Contexts = list[list[int]]  # B lists of n token ids each, oldest token first


def random_network(
    vocab_size: int, context_length: int, dimension: int, hidden_size: int, seed: int
) -> Network:
    """Return an untrained network. This one is written for you.

    The four sizes are V, n, d and H. Here and in every exercise they are at
    least 1, as is B, and all arrays hold finite floats.

    >>> for name, array in random_network(5, 2, 3, 4, seed=0).items():
    ...     print(name, array.shape)
    embeddings (5, 3)
    hidden_weights (6, 4)
    hidden_bias (4,)
    output_weights (4, 5)
    output_bias (5,)
    """
    rng = np.random.default_rng(seed)
    width = context_length * dimension
    # Small weights keep tanh off its flat ends, and make the first guess nearly even.
    return {
        "embeddings": rng.normal(size=(vocab_size, dimension)),
        "hidden_weights": rng.normal(scale=0.5 / width**0.5, size=(width, hidden_size)),
        "hidden_bias": np.zeros(hidden_size),
        "output_weights": rng.normal(scale=0.01, size=(hidden_size, vocab_size)),
        "output_bias": np.zeros(vocab_size),
    }


def tiny_network() -> Network:
    """Return the network of the lesson's example. This one is written for you.

    It has V = 2, n = 2, d = 1 and H = 1.

    >>> tiny_network()["embeddings"].tolist()
    [[1.0], [2.0]]
    """
    return {
        "embeddings": np.array([[1.0], [2.0]]),
        "hidden_weights": np.array([[0.5], [0.25]]),
        "hidden_bias": np.array([-0.5]),
        "output_weights": np.array([[1.0, -1.0]]),
        "output_bias": np.array([0.0, 0.0]),
    }


def embed_contexts(embeddings: Array, contexts: Contexts) -> Array:
    """Return the network's inputs: each context's embeddings, side by side.

    `embeddings` has shape (V, d). `contexts` holds B lists of n ids between 0
    and V - 1, and an id may repeat. Row b of the result is the whole embedding
    of contexts[b][0], then that of contexts[b][1], and so on. The shape is
    (B, n * d), even where B is 1. Leave the arguments unchanged.

    >>> embeddings = np.array([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]])
    >>> embed_contexts(embeddings, [[2, 0], [0, 1]]).tolist()
    [[5.0, 6.0, 1.0, 2.0], [1.0, 2.0, 3.0, 4.0]]
    """
    looked_up = embeddings[np.array(contexts)]
    return looked_up.reshape(len(contexts), -1)


def hidden_and_logits(network: Network, inputs: Array) -> tuple[Array, Array]:
    """Run the two layers, and return `hidden` and `logits`, in that order.

    `network` has the five arrays of `random_network`, and `inputs` has shape
    (B, n * d). `hidden` is the first linear layer after tanh, shape (B, H).
    `logits` is the second linear layer, shape (B, V), with no softmax. A sum
    may be far too large for exp. Leave the arguments unchanged.

    >>> hidden, logits = hidden_and_logits(tiny_network(), np.array([[1.0, 2.0]]))
    >>> hidden.round(3).tolist(), logits.round(3).tolist()
    ([[0.462]], [[0.462, -0.462]])
    """
    hidden = np.tanh(inputs @ network["hidden_weights"] + network["hidden_bias"])
    logits = hidden @ network["output_weights"] + network["output_bias"]
    return hidden, logits


def batch_loss(logits: Array, targets: list[int]) -> float:
    """Return the mean over the rows of -log P(that row's target), in nats.

    `logits` has shape (B, V), and P is the softmax of each row. `targets`
    holds B ids, which may repeat: targets[b] came after the context of row b.
    Logits lie between -1e6 and 1e6, and the loss is finite even where a
    probability is too small for a float. Leave the arguments unchanged.

    >>> logits = np.array([[1.0, 0.0], [0.0, 0.0]])
    >>> round(batch_loss(logits, [1, 0]), 3)  # P is 0.269, then 0.5
    1.003
    """
    rows = np.arange(len(targets))
    return float(-log_softmax(logits)[rows, targets].mean())


def loss_backward(logits: Array, targets: list[int]) -> Array:
    """Return d_logits: the slope of `batch_loss` for each logit, shape (B, V).

    The arguments are as for `batch_loss`, huge logits included. Here and
    below, use the lesson's formulas: finite differences are not exact enough.
    Never clip a slope, however steep. Leave the arguments unchanged.

    >>> logits = np.array([[1.0, 0.0], [0.0, 0.0]])
    >>> loss_backward(logits, [1, 0]).round(3).tolist()
    [[0.366, -0.366], [-0.25, 0.25]]
    """
    errors = softmax(logits)
    errors[np.arange(len(targets)), targets] -= 1
    return errors / len(targets)


def linear_backward(x: Array, weights: Array, d_y: Array) -> tuple[Array, Array, Array]:
    """Return d_x, d_weights and d_bias for the layer y = x @ weights + bias.

    `x` has shape (B, I), `weights` (I, J) and `d_y` (B, J), with every size at
    least 1. The results have the shapes (B, I), (I, J) and (J,). Do not divide
    by B: `d_y` has that in it already. Leave the arguments unchanged.

    >>> x, weights = np.array([[1.0, 2.0], [3.0, 4.0]]), np.array([[5.0], [6.0]])
    >>> d_x, d_weights, d_bias = linear_backward(x, weights, np.array([[1.0], [2.0]]))
    >>> d_x.tolist(), d_weights.tolist(), d_bias.tolist()
    ([[5.0, 6.0], [10.0, 12.0]], [[7.0], [10.0]], [3.0])
    """
    return d_y @ weights.T, x.T @ d_y, d_y.sum(axis=0)


def tanh_backward(hidden: Array, d_hidden: Array) -> Array:
    """Return d_sums, given hidden = tanh(sums) and d_hidden.

    `hidden` is what came out of tanh, so it lies between -1 and 1, both
    included. The arguments and the result all have shape (B, H). Leave the
    arguments unchanged.

    >>> tanh_backward(np.array([[0.5, 0.0]]), np.array([[2.0, 3.0]])).tolist()
    [[1.5, 3.0]]
    """
    return d_hidden * (1 - hidden * hidden)


def embedding_backward(embeddings: Array, contexts: Contexts, d_inputs: Array) -> Array:
    """Return d_embeddings, shape (V, d), given the slopes of the inputs.

    `embeddings` and `contexts` are as for `embed_contexts`, and `d_inputs` has
    the shape of its result, (B, n * d). A token's row is the sum of the slopes
    of all its copies, within a context and across contexts. A token that is in
    no context gets zeros. Leave the arguments unchanged.

    >>> d_inputs = np.array([[1.0, 2.0], [3.0, 4.0]])
    >>> embedding_backward(np.ones((4, 1)), [[2, 0], [0, 1]], d_inputs).tolist()
    [[5.0], [4.0], [1.0], [0.0]]
    """
    tokens = np.ravel(contexts)
    d_embeddings = np.zeros(embeddings.shape)
    # d_embeddings[tokens] += ... would add only one copy of a repeated token.
    np.add.at(d_embeddings, tokens, d_inputs.reshape(len(tokens), -1))
    return d_embeddings


def backpropagate(network: Network, contexts: Contexts, targets: list[int]) -> Network:
    """Return the slope of the batch's loss for every number in the network.

    The loss is that of `embed_contexts`, `hidden_and_logits` and `batch_loss`,
    run one after the other, and the arguments are as for those. The result has
    the same five keys as `network`, in any order. Under each are the slopes of
    that array, in its shape. Leave the arguments unchanged.

    >>> gradients = backpropagate(tiny_network(), [[0, 1]], [1])
    >>> for name in tiny_network():
    ...     print(name, gradients[name].round(3).tolist())
    embeddings [[0.563], [0.282]]
    hidden_weights [[1.126], [2.252]]
    hidden_bias [1.126]
    output_weights [[0.331, -0.331]]
    output_bias [0.716, -0.716]
    """
    inputs = embed_contexts(network["embeddings"], contexts)
    hidden, logits = hidden_and_logits(network, inputs)

    d_logits = loss_backward(logits, targets)
    d_hidden, d_output_weights, d_output_bias = linear_backward(
        hidden, network["output_weights"], d_logits
    )
    d_sums = tanh_backward(hidden, d_hidden)
    d_inputs, d_hidden_weights, d_hidden_bias = linear_backward(
        inputs, network["hidden_weights"], d_sums
    )
    return {
        "embeddings": embedding_backward(network["embeddings"], contexts, d_inputs),
        "hidden_weights": d_hidden_weights,
        "hidden_bias": d_hidden_bias,
        "output_weights": d_output_weights,
        "output_bias": d_output_bias,
    }


def training_step(network: Network, gradients: Network, learning_rate: float) -> Network:
    """Return a new network: each array less `learning_rate` times its slopes.

    `gradients` has the keys and shapes of `network`, though perhaps not in the
    same order, and `learning_rate` is above 0. All five arrays are updated.
    Leave both dicts, and the arrays in them, unchanged.

    >>> gradients = {name: np.ones_like(a) for name, a in tiny_network().items()}
    >>> training_step(tiny_network(), gradients, 0.25)["embeddings"].tolist()
    [[0.75], [1.75]]
    """
    return {name: array - learning_rate * gradients[name] for name, array in network.items()}
