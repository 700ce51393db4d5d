"""How much one node's output depends on each node's input, for any `model(graph, h)`.

Each function costs one forward pass, and one backward pass per output column. The model runs in
evaluation mode, and is left as it was found.
"""

from collections.abc import Callable, Iterator

import dgl
import torch
from torch import Tensor, nn
from torch.autograd import grad

from course_lib.data.convert import check_node

Model = Callable[[dgl.DGLGraph, Tensor], Tensor]
MAX_JACOBIAN_ENTRIES = 100_000_000  # 400 MB of float32


def jacobian_blocks(model: Model, graph: dgl.DGLGraph, h: Tensor, node: int) -> Tensor:
    """Of shape (nodes, output width, input width): block j is ∂h_i / ∂x_j, for i = `node`."""
    x, output = _forward(model, graph, h, node)
    if len(output) * x.numel() > MAX_JACOBIAN_ENTRIES:
        raise ValueError(
            f"this Jacobian has {len(output) * x.numel():,} entries and the limit is"
            f" {MAX_JACOBIAN_ENTRIES:,}: use influence, which does not store it"
        )
    return torch.stack(list(_gradients(output, x)), dim=1)


def sensitivity(model: Model, graph: dgl.DGLGraph, h: Tensor, node: int) -> Tensor:
    """‖∂h_i / ∂x_j‖₂ for each j: the most that a small change of x_j is magnified in h_i."""
    norms: Tensor = torch.linalg.matrix_norm(jacobian_blocks(model, graph, h, node), ord=2)
    return norms


def influence(model: Model, graph: dgl.DGLGraph, h: Tensor, node: int) -> Tensor:
    """Each j's share of the absolute entries of ∂h_i / ∂x_j (Xu and others, 2018).

    The shares sum to 1, or are all 0 if the output of `node` depends on no input.
    """
    x, output = _forward(model, graph, h, node)
    scores = torch.zeros(len(x), dtype=torch.float64)
    for gradient in _gradients(output, x):
        scores += gradient.abs().sum(dim=1)
    return scores / (scores.sum() or 1)


def _forward(model: Model, graph: dgl.DGLGraph, h: Tensor, node: int) -> tuple[Tensor, Tensor]:
    """A copy of `h` that gradients reach, and the output row of `node`."""
    check_node(graph, node)
    if h.dim() != 2 or not h.is_floating_point():
        raise ValueError(
            f"a Jacobian needs float features of shape (nodes, width), not {h.dtype}"
            f" of shape {tuple(h.shape)}"
        )
    modules = list(model.modules()) if isinstance(model, nn.Module) else []
    modes = [module.training for module in modules]
    x = h.detach().clone().requires_grad_()
    try:
        for module in modules:
            module.training = False
        with torch.enable_grad():
            output = model(graph.local_var(), x.clone())  # the model may write on either
            if output.dim() == 0 or len(output) != graph.num_nodes():
                raise ValueError(
                    f"the model must return a row for each of {graph.num_nodes()} nodes,"
                    f" not {tuple(output.shape)}"
                )
            return x, output[node].reshape(-1)
    finally:
        for module, mode in zip(modules, modes, strict=True):
            module.training = mode


def _gradients(output: Tensor, x: Tensor) -> Iterator[Tensor]:
    # One pass per column: DGL's built-ins cannot be vectorised over the columns.
    with torch.enable_grad():
        columns = output.unbind()
    for column in columns:
        gradient = None
        if output.requires_grad:
            (gradient,) = grad(column, x, retain_graph=True, allow_unused=True)
        yield torch.zeros_like(x) if gradient is None else gradient
