"""Graph classification: one label per graph, read out from the states of its nodes."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import dgl
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from course_lib.layers import GINLayer
from course_lib.layers.guards import checked_edges
from course_lib.training.loop import Run, ScoredRun, fit, loss_and_accuracy
from course_lib.training.stack import LayerStack, MakeLayer

READOUTS = ("sum", "mean", "max")
EPOCHS_PER_DEAL = 5  # layers keep a batch's wiring, so a batch that is used again is cheaper


def readout(graph: dgl.DGLGraph, h: Tensor, how: str = "sum") -> Tensor:
    """One row per graph of a batch: the sum, mean or max of its nodes' rows."""
    if how not in READOUTS:
        raise ValueError(f"a readout is one of {', '.join(READOUTS)}, not {how!r}")
    if len(h) != graph.num_nodes():
        raise ValueError(f"readout got {len(h)} rows for a graph of {graph.num_nodes()} nodes")
    pooled: Tensor = dgl.ops.segment_reduce(graph.batch_num_nodes(), h, how)
    return pooled


class GraphClassifier(nn.Module):
    """Class scores from the readouts of the input and of every layer, side by side."""

    def __init__(
        self, make_layer: MakeLayer, widths: Sequence[int], num_classes: int, how: str = "sum"
    ) -> None:
        super().__init__()
        self.stack = LayerStack.of(make_layer, widths)
        self.how = how
        self.classify = nn.Linear(sum(widths), num_classes)

    def forward(self, graph: dgl.DGLGraph, x: Tensor) -> Tensor:
        states = torch.cat([x, *self.stack.states(graph, x)], dim=1)
        scores: Tensor = self.classify(readout(graph, states, self.how))
        return scores


def normalised_gin(in_dim: int, out_dim: int) -> GINLayer:
    """GIN-0 as in its authors' code, with batch normalisation after both linear maps."""
    layer = GINLayer(in_dim, out_dim)
    layer.mlp = nn.Sequential(
        nn.Linear(in_dim, out_dim),
        nn.BatchNorm1d(out_dim),
        nn.ReLU(),
        nn.Linear(out_dim, out_dim),
        nn.BatchNorm1d(out_dim),
        nn.ReLU(),
    )
    return layer


@dataclass(frozen=True, eq=False)
class Batch:
    """Some graphs joined into one, and the class of each."""

    graph: dgl.DGLGraph
    labels: Tensor

    def logits(self, model: nn.Module) -> Tensor:
        logits: Tensor = model(self.graph, self.graph.ndata["feat"])
        if logits.dim() != 2 or len(logits) != len(self.labels):
            raise ValueError(
                f"the model must return a row of scores for each of {len(self.labels)} graphs,"
                f" not {tuple(logits.shape)}: is its readout missing?"
            )
        return logits

    def loss(self, model: nn.Module) -> Tensor:
        return F.cross_entropy(self.logits(model), self.labels)

    @torch.no_grad()
    def loss_and_accuracy(self, model: nn.Module) -> tuple[float, float]:
        return loss_and_accuracy(self.logits(model), self.labels)


class GraphTask:
    """Graphs with `ndata["feat"]`, and one integer class each."""

    def __init__(self, graphs: Sequence[dgl.DGLGraph], labels: Tensor | Sequence[int]) -> None:
        classes = torch.as_tensor(labels)
        if classes.shape != (len(graphs),) or classes.is_floating_point() or (classes < 0).any():
            raise ValueError(f"labels must hold a class 0, 1, ... for each of {len(graphs)} graphs")
        for index, graph in enumerate(graphs):
            checked_edges(graph)  # in a batch, a stray id would point into another graph
            if "feat" not in graph.ndata:
                raise ValueError(f'graph {index} has no ndata["feat"]')
        self.graphs, self.labels = graphs, classes.long()

    def batch(self, ids: Tensor) -> Batch:
        if len(ids) == 0 or not 0 <= ids.min() <= ids.max() < len(self.graphs):
            raise ValueError(f"a batch needs one or more ids from 0 to {len(self.graphs) - 1}")
        return Batch(dgl.batch([self.graphs[k] for k in ids.tolist()]), self.labels[ids])


def train_graphs(
    model: nn.Module,
    task: GraphTask,
    split: tuple[Tensor, Tensor | None, Tensor],
    optimizer: torch.optim.Optimizer,
    epochs: int,
    batch_size: int = 32,
    after_epoch: Callable[[Run], bool | None] | None = None,
) -> ScoredRun:
    """Train `model(batch, features)` on the (training, validation, test) ids in `split`.

    Batches have near-equal sizes of at most `batch_size`. They come in a new order each epoch, and
    are dealt anew every few. With None for the validation ids, the last weights are kept. See
    `fit` for the other arguments.
    """
    train, val, test = split
    every_id = torch.cat([ids for ids in split if ids is not None])
    if len(every_id.unique()) < len(every_id):
        raise ValueError("a graph is in the training, validation and test ids more than once")
    if batch_size < 1 or len(train) == 0:
        raise ValueError("training needs at least one graph, and a batch_size of at least 1")
    testing = task.batch(test)
    validation = None if val is None else task.batch(val)
    schedule = _epochs_of_batches(task, train, batch_size)

    def losses() -> Iterator[Tensor]:
        return (batch.loss(model) for batch in next(schedule))

    validate = None if validation is None else lambda: validation.loss_and_accuracy(model)
    run = fit(model, optimizer, losses, epochs, validate, after_epoch=after_epoch)
    return ScoredRun(**vars(run), test_accuracy=testing.loss_and_accuracy(model)[1])


def _epochs_of_batches(task: GraphTask, ids: Tensor, batch_size: int) -> Iterator[list[Batch]]:
    count = math.ceil(len(ids) / batch_size)
    while True:
        batches = [task.batch(part) for part in ids[torch.randperm(len(ids))].tensor_split(count)]
        for _ in range(EPOCHS_PER_DEAL):
            yield [batches[k] for k in torch.randperm(count)]
