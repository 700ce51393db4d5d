"""What lessons.py runs in a lesson's kernel: a walk over an explorer's controls, and the same
pictures made the usual way, by `interact` and matplotlib.

The drawing is plain: no legends, colour bars, arrows, messages or error bars.
"""

import random

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from ipywidgets import interact

from course_lib.viz import Bars, Chart, EdgeEditor, GraphView, Line


class Walk:
    """Random moves of each control in turn, and of the presets, with the state after each."""

    def __init__(self, explorer, length):
        self.explorer, self.moves, self.states = explorer, [], [explorer.start]
        self.random = random.Random(0)
        controls = explorer.controls.items()
        self.listed = [name for name, c in controls if not isinstance(c, EdgeEditor)]
        names = [name for name, c in controls if isinstance(c, EdgeEditor) or len(c.values) > 1]
        presets = list(explorer.presets.values())
        for step in range(length):
            state = self.states[-1]
            if step % 10 == 9 and (others := [p for p in presets if p != state]):
                state = self.random.choice(others)
                move = {"kind": "preset", "value": presets.index(state)}
            else:
                name = names[step % len(names)]
                move, value = self._move(name, state[name])
                state = state | {name: value}
            self.moves.append(move)
            self.states.append(state)

    def _move(self, name, now):
        control = self.explorer.controls[name]
        if name in self.listed:
            value = self.random.choice([k for k in range(len(control.values)) if k != now])
            place = self.listed.index(name)
            return {"kind": control.spec["kind"], "place": place, "value": value}, value
        pair = sorted(self.random.sample(range(control.decode(now).num_nodes()), 2))
        edges = [edge for edge in now["edges"] if edge != pair]
        edges += [pair] * (pair not in now["edges"])
        move = {"kind": "edges", "place": control.spec["panels"][0], "value": pair}
        return move, now | {"edges": edges}

    def with_interact(self):
        """A menu of the walk's steps. What an explorer computes in advance, this does too."""
        explorer = self.explorer

        def scene(step):
            return explorer.draw(**explorer.decode(self.states[step]))

        steps = range(len(self.states))
        lookup = scene if explorer.live else [scene(step) for step in steps].__getitem__
        interact(lambda step: draw(lookup(step)), step=list(steps))


def draw(scene):
    count = len(scene.panels)
    _, axes = plt.subplots(1, count, figsize=(9.6 if count > 1 else 6.8, 3.2), squeeze=False)
    for panel, ax in zip(scene.panels, axes[0], strict=True):
        ax.set_title(panel.title)
        if isinstance(panel, GraphView):
            draw_graph(panel, ax)
        elif isinstance(panel, Chart):
            draw_chart(panel, ax)
        else:
            draw_matrix(panel, ax)
    plt.show()
    print(scene.text)


def draw_graph(view, ax):
    graph = nx.empty_graph(view._shape.num_nodes)
    graph.add_edges_from(view._shape.edges)
    shades = view.groups if view.values is None else view.values
    colors = "C0" if shades is None else np.unique(list(map(str, shades)), return_inverse=True)[1]
    nx.draw_networkx(graph, view._points, ax=ax, node_color=colors, with_labels=len(graph) <= 40)


def draw_chart(chart, ax):
    for series in chart.series:
        plot = ax.bar if isinstance(series, Bars) else ax.scatter
        (ax.plot if isinstance(series, Line) else plot)(series.x, series.y)
    ax.set(xlabel=chart._x.label, ylabel=chart._y.label, yscale="log" if chart._y.log else "linear")


def draw_matrix(heatmap, ax):
    ax.imshow(heatmap.matrix)
    if heatmap.numbers and max(heatmap.matrix.shape) <= 10:
        for (row, column), value in np.ndenumerate(heatmap.matrix):
            ax.text(column, row, f"{value:.2g}", ha="center", va="center")
