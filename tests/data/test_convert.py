import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib.data.convert import (
    adjacency,
    check_node,
    from_networkx,
    from_pairs,
    sparse_adjacency,
    to_dgl,
    to_networkx,
    undirected,
)

NODES = [10, 2, "x", (0, 1)]
node = st.sampled_from(NODES)


@settings(max_examples=60)
@given(
    st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]),
    st.lists(st.tuples(node, node, st.integers(1, 3)), max_size=8),
)
def test_every_form_has_the_matrix_that_networkx_gives(kind, edges):
    network = kind()
    network.add_nodes_from(NODES)
    network.add_weighted_edges_from(edges)
    graph = to_dgl(network, weight="weight")
    counts = nx.to_numpy_array(network, weight=None).T
    assert np.array_equal(sparse_adjacency(graph).toarray(), counts)
    for name, weights in ((None, None), ("weight", graph.edata["weight"])):
        expected = nx.to_numpy_array(network, weight=name).T
        assert np.array_equal(adjacency(graph, weights), expected)
        assert np.array_equal(nx.to_numpy_array(to_networkx(graph), weight=name).T, expected)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_to_networkx_picks_the_plainest_class(kind):
    assert type(to_networkx(to_dgl(kind([(0, 1), (0, 1), (1, 2)])))) is kind


def test_features_and_names_stay_with_their_nodes():
    network = nx.Graph()
    network.add_node(10, age=1, place=[2, 3])
    network.add_node(2, age=4, place=[5, 6])
    network.add_node("x", age=7, place=np.array([8, 9]))
    named = from_networkx(network, features=["age", "place"])
    assert named.names == ["10", "2", "x"]
    assert named.graph.ndata["feat"].tolist() == [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
    with pytest.raises(ValueError, match="node 10 has no attribute 'height'"):
        from_networkx(network, features=["height"])
    network.nodes[2]["age"] = "old"
    with pytest.raises(ValueError, match="'age' must hold numbers"):
        from_networkx(network, features="age")


def test_nodes_that_read_the_same_are_refused():
    with pytest.raises(ValueError, match="both be named '7'"):
        from_networkx(nx.Graph([(7, "7")]))


def test_undirected_keeps_isolated_nodes_and_owns_its_edges():
    pairs = torch.tensor([[0, 1], [1, 1]])
    graph = undirected(pairs, 3)
    pairs.zero_()
    assert adjacency(graph).tolist() == [[0, 1, 0], [1, 1, 0], [0, 0, 0]]
    assert undirected([], 2).num_nodes() == 2


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [([(0, -1)], "no node -1"), ([(0, 3)], "no node 3"), ([(0, 1.5)], "integers"), ([0], "pairs")],
)
def test_bad_ids_are_refused(pairs, cause):
    with pytest.raises(ValueError, match=cause):
        undirected(pairs, 3)


def test_adjacency_refuses_a_huge_graph_and_wrong_weights():
    with pytest.raises(ValueError, match="use sparse_adjacency"):
        adjacency(undirected([], 10_001))
    with pytest.raises(ValueError, match="each of 2 edges"):
        adjacency(undirected([(0, 1)], 2), torch.ones(1))


@pytest.mark.parametrize(
    ("pairs", "weights", "kind"),
    [
        ([], [], nx.Graph),
        ([(0, 1), (1, 0), (1, 1)], [2, 2, 3], nx.Graph),
        ([(0, 1), (1, 0)], [np.nan, np.nan], nx.Graph),
        ([(0, 1), (1, 0)], [2, 3], nx.DiGraph),
        ([(0, 1), (0, 1), (1, 0), (1, 0)], [2, 3, 3, 2], nx.MultiGraph),
        ([(0, 1), (1, 0), (0, 1)], [2, 2, 2], nx.MultiDiGraph),
    ],
)
def test_to_networkx_chooses_the_plainest_kind_that_loses_nothing(pairs, weights, kind):
    assert type(to_networkx(from_pairs(pairs, 2, directed=True, weights=weights))) is kind


def test_a_node_is_one_id():
    with pytest.raises(ValueError, match=r"one node id, but got shape \(1,\)"):
        check_node(undirected([(0, 1)], 2), torch.tensor([1]))
