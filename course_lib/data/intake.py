"""The door through which explorers, measures and trainers take a graph and its features.

What comes out is a private copy, so nothing that is done to it reaches the caller.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import dgl
import networkx as nx
import numpy as np
import torch
from torch import Tensor

from course_lib.data.convert import checked_pairs, plain_edge_data, with_attributes

AnyGraph: TypeAlias = dgl.DGLGraph | nx.Graph


def check_size(
    graph: AnyGraph, max_nodes: int | None = None, max_edges: int | None = None, to: str = "use"
) -> None:
    """Raise unless this is a graph within the limits. `to` completes "too large to ..."."""
    if not isinstance(graph, dgl.DGLGraph | nx.Graph):
        raise TypeError(f"expected a DGLGraph or a networkx graph, not {type(graph).__name__}")
    sizes = {"nodes": graph.number_of_nodes(), "edges": graph.number_of_edges()}
    for (unit, size), limit in zip(sizes.items(), (max_nodes, max_edges), strict=True):
        if limit is not None and size > limit:
            raise ValueError(
                f"a graph with {size:,} {unit} is too large to {to} (at most {limit:,}):"
                " cut a part out with course_lib.viz.neighbourhood(graph, node)"
            )


def take_graph(
    graph: AnyGraph, max_nodes: int | None = None, max_edges: int | None = None, to: str = "use"
) -> dgl.DGLGraph:
    """A DGL copy with int64 ids: the same nodes and edges in order, their data, and the batch."""
    check_size(graph, max_nodes, max_edges, to)
    if graph.number_of_nodes() == 0:
        raise ValueError("this graph has no nodes")
    taken = with_attributes(graph) if isinstance(graph, nx.Graph) else _copy(graph)
    if "weight" in taken.edata:
        check_finite(taken.edata["weight"], 'edata["weight"]', "edge")
    return taken


def _copy(graph: dgl.DGLGraph) -> dgl.DGLGraph:
    if graph.is_block:
        raise ValueError("this is a sampled block: pass the graph that it was sampled from")
    if not graph.is_homogeneous:
        raise ValueError("this graph has several node or edge types: use dgl.to_homogeneous")
    ends = torch.stack(graph.formats("coo").edges()).long()
    checked_pairs(ends.T.numpy(), graph.num_nodes())
    copy = dgl.graph((ends[0], ends[1]), num_nodes=graph.num_nodes())
    copy.ndata.update({name: rows.detach().clone() for name, rows in graph.ndata.items()})
    copy.edata.update({name: rows.detach().clone() for name, rows in graph.edata.items()})
    if graph.batch_size > 1:
        copy.set_batch_num_nodes(graph.batch_num_nodes().long().clone())
        copy.set_batch_num_edges(graph.batch_num_edges().long().clone())
    return copy


def take_union(graphs: Sequence[AnyGraph]) -> dgl.DGLGraph:
    """The graphs side by side, as one batch, with all edge data and the node data that all have."""
    parts = [take_graph(graph) for graph in graphs]
    if len({"feat" in part.ndata for part in parts}) > 1:
        raise ValueError('give all the graphs the same columns in ndata["feat"], or none')
    union = dgl.batch(parts, ndata=None, edata=None)
    for name in set.intersection(*(set(part.ndata) for part in parts)):
        union.ndata[name] = _joined([part.ndata[name] for part in parts], f'ndata["{name}"]')
    for name, like in {k: rows for part in parts for k, rows in part.edata.items()}.items():
        pieces = [p.edata.get(name, plain_edge_data(name, like, p.num_edges())) for p in parts]
        union.edata[name] = _joined(pieces, f'edata["{name}"]')
    return union


def _joined(pieces: list[Tensor], name: str) -> Tensor:
    if len({piece.shape[1:] for piece in pieces}) > 1:
        raise ValueError(f"the graphs need the same number of columns in {name}")
    return torch.cat(pieces)


def take_names(graph: AnyGraph, names: Sequence[Any] | None = None) -> list[str]:
    """Each node as text: `names`, or else a networkx graph's own nodes, or else the ids."""
    check_size(graph)
    count = graph.number_of_nodes()
    if names is None:
        return list(map(str, graph if isinstance(graph, nx.Graph) else range(count)))
    if len(names) != count:
        raise ValueError(f"{len(names)} names were given for {count} nodes")
    return list(map(str, names))


def take_features(graph: dgl.DGLGraph, x: Any = None, dtype: torch.dtype | None = None) -> Tensor:
    """A finite float matrix with a row per node: a copy of `x`, or else of `ndata["feat"]`.

    A vector becomes one column. Without `dtype`, float64 tensors stay and the rest is float32.
    """
    return checked_features(graph, x, dtype).clone()


def checked_features(
    graph: dgl.DGLGraph, x: Any = None, dtype: torch.dtype | None = None
) -> Tensor:
    """As `take_features`, but no copy, for features that are private already."""
    name = 'ndata["feat"]' if x is None else "the feature matrix"
    if x is None:
        if "feat" not in graph.ndata:
            raise ValueError('this graph has no features: store them in ndata["feat"]')
        x = graph.ndata["feat"]
    if not isinstance(x, Tensor):
        try:
            x = torch.from_numpy(np.array(x, dtype=np.float64)).to(dtype or torch.float32)
        except (TypeError, ValueError):
            raise TypeError(f"{name} must be a tensor of numbers, not {type(x).__name__}") from None
    if x.dim() not in (1, 2) or len(x) != graph.num_nodes() or x.numel() == 0:
        raise ValueError(
            f"{name} needs {graph.num_nodes()} rows, one per node, and at least one column,"
            f" but has shape {tuple(x.shape)}"
        )
    dtype = dtype or (torch.float64 if x.dtype == torch.float64 else torch.float32)
    rows: Tensor = x.detach().to_dense().to(dtype).reshape(len(x), -1)
    check_finite(rows, name)
    return rows


def check_finite(rows: Tensor, name: str, unit: str = "node") -> None:
    """Raise at the first row that holds NaN or infinity, which would pass for a finding."""
    # Any such value shows in the sum, which is many times faster to test than every entry.
    if not rows.sum().isfinite() and not rows.isfinite().all():
        place = (~rows.isfinite()).nonzero()[0]
        found = "NaN" if rows[tuple(place)].isnan() else "infinity"
        where = f" at {unit} {int(place[0])}" if rows.dim() else ""
        raise ValueError(f"{name} must be finite, but holds {found}{where}")
