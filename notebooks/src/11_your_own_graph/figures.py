"""Lesson 11's still pictures. Each is true of whichever graph was read."""

from collections import Counter
from collections.abc import Mapping
from statistics import fmean
from typing import Any

import numpy as np
import torch
from scipy.sparse.csgraph import connected_components
from torch import Tensor

from course_lessons.your_own_graph.link_methods import guessing
from course_lessons.your_own_graph.shortlists import length, share_found
from course_lib.data import LinkSplit
from course_lib.data.reader import LoadedGraph
from course_lib.theory.diagnosis import Diagnosis
from course_lib.training.comparison import Comparison
from course_lib.viz import Bars, Chart, GraphView, Line, Rule, Scale, figure, neighbourhood
from course_lib.viz.colors import COLORS
from course_lib.viz.figures import Picture
from course_lib.viz.graph_view import MAX_LEGEND_GROUPS
from course_lib.viz.graphs import MAX_NODES, Neighbourhood
from course_lib.viz.marks import shorten

MAX_NAMED = 15  # more names would collide, so they show only on hover
OVERVIEW_NODES = 80


def labelled_view(loaded: LoadedGraph, part: Neighbourhood, **style: Any) -> GraphView:
    """The part by label, with its first node ringed and names if there is room for them."""
    labels = part.graph.ndata.get("label", torch.full((len(part.ids),), -1))
    given: list[Any]
    if labels.is_floating_point():
        known = loaded.graph.ndata["label"].numpy()
        scale = Scale("label", float(np.nanmin(known)), float(np.nanmax(known)))
        given = [None if np.isnan(y) else f"{y:.4g}" for y in labels.tolist()]
        style |= {"values": labels, "scale": scale}
    else:
        given = [loaded.class_names[k] if k >= 0 else None for k in labels.tolist()]
        style |= _class_groups(given, loaded.class_names)
    return GraphView(
        part.graph,
        rings=[0],
        text="",
        notes=[shorten(name, 120) for name in part.names] if len(labels) <= MAX_NAMED else None,
        tooltips=[f"{n}\n{y or 'no label'}" for n, y in zip(part.names, given, strict=True)],
        **style,
    )


def _class_groups(given: list[str | None], classes: list[str]) -> dict[str, Any]:
    """With more classes than a legend holds, the most common ones here, and the rest together."""
    if len(classes) <= MAX_LEGEND_GROUPS:
        return {"groups": given, "palette": classes or None}
    common = [name for name, _ in Counter(filter(None, given)).most_common()]
    if len(common) <= MAX_LEGEND_GROUPS:
        return {"groups": given, "palette": common or None}
    colors = [color for color in COLORS if color != "grey"]
    rest = f"{len(common) - len(colors)} other classes"
    palette = dict(zip(common, colors, strict=False)) | {rest: "grey"}
    groups = [name if name is None or name in palette else rest for name in given]
    return {"groups": groups, "palette": palette}


def overview(loaded: LoadedGraph) -> Picture:
    """The nodes nearest to the largest component's hub, coloured by their labels."""
    count, component = connected_components(loaded.graph.adj_external(scipy_fmt="csr"), False)
    in_largest = component == np.bincount(component).argmax()
    hub = int(np.where(in_largest, loaded.graph.in_degrees().numpy(), -1).argmax())
    part = neighbourhood(loaded.graph, hub, OVERVIEW_NODES, OVERVIEW_NODES, loaded.names)
    title = (
        f"{len(part.ids):,} of {len(loaded.names):,} nodes, around {shorten(part.names[0], 200)}"
    )
    if "label" not in loaded.graph.ndata:
        lines = ["No labels were read."]
    elif loaded.class_names:
        lines = ["Colour and shape show the class. A pale circle has no label."]
    else:
        lines = ["Colour shows the label. A grey node has none."]
    lines += [f"All drawn nodes are in the largest of {count:,} components."] * (count > 1)
    return figure(
        labelled_view(loaded, part, title=title, edge_width=0.7),
        readout=lines,
        height=380,
        alt="The nodes nearest to the one with the most neighbours, coloured by label.",
    )


def around_the_cut(loaded: LoadedGraph, diagnosis: Diagnosis) -> Picture:
    """As many nodes as can be drawn around the narrowest cut, by side, with its links marked."""
    cut = diagnosis.bottleneck
    centre = cut.links[0, 0] if len(cut.links) else 0
    part = neighbourhood(loaded.graph, centre, 20, MAX_NODES, loaded.names)
    inside = np.isin(part.ids, cut.side)
    src, dst = (ids.numpy() for ids in part.graph.edges())
    crosses = inside[src] != inside[dst]
    return figure(
        GraphView(
            part.graph,
            title=f"{len(part.ids):,} of {len(loaded.names):,} nodes, around the cut",
            text="",
            groups=["cut off" if side else "the rest" for side in inside],
            palette=["cut off", "the rest"],
            edge_groups=["across the cut" if across else None for across in crosses],
            edge_palette={"across the cut": "red"},
            edge_width=np.where(crosses, 3, 0.6),
        ),
        height=380,
        alt="The two sides of the narrowest cut that was found, and the links between them.",
    )


def scoreboard(comparison: Comparison) -> Picture:
    """Each layer's validation score: the mean as a bar, from the worst seed to the best."""
    is_number, names = comparison.labels.is_floating_point(), list(comparison.validation)
    scores = np.array(list(comparison.validation.values())) * (1 if is_number else 100)
    low, high, runs = scores.min(axis=1), scores.max(axis=1), scores.shape[1]
    best = names.index(comparison.winner)
    overlaps = (low <= high[best]) & (high >= low[best])
    close = [name for k, name in enumerate(names) if overlaps[k] and k != best]
    if runs == 1:
        lines = ["One seed only: another may rank the layers differently."]
    else:
        lines = [f"Bars: the mean of {runs} seeds. Whiskers: the worst and the best seed."]
        lines += [f"Not clearly worse than the choice: {', '.join(close)}."] * bool(close)
    return figure(
        Chart(
            Bars(
                names,
                scores.mean(axis=1),
                band=(low, high),
                color=["orange" if name == comparison.winner else "sky" for name in names],
                text=[fmean(seeds) for seeds in scores],
            ),
            title=f"Validation chooses: {comparison.winner}",
            y_label="RMSE (lower is better)" if is_number else "balanced accuracy (%)",
            y_range=(0, 1.15 * high.max() or 1) if is_number else (0, 110),
        ),
        readout=lines,
        height=280,
        alt=f"The {comparison.statistic} of each layer, with its range over the seeds.",
    )


def links_found(split: LinkSplit, shares: Mapping[str, float], chosen: str) -> Picture:
    """Each method's share of the validation links, beside that of lists drawn at random."""
    percent = {"Guessing": share_found(guessing, split, split.val), **shares}
    heights = [100 * share for share in percent.values()]
    colors = {"Guessing": "grey", chosen: "orange"}
    return figure(
        Chart(
            Bars(
                list(percent),
                heights,
                color=[colors.get(name, "sky") for name in percent],
                text=[f"{height:.1f}%" for height in heights],
            ),
            title=f"Validation chooses: {chosen}",
            y_label=f"% found in lists of {length(split)}",
            y_range=(0, 1.2 * max(heights)),
        ),
        height=200,
        alt="The share of the hidden validation links that each method puts on its lists.",
    )


def share_needed(percent: Mapping[str, float]) -> Picture:
    shares = list(percent.values())
    bars = Bars(list(percent), shares, text=[f"{share:.0f}%" for share in shares])
    return figure(
        Chart(bars, x_label="fan-out", y_label="% of Pubmed"),
        height=240,
        alt="The share of Pubmed that a batch needs rises steeply with the fan-out.",
    )


def by_degree(degree: Tensor, ratios: Mapping[str, Tensor], fanout: int) -> Picture:
    degrees = range(1, 36)
    lines = [Line(degrees, [r[degree == d].mean() for d in degrees], n) for n, r in ratios.items()]
    return figure(
        Chart(
            *lines,
            Rule(x=fanout, label="fan-out"),
            x_label="number of senders",
            y_label="sampled ÷ true output (mean)",
            y_range=(0, 1.25),
        ),
        alt="Past the fan-out, the plain sample falls with the degree. With repeats it stays 1.",
    )
