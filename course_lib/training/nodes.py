"""A class or a number for each node of one graph, from DGL's usual `ndata`: feat, label, masks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import dgl
import torch
from torch import Tensor, nn

from course_lib.data.intake import AnyGraph, check_finite
from course_lib.data.splits import MASKS, completed_split, node_labels
from course_lib.layers.sparse import Features
from course_lib.layers.wiring import store_full_degrees
from course_lib.training.blocks import ALL, blocks_for
from course_lib.training.features import ready_features
from course_lib.training.inputs import hide_labels, private_graph, run_model
from course_lib.training.loop import Run, ScoredRun, fit
from course_lib.training.targets import (
    Target,
    accuracy,
    check_varied,
    checked_outputs,
    scores,
    target_of,
)


@dataclass(frozen=True, eq=False)
class NodeTask:
    """A graph as a model may see it, its features and labels, and the ids of its three sets."""

    graph: dgl.DGLGraph  # a copy, with no label outside the training set
    features: Features
    labels: Tensor
    train: Tensor
    val: Tensor
    test: Tensor
    target: Target

    @classmethod
    def of(cls, graph: AnyGraph, normalise: bool = True) -> "NodeTask":
        """Masks that the graph lacks are drawn. `normalise` makes each row of word counts sum
        to 1, and standardises the columns of any other features."""
        graph = private_graph(graph)
        graph.ndata["label"] = labels = node_labels(graph)
        check_varied(labels)
        graph = completed_split(graph)
        train, val, test = (graph.ndata[name].nonzero()[:, 0] for name in MASKS)
        hide_labels(graph)
        features = ready_features(graph.ndata["feat"], normalise)
        return cls(graph, features, labels, train, val, test, target_of(labels, train))

    @property
    def in_dim(self) -> int:
        return self.features.shape[1]

    @property
    def num_classes(self) -> int:
        """The width of a model's output. For numbers it is 1."""
        return self.target.width

    def logits(self, model: nn.Module) -> Tensor:
        """The model's outputs, one row per node."""
        outputs = run_model(model, self.graph, self.features)
        return checked_outputs(outputs, self.target, len(self.labels))

    def loss(self, logits: Tensor, nodes: Tensor) -> Tensor:
        return self.target.loss(logits.index_select(0, nodes), self.labels[nodes])

    def accuracy(self, logits: Tensor, nodes: Tensor) -> float:
        return accuracy(logits[nodes], self.labels[nodes])


def check_task(task: NodeTask) -> None:
    if not isinstance(task, NodeTask):
        raise TypeError(f"the task must be NodeTask.of(graph), not a {type(task).__name__}")


@dataclass(eq=False, repr=False, kw_only=True)
class NodeRun(ScoredRun):
    task: NodeTask
    logits: Tensor

    @property
    def predictions(self) -> Tensor:
        """For each node, the probabilities of the classes, or the number in the labels' units."""
        return self.target.predictions(self.logits)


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
    nodes that are too far away to matter, unless that changes the model's outputs. See `fit` for
    the other arguments.
    """
    check_task(task)
    training, validation = _scorers(model, task, hops)
    target, train_labels, val_labels = task.target, task.labels[task.train], task.labels[task.val]

    def losses() -> Iterator[Tensor]:
        yield target.loss(training(), train_labels)

    def validate() -> float | tuple[float, float]:
        return target.validation(validation(), val_labels)

    run = fit(model, optimizer, losses, epochs, validate, patience, after_epoch)
    with torch.no_grad():
        logits = task.logits(model)
    check_finite(logits, "the model's output")
    tested = scores(target.predictions(logits[task.test]), task.labels[task.test])
    return NodeRun(**vars(run), target=target, test_scores=tested, task=task, logits=logits)


def _scorers(model: nn.Module, task: NodeTask, hops: int | None) -> list[Callable[[], Tensor]]:
    """Two functions, which give the model's outputs for the training and the validation nodes."""

    def on_graph(nodes: Tensor) -> Callable[[], Tensor]:
        return lambda: task.logits(model).index_select(0, nodes)

    def on_blocks(nodes: Tensor, hops: int) -> Callable[[], Tensor]:
        inputs, blocks = blocks_for(graph, nodes, [ALL] * hops)
        features = task.features[inputs]
        return lambda: checked_outputs(run_model(model, blocks, features), task.target, len(nodes))

    if hops is not None:
        graph = task.graph.clone()
        store_full_degrees(graph)
        scorers = [on_blocks(task.train, hops), on_blocks(task.val, hops)]
        model.eval()
        with torch.no_grad():
            near = torch.cat([scorer() for scorer in scorers])
            whole = on_graph(torch.cat([task.train, task.val]))()
        if (near - whole).abs().max() <= 1e-4 * whole.abs().max():
            return scorers
    return [on_graph(task.train), on_graph(task.val)]
