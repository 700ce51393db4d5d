"""Node classification on one graph with DGL's usual `ndata`: feat, label and three masks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import dgl
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from course_lib.data.splits import MASKS
from course_lib.layers.guards import check_graph
from course_lib.layers.sparse import Features, SparseRows, features_for
from course_lib.training.loop import Run, ScoredRun, fit, loss_and_accuracy
from course_lib.training.nearby import nearby_blocks

SPARSE_BELOW = 0.25  # the share of non-zeros under which sparse features are the faster


@dataclass(frozen=True, eq=False)
class NodeTask:
    """A graph, its features ready for a model, and the ids of its three sets of nodes."""

    graph: dgl.DGLGraph
    features: Features
    labels: Tensor
    train: Tensor
    val: Tensor
    test: Tensor
    num_classes: int

    @classmethod
    def of(cls, graph: dgl.DGLGraph, normalise: bool = True) -> "NodeTask":
        """`normalise` scales each row of features so that its absolute values sum to 1."""
        check_graph(graph)
        missing = [name for name in ("feat", "label", *MASKS) if name not in graph.ndata]
        if missing:
            raise ValueError(f"training needs graph.ndata to hold {', '.join(missing)}")
        labels = graph.ndata["label"]
        if labels.dim() != 1 or labels.is_floating_point():
            raise ValueError('graph.ndata["label"] must hold one integer class per node')
        train, val, test = (_members(graph, name) for name in MASKS)
        if len(torch.cat([train, val, test]).unique()) < len(train) + len(val) + len(test):
            raise ValueError("a node is in more than one of train_mask, val_mask and test_mask")
        features = _ready_features(graph.ndata["feat"], normalise)
        return cls(graph, features, labels.long(), train, val, test, int(labels.max()) + 1)

    @property
    def in_dim(self) -> int:
        return self.features.shape[1]

    def logits(self, model: nn.Module) -> Tensor:
        """The model's class scores, one row per node."""
        logits: Tensor = model(self.graph, features_for(model.forward, self.features))
        if (
            logits.dim() != 2
            or len(logits) != len(self.labels)
            or logits.shape[1] < self.num_classes
        ):
            raise ValueError(
                f"the model must return a score per node and class, {len(self.labels)} ×"
                f" {self.num_classes}, not {tuple(logits.shape)}"
            )
        return logits

    def loss(self, logits: Tensor, nodes: Tensor) -> Tensor:
        return F.cross_entropy(logits.index_select(0, nodes), self.labels[nodes])

    def accuracy(self, logits: Tensor, nodes: Tensor) -> float:
        return int((logits[nodes].argmax(dim=1) == self.labels[nodes]).sum()) / len(nodes)


def _members(graph: dgl.DGLGraph, mask_name: str) -> Tensor:
    mask = graph.ndata[mask_name]
    if mask.dim() != 1:
        raise ValueError(f"{mask_name} must hold one boolean per node, not {tuple(mask.shape)}")
    nodes: Tensor = mask.nonzero()[:, 0]
    if len(nodes) == 0:
        raise ValueError(f"{mask_name} selects no node")
    if (graph.ndata["label"][nodes] < 0).any():
        raise ValueError(f"{mask_name} selects a node with a negative label")
    return nodes


def _ready_features(feat: Tensor, normalise: bool) -> Features:
    if feat.dim() != 2:
        raise ValueError(f'graph.ndata["feat"] must be (nodes, width), not {tuple(feat.shape)}')
    feat = feat.detach().float()
    sums = torch.linalg.vector_norm(feat, ord=1, dim=1)
    if not sums.isfinite().all():
        raise ValueError('graph.ndata["feat"] holds NaN or infinite values')
    divisor = sums.masked_fill(sums == 0, 1) if normalise else torch.ones_like(sums)
    if feat.count_nonzero() >= SPARSE_BELOW * feat.numel():
        return feat / divisor[:, None]
    sparse = SparseRows.of(feat)
    return sparse.with_values(sparse.values / divisor[sparse.rows])


@dataclass(eq=False, repr=False, kw_only=True)
class NodeRun(ScoredRun):
    task: NodeTask
    logits: Tensor


def train_nodes(
    model: nn.Module,
    task: NodeTask,
    optimizer: torch.optim.Optimizer,
    epochs: int = 200,
    patience: int | None = None,
    after_epoch: Callable[[Run], bool | None] | None = None,
    hops: int | None = None,
) -> NodeRun:
    """Train `model(graph, features)` on all the training nodes at once.

    For a `LayerStack` of one-hop layers, `hops` may give their number: an epoch then skips the
    nodes that are too far away to matter. See `fit` for the other arguments.
    """
    training, validation = (_scorer(model, task, ids, hops) for ids in (task.train, task.val))
    train_labels, val_labels = task.labels[task.train], task.labels[task.val]

    def losses() -> Iterator[Tensor]:
        yield F.cross_entropy(training(), train_labels)

    def validate() -> tuple[float, float]:
        return loss_and_accuracy(validation(), val_labels)

    run = fit(model, optimizer, losses, epochs, validate, patience, after_epoch)
    with torch.no_grad():
        logits = task.logits(model)
    return NodeRun(
        **vars(run), task=task, logits=logits, test_accuracy=task.accuracy(logits, task.test)
    )


def _scorer(
    model: nn.Module, task: NodeTask, nodes: Tensor, hops: int | None
) -> Callable[[], Tensor]:
    if hops is None:
        return lambda: task.logits(model).index_select(0, nodes)
    inputs, blocks = nearby_blocks(task.graph, nodes, hops)
    return partial(model, blocks, features_for(model.forward, task.features[inputs]))
