"""Lesson 10: what a marked node shows 1-WL, and any method on any pair of graphs."""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from string import ascii_lowercase

import dgl
import torch

from course_lib.data.intake import AnyGraph, check_finite, take_features, take_union
from course_lib.data.layer_intake import take_layer
from course_lib.data.pairs import Pair
from course_lib.theory.contrast import CLEAR, ROUNDING, Contrast, Embed, Embedded, embedded
from course_lib.theory.wl import wl_rounds
from course_lib.viz import (
    Chart,
    Choice,
    EdgeEditor,
    Explorer,
    GraphView,
    NodePicker,
    Points,
    Rule,
    Scene,
    Slider,
    Strong,
)
from course_lib.viz.graphs import drawable

ROUNDS = 3
FLOOR = 1e-17  # where a distance of exactly 0 is drawn on the log axis
VERDICTS = {
    "yes": "Told apart.",
    "no": "Not told apart.",
    "unclear": "Too close to rounding error to say.",
    "invalid": "Invalid: it tells a graph from its own renumbered copy.",
}


def _names(colours: list[int]) -> list[str]:
    """Letters, so that a colour is not taken for a node's number: a to z, then aa, bb, ..."""
    return [ascii_lowercase[colour % 26] * (1 + colour // 26) for colour in colours]


def _links(graph: dgl.DGLGraph) -> tuple[int, list[tuple[int, int]]]:
    return graph.num_nodes(), sorted(zip(*(ends.tolist() for ends in graph.edges()), strict=True))


def _contents(graph: dgl.DGLGraph) -> tuple[bytes, ...]:
    """Equal for two graphs only if their edges and all their data are."""
    tensors = [*graph.edges(), *(data[key] for data in (graph.ndata, graph.edata) for key in data)]
    return tuple(tensor.detach().double().numpy().tobytes() for tensor in tensors)


def marking_explorer(first: AnyGraph, second: AnyGraph) -> Explorer:
    """Mark one node in each graph, and run 1-WL from the marks and any `ndata["feat"]`."""
    pair = drawable(first), drawable(second)
    sizes = [graph.num_nodes() for graph in pair]
    joined = take_union(pair)
    features = [take_features(joined)] if "feat" in joined.ndata else []

    @cache
    def history(a: int, b: int) -> list[list[list[int]]]:
        marks = torch.zeros(sum(sizes))
        marks[[a, sizes[0] + b]] = 1
        rounds = wl_rounds(joined, torch.column_stack([marks, *features]))
        return [[side.tolist() for side in now.split(sizes)] for now in rounds]

    def colours(a: int, b: int, step: int) -> list[list[int]]:
        return history(a, b)[: step + 1][-1]

    def alike(a: int, b: int, step: int) -> bool:
        left, right = colours(a, b, step)
        return Counter(left) == Counter(right)

    def draw(a: int, b: int, step: int) -> Scene:
        views = [
            GraphView(
                graph, title=name, groups=side, notes=_names(side), rings=[mark], legend=False
            )
            for name, graph, side, mark in zip("AB", pair, colours(a, b, step), (a, b), strict=True)
        ]
        matches = sum(alike(a, other, step) for other in range(sizes[1]))
        counts = "the same" if alike(a, b, step) else "different"
        proof = " So the graphs differ." * (matches == 0)
        return Scene(
            *views,
            readout=[
                "Each node shows its number. The letter beside it names its colour.",
                f"Round {step}: with these two marks, the colour counts are {counts}.",
                Strong(f"Marks in B that match A's mark: {matches} of {sizes[1]}.{proof}"),
            ],
            height=260,
            alt=f"Two graphs with one marked node each, coloured by round {step} of 1-WL.",
        )

    return Explorer(
        "Mark a node",
        "Click a node in A. Can you find a mark in B that gives the same colour counts?",
        {
            "a": NodePicker("Mark in A", sizes[0]),
            "b": NodePicker("Mark in B", sizes[1], panel=1),
            "step": Slider("Round", range(ROUNDS + 1), value=1, play=True),
        },
        draw,
        presets={"Just the marks": {"step": 0}, "Three rounds": {"step": ROUNDS}},
    )


def ladder_explorer(methods: Mapping[str, Embed], pairs: Mapping[str, Pair]) -> Explorer:
    """Edit two graphs, starting from the named pairs, and judge an embedding beside its control."""
    private = {name: take_layer(embed) for name, embed in methods.items()}
    given = {name: [_links(drawable(graph)) for graph in pair] for name, pair in pairs.items()}
    known: dict[tuple[object, ...], Embedded] = {}

    def half(name: str, graph: dgl.DGLGraph, side: int) -> Embedded:
        """An edit changes one graph, so the other need not be embedded again."""
        if (key := (name, side, _contents(graph))) not in known:
            known[key] = embedded(private[name], graph, side)
        return known[key]

    def draw(first: dgl.DGLGraph, second: dgl.DGLGraph, name: str) -> Scene:
        found = Contrast.between(half(name, first, 0), half(name, second, 1))
        check_finite(torch.tensor(found.gap + found.control), f"the embedding by {name}")
        links = [_links(first), _links(second)]
        pair = next((key for key in given if given[key] == links), "Your edited pair")
        distances = [max(found.gap, FLOOR), max(found.control, FLOOR)]
        return Scene(
            GraphView(first, title="A", text=""),
            GraphView(second, title="B", text=""),
            Chart(
                Points(["gap", "control"], distances, size=8),
                Rule(y=CLEAR, label="above: real", color="green"),
                Rule(y=ROUNDING, label="below: rounding"),
                title="Relative distance",
                log_y=True,
                y_range=(FLOOR / 10, 10),
            ),
            readout=[
                f"Gap from A to B: {found.gap:.1e}. Control: {found.control:.1e}."
                + f" A 0 is drawn at {FLOOR:.0e}." * (min(found.gap, found.control) == 0),
                Strong(f"{pair}, by the method {name}. {VERDICTS[found.verdict]}"),
            ],
            height=280,
            alt=f"Two graphs, and their distance under {name}. {VERDICTS[found.verdict]}",
        )

    (opening, (first, second)), *others = pairs.items()
    explorer = Explorer(
        "Compare the methods",
        "Choose a pair above and a method below. Then edit the graphs.",
        {
            "first": EdgeEditor(first, panel=0),
            "second": EdgeEditor(second, panel=1),
            "name": Choice("Method", list(methods)),
        },
        draw,
        presets={opening: {}} | {name: {"first": a, "second": b} for name, (a, b) in others},
        keep=["name"],
    )
    for values in map(explorer.decode, explorer.presets.values()):  # so that no click waits
        for name in methods:
            half(name, values["first"], 0)
            half(name, values["second"], 1)
    return explorer
