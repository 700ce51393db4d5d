"""Node classification in batches, each on the few nodes that DGL's neighbour sampler draws.

`fanouts` has one number per layer, first layer first: the most senders that a node hears, or -1
for all. A sampled mean is right on average. A sampled sum (GCN, GIN, GGNN) is too small wherever
a node has more senders than the fan-out, and nothing here corrects that.
"""

from collections.abc import Iterator, Sequence

import dgl
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from course_lib.layers.wiring import store_full_degrees
from course_lib.training.loop import ScoredRun, fit, loss_and_accuracy, seeded
from course_lib.training.nodes import NodeTask

ALL = -1
Blocks = list[dgl.DGLGraph]


class Batches:
    """Draws blocks from a private copy of a graph, which carries the true degrees for GCN."""

    def __init__(self, graph: dgl.DGLGraph, fanouts: Sequence[int], batch_size: int) -> None:
        if not fanouts or any(fanout < 1 and fanout != ALL for fanout in fanouts):
            raise ValueError(f"fanouts needs a positive number or -1 per layer, not {fanouts}")
        if batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {batch_size}")
        self.graph, self.batch_size = graph.clone(), batch_size
        store_full_degrees(self.graph)
        self.sampler = dgl.dataloading.NeighborSampler(list(fanouts))

    def of(self, nodes: Tensor) -> Iterator[tuple[Tensor, Tensor, Blocks]]:
        """For each batch of `nodes`: the ids whose features it needs, its own, and its blocks."""
        size = self.graph.num_nodes()
        # DGL's sampler does not check, and reads outside its arrays.
        if nodes.dim() != 1 or nodes.dtype not in (torch.int32, torch.int64) or not len(nodes):
            raise ValueError("nodes must be a tensor of one or more ids: use mask.nonzero()[:, 0]")
        if nodes.min() < 0 or nodes.max() >= size or len(nodes.unique()) < len(nodes):
            raise ValueError(f"nodes must be different ids from 0 to {size - 1}")
        for batch in nodes.to(self.graph.idtype).split(self.batch_size):
            yield self.sampler.sample_blocks(self.graph, batch)

    def outputs(self, model: nn.Module, features: Tensor, nodes: Tensor) -> Tensor:
        """`model(blocks, features)` for `nodes`, in their order and without gradients."""
        with torch.no_grad():
            return torch.cat([model(blocks, features[ids]) for ids, _, blocks in self.of(nodes)])


def train_sampled(
    model: nn.Module,
    task: NodeTask,
    optimizer: torch.optim.Optimizer,
    fanouts: Sequence[int],
    batch_size: int = 512,
    epochs: int = 20,
    seed: int = 0,
) -> ScoredRun:
    """Train `model(blocks, features)` on samples. Validation and the test hear all neighbours.

    This sets DGL's global seed. The samples also depend on the number of threads.
    """
    if len(getattr(model, "layers", fanouts)) != len(fanouts):
        raise ValueError(f"the model needs one fan-out for each of its layers, not {fanouts}")
    features = task.features.to_dense()
    sampled = Batches(task.graph, fanouts, batch_size)
    complete = Batches(task.graph, [ALL] * len(fanouts), max(batch_size, 512))

    def losses() -> Iterator[Tensor]:
        for inputs, batch, blocks in sampled.of(task.train[torch.randperm(len(task.train))]):
            yield F.cross_entropy(model(blocks, features[inputs]), task.labels[batch])

    def score(nodes: Tensor) -> tuple[float, float]:
        return loss_and_accuracy(complete.outputs(model, features, nodes), task.labels[nodes])

    dgl.seed(seed)
    with seeded(seed):
        run = fit(model, optimizer, losses, epochs, lambda: score(task.val))
    return ScoredRun(**vars(run), test_accuracy=score(task.test)[1])
