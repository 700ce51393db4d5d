"""The model of Tree-NeighborsMatch, and its training."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean

import dgl
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from course_lib.data.trees import SharedTrees, TreeMatch
from course_lib.training.loop import Run, fit, seeded
from course_lib.training.soap import Soap

TREES = 1024  # in the training set
HELD_OUT = 256  # trees drawn for the test, of which those in the training set are left out
ROUND = 25  # steps between looks at the accuracy
FITTED = 0.995  # the training accuracy that ends a run
LEARNING_RATE = 0.008  # up to width 32; beyond, it falls with the root of the width
GAIN = 4  # on the embeddings and the scores, which makes both learn faster than the layers


class TreeModel(nn.Module):
    """Embed each node's (key, value), run depth + 1 layers, and score the values at the root."""

    def __init__(self, make_layer: Callable[[int], nn.Module], task: TreeMatch, width: int) -> None:
        super().__init__()
        table = torch.randn(task.keys + 1, task.keys + 1, width) / GAIN
        table[0] = 0  # a blank node
        self.table = nn.Parameter(table)
        self.layers = nn.ModuleList(make_layer(width) for _ in range(task.depth + 1))
        self.read = nn.Linear(width, task.keys, bias=False)
        with torch.no_grad():
            self.read.weight /= GAIN
            # Without biases a blank node stays 0 until it hears from a leaf. With them, its
            # constant state drowns that message, and deep trees take far longer to start learning.
            for name, parameter in self.layers.named_parameters():
                if name.endswith("bias"):
                    parameter.zero_().requires_grad_(False)

    def embed(self, x: Tensor) -> Tensor:
        entry = x[:, 0] * len(self.table) + x[:, 1]
        return GAIN * F.embedding(entry, self.table.flatten(0, 1), padding_idx=0)

    def forward(self, shared: SharedTrees, values: Tensor) -> Tensor:
        """A row of scores for each query on each tree."""
        h = self.embed(shared.features(values))
        for layer, (rows, block) in zip(self.layers, shared.plan.steps, strict=True):
            h = layer(block, h.index_select(0, rows))
        scores: Tensor = GAIN * self.read(h.index_select(0, shared.plan.outputs))
        return scores

    def one_tree_per_query(self, graphs: list[dgl.DGLGraph], x: Tensor) -> Tensor:
        """The scores, with a copy of the tree for each query: a task's `graphs` and `features`."""
        h = self.embed(x.view(-1, 2))
        for layer, graph in zip(self.layers, graphs, strict=True):
            h = layer(graph, h)
        scores: Tensor = GAIN * self.read(h[:: x.shape[2]])
        return scores


@dataclass(frozen=True)
class TreeRun:
    accuracy: float  # of the final weights, on every query of every training tree
    steps: int
    curve: list[float]  # the accuracy on the batches of each ROUND steps
    held_out: float | None  # the accuracy on new trees; None if few keys leave no tree new


def trees_per_step(task: TreeMatch) -> int:
    return 32 if task.keys <= 16 else 16


def train_tree_match(
    make_layer: Callable[[int], nn.Module],
    task: TreeMatch,
    steps: int,
    width: int = 32,
    seed: int = 0,
) -> TreeRun:
    """Train until the training set is fitted, or for `steps` rounded up to a multiple of ROUND."""
    if steps < 1 or width < 1:
        raise ValueError(f"steps and width must be at least 1, not {steps} and {width}")
    rounds, batch = math.ceil(steps / ROUND), trees_per_step(task)
    shared = _shared_trees(task, batch)
    peak = LEARNING_RATE * min(1, (32 / width) ** 0.5)
    curve: list[float] = []

    @torch.no_grad()
    def accuracies(trees: Tensor) -> Tensor:
        return torch.cat([_right(model(shared, values), values) for values in trees.split(batch)])

    def losses() -> Iterator[Tensor]:
        seen = []
        for step in range(len(curve) * ROUND, (len(curve) + 1) * ROUND):
            for group in optimizer.param_groups:
                group["lr"] = peak * _schedule(step, rounds * ROUND)
            values = trees[torch.randint(TREES, (batch,))]
            scores = model(shared, values)
            seen.append(_right(scores, values).mean().item())
            yield F.cross_entropy(scores, values.flatten() - 1)
        curve.append(fmean(seen))

    def fitted(_: Run) -> bool:
        return curve[-1] >= 0.98 and accuracies(trees).mean().item() >= FITTED

    with seeded(seed):
        trees, model = task.random_values(TREES), TreeModel(make_layer, task, width)
        optimizer = Soap((p for p in model.parameters() if p.requires_grad), peak)
        run = fit(model, optimizer, losses, rounds, after_epoch=fitted)
        drawn = task.random_values(HELD_OUT)
    is_new = (drawn[:, None] != trees).any(dim=2).all(dim=1)
    held_out = accuracies(drawn)[is_new].mean().item() if is_new.any() else None
    return TreeRun(accuracies(trees).mean().item(), run.epochs * ROUND, curve, held_out)


def _right(scores: Tensor, values: Tensor) -> Tensor:
    """For each tree, the share of its queries that the scores answer correctly."""
    return (scores.argmax(dim=1).view_as(values) + 1 == values).float().mean(dim=1)


def _schedule(step: int, steps: int) -> float:
    """Up over the first round, and down to nothing over the last 40% of the budget."""
    return min((step + 1) / ROUND, 1, (steps - step) / (0.4 * steps))


_shared_trees = lru_cache(maxsize=8)(SharedTrees)
