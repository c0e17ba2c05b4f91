import math

import numpy as np
from common import NEAR_ZERO, RATIO
from logit_arrays import (
    INF,
    check_many_decimals,
    floats,
    huge_rows,
    random_array,
    ruled_out,
    unshifted_softmax,
)

from grader.kit import Built, Case, Edge, Exercise, Lesson, Rounded
from solutions import ex12_generation as right
from solutions.ex10_softmax import log_softmax, softmax

lesson = Lesson(
    "The generation loop",
    answers=[
        "Only the repetition penalty, which can push the favourite below another token. Dividing "
        "by a temperature keeps the order of the logits, and top-k and top-p always keep the best.",
        "The loss measures one step at a time, each after a true text. In generation the model "
        "reads its own choices. One poor choice makes a context unlike those it was scored on, "
        "where the next choice is likely to be poorer still.",
    ],
    builds_on=["ex10_softmax"],
    provided=["toy_model"],
)

# Their probabilities are 0.644, 0.237, 0.087 and 0.032.
LESSON_LOGITS = floats(2, 1, 0, -1)
TEMPERATURES = (0.25, 0.4, 0.5, 2.0, 2.5, 4.0)
PENALTIES = (1.25, 1.5, 2.0, 2.5, 4.0)
# No fresh case comes closer than this to a tie or a boundary.
MARGIN = 1e-4


def random_logits(rng, size):
    return random_array(rng, 4 + size // 2)


def tied_at(rng, size, rank):
    """Logits in which the one of this rank, counted from 1, equals the next below it."""
    logits = random_logits(rng, size)
    best_first = np.argsort(-logits)
    logits[best_first[rank]] = logits[best_first[rank - 1]]
    return logits


def keeping(logits, ids):
    kept = np.full(len(logits), -INF)
    kept[ids] = logits[ids]
    return kept


apply_temperature = Exercise(
    "apply_temperature",
    examples=[
        Case(LESSON_LOGITS, 0.5).gives([4.0, 2.0, 0.0, -2.0]),
        Case(LESSON_LOGITS, 2.0).gives([1.0, 0.5, 0.0, -0.5]),
        Case(LESSON_LOGITS, 1.0).gives([2.0, 1.0, 0.0, -1.0]),
    ],
    fresh=lambda rng, size: Case(random_logits(rng, size), rng.choice(TEMPERATURES)),
    edges=[
        Edge(
            "a temperature of 0",
            [
                Case(floats(1, 3, -2), 0.0).gives([-INF, 3.0, -INF]),
                Case(floats(-INF, -2, -1), 0.0).gives([-INF, -INF, -1.0]),
            ],
            lambda rng, size: Case(random_logits(rng, size), 0.0),
        ),
        Edge(
            "a temperature that is tiny or huge",
            [Case(floats(1, 2), 1e-12).gives([1e12, 2e12]), Case(floats(2), 1e3).gives([0.002])],
            lambda rng, size: Case(random_logits(rng, size), 10.0 ** -rng.randint(3, 6)),
        ),
        Edge(
            "a tie at a temperature of 0",
            [Case(floats(1, 3, 3), 0.0).gives([-INF, 3.0, -INF])],
            lambda rng, size: Case(tied_at(rng, size, 1), 0.0),
        ),
        Edge(
            "a logit of -inf",
            [Case(floats(-INF, 3), 2.0).gives([-INF, 1.5])],
            lambda rng, size: Case(
                ruled_out(rng, random_logits(rng, size)), rng.choice(TEMPERATURES)
            ),
        ),
    ],
    tolerance=RATIO,
    hints=[
        "What happens to the gaps between the logits as the temperature nears 0? Why can 0 itself "
        "not be treated the same way?",
        "There are two cases, and the one for 0 divides nothing. Neither needs a softmax.",
        "Look up argmax, which gives the first place of the highest value, and np.full, which "
        "makes an array of one value.",
        "For 0, make a new array of shape (V,) that is -inf everywhere, and copy one logit into "
        "it.",
    ],
)
check_many_decimals(apply_temperature, position=0)


@apply_temperature.mistake(
    "multiplied",
    "You multiply by the temperature, so a high one makes the favourite surer. Dividing makes a "
    "high temperature narrow the gaps.",
)
def _(logits, temperature):
    return right.apply_temperature(logits, temperature and 1 / temperature)


@apply_temperature.mistake(
    "applied-to-probabilities",
    "You divide the probabilities. That scales them all alike, and is undone once they add up "
    "to 1 again. The temperature acts on the logits, before softmax.",
)
def _(logits, temperature):
    return right.apply_temperature(softmax(logits) if temperature else logits, temperature)


@apply_temperature.mistake(
    "softmax-applied",
    "You return probabilities. Top-k and top-p come next and need logits, so softmax waits "
    "until the end.",
)
def _(logits, temperature):
    return softmax(right.apply_temperature(logits, temperature))


@apply_temperature.mistake(
    "divided-by-zero",
    "You divide by a temperature of 0, which leaves no finite logit. It is a case of its own, "
    "in which only the highest logit is kept.",
)
def _(logits, temperature):
    return logits / temperature


@apply_temperature.mistake(
    "greedy-keeps-ties",
    "At a temperature of 0 you keep every logit that equals the highest, so a draw would still "
    "choose among them. Only the one with the lowest id stays.",
)
def _(logits, temperature):
    return logits / temperature if temperature else right.top_k(logits, 1)


@apply_temperature.mistake(
    "greedy-winner-becomes-zero",
    "At a temperature of 0 you keep the right token, but give it the logit 0. A draw would come "
    "out the same, but here the highest logit keeps its own value.",
)
def _(logits, temperature):
    if temperature:
        return logits / temperature
    return keeping(np.zeros(len(logits)), logits.argmax())


@apply_temperature.mistake(
    "divided-in-place",
    "The values are right, but you wrote them into the caller's array. An operator such as /= "
    "changes an array in place; make a new one.",
)
def _(logits, temperature):
    logits[:] = right.apply_temperature(logits, temperature)
    return logits


def some_k(rng, logits):
    return Case(logits, rng.randint(1, len(logits) - 1))


def tie_at_k(rng, size):
    k = rng.randint(1, 2)
    return Case(tied_at(rng, size, k), k)


def large_k(rng, size):
    logits = random_logits(rng, size)
    return Case(logits, len(logits) + rng.randint(0, 3))


top_k = Exercise(
    "top_k",
    examples=[
        Case(LESSON_LOGITS, 2).gives([2.0, 1.0, -INF, -INF]),
        Case(floats(1, 3, 0, 2), 3).gives([1.0, 3.0, -INF, 2.0]),
        Case(floats(-3, -1, -2), 1).gives([-INF, -1.0, -INF]),
    ],
    fresh=lambda rng, size: some_k(rng, random_logits(rng, size)),
    edges=[
        Edge(
            "a tie with the k-th highest",
            [Case(floats(2, 3, 0, 2), 2).gives([2.0, 3.0, -INF, 2.0])],
            tie_at_k,
        ),
        Edge(
            "equal logits among the best k",
            [Case(floats(5, 5, 2), 2).gives([5.0, 5.0, -INF])],
            lambda rng, size: Case(tied_at(rng, size, 1), rng.randint(2, 3)),
        ),
        Edge(
            "a k of V or more",
            [Case(floats(1, 2), k).gives([1.0, 2.0]) for k in (2, 3, 50)],
            large_k,
        ),
        Edge(
            "a logit of -inf",
            [Case(floats(-INF, 1, -INF), 2).gives([-INF, 1.0, -INF])],
            lambda rng, size: some_k(rng, ruled_out(rng, random_logits(rng, size))),
        ),
        Edge(
            "logits that are far apart or nearly equal",
            [
                Case(floats(0, -2000, -1000), 2).gives([0.0, -INF, -1000.0]),
                Case(floats(0, 1e-12), 1).gives([-INF, 1e-12]),
            ],
        ),
        Edge("a large k", [Case(np.arange(120.0), 110)]),
    ],
    tolerance=RATIO,
    hints=[
        "If you knew one value, the lowest that may stay, how would you decide about each logit?",
        "A sorted copy shows that value. Comparing with it also settles the ties.",
        "Look up np.sort and np.where. The sort rises, so the highest is at place -1. Where is "
        "the k-th highest?",
        "Find the value, compare the unsorted logits with it to get a mask of shape (V,), and "
        "choose between each logit and -inf. What should the value be when there are fewer than k "
        "logits?",
    ],
)
check_many_decimals(top_k, position=0)


@top_k.mistake(
    "removed-with-zero",
    "You give a removed token the logit 0. That is an ordinary score, with an exp of 1; only "
    "-inf gives a probability of 0.",
)
def _(logits, k):
    return np.where(right.top_k(logits, k) == logits, logits, 0.0)


@top_k.mistake(
    "left-sorted",
    "You return the logits from best to worst. A logit's place is its token's id, so each must "
    "stay where it was.",
)
def _(logits, k):
    return right.top_k(np.sort(logits)[::-1], k)


@top_k.mistake(
    "one-too-many",
    "You keep one token too many. Counted from 0, the k-th highest stands at place k - 1.",
)
def _(logits, k):
    return right.top_k(logits, k + 1)


@top_k.mistake(
    "tie-broken",
    "You keep exactly k tokens, so of two equal logits one can stay while the other goes. All "
    "that equal the k-th highest are kept.",
)
def _(logits, k):
    return keeping(logits, np.argsort(-logits, kind="stable")[:k])


@top_k.mistake(
    "tie-broken-backwards",
    "You keep the ids in the first k places, so of two equal logits one can stay while the other "
    "goes. All that equal the k-th highest are kept.",
)
def _(logits, k):
    return keeping(logits, np.argsort(logits, kind="stable")[::-1][:k])


@top_k.mistake(
    "equal-logits-counted-once",
    "You take the k-th highest of the distinct values, which lets too many tokens through. "
    "Equal logits each take up one of the k places.",
)
def _(logits, k):
    return keeping(logits, logits >= np.unique(logits)[-k:][0])


@top_k.mistake(
    "k-beyond-vocabulary",
    "You look up the k-th highest even when there are fewer than k logits. Then all are kept.",
)
def _(logits, k):
    return keeping(logits, logits >= np.sort(logits)[-k])


@top_k.mistake(
    "filtered-in-place",
    "The values are right, but you wrote -inf into the caller's array. Work on a copy.",
)
def _(logits, k):
    logits[:] = right.top_k(logits, k)
    return logits


@top_k.mistake(
    "ranked-by-probability",
    "You compare probabilities, and those of very low logits are all 0, so they look tied. "
    "Compare the logits themselves.",
)
def _(logits, k):
    return keeping(logits, right.top_k(softmax(logits), k) > -INF)


def sums_best_first(logits):
    return np.cumsum(np.sort(softmax(logits))[::-1])


def far_from(value, boundaries, margin=MARGIN):
    return np.abs(boundaries - value).min() > margin


def reaching_p(rng, make_logits, kept):
    """A case whose p it takes exactly `kept` tokens to reach.

    Sums close to p have an edge of their own, so that no seed decides what rounding them costs.
    """
    while True:
        logits = make_logits()
        sums = sums_best_first(logits)
        p = rng.randint(1, 99) / 100
        if 1 + np.count_nonzero(sums < p) == kept and far_from(p, sums, 0.006):
            return Case(logits, p)


def ordinary_p(rng, size):
    return reaching_p(rng, lambda: random_logits(rng, size), rng.randint(2, 3))


top_p = Exercise(
    "top_p",
    examples=[
        Case(LESSON_LOGITS, 0.9).gives([2.0, 1.0, 0.0, -INF]),
        Case(floats(0, 2, -1, 1), 0.9).gives([0.0, 2.0, -INF, 1.0]),
        Case(floats(0, 2, -1, 1), 0.7).gives([-INF, 2.0, -INF, 1.0]),
    ],
    fresh=ordinary_p,
    edges=[
        Edge(
            "a favourite that reaches p alone",
            [Case(floats(0, 2, -1, 1), 0.5).gives([-INF, 2.0, -INF, -INF])],
            lambda rng, size: reaching_p(rng, lambda: random_logits(rng, size), 1),
        ),
        Edge(
            "a p that needs every token",
            [Case(floats(0, 2, -1, 1), 0.99).gives([0.0, 2.0, -1.0, 1.0])],
            lambda rng, size: reaching_p(rng, lambda: random_array(rng, 3), 3),
        ),
        Edge(
            "logits too large for exp",
            [Case(floats(1000, 1002, 999, 1001), 0.7).gives([-INF, 1002.0, -INF, 1001.0])],
            lambda rng, size: reaching_p(rng, lambda: huge_rows(rng, 1, 4 + size // 2)[0], 2),
        ),
        Edge(
            "a logit of -inf",
            [Case(floats(-INF, 0, 2, 1), 0.8).gives([-INF, -INF, 2.0, 1.0])],
            lambda rng, size: reaching_p(rng, lambda: ruled_out(rng, random_logits(rng, size)), 2),
        ),
        Edge(
            "a sum that is close to p",
            [
                Case(LESSON_LOGITS, 0.64391).gives([2.0, -INF, -INF, -INF]),
                Case(LESSON_LOGITS, 0.96795).gives([2.0, 1.0, 0.0, -1.0]),
                Case(floats(0, -6, -12), 0.999).gives([0.0, -6.0, -INF]),
            ],
        ),
        Edge("a p that needs many tokens", [Case(np.arange(120) / 100, 0.95)]),
    ],
    tolerance=RATIO,
    hints=[
        "Work the lesson's table for p = 0.9. Which of its lines tells you how many tokens stay, "
        "and which tells you their ids?",
        "Sort the ids and not the values, so that you still know where each logit belongs. The "
        "probabilities decide, but what you return are logits.",
        "Look up np.argsort, np.cumsum, and indexing an array with an array of ids.",
        "Make three arrays of shape (V,): the ids best first, their probabilities, and the "
        "running sum. Every sum that falls short of p lets one more token in after the first. "
        "Rule out the other ids in a copy.",
    ],
)
check_many_decimals(top_p, position=0)


@top_p.mistake(
    "crossing-token-dropped",
    "You drop the token that takes the sum past p, so those that are left fall short of p. That "
    "token is the last one to stay.",
)
def _(logits, p):
    return keeping(logits, np.argsort(-logits)[sums_best_first(logits) <= p])


@top_p.mistake(
    "crossing-token-dropped-unless-first",
    "You always keep the favourite, but otherwise stop before the token that takes the sum past "
    "p. The tokens that stay must reach p together, so that one stays too.",
)
def _(logits, p):
    return right.top_k(logits, max(1, np.count_nonzero(sums_best_first(logits) <= p)))


@top_p.mistake(
    "summed-in-id-order",
    "You add the probabilities up in the order of their ids, which can cut off the favourite. "
    "Go from most to least likely.",
)
def _(logits, p):
    return keeping(logits, np.arange(1 + np.count_nonzero(np.cumsum(softmax(logits)) < p)))


@top_p.mistake(
    "least-likely-first",
    "You add the probabilities up from the least likely token, as a rising sort lists them, so "
    "you keep the tail that top-p is meant to cut off. Go from most to least likely.",
)
def _(logits, p):
    rising = np.argsort(logits)
    sums = np.cumsum(softmax(logits)[rising])
    return keeping(logits, rising[: 1 + np.count_nonzero(sums < p)])


@top_p.mistake(
    "left-sorted",
    "You keep the right logits, but return them from best to worst. A logit's place is its "
    "token's id, so each must go back to where it was.",
)
def _(logits, p):
    return right.top_p(np.sort(logits)[::-1], p)


@top_p.mistake(
    "places-taken-for-ids",
    "You find how many tokens to keep, but then keep that many of the lowest ids. What you "
    "decided in sorted order has to be carried back to the tokens' own places.",
)
def _(logits, p):
    return keeping(logits, np.arange(np.isfinite(right.top_p(logits, p)).sum()))


@top_p.mistake(
    "p-as-a-floor",
    "You compare each token's own probability with p. It is the running sum of the best tokens "
    "that has to reach p.",
)
def _(logits, p):
    return keeping(logits, softmax(logits) >= p)


@top_p.mistake(
    "no-shift",
    "You take exp of the logits as they are, and large ones overflow. The softmax of lesson 10 "
    "is safe for them.",
)
def _(logits, p):
    sums = np.cumsum(unshifted_softmax(np.sort(logits)[::-1]))
    return right.top_k(logits, 1 + np.count_nonzero(sums < p))


@top_p.mistake(
    "filtered-in-place",
    "The right tokens stay, but you removed the others in the caller's array. Work on a copy.",
)
def _(logits, p):
    logits[:] = right.top_p(logits, p)
    return logits


@top_p.mistake(
    "sum-rounded",
    "You round the running sum, which can carry it to the other side of p. Compare it as it is.",
)
def _(logits, p):
    return right.top_k(logits, 1 + np.count_nonzero(sums_best_first(logits).round(2) < p))


def seen_ids(rng, size, sign=1, times=1):
    """A case whose seen ids all have logits of this sign, and each occur this many times."""
    logits = random_logits(rng, size)
    ids = rng.sample(range(len(logits)), 2 + size // 4)
    logits[ids] = sign * np.abs(logits[ids])
    return Case(logits, ids * times, rng.choice(PENALTIES))


repetition_penalty = Exercise(
    "repetition_penalty",
    examples=[
        Case(LESSON_LOGITS, [0], 2.0).gives([1.0, 1.0, 0.0, -1.0]),
        Case(floats(3, -1, 6, 2), [2, 0], 1.5).gives([2.0, -1.0, 4.0, 2.0]),
        Case(LESSON_LOGITS, [0, 1], 1.0).gives([2.0, 1.0, 0.0, -1.0]),
    ],
    fresh=seen_ids,
    edges=[
        Edge(
            "a seen token whose logit is negative or 0",
            [
                Case(LESSON_LOGITS, [0, 3], 2.0).gives([1.0, 1.0, 0.0, -2.0]),
                Case(LESSON_LOGITS, [2], 2.0).gives([2.0, 1.0, 0.0, -1.0]),
            ],
            lambda rng, size: seen_ids(rng, size, sign=-1),
        ),
        Edge(
            "a token seen more than once",
            [Case(floats(4, 1), [0, 0], 2.0).gives([2.0, 1.0])],
            lambda rng, size: seen_ids(rng, size, times=rng.randint(2, 3)),
        ),
        Edge(
            "no tokens",
            [Case(floats(4, -1), [], 2.0).gives([4.0, -1.0])],
            lambda rng, size: seen_ids(rng, size, times=0),
        ),
        Edge("a token seen long ago", [Case(floats(4, 0), [0] + [1] * 300, 2.0).gives([2.0, 0.0])]),
    ],
    tolerance=RATIO,
    hints=[
        "A penalty must never raise a logit. What should a penalty of 2 do to 4, and to -4?",
        "Ask of each id whether it was seen, not how often. Then look at its logit's sign.",
        "A loop over set(tokens) meets each id once. For no loop at all, look up np.isin and "
        "np.where.",
        "Work on a copy. Or make two arrays of shape (V,), what each logit would be if penalised "
        "and whether its id was seen, and let the second choose.",
    ],
)


@repetition_penalty.mistake(
    "always-divided",
    "You divide negative logits too. That moves them up towards 0 and makes a repeat more "
    "likely; a negative logit is multiplied.",
)
def _(logits, tokens, penalty):
    return [logit / penalty if id in tokens else logit for id, logit in enumerate(logits)]


@repetition_penalty.mistake(
    "once-per-occurrence",
    "You apply the penalty each time an id occurs. It applies once to every id that occurs at all.",
)
def _(logits, tokens, penalty):
    for token in tokens:
        logits = right.repetition_penalty(logits, [token], penalty)
    return logits


@repetition_penalty.mistake(
    "subtracted",
    "You subtract the penalty. This one is a factor, so that a penalty of 1 changes nothing.",
)
def _(logits, tokens, penalty):
    return [logit - penalty if id in tokens else logit for id, logit in enumerate(logits)]


@repetition_penalty.mistake(
    "empty-float-index",
    "You turn the ids into an array to index with, but numpy makes an empty list into floats, "
    "which cannot be indices. With no tokens, every logit keeps its value.",
)
def _(logits, tokens, penalty):
    return right.repetition_penalty(logits, np.arange(len(logits))[np.array(tokens)], penalty)


@repetition_penalty.mistake(
    "penalised-in-place",
    "The values are right, but you changed the caller's array, which may be a row that the model "
    "still holds. Work on a copy.",
)
def _(logits, tokens, penalty):
    logits[:] = right.repetition_penalty(logits, tokens, penalty)
    return logits


@repetition_penalty.mistake(
    "only-recent-tokens",
    "You penalise only the latest tokens. Every id in `tokens` counts, however long ago it came.",
)
def _(logits, tokens, penalty):
    return right.repetition_penalty(logits, tokens[-64:], penalty)


# After [0] its logits are [0, 1, 2], after [0, 1] [5, 0, 1], and after [0, 2] [2, 0, 2].
MODEL = Built("toy_model", [[0.0, 1.0, 2.0], [3.0, 0.0, 0.0], [0.0, 0.0, 1.0]])
# After [0] its logits are [2, 1.5, 0] and after [0, 1] [0, 2, 1.5]: it likes to repeat itself.
REPEATER = Built("toy_model", [[2.0, 1.5, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 1.0]])
# Only token 0 adds anything to its logits, and what it adds never fades.
REMEMBERER = Built("toy_model", [[9.0, 0.0], [0.0, 0.0]])


def is_clear(logits, u, temperature=1.0, k=None, p=None):
    """Whether a step from these penalised logits is far from every tie and boundary."""
    if np.diff(np.sort(logits)).min() < MARGIN:
        return False
    logits = right.top_k(right.apply_temperature(logits, temperature), k or len(logits))
    if p and not far_from(p, sums_best_first(logits)):
        return False
    return far_from(u, np.cumsum(softmax(right.top_p(logits, p) if p else logits)))


def clear_run(rng, size, penalty=1.0, **filters):
    """The weights, prompt and draws of a run that rounding cannot change, and its result."""
    ids = range(4 + size // 4)
    while True:
        weights = [[rng.randint(-150, 150) / 100 for _ in ids] for _ in ids]
        prompt = rng.choices(ids, k=1 + size // 3)
        draws = [rng.randint(1, 99) / 100 for _ in range(2 + size // 2)]
        model = right.toy_model(weights)
        text = right.generate(model, prompt, draws, len(draws), penalty=penalty, **filters)
        rows = model(text)
        if all(
            is_clear(right.repetition_penalty(rows[end - 1], text[:end], penalty), u, **filters)
            for end, u in enumerate(draws, len(prompt))
        ):
            return weights, prompt, draws, text


def plain_run(rng, size, spare_draws=0):
    weights, prompt, draws, _ = clear_run(rng, size)
    return Case(Built("toy_model", weights), prompt, draws, len(draws) - spare_draws)


def ended_run(rng, size, in_prompt=False):
    """A run that chooses its end token with draws to spare."""
    while True:
        weights, prompt, draws, text = clear_run(rng, size)
        end_token = prompt[-1] if in_prompt else rng.choice(text)
        if end_token in text[len(prompt) : -1] and (end_token in prompt) == in_prompt:
            return Case(Built("toy_model", weights), prompt, draws, len(draws), end_token=end_token)


def run_with(rng, size, **settings):
    """A run whose text these settings change."""
    while True:
        weights, prompt, draws, text = clear_run(rng, size, **settings)
        if text != right.generate(right.toy_model(weights), prompt, draws, len(draws)):
            return Case(Built("toy_model", weights), prompt, draws, len(draws), **settings)


def all_settings(rng):
    return {
        "penalty": rng.choice(PENALTIES),
        "temperature": rng.choice(TEMPERATURES),
        "k": rng.randint(2, 3),
        "p": rng.randint(55, 90) / 100,
    }


def one_setting(rng, size):
    name, value = rng.choice(list(all_settings(rng).items()))
    return run_with(rng, size, **{name: value})


generate = Exercise(
    "generate",
    examples=[
        Case(MODEL, [0], [0.2, 0.5], 2).gives([0, 1, 0]),
        Case(MODEL, [0, 2], [0.5], 1).gives([0, 2, 1]),
        Case(MODEL, [0], [0.9, 0.5, 0.05], 3).gives([0, 2, 1, 0]),
    ],
    fresh=plain_run,
    edges=[
        Edge(
            "more draws than new tokens",
            [Case(MODEL, [0], [0.2, 0.5], 1).gives([0, 1]), Case(MODEL, [2], [0.5], 0).gives([2])],
            lambda rng, size: plain_run(rng, size, spare_draws=1),
        ),
        Edge(
            "an end token",
            [
                Case(MODEL, [0, 2], [0.5, 0.5], 2, end_token=1).gives([0, 2, 1]),
                Case(MODEL, [1], [0.5, 0.5], 2, end_token=0).gives([1, 0]),
                Case(MODEL, [0], [0.2, 0.5], 2, end_token=2).gives([0, 1, 0]),
            ],
            ended_run,
        ),
        Edge(
            "an end token in the prompt",
            [Case(MODEL, [0], [0.2, 0.5, 0.5], 3, end_token=0).gives([0, 1, 0])],
            lambda rng, size: ended_run(rng, size, in_prompt=True),
        ),
        Edge(
            "one setting at a time",
            [
                Case(MODEL, [2], [0.5], 1, penalty=2.0).gives([2, 1]),
                Case(REPEATER, [0], [0.5, 0.5], 2, penalty=2.0).gives([0, 1, 2]),
                Case(MODEL, [0], [0.2], 1, temperature=0.5).gives([0, 2]),
                Case(MODEL, [0], [0.2], 1, temperature=0.0).gives([0, 2]),
                Case(MODEL, [0], [0.05], 1, k=2).gives([0, 1]),
                Case(MODEL, [0], [0.2], 1, p=0.5).gives([0, 2]),
                Case(MODEL, [0, 2], [0.9], 1, temperature=0.0).gives([0, 2, 0]),
            ],
            one_setting,
        ),
        Edge(
            "several settings together",
            [
                Case(MODEL, [0], [0.05], 1, temperature=0.5, p=0.8).gives([0, 2]),
                Case(MODEL, [0], [0.1], 1, k=2, p=0.7).gives([0, 2]),
                Case(REPEATER, [0], [0.5], 1, penalty=2.0, k=1).gives([0, 1]),
                Case(REPEATER, [0], [0.5, 0.5], 2, penalty=2.0, temperature=0.0).gives([0, 1, 2]),
            ],
            lambda rng, size: run_with(rng, size, **all_settings(rng)),
        ),
        Edge("a draw of 0", [Case(MODEL, [0], [0.0], 1, k=2).gives([0, 1])]),
        Edge(
            "a long text",
            [
                Case(REMEMBERER, [0] + [1] * 300, [0.9], 1).gives([0] + [1] * 300 + [0]),
                Case(REMEMBERER, [1], [0.9] * 60, 60).gives([1] * 61),
            ],
        ),
    ],
    hints=[
        "Which row of the model's output says what comes next, and what must the model be given "
        "on the turn after?",
        "Start with no settings: a copy of the prompt that grows by one id for each draw. Then "
        "add your functions above, each on the logits that the one before returned. Softmax comes "
        "once, after all of them.",
        "For the draw, look up np.cumsum and argmax. On a mask, argmax gives the place of the "
        "first True.",
        "One turn goes from (T, V) logits to a row of shape (V,), through the settings, to "
        "running sums, to one int. Look for the end token just after you append, and remember "
        "that 0 is an id too.",
    ],
)


@generate.mistake(
    "last-token-only",
    "You give the model only the newest token. It remembers nothing between calls, so it needs "
    "the whole text every time.",
)
def _(model, *args, **settings):
    return right.generate(lambda tokens: model(tokens[-1:]), *args, **settings)


@generate.mistake(
    "limit-counts-prompt",
    "You stop when the whole text has `max_new_tokens` tokens. The limit counts only the new ones.",
)
def _(model, prompt, draws, max_new_tokens, **settings):
    return right.generate(model, prompt, draws, max(0, max_new_tokens - len(prompt)), **settings)


@generate.mistake(
    "end-token-dropped",
    "You stop at the end token without appending it. It stays in the result, where it shows "
    "that the model ended the text and the limit did not.",
)
def _(model, prompt, *args, end_token=None, **settings):
    text = right.generate(model, prompt, *args, end_token, **settings)
    return prompt + [token for token in text[len(prompt) :] if token != end_token]


@generate.mistake(
    "end-token-zero-ignored",
    "You take an end token of 0 to mean that there is none, as a test of its truth does. Only "
    "None means that; 0 is an id like any other.",
)
def _(*args, end_token=None, **settings):
    return right.generate(*args, end_token or None, **settings)


@generate.mistake(
    "prompt-not-penalised",
    "You penalise only the tokens that you generated. The penalty covers all ids so far, the "
    "prompt's included.",
)
def _(model, prompt, *args, penalty=1.0, **settings):
    def penalised(tokens):
        return [right.repetition_penalty(model(tokens)[-1], tokens[len(prompt) :], penalty)]

    return right.generate(penalised, prompt, *args, **settings)


@generate.mistake(
    "only-prompt-penalised",
    "You penalise only the prompt's tokens, so the model is free to repeat what it wrote itself. "
    "The penalty covers all ids so far, the new ones included.",
)
def _(model, prompt, *args, penalty=1.0, **settings):
    def penalised(tokens):
        return [right.repetition_penalty(model(tokens)[-1], prompt, penalty)]

    return right.generate(penalised, prompt, *args, **settings)


@generate.mistake(
    "temperature-after-top-p",
    "You apply the temperature after top-p. It changes the probabilities that top-p adds up, "
    "and so which tokens stay, which is why it comes first.",
)
def _(model, *args, penalty=1.0, k=None, p=None, **settings):
    def filtered(tokens):
        logits = right.repetition_penalty(model(tokens)[-1], tokens, penalty)
        logits = right.top_k(logits, k or len(logits))
        return [right.top_p(logits, p) if p else logits]

    return right.generate(filtered, *args, **settings)


@generate.mistake(
    "appended-to-prompt",
    "The text is right, but you appended to the caller's prompt, so a second call would start "
    "from the longer list. Begin with a copy.",
)
def _(model, prompt, *args, **settings):
    prompt[:] = right.generate(model, prompt, *args, **settings)
    return prompt


@generate.mistake(
    "text-cut-to-window",
    "You give the model only the latest tokens. This model has no limit on its context, so it "
    "gets all the ids so far.",
)
def _(model, *args, **settings):
    return right.generate(lambda tokens: model(tokens[-64:]), *args, **settings)


@generate.mistake(
    "tiny-temperature-for-greedy",
    "You put a tiny temperature in place of 0, so a draw still chooses among tied favourites. At "
    "0 the one with the lowest id always wins.",
)
def _(*args, temperature=1.0, **settings):
    return right.generate(*args, temperature=temperature or 1e-8, **settings)


def logits_and_text(rng, size):
    length, vocab_size = 3 + size // 2, 2 + (size + 1) // 3
    return random_array(rng, length, vocab_size), rng.choices(range(vocab_size), k=length)


def tiny_probability(rng, size):
    shaped, tokens = logits_and_text(rng, size)
    logits = huge_rows(rng, *shaped.shape)
    tokens[1] = int(logits[0].argmin())
    return Case(logits, tokens)


def one_ruled_out(rng, size, true_token):
    """A case in which one step gives -inf to its true next token, or else to another."""
    logits, tokens = logits_and_text(rng, size)
    step = rng.randrange(len(tokens) - 1)
    logits[step, tokens[step + 1] - (0 if true_token else 1)] = -INF
    return Case(logits, tokens)


teacher_forced_loss = Exercise(
    "teacher_forced_loss",
    examples=[
        Case(floats([0, 0], [1, 0], [0, 9]), [0, 1, 0]).gives(Rounded("0.503")),
        Case(floats([2, 0], [0, 1], [1, 0]), [0, 1, 1]).gives(Rounded("1.220")),
        Case(np.zeros((4, 3)), [2, 0, 1, 1]).gives(math.log(3)),
    ],
    fresh=lambda rng, size: Case(*logits_and_text(rng, size)),
    edges=[
        Edge("a single step", [Case(floats([1, 0], [0, 5]), [0, 1]).gives(Rounded("1.313"))]),
        Edge(
            "a probability too small for a float",
            [
                Case(floats([0, -1000], [0, 0]), [0, 1]).gives(1000.0),
                Case(floats([1e6, 0], [0, 0]), [0, 1]).gives(1e6),
            ],
            tiny_probability,
        ),
        Edge(
            "a true token with the logit -inf",
            [Case(floats([0, -INF], [0, 0]), [0, 1]).gives(INF)],
            lambda rng, size: one_ruled_out(rng, size, true_token=True),
        ),
        Edge(
            "another token with the logit -inf",
            [Case(floats([-INF, 0, 0], [0, 0, 0]), [0, 1]).gives(math.log(2))],
            lambda rng, size: one_ruled_out(rng, size, true_token=False),
        ),
    ],
    tolerance=NEAR_ZERO,
    hints=[
        "Write the rows in one line and the tokens below, then slide the tokens one place to the "
        "left. Which row and which token are left without a partner?",
        "Each step needs one log probability. Lesson 10 has a function that gives it without ever "
        "computing the probability.",
        "To take one entry from each row, index with two lists of one length, rows and columns, "
        "as in the lesson's a[np.arange(B), targets].",
        "From (T, V) log probabilities, pick T - 1: the rows are all but the last, and the "
        "columns are all the tokens but the first. The loss is minus their mean.",
    ],
)


@teacher_forced_loss.mistake(
    "labels-not-shifted",
    "You score row t on token t, which the model had already read. Row t predicts the token "
    "after it.",
)
def _(logits, tokens):
    return -log_softmax(logits)[np.arange(len(tokens)), tokens].mean()


@teacher_forced_loss.mistake(
    "last-dropped-without-shift",
    "You rightly leave out the last row, but score each other row on the token at its own "
    "position, which the model had already read. Row t predicts the token after it.",
)
def _(logits, tokens):
    return -log_softmax(logits)[np.arange(len(tokens) - 1), tokens[:-1]].mean()


@teacher_forced_loss.mistake(
    "shifted-the-wrong-way",
    "You score each row on the token before it. It is the last row and the first token that "
    "are left out, not the first row and the last token.",
)
def _(logits, tokens):
    return right.teacher_forced_loss(logits[::-1], tokens[::-1])


@teacher_forced_loss.mistake(
    "divided-by-token-count",
    "You divide by the number of tokens. Nothing predicts the first, so there is one step fewer.",
)
def _(logits, tokens):
    return right.teacher_forced_loss(logits, tokens) * (len(tokens) - 1) / len(tokens)


@teacher_forced_loss.mistake(
    "sum-for-mean",
    "You return the total surprise, which grows with the text. The loss is the mean per step.",
)
def _(logits, tokens):
    return right.teacher_forced_loss(logits, tokens) * (len(tokens) - 1)


@teacher_forced_loss.mistake(
    "log-of-softmax",
    "You take the log of a probability that has already become 0, and get inf for a token that "
    "is only very unlikely. Go from logits straight to log probabilities.",
)
def _(logits, tokens):
    return -np.log(softmax(logits))[np.arange(len(tokens) - 1), tokens[1:]].mean()


@teacher_forced_loss.mistake(
    "zero-times-infinity",
    "You multiply every log probability by 1 or 0 to pick the true token's, but 0 times -inf is "
    "nan. Pick that entry by its index.",
)
def _(logits, tokens):
    is_true = np.eye(logits.shape[1])[tokens[1:]]
    return -(is_true * log_softmax(logits[:-1])).sum(axis=1).mean()
