"""Each layer, forward and backward, against dgl.nn and PyG: dense features of width 64.

Graphs have ten edges per node, with uniform or heavy-tailed degrees. A ratio is the peer's figure
over ours. Time is taken once each side has seen the graph. Memory is the peak of all allocations,
from a new graph to the end of its second pass, so it includes the indexes that a side keeps.
"""

import argparse
import copy
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import dgl
import memray
import torch
import torch_geometric.nn as pyg
from timing import print_table, take_turns

from course_lib import ChebLayer, GATLayer, GCNLayer, GGNNLayer, GINLayer, SAGELayer

WIDTH = 64
SECONDS_PER_CELL = 1.5  # and at least seven turns


def make_graph(edges, heavy_tailed):
    nodes = edges // 10
    odds = torch.arange(1.0, nodes + 1) ** (-0.8 if heavy_tailed else 0.0)
    ends = torch.randperm(nodes)[torch.multinomial(odds, 2 * edges, replacement=True)].view(-1, 2)
    src, dst = ends[ends[:, 0] != ends[:, 1]].T.contiguous()
    return dgl.graph((src, dst), num_nodes=nodes)


def on_graph(layer, **settings):
    return lambda graph: partial(layer, graph, **settings)


def on_looped_graph(layer):
    return lambda graph: partial(layer, graph.add_self_loop())


def on_edge_index(layer):
    return lambda graph: partial(layer, edge_index=torch.stack(graph.edges()))


def pairs():
    """By layer and peer, ours and theirs: each takes a graph, and gives a function of features."""
    gcn, gat = on_graph(GCNLayer(WIDTH, WIDTH)), on_graph(GATLayer(WIDTH, 8, heads=8))
    gin = GINLayer(WIDTH, WIDTH)
    return {
        ("GCN", "`dgl.nn`"): (gcn, on_looped_graph(dgl.nn.GraphConv(WIDTH, WIDTH))),
        ("GAT", "`dgl.nn`"): (gat, on_looped_graph(dgl.nn.GATConv(WIDTH, 8, 8))),
        ("GraphSAGE", "`dgl.nn`"): (
            on_graph(SAGELayer(WIDTH, WIDTH)),
            on_graph(dgl.nn.SAGEConv(WIDTH, WIDTH, "mean")),
        ),
        ("GIN", "`dgl.nn`"): (on_graph(gin), on_graph(dgl.nn.GINConv(copy.deepcopy(gin.mlp)))),
        ("GGNN", "`dgl.nn`"): (
            on_graph(GGNNLayer(WIDTH)),
            on_graph(dgl.nn.GatedGraphConv(WIDTH, WIDTH, 1, 1)),
        ),
        ("ChebNet", "`dgl.nn`"): (
            on_graph(ChebLayer(WIDTH, WIDTH, order=2)),
            on_graph(dgl.nn.ChebConv(WIDTH, WIDTH, 3, activation=None), lambda_max=[2.0]),
        ),
        ("GCN", "PyG"): (gcn, on_edge_index(pyg.GCNConv(WIDTH, WIDTH))),
        ("GAT", "PyG"): (gat, on_edge_index(pyg.GATConv(WIDTH, 8, 8))),
    }


def one_pass(layer, h, upstream):
    layer(h).flatten(1).backward(upstream)
    h.grad = None


def features(graph):
    h = torch.randn(graph.num_nodes(), WIDTH, requires_grad=True)
    return h, torch.randn_like(h)


def time_ratio(ours, theirs, graph):
    inputs = features(graph)
    sides = {"ours": ours(graph), "theirs": theirs(graph)}
    passes = {name: partial(one_pass, layer, *inputs) for name, layer in sides.items()}
    take_turns(passes, 1)
    turns = max(7, int(SECONDS_PER_CELL / sum(take_turns(passes, 1).values())))
    seconds = take_turns(passes, turns)
    return seconds["theirs"] / seconds["ours"]


def peak_bytes(side, graph):
    unseen, inputs = dgl.graph(graph.edges(), num_nodes=graph.num_nodes()), features(graph)
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder, "allocations")
        with memray.Tracker(capture):
            layer = side(unseen)
            for _ in range(2):
                one_pass(layer, *inputs)
        return memray.FileReader(capture).metadata.peak_memory


def memory_ratio(ours, theirs, graph):
    # The lesser of two, as the kernels' libraries claim scratch space once per process.
    our_peak, their_peak = (
        min(peak_bytes(side, graph) for _ in range(2)) for side in (ours, theirs)
    )
    return their_peak / our_peak


def column(edges):
    """By table and row, the two ratios for graphs of this size."""
    torch.manual_seed(0)
    graphs, cells = [make_graph(edges, heavy) for heavy in (False, True)], {}
    for table, ratio in (("Time", time_ratio), ("Memory", memory_ratio)):
        for (layer, peer), sides in pairs().items():
            if table == "Time" or peer != "PyG":
                cells[table, layer, peer] = ", ".join(f"{ratio(*sides, g):.2f}" for g in graphs)
    return cells


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edges", nargs="*", type=int, default=[10**3, 10**4, 10**5, 10**6])
    sizes = parser.parse_args().edges
    # A process for each size: the heap that a large graph leaves behind speeds up smaller ones.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        columns = list(pool.map(column, sizes))
    for table in ("Time", "Memory"):
        rows = [[*key[1:], *(c[key] for c in columns)] for key in columns[0] if key[0] == table]
        print_table([table, "Against", *(f"{edges:,} edges" for edges in sizes)], rows)


if __name__ == "__main__":
    main()
