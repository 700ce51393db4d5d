"""Which embeddings are the same but for rounding, and how safe that verdict is."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial.distance import squareform
from torch import Tensor

MAX_ROWS = 3000  # every pair is compared
ROUNDING = 1e-12  # a relative distance: some 4,500 times float64's precision


@dataclass(frozen=True, eq=False)
class Separation:
    """Distances are relative to the longest row. Trust the classes if `noise` ≪ `gap`."""

    classes: Tensor  # per row, numbered from 0 in order of first appearance
    noise: float  # the largest distance that counted as none
    gap: float  # the smallest that counted; infinite if all rows are the same

    @property
    def count(self) -> int:
        return int(self.classes.max()) + 1


def separation(rows: Tensor) -> Separation:
    """Group the float64 rows that lie within ROUNDING of one another.

    Distances are compared rather than rounded values, which would part two numbers on either
    side of a rounding boundary.
    """
    if rows.dim() != 2 or not 1 <= len(rows) <= MAX_ROWS:
        raise ValueError(f"separation takes 1 to {MAX_ROWS:,} rows, not shape {tuple(rows.shape)}")
    distances = relative_distances(rows)
    close = distances <= ROUNDING
    first_match = (squareform(close) | np.eye(len(rows), dtype=bool)).argmax(axis=1)
    return Separation(
        torch.from_numpy(first_match).unique(return_inverse=True)[1],
        noise=float(distances.max(where=close, initial=0)),
        gap=float(distances.min(where=~close, initial=np.inf)),
    )


def relative_distances(rows: Tensor) -> np.ndarray:
    """The distance between each two rows, over the length of the longest row."""
    if rows.dtype != torch.float64:
        raise TypeError(f"{rows.dtype} rounds small differences away: run the model in float64")
    if not rows.isfinite().all():
        raise ValueError("the embeddings hold NaN or infinite values")
    # Squares may overflow or vanish. Scaling by a power of two prevents that and rounds nothing.
    values = rows.detach().numpy()
    rows = torch.from_numpy(np.ldexp(values, -np.frexp(np.abs(values).max(initial=0))[1]))
    return torch.pdist(rows).div_(float(rows.norm(dim=1).max()) or 1).numpy()
