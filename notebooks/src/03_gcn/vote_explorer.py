"""Lesson 3: one prediction, opened up into the votes of a node and its neighbours."""

from collections.abc import Sequence

import dgl
import torch
from torch import Tensor, nn

from course_lib.data.intake import (
    take_features,
    take_graph,
)
from course_lib.data.layer_intake import (
    take_layer,
)
from course_lib.theory.influence import influence
from course_lib.theory.votes import votes_for
from course_lib.training.nodes import NodeRun
from course_lib.training.stack import LayerStack
from course_lib.viz import (
    Explorer,
    GraphView,
    Heatmap,
    Scale,
    Scene,
    Slider,
    Strong,
    circle_layout,
)

MAX_VOTERS = 9
EXAMPLES_PER_OUTCOME = 4
OUTCOMES = (
    "Wrong either way",
    "Misled by neighbours",
    "Corrected by neighbours",
    "Right either way",
)


def one_prediction(
    run: NodeRun,
    classes: Sequence[str] | None = None,
    nodes: Sequence[int] | None = None,
    headings: Sequence[str] | None = None,
) -> Explorer:
    """The last layer's votes for `nodes`: by default, a few test nodes of each outcome.

    `headings` are short names of the classes, for the columns.
    """
    task, model = run.task, take_layer(run.model)
    if not isinstance(model, LayerStack) or len(model.layers) < 2:
        raise TypeError("one_prediction needs the run of a LayerStack with two or more layers")
    graph, label = take_graph(task.graph), task.labels
    classes = classes or [f"class {k}" for k in range(task.num_classes)]
    with torch.no_grad():
        hidden = model.states(graph, take_features(graph, task.features.to_dense()))[-2]
    nodes = nodes or _examples(run, model.layers[-1], hidden)
    ballots = {node: _ballot(model.layers[-1], graph, hidden, node) for node in nodes}
    own_choice = {node: int(votes[0].argmax()) for node, (_, votes) in ballots.items()}
    is_right = run.logits.argmax(dim=1) == label
    kinds = {
        node: OUTCOMES[2 * is_right[node] + (own_choice[node] == label[node])] for node in nodes
    }
    first_of_kind = {kind: node for node, kind in reversed(kinds.items())}

    def draw(node: int) -> Scene:
        voters, votes = ballots[node]
        # Adding one number to all of a row's scores changes no prediction, so centre each row.
        scores = torch.cat([votes, votes.sum(dim=0, keepdim=True)])
        scores = scores - scores.mean(dim=1, keepdim=True)
        shown = voters[:MAX_VOTERS]
        rows = ["itself", *(f"from {j}" for j in shown[1:].tolist())]
        if len(voters) > MAX_VOTERS:
            others = scores[MAX_VOTERS:-1].sum(dim=0, keepdim=True)
            scores = torch.cat([scores[:MAX_VOTERS], others, scores[-1:]])
            rows.append(f"{len(voters) - MAX_VOTERS} others")
        winner, reach = int(scores[-1].argmax()), float(scores.abs().max()) or 1.0
        names = [classes[k] if k >= 0 else None for k in label[shown].tolist()]
        ring = torch.as_tensor(circle_layout(max(len(shown) - 1, 1)))[: len(shown) - 1]
        return Scene(
            GraphView(
                dgl.node_subgraph(graph, shown.to(graph.idtype)),
                title="True classes",
                positions=torch.cat([torch.zeros(1, 2), ring]),
                names=shown.tolist(),
                text="",
                groups=names,
                palette=classes,
                rings=[0],
            ),
            Heatmap(
                scores,
                title="Votes for each class, each row centred on 0",
                rows=[*rows, "total"],
                columns=headings or classes,
                numbers=".1f",
                scale=Scale(low=-reach, high=reach),
                highlight=[(0, own_choice[node]), (len(scores) - 1, winner)],
                legend=False,
            ),
            widths=(2, 3),
            height=340,
            readout=[
                Strong(kinds[node]),
                f"First row alone: {classes[own_choice[node]]}. Predicted: {classes[winner]}"
                f" ({scores[-1].softmax(0)[winner]:.0%}). True: {names[0]}.",
            ],
            alt=f"The votes of node {node} and its neighbours add up to {classes[winner]}.",
        )

    start = first_of_kind.get("Corrected by neighbours", nodes[0])
    return Explorer(
        "One prediction, opened up",
        "Add up a column of votes. Then find a node whose neighbours change the result.",
        {"node": Slider("Node", nodes, value=start)},
        draw,
        presets={kind: {"node": node} for kind, node in sorted(first_of_kind.items())},
    )


def _ballot(
    layer: nn.Module, graph: dgl.DGLGraph, hidden: Tensor, node: int
) -> tuple[Tensor, Tensor]:
    """The voters, and votes that add up to the node's output.

    Training lets the bias cancel what all votes have in common. So it is shared among them by
    their influence, which in a GCN is proportional to Â_ij. In one row, it would pass for a vote.
    """
    voters, votes, rest = votes_for(layer, graph, hidden, node)
    shares = influence(layer, graph, hidden, node)[voters].to(votes.dtype)
    shares[0] += 1 - shares.sum()  # all of it, if no voter has any influence
    return voters, votes + shares[:, None] * rest


def _examples(run: NodeRun, layer: nn.Module, hidden: Tensor) -> list[int]:
    """The clearest test nodes of each outcome, among those with a few neighbours if possible."""
    task = run.task
    degree = task.graph.in_degrees()
    edgeless = dgl.remove_edges(task.graph, task.graph.edges("eid"))
    with torch.no_grad():
        own = layer(edgeless, hidden.clone())  # an estimate of each node's own vote, but larger
    outcome = 2 * (run.logits.argmax(dim=1) == task.labels) + (own.argmax(dim=1) == task.labels)
    clarity = _lead(run.logits) * _lead(own)
    drawable = (degree >= 3) & (degree < MAX_VOTERS)
    order = task.test[(clarity + drawable)[task.test].argsort(descending=True)]
    by_outcome = (order[outcome[order] == k][:EXAMPLES_PER_OUTCOME] for k in range(len(OUTCOMES)))
    return sorted(torch.cat(list(by_outcome)).tolist())


def _lead(scores: Tensor) -> Tensor:
    """By how much each row's likeliest class is ahead of the next."""
    first, second = scores.softmax(dim=1).topk(2).values.T
    lead: Tensor = first - second
    return lead
