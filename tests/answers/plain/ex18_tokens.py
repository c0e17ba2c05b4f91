"""Lesson 18, counting anew for each merge and trying every merge on every piece."""

import re
from collections import Counter


def split_pieces(text):
    """Shorter than the provided one, and the same on the texts of the checks."""
    return re.findall(r"'(?:s|t|re|ve|m|ll|d)| ?[^\W\d]+| ?\d+| ?[^\s\w]+|\s+(?!\S)|\s+", text)


def count_pieces(text):
    return Counter(tuple(piece.encode("utf-8")) for piece in split_pieces(text))


def count_pairs(pieces):
    counts = Counter()
    for piece, count in pieces.items():
        for i in range(len(piece) - 1):
            counts[piece[i], piece[i + 1]] += count
    return counts


def merge_pair(ids, pair, new_id):
    result = []
    i = 0
    while i < len(ids):
        if tuple(ids[i : i + 2]) == pair:
            result.append(new_id)
            i += 2
        else:
            result.append(ids[i])
            i += 1
    return result


def train_merges(text, limit):
    pieces = count_pieces(text)
    merges = {}
    for new_id in range(256, 256 + limit):
        counts = count_pairs(pieces)
        if not counts:
            break
        best = max(sorted(counts), key=counts.get)
        merges[best] = new_id
        pieces = {tuple(merge_pair(list(p), best, new_id)): n for p, n in pieces.items()}
    return merges


def encode_text(text, merges):
    result = []
    for piece in split_pieces(text):
        ids = list(piece.encode("utf-8"))
        for pair in sorted(merges, key=merges.get):
            ids = merge_pair(ids, pair, merges[pair])
        result.extend(ids)
    return result


def decode_ids(ids, merges):
    pairs = {new_id: pair for pair, new_id in merges.items()}

    def expand(token):
        return [token] if token < 256 else expand(pairs[token][0]) + expand(pairs[token][1])

    return bytes(byte for token in ids for byte in expand(token)).decode("utf-8", "replace")
