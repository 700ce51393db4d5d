"""Training on Cora: `train_gcn` and `train_gat` against the same recipes on dgl.nn and PyG.

A run is 200 epochs, as in the peers' examples; an epoch is one training step and one evaluation.
The sides take turns, run by run, and each turn has a new seed and split. Our time includes
preparing the features and the graph; the peers get their features ready-made.
"""

import argparse
from functools import partial

import dgl
import torch
import torch.nn.functional as F
import torch_geometric.nn as pyg
from timing import print_table, training_rows

from course_lib import load_cora, train_gat, train_gcn

EPOCHS = 200
RECIPES = {"GCN": (train_gcn, F.relu, 0.5, 0.01), "GAT": (train_gat, F.elu, 0.6, 0.005)}


def dgl_layers(model, graph):
    looped = graph.add_self_loop()
    if model == "GCN":
        layers = [dgl.nn.GraphConv(1433, 16), dgl.nn.GraphConv(16, 7)]
    else:
        attend = partial(dgl.nn.GATConv, attn_drop=0.6)
        layers = [attend(1433, 8, 8), attend(64, 7, 1)]
    return layers, lambda layer, h: layer(looped, h).flatten(1)


def pyg_layers(model, graph):
    edges = torch.stack(graph.edges())
    if model == "GCN":
        layers = [pyg.GCNConv(1433, 16), pyg.GCNConv(16, 7)]
    else:
        layers = [pyg.GATConv(1433, 8, 8, dropout=0.6), pyg.GATConv(64, 7, dropout=0.6)]
    return layers, lambda layer, h: layer(h, edges)


def dropped(features, rate):
    if not features.is_sparse:
        return F.dropout(features, rate)
    kept = F.dropout(features.values(), rate)
    return torch.sparse_coo_tensor(
        features.indices(), kept, features.shape, is_coalesced=True, check_invariants=False
    )


def train_peer(model, make_layers, features, graph, seed, epochs, input_dropout=True):
    """The test accuracy at the lowest validation loss."""
    torch.manual_seed(seed)
    _, activation, rate, lr = RECIPES[model]
    (first, second), call = make_layers(model, graph)
    groups = [
        {"params": first.parameters(), "weight_decay": 5e-4},
        {"params": second.parameters(), "weight_decay": 5e-4 * (model == "GAT")},
    ]
    optimizer = torch.optim.Adam(groups, lr=lr)
    label, train, val, test = (
        graph.ndata[name] for name in ("label", "train_mask", "val_mask", "test_mask")
    )

    def forward(training):
        h = dropped(features, rate) if training and input_dropout else features
        h = F.dropout(activation(call(first.train(training), h)), rate, training)
        return call(second.train(training), h)

    history = []
    for _ in range(epochs):
        optimizer.zero_grad()
        F.cross_entropy(forward(True)[train], label[train]).backward()
        optimizer.step()
        with torch.no_grad():
            logits = forward(False)
        accuracy = (logits[test].argmax(1) == label[test]).float().mean().item()
        history.append((F.cross_entropy(logits[val], label[val]).item(), accuracy))
    return min(history)[1]


def contenders(model, dense):
    """Functions from a graph, a seed and a number of epochs to the test accuracy."""
    recipe = RECIPES[model][0]
    runs = {"Ours": lambda graph, seed, epochs: recipe(graph, seed, epochs=epochs).test_accuracy}
    for kind, features in (("dense", dense), ("sparse", dense.to_sparse())):
        for peer, layers in (("`dgl.nn`", dgl_layers), ("PyG", pyg_layers)):
            runs[f"{peer}, {kind}"] = partial(train_peer, model, layers, features)
    if model == "GCN":  # DGL's example leaves out the paper's dropout on the input
        runs["`dgl.nn`, dense, no input dropout"] = partial(
            runs["`dgl.nn`, dense"], input_dropout=False
        )
    return runs


def rows(model, splits):
    runs = contenders(model, F.normalize(splits[0].ndata["feat"], p=1))
    return ((model, *row) for row in training_rows(runs, splits, EPOCHS))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=5)
    splits = [load_cora(seed) for seed in range(parser.parse_args().splits)]
    header = ["Model", "Library, features", "Run (s)", "Epoch (ms)", "Ratio", "Test accuracy"]
    print_table(header, (row for model in RECIPES for row in rows(model, splits)))


if __name__ == "__main__":
    main()
