"""A rendered graph as plain marks, for the PNG. web/graph.js does this for nodes that move."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course_lib.viz import marks
from course_lib.viz.colors import COLORS
from course_lib.viz.marks import Mark

FADED = 0.32
MESSAGE_AT = 0.42
TUCK = 0.6  # a line ends this share of a radius from the centre, hidden under any shape


def graph_marks(panel: dict[str, Any]) -> Iterator[Mark]:
    nodes, edges = rows(panel["nodes"]), rows(panel["edges"])
    style = {"shift": 0, "arrow": 1, "color": COLORS["red"], "width": 2.2, "dash": "", "faded": 0}
    messages = [message | style for message in panel["messages"]]
    captions = []
    for edge in edges + messages:
        curve, head = edge_curve(nodes[edge["a"]], nodes[edge["b"]], edge)
        opacity = FADED if edge["faded"] else 1
        line = {"stroke": edge["color"], "width": edge["width"], "dash": edge["dash"]}
        yield {"runs": [_xy(_along(curve, np.linspace(0, 1, 17)))], "opacity": opacity, **line}
        if edge["arrow"]:
            yield {"runs": [_xy(head)], "fill": edge["color"], "opacity": opacity}
        if edge["text"]:
            is_message = "span" in edge
            share = MESSAGE_AT if is_message or (edge["bend"] and edge["a"] != edge["b"]) else 0.5
            outward = 9 * np.exp(1j * nodes[edge["a"]]["away"]) * (edge["a"] == edge["b"])
            x, y = _xy(_along(curve, np.array([share])) + outward)
            look = (
                {"fill": "#ffffff", "pill": edge["color"], "bold": True}
                if is_message
                else {"halo": True}
            )
            captions.append(
                marks.text(edge["text"], x, y, size=12, fill="ink", opacity=opacity) | look
            )
    looped = {edge["a"] for edge in edges if edge["a"] == edge["b"]}
    for index, node in enumerate(nodes):
        yield from _node(node, has_loop=index in looped)
    yield from captions


def rows(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _xy(points: Any) -> list[float]:
    return np.asarray(points, complex).view(float).tolist()


def _along(curve: list[complex], t: np.ndarray) -> np.ndarray:
    s = 1 - t
    return s**3 * curve[0] + 3 * s * s * t * curve[1] + 3 * s * t * t * curve[2] + t**3 * curve[3]


def _unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def edge_curve(a: Mark, b: Mark, edge: Mark) -> tuple[list[complex], list[complex]]:
    """A cubic curve from the rim of a to the rim of b, and the corners of its arrowhead."""
    start, end = complex(a["x"], a["y"]), complex(b["x"], b["y"])
    if a is b:
        reach = a["radius"] + 38 + edge["bend"]
        first, second = (start + reach * np.exp(1j * (a["away"] + turn)) for turn in (-0.55, 0.55))
    else:
        normal = 1j * _unit(end - start)
        start, end = start + normal * edge["shift"], end + normal * edge["shift"]
        first, second = (start + (end - start) * t + normal * edge["bend"] for t in (0.4, 0.6))
    length = (6 + 1.5 * edge["width"]) * edge["arrow"]
    back = _unit(second - end)
    tip = end + back * (b["radius"] + 2 + 4 * b["ring"] if edge["arrow"] else TUCK * b["radius"])
    base = tip + back * length
    head = [tip, base + 0.45j * back * length, base - 0.45j * back * length]
    return [
        start + _unit(first - start) * TUCK * a["radius"],
        first,
        second,
        tip + back * length * 0.8,
    ], head


def _node(node: Mark, has_loop: bool) -> Iterator[Mark]:
    x, y, radius = node["x"], node["y"], node["radius"]
    fade: Mark = {"opacity": FADED if node["faded"] else 1}
    if node["ring"]:
        ring = marks.dots([x], [y], node["shape"], radius + 4, "paper")
        yield ring | {"stroke": "ink", "width": 2.2}
    if node["faded"]:
        yield marks.dots([x], [y], node["shape"], radius, "paper")
    body = marks.dots([x], [y], node["shape"], radius, node["fill"])
    yield body | {"stroke": "muted", "width": 0.9} | fade
    if node["text"] and node["size"]:
        yield marks.text(node["text"], x, y, size=node["size"], fill=node["ink"], **fade)
    above = (np.sin(node["away"]) < -0.1) != has_loop
    top = y - radius - 14 * len(node["note"]) + 1 if above else y + radius + 13
    for row, line in enumerate(node["note"]):
        yield marks.text(line, x, top + 14 * row, size=12, fill="ink", halo=True, **fade)
