import numpy as np


def embed_contexts__flattens_batch(embeddings, contexts):
    """Joins the rows end to end instead of stacking them."""
    rows = [np.concatenate([embeddings[t] for t in context]) for context in contexts]
    return np.concatenate(rows)  # BUG


def hidden_and_logits__bias_outside_tanh(network, inputs):
    """Adds the hidden bias after tanh."""
    hidden = np.tanh(inputs @ network["hidden_weights"]) + network["hidden_bias"]  # BUG
    logits = hidden @ network["output_weights"] + network["output_bias"]
    return hidden, logits


def batch_loss__all_rows_all_targets(logits, targets):
    """Picks every target from every row."""
    logp = log_softmax(logits)
    picked = logp[:, targets]  # BUG
    return float(-picked.mean())


def loss_backward__divides_by_vocabulary(logits, targets):
    """Divides by V instead of B."""
    d = softmax(logits)
    for b, target in enumerate(targets):
        d[b, target] -= 1
    return d / logits.shape[1]  # BUG


def linear_backward__missing_transpose(x, weights, d_y):
    """Does not transpose the weights for d_x."""
    d_x = d_y @ weights  # BUG
    d_w = x.T @ d_y
    d_b = d_y.sum(axis=0)
    return d_x, d_w, d_b


def tanh_backward__squares_the_difference(hidden, d_hidden):
    """Uses (1 - h) squared for 1 - h squared."""
    slope = (1 - hidden) ** 2  # BUG
    return slope * d_hidden


def embedding_backward__fancy_add_per_context(embeddings, contexts, d_inputs):
    """Adds with a list index, which counts a repeat within a context once."""
    grad = np.zeros_like(embeddings)
    for context, slopes in zip(contexts, d_inputs):
        grad[context] += slopes.reshape(len(context), -1)  # BUG
    return grad


def embedding_backward__slice_start(embeddings, contexts, d_inputs):
    """Starts each copy's slice at its position rather than position times d."""
    V, d = embeddings.shape
    out = np.zeros((V, d))
    for b in range(len(contexts)):
        for i, token in enumerate(contexts[b]):
            out[token] += d_inputs[b, i:i + d]  # BUG
    return out


def backpropagate__d_sums_unused(network, contexts, targets):
    """Computes d_sums but passes d_hidden to the first layer."""
    x = embed_contexts(network["embeddings"], contexts)
    h, logits = hidden_and_logits(network, x)
    g = {}
    d_h, g["output_weights"], g["output_bias"] = linear_backward(h, network["output_weights"], loss_backward(logits, targets))
    d_sums = tanh_backward(h, d_h)
    d_x, g["hidden_weights"], g["hidden_bias"] = linear_backward(x, network["hidden_weights"], d_h)  # BUG
    g["embeddings"] = embedding_backward(network["embeddings"], contexts, d_x)
    return g


def training_step__shallow_copy(network, gradients, learning_rate):
    """Copies the dict but updates the shared arrays in place."""
    updated = network.copy()
    for name in updated:
        updated[name] -= learning_rate * gradients[name]  # BUG
    return updated
