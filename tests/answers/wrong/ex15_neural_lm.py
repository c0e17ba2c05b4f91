"""Wrong answers for lesson 15: a neural language model."""

import numpy as np
from ex15_neural_lm import backpropagate, hidden_and_logits


def hidden_and_logits__logits_clipped(network, inputs):
    """Holds the logits to what exp can take."""
    hidden, logits = hidden_and_logits(network, inputs)
    return hidden, logits.clip(-500, 500)


def linear_backward__clipped(x, weights, d_y):
    """Clips the slopes that arrive."""
    d_y = d_y.clip(-10, 10)
    return d_y @ weights.T, x.T @ d_y, d_y.sum(axis=0)


def tanh_backward__clipped(hidden, d_hidden):
    """Clips the slopes that it passes on."""
    return (d_hidden * (1 - hidden**2)).clip(-10, 10)


def backpropagate__clipped_by_norm(network, contexts, targets):
    """Shortens all the slopes together to a length of at most 5."""
    gradients = backpropagate(network, contexts, targets)
    length = np.sqrt(sum((slopes**2).sum() for slopes in gradients.values()))
    return {name: slopes / max(1, length / 5) for name, slopes in gradients.items()}


def training_step__clipped(network, gradients, learning_rate):
    """Clips the slopes before the step."""
    return {name: network[name] - learning_rate * gradients[name].clip(-5, 5) for name in network}
