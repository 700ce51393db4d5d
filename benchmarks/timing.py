"""Side-by-side timing. Contenders take turns, so that a busy moment hits them all alike."""

import gc
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import median


def take_turns(contenders: Mapping[str, Callable[[], object]], turns: int) -> dict[str, float]:
    """The median wall-clock seconds of each contender."""
    gc.freeze()  # or one full collection, of all that torch imported, lands on one side
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    order = list(contenders.items())
    for turn in range(turns):
        for name, run in reversed(order) if turn % 2 else order:  # nobody always goes first
            start = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - start)
    return {name: median(times) for name, times in seconds.items()}


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table. Each row is printed as soon as it has been measured."""
    print("\n|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
