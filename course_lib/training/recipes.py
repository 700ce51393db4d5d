"""The papers' settings for classifying nodes and predicting links, on the one loop."""

from typing import Any

import torch.nn.functional as F
from dgl.udf import NodeBatch

from course_lib.data.intake import AnyGraph
from course_lib.data.link_split import LinkSplit
from course_lib.layers import Fields, GATLayer, GCNLayer
from course_lib.training.links import LinkRun, check_split, train_links
from course_lib.training.loop import adam, seeded
from course_lib.training.nodes import NodeRun, NodeTask, train_nodes
from course_lib.training.stack import LayerStack, MakeLayer


def train_gcn(
    graph: AnyGraph, seed: int = 0, layer: MakeLayer = GCNLayer, epochs: int = 200
) -> NodeRun:
    """Kipf and Welling's recipe. `layer(in_dim, out_dim)` puts another layer through it.

    The paper stops when the validation loss stalls; we run every epoch and keep the best weights.
    """
    task = NodeTask.of(graph)
    with seeded(seed):
        model = LayerStack.of(layer, [task.in_dim, 16, task.num_classes], dropout=0.5)
        first, second = model.layers
        groups: list[dict[str, Any]] = [
            {"params": first.parameters(), "weight_decay": 5e-4},
            {"params": second.parameters()},
        ]
        hops = _hops(task) if layer is GCNLayer else None  # skips far nodes, for speed
        return train_nodes(model, task, adam(groups, 0.01), epochs, hops=hops)


def _hops(task: NodeTask) -> int | None:
    """Two layers hear two hops. If many nodes train, hardly any is farther away to be skipped."""
    return 2 if len(task.train) < task.graph.num_nodes() / 4 else None


class _MeanOfHeads(GATLayer):
    """GAT's last layer averages its heads, since there is one column per class."""

    def update(self, nodes: NodeBatch) -> Fields:
        return {"h": super().update(nodes)["h"].unflatten(1, (self.heads, -1)).mean(dim=1)}


def train_gat(
    graph: AnyGraph,
    seed: int = 0,
    epochs: int = 1000,
    lr: float = 0.005,
    weight_decay: float = 5e-4,
    output_heads: int = 1,
) -> NodeRun:
    """Veličković and others' recipe for Cora: up to `epochs` epochs, with a patience of 100.

    The paper watches validation loss and accuracy together; we watch the loss.
    """
    task = NodeTask.of(graph)
    with seeded(seed):
        layers = [
            GATLayer(task.in_dim, 8, heads=8, dropout=0.6),
            _MeanOfHeads(64, task.num_classes, heads=output_heads, dropout=0.6),
        ]
        model = LayerStack(layers, F.elu, dropout=0.6)
        optimizer = adam(model, lr, weight_decay)
        return train_nodes(model, task, optimizer, epochs, patience=100, hops=_hops(task))


def train_gae(
    split: LinkSplit, seed: int = 0, layer: MakeLayer = GCNLayer, epochs: int = 200
) -> LinkRun:
    """Kipf and Welling's graph auto-encoder: two layers of 32 and 16 columns, and a dot product.

    The paper's loss covers all N² pairs; we sample as many non-links as there are links.
    """
    check_split(split)
    with seeded(seed):
        model = LayerStack.of(layer, [split.graph.ndata["feat"][0].numel(), 32, 16])
        return train_links(model, split, adam(model, 0.01), epochs)
