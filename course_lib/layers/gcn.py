"""The graph convolutional network (Kipf and Welling, 2017).

    H′ = D̃^−½ (A + I) D̃^−½ H W + b

D̃ holds d̃, the in-degree plus 1. For one node, with j running over i's neighbours and i itself:

    h_i′ = (1 / √d̃_i) Σ_j W h_j / √d̃_j + b
"""

import dgl
import torch
from dgl.udf import EdgeBatch, NodeBatch
from torch import Tensor, nn

from course_lib.layers.base import MessagePassing
from course_lib.layers.guards import Fields
from course_lib.layers.sparse import Linear
from course_lib.layers.wiring import in_degree


class GCNLayer(MessagePassing):
    self_loops = True

    def __init__(self, in_dim: int, out_dim: int) -> None:
        super().__init__()
        self.in_dim = in_dim
        self.W = Linear(in_dim, out_dim, bias=False)
        self.bias = nn.Parameter(torch.zeros(out_dim))

    def prepare(self, graph: dgl.DGLGraph, h: Tensor) -> None:
        Wh = self.W(h)
        scale = in_degree(graph, Wh.dtype).rsqrt()  # 1 / √(d + 1), since the loop is counted
        graph.ndata["scale"] = scale
        graph.ndata["h"] = scale * Wh

    def message(self, edges: EdgeBatch) -> Fields:
        return {"m": edges.src["h"]}  # W h_j / √(d_j + 1)

    def reduce(self, nodes: NodeBatch) -> Fields:
        return {"agg": nodes.mailbox["m"].sum(dim=1)}

    def update(self, nodes: NodeBatch) -> Fields:
        return {"h": nodes.data["scale"] * nodes.data["agg"] + self.bias}
