"""Receptive fields, measured by changing one input at a time."""

from copy import deepcopy

import dgl
import torch
from torch import Tensor, nn

MAX_NODES = 2000  # the work is a few passes per node
DIRECTIONS = 4  # in which each input is pushed


def receptive_fields(layer: nn.Module, graph: dgl.DGLGraph, h: Tensor, depth: int) -> Tensor:
    """`fields[k, i, j]`: whether changing h_j can change node i after k rounds of `layer`.

    One round is measured, and the rounds are chained. Followed through several rounds, any one
    change may be lost to a maximum, a ReLU or rounding, which would hide a path that exists.
    """
    if graph.num_nodes() > MAX_NODES:
        raise ValueError(f"receptive_fields takes graphs of up to {MAX_NODES:,} nodes")
    one_round = _who_moves_whom(deepcopy(layer).eval(), graph, h).float()
    fields = [torch.eye(len(h), dtype=torch.bool)]
    for _ in range(depth):
        fields.append(one_round @ fields[-1].float() > 0)
    return torch.stack(fields)


@torch.no_grad()
def _who_moves_whom(layer: nn.Module, graph: dgl.DGLGraph, h: Tensor) -> Tensor:
    """`moved[i, j]`: whether some change of h_j changes the layer's output at node i."""
    untouched = layer(graph, h.clone())
    if untouched.shape != h.shape:
        raise ValueError("a layer can be repeated only if it keeps the width of its input")
    # Far and both ways, to win a maximum or wake a ReLU. Uneven, or a normalisation undoes it.
    far = 1000 * torch.randn(DIRECTIONS, h.shape[1], generator=torch.Generator().manual_seed(0))
    moved = torch.zeros(len(h), len(h), dtype=torch.bool)
    for j in range(len(h)):
        for push in [*far, *-far]:
            changed = h.clone()
            changed[j] += push
            moved[:, j] |= (layer(graph, changed) != untouched).any(dim=1)
    return moved
