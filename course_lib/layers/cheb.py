"""ChebNet (Defferrard, Bresson and Vandergheynst, 2016): a polynomial filter of order K.

    H′ = b + Σ_k T_k(L̃) H W_k      k = 0 … K,  T_0 = I,  T_1 = L̃,  T_k = 2 L̃ T_k−1 − T_k−2

L̃ = L_sym − I = −A_sym moves the spectrum from [0, 2] to [−1, 1]. The paper scales by the
largest eigenvalue; we use its upper bound, 2. Each product with L̃ is one round of messages.
"""

import dgl
import dgl.function as fn
import torch
from dgl.udf import EdgeBatch, NodeBatch
from torch import Tensor, nn

from course_lib.layers.base import MessagePassing
from course_lib.layers.guards import check_features, check_graph
from course_lib.layers.sparse import Features, Linear, sparse_ready
from course_lib.layers.twins import Fields, twin
from course_lib.layers.wiring import in_degree


class ShiftedLaplacian(MessagePassing):
    """(L̃ h)_i = −Σ_j h_j / √(d_i d_j). A node that receives nothing counts as having d = 1."""

    def prepare(self, graph: dgl.DGLGraph, h: Tensor) -> None:
        scale = in_degree(graph, h.dtype).clamp(min=1).rsqrt()
        graph.ndata["scale"] = scale
        graph.ndata["h"] = h * scale

    @twin(fn.copy_u("h", "m"))
    def message(self, edges: EdgeBatch) -> Fields:
        return {"m": edges.src["h"]}  # h_j / √d_j

    @twin(fn.sum("m", "agg"))
    def reduce(self, nodes: NodeBatch) -> Fields:
        return {"agg": nodes.mailbox["m"].sum(dim=1)}

    def update(self, nodes: NodeBatch) -> Fields:
        return {"h": nodes.data["agg"] * -nodes.data["scale"]}


class ChebLayer(nn.Module):
    def __init__(self, in_dim: int, out_dim: int, order: int = 2) -> None:
        super().__init__()
        if order < 1:
            raise ValueError(f"ChebLayer needs an order of at least 1, not {order}")
        self.in_dim = in_dim
        self.W = nn.ModuleList(Linear(in_dim, out_dim, bias=False) for _ in range(order + 1))
        self.bias = nn.Parameter(torch.zeros(out_dim))
        self.laplacian = ShiftedLaplacian()

    @sparse_ready
    def forward(self, graph: dgl.DGLGraph, h: Features) -> Tensor:
        check_graph(graph)
        check_features(self, graph.num_src_nodes(), h)
        if graph.is_block:
            raise ValueError("ChebLayer reaches several hops, but a sampled block holds only one")
        first, *middle, last = (W_k(h) for W_k in self.W)
        # Clenshaw's rule runs the recurrence from k = K down, so that only the narrow products
        # H W_k travel along the edges.
        current, previous = last, 0
        for term in reversed(middle):
            current, previous = term + 2 * self.laplacian(graph, current) - previous, current
        output: Tensor = first + self.laplacian(graph, current) - previous + self.bias
        return output
