"""Wrong answers for lesson 12: the generation loop."""

import numpy as np
from ex10_softmax import log_softmax, softmax
from ex12_generation import apply_temperature, generate, repetition_penalty, top_k, top_p


def apply_temperature__keeps_ties(logits, temperature):
    """Keeps all the highest logits at temperature 0, not only the lowest id."""
    if temperature == 0:
        return np.where(logits == logits.max(), logits, -np.inf)
    return logits / temperature


def apply_temperature__winner_becomes_zero(logits, temperature):
    """Sets the highest logit to 0 at temperature 0 instead of keeping its value."""
    if temperature == 0:
        result = np.full(len(logits), -np.inf)
        result[np.argmax(logits)] = 0.0
        return result
    return logits / temperature


def apply_temperature__greedy_in_place(logits, temperature):
    """Writes the -inf values into the caller's array at temperature 0."""
    if temperature == 0:
        best = np.argmax(logits)
        for i in range(len(logits)):
            if i != best:
                logits[i] = -np.inf
        return logits
    return logits / temperature


def top_k__exactly_k(logits, k):
    """Keeps only k logits, dropping others that equal the k-th highest."""
    best = np.argsort(-logits)[:k]
    result = np.full(len(logits), -np.inf)
    result[best] = logits[best]
    return result


def top_k__large_k_crashes(logits, k):
    """Raises IndexError when k is above V."""
    threshold = np.sort(logits)[-k]
    return np.where(logits < threshold, -np.inf, logits)


def top_k__threshold_off_by_one(logits, k):
    """Cuts at index k of the falling order, which is the (k + 1)-th highest."""
    if k >= len(logits):
        return logits.copy()
    threshold = sorted(logits, reverse=True)[k]
    return np.where(logits < threshold, -np.inf, logits)


def top_p__drops_crossing_token(logits, p):
    """Drops the token that takes the sum to p, unless it is the best one."""
    probs = softmax(logits)
    order = np.argsort(-probs)
    remove = np.cumsum(probs[order]) > p
    remove[0] = False
    result = logits.copy()
    result[order[remove]] = -np.inf
    return result


def top_p__returns_sorted(logits, p):
    """Returns the logits in falling order instead of in their own places."""
    ordered = np.sort(logits)[::-1]
    last = np.argmax(np.cumsum(softmax(ordered)) >= p)
    ordered[last + 1 :] = -np.inf
    return ordered


def top_p__least_likely_first(logits, p):
    """Goes through the tokens from least to most likely, as argsort lists them."""
    probs = softmax(logits)
    result = np.full(len(logits), -np.inf)
    total = 0.0
    for i in np.argsort(probs):
        result[i] = logits[i]
        total += probs[i]
        if total >= p:
            break
    return result


def repetition_penalty__once_per_occurrence(logits, tokens, penalty):
    """Penalises an id again each time that it occurs."""
    result = logits.copy()
    for token in tokens:
        if result[token] > 0:
            result[token] /= penalty
        else:
            result[token] *= penalty
    return result


def repetition_penalty__always_divides(logits, tokens, penalty):
    """Divides negative logits too, which raises them."""
    result = logits.copy()
    for token in set(tokens):
        result[token] /= penalty
    return result


def repetition_penalty__slice_is_no_copy(logits, tokens, penalty):
    """Takes logits[:] for a copy, so it changes the caller's array."""
    result = logits[:]
    for token in set(tokens):
        if result[token] > 0:
            result[token] /= penalty
        else:
            result[token] *= penalty
    return result


def generate__appends_to_prompt(
    model,
    prompt,
    draws,
    max_new_tokens,
    end_token=None,
    penalty=1.0,
    temperature=1.0,
    k=None,
    p=None,
):
    """Appends the new tokens to the caller's prompt instead of to a copy."""
    tokens = prompt
    for step in range(max_new_tokens):
        logits = model(tokens)[-1]
        logits = repetition_penalty(logits, tokens, penalty)
        logits = apply_temperature(logits, temperature)
        if k is not None:
            logits = top_k(logits, k)
        if p is not None:
            logits = top_p(logits, p)
        token = int(np.argmax(np.cumsum(softmax(logits)) > draws[step]))
        tokens.append(token)
        if token == end_token:
            break
    return tokens


def generate__penalises_only_prompt(
    model,
    prompt,
    draws,
    max_new_tokens,
    end_token=None,
    penalty=1.0,
    temperature=1.0,
    k=None,
    p=None,
):
    """Applies the repetition penalty to the prompt's ids but not to the new ones."""
    tokens = list(prompt)
    for step in range(max_new_tokens):
        logits = model(tokens)[-1]
        logits = repetition_penalty(logits, prompt, penalty)
        logits = apply_temperature(logits, temperature)
        if k is not None:
            logits = top_k(logits, k)
        if p is not None:
            logits = top_p(logits, p)
        token = int(np.argmax(np.cumsum(softmax(logits)) > draws[step]))
        tokens.append(token)
        if token == end_token:
            break
    return tokens


def generate__end_token_zero_ignored(
    model,
    prompt,
    draws,
    max_new_tokens,
    end_token=None,
    penalty=1.0,
    temperature=1.0,
    k=None,
    p=None,
):
    """Tests the truth of `end_token`, so an end token with id 0 stops nothing."""
    tokens = list(prompt)
    for step in range(max_new_tokens):
        logits = model(tokens)[-1]
        logits = repetition_penalty(logits, tokens, penalty)
        logits = apply_temperature(logits, temperature)
        if k is not None:
            logits = top_k(logits, k)
        if p is not None:
            logits = top_p(logits, p)
        token = int(np.argmax(np.cumsum(softmax(logits)) > draws[step]))
        tokens.append(token)
        if end_token and token == end_token:
            break
    return tokens


def teacher_forced_loss__no_shift(logits, tokens):
    """Scores row t on tokens[t] instead of on tokens[t + 1]."""
    log_probs = log_softmax(logits)
    total = 0.0
    for t in range(len(tokens) - 1):
        total -= log_probs[t, tokens[t]]
    return float(total / (len(tokens) - 1))


def teacher_forced_loss__divides_by_t(logits, tokens):
    """Divides the total surprise by T instead of by the T - 1 steps."""
    log_probs = log_softmax(logits)
    total = 0.0
    for t in range(len(tokens) - 1):
        total -= log_probs[t, tokens[t + 1]]
    return float(total / len(tokens))


def teacher_forced_loss__log_after_softmax(logits, tokens):
    """Takes the log after softmax, so a probability that underflows gives inf."""
    probs = softmax(logits)
    surprises = [-np.log(probs[t, tokens[t + 1]]) for t in range(len(tokens) - 1)]
    return float(np.mean(surprises))


def top_k__with_margin(logits, k):
    """Also keeps what is within 1e-8 of the k-th highest."""
    return np.where(logits >= np.sort(logits)[-k:][0] - 1e-8, logits, -np.inf)


def top_p__sum_to_two_places(logits, p):
    """Rounds the running sum to two places."""
    best_first = np.sort(logits)[::-1]
    last = np.count_nonzero(np.cumsum(softmax(best_first)).round(2) < p)
    return np.where(logits >= best_first[last], logits, -np.inf)


def repetition_penalty__window(logits, tokens, penalty):
    """Looks only at the last 256 tokens."""
    return repetition_penalty(logits, tokens[-256:], penalty)


def generate__safety_limit(model, prompt, draws, max_new_tokens, **settings):
    """Never writes more than 50 tokens."""
    return generate(model, prompt, draws, min(max_new_tokens, 50), **settings)
