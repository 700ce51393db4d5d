import dgl
import pytest
import torch
from layer_cases import GRAPHS, counts, features, graph_of, make, normalised

from course_lessons.gcn.explorers import embeddings_in_training, homophily_slider
from course_lessons.gcn.figures import SHORT_TOPICS
from course_lessons.gcn.tasks import mixed_graph
from course_lessons.gcn.vote_explorer import one_prediction
from course_lib.layers import GINLayer
from course_lib.theory.votes import votes_for
from course_lib.training.recipes import train_gcn
from course_lib.viz import marks
from course_lib.viz.testing import sweep


@pytest.mark.parametrize("case", GRAPHS)
def test_gcn_votes_are_the_terms_of_its_sum(case):
    graph, layer = graph_of(*GRAPHS[case]), make("gcn")
    h, node = features(graph), graph.num_nodes() // 2
    voters, votes, rest = votes_for(layer, graph, h, node)
    terms = normalised(counts(graph).fill_diagonal_(1))[node, :, None] * layer.W(h)
    torch.testing.assert_close(votes, terms[voters])
    torch.testing.assert_close(rest, layer.bias)


def test_an_opened_prediction_is_the_models_own():
    run = train_gcn(mixed_graph(0.7, 90), layer=GINLayer, epochs=20)
    for values, scene in sweep(one_prediction(run)):
        assert f"Predicted: class {run.logits[values['node']].argmax()}" in scene.text


def test_only_unlabelled_nodes_are_scored():
    graph = graph_of(*GRAPHS["path"])
    graph.ndata["label"] = torch.tensor([0, 0, 1])
    history = [(torch.eye(3)[:, :2] * k, torch.tensor([0, k % 2, 1])) for k in range(3)]
    explorer = embeddings_in_training({"a": history, "b": history[::-1]}, graph, [0], ["x", "y"])
    sweep(explorer)
    assert "2 of the 2" in explorer.scene(epoch=0).text
    assert "1 of the 2" in explorer.scene(epoch=1).text


@pytest.mark.parametrize("level", [0, 0.3, 1])
def test_generated_graphs_have_the_homophily_asked_for(level):
    graph = mixed_graph(level)
    assert dgl.edge_homophily(graph, graph.ndata["label"]) == pytest.approx(level, abs=0.03)
    assert graph.ndata["feat"].equal(mixed_graph(0.5).ndata["feat"])


def test_the_slider_reads_out_each_level():
    samples = {level: mixed_graph(level, 18) for level in (0, 0.5, 1)}
    explorer = homophily_slider({"mine": [0.4, 0.5, 0.9]}, samples)
    sweep(explorer)
    assert explorer.scene(level=2).text == "mine 90%"


def test_each_verdict_can_be_read_from_the_table():
    run = train_gcn(mixed_graph(0.6, 150), epochs=20)
    verdicts = set()
    for values, scene in sweep(one_prediction(run)):
        truth, table = run.task.labels[values["node"]], scene.panels[1].matrix
        own, total = table[0].argmax(), table[-1].argmax()
        verdict = {
            (False, False): "Wrong either way",
            (True, False): "Misled by neighbours",
            (False, True): "Corrected by neighbours",
            (True, True): "Right either way",
        }[bool(own == truth), bool(total == truth)]
        assert verdict in scene.text and f"First row alone: class {own}" in scene.text
        verdicts.add(verdict)
    assert len(verdicts) == 4


def test_each_row_of_a_gcn_holds_its_share_of_the_bias():
    run = train_gcn(mixed_graph(0.6, 60), epochs=20)
    graph, last = run.task.graph, run.model.layers[-1]
    with torch.no_grad():
        hidden = run.model.states(graph, run.task.features)[0]
        weights = normalised(counts(graph).fill_diagonal_(1))[0].float()
        votes = weights[:, None] * (last.W(hidden) + last.bias / weights.sum())
    table = torch.as_tensor(one_prediction(run, nodes=[0]).scene().panels[1].matrix).float()
    torch.testing.assert_close(table[:-1], (votes - votes.mean(dim=1, keepdim=True))[weights > 0])


def test_the_topics_head_their_columns_uncut():
    assert [marks.shorten(name, 80, 12) for name in SHORT_TOPICS] == list(SHORT_TOPICS)
