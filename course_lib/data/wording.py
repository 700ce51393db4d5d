"""Lists and counts, as messages and reports write them."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np


def listed(items: Iterable[Any], most: int = 5) -> str:
    """The first few items for a message: quoted, shortened and on one line."""
    shown = [
        repr(item if len(item) <= 40 else item[:37] + "...") if isinstance(item, str) else str(item)
        for item in islice(items, most + 1)
    ]
    return ", ".join([*shown[:most], "..."] if len(shown) > most else shown)


def counted(count: int | np.integer, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"
