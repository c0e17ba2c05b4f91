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
    rule = r"'(?:s|t|re|ve|m|ll|d)| ?[A-Za-z]+| ?\d+| ?[^\sA-Za-z\d]+|\s+(?!\S)|\s+"
    # Letters and numbers that Unicode 15 and 16 added, which an older Python does not know.
    new_letters = (
        "[\u1c89-\u1c8a\ua7cb-\ua7cd\ua7da-\ua7dc\U000105c0-\U000105f3\U00010d4a-\U00010d65"
        "\U00010d6f-\U00010d85\U00010ec2-\U00010ec4\U0001123f-\U00011240\U00011380-\U00011389"
        "\U0001138b\U0001138e\U00011390-\U000113b5\U000113b7\U000113d1\U000113d3"
        "\U00011bc0-\U00011be0\U00011f02\U00011f04-\U00011f10\U00011f12-\U00011f33\U0001342f"
        "\U00013441-\U00013446\U00013460-\U000143fa\U00016100-\U0001611d\U00016d40-\U00016d6c"
        "\U00018cff\U0001b132\U0001b155\U0001df25-\U0001df2a\U0001e030-\U0001e06d"
        "\U0001e4d0-\U0001e4eb\U0001e5d0-\U0001e5ed\U0001e5f0\U0002b739\U0002ebf0-\U0002ee5d"
        "\U00031350-\U000323af]"
    )
    new_numbers = (
        "[\U00010d40-\U00010d49\U000116d0-\U000116e3\U00011bf0-\U00011bf9\U00011f50-\U00011f59"
        "\U00016130-\U00016139\U00016d70-\U00016d79\U0001ccf0-\U0001ccf9\U0001d2c0-\U0001d2d3"
        "\U0001e4f0-\U0001e4f9\U0001e5f1-\U0001e5fa]"
    )

    # `re` cannot ask for a letter of any script, so each character gets an ASCII stand-in.
    def stand_in(symbol: str) -> str:
        kind = unicodedata.category(symbol)[0]
        if kind == "L" or re.match(new_letters, symbol):
            return "a"
        if kind == "N" or re.match(new_numbers, symbol):
            return "0"
        return "\t" if symbol.isspace() else "!"

    plain = text.translate({ord(c): stand_in(c) for c in set(text) if not c.isascii()})
    ends = accumulate(map(len, re.findall(rule, plain, re.ASCII)), initial=0)
    return [text[start:end] for start, end in pairwise(ends)]


def count_pieces(text: str) -> Pieces:
    return Counter(tuple(p.encode()) for p in split_pieces(text))


def count_pairs(pieces: Pieces) -> dict[Pair, int]:
    out = {}
    for piece, n in pieces.items():
        for pair in zip(piece, piece[1:]):
            out[pair] = out.get(pair, 0) + n
    return out


def merge_pair(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    out, i = [], 0
    while i < len(ids):
        if tuple(ids[i : i + 2]) == pair:
            out.append(new_id)
            i += 2
        else:
            out.append(ids[i])
            i += 1
    return out


def train_merges(text: str, limit: int) -> Merges:
    pieces, merges = count_pieces(text), {}
    for new in range(256, 256 + limit):
        counts = count_pairs(pieces)
        if not counts:
            break
        best = min(counts, key=lambda p: (-counts[p], p))
        merges[best] = new
        pieces = {tuple(merge_pair(list(p), best, new)): n for p, n in pieces.items()}
    return merges


def encode_text(text: str, merges: Merges) -> list[int]:
    order = sorted(merges, key=merges.get)
    out = []
    for piece in split_pieces(text):
        ids = list(piece.encode())
        for pair in order:
            ids = merge_pair(ids, pair, merges[pair])
        out += ids
    return out


def decode_ids(ids: list[int], merges: Merges) -> str:
    parts = {new: pair for pair, new in merges.items()}
    def spell(i):
        if i < 256:
            return [i]
        return spell(parts[i][0]) + spell(parts[i][1])
    return bytes([b for i in ids for b in spell(i)]).decode(errors="replace")
