"""A GIN epoch on MUTAG: the course's way against that of DGL's GIN example.

Both sides have the same model, starting weights, batch size and number of steps. DGL's example
uses dgl.nn.GINConv and plain Adam, and batches anew with GraphDataLoader at every pass. After each
epoch it scores the held-out graphs and the training graphs. `train_graphs` scores only the
held-out ones, so it is timed both as it stands and with that further pass.
"""

import copy

import torch
import torch.nn.functional as F
from dgl.dataloading import GraphDataLoader
from dgl.nn import GINConv
from timing import print_table, take_turns

from course_lib.data.datasets import load_mutag
from course_lib.data.folds import stratified_folds
from course_lib.training.graphs import GraphClassifier, GraphTask, normalised_gin, train_graphs
from course_lib.training.loop import adam

EPOCHS, TURNS = 50, 3


def train_as_the_example(model, loaders):
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(EPOCHS):
        model.train()
        for batch, classes in loaders[0]:
            optimizer.zero_grad()
            F.cross_entropy(model(batch, batch.ndata["feat"]), classes).backward()
            optimizer.step()
        model.eval()
        with torch.no_grad():
            for loader in loaders:
                sum((model(batch, batch.ndata["feat"]).argmax(1) == y).sum() for batch, y in loader)


def compare(width, batch_size):
    graphs, labels = load_mutag()
    for graph in graphs:  # the example's graphs carry no bond types
        del graph.edata["bond"]
    val, test, *rest = stratified_folds(labels, 10)
    train = torch.cat(rest)
    ours = GraphClassifier(normalised_gin, [7, *[width] * 4], 2)
    theirs = copy.deepcopy(ours)
    theirs.stack.layers = torch.nn.ModuleList(GINConv(layer.mlp) for layer in theirs.stack.layers)

    task = GraphTask(graphs, labels)
    training = task.batch(train)
    torch.testing.assert_close(training.logits(ours), training.logits(theirs))
    loaders = [
        GraphDataLoader([(graphs[k], labels[k]) for k in ids], batch_size=batch_size, shuffle=True)
        for ids in (train, val)
    ]

    def train_ours(after_epoch=None):
        split = train, val, test
        train_graphs(ours, task, split, adam(ours, 0.01), EPOCHS, batch_size, after_epoch)

    sides = {
        "theirs": lambda: train_as_the_example(theirs, loaders),
        "as it stands": train_ours,
        "same passes": lambda: train_ours(lambda run: training.loss_and_accuracy(ours)),
    }
    seconds = take_turns(sides, TURNS)
    peer = seconds.pop("theirs")
    cells = [f"{1e3 * time / EPOCHS:.0f} ms, {peer / time:.1f}×" for time in seconds.values()]
    return f"{width}, {batch_size}", f"{1e3 * peer / EPOCHS:.0f} ms", *cells


if __name__ == "__main__":
    torch.manual_seed(0)
    header = ["Width, batch", "DGL's example", "`train_graphs`", "Scoring the training set too"]
    # The example's setting, then that of `mpnn-course reproduce gin-mutag`.
    print_table(header, (compare(*setting) for setting in [(16, 128), (32, 32)]))
