import math
import numpy as np


def next_token_distribution__shifts_in_place(logits):
    """Subtracts the maximum in place, on a view of the caller's array."""
    last = logits[-1]
    last -= last.max()  # BUG
    e = np.exp(last)
    return e / e.sum()


def top_tokens__ties_by_text(row, vocabulary, k):
    """Breaks ties by the token's text instead of its id."""
    triples = [(-z, text, float(q)) for z, text, q in zip(row, vocabulary, softmax(row))]
    triples.sort()  # BUG
    return [(text, q) for _, text, q in triples[:k]]


def top_tokens__dict_merges_texts(row, vocabulary, k):
    """Keys the tokens by text, so those that share a text overwrite each other."""
    probs = softmax(row)
    ids = {text: i for i, text in enumerate(vocabulary)}  # BUG
    best = sorted(ids, key=lambda text: (-row[ids[text]], ids[text]))
    return [(text, float(probs[ids[text]])) for text in best[:k]]


def token_rank__argsort_as_rank(row, token_id):
    """Reads argsort's result as ranks rather than ids."""
    order = np.argsort(-row, kind="stable")
    return int(order[token_id]) + 1  # BUG


def token_probability__first_match(probabilities, vocabulary, text):
    """Uses only the first token with that text."""
    if text not in vocabulary:
        return 0.0
    return float(probabilities[vocabulary.index(text)])  # BUG


def prompt_perplexity__base_two_with_nats(logits, token_ids):
    """Raises 2 to a mean surprise that is in nats."""
    logp = log_softmax(logits)
    surprises = [-logp[t, token_ids[t + 1]] for t in range(len(token_ids) - 1)]
    return float(2 ** np.mean(surprises))  # BUG


def prompt_perplexity__row_not_shifted(logits, token_ids):
    """Scores token t with row t instead of row t - 1."""
    total = 0.0
    for t in range(1, len(token_ids)):
        total -= log_softmax(logits[t])[token_ids[t]]  # BUG
    return math.exp(total / (len(token_ids) - 1))


def append_greedy__best_starts_at_zero(logits, token_ids):
    """Starts the search at a score of 0, which no negative logit beats."""
    best_id, best_score = 0, 0.0  # BUG
    for i, score in enumerate(logits[-1]):
        if score > best_score:
            best_id, best_score = i, score
    return token_ids + [best_id]


def decode__walks_the_vocabulary(token_ids, vocabulary):
    """Filters the vocabulary by id, losing order and repeats."""
    pieces = [text for i, text in enumerate(vocabulary) if i in token_ids]  # BUG
    return "".join(pieces)
