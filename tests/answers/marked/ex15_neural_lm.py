def embed_contexts__stacked(embeddings, contexts):
    """Stacks each context's embeddings instead of putting them side by side."""
    rows = []
    for context in contexts:
        rows.append([embeddings[t] for t in context])  # BUG
    return np.array(rows)  # BUG


def hidden_and_logits__bias_after_tanh(network, inputs):
    """Adds the hidden bias after tanh."""
    hidden = np.tanh(inputs @ network["hidden_weights"]) + network["hidden_bias"]  # BUG
    logits = hidden @ network["output_weights"] + network["output_bias"]
    return hidden, logits


def batch_loss__all_pairs(logits, targets):
    """Picks every target from every row."""
    lp = log_softmax(logits)
    picked = lp[:, targets]  # BUG
    return float(-picked.mean())


def batch_loss__divides_by_vocab(logits, targets):
    """Unpacks the shape the wrong way round and divides by V."""
    V, B = logits.shape  # BUG
    total = 0.0
    for row, target in zip(logits, targets):
        total -= log_softmax(row)[target]
    return float(total / B)


def loss_backward__divides_too_soon(logits, targets):
    """Divides the probabilities by B but not the 1."""
    B = len(targets)
    d = softmax(logits) / B  # BUG
    d[np.arange(B), targets] -= 1  # BUG
    return d


def loss_backward__no_mean(logits, targets):
    """Does not divide by the size of the batch."""
    one_hot = np.zeros_like(logits)
    for b, t in enumerate(targets):
        one_hot[b][t] = 1
    return softmax(logits) - one_hot  # BUG


def linear_backward__bias_axis(x, weights, d_y):
    """Sums the bias slopes along the outputs instead of the batch."""
    d_x = d_y @ weights.T
    d_w = x.T @ d_y
    d_b = d_y.sum(axis=-1)  # BUG
    return d_x, d_w, d_b


def linear_backward__no_transpose(x, weights, d_y):
    """Multiplies by the weights without transposing them."""
    dx = np.dot(d_y, weights)  # BUG
    dW = np.dot(x.T, d_y)
    db = np.sum(d_y, axis=0)
    return (dx, dW, db)


def tanh_backward__tanh_twice(hidden, d_hidden):
    """Applies tanh to what has already been through it."""
    slope = 1 - np.tanh(hidden) ** 2  # BUG
    return slope * d_hidden


def embedding_backward__repeats_lost(embeddings, contexts, d_inputs):
    """Fancy-index += counts a token only once within a context."""
    grads = np.zeros_like(embeddings)
    for context, slopes in zip(contexts, d_inputs):
        grads[context] += slopes.reshape(len(context), -1)  # BUG
    return grads


def embedding_backward__slice_start(embeddings, contexts, d_inputs):
    """Starts each slice at the position instead of at position times d."""
    V, d = embeddings.shape
    result = np.zeros((V, d))
    for b in range(len(contexts)):
        for j in range(len(contexts[b])):
            result[contexts[b][j]] += d_inputs[b, j:j + d]  # BUG
    return result


def backpropagate__d_sums_unused(network, contexts, targets):
    """Works out d_sums but sends d_hidden into the first layer."""
    x = embed_contexts(network["embeddings"], contexts)
    h, logits = hidden_and_logits(network, x)
    g = {}
    d_logits = loss_backward(logits, targets)
    d_h, g["output_weights"], g["output_bias"] = linear_backward(h, network["output_weights"], d_logits)
    d_sums = tanh_backward(h, d_h)
    d_x, g["hidden_weights"], g["hidden_bias"] = linear_backward(x, network["hidden_weights"], d_h)  # BUG
    g["embeddings"] = embedding_backward(network["embeddings"], contexts, d_x)
    return g


def training_step__shallow_copy(network, gradients, learning_rate):
    """Copies the dict but updates the caller's arrays in place."""
    updated = network.copy()  # BUG
    for name in updated:
        updated[name] -= learning_rate * gradients[name]  # BUG
    return updated


def training_step__zips_by_order(network, gradients, learning_rate):
    """Pairs the arrays with their slopes by order instead of by key."""
    return {
        name: array - learning_rate * slope
        for (name, array), slope in zip(network.items(), gradients.values())  # BUG
    }
