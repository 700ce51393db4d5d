"""The part of a graph that can reach some nodes in a few hops, as one block per layer."""

import dgl
import torch
from torch import Tensor

from course_lib.layers.guards import checked_edges
from course_lib.layers.wiring import full_degrees


def nearby_blocks(
    graph: dgl.DGLGraph, nodes: Tensor, hops: int
) -> tuple[Tensor, list[dgl.DGLGraph]]:
    """The ids whose features are needed, and the blocks that lead from them to `nodes`.

    DGL's sampler can do this too, but its numbering of the nodes varies from run to run on
    several threads, and the dropout masks would vary with it.
    """
    src, dst = (ends.long() for ends in checked_edges(graph))
    degrees, blocks = full_degrees(graph), []
    for _ in range(hops):
        receivers, arriving = nodes, torch.isin(dst, nodes)
        senders = src[arriving].unique()
        nodes = torch.cat([receivers, senders[~torch.isin(senders, receivers)]])
        row = torch.zeros(graph.num_nodes(), dtype=torch.int64)
        row[nodes] = torch.arange(len(nodes))
        block = dgl.create_block(
            (row[src[arriving]], row[dst[arriving]]), len(nodes), len(receivers)
        )
        block.srcdata["full_degree"] = degrees[nodes]
        blocks.append(block)
    return nodes, blocks[::-1]
