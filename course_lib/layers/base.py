"""The one base class: h_i′ = update(h_i, reduce({message(j → i) for each edge into i}))."""

from typing import Any

import dgl
import dgl.function as fn
import torch
from dgl.udf import EdgeBatch, NodeBatch
from torch import Tensor, nn

from course_lib.layers.guards import check_features, returning
from course_lib.layers.sparse import Features, features_for, sparse_ready
from course_lib.layers.tracing import is_tracing, record
from course_lib.layers.twins import Fields, twin, twin_of
from course_lib.layers.wiring import working_copy


class MessagePassing(nn.Module):
    """One round of message passing. Override any of `prepare`, `message`, `reduce`, `update`.

    The last three are ordinary DGL functions. Each returns a dict, with the key "m", "agg" and
    "h" in turn; further keys are kept, and `trace` shows them.
    """

    self_loops = False  # True: each node also sends to itself, exactly once
    in_dim: int | None = None  # if set, features of another width get a clear error

    def prepare(self, graph: dgl.DGLGraph, h: Any) -> None:
        """Store on the graph (a private copy) whatever the other three functions read."""
        graph.ndata["h"] = h

    @twin(fn.copy_u("h", "m"))
    def message(self, edges: EdgeBatch) -> Fields:
        return {"m": edges.src["h"]}

    @twin(fn.sum("m", "agg"))
    def reduce(self, nodes: NodeBatch) -> Fields:
        return {"agg": nodes.mailbox["m"].sum(dim=1)}

    def update(self, nodes: NodeBatch) -> Fields:
        return {"h": nodes.data["agg"]}

    @sparse_ready
    def forward(self, graph: dgl.DGLGraph, h: Features) -> Tensor:
        """Features with one row per node in, new features with one row per node out."""
        local = working_copy(graph, self.self_loops)
        check_features(self, len(local.ids), h)
        self.prepare(local, features_for(self.prepare, h))
        messages = self._send_and_reduce(local)
        nodes = NodeBatch(local, local.node_ids(), "_N", local.ndata)
        updated = returning("h", self.update)(nodes)
        if is_tracing():
            record(self, local, h, messages, updated)
        return updated["h"][: graph.num_dst_nodes()] if graph.is_block else updated["h"]

    def _send_and_reduce(self, graph: dgl.DGLGraph) -> Fields:
        """Run `update_all`. Returns the messages, unless a fused built-in never stored them."""
        messages: Fields = {}

        def as_written(edges: EdgeBatch) -> Fields:
            messages.update(returning("m", self.message)(edges))
            return messages

        message = as_written if is_tracing() else twin_of(self.message) or as_written
        reduce = twin_of(self.reduce) or returning("agg", self.reduce)

        # With no edges DGL calls nothing, so a stand-in edge reveals the shapes of the zeros.
        wired = graph if graph.num_edges() else dgl.add_edges(graph, [0], [0])
        wired.update_all(message, reduce)
        if wired is graph:
            return messages
        for name in {"agg"} | (wired.ndata.keys() - graph.ndata.keys()):
            graph.ndata[name] = torch.zeros_like(wired.ndata[name])
        return {name: rows[:0] for name, rows in messages.items()}
