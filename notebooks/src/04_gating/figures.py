"""The still pictures of lesson 4."""

from collections.abc import Mapping, Sequence
from typing import Any

import dgl
import networkx as nx
from torch import Tensor

from course_lessons.gating.stories import EDGE_TYPES, NODE_NAMES, Story, story_graphs
from course_lib.viz import Chart, GraphView, Line, Points, Scale, figure
from course_lib.viz.figures import Picture

# Characters in a row, above an arc of kinds: no arrow passes through a node.
STORY_POSITIONS = [(0, 0), (0.8, -1), (2.2, -1), (3, 0), (0, 1), (1, 1), (2, 1), (3, 1)]


def road(signs: Tensor, is_limit: Tensor, lines: Mapping[str, Tensor]) -> Picture:
    """The numbers on the signs, and a line for each way to remember them."""
    places = is_limit.new_tensor(range(1, len(signs) + 1))
    limit = is_limit.bool()
    return figure(
        Chart(
            *(Line(places, states, name) for name, states in lines.items()),
            Points(places[limit], signs[limit], "a speed limit", color="red", size=7),
            Points(places[~limit], signs[~limit], "another sign", color="grey"),
            x_label="sign",
            y_label="number",
            x_ticks=range(1, len(signs) + 1),
            y_range=(0, 120),
        ),
        height=270,
        alt=f"The numbers on {len(signs)} road signs, with a line for: {'; '.join(lines)}.",
    )


def gru_diagram() -> Picture:
    places = {"a": (0, 0), "h": (0, 2), "r": (2.4, 1), "c": (4.8, 0), "z": (4.8, 1), "h′": (7, 2)}
    flow = nx.DiGraph()
    flow.add_nodes_from(places)
    flow.add_edges_from([("a", "c"), ("h", "r"), ("r", "c"), ("c", "z"), ("z", "h′"), ("h", "h′")])
    labels = {("r", "c"): "r⊙h", ("z", "h′"): "z⊙c", ("h", "h′"): "(1−z)⊙h"}
    return figure(
        GraphView(
            flow,
            positions=places,
            groups=["input", "state", "gate", "candidate", "gate", "state"],
            edge_text=[labels.get(edge, "") for edge in flow.edges],
            sizes=1.4,
            title="One step of a GRU. The arrows show what passes through each gate",
        ),
        height=260,
        alt="The old state h passes through the reset gate r, and joins the input a in the"
        " candidate c. The new state is z times c, plus 1 − z times h.",
    )


def steps_of_one_node(steps: int = 3) -> Picture:
    states = [f"h⁽{k}⁾" for k in "⁰¹²³⁴⁵"[: steps + 1]]
    inputs = [f"a⁽{k}⁾" for k in "¹²³⁴⁵"[:steps]]
    places = {name: (2 * k, 1) for k, name in enumerate(states)}
    places |= {name: (2 * k, 0) for k, name in enumerate(inputs, start=1)}
    flow = nx.DiGraph()
    flow.add_nodes_from(places)
    flow.add_edges_from(zip([*states[:-1], *inputs], 2 * states[1:], strict=True))
    return figure(
        GraphView(
            flow,
            positions=places,
            groups=["the node's state"] * len(states) + ["the sum of its messages"] * steps,
            edge_text=["GRU" if sender in states else "" for sender, _ in flow.edges],
            sizes=1.4,
            title=f"One node during {steps} steps",
        ),
        height=210,
        alt="A row of states. Each is computed from the one before and from one aggregate.",
    )


def reachability(graph: dgl.DGLGraph) -> Picture:
    distances = graph.ndata["distance"].tolist()
    kinds = ["source" if d == 0 else "reachable" if d > 0 else "unreachable" for d in distances]
    return figure(
        GraphView(
            graph,
            groups=kinds,
            text=[d if d >= 0 else "" for d in distances],
            title="Distances from the source. A line without an arrowhead runs both ways",
        ),
        height=270,
        alt="Two copies of a small directed graph. One holds the source, and is reachable from it.",
    )


def relay() -> Picture:
    chain = dgl.graph((range(5), range(1, 6)))
    start, goal = [0.6, -0.3, 0.8, -0.7, 0.1, -0.5], [0.6, -0.3, 0.8, 0.8, 0.8, 0.8]
    return figure(
        GraphView(
            dgl.batch([chain, chain]),
            positions=[(column, -row) for row in range(2) for column in range(6)],
            values=start + goal,
            text=start + goal,
            rings=[2, 8],
            scale=Scale("number", -1, 1),
            title="The start (above) and the goal (below). The source has a ring",
        ),
        height=230,
        alt="A chain of six numbers. The third replaces those after it, and the first two stay.",
    )


def story_graph(story: Story) -> Picture:
    return figure(
        story_view(story),
        readout=str(story),
        height=260,
        alt="Each character points to its kind, and each kind to what it fears.",
    )


def story_view(story: Story, **looks: Any) -> GraphView:
    """A story's facts as arrows, with a ring on the character asked about."""
    graph = story_graphs([story])
    facts = dgl.edge_subgraph(graph, graph.edata["type"] < 2, relabel_nodes=False)
    senders, receivers = facts.edges()
    return GraphView(
        facts,
        positions=STORY_POSITIONS,
        names=NODE_NAMES,
        # Opposite edges of unequal width are drawn apart, so mutual fear shows as two arrows.
        edge_width=2.8 + 0.1 * (senders < receivers),
        edge_groups=[EDGE_TYPES[kind] for kind in facts.edata["type"]],
        edge_palette={"is": "grey", "fears": "red"},
        rings=graph.ndata["feat"][:, 0] > 0,
        **looks,
    )


def over_seeds(
    hops: Sequence[int], results: Mapping[str, Tensor], y_label: str, **axes: Any
) -> Picture:
    """For each name, the median of its rows (one per seed), in a band from lowest to highest."""
    lines = [
        Line(hops, rows.quantile(0.5, dim=0), name, band=rows.aminmax(dim=0))
        for name, rows in results.items()
    ]
    return figure(
        Chart(
            *lines,
            title="Median over the seeds, and their range",
            x_label="hops, and steps, at test time",
            y_label=y_label,
            x_ticks=hops,
            **axes,
        ),
        alt=f"The {y_label} against the number of hops, for each of: {'; '.join(results)}.",
    )
