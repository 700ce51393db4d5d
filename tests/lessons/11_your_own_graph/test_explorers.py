import networkx as nx
import pytest
import torch

from course_lessons.your_own_graph import figures
from course_lessons.your_own_graph.explorers import predictions, tour
from course_lessons.your_own_graph.figures import around_the_cut, scoreboard
from course_lib.data.reader import read_graph
from course_lib.theory.diagnosis import diagnose
from course_lib.training.comparison import Comparison
from course_lib.viz.testing import sweep

MARKUP = "</script><b>$x$"


def toured(network, also=(), directed=False):
    loaded = read_graph(network, directed=directed)
    return tour(loaded, diagnose(loaded.graph, loaded.names), also)


def test_the_tour_counts_receptive_fields():
    network = nx.lollipop_graph(5, 6)
    for values, scene in sweep(toured(network, also=["8"])):
        name, degree, heard, drawn = scene.readout[1]
        size = len(nx.ego_graph(network, int(name), values["layers"]))
        assert (degree, heard, drawn) == (network.degree[int(name)], f"{size} of 11", size)
        assert name == {"Most senders": "4", "Fewest": "10", "“8”": "8"}.get(values["stop"], name)


def test_a_node_downstream_is_drawn_but_not_heard():
    explorer = toured(nx.path_graph(3, nx.DiGraph), also="1", directed=True)
    scene = explorer.scene(stop="“1”")
    assert scene.panels[0].faded.tolist() == [False, False, True]
    assert scene.readout[1][2] == "2 of 3"


def test_a_large_graph_is_drawn_in_part():
    scene = toured(nx.star_graph(400)).scene(stop="Most senders")
    assert scene.readout[1] == ["0", 400, "401 of 401", 60]


@pytest.mark.parametrize("network", [nx.empty_graph(1), nx.empty_graph(3), nx.Graph([(0, 0)])])
def test_graphs_without_links(network):
    loaded = read_graph(network)
    assert toured(network).scene().readout[1][2] == f"1 of {len(network)}"
    assert around_the_cut(loaded, diagnose(loaded.graph)).png.width > 0


def test_names_stay_text_and_an_unknown_one_is_refused():
    explorer = toured(nx.Graph([(MARKUP, "007")]), also=["007"])
    assert explorer.scene(stop="“007”").panels[0].tooltips[1].startswith(MARKUP)
    assert MARKUP not in explorer.to_html()
    with pytest.raises(ValueError, match="no node is named '7'"):
        toured(nx.Graph([(MARKUP, "007")]), also=["7"])


def test_predictions_show_each_layers_own_numbers():
    network = nx.path_graph("abcde")
    nx.set_node_attributes(network, {"a": "no", "e": "yes"}, "label")
    nx.set_edge_attributes(network, -2, "weight")
    loaded = read_graph(network)
    yes = {"MLP": torch.full((5,), 0.4), "mine": torch.tensor([0, 0.05, 0.52, 0.9, 1])}
    probabilities = {name: torch.stack([1 - p, p], dim=1) for name, p in yes.items()}
    validation = {"MLP": [0.5], "mine": [0.8]}
    results = Comparison(validation, probabilities, loaded.graph.ndata["label"], torch.tensor([0]))
    for values, scene in sweep(predictions(loaded, results)):
        name = {"Unlike the MLP": "d", "Surest": "b", "Least sure": "c"}[values["stop"]]
        p = float(yes[values["layer"]]["abcde".index(name)])
        assert scene.readout[1] == [name, "yes" if p > 0.5 else "no", f"{max(p, 1 - p):.2f}"]
    assert scoreboard(results).png.width > 0


def test_when_the_mlp_wins_the_presets_still_compare_it_with_a_graph_layer():
    network = nx.path_graph("abcde")
    nx.set_node_attributes(network, {"a": 0.5, "e": 7.5}, "label")
    loaded = read_graph(network)
    numbers = {name: torch.full((5,), 2.0) for name in ("MLP", "worse", "mine")}
    numbers["mine"][3] = 6
    validation = {"MLP": [1.0], "worse": [3.0], "mine": [2.0]}
    results = Comparison(validation, numbers, loaded.graph.ndata["label"], torch.tensor([0]))
    explorer = predictions(loaded, results)
    states = [explorer.decode(explorer.start | preset) for preset in explorer.presets.values()]
    shown = [explorer.scene(**values).readout[1][:2] for values in states]
    assert shown == [["d", "6"], ["d", "2"]]


def test_the_overview_shows_the_largest_component(monkeypatch):
    monkeypatch.setattr(figures, "figure", lambda view, readout, **_: (view.title, readout))
    title, lines = figures.overview(
        read_graph(nx.disjoint_union(nx.star_graph(3), nx.cycle_graph(9)))
    )
    assert title.startswith("9 of 13 nodes")
    assert lines == ["No labels were read.", "All drawn nodes are in the largest of 2 components."]


def test_predictions_of_a_number_show_each_layers_own():
    network = nx.path_graph("abcde")
    nx.set_node_attributes(network, {"a": 0.5, "e": 7.5}, "label")
    loaded = read_graph(network)
    numbers = {"MLP": torch.full((5,), 2.0), "mine": torch.tensor([0, 1.25, 3, 6.5, 7])}
    validation = {"MLP": [3.0], "mine": [1.0]}
    results = Comparison(validation, numbers, loaded.graph.ndata["label"], torch.tensor([0]))
    for values, scene in sweep(predictions(loaded, results)):
        name = {"Unlike the MLP": "d", "Highest": "d", "Lowest": "b"}[values["stop"]]
        assert scene.readout[1] == [name, f"{numbers[values['layer']]['abcde'.index(name)]:g}", "4"]
