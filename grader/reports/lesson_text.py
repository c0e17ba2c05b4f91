"""A lesson's text as HTML. The page typesets what is in each `.tex`."""

import re
from itertools import cycle

from markupsafe import Markup

from grader.kit.text import ITEM, Block, blocks
from grader.reports.figures import figure_svg

TAGS = {"title": "h1", "heading": "h2", "paragraph": "p"}
# `Code`, and what a line's end must not split: p[i, j], (2, 3), -log and a quoted space.
INLINE = re.compile(r'`([^`]+)`|([\[(][^`\[\]()]{1,18}[\])]|(?<!\S)-\w+|" ")')


def lesson_html(text: str) -> str:
    return "\n".join(map(_html, blocks(text)))


def _html(block: Block) -> Markup:
    if tag := TAGS.get(block.kind):
        return Markup("<{0}>{1}</{0}>").format(tag, _inline(block.text))
    if block.kind == "list":
        items = Markup().join(
            Markup("<li>{}</li>").format(_inline(x)) for x in ITEM.split(block.text)[1:]
        )
        if number := re.match(r"\d+", block.text):
            return Markup('<ol start="{}">{}</ol>').format(number[0], items)
        return Markup("<ul>{}</ul>").format(items)
    if block.kind == "figure":
        template = "<figure>{}<figcaption><strong>Figure:</strong> {}</figcaption></figure>"
        return Markup(template).format(figure_svg(block.text, block.label), _inline(block.label))
    template = {
        "formula": '<div class="formula"><span class="tex">{text}</span> '
        '<span class="number">({label})</span></div>',
        "block": '<pre tabindex="0">{text}</pre>',
        "predict": '<p class="predict"><strong>Predict.</strong> {words}</p>',
        "answer": '<details class="answer"><summary>Answer</summary><p>{words}</p></details>',
    }[block.kind]
    return Markup(template).format(text=block.text, words=_inline(block.text), label=block.label)


def _inline(text: str) -> Markup:
    # INLINE has two groups, so the pieces come in threes.
    templates = cycle(["{}", "<code>{}</code>", '<span class="unbroken">{}</span>'])
    pieces = zip(templates, INLINE.split(text))
    return Markup().join(Markup(template).format(piece) for template, piece in pieces if piece)
