"""Carry a returned value out of the worker as plain data.

Encoding runs beside the learner's code. Decoding runs in the judge and trusts nothing.
"""

import numbers
from array import array
from collections import UserList, deque
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext

MAX_BYTES = 2**20  # decoding can grow it 64-fold
MAX_DEPTH = 12
ARRAY, BIG_INT, OPAQUE, TUPLE, MARK = 1, 2, 3, 4, 5


class NotPlain(Exception):
    """The value cannot travel, or what arrived is not a value."""


class Opaque(msgspec.Struct, frozen=True):
    """Stands for anything that is not plain data. No right answer holds one."""

    kind: str
    text: str


class WasTuple(list[Any]):
    """It is judged as any list is, and shown as the tuple that it was."""


class WasArray(list[Any]):
    """The same, for an array that does not hold floats."""


_MARKED = (WasTuple, WasArray)
_SEQUENCES = (list, tuple, deque, range, array, UserList)
_TUPLES, _MAPPINGS = (tuple, WasTuple), (dict, Mapping)
_TUPLE_MARK, _ARRAY_MARK = Ext(MARK, b"\0"), Ext(MARK, b"\1")  # sent as a list's first item


def typed_like(sample: Any, value: Any) -> Any:
    """The value, with its lists marked where the sample has tuples and arrays."""
    if isinstance(value, dict) and isinstance(sample, dict):
        return {key: typed_like(sample.get(key), item) for key, item in value.items()}
    if not isinstance(value, list | tuple):
        return value
    if isinstance(sample, np.ndarray | WasArray):
        return WasArray(value)
    if isinstance(sample, WasTuple) and len(sample) == len(value):
        return WasTuple(map(typed_like, sample, value, strict=False))
    if isinstance(sample, list) and sample:
        return [typed_like(sample[0], item) for item in value]
    return value


def encode(value: object) -> bytes:
    encoded = _packed(_plain(value, MAX_DEPTH))
    if len(encoded) > MAX_BYTES:
        raise NotPlain(f"larger than {MAX_BYTES // 2**20} MB")
    return encoded


def decode(encoded: bytes) -> Any:
    if len(encoded) > MAX_BYTES:
        raise NotPlain("too large")
    try:
        value = _DECODER.decode(encoded)
    except (ValueError, TypeError, OverflowError, RecursionError, msgspec.DecodeError) as error:
        raise NotPlain("damaged") from error
    return _verified(value, MAX_DEPTH)


def _plain(value: Any, depth: int) -> Any:
    if (kind := type(value)) in _SCALARS:
        return value
    if depth == 0:
        raise NotPlain("nested too deeply, or holds itself")
    depth -= 1
    if isinstance(value, np.ndarray):
        if value.dtype.kind == "f" and value.ndim and value.size:
            return Ext(ARRAY, _ENCODER.encode((value.shape, np.asarray(value, "<f8").tobytes())))
        return _plain(WasArray(value.tolist()) if value.ndim else value.tolist(), depth)
    if isinstance(value, _SEQUENCES):
        items = [item if type(item) in _SCALARS else _plain(item, depth) for item in value]
        if isinstance(value, _TUPLES):
            return [_TUPLE_MARK, *items]
        return [_ARRAY_MARK, *items] if kind is WasArray else items
    if isinstance(value, _MAPPINGS):
        return {
            key if type(key) in _SCALARS else _sent_key(_plain(key, depth)): (
                item if type(item) in _SCALARS else _plain(item, depth)
            )
            for key, item in value.items()
        }
    return _plain_scalar(value)


def _packed(plain: Any) -> bytes:
    try:
        return _ENCODER.encode(plain)
    except OverflowError, UnicodeEncodeError:  # too rare to look for beforehand
        return _ENCODER.encode(_fitted(plain))


def _fitted(plain: Any) -> Any:
    """Replace what MessagePack cannot hold: a huge integer, and text with half a character."""
    if type(plain) is list:
        return [*map(_fitted, plain)]
    if type(plain) is dict:
        return {_sent_key(_fitted(key)): _fitted(item) for key, item in plain.items()}
    if type(plain) is int and not -(2**63) <= plain < 2**63:
        return Ext(BIG_INT, plain.to_bytes(plain.bit_length() // 8 + 1, signed=True))
    if type(plain) is str and any("\ud800" <= symbol <= "\udfff" for symbol in plain):
        return _opaque("broken text", ascii(plain))
    return plain


class _Key:
    """A key that is sent as an extension, which itself cannot be one."""

    def __init__(self, sent: Ext) -> None:
        self.sent = sent


def _sent_key(plain: Any) -> Any:
    if isinstance(plain, list):
        return _Key(Ext(TUPLE, _packed(plain)))
    return _Key(plain) if isinstance(plain, Ext) else plain


def _plain_scalar(value: Any) -> Any:
    name = type(value).__name__
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) or name == "Decimal":
        return float(value)
    if isinstance(value, set | frozenset):
        return _opaque("a set", "{" + ", ".join(sorted(map(repr, value))) + "}")
    text = repr(value) if isinstance(value, bytes | complex) else f"<{name}>"
    return _opaque(f"{'an' if name.lower().startswith(tuple('aeio')) else 'a'} {name} object", text)


def _opaque(kind: str, text: str) -> Ext:
    texts = [part[:300].encode(errors="replace").decode() for part in (kind, text)]
    return Ext(OPAQUE, msgspec.msgpack.encode(texts))


def _from_tag(tag: int, data: memoryview) -> Any:
    if tag == BIG_INT:
        return int.from_bytes(data, signed=True)
    if tag == MARK:
        return _MARKED[data == _ARRAY_MARK.data]
    if tag == TUPLE:
        return _as_key(_IN_A_KEY.decode(data), MAX_DEPTH)
    if tag == OPAQUE:
        kind, text = msgspec.msgpack.decode(data, type=tuple[str, str])
        return Opaque(kind[:300], text[:300])
    shape, floats = msgspec.msgpack.decode(data, type=tuple[list[int], bytes])
    # An axis of length 0 would let a few bytes claim a billion rows.
    if tag != ARRAY or not 0 < len(shape) <= MAX_DEPTH or min(shape) < 1:
        raise ValueError("not an array")
    return np.frombuffer(floats, dtype="<f8").reshape(shape)


def _as_key(value: Any, depth: int) -> Any:
    if type(value) is list and depth:
        return tuple(_as_key(item, depth - 1) for item in value if item != _TUPLE_MARK)
    if type(value) not in _SCALARS:
        return Opaque("something odd", "...")
    return value


_ENCODER = msgspec.msgpack.Encoder(enc_hook=lambda key: key.sent)
_IN_A_KEY = msgspec.msgpack.Decoder()
_DECODER = msgspec.msgpack.Decoder(ext_hook=_from_tag)
_SCALARS = {str, int, float, bool, type(None)}
_LEAVES = _SCALARS | {Opaque, np.ndarray}


def _verified(value: Any, depth: int) -> Any:
    """Refuse what is not plain data, and give each marked list its class."""
    if type(value) in _LEAVES:
        return value
    if (
        depth
        and type(value) is dict
        and (_SCALARS.issuperset(map(type, value)) or all(map(_is_key, value)))
    ):
        if _LEAVES.issuperset(map(type, value.values())):
            return value
        return {key: _verified(item, depth - 1) for key, item in value.items()}
    if not depth or type(value) is not list:
        raise NotPlain("not plain data")
    if value and type(value[0]) is type:
        value = value[0](value[1:])
    if not _LEAVES.issuperset(map(type, value)):
        value[:] = [_verified(item, depth - 1) for item in value]
    return value


def _is_key(key: Any) -> bool:
    return all(map(_is_key, key)) if type(key) is tuple else type(key) in _SCALARS | {Opaque}
