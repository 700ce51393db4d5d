"""Questions as cards in a page. A card holds all that it needs, so it works with no kernel."""

import base64
import json
import unicodedata
from contextlib import suppress
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element, tostring

import mistune
from latex2mathml.converter import convert_to_element

from course_lib.viz.colors import SHAPES
from course_lib.viz.widget import DRAWING, read_web_files

Card = dict[str, Any]
FONT = "card-math.woff2"
_PRIMES = ("&#x02032;", "&#x02033;", "&#x02034;")  # these are raised already
_ACCENTS = {"&#x0005E;": "ˆ", "&#x0007E;": "˜", "&#x000AF;": "¯"}


def script(card: Card, parent: str) -> str:
    """JavaScript that draws the card inside the element that the expression `parent` gives."""
    code, style = _sources()
    spec = {**card, "shapes": SHAPES, "style": style}
    data = json.dumps(spec, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    data = data.replace("<", "\\u003c")  # so that no text can end a script element
    return f"(() => {{\n{code}\nshowCard({parent}, {data});\n}})();"


def standalone(card: Card) -> str:
    return f"<div><script>{script(card, 'document.currentScript.parentElement')}</script></div>"


def as_html(markdown: str) -> str:
    """Markdown with its mathematics as MathML. HTML in it stays text."""
    return str(_markdown(markdown))


@cache
def _sources() -> tuple[str, str]:
    code = read_web_files(*DRAWING, "reveal.js", "question.js")
    # A browser needs a mathematics font to place roots, accents and scripts, and may have none.
    font = base64.b64encode((files("course_lib.viz") / "web" / FONT).read_bytes()).decode()
    style = read_web_files("explorer.css", "question.css")
    return code, style.replace(FONT, f"data:font/woff2;base64,{font}")


@cache
def _mathml(latex: str, display: str) -> str:
    math = convert_to_element(latex, display=display)
    math.set("alttext", latex)  # the site typesets this
    for element in list(math.iter()):
        _mend(element)
    # The converter writes its symbols as character references, which must not be escaped again.
    return tostring(math, encoding="unicode").replace("&amp;#x", "&#x")


def _mend(element: Element) -> None:
    """Where the converter writes what browsers set badly."""
    if element.tag == "mover" and (accent := _ACCENTS.get(element[-1].text or "")):
        element.set("accent", "true")
        element[-1].text = accent
    if element.tag == "mrow":
        _space_functions(element)
    if element.text in _PRIMES:
        element.set("class", "mpq-prime")
    # A browser ignores these styles, but has a character for each styled letter.
    style, letter = element.get("mathvariant", ""), element.text or ""
    if style in ("bold", "script", "double-struck") and len(letter) == 1 and letter.isascii():
        name = f"{style} {'capital' if letter.isupper() else 'small'} {letter}"
        for full_name in (name, f"mathematical {name}"):
            with suppress(KeyError):
                element.text = unicodedata.lookup(full_name)


def _space_functions(row: Element) -> None:
    """So that ln 7 is not set as ln7."""
    for index, (name, argument) in reversed([*enumerate(pairwise(row))]):
        base = name[0] if name.tag in ("msub", "msup") else name
        word = base.text or ""
        is_function = base.tag == "mi" and word.isalpha() and len(word) > 1
        if is_function and argument.tag not in ("mo", "mspace"):
            row.insert(index + 1, Element("mspace", width="0.167em"))


class _Renderer(mistune.HTMLRenderer):
    def block_math(self, latex: str) -> str:
        return _mathml(latex, "block")

    def inline_math(self, latex: str) -> str:
        return _mathml(latex, "inline")


_markdown = mistune.create_markdown(renderer=_Renderer(escape=True), plugins=["math", "table"])
