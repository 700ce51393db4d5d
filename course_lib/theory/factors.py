"""Factorising a graph's Laplacian, and judging beforehand whether iteration would be quicker.

Iteration is quick on well-connected graphs, whose factors would be dense. On paths, trees and
grids it is the other way round. M is symmetric, with no zero on its diagonal.
"""

import math
from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import splu

MAX_CYCLES = 2000  # with no more independent cycles than this, a graph factorises like a tree
MAX_BAND_WORK = 2e11  # multiplications of a banded factorisation; a 500 × 500 grid takes 3e10
BAND_WORK_PER_ENTRY = 500  # that takes about as long as iteration spends on an entry of M


def factoring_steps(M: sp.csr_array) -> float:
    """About how many steps of iteration cost as much as the factors; infinite if out of reach."""
    size = M.shape[0]
    if (M.nnz - size) / 2 - size < MAX_CYCLES:
        return 0
    position = np.argsort(reverse_cuthill_mckee(sp.csr_array(M), symmetric_mode=True))
    rows, columns = M.nonzero()
    band = np.zeros(size, dtype=np.int64)
    np.maximum.at(band, rows, position[rows] - position[columns])
    work = float(np.square(band, dtype=float).sum())
    return work / (BAND_WORK_PER_ENTRY * M.nnz) if work < MAX_BAND_WORK else math.inf


def factored_solver(M: sp.csr_array) -> Callable[[np.ndarray], np.ndarray]:
    """The function from b to M⁻¹b, for a positive definite M."""
    # Minimum degree gives the sparsest factors, but takes time quadratic in a hub's degree.
    has_hub = np.diff(M.indptr).max() > 10 * math.sqrt(M.shape[0])  # COLAMD puts these last
    order = "COLAMD" if has_hub else "MMD_AT_PLUS_A"
    return splu(sp.csc_array(M), order, 0, options={"SymmetricMode": True}).solve
