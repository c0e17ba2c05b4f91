"""Lesson 18: Tokens

Your first models read characters. GPT-2 reads tokens, and until now somebody
else has turned the text into their ids. In this lesson you write that part,
the tokenizer. Given GPT-2's table, yours gives GPT-2's own ids.

Why tokens?
-----------

Characters make a text long. A model takes one step for each, attention
compares every position with every earlier one, and GPT-2 has room for only
1,024 positions. Whole words make a text short, but no list holds every name
and every typing slip, and a word outside the list cannot be read at all.

Subword tokens lie between the two. A common word is one token, and a rare one
is spelt from parts: GPT-2 reads "unbelievably" as "un", "bel", "iev", "ably".
Nobody chose those parts. They were found by counting, with an algorithm
called byte-pair encoding, or BPE.

Bytes and pieces
----------------

Unicode has over 100,000 characters, too many to start from. But a computer
stores a text as bytes, which are numbers from 0 to 255. The usual rule, UTF-8,
spends one to four bytes on a character:

    character              its bytes in UTF-8
    a space                32
    a                      97
    e with an acute        195 169
    the euro sign          226 130 172
    a cat's face (emoji)   240 159 144 177

So we begin with 256 tokens, one for each byte, whose id is the byte itself.
They can spell any text in any language. In Python, `text.encode()` gives a
`bytes` object, which acts as a sequence of those numbers. `bytes([104, 105])`
makes one from a list, and its method `decode` turns it back into text.

First, though, the text is cut into pieces: words, numbers, runs of punctuation
and runs of white space. A space goes with the word after it. No token will
reach across two pieces, or the vocabulary would fill up with "dog.", "dog!"
and "dog?". This is called pre-tokenization, and `split_pieces` does it for
you, by GPT-2's rule.

Training
--------

Count the pairs of neighbouring tokens, much as you counted bigrams in lesson
1. Make a new token of the commonest pair, and put it wherever the pair stands.
That is one merge. Then count again, for the new token has neighbours too.

Here is "banana band", with _ for the space and | between the two pieces:

    tokens                     commonest pair      new id
    b a n a n a | _ b a n d    a n, 3 times        256
    b an an a | _ b an d       b an, 2 times       257
    ban an a | _ ban d         four pairs tie      258
    ban an a | _ban d

A tie needs a rule, or two people would get two tokenizers from one text. Ours
takes the pair with the smallest ids, which here begins with the space, 32.
The table of merges is all that training leaves behind:

    {(97, 110): 256, (98, 256): 257, (32, 257): 258}

Going through the whole text for every merge is right, and earns full marks,
but on a megabyte it takes minutes. Two facts bring that down to seconds. A
piece such as " the" occurs thousands of times and always merges alike, so it
can be kept once, with its count:

    count(pair) = sum(count(p) * times(pair, p) for p in pieces)      (1)

Here p goes through the different pieces, and times(pair, p) is how often the
pair stands in p. And a merge changes only the pieces that hold its pair, so
the rest of that sum need not be worked out again.

Encoding and decoding
---------------------

To encode a new text, replay the training on it. Nothing is counted now. The
merges take their turns in the order in which they were learnt, which is
called their rank: the lower a merge's new id, the earlier its turn.

    +------+    +--------+    +-------+    +----------------+    +-----+
    | text |--->| pieces |--->| bytes |--->| merges by rank |--->| ids |
    +------+    +--------+    +-------+    +----------------+    +-----+
    Figure: how a text is encoded.

GPT-2 has 50,000 merges, and a piece has only a few pairs. So it is far quicker
to ask which of the piece's pairs has the earliest merge, make that one and ask
again, than to try every merge in turn. The result is the same.

Predict: A tokenizer has two merges. It learnt "b" + "c" first, and "a" + "b"
second. Which tokens does "abc" become?

Answer: "a" and "bc". Reading from the left suggests "ab" and "c", but the
earlier merge has already taken the "b". Both spell the same text, yet a model
has only ever seen the first, and to it the other ids are strangers.

To decode, take each token apart until only bytes are left, and read those as
UTF-8. A token can end in the middle of a character, so one token alone need
not be text. A model can even write bytes that make no character at all. They
are shown as the replacement character, U+FFFD, a question mark in a diamond.

How many merges?
----------------

Each merge shortens the text and lengthens the vocabulary. These figures are
for the stories that the demo trains on:

    merges    vocabulary    tokens    bytes per token
         0           256    47,318               1.00
       100           356    24,337               1.94
       500           756    16,022               2.95
     1,000         1,256    13,396               3.53
     2,000         2,256    11,789               4.01

The gains shrink, because each merge takes the best pair that is left. The
cost does not: every token needs its own embedding, of D numbers, and its own
logit at every step. For a vocabulary of V tokens:

    embedding_parameters = V * D      (2)

GPT-2 has 256 bytes, 50,000 merges and one special token, `<|endoftext|>`, that
marks the end of a document. With V = 50,257 and D = 768, (2) comes to 38.6
million of its 124 million parameters. Its merges are numbered like yours. Only
its 256 bytes stand in another order, so the demo renumbers those, and puts in
the special token. Try `grade demo 18 --prompt "any text you like"`.

What the model cannot see
-------------------------

A model gets ids, never letters. Several of its oddities begin here.

Predict: GPT-2 reads " strawberry", with a space before it, as one token. How
many tokens is "strawberry" at the very start of a text?

Answer: Three: "st", "raw" and "berry". The word nearly always follows a space,
so only that form was common enough to be merged all the way.

- The leading space. "Paris" is 40313 and " Paris" is 6342, two ids that the
  model must learn to connect. A prompt that ends in a space is unlike its
  training text, where that space would be part of the next token.
- Spelling. " strawberry" arrives as the number 41236. Nothing in that says how
  many times "r" occurs in it, or how it reads backwards.
- Numbers. "1000" is one token, "2387" is "23" and "87", and "1234567" is "123",
  "45" and "67". The digits do not line up by place, which makes sums hard.
  Many later tokenizers keep digits apart, or in groups of at most three.
- Other languages. GPT-2's merges were learnt on text that was mostly English.
  "Good morning" is 2 tokens. The Greek for it, one word of 8 letters, is 11,
  and the Hindi "namaste", 6 characters in its own script, is 12. The same
  message takes more steps, and less of it fits in the context.

Summary
-------

- A tokenizer turns text into ids and back. Byte-level BPE starts from the 256
  bytes of UTF-8, so no text is out of its vocabulary.
- Training merges the commonest pair, again and again, inside the pieces that
  pre-tokenization made. Encoding replays the merges by rank.
- A larger vocabulary buys shorter sequences, with diminishing returns.
- Tokens hide spelling and place value, and favour the language of the corpus.

Read next
---------

- Sennrich, Haddow and Birch, 2016, "Neural Machine Translation of Rare Words
  with Subword Units". It brought BPE from compression to language.
- Radford and others, 2019, "Language Models are Unsupervised Multitask
  Learners". Section 2.2 says why GPT-2 uses bytes and pieces.
- Petrov, La Malfa, Torr and Bibi, 2023, "Language Model Tokenizers Introduce
  Unfairness Between Languages". It measures what each language pays.

Questions to think about:

1. A tokenizer was trained on English alone. What does it make of a Greek word,
   whose letters take two bytes each? Does decoding give the word back?
2. You double GPT-2's 50,000 merges. How many parameters does that add, and why
   do texts not become half as long?
3. A program prints a model's text as it is written, decoding each new token
   alone. English looks fine, but emoji come out as question marks. Why?
"""

import re
import unicodedata
from collections import Counter
from itertools import accumulate, pairwise

Pair = tuple[int, int]  # the ids of two neighbouring tokens
Pieces = dict[tuple[int, ...], int]  # a piece's ids -> how often it occurs

# A pair -> the id of the token that it makes, with keys in any order. The ids
# 0 to 255 are the bytes. Each merge has an id of its own, above 255 and above
# both ids of its pair, which are bytes or the ids of other merges in the table.
Merges = dict[Pair, int]


def split_pieces(text: str) -> list[str]:
    """Provided: cut `text` into pieces by GPT-2's rule. Nothing is left out.

    >>> split_pieces("It's 42 degrees,  honestly!")
    ['It', "'s", ' 42', ' degrees', ',', ' ', ' honestly', '!']
    """
    rule = r"'(?:s|t|re|ve|m|ll|d)| ?[A-Za-z]+| ?\d+| ?[^\sA-Za-z\d]+|\s+(?!\S)|\s+"

    # `re` cannot ask for a letter of any script, so each character gets an ASCII stand-in.
    def stand_in(symbol: str) -> str:
        kind = unicodedata.category(symbol)[0]
        if kind == "L":
            return "a"
        if kind == "N":
            return "0"
        return "\t" if symbol.isspace() else "!"

    plain = text.translate({ord(c): stand_in(c) for c in set(text) if not c.isascii()})
    ends = accumulate(map(len, re.findall(rule, plain, re.ASCII)), initial=0)
    return [text[start:end] for start, end in pairwise(ends)]


def count_pieces(text: str) -> Pieces:
    """Return how often each piece of `text` occurs, with the piece as its bytes.

    The pieces are those of `split_pieces`, just as they stand. A key is a tuple
    of ints: the piece's bytes in UTF-8. The keys may be in any order. `text`
    may be in any script, and an empty one gives {}.

    >>> count_pieces("a a a") == {(97,): 1, (32, 97): 2}
    True
    >>> count_pieces("é") == {(195, 169): 1}
    True
    """
    counts = Counter(split_pieces(text))
    return {tuple(piece.encode()): count for piece, count in counts.items()}


def count_pairs(pieces: Pieces) -> dict[Pair, int]:
    """Return how often each pair of neighbours occurs in the text of `pieces`.

    `pieces` maps a piece, a tuple of one or more ids, to how often it occurs in
    the text, which is at least once. A pair lies inside one piece. Pairs
    overlap, so (7, 7, 7) holds (7, 7) twice.

    The keys are the pairs that occur, as tuples, in any order. With no pair the
    result is {}. Leave `pieces` unchanged.

    >>> count_pairs({(1, 2, 3): 10, (2, 3): 1}) == {(1, 2): 10, (2, 3): 11}
    True
    """
    counts: dict[Pair, int] = {}
    for ids, count in pieces.items():
        for pair in pairwise(ids):
            counts[pair] = counts.get(pair, 0) + count
    return counts


def merge_pair(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    """Return a list like `ids`, with one `new_id` for each occurrence of `pair`.

    `pair` is a tuple of two ids. Where two occurrences overlap, the one on the
    left is merged. `new_id` is in neither `ids` nor `pair`. `ids` may be empty,
    and need not hold the pair. Leave `ids` unchanged.

    >>> merge_pair([1, 2, 3, 1, 2, 1], (1, 2), 256)
    [256, 3, 256, 1]
    >>> merge_pair([7, 7, 7], (7, 7), 256)
    [256, 7]
    """
    merged: list[int] = []
    for token in ids:
        if merged and (merged[-1], token) == pair:
            merged[-1] = new_id
        else:
            merged.append(token)
    return merged


def train_merges(text: str, limit: int) -> Merges:
    """Return the first `limit` merges that byte-pair encoding learns from `text`.

    The text begins as the pieces of `count_pieces`. Each merge is of the pair
    that is commonest once all earlier merges have been made, with pairs counted
    as in `count_pairs` and merged as in `merge_pair`. A tie goes to the pair
    with the smallest first id, and then to the smallest second id. The first
    merge makes the id 256, the next 257, and so on.

    `limit` is 0 or more. A pair that occurs only once can still be merged, so
    there are fewer than `limit` merges only if no pair is left.

    >>> train_merges("banana band", 2) == {(97, 110): 256, (98, 256): 257}
    True
    >>> train_merges("cab", 5) == {(97, 98): 256, (99, 256): 257}
    True
    """
    pieces = count_pieces(text)
    counts = Counter(count_pairs(pieces))
    merges: Merges = {}
    while counts and len(merges) < limit:
        most = max(counts.values())
        pair = min(pair for pair, count in counts.items() if count == most)
        merges[pair] = 256 + len(merges)
        # Only the pieces that hold the pair change, so only they are counted again.
        old = {ids: pieces[ids] for ids in pieces if pair[0] in ids and pair in pairwise(ids)}
        new = {tuple(merge_pair(list(ids), pair, merges[pair])): pieces.pop(ids) for ids in old}
        pieces.update(new)
        counts.update(count_pairs(new))
        counts -= Counter(count_pairs(old))  # this drops a pair whose count reaches 0
    return merges


def encode_text(text: str, merges: Merges) -> list[int]:
    """Return the token ids of `text`, in one flat list.

    Each piece of `split_pieces` is encoded on its own. Its ids are what is left
    of its UTF-8 bytes when every merge has been made as in `merge_pair`, from
    the lowest new id to the highest.

    `merges` may be empty, its keys may stand in any order, and its ids may have
    gaps. `text` may be in any script, and an empty one gives []. Leave `merges`
    unchanged.

    >>> encode_text("bandana", {(97, 110): 256, (98, 256): 257})
    [257, 100, 256, 97]
    >>> encode_text("abc", {(97, 98): 300, (98, 99): 256})
    [97, 256]
    """
    pieces = split_pieces(text)
    encoded = {}
    for piece in set(pieces):
        ids = list(piece.encode())
        while known := [pair for pair in pairwise(ids) if pair in merges]:
            earliest = min(known, key=lambda pair: merges[pair])
            ids = merge_pair(ids, earliest, merges[earliest])
        encoded[piece] = ids
    return [token for piece in pieces for token in encoded[piece]]


def decode_ids(ids: list[int], merges: Merges) -> str:
    """Return the text that the tokens `ids` spell.

    An id below 256 stands for that byte, and any other for the bytes of its
    pair in `merges`. The text is all those bytes, read as UTF-8. Bytes that are
    not valid UTF-8 become U+FFFD, as with Python's `errors="replace"`.

    `merges` is as in `encode_text`, and holds every id above 255 that is needed.
    No ids give "". Leave `ids` and `merges` unchanged.

    >>> decode_ids([257, 100, 256, 97], {(97, 110): 256, (98, 256): 257})
    'bandana'
    >>> decode_ids([195, 169], {})
    'é'
    >>> decode_ids([97, 195], {}) == "a" + chr(0xFFFD)
    True
    """
    spelling = {byte: bytes([byte]) for byte in range(256)}
    for first, second in sorted(merges, key=lambda pair: merges[pair]):
        spelling[merges[first, second]] = spelling[first] + spelling[second]
    return b"".join(spelling[token] for token in ids).decode(errors="replace")
