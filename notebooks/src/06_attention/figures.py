"""Lesson 6's still pictures."""

from collections.abc import Mapping, Sequence
from typing import Any

import dgl
import numpy as np
import torch
from torch import Tensor, nn

from course_lessons.attention.tasks import COLOURS
from course_lessons.attention.views import WEIGHT, attention_view
from course_lib.data.intake import AnyGraph, take_features
from course_lib.data.layer_intake import take_layer, trace_layer
from course_lib.layers import Trace
from course_lib.viz import Bars, Chart, GraphView, Heatmap, circle_layout, figure, layout
from course_lib.viz.figures import Picture
from course_lib.viz.graphs import drawable


def translation() -> Picture:
    english, french = ["the", "black", "cat", "sleeps"], ["le", "chat", "noir", "dort"]
    invented = torch.tensor([[60, 5, 30, 5], [5, 5, 85, 5], [5, 80, 10, 5], [5, 5, 10, 80]]) / 100
    read, written = torch.cartesian_prod(torch.arange(4), torch.arange(4)).T
    weights = invented[written, read]
    return figure(
        GraphView(
            dgl.graph((read, written + 4)),
            title="An illustration, with invented weights",
            positions=[(column, row) for row in (1.5, 0) for column in range(4)],
            text=english + french,
            sizes=1.7,
            edge_width=0.5 + 7 * weights,
            edge_faded=weights < 0.2,
        ),
        Heatmap(
            invented,
            scale=WEIGHT,
            rows=french,
            columns=english,
            numbers=".2f",
            x_label="English word that is read",
            y_label="French word",
        ),
        height=280,
        alt="An illustration: each French word reads mostly the English word that it translates.",
    )


def heads(words: Sequence[str], weights: Mapping[str, Tensor]) -> Picture:
    panels = [
        Heatmap(
            matrix,
            title=f"Head {k}: {name}",
            scale=WEIGHT,
            rows=words,
            columns=words,
            numbers=".2f",
            x_label="sender j",
            y_label="receiver i",
            legend=False,
        )
        for k, (name, matrix) in enumerate(weights.items(), 1)
    ]
    return figure(*panels, height=270, alt="The weights of heads that we set, on one sentence.")


def weights_into_first(step: Trace, graph: dgl.DGLGraph, names: Sequence[str]) -> Picture:
    ages = [f"age {age:g}".replace("-", "−") for age in step.inputs[:, 0].tolist()]
    view = attention_view(step, 0, positions=layout(graph), names=names, notes=ages)
    return figure(view, height=280, alt=f"{names[0]} gives the most weight to the oldest friend.")


def _star_looks(x: Tensor) -> dict[str, Any]:
    return {
        "positions": np.vstack([[0, 0], circle_layout(len(x) - 1)]),
        "groups": [None, *(COLOURS[k] for k in x[1:, :-1].argmax(dim=1))],
        "palette": COLOURS,
        "text": ["?", *("!" if flag else "" for flag in x[1:, -1])],
        "legend": False,
    }


def the_task(star: dgl.DGLGraph) -> Picture:
    view = GraphView(star, title="? is the hub, ! is the flag", **_star_looks(star.ndata["feat"]))
    return figure(view, height=260, alt="Twelve coloured nodes send to a hub. One has a flag.")


def star_view(model: nn.Module, star: AnyGraph) -> GraphView:
    """Where the hub of one of `flagged_stars` looks."""
    star = drawable(star)
    x = take_features(star)
    step = trace_layer(take_layer(model), star, x)
    return attention_view(
        step, 0, askers=1, title="GAT's weights (! is the flag)", **_star_looks(x)
    )


def finders(
    guess: float, found: Mapping[str, float], gat: nn.Module, star: dgl.DGLGraph
) -> Picture:
    heights = [guess, *found.values()]
    colours = ["grey"] + len(found) * ["blue"]
    bars = Bars(["guess", *found], heights, text=[f"{a:.0%}" for a in heights], color=colours)
    return figure(
        Chart(bars, y_label="accuracy on new stars", y_range=(0, 1)),
        star_view(gat, star),
        widths=(2, 1),
        height=320,
        alt="The accuracy of each network, beside GAT's weights on one star.",
    )


def equal_outputs(graph: dgl.DGLGraph, groups: Mapping[str, Tensor]) -> Picture:
    views = [
        GraphView(
            graph,
            groups=group,
            text=graph.in_degrees(),
            title=f"{name}: equal colours mean equal outputs (numbers: degrees)",
            legend=False,
        )
        for name, group in groups.items()
    ]
    return figure(*views, height=230, alt="The nodes, coloured by their outputs under each layer.")


def entropy_chart(entropies: Mapping[str, Tensor]) -> Chart:
    """A histogram for each named result of `normalised_entropy`. NaN is left out."""
    bars = []
    for name, entropy in entropies.items():
        counts = entropy[~entropy.isnan()].clamp(0, 1).histc(bins=10, min=0, max=1)
        bars.append(Bars(np.arange(0.05, 1, 0.1), counts / counts.sum().clamp(min=1), name))
    return Chart(
        *bars,
        x_label="entropy, in bins of 0.1 (0: one neighbour, 1: uniform)",
        y_label="share of nodes and heads",
        x_range=(0, 1),
        x_ticks=[k / 10 for k in range(11)],
        y_range=(0, 1),
    )


def entropies(named: Mapping[str, Tensor]) -> Picture:
    return figure(entropy_chart(named), height=270, alt="Histograms of the attention's entropy.")


def across_steps(weights: Tensor) -> Picture:
    steps = range(len(weights))
    heatmap = Heatmap(
        weights,
        title="Outlined: the step at which the colour arrives",
        scale=WEIGHT,
        rows=steps,
        columns=steps,
        numbers=".2f",
        highlight=[(i, i) for i in steps],
        x_label="step",
        y_label="node",
    )
    return figure(heatmap, height=300, alt="The weight that each node gives to each step.")
