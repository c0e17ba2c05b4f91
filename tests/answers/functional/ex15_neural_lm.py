from functools import reduce
from itertools import chain, product
from operator import add, getitem, itemgetter
from statistics import fmean

import numpy as np
from ex10_softmax import log_softmax, softmax
from numpy.typing import NDArray

Array = NDArray[np.float64]
Network = dict[str, Array]  # the five arrays that `random_network` makes
Contexts = list[list[int]]  # B lists of n token ids each, oldest token first


def random_network(
    vocab_size: int, context_length: int, dimension: int, hidden_size: int, seed: int
) -> Network:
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
    return {
        "embeddings": np.array([[1.0], [2.0]]),
        "hidden_weights": np.array([[0.5], [0.25]]),
        "hidden_bias": np.array([-0.5]),
        "output_weights": np.array([[1.0, -1.0]]),
        "output_bias": np.array([0.0, 0.0]),
    }


def embed_contexts(embeddings: Array, contexts: Contexts) -> Array:
    return embeddings[[*chain.from_iterable(contexts)]].reshape(len(contexts), -1)


def hidden_and_logits(network: Network, inputs: Array) -> tuple[Array, Array]:
    hidden = np.tanh(inputs @ network["hidden_weights"] + network["hidden_bias"])
    return hidden, hidden @ network["output_weights"] + network["output_bias"]


def batch_loss(logits: Array, targets: list[int]) -> float:
    return -fmean(map(getitem, log_softmax(logits), targets))


def loss_backward(logits: Array, targets: list[int]) -> Array:
    return (softmax(logits) - np.equal.outer(targets, range(logits.shape[1]))) / len(targets)


def linear_backward(x: Array, weights: Array, d_y: Array) -> tuple[Array, Array, Array]:
    return d_y @ weights.T, x.T @ d_y, reduce(add, d_y)


def tanh_backward(hidden: Array, d_hidden: Array) -> Array:
    return d_hidden * (1 - hidden**2)


def embedding_backward(embeddings: Array, contexts: Contexts, d_inputs: Array) -> Array:
    return np.equal.outer(range(len(embeddings)), [*chain.from_iterable(contexts)]) @ d_inputs.reshape(-1, embeddings.shape[1])


def backpropagate(network: Network, contexts: Contexts, targets: list[int]) -> Network:
    embeddings, first, second = itemgetter("embeddings", "hidden_weights", "output_weights")(network)
    hidden, logits = hidden_and_logits(network, inputs := embed_contexts(embeddings, contexts))
    d_hidden, *d_second = linear_backward(hidden, second, loss_backward(logits, targets))
    d_inputs, *d_first = linear_backward(inputs, first, tanh_backward(hidden, d_hidden))
    names = map("_".join, product(("hidden", "output"), ("weights", "bias")))
    return dict(zip(names, d_first + d_second), embeddings=embedding_backward(embeddings, contexts, d_inputs))


def training_step(network: Network, gradients: Network, learning_rate: float) -> Network:
    return {name: array - learning_rate * gradients[name] for name, array in network.items()}
