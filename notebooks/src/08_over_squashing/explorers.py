"""Lesson 8: the computation tree unrolled, and rewiring by hand."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import dgl
import networkx as nx
import numpy as np
from scipy.sparse.csgraph import connected_components
from torch import Tensor

from course_lib.data.convert import check_node, sparse_adjacency
from course_lib.data.intake import (
    AnyGraph,
    take_features,
)
from course_lib.data.layer_intake import (
    as_read_by,
    own_data,
    run_layer,
    take_layer,
)
from course_lib.theory.curvature import balanced_forman
from course_lib.theory.influence import Model, sensitivity
from course_lib.theory.operators import require_undirected
from course_lib.theory.reach import computation_tree, gcn_weights, hops_to
from course_lib.theory.resistance import effective_resistance
from course_lib.theory.smoothing import spectral_gap, spectral_rate
from course_lib.viz import (
    Chart,
    Choice,
    EdgeEditor,
    Explorer,
    GraphView,
    Line,
    NodePicker,
    Scale,
    Scene,
    Slider,
    Strong,
    tree_layout,
)
from course_lib.viz.graphs import drawable
from course_lib.viz.values import label

UNROLLED_LAYERS = 3
MAX_COPIES = 150
BOTTOM_SIZE = 0.85  # the bottom row is the most crowded
HOPS = ["receiver", "1 hop", "2 hops", "3 hops"]
PALETTE = HOPS[::-1]  # the farthest nodes are drawn smallest, so they get the roomiest shapes
CHART_LAYERS = 30
NEW_LINKS = "The model reads your edge data. A new link has weight 1, and 0 for other data."


def unrolled(
    graphs: Mapping[str, AnyGraph], presets: Mapping[str, Mapping[str, object]] | None = None
) -> Explorer:
    """Each graph beside the computation tree of one node. It offers the ids that all have."""
    taken = {name: drawable(graph) for name, graph in graphs.items()}
    hops_of = cache(hops_to)

    def draw(graph: dgl.DGLGraph, layers: int, node: int) -> Scene:
        hops = hops_of(graph, node)
        groups = [HOPS[int(hop)] if hop <= layers else None for hop in hops.tolist()]
        rows = computation_tree(graph, node, layers, MAX_COPIES)
        copies = [original for row in rows for original, _ in row]
        tree = _as_graph(rows)
        reached = int((hops <= layers).sum())
        readout = [
            ("nodes in reach", "copies in the tree", "copies per row"),
            (reached, Strong(len(copies)), ", ".join(str(len(row)) for row in rows)),
        ]
        cut_short = len(rows) <= layers and any(
            set(graph.predecessors(i).tolist()) - {i} for i, _ in rows[-1]
        )
        return Scene(
            GraphView(
                graph,
                groups=groups,
                palette=PALETTE,
                rings=[node],
                faded=hops > layers,
                title="Graph",
            ),
            GraphView(
                tree,
                positions=tree_layout(tree),
                stretch=True,
                names=copies,
                sizes=[1.0] * (len(copies) - len(rows[-1])) + [BOTTOM_SIZE] * len(rows[-1]),
                groups=[groups[original] for original in copies],
                palette=PALETTE,
                legend=False,
                title="Computation tree" + cut_short * " (the next row is too wide to draw)",
            ),
            widths=(2, 3),
            readout=readout,
            alt=f"After {layers} layers node {node} has {reached} nodes in reach.",
        )

    return Explorer(
        "The computation tree, unrolled",
        "Click a node, and vary the layers. How much must pass through each edge to the root?",
        {
            "graph": Choice("Graph", taken),
            "layers": Slider("Layers", range(1, UNROLLED_LAYERS + 1), value=UNROLLED_LAYERS),
            "node": NodePicker("Receiver", min(graph.num_nodes() for graph in taken.values())),
        },
        draw,
        presets,
    )


def _as_graph(rows: list[list[tuple[int, int]]]) -> nx.DiGraph:
    """The copies numbered row by row, each with an edge to its receiver."""
    tree, above = nx.empty_graph(1, nx.DiGraph), 0
    for row in rows[1:]:
        start = len(tree)
        tree.add_edges_from((start + k, above + place) for k, (_, place) in enumerate(row))
        above = start
    return tree


class _Measures(NamedTuple):
    sensitivity: Tensor  # of the receiver, to each node
    curvature: Tensor  # per edge
    arrival: Tensor  # Â^k from the sender to the receiver, for each k
    rate: float
    parts: int  # connected components
    row: tuple[str, ...]


def rewiring(
    model: Model,
    graph: AnyGraph,
    h: Tensor,
    sender: int,
    receiver: int,
    presets: Mapping[str, Sequence[tuple[int, int]]] | None = None,
) -> Explorer:
    """Edit an undirected `graph`, and compare with the start. A preset lists new links."""
    editor = EdgeEditor(graph)
    start = editor.decode(editor.start)
    for node in (sender, receiver):
        check_node(start, node)
    require_undirected(start, "rewiring")
    h = take_features(start, h)
    model = take_layer(model, h.shape[1], h.dtype)
    run_layer(model, start, h)

    def measure(graph: dgl.DGLGraph) -> _Measures:
        graph = as_read_by(model, graph, h)
        felt = sensitivity(model, own_data(graph, h.dtype), h, receiver)
        curvature = balanced_forman(graph)
        numbers = (
            felt[sender].item(),
            effective_resistance(graph, [(sender, receiver)]).item(),
            min(curvature[curvature.isfinite()].tolist(), default=None),
            spectral_gap(graph),
        )
        row = tuple("none" if x is None else label(round(x, 12)) for x in numbers)
        arrival = gcn_weights(graph, receiver, CHART_LAYERS)[:, sender]
        parts = connected_components(sparse_adjacency(graph), return_labels=False)
        # Each part still smooths within itself, but a difference between two parts stays whole.
        rate = spectral_rate(graph) if parts == 1 else 1.0
        return _Measures(felt, curvature, arrival, rate, parts, row)

    before, layers = measure(start), np.arange(CHART_LAYERS + 1)
    most = 10.0 ** np.ceil(np.log10(before.sensitivity.max().item() or 1))
    pair = f"{sender} → {receiver}"

    def compared(then: object, now: object) -> tuple[Line, Line]:
        reference = Line(layers, then, "start", dashed=True, color="grey")
        return reference, Line(layers, now, "now", dashed=False, color="blue")

    def draw(graph: dgl.DGLGraph) -> Scene:
        now = measure(graph)
        return Scene(
            GraphView(
                graph,
                values=now.sensitivity.clamp(min=most / 1e4),
                scale=Scale(f"sensitivity of {receiver}", most / 1e4, most, log=True),
                edge_values=now.curvature,
                edge_scale=Scale("curvature", -1.5, 1.5),
                edge_width=(2 - 4 * now.curvature.nan_to_num().clamp(max=0)).round(decimals=1),
                rings=[sender, receiver],
            ),
            Chart(
                *compared(before.arrival, now.arrival),
                title=f"Âᵏ, {pair}",
                x_label="layers k",
                y_range=(0, 1.1 * max(0.1, *before.arrival.tolist(), *now.arrival.tolist())),
            ),
            Chart(
                *compared(before.rate**layers, now.rate**layers),
                title="Not yet smoothed, ρᵏ",
                x_label="layers k",
                y_range=(0, 1.05),
            ),
            widths=(2, 1, 1),
            readout=[
                ("", f"sensitivity {pair}", "resistance", "lowest curvature", "spectral gap"),
                ("start", *before.row),
                ("now", *map(Strong, now.row)),
                *[f"The graph is in {now.parts} separate components."] * (now.parts > 1),
                *[NEW_LINKS] * bool(graph.edata),
            ],
            alt=f"The sensitivity of node {receiver} to node {sender} is {now.row[0]}.",
        )

    def linked(links: Sequence[tuple[int, int]]) -> dgl.DGLGraph:
        edited = {**editor.start, "edges": [*editor.start["edges"], *links]}
        return editor.decode(edited)

    return Explorer(
        "Rewire a bottleneck",
        f"Click two nodes to link them. Which link makes {receiver} most sensitive to {sender}?",
        {"graph": editor},
        draw,
        {name: {"graph": linked(links)} for name, links in (presets or {}).items()},
    )
