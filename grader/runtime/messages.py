"""What the trusted side and a worker say to each other: length-prefixed MessagePack."""

import linecache
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from grader.runtime.source import Source

HEADER = 4
MAX_REPLY = 16 * 2**20
MAX_TEXT = 400
MAX_CASES = 1000

Text = Annotated[str, Meta(max_length=MAX_TEXT)]
Signature = tuple[tuple[int, ...], float]
Lines = Annotated[list[Text], Meta(max_length=20)]
ENCODER = msgspec.msgpack.Encoder()


class Start(Struct):
    """The first request: the submission, as text."""

    modules: dict[str, Source]
    lessons: dict[str, list[str]]
    """The names of each lesson's exercises."""
    stopped: dict[str, str] = {}
    """Top-level statements not to run again, by place, each with the reason."""
    output: int = 0


class StandIn(Struct, frozen=True):
    """The reference of one exercise, to be called in place of the learner's."""

    lesson: str
    name: str
    code: tuple[tuple[str, str], ...]
    """The parts of the solutions that it needs, each with its lesson. A handout has none."""


class Load(Struct, tag=True):
    """Run a module's top-level statements, if that has not been done with these stand-ins."""

    number: int
    module: str
    stand_ins: list[StandIn]


class StopLoops(Struct, tag=True):
    """Stop a call after it has run this many lines, to see where it loops."""

    lines: int


class TryEdits(Struct, tag=True):
    """Call the function under each of its small edits, or only these. The value is an Edited."""

    patches: bool
    """Whether to try the edits that add something, which are many, and not the others."""
    only: list[int] | None
    others: list[str] = []
    """Functions that are not to be edited with it, since they have checks of their own."""
    describe: bool = False


class Follow(Struct, tag=True):
    """Follow the call, and its calls of these exercises. The value is a list of Steps."""

    exercises: list[str]


class ShowValues(Struct, tag=True):
    """Describe the values in the expression that raises. The value is a list of lines."""


class InFloat32(Struct, tag=True):
    """Give it float32 arrays. The value says whether a float64 one comes back."""


class KeptState(Struct, tag=True):
    """Call nothing. The value says whether earlier calls may have left something behind."""

    anywhere: bool
    """Whether to look at every module, and not only at what this one's functions reach."""


class ThenCall(Struct, tag=True):
    """Make these calls after it. The value is its result if they change that, and else empty."""

    cases: list[bytes]


Probe = StopLoops | TryEdits | Follow | ShowValues | InFloat32 | KeptState | ThenCall
"""A way to look into a call. What it gives can never earn a point."""


class Call(Struct, tag=True):
    """Call one function on each of several pickled sets of arguments."""

    number: int
    module: str
    function: str
    cases: list[bytes]
    probe: Probe | None = None


class Spot(Struct, frozen=True):
    """A part of one of the learner's lines."""

    file: Text
    line: Annotated[int, Meta(ge=1, le=10**7)]
    text: Text
    """The line, without its indent. The part runs from `start` to `end` in it."""
    start: Annotated[int, Meta(ge=0, le=MAX_TEXT)]
    end: Annotated[int, Meta(ge=0, le=MAX_TEXT)]


class Edit(Struct):
    rank: int
    spot: Spot
    new: Text


class Edited(Struct):
    by_value: dict[bytes, list[int]]
    """The numbers of the edits that gave each encoded result."""
    edits: list[Edit]


class Step(Struct):
    """A variable that was set, an exercise that was called, or with no name, the result."""

    spot: Spot
    name: Text
    values: list[Signature]
    """The one value, or a call's arguments."""
    inputs: list[int]
    """The steps that set the variables which its statement reads."""
    is_call: bool


class Raised(Struct, frozen=True):
    """Why a call returned nothing."""

    kind: Literal["exception", "todo", "missing", "unusable", "prerequisite", "looping"]
    name: Text = ""
    """The exception's class; for "todo" the unwritten function; or the absent lesson."""
    message: Text = ""
    traceback: Lines = []
    spot: Spot | None = None
    """Where the learner's own code raised it."""


class Outcome(Struct, array_like=True, frozen=True):
    """What one call did."""

    value: bytes = b""
    raised: Raised | None = None
    printed: str = ""
    changed: int | None = None
    """The position of an argument that the call changed."""
    changed_inner: bool = False
    """Whether it changed only something inside it, as happens through a shallow copy."""


class Running(Struct, tag=True):
    """During a Load, a top-level statement begins, or with no place, is over."""

    file: Text = ""
    place: Text | None = None
    is_out_of_memory: bool = False
    """What it has built may fill the process, so loading must begin again without it."""


class Note(Struct, tag=True):
    file: Text
    text: Text
    refused: Text | None = None
    """The place of a statement that tried to use a file, a program or the network."""
    bears_on_marks: bool = False


class Done(Struct, tag=True):
    number: int
    outcomes: Annotated[list[Outcome], Meta(max_length=MAX_CASES)] = []
    used: Annotated[list[Text], Meta(max_length=MAX_CASES)] = []
    """The stand-ins that were called."""


Reply = Running | Note | Done


def frame(message: Struct) -> bytearray:
    framed = bytearray(HEADER)
    ENCODER.encode_into(message, framed, HEADER)
    framed[:HEADER] = (len(framed) - HEADER).to_bytes(HEADER)
    return framed


def spot(file: str, line: int, start: int | None = None, end: int | None = None) -> Spot:
    """Python counts columns in bytes. With none, the spot runs to that end of the line."""
    whole = linecache.getline(file, line).rstrip().encode(errors="replace")
    text = clip(whole.decode().lstrip(), 200)
    first, last = (len(whole[:at].decode(errors="ignore").lstrip()) for at in (start or 0, end))
    return Spot(clip(file), max(line, 1), text, min(first, len(text)), min(last, len(text)))


def clip(text: str, length: int = MAX_TEXT) -> str:
    """Make any text fit to travel: short, and free of lone surrogates."""
    text = text if len(text) <= length else text[: length - 3] + "..."
    return text.encode(errors="replace").decode()
