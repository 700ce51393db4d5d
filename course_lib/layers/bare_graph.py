"""A graph's edges without its data, kept from call to call.

Training shows a layer the same edges thousands of times, so whatever depends on them alone is
worked out once: the checks, the self-loops, the degrees and DGL's own indexes.
"""

from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import dgl
import numpy as np
import torch
from torch import Tensor
from xxhash import xxh3_64_intdigest

from course_lib.layers.guards import checked_edges


class BareGraph(dgl.DGLGraph):
    """A DGLGraph with ready answers to what `update_all` would ask DGL's C++ core at each call."""

    device = torch.device("cpu")
    ids: Tensor  # 0, 1, 2, ...
    degree: Tensor  # a column
    counted: object = None  # the structure that these two describe; a layer may change its own

    @classmethod
    @torch.inference_mode(False)  # what is kept here may be used in training later
    def of(cls, src: np.ndarray, dst: np.ndarray, num_nodes: int) -> "BareGraph":
        edges = torch.from_numpy(src), torch.from_numpy(dst)
        bare = cls(dgl.graph(edges, num_nodes=num_nodes)._graph)
        bare.ids, bare.counted = torch.arange(num_nodes), bare._graph
        bare.degree = torch.bincount(edges[1], minlength=num_nodes)[:, None]
        return bare

    def is_pinned(self) -> bool:
        return False

    def __getitem__(self, edge_type: Any) -> dgl.DGLGraph:
        return self if [edge_type] == self.canonical_etypes else super().__getitem__(edge_type)

    def node_ids(self) -> Tensor:
        return self.ids if self.counted is self._graph else torch.arange(self.num_nodes())

    def in_degrees(self, v: Any = dgl.ALL, etype: Any = None) -> Any:
        if v is dgl.ALL and self.counted is self._graph and not self.is_written_on():
            return self.degree.flatten().int()
        return super().in_degrees(v, etype)

    def is_written_on(self) -> bool:
        """Whether a layer has changed the kept tensors in place, as `degree += 1` would."""
        return bool(self.degree._version or self.ids._version)


@dataclass
class _Seen:
    index: object  # DGL replaces it whenever it adds or removes a node or an edge
    live: list[np.ndarray]  # the graph's own src and dst, which may alias the user's tensors
    fingerprints: list[int]  # reading the edges once is quicker than comparing them with a copy
    bare: dict[bool, BareGraph] = field(default_factory=dict)  # without and with loops

    def describes(self, graph: dgl.DGLGraph) -> bool:
        return self.index is graph._graph and self.fingerprints == _fingerprints(self.live)


def _fingerprints(arrays: list[np.ndarray]) -> list[int]:
    return [xxh3_64_intdigest(ids.data) for ids in arrays]


_SEEN: WeakKeyDictionary[dgl.DGLGraph, _Seen] = WeakKeyDictionary()


def bare_graph(graph: dgl.DGLGraph, self_loops: bool) -> BareGraph:
    """With `self_loops`, stored loops give way to one per receiving node, listed last."""
    seen = _SEEN.get(graph) if isinstance(graph, dgl.DGLGraph) else None
    if seen is None or not seen.describes(graph):
        live = [ids.numpy() for ids in checked_edges(graph)]
        seen = _SEEN[graph] = _Seen(graph._graph, live, _fingerprints(live))
    bare = seen.bare.get(self_loops)
    if bare is None or bare.is_written_on():
        src, dst = (ids.astype(np.int32) for ids in seen.live)
        if self_loops:
            links, loops = src != dst, np.arange(graph.num_dst_nodes(), dtype=np.int32)
            src, dst = np.append(src[links], loops), np.append(dst[links], loops)
        bare = seen.bare[self_loops] = BareGraph.of(src, dst, graph.num_src_nodes())
    return bare
