import dgl
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from layer_cases import (
    ARCHITECTURES,
    GRAPHS,
    assert_same_with_gradients,
    counts,
    features,
    graph_of,
    graphs,
    make,
)

from course_lib.layers import BasicLayer, GGNNLayer, GINLayer, trace, weighted_message
from course_lib.layers.sparse import SparseRows

every_layer = pytest.mark.parametrize("name", ARCHITECTURES)
quickly = settings(max_examples=15)


def assert_dense_formula(name, graph):
    layer, h = make(name), features(graph).requires_grad_()
    expected = ARCHITECTURES[name][1](layer, counts(graph), h)
    assert_same_with_gradients(layer(graph, h), expected, [h, *layer.parameters()])


@every_layer
@pytest.mark.parametrize("case", GRAPHS)
def test_dense_formula_on_awkward_graphs(name, case):
    assert_dense_formula(name, graph_of(*GRAPHS[case]))


@every_layer
@quickly
@given(graph=graphs())
def test_dense_formula_on_any_graph(name, graph):
    assert_dense_formula(name, graph)


@every_layer
@quickly
@given(graph=graphs(), data=st.data())
def test_renumbering_nodes_and_edges_only_reorders_the_output(name, graph, data):
    new_id = torch.tensor(data.draw(st.permutations(range(graph.num_nodes()))))
    order = torch.tensor(data.draw(st.permutations(range(graph.num_edges()))), dtype=torch.long)
    src, dst = graph.edges()
    renumbered = dgl.graph((new_id[src[order]], new_id[dst[order]]), num_nodes=graph.num_nodes())
    layer, h = make(name), features(graph)
    torch.testing.assert_close(layer(renumbered, h[new_id.argsort()])[new_id], layer(graph, h))


@every_layer
@quickly
@given(parts=st.lists(graphs(), min_size=2, max_size=3))
def test_a_batch_reads_out_as_its_graphs_do_alone(name, parts):
    layer, inputs = make(name), [features(part, seed) for seed, part in enumerate(parts)]
    batch = dgl.batch(parts)
    batch.ndata["out"] = layer(batch, torch.cat(inputs))
    alone = [layer(part, h).sum(0) for part, h in zip(parts, inputs, strict=True)]
    torch.testing.assert_close(dgl.sum_nodes(batch, "out"), torch.stack(alone))


@pytest.mark.parametrize("name", ["gcn", "gat"])
def test_stored_loops_make_no_difference(name):
    layer, plain = make(name), graph_of(*GRAPHS["path"])
    for case in ("one loop", "all loops", "doubled loops"):
        looped = graph_of(*GRAPHS[case])
        torch.testing.assert_close(layer(looped, features(plain)), layer(plain, features(plain)))


@every_layer
@pytest.mark.parametrize("as_sparse", [SparseRows.of, torch.Tensor.to_sparse])
def test_sparse_features_give_the_dense_result(name, as_sparse):
    graph, layer = graph_of(*GRAPHS["parallel edges"]), make(name)
    h = torch.tensor([[0, 2, 0], [0, 0, 0], [-1, 3, 0], [0, 0, 0]], dtype=torch.float64)
    assert_same_with_gradients(layer(graph, as_sparse(h)), layer(graph, h), [*layer.parameters()])


def test_weights_scale_rows_when_there_are_as_many_edges_as_columns():
    graph = graph_of([(0, 1), (1, 2), (2, 0)], 3)
    graph.edata["weight"] = torch.tensor([1.0, 10.0, 100.0])
    layer, h = BasicLayer(3, 3, message=weighted_message), torch.ones(3, 3)
    traced = trace(layer, graph, h)
    assert traced.aggregates.tolist() == [[100] * 3, [1] * 3, [10] * 3]
    torch.testing.assert_close(layer(graph, h), traced.outputs)


def test_gins_epsilon_learns_when_it_is_made_a_parameter():
    graph, layer = graph_of([(0, 1)], 2), GINLayer(1, 1)
    layer.eps, layer.mlp = torch.nn.Parameter(torch.tensor(0.0)), torch.nn.Identity()
    layer(graph, torch.tensor([[2.0], [3.0]])).sum().backward()
    assert layer.eps.grad == 5


@pytest.mark.parametrize("gate", ["reset_gate", "update_gate"])
def test_a_hard_gate_may_give_booleans(gate):
    class Hard(torch.nn.Module):
        def forward(self, scores):
            return scores > 0

    torch.manual_seed(0)
    graph, layer, h = graph_of([(0, 1), (1, 2)], 3), GGNNLayer(4), torch.randn(3, 4)
    setattr(layer, gate, Hard())
    seen = trace(layer, graph, h)
    z, c = seen.node_data["update_gate"].float(), seen.node_data["candidate"]
    torch.testing.assert_close(seen.outputs, (1 - z) * h + z * c)
