"""Effective resistance: the voltage that drives one unit of current between two nodes."""

import math
from collections.abc import Callable

import dgl
import numpy as np
import scipy.sparse as sp
import torch
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import cg
from torch import Tensor

from course_lib.data.convert import checked_pairs
from course_lib.theory.factors import factored_solver, factoring_steps
from course_lib.theory.operators import laplacian, require_undirected

MAX_ITERATIONS = 5000  # of conjugate gradients, one pass over the edges each


def effective_resistance(graph: dgl.DGLGraph, pairs: ArrayLike) -> Tensor:
    """R_ij = (δ_i − δ_j)ᵀ L⁺ (δ_i − δ_j) for each pair (i, j), at one sparse solve a pair.

    Each link is one ohm: parallel links each conduct, and loops carry nothing. Between two
    components the resistance is infinite.
    """
    require_undirected(graph, "effective resistance")
    ends = checked_pairs(pairs, graph.num_nodes())
    L = laplacian(graph)
    _, component = connected_components(L)
    # Earthing one node of each component makes L invertible, and changes no voltage difference.
    earth = np.zeros(graph.num_nodes())
    earth[np.unique(component, return_index=True)[1]] = 1
    solve = _solver(sp.csr_array(L + sp.diags_array(earth)), len(ends))

    def resistance(i: int, j: int) -> float:
        if component[i] != component[j]:
            return np.inf
        current = np.zeros(graph.num_nodes())
        current[i] += 1
        current[j] -= 1
        return float(current @ solve(current))

    return torch.tensor([resistance(i, j) for i, j in ends], dtype=torch.float64)


def _solver(M: sp.csr_array, uses: int) -> Callable[[np.ndarray], np.ndarray]:
    """Iterates for about as long as it would take to factorise M, and then uses the factors."""
    steps = factoring_steps(M)
    iterations = int(min(steps / max(uses, 1), MAX_ITERATIONS))
    by_degree, factored = sp.diags_array(1 / M.diagonal()), None

    def solve(b: np.ndarray) -> np.ndarray:
        nonlocal factored
        if iterations and factored is None:
            x, unfinished = cg(M, b, rtol=1e-8, maxiter=iterations, M=by_degree)
            if not unfinished:
                return np.asarray(x)
        if steps == math.inf:
            raise ValueError(
                f"the voltages on this graph of {len(b):,} nodes did not settle in"
                f" {MAX_ITERATIONS:,} iterations: try a part of it"
            )
        factored = factored or factored_solver(M)
        return factored(b)

    return solve
