import dgl
import pytest
import torch
from layer_cases import ARCHITECTURES, GRAPHS, features, graph_of, make

from course_lessons.gcn.tasks import mixed_graph
from course_lib.layers import BasicLayer, GCNLayer, SAGELayer, weighted_message
from course_lib.training.loop import adam, seeded
from course_lib.training.nodes import NodeTask
from course_lib.training.sampling import ALL, Batches, train_sampled
from course_lib.training.stack import LayerStack


def assert_batches_equal_the_whole(model, graph):
    h, nodes = features(graph), graph.nodes().flip(0)
    outputs = Batches(graph, [ALL] * len(model.layers), 2).outputs(model, h, nodes)
    torch.testing.assert_close(outputs, model(graph, h)[nodes.long()])


@pytest.mark.parametrize("name", [name for name in ARCHITECTURES if "cheb" not in name])
def test_all_neighbours_give_the_full_graphs_outputs(name):
    model = LayerStack([GCNLayer(3, 3).double(), make(name)])
    for graph in [mixed_graph(0.5, 12).int(), *(graph_of(*case) for case in GRAPHS.values())]:
        assert_batches_equal_the_whole(model, graph)
        assert "full_degree" not in graph.ndata


def test_edge_weights_follow_their_edges_into_the_blocks():
    graph = mixed_graph(0.5, 12)
    graph.edata["weight"] = torch.arange(graph.num_edges()).double()
    model = LayerStack([BasicLayer(3, 3, message=weighted_message) for _ in range(2)]).double()
    assert_batches_equal_the_whole(model, graph)


def test_blocks_carry_the_ids_of_their_nodes_and_edges():
    graph = mixed_graph(0.5, 12)
    _, _, blocks = next(Batches(graph, [2, 2], 3).of(torch.tensor([7, 1, 4])))
    for block in blocks:
        src, dst = block.edges()
        ends = block.srcdata[dgl.NID][src], block.dstdata[dgl.NID][dst]
        assert all(map(torch.equal, ends, graph.find_edges(block.edata[dgl.EID])))


def hub(layer, graph, h, fanout, **options):
    batches = Batches(graph, [fanout], 1, **options)
    return batches.outputs(LayerStack([layer]), h, torch.tensor([0])).item()


def test_a_plain_sample_shrinks_gcns_sum_and_a_repeated_one_does_not():
    star, ones = graph_of([(leaf, 0) for leaf in range(1, 9)], 9), torch.ones(9, 1)
    gcn = GCNLayer(1, 1)
    torch.nn.init.ones_(gcn.W.weight)
    assert hub(gcn, star, ones, 3) == pytest.approx(1 / 9 + 8 / 3)
    assert hub(gcn, star, ones, 3, repeat=False) == pytest.approx(1 / 9 + 3 / 3)


def test_each_edge_is_heard_once_on_average_and_brings_its_data():
    """1,000 copies of a node with 7 edges, among them a loop and a parallel pair."""
    senders = torch.tensor([0, 1, 1, 2, 3, 4, 5])
    graph = dgl.batch([graph_of([(j, 0) for j in senders.tolist()], 6)] * 1000)
    graph.edata["type"] = torch.arange(7000) % 7
    dgl.seed(0)
    with seeded(0):
        inputs, batch, (block,) = next(Batches(graph, [3], 1000).of(torch.arange(1000) * 6))
    assert (block.in_degrees() == 7).all() and len(inputs) <= 4 * len(batch)
    assert (block.edata["type"].bincount() / 1000 - 1).abs().max() < 0.2  # 5 standard errors
    assert (inputs[block.edges()[0]] % 6).equal(senders[block.edata["type"]])


def trained(seed, fanouts=(2, 2)):
    task = NodeTask.of(mixed_graph(1.0, 150), normalise=False)
    with seeded(0):
        model = LayerStack.of(SAGELayer, [3, 8, 3], dropout=0.1)
    return task, train_sampled(model, task, adam(model, 0.05), fanouts, 10, epochs=6, seed=seed)


def test_training_learns_repeats_and_is_scored_on_the_whole_graph():
    task, run = trained(0)
    assert run.test_accuracy == task.accuracy(task.logits(run.model), task.test) > 0.8
    dgl.seed(99)
    assert trained(0)[1].train_loss == run.train_loss != trained(1)[1].train_loss


@pytest.mark.parametrize("nodes", [[-1], [3], [0, 0], [], [0.0], [True, False, True]])
def test_bad_nodes_never_reach_the_sampler(nodes):
    with pytest.raises(ValueError, match="nodes must be"):
        next(Batches(graph_of(*GRAPHS["path"]), [2], 2).of(torch.tensor(nodes)))


@pytest.mark.parametrize("fanouts", [[2], [2, 0], [2, -2]])
def test_bad_fan_outs(fanouts):
    with pytest.raises(ValueError, match=r"fan-?out"):
        trained(0, fanouts)
