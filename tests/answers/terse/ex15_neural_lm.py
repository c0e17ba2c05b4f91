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
    return embeddings[np.array(contexts)].reshape(len(contexts), -1)


def hidden_and_logits(network: Network, inputs: Array) -> tuple[Array, Array]:
    w = network
    h = np.tanh(inputs @ w["hidden_weights"] + w["hidden_bias"])
    return h, h @ w["output_weights"] + w["output_bias"]


def batch_loss(logits: Array, targets: list[int]) -> float:
    return -log_softmax(logits)[np.arange(len(targets)), targets].mean()


def loss_backward(logits: Array, targets: list[int]) -> Array:
    b, v = logits.shape
    return (softmax(logits) - np.equal.outer(targets, np.arange(v))) / b


def linear_backward(x: Array, weights: Array, d_y: Array) -> tuple[Array, Array, Array]:
    return np.einsum("bj,ij->bi", d_y, weights), np.einsum("bi,bj->ij", x, d_y), d_y.sum(0)


def tanh_backward(hidden: Array, d_hidden: Array) -> Array:
    return d_hidden * (1 - hidden**2)


def embedding_backward(embeddings: Array, contexts: Contexts, d_inputs: Array) -> Array:
    g, c = np.zeros_like(embeddings), np.ravel(contexts)
    np.add.at(g, c, d_inputs.reshape(c.size, -1))
    return g


def backpropagate(network: Network, contexts: Contexts, targets: list[int]) -> Network:
    w, g = network, {}
    x = embed_contexts(w["embeddings"], contexts)
    h, z = hidden_and_logits(w, x)
    d, g["output_weights"], g["output_bias"] = linear_backward(h, w["output_weights"], loss_backward(z, targets))
    d, g["hidden_weights"], g["hidden_bias"] = linear_backward(x, w["hidden_weights"], tanh_backward(h, d))
    g["embeddings"] = embedding_backward(w["embeddings"], contexts, d)
    return g


def training_step(network: Network, gradients: Network, learning_rate: float) -> Network:
    return {k: w - learning_rate * gradients[k] for k, w in network.items()}
