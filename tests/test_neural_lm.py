"""Lesson 15's reference, against slopes measured by nudging each number in turn."""

import numpy as np
import pytest
from support import KIT

neural = KIT.modules.solution("ex15_neural_lm")
NUDGE = 1e-6


def loss_of(network, contexts, targets):
    inputs = neural.embed_contexts(network["embeddings"], contexts)
    return neural.batch_loss(neural.hidden_and_logits(network, inputs)[1], targets)


def measured_slopes(network, name, contexts, targets):
    slopes = np.zeros(network[name].shape)
    for place in np.ndindex(slopes.shape):
        nudge = np.zeros(slopes.shape)
        nudge[place] = NUDGE
        above = loss_of(network | {name: network[name] + nudge}, contexts, targets)
        below = loss_of(network | {name: network[name] - nudge}, contexts, targets)
        slopes[place] = (above - below) / (2 * NUDGE)
    return slopes


def descend(network, contexts, targets, steps):
    for _ in range(steps):
        gradients = neural.backpropagate(network, contexts, targets)
        network = neural.training_step(network, gradients, 0.5)
    return network


@pytest.mark.parametrize(
    ("batch", "vocab_size", "context_length", "dimension", "hidden_size"),
    [
        pytest.param(6, 5, 2, 4, 3, id="every size different"),
        pytest.param(3, 3, 1, 3, 3, id="every matrix square"),
        pytest.param(1, 2, 1, 1, 1, id="smallest"),
        pytest.param(4, 2, 5, 2, 3, id="repeated tokens"),
        pytest.param(2, 9, 2, 2, 3, id="unused tokens"),
    ],
)
def test_backpropagation_agrees_with_finite_differences(
    batch, vocab_size, context_length, dimension, hidden_size
):
    rng = np.random.default_rng(0)
    untrained = neural.random_network(vocab_size, context_length, dimension, hidden_size, seed=0)
    # Its zero biases and small weights would hide a wrong slope.
    network = {name: rng.normal(scale=0.7, size=array.shape) for name, array in untrained.items()}
    contexts = rng.integers(vocab_size, size=(batch, context_length)).tolist()
    targets = rng.integers(vocab_size, size=batch).tolist()

    gradients = neural.backpropagate(network, contexts, targets)

    assert gradients.keys() == network.keys()
    for name, slopes in gradients.items():
        measured = measured_slopes(network, name, contexts, targets)
        assert np.abs(measured).max() > 1e-4, name
        np.testing.assert_allclose(slopes, measured, rtol=0, atol=1e-8, err_msg=name, strict=True)


def test_training_learns_what_no_linear_model_can():
    contexts, exclusive_or = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    network = neural.random_network(2, 2, 4, 8, seed=0)
    assert loss_of(network, contexts, exclusive_or) == pytest.approx(np.log(2), abs=0.01)
    assert loss_of(descend(network, contexts, exclusive_or, 1000), contexts, exclusive_or) < 0.01


def test_from_all_zeros_only_the_output_bias_learns():
    zeros = {name: np.zeros_like(array) for name, array in neural.tiny_network().items()}
    trained = descend(zeros, [[0, 1], [1, 1]], [1, 1], 5)
    assert [name for name, array in trained.items() if array.any()] == ["output_bias"]
