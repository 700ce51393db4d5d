"""The private copy of a graph that a layer works on, with one loop per node if it asks."""

import operator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import dgl
import torch
from torch import Tensor

from course_lib.layers.guards import checked_edges


@dataclass(frozen=True)
class _Wiring:
    """A graph's edges without its data. DGL keeps its indexes here from call to call."""

    graph: dgl.DGLGraph
    in_degree: Tensor
    rows: Tensor | None  # with loops: each edge's row in the edge data; a loop's is one past them
    batch: tuple[Tensor, Tensor] | None  # in a batch: how many nodes and edges each graph has


class _Seen:
    """A graph as it was at the last call. Since then it may have changed, even in place."""

    def __init__(self, graph: dgl.DGLGraph) -> None:
        self.counts = _counts(graph)
        # The bytes of the ids, which may be the user's own tensors.
        self.live = [ids.numpy().data for ids in checked_edges(graph)]
        self.copies = [bytearray(ids) for ids in self.live]
        self.wirings: dict[bool, _Wiring] = {}  # without and with loops

    def describes(self, graph: dgl.DGLGraph) -> bool:
        same_counts = all(map(operator.is_, self.counts, _counts(graph)))
        return same_counts and self.copies == self.live


def _counts(graph: dgl.DGLGraph) -> tuple[Tensor | None, Tensor]:
    """DGL replaces these tensors whenever it adds or removes a node or an edge."""
    return None if graph.is_block else graph.batch_num_nodes(), graph.batch_num_edges()


_SEEN: WeakKeyDictionary[dgl.DGLGraph, _Seen] = WeakKeyDictionary()


def working_copy(graph: dgl.DGLGraph, self_loops: bool, dtype: torch.dtype) -> dgl.DGLGraph:
    """A graph with the same nodes, edges and data, to write on freely.

    With `self_loops`, stored loops give way to one per node, whose edge data is 1 (floats) or 0
    (anything else). A sampled block becomes a plain graph with its receivers first. The column
    `ndata["in_degree"]` counts each node's incoming edges, that loop included.
    """
    wiring = _wiring(graph, self_loops)
    local = wiring.graph.local_var()
    if wiring.batch is not None:
        local.set_batch_num_nodes(wiring.batch[0])
        local.set_batch_num_edges(wiring.batch[1])
    # The features are too large to copy at every call, so they are shared, as `h` is.
    ndata = {name: rows if name == "feat" else rows.clone() for name, rows in graph.srcdata.items()}
    if not graph.is_block:
        ndata["in_degree"] = wiring.in_degree.clone()
    elif "full_degree" in ndata:  # a block shows only some of its nodes' edges
        loops = ndata.pop("stored_loops", 0)
        ndata["in_degree"] = ndata.pop("full_degree") + (1 if self_loops else loops)
    else:
        ndata.pop("in_degree", None)
    local.ndata.update(ndata)
    for name, rows in graph.edata.items():
        rows = rows.to(dtype) if name == "weight" else rows
        local.edata[name] = rows.clone() if wiring.rows is None else _with_loops(rows, wiring.rows)
    return local


def _with_loops(data: Tensor, rows: Tensor) -> Tensor:
    of_a_loop = data.new_full((1, *data.shape[1:]), data.is_floating_point())
    return torch.cat([data, of_a_loop]).index_select(0, rows)


def _wiring(graph: dgl.DGLGraph, self_loops: bool) -> _Wiring:
    seen = _SEEN.get(graph)
    if seen is None or not seen.describes(graph):
        seen = _SEEN[graph] = _Seen(graph)
    if self_loops not in seen.wirings:
        seen.wirings[self_loops] = _wire(graph, self_loops)
    return seen.wirings[self_loops]


@torch.inference_mode(False)  # what is kept here may be used in training later
def _wire(graph: dgl.DGLGraph, self_loops: bool) -> _Wiring:
    src, dst = (ids.to(torch.int32, copy=True) for ids in graph.edges())
    rows = None
    if self_loops:
        links, loops = (src != dst).nonzero()[:, 0], torch.arange(graph.num_dst_nodes()).int()
        src, dst = torch.cat([src[links], loops]), torch.cat([dst[links], loops])
        rows = torch.cat([links, torch.full_like(loops, graph.num_edges())])
    batch = None
    if not graph.is_block and graph.batch_size > 1:
        owner = torch.repeat_interleave(graph.batch_num_nodes())[dst]
        batch = graph.batch_num_nodes().int(), owner.bincount(minlength=graph.batch_size).int()
        if rows is not None:  # each graph's edges must stay together
            order = owner.argsort(stable=True)
            src, dst, rows = src[order], dst[order], rows[order]
    wired = dgl.graph((src, dst), num_nodes=graph.num_src_nodes())
    return _Wiring(wired, dst.bincount(minlength=wired.num_nodes())[:, None], rows, batch)


def store_full_degrees(graph: dgl.DGLGraph) -> None:
    """Note each node's in-degree on the graph, its loops apart, so that sampled blocks carry it."""
    src, dst = checked_edges(graph)
    for name, receivers in (("full_degree", dst[src != dst]), ("stored_loops", dst[src == dst])):
        graph.ndata[name] = receivers.bincount(minlength=graph.num_nodes())[:, None]


def in_degree(local: dgl.DGLGraph, dtype: torch.dtype) -> Tensor:
    """The in-degrees of a working copy, as a column."""
    if "in_degree" not in local.ndata:
        raise ValueError("this layer needs true degrees: call store_full_degrees before sampling")
    degree: Tensor = local.ndata["in_degree"]
    return degree.to(dtype)
