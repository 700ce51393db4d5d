"""The lowest eigenvalue of a sparse Laplacian, beyond the eigenvectors that are known."""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import scipy.sparse as sp
from scipy.linalg import eigvalsh
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from course_lib.theory.factors import factored_solver, factoring_steps

DENSE_UP_TO = 200  # nodes
MAX_RESTARTS = 400  # of the Lanczos iteration, about ten products each
SHIFT = 1e-12  # makes a Laplacian invertible


def lowest_eigenvalue(M: sp.csr_array, without: sp.csr_array) -> float:
    """Of a symmetric M with eigenvalues in [0, 2], apart from the orthonormal eigenvectors that
    are the columns of `without`.

    Lanczos iteration goes first, for about as long as it would take to factorise M.
    """
    size = M.shape[0]
    if size <= DENSE_UP_TO:
        lifted = (M + 3 * without @ without.T).toarray()
        return float(eigvalsh(lifted, subset_by_index=[0, 0])[0])

    def largest(multiply: Callable[[np.ndarray], np.ndarray], restarts: int) -> float:
        def projected(x: np.ndarray) -> np.ndarray:
            rest: np.ndarray = x - without @ (without.T @ x)
            return rest

        operator = LinearOperator(M.shape, lambda x: projected(multiply(projected(x))), dtype=float)
        start = np.random.default_rng(0).standard_normal(size)
        return float(eigsh(operator, 1, which="LA", v0=start, tol=1e-9, maxiter=restarts)[0][0])

    steps = factoring_steps(M)
    with suppress(ArpackNoConvergence):
        return 3 - largest(lambda x: 3 * x - M @ x, int(np.clip(steps / 10, 5, MAX_RESTARTS)))
    if steps < math.inf:
        solve = factored_solver(sp.csr_array(M + SHIFT * sp.eye_array(size)))
        with suppress(ArpackNoConvergence):
            return 1 / largest(solve, MAX_RESTARTS) - SHIFT
    raise ValueError(
        f"the lowest eigenvalues of this graph of {size:,} nodes lie too close together to"
        " separate: try one component, or a part of it"
    )
