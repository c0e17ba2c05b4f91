"""Wrong answers for lesson 13: reading the output of GPT-2."""

import numpy as np
from ex10_softmax import log_softmax, softmax


def next_token_distribution__first_row(logits):
    """Uses the first row of the logits instead of the last."""
    return softmax(logits[0])


def next_token_distribution__all_rows(logits):
    """Returns the distribution of every position, shape (T, V), not just the last."""
    return softmax(logits)


def next_token_distribution__no_shift(logits):
    """Does not subtract the largest logit, so exp overflows or underflows."""
    exps = np.exp(logits[-1])
    return exps / exps.sum()


def top_tokens__share_among_k(row, vocabulary, k):
    """Takes the softmax over the k best tokens instead of over all V."""
    best = np.argsort(-row, kind="stable")[:k]
    probs = softmax(row[best])
    return [(vocabulary[token], float(probs[i])) for i, token in enumerate(best)]


def top_tokens__tie_to_higher_id(row, vocabulary, k):
    """Reverses a rising sort, so of equal logits the higher id comes first."""
    probs = softmax(row)
    best = np.argsort(row, kind="stable")[::-1][:k]
    return [(vocabulary[i], float(probs[i])) for i in best]


def top_tokens__sorts_by_probability(row, vocabulary, k):
    """Sorts by probability, so tokens that underflow to 0 come in id order."""
    probs = softmax(row)
    pairs = [(text, float(probs[i])) for i, text in enumerate(vocabulary)]
    pairs.sort(key=lambda pair: pair[1], reverse=True)
    return pairs[:k]


def token_rank__from_zero(row, token_id):
    """Counts ranks from 0 instead of from 1."""
    order = sorted(range(len(row)), key=lambda i: -row[i])
    return order.index(token_id)


def token_rank__ties_share_rank(row, token_id):
    """Counts only strictly higher logits, so equal logits share a rank."""
    return int((row > row[token_id]).sum()) + 1


def token_rank__argsort_as_ranks(row, token_id):
    """Reads argsort as each token's rank, when it holds the token at each rank."""
    ranks = np.argsort(-row, kind="stable")
    return int(ranks[token_id]) + 1


def token_probability__first_match(probabilities, vocabulary, text):
    """Uses only the first token with this text instead of adding up all of them."""
    if text not in vocabulary:
        return 0.0
    return float(probabilities[vocabulary.index(text)])


def token_probability__substring(probabilities, vocabulary, text):
    """Adds up every token that contains the text, not only those equal to it."""
    total = 0.0
    for i, token in enumerate(vocabulary):
        if text in token:
            total += probabilities[i]
    return float(total)


def token_probability__softmax_again(probabilities, vocabulary, text):
    """Applies softmax to values that are already probabilities."""
    probs = softmax(probabilities)
    return float(sum(probs[i] for i, token in enumerate(vocabulary) if token == text))


def prompt_perplexity__own_row(logits, token_ids):
    """Scores token t with row t instead of with row t - 1."""
    log_probs = log_softmax(logits)
    surprises = [-log_probs[t, token_ids[t]] for t in range(1, len(token_ids))]
    return float(np.exp(np.mean(surprises)))


def prompt_perplexity__mixes_bases(logits, token_ids):
    """Raises 2, instead of e, to the mean surprise in nats."""
    log_probs = log_softmax(logits)
    surprises = [-log_probs[t, token_ids[t + 1]] for t in range(len(token_ids) - 1)]
    return float(2 ** np.mean(surprises))


def prompt_perplexity__returns_loss(logits, token_ids):
    """Returns the mean surprise without taking exp of it."""
    log_probs = log_softmax(logits)
    surprises = [-log_probs[t, token_ids[t + 1]] for t in range(len(token_ids) - 1)]
    return float(np.mean(surprises))


def append_greedy__in_place(logits, token_ids):
    """Appends to the caller's list instead of making a new one."""
    token_ids.append(int(np.argmax(logits[-1])))
    return token_ids


def append_greedy__argmax_of_everything(logits, token_ids):
    """Takes the argmax of the whole flattened array instead of the last row."""
    best = int(np.argmax(logits))
    return [*token_ids, best]


def append_greedy__adds_to_each_id(logits, token_ids):
    """Adds the numpy id to the list with +, which adds it to each id and appends nothing."""
    best = np.argmax(logits[-1])
    return list(token_ids + best)


def decode__joins_with_spaces(token_ids, vocabulary):
    """Puts a space between the tokens."""
    return " ".join(vocabulary[i] for i in token_ids)


def decode__strips(token_ids, vocabulary):
    """Strips whitespace from the ends of the text."""
    text = ""
    for i in token_ids:
        text += vocabulary[i]
    return text.strip()


def decode__position_as_id(token_ids, vocabulary):
    """Looks up each position in the vocabulary instead of the id at that position."""
    text = ""
    for i in range(len(token_ids)):
        text += vocabulary[i]
    return text


def append_greedy__window(logits, token_ids):
    """Keeps only the 1,024 ids that GPT-2 has positions for."""
    return [*token_ids, int(logits[-1].argmax())][-1024:]
