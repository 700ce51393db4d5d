"""Merge repeated links and build the DGL graph."""

import dgl
import numpy as np
import pandas as pd

from course_lib.data.convert import from_pairs
from course_lib.data.wording import counted


def build_graph(
    pairs: np.ndarray, weights: np.ndarray | None, num_nodes: int, directed: bool, notes: list[str]
) -> dgl.DGLGraph:
    """A graph without parallel edges, its links in order of first appearance."""
    summed = "" if weights is None else ", adding their weights"
    link, merged = _distinct(pairs, num_nodes)
    total: np.ndarray | None = None if weights is None else np.bincount(link, weights)
    if repeats := len(pairs) - len(merged):
        notes.append(f"Merged {counted(repeats, 'duplicate link')}{summed}.")
    loops = merged[:, 0] == merged[:, 1]
    if not directed:
        link, merged = _distinct(np.sort(merged, axis=1), num_nodes)
        both_ways = len(link) - len(merged)
        mirrored = 2 * both_ways == (~loops).sum()
        if total is not None:
            one_way, total = total, np.bincount(link, total)
            mean = total / np.bincount(link)
            if mirrored and np.allclose(one_way, mean[link], atol=0):
                total, summed = mean, ""  # an undirected graph, written out in both directions
        if both_ways:
            notes.append(f"Merged {counted(both_ways, 'link')} listed in both directions{summed}.")
        if one_way_links := len(merged) - both_ways - loops.sum():
            notes.append(f"Made {counted(one_way_links, 'link')} two-way.")
    if loops.any():
        notes.append(f"Kept {counted(loops.sum(), 'loop')}, each as one edge.")
    return from_pairs(merged, num_nodes, directed=directed, weights=total)


def _distinct(pairs: np.ndarray, num_nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's position among the distinct pairs, and those pairs."""
    position, keys = pd.factorize(pairs[:, 0] * num_nodes + pairs[:, 1])
    return position, np.column_stack(np.divmod(keys, num_nodes))
