"""Measure a graph before choosing a model for it. Edge weights are not read."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import dgl
import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from torch import Tensor

from course_lib.data.convert import from_pairs
from course_lib.layers.guards import check_graph, checked_edges
from course_lib.theory.curvature import balanced_forman
from course_lib.theory.cuts import slow_pattern, sweep_cut
from course_lib.theory.findings import Bottleneck, Colours, Components, Degrees, Gap, Homophily
from course_lib.theory.resistance import effective_resistance
from course_lib.theory.smoothing import spectral_gap
from course_lib.theory.wl import wl_rounds

MAX_EDGES = 50_000_000
EXACT_UP_TO = 50_000  # links in the largest component
CURVED_LINKS = 20  # how many of the cut's links are tried
WL_ROUNDS = 8


@dataclass(frozen=True, repr=False)
class Diagnosis:
    components: Components
    degrees: Degrees
    homophily: Homophily
    gap: Gap
    bottleneck: Bottleneck
    colours: Colours

    def __repr__(self) -> str:
        return "\n".join(map(repr, vars(self).values()))


def diagnose(graph: dgl.DGLGraph, names: Sequence[str] | None = None) -> Diagnosis:
    """Six findings, each with what it means for the choice of model.

    The gap and the bottleneck belong to the largest component, taken as undirected and without
    loops or repeated links. The rest follow the edges as a layer does.
    """
    src, dst = _links(graph)
    size = graph.num_nodes()
    if names is not None and len(names) != size:
        raise ValueError(f"there are {len(names):,} names for {size:,} nodes")
    degrees = Degrees(np.bincount(dst, minlength=size))
    components, nodes, A = _components(src, dst, size)
    del src, dst  # the largest arrays here, and refinement needs the room
    gap, bottleneck = _gap_and_bottleneck(A, nodes, range(size) if names is None else names)
    del A
    return Diagnosis(components, degrees, homophily(graph), gap, bottleneck, _colours(graph))


def homophily(graph: dgl.DGLGraph) -> Homophily:
    """Over the edges between two labelled nodes. The labels under a `test_mask` are not read."""
    src, dst = _links(graph)
    label = np.full(graph.num_nodes(), -1)
    if "label" in graph.ndata:
        if graph.ndata["label"].dim() != 1 or graph.ndata["label"].is_floating_point():
            raise ValueError('homophily needs one integer class per node in graph.ndata["label"]')
        label[:] = graph.ndata["label"].numpy()
    if "test_mask" in graph.ndata:
        label[graph.ndata["test_mask"].bool().numpy()] = -1
    labelled = (label >= 0)[src] & (label >= 0)[dst]
    if not labelled.any():
        return Homophily(0, math.nan, math.nan)
    classes, label = np.unique(label, return_inverse=True)
    sent, received = label[src[labelled]], label[dst[labelled]]
    p, q = (np.bincount(ends, minlength=len(classes)) / len(ends) for ends in (sent, received))
    return Homophily(len(sent), float((sent == received).mean()), float(p @ q))


def _links(graph: dgl.DGLGraph) -> tuple[np.ndarray, np.ndarray]:
    """The senders and receivers of every edge but the loops."""
    check_graph(graph)
    if graph.is_block:
        raise ValueError("a diagnosis needs a whole graph, not a sampled block")
    if graph.num_edges() > MAX_EDGES:  # first, since even listing the edges takes memory
        raise ValueError(
            f"a diagnosis is limited to {MAX_EDGES:,} edges and this graph has"
            f" {graph.num_edges():,}: take a part with dgl.node_subgraph"
        )
    src, dst = (ids.int().numpy() for ids in checked_edges(graph))
    return src[src != dst], dst[src != dst]


def _components(
    src: np.ndarray, dst: np.ndarray, size: int
) -> tuple[Components, np.ndarray, sp.csr_array]:
    """Also the largest one's nodes, and its undirected adjacency matrix of zeros and ones."""
    arrows = sp.csr_array((np.ones(len(src), dtype=bool), (dst, src)), shape=(size, size))
    links = sp.csr_array(arrows + arrows.T)
    one_way = links.nnz - arrows.nnz
    count, component = connected_components(links, connection="strong")  # needs no transpose
    strong = connected_components(arrows, connection="strong")[0] if one_way else count
    sizes = np.bincount(component)
    nodes = np.flatnonzero(component == sizes.argmax())
    found = Components(count, len(nodes), size, int((sizes == 1).sum()), one_way, strong)
    return found, nodes, (links if count == 1 else links[nodes][:, nodes]).astype(float)


def _gap_and_bottleneck(
    A: sp.csr_array, nodes: np.ndarray, names: Sequence[object]
) -> tuple[Gap, Bottleneck]:
    if A.nnz == 0:
        return Gap(math.nan, True), Bottleneck(nodes[:0], np.empty((0, 2), dtype=int), math.nan)
    values, bound = slow_pattern(A)
    side, conductance = sweep_cut(A, values)
    inner, outer = A.nonzero()
    across = side[inner] & ~side[outer]
    links = np.column_stack([inner[across], outer[across]])
    gap, curvature, resistance = Gap(min(bound, 2 * conductance), False), math.nan, math.nan
    if A.nnz <= 2 * EXACT_UP_TO:
        component = from_pairs(np.column_stack([inner, outer]), len(nodes), directed=True)
        with suppress(ValueError):  # an iteration did not settle: the finding says what is missing
            gap = Gap(spectral_gap(component), True)
            curvatures = balanced_forman(component, links[:CURVED_LINKS])
            links = np.roll(links, -int(curvatures.argmin()), axis=0)
            resistance = float(effective_resistance(component, links[:1]))
            curvature = float(curvatures.min())
    ends = tuple(str(names[node]) for node in nodes[links[0]])
    return gap, Bottleneck(nodes[side], nodes[links], conductance, ends, curvature, resistance)


def _colours(graph: dgl.DGLGraph) -> Colours:
    def counts(start: Tensor | None) -> list[int]:
        """The number of colours in each round, with one more round to see if they had settled."""
        found = []
        for colours in islice(wl_rounds(graph, start), WL_ROUNDS + 2):
            found.append(int(colours.max()) + 1)
            if found[-1] == graph.num_nodes():
                break
        return found

    plain = counts(None)
    featured = counts(graph.ndata["feat"]) if "feat" in graph.ndata else plain
    stopped = max(len(plain), len(featured)) == WL_ROUNDS + 2
    from_edges, with_features = (found[: WL_ROUNDS + 1][-1] for found in (plain, featured))
    return Colours(from_edges, with_features, graph.num_nodes(), WL_ROUNDS if stopped else None)
