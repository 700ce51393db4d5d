"""The part of a graph that some nodes hear, as one block per layer."""

from collections.abc import Sequence

import dgl
import torch
from torch import Tensor

ALL = -1
Blocks = list[dgl.DGLGraph]


def blocks_for(
    graph: dgl.DGLGraph, nodes: Tensor, fanouts: Sequence[int], repeat: bool = True
) -> tuple[Tensor, Blocks]:
    """The ids whose features are needed, and the blocks that lead from them to `nodes`.

    In each layer a node hears at most its fan-out of senders. With `repeat`, it hears those again
    and again, until it has as many messages as in the whole graph.
    """
    blocks = []
    for fanout in reversed(fanouts):
        if fanout == ALL:
            edges = graph.in_edges(nodes, form="eid").sort().values
        else:
            sample = graph.sample_neighbors(nodes, fanout, copy_ndata=False)
            edges = _repeated(graph, sample.edata[dgl.EID]) if repeat else sample.edata[dgl.EID]
        nodes, block = _block(graph, edges, nodes)
        blocks.append(block)
    for name, rows in graph.ndata.items():
        gathered = rows.index_select(0, nodes)  # once, since receivers come first in every block
        for block in blocks:
            block.srcdata[name] = gathered[: block.num_src_nodes()]
            block.dstdata[name] = gathered[: block.num_dst_nodes()]
    return nodes, blocks[::-1]


def _repeated(graph: dgl.DGLGraph, edges: Tensor) -> Tensor:
    """Each edge degree ÷ fan-out times, rounded up or down at random. So a sum is unbiased."""
    edges = edges[torch.randperm(len(edges))]
    dst, by_receiver = graph.find_edges(edges)[1].sort(stable=True)
    _, receiver, counts = dst.unique_consecutive(return_inverse=True, return_counts=True)
    place = torch.arange(len(edges)) - torch.searchsorted(dst, dst)
    degree, heard = graph.in_degrees(dst), counts[receiver]
    return edges[by_receiver].repeat_interleave(degree // heard + (place < degree % heard))


def _block(graph: dgl.DGLGraph, edges: Tensor, receivers: Tensor) -> tuple[Tensor, dgl.DGLGraph]:
    """The ids of a block's nodes, receivers first, and the block, with its edges' data.

    `dgl.to_block` numbers the nodes differently from run to run on several threads, and the
    dropout masks would vary with it.
    """
    src, dst = graph.find_edges(edges)
    senders = src.unique_consecutive().unique()  # the first pass spares sorting the repeats
    nodes = torch.cat([receivers, senders[~torch.isin(senders, receivers)]])
    row = torch.empty(graph.num_nodes(), dtype=torch.int64)
    row[nodes] = torch.arange(len(nodes))
    block = dgl.create_block((row[src], row[dst]), len(nodes), len(receivers))
    block.edata.update({name: rows[edges] for name, rows in graph.edata.items()})
    return nodes, block
