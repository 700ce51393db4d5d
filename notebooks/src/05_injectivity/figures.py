"""The still pictures of lesson 5."""

from collections.abc import Mapping, Sequence

import dgl
import numpy as np
import torch
from torch import Tensor

from course_lessons.injectivity.multisets import COLOURS, Multiset, stars
from course_lib.data import MUTAG_CLASSES, adjacency
from course_lib.theory import wl_colours
from course_lib.viz import (
    Bars,
    Chart,
    GraphView,
    Heatmap,
    Line,
    Points,
    Rule,
    Scale,
    circle_layout,
    figure,
)
from course_lib.viz.figures import Picture
from course_lib.viz.molecules import molecule_view


def star_view(
    name: str, multiset: Multiset, keys: Sequence[str] = COLOURS, title: str = ""
) -> GraphView:
    """A node and its coloured neighbours. `keys` are the colours' names in the legend."""
    leaves = np.roll(circle_layout(len(multiset)), 1, axis=1) * [-1.9, 1]
    return GraphView(
        stars([multiset]),
        title=title,
        positions=np.vstack([[0, 0], leaves]),
        x_range=(-1.9, 1.9),
        y_range=(-1, 1),
        text=[name, *(COLOURS[colour][0].upper() for colour in multiset)],
        groups=[None, *(keys[colour] for colour in multiset)],
        palette=dict(zip(keys, COLOURS, strict=True)),
        legend=not title,
    )


def three_neighbourhoods() -> Picture:
    received = {"A": [0, 1, 1], "B": [1, 0, 1], "C": [0, 1]}
    return figure(
        *(
            star_view(name, colours, title=f"{name}: {{{', '.join(COLOURS[c] for c in colours)}}}")
            for name, colours in received.items()
        ),
        readout="A and B receive the same multiset. C receives another one, with the same colours.",
        height=220,
        alt="Nodes A and B each have one red and two green neighbours. C has one of each.",
    )


def counts_by_code(distinct: Mapping[str, Mapping[str, int]]) -> Picture:
    bars = [
        Bars(list(counts), list(counts.values()), name, text=list(counts.values()))
        for name, counts in distinct.items()
    ]
    return figure(
        Chart(*bars, x_label="code", y_label="different aggregates, of 83"),
        alt="The sum keeps all 83 multisets apart with a one-hot code, and with no other.",
    )


def batch_of(**graphs: dgl.DGLGraph) -> Picture:
    batch = dgl.batch(list(graphs.values()))
    owner = torch.repeat_interleave(batch.batch_num_nodes())
    places = [
        graph.ndata["pos"] - graph.ndata["pos"].mean(dim=0) + torch.tensor([2.2 * k, 0])
        for k, graph in enumerate(graphs.values())
    ]
    names, nodes, scale = list(graphs), range(len(owner)), Scale(low=0, high=1.5)
    return figure(
        GraphView(
            batch,
            positions=torch.cat(places),
            groups=[names[k] for k in owner],
            title="The batch is one graph",
        ),
        Heatmap(
            adjacency(batch),
            title="Its adjacency matrix has blocks",
            rows=nodes,
            columns=nodes,
            scale=scale,
            legend=False,
        ),
        Heatmap(
            torch.eye(len(graphs))[owner].T,
            title="The nodes that each readout takes",
            rows=names,
            columns=nodes,
            x_label="node",
            scale=scale,
            legend=False,
        ),
        height=280,
        alt="Two graphs as one, its adjacency matrix with two blocks, and the nodes of each graph.",
    )


def final_colours(**pair: dgl.DGLGraph) -> Picture:
    batch = dgl.batch(list(pair.values()))
    sides = wl_colours(batch).split(batch.batch_num_nodes().tolist())
    return figure(
        *(
            GraphView(graph, groups=colours, text=colours, title=name, legend=False)
            for (name, graph), colours in zip(pair.items(), sides, strict=True)
        ),
        readout=[
            ("final 1-WL colour", *sides[0].unique().tolist()),
            *(
                (f"nodes in {name.lower()}", *colours.bincount().tolist())
                for name, colours in zip(pair, sides, strict=True)
            ),
        ],
        height=240,
        alt="Two hexagons that share a link, and two linked pentagons, with equal colour counts.",
    )


def counts_by_network(counts: Mapping[str, int]) -> Picture:
    values, colours = list(counts.values()), ["grey"] + ["blue"] * (len(counts) - 1)
    return figure(
        Chart(
            Bars(list(counts), values, text=values, color=colours),
            y_label="different embeddings, of 1,044",
        ),
        height=270,
        alt=", ".join(f"{name} has {count}" for name, count in counts.items()) + ".",
    )


def labelled_molecules(molecules: Sequence[dgl.DGLGraph], labels: Tensor) -> Picture:
    titles = (MUTAG_CLASSES[label] for label in labels)
    return figure(
        *map(molecule_view, molecules, titles),
        readout="Hydrogen atoms are left out. Single, double and dashed lines are types of bond.",
        height=260,
        alt="Two molecules with the same links, but with other atoms and other labels.",
    )


def comparison(
    by_fold: Mapping[str, np.ndarray], leads: Mapping[str, tuple[float, float]]
) -> Picture:
    means = [100 * accuracies.mean() for accuracies in by_fold.values()]
    lead, margin = 100 * np.array(list(leads.values())).T
    return figure(
        Chart(
            Bars(list(by_fold), means, text=[f"{mean:.1f}%" for mean in means]),
            title="Mean test accuracy",
            y_label="%",
            y_range=(0, 100),
        ),
        Chart(
            Points(list(leads), lead, error=margin),
            Rule(y=0),
            title="GIN's lead over each, with a 95% interval",
            y_label="percentage points",
        ),
        alt="Four accuracies. Only the interval for the lead over the mean is above zero.",
    )


def best_epoch(curve: Tensor, by_others: float, published: float) -> Picture:
    return figure(
        Chart(
            Line(range(1, len(curve) + 1), 100 * curve, "mean of ten folds"),
            Points([int(curve.argmax()) + 1], [100 * curve.max()], f"highest: {curve.max():.1%}"),
            Line(
                [1, len(curve)],
                [100 * by_others] * 2,
                f"epoch chosen by the other folds: {by_others:.1%}",
                dashed=True,
                markers=False,
            ),
            Line(
                [1, len(curve)],
                [100 * published] * 2,
                f"published: {published:.1%}",
                dashed=True,
                markers=False,
            ),
            x_label="epoch",
            y_label="accuracy on the tenth fold, %",
            y_range=(60, 95),
        ),
        alt="A noisy curve, whose peak is above the score at an epoch chosen by other folds.",
    )
