def apply_temperature__keeps_ties(logits, temperature):
    """At temperature 0 keeps every highest logit, not just the first."""
    if temperature == 0:
        return np.where(logits == logits.max(), logits, -np.inf)  # BUG
    return logits / temperature


def top_k__large_k(logits, k):
    """Raises IndexError when k is above V."""
    ordered = sorted(logits, reverse=True)
    cutoff = ordered[k - 1]  # BUG
    return np.array([z if z >= cutoff else -np.inf for z in logits])


def top_k__ascending(logits, k):
    """Takes the k-th lowest logit as the threshold."""
    if k >= len(logits):
        return logits.copy()
    threshold = np.sort(logits)[k - 1]  # BUG
    result = logits.copy()
    result[result < threshold] = -np.inf
    return result


def top_p__drops_crossing(logits, p):
    """Drops the token that takes the sum to p, unless it is the best one."""
    probs = softmax(logits)
    order = np.argsort(-probs)
    keep = np.cumsum(probs[order]) <= p  # BUG
    keep[0] = True
    out = np.full(len(logits), -np.inf)
    out[order[keep]] = logits[order[keep]]
    return out


def top_p__sorted_places(logits, p):
    """Writes the kept logits at their ranks instead of their own places."""
    P = softmax(logits)
    ids = sorted(range(len(logits)), key=lambda i: logits[i], reverse=True)
    new = np.full(logits.shape, -np.inf)
    running = 0
    for rank, i in enumerate(ids):
        new[rank] = logits[i]  # BUG
        running += P[i]
        if running >= p:
            break
    return new


def repetition_penalty__every_occurrence(logits, tokens, penalty):
    """Penalises an id once for each time that it occurs."""
    out = logits.copy()
    for t in tokens:  # BUG
        if out[t] > 0:
            out[t] /= penalty
        else:
            out[t] *= penalty
    return out


def generate__end_token_zero(model, prompt, draws, max_new_tokens, end_token=None, penalty=1.0, temperature=1.0, k=None, p=None):
    """Tests the end token for truth, so an end token of 0 is ignored."""
    ids = list(prompt)
    for u in draws[:max_new_tokens]:
        row = repetition_penalty(model(ids)[-1], ids, penalty)
        row = apply_temperature(row, temperature)
        if k:
            row = top_k(row, k)
        if p:
            row = top_p(row, p)
        token = int(np.argmax(np.cumsum(softmax(row)) > u))
        ids.append(token)
        if end_token and token == end_token:  # BUG
            break
    return ids


def generate__penalises_prompt_only(model, prompt, draws, max_new_tokens, end_token=None, penalty=1.0, temperature=1.0, k=None, p=None):
    """Applies the penalty to the prompt only, not to the new tokens."""
    new = []
    for step in range(max_new_tokens):
        logits = model(prompt + new)[-1]
        logits = repetition_penalty(logits, prompt, penalty)  # BUG
        logits = apply_temperature(logits, temperature)
        if k is not None:
            logits = top_k(logits, k)
        if p is not None:
            logits = top_p(logits, p)
        total = 0.0
        for choice, prob in enumerate(softmax(logits)):
            total += prob
            if total > draws[step]:
                break
        new.append(choice)
        if choice == end_token:
            break
    return prompt + new


def teacher_forced_loss__row_ahead(logits, tokens):
    """Scores each token with its own row instead of the row before."""
    lp = log_softmax(logits)
    costs = [-lp[t, tokens[t]] for t in range(1, len(tokens))]  # BUG
    return float(np.mean(costs))


def teacher_forced_loss__log_of_softmax(logits, tokens):
    """Takes the log after softmax, so a tiny probability costs infinity."""
    T = len(tokens)
    s = 0.0
    for t in range(T - 1):
        probs = softmax(logits[t])  # BUG
        s -= np.log(probs[tokens[t + 1]])  # BUG
    return float(s / (T - 1))
