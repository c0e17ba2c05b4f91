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
    allRows = []
    for b in range(len(contexts)):
        oneRow = []
        for i in range(len(contexts[b])):
            vec = embeddings[contexts[b][i]]
            for j in range(len(vec)):
                oneRow.append(vec[j])
        allRows.append(oneRow)
    return np.array(allRows)


def hidden_and_logits(network: Network, inputs: Array) -> tuple[Array, Array]:
    preTanh = inputs @ network["hidden_weights"]
    preTanh = preTanh + network["hidden_bias"]
    hid = np.tanh(preTanh)
    outArr = hid @ network["output_weights"]
    outArr = outArr + network["output_bias"]
    return hid, outArr


def batch_loss(logits: Array, targets: list[int]) -> float:
    logProbs = log_softmax(logits)
    costSum = 0.0
    for b in range(len(targets)):
        costSum = costSum - logProbs[b][targets[b]]
    return costSum / len(targets)


def loss_backward(logits: Array, targets: list[int]) -> Array:
    slopes = softmax(logits)
    for b in range(len(targets)):
        slopes[b][targets[b]] -= 1
    return slopes / len(targets)


def linear_backward(x: Array, weights: Array, d_y: Array) -> tuple[Array, Array, Array]:
    dX = d_y @ weights.T
    dW = x.T @ d_y
    dB = np.zeros(len(d_y[0]))
    for b in range(len(d_y)):
        dB = dB + d_y[b]
    return dX, dW, dB


def tanh_backward(hidden: Array, d_hidden: Array) -> Array:
    steepness = 1 - hidden * hidden
    return d_hidden * steepness


def embedding_backward(embeddings: Array, contexts: Contexts, d_inputs: Array) -> Array:
    dim = len(embeddings[0])
    dEmb = np.zeros(embeddings.shape)
    for b in range(len(contexts)):
        for i in range(len(contexts[b])):
            tok = contexts[b][i]
            for j in range(dim):
                dEmb[tok][j] += d_inputs[b][i * dim + j]
    return dEmb


def backpropagate(network: Network, contexts: Contexts, targets: list[int]) -> Network:
    inArr = embed_contexts(network["embeddings"], contexts)
    hid, outArr = hidden_and_logits(network, inArr)
    # and now everything in reverse
    dOut = loss_backward(outArr, targets)
    dHid, dW2, dB2 = linear_backward(hid, network["output_weights"], dOut)
    dSums = tanh_backward(hid, dHid)
    dIn, dW1, dB1 = linear_backward(inArr, network["hidden_weights"], dSums)
    gradMap = {}
    gradMap["embeddings"] = embedding_backward(network["embeddings"], contexts, dIn)
    gradMap["hidden_weights"] = dW1
    gradMap["hidden_bias"] = dB1
    gradMap["output_weights"] = dW2
    gradMap["output_bias"] = dB2
    return gradMap


def training_step(network: Network, gradients: Network, learning_rate: float) -> Network:
    newNet = {}
    for key in network:
        nudge = learning_rate * gradients[key]
        newNet[key] = network[key] - nudge
    return newNet
