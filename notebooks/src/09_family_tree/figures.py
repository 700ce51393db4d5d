"""The still pictures of lesson 9. The lesson computes their numbers."""

from collections.abc import Mapping
from typing import Any

import dgl
import torch
from matplotlib.figure import Figure
from torch import Tensor

from course_lessons.family_tree.expressions import SYMBOLS, expression_tree
from course_lib.viz import (
    COLORS,
    Bars,
    Chart,
    GraphView,
    Line,
    Rule,
    figure,
    house_style,
    show,
    tree_layout,
)
from course_lib.viz.figures import Picture
from course_lib.viz.molecules import molecule_view

MAIN, DEEPER, EARLIER = "Main path", "Going deeper", "Earlier lessons"
YEARS = {
    2005: {"Gori's GNN": MAIN},
    2009: {"Scarselli's\nGNN": MAIN},
    2014: {"Spectral\nnetwork": EARLIER},
    2015: {"Tree-LSTM": MAIN},
    2016: {"structure2vec": DEEPER, "GGNN": EARLIER, "ChebNet": EARLIER},
    2017: {
        "Gilmer's\nMPNN": MAIN,
        "Relation\nnetwork": DEEPER,
        "GraphSAGE": DEEPER,
        "GCN": EARLIER,
    },
    2018: {"Graph\nnetwork": MAIN, "GAT": EARLIER},
    2019: {"GIN": EARLIER},
}


def timeline() -> Picture:
    box = {"boxstyle": "round,pad=0.35", "edgecolor": COLORS["blue"]}
    styles: dict[str, dict[str, Any]] = {
        MAIN: {"bbox": box | {"facecolor": COLORS["blue"]}, "color": "white"},
        DEEPER: {"bbox": box | {"facecolor": "none"}},
        EARLIER: {},
    }
    with house_style():
        fig = Figure(figsize=(9.6, 3), layout="constrained")
        ax = fig.subplots()
        for column, models in enumerate(YEARS.values()):
            for row, (name, place) in enumerate(models.items()):
                ax.text(column, row + 0.55, name, ha="center", va="center", **styles[place])
        ax.set_xticks(range(len(YEARS)), map(str, YEARS))
        ax.set(xlim=(-0.5, len(YEARS) - 0.5), ylim=(0, 4.1), yticks=[])
        ax.set_title("Filled: the main path. Outlined: Going deeper. Plain: earlier lessons.")
        ax.spines[["left", "right", "top"]].set_visible(False)
        ax.grid(False)
        return show(fig, " ".join(f"{year}: {', '.join(YEARS[year])}." for year in YEARS))


def leaders(club: dgl.DGLGraph) -> Picture:
    groups = [f"x = {x:+.0f}" if x else "x = 0" for x in club.ndata["feat"][:, 0]]
    palette = {"x = 0": "blank", "x = +1": "orange", "x = -1": "blue"}
    sizes = 0.7 + 0.4 * club.ndata["feat"][:, 0].abs()
    return figure(
        GraphView(club, groups=groups, palette=palette, text="", sizes=sizes),
        height=240,
        alt="The karate club. One leader has the feature +1, the other −1, and all others 0.",
    )


def marked_tree(tree: dgl.DGLGraph) -> Picture:
    return figure(
        GraphView(
            tree,
            groups=[("A is nearer", "B is nearer")[label] for label in tree.ndata["label"]],
            text=[("A", "B", "")[kind] for kind in tree.ndata["feat"].argmax(dim=1)],
            sizes=0.8 + 0.4 * (tree.ndata["distance"] == 0),
            stretch=True,
        ),
        height=290,
        alt="A tree with two marked nodes, A and B. Each node is coloured by the nearer mark.",
    )


def by_distance(accuracy: Mapping[float, Tensor], change: Mapping[float, Tensor]) -> Picture:
    """For each μ, one value per distance, from distance 1 on."""

    def lines(values: Mapping[float, Tensor]) -> list[Line]:
        return [Line(range(1, len(row) + 1), row, f"μ = {mu}") for mu, row in values.items()]

    visible = {mu: row.where(row > 1e-4, torch.nan) for mu, row in change.items() if mu > 0}
    hops = "hops to the nearer mark"
    return figure(
        Chart(
            *lines(accuracy),
            Rule(y=0.5, label="chance"),
            title="Accuracy on new trees",
            x_label=hops,
            y_range=(0.3, 1.05),
        ),
        Chart(
            *lines(visible),
            title="Largest change of state if A and B swap",
            x_label=hops,
            log_y=True,
        ),
        height=280,
        readout="Changes below 0.0001 are not drawn.",
        alt="Accuracy and the effect of the marks both fall with distance.",
    )


def expression(text: str) -> Picture:
    tree = expression_tree(text)
    return figure(
        GraphView(
            tree,
            title=text,
            positions=tree_layout(tree),
            stretch=True,
            text=[SYMBOLS[k] for k in tree.ndata["feat"].argmax(dim=1)],
            groups=[f"value {label}" for label in tree.ndata["label"].tolist()],
            palette={"value 0": "blank", "value 1": "orange"},
        ),
        height=300,
        alt=f"The tree of {text}. Each operand sends to its operator.",
    )


def molecules(chains: Mapping[str, dgl.DGLGraph]) -> Picture:
    return figure(
        *(molecule_view(chain, name) for name, chain in chains.items()),
        widths=(1, 1, 1, 1),
        height=170,
        alt="Four chains of four carbons: no double bond, one in the middle, one at either end.",
    )


def changed_nodes(graph: dgl.DGLGraph, changes: Mapping[str, Tensor]) -> Picture:
    return figure(
        *(
            GraphView(
                graph,
                groups=["changed" if c > 1e-12 else "unchanged" for c in change],
                palette={"changed": "orange", "unchanged": "blank"},
                rings=[0],
                title=name,
            )
            for name, change in changes.items()
        ),
        height=280,
        alt="The change at node 0 reaches the other triangle only after two graph network rounds.",
    )


def echo_counts(tree: dgl.DGLGraph, heard: Mapping[str, Tensor]) -> Picture:
    style: dict[str, Any] = {"positions": tree_layout(tree), "stretch": True, "sizes": 1.4}
    return figure(
        *(GraphView(tree, text=n, title=name, rings=[0], **style) for name, n in heard.items()),
        height=260,
        alt="Under mean field the root counts 11. Under belief propagation every node counts 1.",
    )


def close_pairs(graph: dgl.DGLGraph, sets: Mapping[str, tuple[Tensor, Tensor]]) -> Picture:
    """Each set is its points, and which edges carry a message above 0."""
    # One scale for all sets and both directions, so that distances can be compared.
    reach = max(float(points.abs().max()) for points, _ in sets.values())
    return figure(
        *(
            GraphView(
                graph,
                positions=points,
                text="",
                x_range=(-reach, reach),
                y_range=(-reach, reach),
                sizes=0.4,
                title=title,
                edge_width=1 + 5 * sent,
            )
            for title, (points, sent) in sets.items()
        ),
        height=340,
        readout="Thick lines carry a message above 0. Every other pair sends exactly 0.",
        alt="Two sets of six points, all linked. Only links between close points carry a message.",
    )


def output_counts(counts: Mapping[str, Mapping[str, int]]) -> Picture:
    return figure(
        *(
            Chart(
                Bars(list(n), list(n.values()), text=list(n.values())),
                title=title,
                y_label="different outputs",
                y_range=(0, 28),
            )
            for title, n in counts.items()
        ),
        height=240,
        alt="Only the LSTM depends on the order. Repeats change the GCN's output but not pool's.",
    )
