"""Compare layers on one graph under one recipe, and choose among them on validation alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import dgl
import torch
from torch import Tensor

from course_lib.data.splits import MASKS, UNLABELLED, stratified_split
from course_lib.layers import GATLayer, GCNLayer, GGNNLayer, GINLayer, SAGELayer
from course_lib.layers.guards import check_graph
from course_lib.training.loop import adam, seeded
from course_lib.training.nodes import SPARSE_BELOW, NodeRun, NodeTask, train_nodes
from course_lib.training.progress import progress
from course_lib.training.stack import LayerStack, MakeLayer, NodeLinear

WIDTH = 32
ENOUGH_LABELS = 5  # in each of two classes: three to train, one to validate, one to test
ARCHITECTURES: dict[str, MakeLayer] = {
    "MLP": NodeLinear,
    "GCN": GCNLayer,
    "GraphSAGE": SAGELayer,
    "GAT": lambda in_dim, out_dim: GATLayer(in_dim, out_dim // 4, heads=4),
    "GIN": GINLayer,
    "GGNN": lambda in_dim, out_dim: GGNNLayer(out_dim),
}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    validation: dict[str, list[float]]  # each layer's accuracy, seed by seed
    probabilities: dict[str, Tensor]  # each layer's (nodes, classes), averaged over the seeds
    labels: Tensor
    test: Tensor  # the ids of the nodes that no seed trained or validated on

    @property
    def winner(self) -> str:
        """The best mean validation accuracy. A tie goes to the layer listed first."""
        return max(self.validation, key=lambda name: round(fmean(self.validation[name]), 9))

    def test_accuracy(self, name: str | None = None) -> float:
        """Of the winner's averaged predictions, or of those of the layer `name`."""
        predicted = self.probabilities[self.winner if name is None else name].argmax(dim=1)
        return int((predicted == self.labels)[self.test].sum()) / len(self.test)

    def columns(self, class_names: Sequence[str]) -> dict[str, list[Any]]:
        """The winner's predictions beside the given labels, as `save_predictions` takes them."""
        probability, predicted = self.probabilities[self.winner].max(dim=1)
        labels, test = self.labels.tolist(), set(self.test.tolist())
        return {
            "predicted": [class_names[k] for k in predicted.tolist()],
            "probability": [round(p, 3) for p in probability.tolist()],
            "given": [class_names[k] if k >= 0 else None for k in labels],
            "role": [
                "test" if node in test else "known" if k >= 0 else "unlabelled"
                for node, k in enumerate(labels)
            ],
            "model": [self.winner] * len(labels),
        }

    def __repr__(self) -> str:
        means = (f"{name} {fmean(scores):.1%}" for name, scores in self.validation.items())
        return f"<Comparison on validation: {', '.join(means)}>"


def compare_layers(
    graph: dgl.DGLGraph,
    layers: Mapping[str, MakeLayer] = ARCHITECTURES,
    seeds: Sequence[int] = range(3),
    epochs: int = 200,
    standardise: bool = True,
) -> Comparison:
    """Train each `layer(in_dim, out_dim)`, and always an MLP, once per seed.

    A fifth of each class is set aside as one test set for all seeds. Each seed divides the other
    labels afresh, 3 to 1, into training and validation. A graph's own three masks are kept
    instead, and so is a `test_mask` alone.
    """
    check_labels(graph)
    if not seeds:
        raise ValueError("a comparison needs at least one seed")
    layers = {"MLP": NodeLinear, **layers}
    graph = graph.clone()
    if standardise and "feat" in graph.ndata:
        graph.ndata["feat"] = standardised(graph.ndata["feat"])
    if "test_mask" not in graph.ndata:
        graph.ndata["test_mask"] = stratified_split(graph, seeds[0]).ndata["test_mask"]

    validation: dict[str, list[float]] = {name: [] for name in layers}
    probabilities: dict[str, Tensor] = {}
    for seed in progress(seeds, "seeds"):
        task = NodeTask.of(_with_training_masks(graph, seed), normalise=False)
        for name in (bar := progress(layers, "layers")):
            try:
                run = train_candidate(layers[name], task, seed, epochs)
            except Exception as error:
                error.add_note(f"while training {name!r} with seed {seed}")
                raise
            validation[name].append(task.accuracy(run.logits, task.val))
            probabilities[name] = probabilities.get(name, 0) + run.logits.softmax(1) / len(seeds)
            bar.status = f"{name}: {validation[name][-1]:.1%}"
    return Comparison(validation, probabilities, task.labels, task.test)


def train_candidate(layer: MakeLayer, task: NodeTask, seed: int, epochs: int) -> NodeRun:
    """The one recipe: a linear map, two rounds of `layer`, and a linear map to the classes."""
    with seeded(seed):
        encode, decode = NodeLinear(task.in_dim, WIDTH), NodeLinear(WIDTH, task.num_classes)
        model = LayerStack([encode, layer(WIDTH, WIDTH), layer(WIDTH, WIDTH), decode], dropout=0.1)
        return train_nodes(model, task, adam(model, 0.01, 5e-4), epochs, patience=20)


def standardised(features: Tensor) -> Tensor:
    """Each column with mean 0 and variance 1 over all nodes. No label is involved.

    A column of zeros and ones, or of mostly zeros, is only divided by its largest size, so that
    categories and word counts keep their zeros.
    """
    features = features.detach().float()
    spread, mean = torch.std_mean(features, dim=0, correction=0)
    zero = features == 0
    keeps_zeros = (zero | (features == 1)).all(0) | ((~zero).sum(0) < SPARSE_BELOW * len(features))
    scale = torch.where(keeps_zeros, features.abs().amax(dim=0), spread)
    return (features - mean.masked_fill(keeps_zeros, 0)).div_(scale.masked_fill(scale == 0, 1))


def check_labels(graph: dgl.DGLGraph) -> None:
    """Raise, saying why, unless the graph has enough labels for a comparison."""
    check_graph(graph)
    label = graph.ndata.get("label")
    if label is None or not (label >= 0).any():
        raise ValueError(
            "this graph has no labels to learn from: give read_graph a node table as nodes=,"
            " and name its column of classes in label="
        )
    if label.dim() != 1 or label.is_floating_point():
        raise ValueError('a comparison needs one integer class per node in graph.ndata["label"]')
    sizes = label[label >= 0].unique(return_counts=True)[1].sort(descending=True).values.tolist()
    if len(sizes) < 2:
        raise ValueError("every labelled node is in the same class, so there is nothing to learn")
    if sizes[1] < ENOUGH_LABELS:
        raise ValueError(
            f"too few labels to train, validate and test: two classes need {ENOUGH_LABELS}"
            f" labelled nodes each, and the two largest have {sizes[0]} and {sizes[1]}"
        )


def _with_training_masks(graph: dgl.DGLGraph, seed: int) -> dgl.DGLGraph:
    if all(mask in graph.ndata for mask in MASKS):
        return graph
    label, test = graph.ndata["label"].long(), graph.ndata["test_mask"].bool()
    rest = graph.clone()
    rest.ndata["label"] = label.masked_fill(test, UNLABELLED)
    split = stratified_split(rest, seed, train=0.5, val=0.25)
    split.ndata["train_mask"] = split.ndata["train_mask"] | split.ndata["test_mask"]
    split.ndata.update(label=label, test_mask=test)
    return split
