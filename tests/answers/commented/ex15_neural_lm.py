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
    # The lookup has shape (B, n, d); flatten each context into one row.
    return embeddings[np.array(contexts)].reshape(len(contexts), -1)


def hidden_and_logits(network: Network, inputs: Array) -> tuple[Array, Array]:
    hidden = np.tanh(inputs @ network["hidden_weights"] + network["hidden_bias"])
    logits = hidden @ network["output_weights"] + network["output_bias"]
    return hidden, logits


def batch_loss(logits: Array, targets: list[int]) -> float:
    rows = np.arange(len(targets))
    return float(-log_softmax(logits)[rows, targets].mean())


def loss_backward(logits: Array, targets: list[int]) -> Array:
    batch_size = len(targets)
    d_logits = softmax(logits)  # a fresh array, so safe to edit
    d_logits[np.arange(batch_size), targets] -= 1
    return d_logits / batch_size


def linear_backward(x: Array, weights: Array, d_y: Array) -> tuple[Array, Array, Array]:
    d_x = d_y @ weights.T
    d_weights = x.T @ d_y
    d_bias = d_y.sum(axis=0)
    return d_x, d_weights, d_bias


def tanh_backward(hidden: Array, d_hidden: Array) -> Array:
    return d_hidden * (1 - hidden**2)


def embedding_backward(embeddings: Array, contexts: Contexts, d_inputs: Array) -> Array:
    token_ids = np.ravel(contexts)
    d_copies = d_inputs.reshape(len(token_ids), -1)  # one row per copy
    d_embeddings = np.zeros(embeddings.shape)
    # A plain += would count a repeated id only once.
    np.add.at(d_embeddings, token_ids, d_copies)
    return d_embeddings


def backpropagate(network: Network, contexts: Contexts, targets: list[int]) -> Network:
    # Forward, keeping what the way back needs.
    inputs = embed_contexts(network["embeddings"], contexts)
    hidden, logits = hidden_and_logits(network, inputs)

    # The same steps in reverse.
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
    return {name: array - learning_rate * gradients[name] for name, array in network.items()}
