"""Dense formulas that the checks of several lessons hold an answer to."""

import torch
from torch import Tensor


def mean_of_senders(A: Tensor, h: Tensor) -> Tensor:
    """A h, with each row of A scaled to sum to 1. An empty row gives 0."""
    total = A.sum(dim=1, keepdim=True)
    return A @ h / total.masked_fill(total == 0, 1)


def laplacian(A: Tensor) -> Tensor:
    return A.sum(dim=1).diag() - A


def looped(A: Tensor, weight: float = 1) -> Tensor:
    return A + weight * torch.eye(len(A))


def both_sides(matrix: Tensor, degree: Tensor) -> Tensor:
    """The matrix with its rows and its columns divided by √degree."""
    return degree[:, None].rsqrt() * matrix * degree.rsqrt()


def a_hat(A: Tensor) -> Tensor:
    return both_sides(looped(A), A.sum(dim=1) + 1)
