import math

import pytest
import torch
from hypothesis import given, settings
from layer_cases import counts, features, graph_of, graphs, make
from scipy.stats import entropy

from course_lib.layers import GATLayer, MessagePassing, trace
from course_lib.theory.attention import attention_matrix, attention_weights, normalised_entropy

QUICK = settings(max_examples=20)


class Given(MessagePassing):
    def __init__(self, weights):
        super().__init__()
        self.weights = torch.tensor(weights)

    def message(self, edges):
        return {"m": edges.src["h"], "attention": self.weights}


def into_node_2(weights):
    return trace(Given(weights), graph_of([(0, 2), (1, 2)], 3), torch.ones(3, 1))


@given(graphs())
@QUICK
def test_the_matrix_reproduces_the_layer(graph):
    layer, h = make("gat"), features(graph)
    matrix = attention_matrix(trace(layer, graph, h))
    heads = [alpha @ z for alpha, z in zip(matrix, layer.W(h).chunk(3, 1), strict=True)]
    torch.testing.assert_close(torch.cat(heads, 1) + layer.bias, layer(graph, h))
    assert ((matrix > 0) == (counts(graph).fill_diagonal_(1) > 0)).all()


@given(graphs())
@QUICK
def test_entropy_agrees_with_scipy(graph):
    step = trace(make("gat"), graph, features(graph))
    for node, ours in enumerate(normalised_entropy(step)):
        weights = attention_weights(step)[step.dst == node].numpy()
        expected = entropy(weights, base=len(weights)) if len(weights) > 1 else [math.nan] * 3
        assert ours.tolist() == pytest.approx(list(expected), nan_ok=True)


@pytest.mark.parametrize(("weights", "expected"), [([0.5, 0.5], 1), ([1.0, 0.0], 0)])
def test_entropy_at_its_ends(weights, expected):
    ours = normalised_entropy(into_node_2(weights))[:, 0].tolist()
    assert ours == pytest.approx([math.nan, math.nan, expected], nan_ok=True)


def test_refusals_name_their_cause():
    with pytest.raises(ValueError, match="sum to 1"):
        normalised_entropy(into_node_2([0.9, 0.9]))
    with pytest.raises(ValueError, match="overflow"):
        attention_weights(into_node_2([math.nan, 0.0]))
    with pytest.raises(ValueError, match="MessagePassing has no attention"):
        attention_weights(trace(MessagePassing(), graph_of([], 1), torch.ones(1, 1)))
    with pytest.raises(ValueError, match="too many"):
        attention_matrix(trace(GATLayer(1, 1), graph_of([], 20_000), torch.ones(20_000, 1)))
