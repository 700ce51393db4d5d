import math

import dgl
import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from layer_cases import GRAPHS, graph_of, graphs

from course_lib.data.convert import sparse_adjacency, to_dgl
from course_lib.theory import diagnosis
from course_lib.theory.cuts import slow_pattern
from course_lib.theory.diagnosis import diagnose, homophily


def words(finding):
    return " ".join(repr(finding).split())


def labelled(network, labels):
    graph = to_dgl(network)
    graph.ndata["label"] = torch.tensor(labels)
    return graph


def assert_agrees_with_networkx(graph):
    found = diagnose(graph)
    arrows = nx.MultiDiGraph(dgl.to_networkx(dgl.remove_self_loop(graph)))
    links = nx.Graph(arrows)
    parts = list(nx.connected_components(links))
    assert found.components.count == len(parts)
    assert found.components.largest == max(map(len, parts))
    assert found.components.isolated == nx.number_of_isolates(links)
    assert found.components.strong == nx.number_strongly_connected_components(arrows)
    assert found.components.one_way == 2 * len(links.edges) - len(nx.DiGraph(arrows).edges)
    assert found.degrees.each.tolist() == [degree for _, degree in arrows.in_degree]
    assert "nan" not in repr(found)
    cut = found.bottleneck
    if not links.edges:
        assert math.isnan(found.gap.value) and not len(cut.links)
        return
    part = links.subgraph(nx.node_connected_component(links, cut.side[0]))
    gap = nx.normalized_laplacian_spectrum(part)[1]
    assert len(part) == found.components.largest
    assert found.gap.exact and found.gap.value == pytest.approx(gap)
    assert cut.conductance == pytest.approx(nx.conductance(part, cut.side))
    assert set(map(tuple, cut.links)) == set(nx.edge_boundary(part, cut.side))
    assert gap / 2 - 1e-9 <= cut.conductance <= math.sqrt(2 * gap)  # Cheeger's inequality
    assert cut.resistance == pytest.approx(nx.resistance_distance(part, *cut.links[0]))


@pytest.mark.parametrize("name", GRAPHS)
def test_awkward_graphs(name):
    assert_agrees_with_networkx(graph_of(*GRAPHS[name]))


@settings(max_examples=40)
@given(graphs())
def test_any_small_graph(graph):
    assert_agrees_with_networkx(graph)


def test_the_bridge_of_a_barbell_is_named_although_it_is_not_the_first_component():
    graph = to_dgl(nx.disjoint_union(nx.path_graph(2), nx.barbell_graph(5, 0)))
    cut = diagnose(graph, list("abcdefghijkl")).bottleneck
    assert sorted(cut.ends) == ["g", "h"]
    assert (cut.conductance, cut.curvature, cut.resistance) == pytest.approx((1 / 21, -1.2, 1))
    assert "Little gets across" in words(cut)
    assert "not narrow" in words(diagnose(to_dgl(nx.complete_graph(6))).bottleneck)


@pytest.mark.parametrize(
    "network",
    [nx.path_graph(600), nx.grid_2d_graph(15, 40), nx.barabasi_albert_graph(600, 3, seed=0)],
    ids=["path", "grid", "hubs"],
)
def test_the_estimate_lies_just_above_the_gap(network):
    gap = np.linalg.eigvalsh(nx.normalized_laplacian_matrix(network).toarray())[1]
    _, bound = slow_pattern(sparse_adjacency(to_dgl(network)))
    assert gap - 1e-12 <= bound < 1.25 * gap


def test_a_large_graph_says_what_is_estimated_and_left_out(monkeypatch):
    monkeypatch.setattr(diagnosis, "EXACT_UP_TO", 100)
    halves = nx.disjoint_union(*(nx.random_regular_graph(4, n, seed=0) for n in (300, 400)))
    halves.add_edges_from([(0, 300), (1, 301)])
    found = diagnose(to_dgl(halves))
    assert found.bottleneck.side.tolist() == list(range(300))
    assert "at most" in words(found.gap) and "left out" in words(found.bottleneck)


@pytest.mark.parametrize("directed", [False, True])
def test_adjusted_homophily_is_assortativity(directed):
    network = nx.gnm_random_graph(30, 90, seed=0, directed=directed)
    labels = [node % 5 // 2 for node in network]
    nx.set_node_attributes(network, dict(enumerate(labels)), "label")
    expected = nx.attribute_assortativity_coefficient(network, "label")
    assert homophily(labelled(network, labels)).adjusted == pytest.approx(expected)


def test_homophily_reads_no_loops_gaps_or_test_labels():
    graph = labelled(nx.Graph([(0, 1), (1, 2), (2, 3), (2, 4), (0, 0)]), [0, 0, 1, -1, 1])
    graph.ndata["test_mask"] = torch.arange(5) == 4
    found = homophily(graph)
    assert (found.edges, found.share, found.chance) == (4, 0.5, 0.75**2 + 0.25**2)


@pytest.mark.parametrize(
    ("labels", "advice"),
    [
        ([0] * 20 + [1] * 20, "alike"),
        ([0, 1] * 20, "differ"),
        ([0, 0, 1, 1] * 10, "close to chance"),
        ([0] * 40, "several classes"),
        ([-1] * 40, "not measured"),
    ],
)
def test_advice_on_homophily(labels, advice):
    assert advice in words(homophily(labelled(nx.cycle_graph(40), labels)))


def test_advice_on_degrees_and_mixing():
    star, ring = (diagnose(to_dgl(make(30))) for make in (nx.star_graph, nx.cycle_graph))
    assert "There are hubs" in words(star.degrees) and "equal" in words(ring.degrees)
    assert "shallow" in words(star.gap) and "slowly" in words(ring.gap)


def test_colours_with_and_without_features():
    graph = to_dgl(nx.path_graph(7))
    graph.ndata["feat"] = torch.eye(7)[:, :1]
    found = diagnose(graph).colours
    assert (found.from_edges, found.with_features, found.rounds) == (4, 7, None)
    long = diagnose(to_dgl(nx.path_graph(100))).colours
    assert (long.from_edges, long.rounds) == (9, 8) and "stopped after 8" in words(long)


def test_refusals(monkeypatch):
    graph = to_dgl(nx.path_graph(3))
    with pytest.raises(ValueError, match="2 names for 3 nodes"):
        diagnose(graph, ["a", "b"])
    with pytest.raises(ValueError, match="one integer class"):
        diagnose(labelled(nx.path_graph(2), [0.5, 1.5]))
    monkeypatch.setattr(diagnosis, "MAX_EDGES", 3)
    monkeypatch.delattr(diagnosis, "checked_edges")  # short of memory, DGL aborts in listing edges
    with pytest.raises(ValueError, match="limited to 3 edges"):
        diagnose(graph)
