import networkx as nx
import pytest
import torch
import torch.nn.functional as F

from course_lib.data.convert import to_dgl
from course_lib.layers import (
    BasicLayer,
    GATLayer,
    GCNLayer,
    GGNNLayer,
    GINLayer,
    MessagePassing,
    SAGELayer,
    reduce_max,
)
from course_lib.theory.receptive import receptive_fields


class Normalised(SAGELayer):
    def prepare(self, graph, h):
        super().prepare(graph, F.normalize(h - h.mean(dim=1, keepdim=True)))


LAYERS = {
    "GCN": lambda: GCNLayer(3, 3),
    "GAT": lambda: GATLayer(3, 3),
    "GGNN": lambda: GGNNLayer(3),
    "max": lambda: BasicLayer(3, 3, reduce=reduce_max),
    "ReLU": lambda: GINLayer(3, 3),
    "normalised": lambda: Normalised(3, 3),
}


def hops(network):
    return torch.from_numpy(nx.floyd_warshall_numpy(network)).T


@pytest.mark.parametrize("name", LAYERS)
def test_the_field_is_the_nodes_within_reach_whatever_the_weights(name):
    for seed in range(12):
        network = nx.gnp_random_graph(10, 0.2, seed=seed, directed=True)
        fields = receptive_fields(LAYERS[name](), to_dgl(network), torch.randn(10, 3), 4)
        assert fields.equal(hops(network) <= torch.arange(5)[:, None, None])


def test_a_far_node_is_not_lost_to_rounding():
    network = nx.path_graph(40)
    fields = receptive_fields(GCNLayer(2, 2), to_dgl(network), torch.randn(40, 2), 39)
    assert fields.equal(hops(network) <= torch.arange(40)[:, None, None])


def test_without_an_own_term_the_field_is_the_ends_of_walks():
    network = nx.cycle_graph(6)
    adjacency = torch.from_numpy(nx.to_numpy_array(network))
    fields = receptive_fields(MessagePassing(), to_dgl(network), torch.ones(6, 1), 3)
    assert all(fields[k].equal(adjacency.matrix_power(k) > 0) for k in range(4))


def test_a_layer_that_ignores_its_neighbours_sees_only_itself():
    layer = SAGELayer(2, 2)
    torch.nn.init.zeros_(layer.W_neigh.weight)
    fields = receptive_fields(layer, to_dgl(nx.path_graph(4)), torch.randn(4, 2), 3)
    assert fields[3].equal(torch.eye(4, dtype=torch.bool))


def test_a_layer_that_changes_the_width_is_refused():
    with pytest.raises(ValueError, match="keeps the width"):
        receptive_fields(GCNLayer(2, 3), to_dgl(nx.path_graph(4)), torch.ones(4, 2), 2)
