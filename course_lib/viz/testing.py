"""For unit tests: use an explorer the way a student would, with no browser."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from course_lib.viz.controls import Control, Options
from course_lib.viz.explorer import Explorer
from course_lib.viz.scene import Scene


def sweep(explorer: Explorer) -> list[tuple[dict[str, Any], Scene]]:
    """Move each control through its values, and return every (values, scene) on the way.

    Starts from the first frame, and from the presets for a control that changes nothing there.
    Fails if a scene cannot be drawn, or if a control never changes what is shown.
    """
    visited = []

    def visit(state: dict[str, Any]) -> Any:
        values = explorer.decode(state)
        visited.append((values, explorer.draw(**values)))
        frame = visited[-1][1].render()
        return frame["panels"], frame["readout"]

    origins = [(state, visit(state)) for state in (explorer.start, *explorer.presets.values())]
    for name, control in explorer.controls.items():
        for state, shown in origins:
            frames = [visit(state | {name: move}) for move in _moves(control, state[name])]
            if any(frame != shown for frame in frames):
                break
        else:
            raise AssertionError(f"in {explorer.title!r}, the control {name!r} changes nothing")
    explorer.picture()
    return visited


def _moves(control: Control, state: Any) -> Iterator[Any]:
    if isinstance(control, Options):
        yield from range(len(control.values))
        return
    edges, count = state["edges"], control.decode(state).num_nodes()
    present = set(map(tuple, edges))
    absent = [list(pair) for pair in combinations(range(count), 2) if pair not in present]
    for edge in absent[:: max(1, len(absent) // 3)]:
        yield state | {"edges": [*edges, edge]}
    for edge in edges[:: max(1, len(edges) // 3)]:
        yield state | {"edges": [other for other in edges if other != edge]}
    yield state | {"edges": []}
