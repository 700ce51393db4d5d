"""Look for a narrow cut: sort the nodes along the slowest eigenvector, and try every threshold.

A is the adjacency matrix of a connected, undirected graph with at least one link and no loops.
"""

import warnings

import numpy as np
import scipy.sparse as sp
from scipy.linalg import eigh
from scipy.sparse.csgraph import breadth_first_order, dijkstra
from scipy.sparse.linalg import lobpcg

DENSE_UP_TO = 500  # nodes
STEPS = 150  # of the iteration on a larger graph, one pass over the edges each


def slow_pattern(A: sp.csr_array) -> tuple[np.ndarray, float]:
    """A value per node that differs little along links, and an upper bound on the spectral gap.

    Up to DENSE_UP_TO nodes, the bound is the gap and the values are D^-½ times its eigenvector.
    Beyond, the work is fixed, and the bound is the Rayleigh quotient of wherever it ends.
    """
    root = np.sqrt(A.sum(axis=1))[:, None]

    def laplacian_times(x: np.ndarray) -> np.ndarray:
        return np.asarray(x - A @ (x / root) / root)

    if len(root) <= DENSE_UP_TO:
        _, vector = eigh(laplacian_times(np.eye(len(root))), subset_by_index=[1, 1])
    else:
        start = root * _smooth_start(A)[:, None]
        with warnings.catch_warnings(action="ignore"):  # stopping early is the plan
            _, vector = lobpcg(
                laplacian_times, start, Y=root, largest=False, tol=1e-8, maxiter=STEPS
            )
    vector = vector - root * (root * vector).sum() / np.square(root).sum()
    bound = (vector * laplacian_times(vector)).sum() / np.square(vector).sum()
    return (vector / root).ravel(), float(bound)


def _smooth_start(A: sp.csr_array) -> np.ndarray:
    """Hops from a remote node: nearly the answer on paths and grids, where iteration is slowest."""
    remote = breadth_first_order(A, 0, return_predecessors=False)[-1]
    hops = dijkstra(A, indices=remote, unweighted=True)
    # By symmetry, the hops alone could be at right angles to the answer.
    return np.asarray(hops + 0.1 * np.random.default_rng(0).standard_normal(len(hops)))


def sweep_cut(A: sp.csr_array, values: np.ndarray) -> tuple[np.ndarray, float]:
    """Of the cuts at a threshold on `values`, the one of least conductance, and that conductance.

    The cut is a mask of the side with the smaller sum of degrees. Its conductance is the number
    of links that cross, over that sum.
    """
    order = np.argsort(values, kind="stable")
    position = np.argsort(order)
    degree = np.diff(A.indptr)
    # As a node crosses over, its links to later nodes join the cut and the others leave it.
    to_later = position[A.indices] > np.repeat(position, degree)
    later = np.add.reduceat(to_later, A.indptr[:-1], dtype=np.int64)
    crossing = (2 * later - degree)[order].cumsum()[:-1]
    volume = degree[order].cumsum()[:-1]
    conductance = crossing / np.minimum(volume, A.nnz - volume)
    best = conductance.argmin()
    first = position <= best
    return first if 2 * volume[best] <= A.nnz else ~first, float(conductance[best])
