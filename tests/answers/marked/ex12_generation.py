import math
import numpy as np


def apply_temperature__greedy_keeps_ties(logits, temperature):
    """At temperature 0 keeps every highest logit."""
    if temperature > 0:
        return logits / temperature
    best = max(logits)
    return np.array([z if z == best else -math.inf for z in logits])  # BUG


def top_k__k_beyond_vocabulary(logits, k):
    """Indexes past the end when k is above V."""
    ranked = sorted(logits, reverse=True)
    cutoff = ranked[k - 1]  # BUG
    return np.where(logits < cutoff, -np.inf, logits)


def top_k__ascending_sort(logits, k):
    """Takes the k-th lowest logit as the cutoff."""
    k = min(k, len(logits))
    threshold = np.sort(logits)[k - 1]  # BUG
    out = logits.copy()
    out[out < threshold] = -np.inf
    return out


def top_p__drops_crossing_token(logits, p):
    """Leaves out the token that takes the sum to p, unless it is the best."""
    probs = softmax(logits)
    order = np.argsort(-logits)
    running = np.cumsum(probs[order])
    how_many = max(1, int((running <= p).sum()))  # BUG
    result = np.full(len(logits), -np.inf)
    result[order[:how_many]] = logits[order[:how_many]]
    return result


def top_p__mask_in_sorted_order(logits, p):
    """Applies a mask made in sorted order to the unsorted logits."""
    probs = np.sort(softmax(logits))[::-1]
    before = np.cumsum(probs) - probs
    keep = before < p
    return np.where(keep, logits, -np.inf)  # BUG


def repetition_penalty__every_occurrence(logits, tokens, penalty):
    """Penalises an id again each time it occurs."""
    new = np.array(logits)
    for t in tokens:  # BUG
        new[t] = new[t] / penalty if new[t] > 0 else new[t] * penalty
    return new


def generate__penalty_on_prompt_only(model, prompt, draws, max_new_tokens, end_token=None, penalty=1.0, temperature=1.0, k=None, p=None):
    """Penalises only the prompt's ids, not the generated ones."""
    ids = prompt[:]
    for u in draws[:max_new_tokens]:
        row = model(ids)[-1]
        row = repetition_penalty(row, prompt, penalty)  # BUG
        row = apply_temperature(row, temperature)
        if k is not None:
            row = top_k(row, k)
        if p is not None:
            row = top_p(row, p)
        choice = int(np.argmax(np.cumsum(softmax(row)) > u))
        ids.append(choice)
        if choice == end_token:
            break
    return ids


def generate__end_token_zero_ignored(model, prompt, draws, max_new_tokens, end_token=None, penalty=1.0, temperature=1.0, k=None, p=None):
    """Tests end_token for truth, so id 0 never ends the text."""
    text = list(prompt)
    for step in range(max_new_tokens):
        z = apply_temperature(repetition_penalty(model(text)[-1], text, penalty), temperature)
        if k:
            z = top_k(z, k)
        if p:
            z = top_p(z, p)
        acc = 0.0
        for token, prob in enumerate(softmax(z)):
            acc += prob
            if acc > draws[step]:
                break
        text.append(token)
        if end_token and token == end_token:  # BUG
            return text
    return text


def generate__elif_top_p(model, prompt, draws, max_new_tokens, end_token=None, penalty=1.0, temperature=1.0, k=None, p=None):
    """Skips top-p whenever top-k is set."""
    new = []
    while len(new) < max_new_tokens:
        so_far = prompt + new
        scores = repetition_penalty(model(so_far)[-1], so_far, penalty)
        scores = apply_temperature(scores, temperature)
        if k is not None:
            scores = top_k(scores, k)
        elif p is not None:  # BUG
            scores = top_p(scores, p)
        sums = softmax(scores).cumsum()
        new.append(int(np.searchsorted(sums, draws[len(new)], side="right")))
        if new[-1] == end_token:
            break
    return prompt + new


def teacher_forced_loss__divides_by_t(logits, tokens):
    """Divides the T - 1 surprises by T."""
    total = 0.0
    for row, nxt in zip(logits, tokens[1:]):
        total += -log_softmax(row)[nxt]
    return float(total / len(tokens))  # BUG


def teacher_forced_loss__math_log_of_zero(logits, tokens):
    """Takes math.log of a probability that may be 0."""
    probs = softmax(logits)
    surprises = [-math.log(probs[t][tokens[t + 1]]) for t in range(len(tokens) - 1)]  # BUG
    return sum(surprises) / len(surprises)
