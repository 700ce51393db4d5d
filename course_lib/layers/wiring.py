"""The private copy of a graph that a layer works on, with one loop per node if it asks."""

import copy

import dgl
import torch
from torch import Tensor

from course_lib.layers.bare_graph import BareGraph, bare_graph
from course_lib.layers.guards import checked_edges


def working_copy(graph: dgl.DGLGraph, self_loops: bool) -> BareGraph:
    """A graph with the same nodes, edges and data, to write on freely.

    With `self_loops`, stored loops give way to one per node, listed last, whose edge data is 1
    (floats) or 0 (anything else). A sampled block becomes a plain graph with its receivers
    first. The column `ndata["in_degree"]` counts each node's incoming edges, that loop included.
    """
    local = copy.copy(bare_graph(graph, self_loops))
    # A frame's clone shares all its columns in one step, where `ndata` would check each anew.
    nodes, edges = graph._node_frames[0].clone(), local._edge_frames[0].clone()
    local._node_frames, local._edge_frames = [nodes], [edges]
    for name in graph._edge_frames[0]:
        edges[name] = _with_loops(graph, graph.edata[name]) if self_loops else graph.edata[name]

    if graph.is_block:  # a block shows only some of its nodes' edges
        nodes.pop("in_degree", None)
        if "full_degree" in nodes:
            nodes["in_degree"] = nodes["full_degree"] + int(self_loops)
        return local
    nodes["in_degree"] = local.degree
    if graph.batch_size > 1:
        local.set_batch_num_nodes(graph.batch_num_nodes().int())
        if not self_loops:
            local.set_batch_num_edges(graph.batch_num_edges().int())
    return local


def _with_loops(graph: dgl.DGLGraph, rows: Tensor) -> Tensor:
    src, dst = graph.edges()
    loops = rows.new_full((graph.num_dst_nodes(), *rows.shape[1:]), rows.is_floating_point())
    return torch.cat([rows[src != dst], loops])


def full_degrees(graph: dgl.DGLGraph) -> Tensor:
    """Each node's in-degree, loops aside, as a column."""
    src, dst = checked_edges(graph)
    return torch.bincount(dst[src != dst], minlength=graph.num_nodes())[:, None]


def store_full_degrees(graph: dgl.DGLGraph) -> None:
    """Note the degrees on the graph, so that sampled blocks carry them."""
    graph.ndata["full_degree"] = full_degrees(graph)


def in_degree(local: dgl.DGLGraph, dtype: torch.dtype) -> Tensor:
    """The in-degrees of a working copy, as a column."""
    if "in_degree" not in local.ndata:
        raise ValueError("this layer needs true degrees: call store_full_degrees before sampling")
    degree: Tensor = local.ndata["in_degree"]
    return degree.to(dtype)
