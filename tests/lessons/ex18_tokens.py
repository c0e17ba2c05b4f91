from collections import Counter
from itertools import chain, pairwise

from common import LETTERS

from grader.kit import Case, Edge, Exercise, Lesson
from solutions import ex18_tokens as right

lesson = Lesson(
    "Tokens",
    answers=[
        "Two tokens for each letter: no merge holds those bytes, so they stay single. Decoding "
        "gives the word back exactly, since all 256 bytes are tokens. Nothing is lost, but the "
        "text is long.",
        "50,000 more embeddings of 768 numbers, which is 38.4 million parameters. The new merges "
        "are all of rarer pairs than the first 50,000, so they seldom apply. Most common words "
        "are one token already, and no token reaches across two pieces.",
        "An emoji is up to four bytes, which may be spread over several tokens. Part of a "
        "character is not valid UTF-8, so it becomes U+FFFD. An English letter is one byte and "
        "cannot be split. The program should decode the ids together, and hold back a character "
        "until it is whole.",
    ],
    provided=["split_pieces"],
)

BANANA = {(97, 110): 256, (98, 256): 257, (32, 257): 258}
SCRIPTS = ["éèüñç", "αβγδε", "猫犬鳥魚馬", "🐈🐕🐦🐟🐎"]
# Every merge of GPT-2's whose token is a part of one of the three published texts.
GPT2 = {
    (104, 101): 258, (32, 119): 266, (32, 111): 267, (32, 99): 269, (105, 116): 270,
    (105, 115): 271, (97, 110): 272, (111, 114): 273, (97, 108): 282, (267, 102): 286,
    (108, 108): 297, (108, 121): 306, (32, 271): 318, (108, 100): 335, (99, 101): 344,
    (32, 72): 367, (32, 70): 376, (97, 98): 397, (117, 110): 403, (101, 108): 417, (114, 97): 430,
    (84, 258): 464, (266, 273): 476, (105, 101): 494, (97, 112): 499, (272, 344): 590,
    (367, 101): 679, (101, 297): 695, (84, 104): 817, (476, 335): 995, (272, 99): 1192,
    (110, 344): 1198, (269, 97): 1275, (270, 282): 1287, (376, 114): 1305, (32, 105): 1312,
    (397, 306): 1346, (98, 101): 1350, (269, 499): 1451, (72, 101): 1544, (111, 102): 1659,
    (273, 335): 1764, (101, 118): 1990, (98, 108): 2436, (114, 272): 2596, (1451, 1287): 3139,
    (108, 105): 4528, (1305, 1192): 4682, (1305, 590): 4881, (367, 417): 5053, (270, 97): 5350,
    (108, 111): 5439, (679, 297): 5783, (98, 417): 6667, (70, 114): 6732, (118, 97): 6862,
    (99, 97): 6888, (119, 1764): 6894, (114, 590): 8132, (116, 97): 8326, (110, 99): 10782,
    (695, 111): 11109, (99, 499): 11128, (494, 118): 11203, (1305, 272): 12323, (72, 417): 12621,
    (112, 105): 14415, (108, 494): 14485, (499, 105): 15042, (72, 11109): 15496, (112, 270): 15544,
    (5783, 111): 18435, (297, 111): 18798, (1451, 5350): 21344, (119, 111): 21638,
    (397, 108): 23117, (266, 111): 24486, (11128, 1287): 27544, (72, 695): 28254,
    (6732, 590): 28572, (98, 306): 36874, (70, 2596): 38848, (116, 282): 39240, (376, 430): 39313,
    (6732, 1192): 42885, (417, 105): 43733, (114, 108): 45895, (110, 98): 46803, (1451, 270): 46964,
    (1990, 97): 48855, (70, 430): 49562,
}  # fmt: skip
PUBLISHED = {
    "The capital of France is": [464, 3139, 286, 4881, 318],
    "unbelievably": [403, 6667, 11203, 1346],
    " Hello, world!": [18435, 11, 995, 0],
}


def as_gpt2_numbers_them(ids):
    """GPT-2's ids begin at "!", the byte 33."""
    return [id - 33 if 33 <= id < 127 else id for id in ids]


def words(rng, size, letters=LETTERS):
    """Words that repeat, each after a space. None holds a letter twice, so no pairs overlap."""
    symbols = rng.sample(letters, min(3 + size // 3, len(letters)))
    known = ["".join(rng.sample(symbols, rng.randint(2, 3))) for _ in range(2 + size // 2)]
    return "".join(" " + word for word in rng.choices(known, k=3 + 2 * size))


def foreign_words(rng, size):
    return words(rng, size, rng.choice(SCRIPTS))


def shuffled(rng, table):
    return dict(rng.sample(list(table.items()), len(table)))


count_pieces = Exercise(
    "count_pieces",
    examples=[
        Case("a a a").gives({(97,): 1, (32, 97): 2}),
        Case("Hi, hi!").gives({(72, 105): 1, (44,): 1, (32, 104, 105): 1, (33,): 1}),
    ],
    fresh=lambda rng, size: Case(words(rng, size)),
    edges=[
        Edge(
            "characters of several bytes",
            [Case("é").gives({(195, 169): 1}), Case("€").gives({(226, 130, 172): 1})],
            lambda rng, size: Case(foreign_words(rng, size)),
        ),
        Edge("white space at both ends", [Case("\n a  a\n")]),
        Edge("an empty text", [Case("").gives({})]),
    ],
    hints=[
        'What does split_pieces return for "a a a", and which of those pieces are the same?',
        "This is lesson 1's count_symbols, with pieces for symbols. Only the form of a key is new.",
        "Look up str.encode. A list cannot be a key and a bytes object is not a tuple, but tuple() "
        "takes either.",
    ],
)


@count_pieces.mistake(
    "code-points",
    "You take each character's code point, as ord gives it. That is its byte only in ASCII: "
    "UTF-8 spends two to four bytes on any other character.",
)
def _(text):
    return Counter(tuple(map(ord, piece)) for piece in right.split_pieces(text))


@count_pieces.mistake(
    "split-at-spaces",
    "You cut the text with str.split, which drops the spaces and leaves punctuation on its word. "
    "Use split_pieces.",
)
def _(text):
    return Counter(tuple(word.encode()) for word in text.split())


@count_pieces.mistake(
    "repeats-not-counted",
    "Every piece has the count 1. A piece that comes again should add to its count.",
)
def _(text):
    return dict.fromkeys(right.count_pieces(text), 1)


def random_pieces(rng, size):
    ids = rng.sample(range(300), 3 + size // 3)
    return {
        tuple(rng.sample(ids, rng.randint(2, len(ids)))): rng.randint(1, 9) for _ in range(1 + size)
    }


count_pairs = Exercise(
    "count_pairs",
    examples=[
        Case({(1, 2, 3): 10, (2, 3): 1}).gives({(1, 2): 10, (2, 3): 11}),
        Case({(1, 2, 3, 1, 2): 3, (2, 1): 2}).gives({(1, 2): 6, (2, 3): 3, (3, 1): 3, (2, 1): 2}),
    ],
    fresh=lambda rng, size: Case(random_pieces(rng, size)),
    edges=[
        Edge(
            "a run of one id",
            [Case({(7, 7, 7): 1}).gives({(7, 7): 2})],
            lambda rng, size: Case({(rng.randrange(300),) * (2 + size): rng.randint(1, 9)}),
        ),
        Edge("no pair at all", [Case({}).gives({}), Case({(5,): 3}).gives({})]),
    ],
    hints=[
        "A piece occurs 10 times in the text, and holds some pair twice. How often has the text "
        "that pair from this piece?",
        "Slide a window two ids wide along each piece, as in count_bigrams. Each place that it "
        "stops at stands for as many places in the text as the piece has occurrences.",
        "zip(ids, ids[1:]) gives the pairs as tuples, and dict.get(key, 0) a count that may not "
        "be there yet.",
    ],
)


def tally(pieces, pairs_of):
    counts = Counter()
    for ids, count in pieces.items():
        for pair in pairs_of(ids):
            counts[pair] += count
    return counts


@count_pairs.mistake(
    "piece-count-ignored",
    "You add 1 for each pair in a piece. The piece stands for all its occurrences in the text, "
    "so each of its pairs occurs that many times.",
)
def _(pieces):
    return right.count_pairs(dict.fromkeys(pieces, 1))


@count_pairs.mistake(
    "count-overwritten",
    "A pair gets the count of the last piece that holds it. Add to what it has already.",
)
def _(pieces):
    return {pair: count for ids, count in pieces.items() for pair in pairwise(ids)}


@count_pairs.mistake(
    "window-moves-by-two",
    "Your window moves two ids at a time. Pairs overlap: the second id of one is the first of "
    "the next.",
)
def _(pieces):
    return tally(pieces, lambda ids: zip(ids[::2], ids[1::2]))


@count_pairs.mistake(
    "once-for-each-piece",
    "A pair that stands twice in one piece is counted once. Every place where it stands counts.",
)
def _(pieces):
    return tally(pieces, lambda ids: set(pairwise(ids)))


def with_pairs(rng, size):
    """Ids in which the pair stands, and its halves too. The last id is neither of them."""
    a, b, other = rng.sample(range(256), 3)
    parts = rng.choices([[a, b], [a, b], [a], [b], [other]], k=size)
    return Case([*chain(*parts), a, b, other], (a, b), rng.randint(256, 999))


def one_run(rng, size):
    id, other = rng.sample(range(256), 2)
    return Case([*[id] * rng.randint(3, 3 + size), other], (id, id), 256)


merge_pair = Exercise(
    "merge_pair",
    examples=[
        Case([1, 2, 3, 1, 2, 4], (1, 2), 256).gives([256, 3, 256, 4]),
        Case([2, 1, 1, 2, 1, 2, 2], (1, 2), 300).gives([2, 1, 300, 300, 2]),
    ],
    fresh=with_pairs,
    edges=[
        Edge(
            "occurrences that overlap",
            [Case([7, 7, 7], (7, 7), 256).gives([256, 7]), Case([7, 7, 7, 7, 1], (7, 7), 256)],
            one_run,
        ),
        Edge(
            "the pair, or its first half, at the end",
            [Case([3, 1, 2], (1, 2), 256).gives([3, 256]), Case([1, 2, 1], (1, 2), 256)],
        ),
        Edge(
            "nothing to merge",
            [
                Case([], (1, 2), 256).gives([]),
                Case([1], (1, 2), 256).gives([1]),
                Case([2, 3, 1], (1, 2), 256).gives([2, 3, 1]),
                Case([11, 2, 1, 22], (1, 2), 256).gives([11, 2, 1, 22]),
            ],
        ),
    ],
    hints=[
        "Merge (7, 7) in [7, 7, 7] by hand, with a finger on the list. How far does the finger "
        "move after a merge, and how far otherwise?",
        "Build a new list from left to right. An id that has gone into a merge is used up, and "
        "must not be looked at again.",
        "A for loop over range cannot skip a step, but a while loop with an index can. Take care "
        "at the last id, which has no neighbour: a slice such as ids[i : i + 2] never fails there.",
    ],
)


@merge_pair.mistake(
    "first-occurrence-only",
    "You merge the pair where it first stands, and then stop. Merge it everywhere.",
)
def _(ids, pair, new_id):
    for place, found in enumerate(pairwise(ids)):
        if found == pair:
            return [*ids[:place], new_id, *ids[place + 2 :]]
    return ids


@merge_pair.mistake(
    "second-half-kept",
    "After the new id, the second id of the pair is still there. A merge uses up both, so move "
    "on by two. In a for loop, changing the index has no effect.",
)
def _(ids, pair, new_id):
    return [new_id if tuple(ids[at : at + 2]) == pair else id for at, id in enumerate(ids)]


@merge_pair.mistake(
    "last-id-dropped",
    "The last id is lost unless it is merged. It starts no pair, but it still belongs in the "
    "result.",
)
def _(ids, pair, new_id):
    merged = right.merge_pair(ids, pair, new_id)
    return merged if merged[-1:] == [new_id] else merged[:-1]


@merge_pair.mistake(
    "merged-from-the-right",
    "Of two occurrences that overlap, you merge the one on the right. The left one goes first.",
)
def _(ids, pair, new_id):
    return right.merge_pair(ids[::-1], pair[::-1], new_id)[::-1]


@merge_pair.mistake(
    "looks-past-the-end",
    "When the last id is the first half of the pair, you look for a neighbour after it, which "
    "raises IndexError. Check that there is one.",
)
def _(ids, pair, new_id):
    merged = right.merge_pair(ids, pair, new_id)
    if merged[-1:] == [pair[0]]:
        raise IndexError("list index out of range")
    return merged


def leaders(counts):
    most = max(counts.values())
    return [pair for pair, count in counts.items() if count == most]


def trained(pieces, limit, choose=lambda counts: min(leaders(counts))):
    """The merges of the pairs that `choose` picks from the counts, until it picks None."""
    merges = {}
    while len(merges) < limit and (counts := tally(pieces, pairwise)) and (pair := choose(counts)):
        id = merges[pair] = 256 + len(merges)
        pieces = {tuple(right.merge_pair(ids, pair, id)): n for ids, n in pieces.items()}
    return merges


def clear_winner(counts):
    [pair, *tied] = leaders(counts)
    return None if tied or counts[pair] == 1 else pair


def untied(rng, size):
    """A text, and as many merges as it gives before the first tie or pair that occurs once."""
    while True:
        text = words(rng, size + 1)
        if merges := trained(right.count_pieces(text), 1 + size, clear_winner):
            return Case(text, len(merges))


def tied(rng, size):
    """Two words that share no letter, so that all their pairs tie and none occurs only once."""
    letters = "".join(rng.sample(LETTERS, 4 + size // 2))
    return Case(f" {letters[:2]} {letters[2:]}" * 2, rng.randint(2, 4))


train_merges = Exercise(
    "train_merges",
    examples=[
        Case("banana band", 2).gives({(97, 110): 256, (98, 256): 257}),
        Case("a.a.a.a.a to to to tip", 1).gives({(32, 116): 256}),
        Case("no no no no on one", 1).gives({(110, 111): 256}),
    ],
    fresh=untied,
    edges=[
        Edge(
            "a tie",
            [
                Case("cab\ncab", 1).gives({(97, 98): 256}),
                Case("ac\nab\nac\nab", 1).gives({(97, 98): 256}),
                Case("ab\nac\nab\nac", 1).gives({(97, 98): 256}),
                # By its letters, the token "ab" would come before "z". By its id, it comes after.
                Case("abc\nabc\nab\nzz\nzz", 2).gives({(97, 98): 256, (122, 122): 257}),
            ],
            tied,
        ),
        Edge("a pair that occurs once", [Case("ab", 1).gives({(97, 98): 256})]),
        Edge(
            "no pair left",
            [Case("ab\nab", 5).gives({(97, 98): 256}), Case("a", 1).gives({}), Case("", 3)],
        ),
        Edge("a limit of 0", [Case("banana", 0).gives({})]),
        Edge(
            "a run of one token",
            [
                Case("aaaa\nbc\nbc", 1).gives({(97, 97): 256}),
                Case("aaaaaaa\nababab\naaaa\naaaa", 3),
            ],
        ),
        Edge("characters of several bytes", [Case("é\nè\né", 1).gives({(195, 169): 256})]),
    ],
    hints=[
        'In the lesson\'s "banana band", the second merge is of a pair that did not exist at the '
        "start. What must happen between one merge and the next?",
        "Keep the pieces with their counts, and repeat: count the pairs, choose one, note its new "
        "id, and merge it in every piece. You have a function for three of these steps.",
        "min and max take a key, and tuples compare by their first item, then their second. Which "
        "tuple is smallest for the pair that should win?",
        "Each turn makes a new dict of pieces, whose keys are tuples again and whose counts stay. "
        "Stop early if there is no pair. Once that passes, try for speed: only the pieces that "
        "hold the pair change any count.",
    ],
)


@train_merges.mistake(
    "never-recounted",
    "You count the pairs once, and take the commonest few. Each merge removes pairs and makes "
    "new ones, so merge it in the pieces and count again.",
)
def _(text, limit):
    counts = right.count_pairs(right.count_pieces(text))
    ranked = sorted(counts, key=lambda pair: (-counts[pair], pair))
    return {pair: id for id, pair in enumerate(ranked[:limit], 256)}


@train_merges.mistake(
    "pieces-ignored",
    "You train on the text as one run of bytes, so pairs reach from one piece into the next. "
    "Begin with count_pieces.",
)
def _(text, limit):
    return trained({tuple(text.encode()): 1}, limit)


@train_merges.mistake(
    "tie-by-insertion-order",
    "On a tie you take the pair that you counted first. It goes to the pair with the smallest ids.",
)
def _(text, limit):
    return trained(right.count_pieces(text), limit, lambda counts: leaders(counts)[0])


@train_merges.mistake(
    "tie-to-largest-pair",
    "On a tie you take the pair with the largest ids. You want the largest count, but the "
    "smallest pair.",
)
def _(text, limit):
    return trained(right.count_pieces(text), limit, lambda counts: max(leaders(counts)))


@train_merges.mistake(
    "stops-at-single-pairs",
    "You stop when no pair occurs twice. Go on for as long as there is any pair.",
)
def _(text, limit):
    def choose(counts):
        return min(leaders(counts)) if max(counts.values()) > 1 else None

    return trained(right.count_pieces(text), limit, choose)


@train_merges.mistake(
    "no-pair-raises",
    "When every piece is a single token, you still look for the commonest pair, and there is "
    "none. Stop there, and return the merges so far.",
)
def _(text, limit):
    if len(merges := right.train_merges(text, limit)) < limit:
        raise ValueError("max() arg is an empty sequence")
    return merges


def with_merges(make_text):
    """The end of a text, and merges that were learnt from its beginning."""

    def fresh(rng, size):
        text = make_text(rng, size)
        merges = trained(right.count_pieces(text[:24]), 2 + size // 2)
        return Case(text[-4 - 3 * size :], merges)

    return fresh


def out_of_order(fresh):
    def reordered(rng, size):
        first, merges = fresh(rng, size).args
        return Case(first, shuffled(rng, merges))

    return reordered


encode_text = Exercise(
    "encode_text",
    examples=[
        Case("bandana", BANANA).gives([257, 100, 256, 97]),
        Case("abc", {(98, 99): 256, (97, 98): 257}).gives([97, 256]),
        Case("abc", {(97, 98): 256, (98, 99): 257}).gives([256, 99]),
        Case("abcbc", {(97, 98): 256, (98, 99): 257}).gives([256, 99, 257]),
        Case("a ban, a ban", BANANA).gives([97, 258, 44, 32, 97, 258]),
    ],
    fresh=with_merges(words),
    edges=[
        Edge(
            "merges in any order, with gaps in their ids",
            [
                Case("abc", {(97, 98): 300, (98, 99): 256}).gives([97, 256]),
                Case("ban", {(98, 256): 257, (97, 110): 256}).gives([257]),
                *(
                    Case(text, GPT2).gives(ids, view=as_gpt2_numbers_them)
                    for text, ids in PUBLISHED.items()
                ),
            ],
            out_of_order(with_merges(words)),
        ),
        Edge(
            "a merge that would reach across two pieces",
            [Case("a a.", {(97, 32): 256, (97, 46): 257}).gives([97, 32, 97, 46])],
        ),
        Edge(
            "characters of several bytes",
            [Case("é€", {(226, 130): 256}).gives([195, 169, 256, 172])],
            with_merges(foreign_words),
        ),
        Edge(
            "a run of one token",
            [Case("aaaaaaa", {(97, 97): 256, (256, 256): 257}).gives([257, 256, 97])],
        ),
        Edge(
            "no text, or no merges",
            [Case("", BANANA).gives([]), Case(" Hi\n", {}).gives([32, 72, 105, 10])],
        ),
    ],
    hints=[
        "Two merges could both be made in a piece, and they want the same byte. Which of them "
        "did the training make?",
        "Take one piece at a time, as a list of bytes, and let merge_pair do the merging. What is "
        "left to you is the order of the merges, which the order of a dict's keys does not give.",
        "sorted and min take a key, and merges.get gives a pair's rank. list.extend adds a "
        "piece's ids to the result without nesting them.",
        "Trying all of GPT-2's 50,000 merges on every piece is right, but slow. A piece has only "
        "a few pairs: merge the one of lowest rank, and repeat until the table has none of them.",
    ],
)


def encoded(text, merges, choose):
    """The ids, if `choose` picks each merge from the pairs of a piece that have one."""
    result = []
    for piece in right.split_pieces(text):
        ids = list(piece.encode())
        while known := [pair for pair in pairwise(ids) if pair in merges]:
            pair = choose(known)
            ids = right.merge_pair(ids, pair, merges[pair])
        result += ids
    return result


def replayed(pieces, merges, order):
    for pair in order:
        pieces = [right.merge_pair(ids, pair, merges[pair]) for ids in pieces]
    return [id for ids in pieces for id in ids]


@encode_text.mistake(
    "leftmost-first",
    "You merge the first pair from the left that the table has. The merge with the lowest new id "
    "goes first, wherever it stands in the piece.",
)
def _(text, merges):
    return encoded(text, merges, lambda known: known[0])


@encode_text.mistake(
    "latest-merge-first",
    "You prefer the merge with the highest id. The lowest was learnt first, so it goes first.",
)
def _(text, merges):
    return encoded(text, merges, lambda known: max(known, key=merges.get))


@encode_text.mistake(
    "commonest-pair-first",
    "You merge the pair that is commonest in this piece, as in training. Encoding counts "
    "nothing: the ids of the merges give the order.",
)
def _(text, merges):
    return encoded(
        text, merges, lambda known: min(known, key=lambda p: (-known.count(p), merges[p]))
    )


@encode_text.mistake(
    "order-of-keys",
    "You make the merges in the order in which the dict holds them, which may be any. Go by "
    "their new ids.",
)
def _(text, merges):
    return replayed([piece.encode() for piece in right.split_pieces(text)], merges, merges)


@encode_text.mistake(
    "pieces-ignored",
    "You merge in the text as a whole, so a token can reach from one piece into the next. Encode "
    "each piece of split_pieces on its own.",
)
def _(text, merges):
    return replayed([text.encode()], merges, sorted(merges, key=merges.get))


@encode_text.mistake(
    "repeated-pieces-lost",
    "A piece that occurs twice is encoded only once. count_pieces forgets where the pieces "
    "stood, so go through split_pieces instead.",
)
def _(text, merges):
    return replayed(right.count_pieces(text), merges, sorted(merges, key=merges.get))


def with_ids(make_text):
    def fresh(rng, size):
        text, merges = with_merges(make_text)(rng, size).args
        return Case(right.encode_text(text, merges), merges)

    return fresh


decode_ids = Exercise(
    "decode_ids",
    examples=[
        Case([257, 100, 256, 97], BANANA).gives("bandana"),
        Case([65, 258, 10], BANANA).gives("A ban\n"),
    ],
    fresh=with_ids(words),
    edges=[
        Edge(
            "a character that is spread over several tokens",
            [Case([195, 169], {}).gives("é"), Case([256, 172], {(226, 130): 256}).gives("€")],
            with_ids(foreign_words),
        ),
        Edge(
            "bytes that are not valid UTF-8",
            [Case([97, 195], {}).gives("a\ufffd"), Case([255, 0, 97], {}).gives("\ufffd\0a")],
        ),
        Edge(
            "merges in any order, with gaps in their ids",
            [
                Case([400], {(98, 300): 400, (97, 110): 300}).gives("ban"),
                *(Case(ids, GPT2).gives(text) for text, ids in list(PUBLISHED.items())[:2]),
            ],
            out_of_order(with_ids(words)),
        ),
        Edge("no ids", [Case([], BANANA).gives("")]),
    ],
    hints=[
        "258 is made of 32 and 257. What is 257 made of, and when does that question end?",
        "Work out the bytes of every token, either by taking it apart again and again, or by "
        "building up from the lowest id, whose parts are known already.",
        "Turn bytes into text only once, at the very end. Look up bytes.decode and its `errors` "
        "argument.",
    ],
)


def spelt(id, merges):
    parts = {made: pair for pair, made in merges.items()}
    return b"".join(spelt(part, merges) for part in parts[id]) if id > 255 else bytes([id])


def all_bytes(ids, merges):
    return b"".join(spelt(id, merges) for id in ids)


@decode_ids.mistake(
    "each-token-alone",
    "You turn each token into text by itself. A character's bytes can be spread over several "
    "tokens, so join all the bytes first.",
)
def _(ids, merges):
    return "".join(right.decode_ids([id], merges) for id in ids)


@decode_ids.mistake(
    "bytes-as-characters",
    "You make one character of each byte, as chr does. Outside ASCII a character takes several "
    "bytes, so read them together as UTF-8.",
)
def _(ids, merges):
    return "".join(map(chr, all_bytes(ids, merges)))


@decode_ids.mistake(
    "invalid-bytes-raise",
    "Bytes that are not valid UTF-8 make your function raise an error. A model can write any "
    'ids, so decode with errors="replace".',
)
def _(ids, merges):
    return all_bytes(ids, merges).decode()


@decode_ids.mistake(
    "invalid-bytes-dropped",
    "You leave out bytes that are not valid UTF-8. They should show as U+FFFD.",
)
def _(ids, merges):
    return all_bytes(ids, merges).decode(errors="ignore")


@decode_ids.mistake(
    "order-of-keys",
    "You build the tokens in the order in which the dict holds them, and meet one before its "
    "parts. Go by their ids, from the lowest.",
)
def _(ids, merges):
    spelling = {byte: bytes([byte]) for byte in range(256)}
    for (first, second), id in merges.items():
        spelling[id] = spelling[first] + spelling[second]
    return right.decode_ids(ids, merges)
