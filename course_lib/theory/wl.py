"""Colour refinement, the one-dimensional Weisfeiler–Leman test (1-WL).

In each round, two nodes go on sharing a colour only if they also receive the same multiset of
colours. As in message passing, a node hears its senders only, once per edge, loops included.
Multisets are compared in full, so no hash collision can merge two colours.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import dgl
import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from course_lib.layers.guards import checked_edges


def wl_equivalent(g1: dgl.DGLGraph, g2: dgl.DGLGraph) -> bool:
    """Whether 1-WL fails to tell two graphs apart. It reads the edges, and no node or edge data."""
    first, second = wl_classes([g1, g2]).tolist()
    return bool(first == second)


def wl_rounds(graph: dgl.DGLGraph, colours: ArrayLike | None = None) -> Iterator[Tensor]:
    """Each node's colour in round 0, 1, 2, ..., up to the last round that splits a colour.

    `colours` gives each node a starting value or row; without it, all start alike. When a colour
    splits, one part keeps its number. To compare graphs, pass their `dgl.batch`.
    """
    return (torch.tensor(current) for current in _refinement([graph], colours))


def wl_colours(
    graph: dgl.DGLGraph, rounds: int | None = None, colours: ArrayLike | None = None
) -> Tensor:
    """Each node's colour, numbered from 0, after `rounds` rounds or once no colour splits."""
    return torch.from_numpy(_after(rounds, _refinement([graph], colours)))


def wl_classes(
    graphs: Sequence[dgl.DGLGraph], rounds: int | None = None, colours: ArrayLike | None = None
) -> Tensor:
    """A number per graph, from 0, equal where two graphs have as many nodes of each colour.

    `colours` covers the nodes of all the graphs, in order.
    """
    final = _after(rounds, _refinement(graphs, colours))
    sizes = np.array([graph.num_nodes() for graph in graphs], dtype=np.int64)
    owner = np.repeat(np.arange(len(graphs)), sizes)
    return torch.from_numpy(_number_runs(_sorted_within(owner, final), sizes))


def _after(rounds: int | None, refinement: Iterator[np.ndarray]) -> np.ndarray:
    if rounds is not None and rounds < 0:
        raise ValueError(f"rounds must be at least 0, not {rounds}")
    return deque(islice(refinement, None if rounds is None else rounds + 1), maxlen=1)[0]


def _refinement(graphs: Sequence[dgl.DGLGraph], start: ArrayLike | None) -> Iterator[np.ndarray]:
    """The colours of the graphs' disjoint union, round by round, in one array that changes.

    Only nodes with a new colour send: what the others would say follows from the last round. So
    a long path, with two such nodes in each of its N/2 rounds, takes linear time.
    """
    src, dst, num_nodes = _union(graphs)
    receivers = _sorted_within(src, dst)
    out_degree = np.bincount(src, minlength=num_nodes)
    first_edge = out_degree.cumsum() - out_degree
    colours = _starting_colours(start, num_nodes)
    sizes = np.bincount(colours, minlength=num_nodes)
    num_colours = np.count_nonzero(sizes)
    senders = np.arange(num_nodes)
    del src, dst
    while True:
        yield colours
        counts = out_degree[senders]
        edges = np.repeat(first_edge[senders] - counts.cumsum() + counts, counts)
        edges += np.arange(len(edges))
        nodes, part = _parts(colours, receivers[edges], np.repeat(colours[senders], counts))
        part_sizes = np.bincount(part)
        old = np.empty_like(part_sizes)
        old[part] = colours[nodes]
        leaves = _leaving(old, part_sizes, sizes)
        if not leaves.any():
            return
        new = num_colours + leaves.cumsum() - 1
        senders = nodes[leaves[part]]
        colours[senders] = new[part[leaves[part]]]
        np.subtract.at(sizes, old[leaves], part_sizes[leaves])
        sizes[new[leaves]] = part_sizes[leaves]
        num_colours = new[-1] + 1


def _parts(
    colours: np.ndarray, receivers: np.ndarray, heard: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The nodes that hear anything, and a number for each one's (colour, multiset heard)."""
    nodes, counts = np.unique(receivers, return_counts=True)
    # A node's run is its own colour, then what it hears in rising order.
    runs = np.insert(_sorted_within(receivers, heard), counts.cumsum() - counts, colours[nodes])
    return nodes, _number_runs(runs, counts + 1)


def _sorted_within(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`values` by group, and then by size. One sort of 64-bit keys is far quicker than lexsort."""
    keys = groups.astype(np.int64) << 32
    keys |= values
    keys.sort()
    return keys.astype(np.int32)  # the lower half


def _leaving(old: np.ndarray, part_sizes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Which parts change colour. Nodes that heard nothing keep it, or else the largest part."""
    order = np.lexsort((-part_sizes, old))
    colours, largest = np.unique(old[order], return_index=True)
    all_heard = np.add.reduceat(part_sizes[order], largest) == sizes[colours]
    leaves = np.ones(len(old), dtype=bool)
    leaves[order[largest[all_heard]]] = False
    return leaves


def _number_runs(values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Cut `values` into runs of these lengths, and give equal runs equal numbers."""
    data = values.tobytes()
    ends = (lengths.cumsum() * values.itemsize).tolist()
    seen: dict[bytes, int] = {}
    numbers = [seen.setdefault(data[start:end], len(seen)) for start, end in pairwise([0, *ends])]
    return np.array(numbers, dtype=np.int64)


def _union(graphs: Sequence[dgl.DGLGraph]) -> tuple[np.ndarray, np.ndarray, int]:
    """Senders, receivers and size. Unlike `dgl.batch`, it lets the graphs' data differ."""
    edges, num_nodes = [torch.empty(2, 0, dtype=torch.int64)], 0
    for graph in graphs:
        if isinstance(graph, dgl.DGLGraph) and graph.num_nodes() == 0:
            continue
        edges.append(torch.stack(checked_edges(graph)).long() + num_nodes)
        if graph.is_block:
            raise ValueError("1-WL needs a whole graph, not a sampled block")
        num_nodes += graph.num_nodes()
    src, dst = torch.cat(edges, dim=1).numpy()
    return src, dst, num_nodes


def _starting_colours(start: ArrayLike | None, num_nodes: int) -> np.ndarray:
    if start is None:
        return np.zeros(num_nodes, dtype=np.int64)
    values = np.asarray(start.detach() if isinstance(start, Tensor) else start)
    if values.shape[:1] != (num_nodes,):
        raise ValueError(
            f"colours needs a value or row for each of {num_nodes} nodes, not shape {values.shape}"
        )
    if values.dtype.kind not in "biufU" or (values != values).any():
        raise ValueError("colours must be numbers or text, with no NaN or None")
    if values.dtype.kind == "f":
        values = values + 0.0  # -0.0 and 0.0 are one number with two bit patterns
    return _number_runs(values, np.full(num_nodes, values[:1].size))
