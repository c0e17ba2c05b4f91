"""A lesson's text as HTML. The page typesets what is in each `.tex`."""

import re

from markupsafe import Markup, escape

from grader.kit.text import ITEM, Block, blocks

TAGS = {"title": "h1", "heading": "h2", "paragraph": "p"}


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
    template = {
        "formula": '<div class="formula"><span class="tex">{text}</span> '
        '<span class="number">({label})</span></div>',
        "block": '<pre tabindex="0">{text}</pre>',
        "figure": '<figure><pre tabindex="0">{text}</pre><figcaption>{label}</figcaption></figure>',
        "predict": '<p class="predict"><strong>Predict.</strong> {words}</p>',
        "answer": '<details class="answer"><summary>Answer</summary><p>{words}</p></details>',
    }[block.kind]
    return Markup(template).format(
        text=block.text, words=_inline(block.text), label=_inline(block.label)
    )


def _inline(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
