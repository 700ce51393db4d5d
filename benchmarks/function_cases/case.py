"""One function to time, and the generated inputs that the subjects share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import dgl
import networkx as nx
import numpy as np
import pandas as pd
import torch

from course_lib.data.convert import undirected

NODES = 3000  # about as many as Cora has
WIDTH = 16


@dataclass(frozen=True)
class Case:
    function: Callable
    arguments: Callable[[int], tuple]  # for a size; making them is not timed
    usual: int = NODES
    unit: str = "nodes"
    power: float = 1  # the job needs time in proportion to this power of the size
    limit: int | None = None  # the largest size that the function takes
    note: str = ""

    @property
    def name(self) -> str:
        return f"`{self.function.__name__}` {self.note}".strip()

    def call(self, size: int) -> Callable[[], object]:
        return partial(self.function, *self.arguments(size))


def make_links(shape: str, links: int, nodes: int) -> np.ndarray:
    """Rows of two node ids, in random order. A grid has as many nodes as its links need."""
    random = np.random.default_rng(0)
    if shape == "grid":
        side = math.isqrt(links // 2) + 1
        ids = np.arange(side * side).reshape(side, side)
        pairs = np.hstack([[rows[:-1].ravel(), rows[1:].ravel()] for rows in (ids, ids.T)])
        return random.permutation(pairs.T)
    odds = np.arange(1, nodes + 1) ** (-0.8 if shape == "heavy-tailed" else 0.0)
    return random.choice(nodes, size=(2, links), p=odds / odds.sum()).T


def tables(shape: str, links: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Weighted links between named nodes, ten for each node, and a node table of labels."""
    random, pairs = np.random.default_rng(1), make_links(shape, links, links // 10)
    names = np.array([f"n{node}" for node in range(pairs.max() + 1)], dtype=object)
    source, target = names[pairs.T]
    weight = random.integers(1, 10**6, len(pairs)) / 10**4
    return (
        pd.DataFrame({"source": source, "target": target, "weight": weight}),
        pd.DataFrame({"id": names, "label": random.choice(["red", "green", "blue"], len(names))}),
    )


def write_table(frame, path):
    """In the format that the path's suffix names."""
    if path.suffix == ".csv":
        frame.to_csv(path, index=False)
    elif path.suffix == ".txt":  # as a German spreadsheet saves it
        frame.to_csv(path, index=False, sep=";", decimal=",")
    elif path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
    else:
        write = nx.write_gml if path.suffix == ".gml" else nx.write_graphml
        write(nx.from_pandas_edgelist(frame, edge_attr="weight"), path)
    return path


@cache
def graph(nodes: int) -> dgl.DGLGraph:
    """A random tree, to connect it, and twice as many heavy-tailed links. Five random classes."""
    random, later = np.random.default_rng(0), np.arange(1, nodes)
    tree = np.column_stack([later, random.integers(later)])
    links = np.vstack([tree, make_links("heavy-tailed", 2 * nodes, nodes)])
    made = undirected(random.permutation(nodes)[links], nodes)
    made.ndata["feat"] = torch.from_numpy(random.random((nodes, WIDTH), dtype=np.float32))
    made.ndata["label"] = torch.from_numpy(random.integers(5, size=nodes))
    return made


def on_graph(*rest: object) -> Callable[[int], tuple]:
    return lambda nodes: (graph(nodes), *rest)


def on_features(*rest: object) -> Callable[[int], tuple]:
    return lambda nodes: (graph(nodes), graph(nodes).ndata["feat"], *rest)


def on_model(model: Callable, *rest: object) -> Callable[[int], tuple]:
    return lambda nodes: (model, *on_features(*rest)(nodes))
