"""Training in batches of nodes, each on the few senders that DGL's neighbour sampler draws.

`fanouts` has one number per layer, first layer first: the most senders that a node hears, or -1
for all. A sum over a sample would be too small. So each sampled edge is repeated until the node
has its full degree, which suits any layer. `repeat=False` gives the plain sample.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import dgl
import torch
from torch import Tensor, nn

from course_lib.data.intake import AnyGraph, take_graph
from course_lib.layers.wiring import store_full_degrees
from course_lib.training.blocks import ALL, Blocks, blocks_for
from course_lib.training.inputs import run_model
from course_lib.training.loop import ScoredRun, fit, seeded
from course_lib.training.nodes import NodeTask, check_task
from course_lib.training.targets import checked_outputs, scores


class Batches:
    """Draws blocks from a private copy of a graph, which carries the true degrees for GCN."""

    def __init__(
        self, graph: AnyGraph, fanouts: Sequence[int], batch_size: int, repeat: bool = True
    ) -> None:
        if not len(fanouts) or any(fanout < 1 and fanout != ALL for fanout in fanouts):
            raise ValueError(f"fanouts needs a positive number or -1 per layer, not {fanouts}")
        if batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {batch_size}")
        self.fanouts, self.batch_size = [int(fanout) for fanout in fanouts], int(batch_size)
        self.graph, self.repeat = take_graph(graph), repeat
        store_full_degrees(self.graph)
        self.graph.ndata[dgl.NID] = self.graph.nodes()  # as in DGL's own blocks
        self.graph.edata[dgl.EID] = self.graph.edges("eid")

    def of(self, nodes: Tensor) -> Iterator[tuple[Tensor, Tensor, Blocks]]:
        """For each batch of `nodes`: the ids whose features it needs, its own, and its blocks."""
        size, nodes = self.graph.num_nodes(), torch.as_tensor(nodes)
        # DGL's sampler does not check, and reads outside its arrays.
        if nodes.dim() != 1 or nodes.dtype not in (torch.int32, torch.int64) or not len(nodes):
            raise ValueError("nodes must be a tensor of one or more ids: use mask.nonzero()[:, 0]")
        if nodes.min() < 0 or nodes.max() >= size or len(nodes.unique()) < len(nodes):
            raise ValueError(f"nodes must be different ids from 0 to {size - 1}")
        for batch in nodes.long().split(self.batch_size):
            inputs, blocks = blocks_for(self.graph, batch, self.fanouts, self.repeat)
            yield inputs, batch, blocks

    @torch.no_grad()
    def outputs(self, model: nn.Module, features: Tensor, nodes: Tensor) -> Tensor:
        """`model(blocks, features)` for `nodes`, in their order and without gradients."""
        batches = self.of(nodes)
        return torch.cat([run_model(model, blocks, features, ids) for ids, _, blocks in batches])


def train_sampled(
    model: nn.Module,
    task: NodeTask,
    optimizer: torch.optim.Optimizer,
    fanouts: Sequence[int],
    batch_size: int = 512,
    epochs: int = 20,
    seed: int = 0,
    repeat: bool = True,
) -> ScoredRun:
    """Train `model(blocks, features)` on samples. Validation and the test hear all neighbours.

    This sets DGL's global seed. The samples also depend on the number of threads.
    """
    check_task(task)
    if len(getattr(model, "layers", fanouts)) != len(fanouts):
        raise ValueError(f"the model needs one fan-out for each of its layers, not {fanouts}")
    features, labels, target = task.features.to_dense(), task.labels, task.target
    sampled = Batches(task.graph, fanouts, batch_size, repeat)

    def losses() -> Iterator[Tensor]:
        for inputs, batch, blocks in sampled.of(task.train[torch.randperm(len(task.train))]):
            outputs = run_model(model, blocks, features, inputs)
            yield target.loss(checked_outputs(outputs, target, len(batch)), labels[batch])

    @lru_cache(maxsize=1)  # a validation set of one batch is cut out only once
    def all_heard_by(batch: tuple[int, ...]) -> tuple[Tensor, Blocks]:
        return blocks_for(sampled.graph, torch.tensor(batch), [ALL] * len(fanouts))

    @torch.no_grad()
    def outputs_for(nodes: Tensor) -> Tensor:
        parts = []
        for batch in nodes.split(max(batch_size, 512)):
            inputs, blocks = all_heard_by(tuple(batch.tolist()))
            parts.append(run_model(model, blocks, features, inputs))
        return checked_outputs(torch.cat(parts), target, len(nodes))

    def validate() -> float | tuple[float, float]:
        return target.validation(outputs_for(task.val), labels[task.val])

    with seeded(seed):
        dgl.seed(int(seed))
        run = fit(model, optimizer, losses, epochs, validate)
    tested = scores(target.predictions(outputs_for(task.test)), labels[task.test])
    return ScoredRun(**vars(run), target=target, test_scores=tested)
