def next_token_distribution__last_column(logits):
    """Takes the last column instead of the last row."""
    last = logits[:, -1]  # BUG
    return softmax(last)


def top_tokens__reversed_ties(row, vocabulary, k):
    """Reverses an ascending sort, which puts the higher id first in a tie."""
    probs = softmax(row)
    best = np.argsort(row, kind="stable")[::-1][:k]  # BUG
    return [(vocabulary[i], float(probs[i])) for i in best]


def top_tokens__softmax_of_best(row, vocabulary, k):
    """Takes the softmax of the k best logits only."""
    ids = sorted(range(len(row)), key=lambda i: (-row[i], i))[:k]
    shares = softmax(row[ids])  # BUG
    answer = []
    for i, share in zip(ids, shares):
        answer.append((vocabulary[i], float(share)))
    return answer


def token_rank__argsort_as_ranks(row, token_id):
    """Reads argsort as if it gave each token's rank."""
    order = np.argsort(-row, kind="stable")
    return int(order[token_id]) + 1  # BUG


def token_rank__shared_ranks(row, token_id):
    """Ignores equal logits with lower ids, so tied tokens share a rank."""
    rank = 1
    for value in row:
        if value > row[token_id]:  # BUG
            rank += 1
    return rank


def token_probability__first_match(probabilities, vocabulary, text):
    """Returns the first match instead of adding up all of them."""
    try:
        return float(probabilities[vocabulary.index(text)])  # BUG
    except ValueError:
        return 0.0


def prompt_perplexity__mixed_bases(logits, token_ids):
    """Raises 2 to a mean surprise that is in nats."""
    logp = log_softmax(logits[:-1])
    nats = -logp[np.arange(len(logp)), token_ids[1:]].mean()
    return float(2**nats)  # BUG


def prompt_perplexity__enumerate_start(logits, token_ids):
    """Numbers the targets from 1, so each is scored by its own row."""
    surprises = []
    for t, target in enumerate(token_ids[1:], start=1):  # BUG
        surprises.append(-log_softmax(logits[t])[target])
    return float(np.exp(sum(surprises) / len(surprises)))


def append_greedy__changes_prompt(logits, token_ids):
    """Appends to the caller's list through a second name."""
    new_ids = token_ids  # BUG
    new_ids.append(int(logits[-1].argmax()))  # BUG
    return new_ids


def append_greedy__best_starts_at_zero(logits, token_ids):
    """Starts the best logit at 0, so a row of negative logits gives id 0."""
    best_id = 0
    best_score = 0  # BUG
    for i, score in enumerate(logits[-1]):
        if score > best_score:
            best_id, best_score = i, score
    return token_ids + [best_id]


def decode__position_for_id(token_ids, vocabulary):
    """Looks up the position in the list instead of the id that is there."""
    text = ""
    for i in range(len(token_ids)):
        text += vocabulary[i]  # BUG
    return text
