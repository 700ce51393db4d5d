"""A panel's title, legend and colour bars."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from course_lib.viz import marks
from course_lib.viz.colors import Scale
from course_lib.viz.marks import Box, Mark
from course_lib.viz.values import label

ROW_HEIGHT = 19
BAR_WIDTH = 84


class Key(NamedTuple):
    """A legend entry: a shape, a line (`dash` is not None), or both."""

    label: str
    color: str
    shape: int | None = None
    dash: str | None = None


class ColorBar(NamedTuple):
    scale: Scale
    lines: bool = False


@lru_cache(maxsize=256)
def guides(
    title: str, entries: Sequence[Key | ColorBar], width: int, height: int
) -> tuple[list[Mark], Box]:
    """The title on top and the legend below, and the box that is left between them."""
    drawn = []
    if title:
        size = float(np.clip(14 * (width - 12) / marks.text_width(title, 14), 11, 14))
        shown = marks.shorten(title, width, size)
        drawn.append(marks.text(shown, width / 2, 12, size=round(size, 1), fill="ink", bold=True))
    rows: list[list[Key | ColorBar]] = []
    for entry in entries:
        if not rows or sum(map(_width, [*rows[-1], entry])) > width:
            rows.append([])
        rows[-1].append(entry)
    top = height - ROW_HEIGHT * len(rows) - 2
    for number, row in enumerate(rows):
        x, y = (width - sum(map(_width, row))) / 2 + 6, top + ROW_HEIGHT * (number + 0.5)
        for entry in row:
            drawn += _key(entry, x, y) if isinstance(entry, Key) else _color_bar(entry, x, y)
            x += _width(entry)
    return drawn, Box(6, 26 if title else 6, width - 6, top - 4)


def _width(entry: Key | ColorBar) -> float:
    if isinstance(entry, Key):
        text = _key_text(entry)
        wide_letters = sum(letter.isupper() or letter in "mw" for letter in text)
        return _swatch_width(entry) + marks.text_width(text) + 3 * wide_letters + 17
    return sum(marks.text_width(part) + 6 for part in _bar_texts(entry.scale)) + BAR_WIDTH + 12


def _swatch_width(key: Key) -> float:
    return 12 if key.dash is None else 24


def _key_text(key: Key) -> str:
    return marks.shorten(key.label, 290)


def _key(key: Key, x: float, y: float) -> list[Mark]:
    end = x + _swatch_width(key)
    drawn = [marks.text(_key_text(key), end + 5, y, "start")]
    if key.dash is not None:
        drawn.append(marks.path([[x, y, end, y]], stroke=key.color, width=2.4, dash=key.dash))
    if key.shape is not None:
        drawn.append(marks.dots([(x + end) / 2], [y], key.shape, 5.5, key.color))
    return drawn


def _bar_texts(scale: Scale) -> tuple[str, str, str]:
    return scale.label + (" (log)" if scale.log else ""), label(scale.low), label(scale.high)


def _color_bar(bar: ColorBar, x: float, y: float) -> list[Mark]:
    name, low, high = _bar_texts(bar.scale)
    left = x + marks.text_width(name + low) + 12
    box = Box(left, y - 5, left + BAR_WIDTH, y + 5)
    strip = Scale(low=0, high=1, kind=bar.scale.kind).rgb(np.linspace(0, 1, 21)[None], bar.lines)
    return [
        marks.text(name, left - marks.text_width(low) - 12, y, "end", fill="ink"),
        marks.text(low, left - 4, y, "end", size=12),
        marks.image(strip, box),
        marks.path([marks.outline(*box)], stroke="edge", width=0.6),
        marks.text(high, box.right + 4, y, "start", size=12),
    ]
