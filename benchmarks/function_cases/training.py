"""Tracing, neighbour sampling and the comparison of layers."""

from course_lib import GATLayer, GGNNLayer, SAGELayer, trace, trace_all
from course_lib.data.splits import stratified_split
from course_lib.training.comparison import ARCHITECTURES, compare_layers, standardised
from course_lib.training.loop import adam
from course_lib.training.nodes import NodeTask
from course_lib.training.sampling import ALL, Batches, train_sampled
from course_lib.training.stack import LayerStack

from .case import WIDTH, Case, graph, on_graph, on_model

SAGE = LayerStack.of(SAGELayer, [WIDTH, 32, 5])


def outputs(fanouts, of):
    return Batches(of, fanouts, 512).outputs(SAGE, of.ndata["feat"], of.nodes())


def sampled_training(nodes):
    task = NodeTask.of(stratified_split(graph(nodes)), normalise=False)
    return SAGE, task, adam(SAGE, 0.01), [10, 10], 512, 1


CASES = [
    Case(trace, on_model(GATLayer(WIDTH, 4, heads=4)), note="GAT"),
    Case(trace, on_model(GGNNLayer(WIDTH)), note="GGNN"),
    Case(trace_all, on_model(SAGE)),
    Case(outputs, lambda n: ([10, 10], graph(n)), note="of `Batches`, 10 senders"),
    # Two hops from any batch lead through a hub to most of the graph.
    Case(outputs, lambda n: ([ALL, ALL], graph(n)), power=2, note="of `Batches`, all senders"),
    Case(train_sampled, sampled_training, power=2, note="one epoch, validation and test"),
    Case(standardised, lambda n: (graph(n).ndata["feat"],)),
    Case(compare_layers, on_graph(ARCHITECTURES, [0], 3), note="one seed, three epochs"),
]
