"""A lesson's text, as the blocks that a notebook and a web page set in their own ways."""

import re
from collections.abc import Iterator
from contextlib import suppress
from textwrap import dedent
from typing import Literal, NamedTuple

from grader.kit.formulas import tex

Kind = Literal[
    "title", "heading", "paragraph", "list", "block", "figure", "formula", "predict", "answer"
]
# An indented block follows a blank line or a colon.
INDENTED = re.compile(r"((?:(?<=\n\n)|(?<=:\n))    .*(?:\n    .*)*)")
FORMULA = re.compile(r"(.*\S) {2,}\((\d+)\)", re.DOTALL)
FIGURE = re.compile(r"(.*?)\n *Figure: (.*)", re.DOTALL)
HEADING = re.compile(r"(.+)\n-{3,}(?:\n|\Z)|(Questions to think about):\Z")
ITEM = re.compile(r"^(?:-|\d+\.) ", re.MULTILINE)
# What Markdown would take for markup, outside a `code span`.
MARKUP = re.compile(r"(`[^`]*`)|([\\*_<>$\[\]#|~&]|^[-+](?= ))")


class Block(NamedTuple):
    kind: Kind
    text: str
    label: str = ""
    """A formula's number, or a figure's caption."""


def blocks(text: str) -> list[Block]:
    title, _, rest = text.partition("\n")
    found = [Block("title", title)]
    for position, part in enumerate(INDENTED.split(f"\n{rest}")):
        for block in [_indented(part)] if position % 2 else _prose(part):
            if block.kind == found[-1].kind == "block":  # a table may hold a blank line
                block = Block("block", f"{found.pop().text}\n\n{block.text}")
            found.append(block)
    return [x._replace(text=dedent(x.text)) if x.kind in ("block", "figure") else x for x in found]


def _indented(part: str) -> Block:
    if figure := FIGURE.fullmatch(part):
        return Block("figure", figure[1], " ".join(figure[2].split()))
    if formula := FORMULA.fullmatch(part):
        with suppress(SyntaxError):  # `grade kit check` reports it
            return Block("formula", tex(formula[1]), formula[2])
    return Block("block", part)


def _prose(part: str) -> Iterator[Block]:
    for paragraph in part.strip("\n").split("\n\n"):
        if heading := HEADING.match(paragraph):
            yield Block("heading", heading[1] or heading[2])
            paragraph = paragraph[heading.end() :]
        if ITEM.match(paragraph):
            yield Block("list", paragraph)
        elif paragraph.startswith("Predict: "):
            yield Block("predict", paragraph.removeprefix("Predict: "))
        elif paragraph.startswith("Answer: "):
            yield Block("answer", paragraph.removeprefix("Answer: "))
        elif paragraph.strip():
            yield Block("paragraph", paragraph)


def unset_formulas(text: str) -> list[str]:
    """Those that have a number, but could not be typeset."""
    plain = (x for one in blocks(text) if one.kind == "block" for x in one.text.split("\n"))
    return [line.strip() for line in plain if FORMULA.fullmatch(line)]


def markdown(text: str) -> str:
    return "\n\n".join(map(_as_markdown, blocks(text)))


def _as_markdown(block: Block) -> str:
    words = escaped(block.text)
    if block.kind != "list":  # a line that happens to start with "1. " would open one
        words = re.sub(r"(?m)^(\d+)\. ", r"\1\\. ", words)
    match block.kind:
        case "title":
            return f"# {words}"
        case "heading":
            return f"## {words}"
        case "formula":
            return f"$${block.text} \\tag{{{block.label}}}$$"
        case "block":
            return f"```text\n{block.text}\n```"
        case "figure":
            return f"```text\n{block.text}\n```\n\n*Figure: {escaped(block.label)}*"
        case "predict":
            return f"**Predict:** {words}"
        case "answer":
            return f"<details><summary>Answer</summary>\n\n{words}\n\n</details>"
        case "list":
            return re.sub(r"(?m)^\\- ", "- ", words)
    return words


def escaped(text: str) -> str:
    """Markdown that shows this text. It keeps an indented line as it is."""
    lines = (
        line if line.startswith("    ") else MARKUP.sub(lambda m: m[1] or _escaped(m[2]), line)
        for line in text.split("\n")
    )
    return "\n".join(lines)


def _escaped(mark: str) -> str:
    # After a backslash, Jupyter would take these for the start of a formula.
    return f"&#{ord(mark)};" if mark in "$[]" else f"\\{mark}"
