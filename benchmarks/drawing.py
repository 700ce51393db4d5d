"""Time course_lib.viz at the size that lessons use, and at ten times that."""

from functools import partial

import dgl
import networkx as nx
import numpy as np
from timing import print_table, take_turns

from course_lib import viz
from course_lib.viz.layouts import stress_layout

RANDOM = np.random.default_rng(0)


def tangle(nodes):
    return nx.barabasi_albert_graph(nodes, 3, seed=1)


def graph_view(nodes):
    graph = dgl.from_networkx(tangle(nodes)).add_self_loop()
    positions, values = RANDOM.random((nodes, 2)), RANDOM.random(nodes)
    return partial(viz.GraphView, graph, positions=positions, values=values)


def heatmap(cells):
    return partial(viz.Heatmap, RANDOM.random((round(cells**0.5),) * 2))


def chart(kind, count):
    y = RANDOM.random(count)
    return lambda: viz.Chart(kind(range(count), y, "y", error=0.1))


def frame(panel):
    return lambda size: partial(lambda make: viz.Scene(make(), alt="x").render(), panel(size))


def picture(panel):
    return lambda size: partial(lambda make: viz.figure(make(), alt="x"), panel(size))


def fresh_layout(graph):
    return lambda: (stress_layout.cache_clear(), viz.layout(graph))


def neighbourhood(nodes):
    return partial(viz.neighbourhood, dgl.from_networkx(tangle(nodes)), 0)


def explorer(frames):
    view, slider = graph_view(30), viz.Slider("Size", np.linspace(1, 2, frames))

    def draw(size):
        return viz.Scene(view(sizes=size), alt="x")

    return lambda: viz.Explorer("Title", "Try.", {"size": slider}, draw).to_html()


# What is timed, its usual size, that size's unit, and a function from a size to the work.
CASES = [
    ("`GraphView`, a frame", 30, "nodes", frame(graph_view)),
    ("`GraphView`, a PNG", 30, "nodes", picture(graph_view)),
    ("`layout`, which weighs every pair", 30, "nodes", lambda n: fresh_layout(tangle(n))),
    ("`layout`, no edges", 30, "nodes", lambda n: fresh_layout(nx.empty_graph(n))),
    ("`tree_layout`", 30, "nodes", lambda n: partial(viz.tree_layout, tangle(n))),
    ("`neighbourhood`", 3000, "nodes", neighbourhood),
    ("`Heatmap`, a frame", 1000, "cells", frame(heatmap)),
    ("`Heatmap`, a PNG", 1000, "cells", picture(heatmap)),
    ("`Line`, a frame", 200, "points", frame(partial(chart, viz.Line))),
    ("`Bars`, a frame", 30, "bars", frame(partial(chart, viz.Bars))),
    ("`Points`, a frame", 1000, "points", frame(partial(chart, viz.Points))),
    ("`Points`, a PNG", 1000, "points", picture(partial(chart, viz.Points))),
    ("`Explorer` and `to_html`", 100, "frames", explorer),
]


def rows():
    for name, size, unit, prepare in CASES:
        usual, large = take_turns({"usual": prepare(size), "large": prepare(10 * size)}, 3).values()
        times = [f"{1000 * seconds:.1f}" for seconds in (usual, large)]
        yield [name, f"{size:,} {unit}", *times, f"{large / usual:.1f}"]


if __name__ == "__main__":
    print_table(["Work", "Usual size", "ms", "At ten times (ms)", "Growth"], rows())
