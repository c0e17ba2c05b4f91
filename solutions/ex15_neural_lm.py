"""Lesson 15: A neural language model

To a table of counts, "the cat" and "the dog" are strangers: what it learns
about one says nothing about the other. That is why the curse of dimensionality
in lesson 9 bites so hard. In 2003, Bengio, Ducharme, Vincent and Jauvin
published a way out. Give each token an embedding, as in lesson 10, and compute
the logits from the embeddings of the whole context. Tokens that behave alike
come to have like embeddings, so a context that was never seen can borrow from
its neighbours.

You will write their network, without its optional shortcut from inputs to
logits, and then the method that trains it and every model after it. The
sections follow the exercises, so you can solve each as you reach it.

The forward pass
----------------

The network reads a batch of B contexts at once, each of n tokens, and every
array that it computes has a row for each context. An embedding has d numbers,
and the vocabulary has V tokens.

A network can only do arithmetic, so first each id is replaced by its
embedding. A context's n embeddings are laid side by side, oldest first, in one
row of `inputs`. This is `embed_contexts`:

    id   embedding        context   row of inputs
    0    [1, 2]           [2, 0]    [5, 6, 1, 2]
    1    [3, 4]           [0, 1]    [1, 2, 3, 4]
    2    [5, 6]

In numpy, `a[[2, 0, 2]]` picks out rows 2, 0 and 2, and `a.reshape(rows, -1)`
deals the same numbers, in the same order, into that many rows. Lesson 0 has
practice with both.

Next comes a linear layer, which turns a row x of I numbers into a row y of J.
Each output is a weighted sum of all the inputs, plus a number of its own, the
bias. For row b of the batch:

    y[b, j] = bias[j] + sum(x[b, i] * weights[i, j] for i in range(I))      (1)

That sum is just what a matrix product computes. Our network has two such
layers. The first makes H sums, and tanh bends each of them. Tanh is an
S-shaped curve: it is 0 at 0, 0.462 at 0.5 and 0.995 at 3, it never passes 1,
and tanh(-s) is -tanh(s). The second layer turns the H hidden numbers into V
logits. This is `hidden_and_logits`:

    sums = inputs @ hidden_weights + hidden_bias      (2)

    hidden = tanh(sums)      (3)

    logits = hidden @ output_weights + output_bias      (4)

Linear layers with a bend between them make a multilayer perceptron, or MLP.
The bend is called the activation function, and the numbers that training
adjusts, here five arrays, are the parameters.

Predict: Leave out tanh, and make H a million. Can the network now learn
anything that a single linear layer cannot?

Answer: No. A weighted sum of weighted sums is just another weighted sum, so
the two layers collapse into one. Each token would add its own fixed amount to
each logit, whatever stood next to it. Only the bend lets the network respond
to a combination, such as "t" followed by "h".

Last, `batch_loss` is the cross-entropy of lesson 11. With p for the softmax of
each row of logits, it is the mean surprise at the targets, the tokens that
really came next:

    loss = mean(-log(p[b, targets[b]]) for b in range(B))      (5)

The chain rule
--------------

Gradient descent needs the slope of the loss for every parameter: how fast the
loss rises as that one number rises, with all the others held still. This is a
partial derivative, written d(loss) / d(x). In code we call it `d_x`. For an
array x, `d_x` has a slope for each entry, so it always has the shape of x. All
the slopes together are the gradient.

A hidden weight is several steps from the loss, but one rule of calculus spans
any distance. Suppose that y rises 3 times as fast as x, and the loss 2 times
as fast as y. Then the loss rises 6 times as fast as x. Rates multiply:

    d(loss) / d(x) = (d(loss) / d(y)) * (d(y) / d(x))      (6)

If x moves several numbers y[j], each is a route to the loss, and routes add:

    d(loss) / d(x) = sum(
        (d(loss) / d(y[j])) * (d(y[j]) / d(x)) for j in range(J))      (7)

This is the chain rule of calculus, which shares only its name with that of
lesson 5. It says that a step can work out the slopes of what went into it from
the slopes of what came out, knowing nothing of the rest of the network. So
start at the loss, and hand the slopes back from each step to the one before.
That is backpropagation, or the backward pass.

       contexts (B, n)                d_embeddings (V, d)
       |                              ^
       v                              |
    +------------+   contexts      +--------------------+
    | look up    |---------------->| embedding_backward |
    +------------+                 +--------------------+
       |                              ^
       | inputs (B, n * d)            | d_inputs
       v                              |
    +------------+   inputs        +--------------------+
    | linear     |---------------->| linear_backward    |--> d_weights,
    +------------+                 +--------------------+    d_bias
       |                              ^
       | sums (B, H)                  | d_sums
       v                              |
    +------------+   hidden        +--------------------+
    | tanh       |---------------->| tanh_backward      |
    +------------+                 +--------------------+
       |                              ^
       | hidden (B, H)                | d_hidden
       v                              |
    +------------+   hidden        +--------------------+
    | linear     |---------------->| linear_backward    |--> d_weights,
    +------------+                 +--------------------+    d_bias
       |                              ^
       | logits (B, V)                | d_logits
       v                              |
    +------------+   logits        +--------------------+
    | batch_loss |---------------->| loss_backward      |
    +------------+                 +--------------------+
    Figure: values go down the left, and slopes come up the right.

The arrows across show what each step must keep from the forward pass.

Back through the loss
---------------------

You met this slope in lesson 11. Raising a logit raises its row's surprise at
the rate of its probability, less 1 if it is the target's. The loss is a mean,
so each row counts for 1 / B. With `came[b, j]` for 1 where j is row b's target
and 0 elsewhere, `loss_backward` is:

    d(loss) / d(logits[b, j]) = (p[b, j] - came[b, j]) / B      (8)

Back through a linear layer
---------------------------

Read the rates off (1). The output y[b, j] rises with x[b, i] at the rate
weights[i, j], with weights[i, j] at the rate x[b, i], and with bias[j] at the
rate 1. Now count the routes. An input feeds all J outputs of its own row. A
weight or a bias feeds one column, but in all B rows. So by (7):

    d(loss) / d(x[b, i]) = sum(
        (d(loss) / d(y[b, j])) * weights[i, j] for j in range(J))      (9)

    d(loss) / d(weights[i, j]) = sum(
        (d(loss) / d(y[b, j])) * x[b, i] for b in range(B))      (10)

    d(loss) / d(bias[j]) = sum(d(loss) / d(y[b, j]) for b in range(B))      (11)

Loops over these pass the checks of `linear_backward`, but the demo needs the
speed of `@`. Let the shapes guide you. A product of shapes (K, L) and (L, M)
has the shape (K, M): it sums over the size in the middle, which disappears.
And `a.T` swaps the two axes of a. So find the size that must disappear, and
turn the arrays until it is in the middle.

    wanted               made from                        summed over
    d_x        (B, I)    d_y (B, J) and weights (I, J)    J
    d_weights  (I, J)    d_y (B, J) and x (B, I)          B
    d_bias     (J,)      d_y (B, J)                       B

Try your own code with B, I and J all different. Then a wrong product raises an
error, where square arrays would give wrong numbers in silence.

Back through tanh and the embeddings
------------------------------------

Each sum moves one hidden number, so `tanh_backward` has a single route, and
(6) is enough. The rate of tanh can be had from its output alone:

    d(hidden) / d(sums) = 1 - hidden ** 2      (12)

Predict: A sum is 3, so its hidden number is 0.995, and that is badly wrong for
this context. Will the weights that made the sum be corrected quickly?

Answer: No. By (12) the slope is multiplied by 0.01 on its way back. The curve
is nearly flat there, so a small change to the sum changes almost nothing. The
unit is saturated, and its gradient vanishes. This is why `random_network`
starts with small weights.

The look-up did no arithmetic: it copied each embedding to wherever its token
stood. Every copy is a route with the rate 1, so in `embedding_backward` a
token collects the slopes of all its copies. In the first table, token 0 gets
the last two slopes of the first row plus the first two of the second.

The whole way, in numbers
-------------------------

`backpropagate` joins the steps as in the figure. Follow `tiny_network()` on
the context [0, 1], when token 1 comes next. Its hidden layer has the weights
0.5 and 0.25 and the bias -0.5, and its output weights are 1 and -1. Read down
the left side, and then up the right.

    inputs   1      2        d_inputs   0.563   0.282   times 0.5, and 0.25
    sums     0.5             d_sums     1.126           times 1 - 0.462 ** 2
    hidden   0.462           d_hidden   1.432           0.716 * 1 - 0.716 * -1
    logits   0.462 -0.462    d_logits   0.716  -0.716   0.716, and 0.284 - 1
    p        0.716  0.284
    loss     1.258

A wrong gradient raises no error, and often still lowers the loss a little. So
test it by finite differences: nudge one parameter up and down by a small h,
and see how far the loss moves.

    slope = (loss(x + h) - loss(x - h)) / (2 * h)      (13)

Above, the hidden bias should have the same slope as the sum, 1.126. Raise the
bias by 0.01 and the loss is 1.26968. Lower it by 0.01 and the loss is 1.24716.
The gap is 0.02252, and divided by 0.02 that is 1.126. The demo makes this
gradient check on your functions, for every parameter of a small network.

Finite differences are too rough for the checks and far too slow for training.
They run the network twice for each parameter, where backpropagation goes
forward once and back once for all of them.

Training
--------

`training_step` moves every parameter theta against its slope, as in lesson 11:

    theta[new] = theta[old] - learning_rate * (d(loss) / d(theta))      (14)

Each step uses a new random batch instead of the whole text. Its gradient is
only an estimate, but a cheap one, and the errors tend to cancel over many
steps. This is stochastic gradient descent, or SGD.

The demo takes thousands of such steps with your functions. Then the network
writes, through your `generate` from lesson 12:

    grade demo 15 --temperature 0.7 --top-p 0.9 --seed 1

A network this small need not beat a well-smoothed table, and the demo puts it
next to the one of lesson 14. What sets it apart is how it grows: it can take a
longer context or more layers, and be trained in just the same way. Lesson 16
gives it a better way to read its context, and in lesson 19 you make the
backward pass assemble itself.

Summary
-------

- An MLP is linear layers with an activation function between them. On
  embeddings, it lets similar contexts share what is learned.
- By the chain rule, rates multiply along a route, and routes add up.
- Backpropagation applies it to each step, last to first, and finds the whole
  gradient in one backward pass. An array's slopes have that array's shape.
- A gradient check by finite differences tests it, using only the forward pass.
- Stochastic gradient descent takes each step on a small random batch.

Read next
---------

- Bengio, Ducharme, Vincent and Jauvin, 2003, "A Neural Probabilistic Language
  Model". This network, on words, set against the best tables of its day.
- Rumelhart, Hinton and Williams, 1986, "Learning representations by
  back-propagating errors". The four pages that made the method known.
- Nielsen, 2015, "Neural Networks and Deep Learning". Chapter 2 derives
  backpropagation slowly, with pictures.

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
    """Return `hidden` and `logits` of formulas (2) to (4), in that order.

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
    """Return a new network, after the step of gradient descent in (14).

    `gradients` has the keys and shapes of `network`, though perhaps not in the
    same order, and `learning_rate` is above 0. All five arrays are updated.
    Leave both dicts, and the arrays in them, unchanged.

    >>> gradients = {name: np.ones_like(a) for name, a in tiny_network().items()}
    >>> training_step(tiny_network(), gradients, 0.25)["embeddings"].tolist()
    [[0.75], [1.75]]
    """
    return {name: array - learning_rate * gradients[name] for name, array in network.items()}
