"""The practice questions' answers, worked out again in another way."""

import dgl
import networkx as nx
import pytest
import torch
from dgl.nn import GINConv

from course_lessons.injectivity import questions
from course_lessons.injectivity.multisets import all_multisets
from course_lib.viz.question_testing import check_generator


def reducers_that_differ(first, second):
    a, b = torch.eye(3)[first], torch.eye(3)[second]
    differ = tuple(not f(a, 0).allclose(f(b, 0)) for f in (torch.sum, torch.mean, torch.amax))
    return {
        (False, False, False): "None of them",
        (True, False, False): "Only the sum",
        (True, True, False): "Sum and mean",
        (True, True, True): "All three",
    }[differ]


def gin_conv(own, neighbours, eps, shift):
    star = dgl.graph((list(range(1, len(neighbours) + 1)), [0] * len(neighbours)))
    layer = GINConv(lambda z: 2 * torch.relu(z - shift), init_eps=eps)
    return layer(star, torch.tensor([own, *neighbours]).float()[:, None])[0, 0]


def hashed_colours(links):
    graph = nx.Graph(links)
    nx.set_node_attributes(graph, "same", "start")
    hashes = nx.weisfeiler_lehman_subgraph_hashes(graph, node_attr="start", iterations=2)
    return len({rounds[-1] for rounds in hashes.values()})


def dgl_readout(sizes, states, index, how):
    batch = dgl.batch([dgl.graph(([], []), num_nodes=size) for size in sizes])
    batch.ndata["h"] = torch.tensor(states).float()
    return dgl.readout_nodes(batch, "h", op=how)[index]


@pytest.mark.parametrize(
    ("generator", "solve"),
    [
        (questions.which_reducers, reducers_that_differ),
        (questions.gin_by_hand, gin_conv),
        (questions.colours_after_two_rounds, hashed_colours),
        (questions.readout_of_a_batch, dgl_readout),
    ],
)
def test_practice_answers(generator, solve):
    check_generator(generator, solve)


def test_the_number_of_means_that_a_predict_names():
    means = {round(sum(m) / len(m), 9) for m in all_multisets(6)}
    assert f"{len(means)} possible values" in questions.best_on_numbers().explanation
