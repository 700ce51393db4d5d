import dgl
import networkx as nx
import pytest
import torch
import torch.nn.functional as F
from dgl.nn import GATv2Conv
from hypothesis import given, settings
from layer_cases import (
    GRAPHS,
    WIDTH,
    assert_same_with_gradients,
    counts,
    features,
    graph_of,
    graphs,
    randomised,
)

from course_lib.layers.gatv2 import GATv2Layer


def dense_gatv2(layer, A, h):
    heads = []
    for z, a in zip(layer.W(h).chunk(layer.heads, 1), layer.a, strict=True):
        weight = A.clone().fill_diagonal_(1) * (F.leaky_relu(z[:, None] + z, 0.2) @ a).exp()
        heads.append(weight / weight.sum(1, keepdim=True) @ z)
    return torch.cat(heads, 1) + layer.bias


def agrees_with_the_formula(graph):
    layer, h = randomised(GATv2Layer(WIDTH, 2, heads=3)), features(graph).requires_grad_()
    expected = dense_gatv2(layer, counts(graph), h)
    assert_same_with_gradients(layer(graph, h), expected, [h, *layer.parameters()])


@pytest.mark.parametrize("name", GRAPHS)
def test_awkward_graphs(name):
    agrees_with_the_formula(graph_of(*GRAPHS[name]))


@given(graphs())
@settings(max_examples=20)
def test_any_graph(graph):
    agrees_with_the_formula(graph)


def test_agrees_with_dgl():
    graph = dgl.from_networkx(nx.karate_club_graph())
    layer, h = randomised(GATv2Layer(WIDTH, 2, heads=3)), features(graph)
    peer = GATv2Conv(WIDTH, 2, 3, bias=False, share_weights=True).double()
    peer.fc_src.weight.data, peer.attn.data = layer.W.weight.data, layer.a.data[None]
    expected = peer(dgl.add_self_loop(graph), h).flatten(1) + layer.bias
    torch.testing.assert_close(layer(graph, h), expected)


def test_has_no_unused_weights():
    assert set(GATv2Layer(2, 2).state_dict()) == {"W.weight", "a", "bias"}
