from unittest.mock import Mock

import dgl
import networkx as nx
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from layer_cases import ONE_ROUND, features, graphs, make

from course_lessons.gcn.tasks import mixed_graph
from course_lib import GATLayer, GCNLayer, MessagePassing, load_cora, train_gat, train_gcn
from course_lib.data.splits import MASKS
from course_lib.layers.sparse import SparseRows
from course_lib.training.blocks import ALL, blocks_for
from course_lib.training.loop import adam, seeded
from course_lib.training.nodes import NodeTask, train_nodes
from course_lib.training.sampling import Batches
from course_lib.training.stack import LayerStack


def steps_on_blocks(model):
    """A list that notes whether each training step gets blocks. `hops` can fall back unseen."""
    noted = []

    def note(layer, inputs):
        if layer.training:
            noted.append(inputs[0].is_block)

    model.layers[0].register_forward_pre_hook(note)
    return noted


def nearby_blocks(graph, targets, hops):
    inputs, _, blocks = next(Batches(graph, [ALL] * hops, len(targets)).of(targets))
    return inputs, blocks


class ReadsEverything(MessagePassing):
    def __init__(self, self_loops):
        super().__init__()
        self.self_loops, self.W = self_loops, torch.nn.Linear(3, 3)

    def prepare(self, graph, h):
        # The degree on a block leaves stored loops out, so only a layer with its own reads it.
        graph.ndata["h"] = self.W(h) / (1 + graph.ndata["in_degree"] * self.self_loops)

    def message(self, edges):
        length = edges.src["place"] - edges.dst["place"]
        factor = edges.data["weight"] * (1 + edges.data["type"]) + length
        return {"m": factor[:, None] * edges.src["h"]}

    def update(self, nodes):
        return {"h": nodes.data["h"] + nodes.data["agg"]}


@settings(max_examples=20)
@given(graphs().filter(lambda graph: graph.num_nodes() >= 3), st.booleans())
def test_hops_changes_nothing_on_weighted_typed_directed_multigraphs(graph, self_loops):
    nodes, edges = graph.num_nodes(), graph.num_edges()
    with seeded(0):
        graph.edata.update(weight=torch.rand(edges), type=torch.randint(3, (edges,)))
        graph.ndata.update(feat=torch.randn(nodes, 3), place=torch.rand(nodes))
    graph.ndata["label"] = torch.arange(nodes) % 2
    graph.ndata.update({name: torch.arange(nodes) == k for k, name in enumerate(MASKS)})

    def train(hops):
        with seeded(0):
            model = LayerStack([ReadsEverything(self_loops) for _ in range(2)], torch.tanh)
        optimizer = torch.optim.SGD(model.parameters(), 0.01)
        on_blocks = steps_on_blocks(model)
        run = train_nodes(model, NodeTask.of(graph), optimizer, 3, hops=hops)
        assert on_blocks == [hops is not None] * 3
        return run.train_loss + run.val_loss

    assert train(2) == pytest.approx(train(None), rel=1e-3, abs=1e-4)


@st.composite
def graphs_with_targets(draw):
    graph = draw(graphs())
    ids = st.integers(0, graph.num_nodes() - 1)
    return graph, torch.tensor(draw(st.lists(ids, min_size=1, unique=True)))


@settings(max_examples=40)
@given(graphs_with_targets(), st.integers(1, 3))
def test_the_inputs_are_the_nodes_that_reach_the_targets(case, hops):
    graph, targets = case
    backwards = graph.to_networkx().reverse()
    reach = (nx.ego_graph(backwards, node, hops) for node in targets.tolist())
    assert sorted(nearby_blocks(graph, targets, hops)[0].tolist()) == sorted(set().union(*reach))


@pytest.mark.parametrize("name", ONE_ROUND)
@settings(max_examples=10)
@given(case=graphs_with_targets())
def test_a_block_gives_the_whole_graphs_rows(name, case):
    graph, targets = case
    layer, h = make(name), features(graph)
    inputs, (block,) = nearby_blocks(graph, targets, 1)
    torch.testing.assert_close(layer(block, h[inputs]), layer(graph, h)[targets])


# GraphConv counts out-degrees, which a block gets wrong, so it must be given the whole graph.
@pytest.mark.parametrize("layer", [GCNLayer, GATLayer, dgl.nn.GraphConv])
def test_without_dropout_training_takes_the_same_steps(layer):
    task = NodeTask.of(mixed_graph(0.9, 90))

    def train(hops):
        with seeded(0):
            model = LayerStack.of(layer, [task.in_dim, 8, task.num_classes])
        on_blocks = steps_on_blocks(model)
        run = train_nodes(model, task, torch.optim.SGD(model.parameters(), 0.5), 10, hops=hops)
        assert on_blocks == [hops is not None and layer is not dgl.nn.GraphConv] * 10
        return run

    whole, near = train(None), train(2)
    assert near.val_loss == pytest.approx(whole.val_loss, abs=1e-5)
    torch.testing.assert_close(near.logits, whole.logits)


def test_with_hops_an_epoch_leaves_far_nodes_out():
    task, sizes = NodeTask.of(load_cora(0)), []
    model = LayerStack.of(GCNLayer, [task.in_dim, 8, task.num_classes])
    model.layers[1].register_forward_hook(lambda _, __, rows: sizes.append(len(rows)))
    train_nodes(model, task, adam(model, 0.01), 1, hops=2)
    assert sizes[-3:] == [140, 500, 2708]  # training, validation, and the final outputs


@pytest.mark.parametrize("recipe", [train_gcn, train_gat])
def test_a_recipe_cuts_blocks_only_where_few_nodes_train(recipe, monkeypatch):
    cut = Mock(wraps=blocks_for)
    monkeypatch.setattr("course_lib.training.nodes.blocks_for", cut)
    graph = load_cora(0)
    graph.ndata["train_mask"] = ~(graph.ndata["val_mask"] | graph.ndata["test_mask"])
    recipe(graph, epochs=1)
    assert not cut.called
    recipe(load_cora(0), epochs=1)
    assert cut.called


def test_hops_must_be_the_number_of_layers():
    task = NodeTask.of(mixed_graph(0.9, 90))
    model = LayerStack.of(GCNLayer, [task.in_dim, 8, task.num_classes])
    with pytest.raises(ValueError, match="2 layers, but got 3 blocks"):
        train_nodes(model, task, adam(model, 0.01), 1, hops=3)


def test_rows_of_sparse_features():
    matrix = torch.tensor([[0.0, 1, 0], [0, 0, 0], [2, 0, 3], [0, 4, 0]])
    rows = torch.tensor([2, 1, 0, 2])
    assert SparseRows.of(matrix)[rows].to_dense().equal(matrix[rows])
