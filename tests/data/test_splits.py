import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib.data.convert import undirected
from course_lib.data.splits import MASKS, random_split, stratified_split


def labelled(labels):
    graph = undirected([], len(labels))
    graph.ndata["label"] = torch.tensor(labels)
    return graph


def class_counts(graph):
    return [graph.ndata["label"][graph.ndata[mask]].bincount().tolist() for mask in MASKS]


@settings(max_examples=50)
@given(st.lists(st.integers(-1, 3), max_size=30), st.integers(0, 9), st.floats(0.01, 0.79))
def test_stratified_split_shares_out_exactly_the_labelled_nodes(labels, seed, train):
    graph = stratified_split(labelled([0, *labels]), seed, train)
    label, masks = graph.ndata["label"], torch.stack([graph.ndata[mask] for mask in MASKS])
    assert masks.sum(dim=0).equal((label >= 0).long())
    for c in label[label >= 0].unique():
        reached = masks[:, label == c].any(dim=1).tolist()
        assert reached == [part < (label == c).sum() for part in range(3)]


def test_stratified_fractions():
    assert class_counts(stratified_split(labelled([0] * 10 + [1] * 20))) == [
        [6, 12],
        [2, 4],
        [2, 4],
    ]


def test_random_split_skips_unlabelled_nodes_and_leaves_the_original_alone():
    original = labelled([0] * 5 + [-1] * 20 + [1] * 5)
    train, val, test = class_counts(random_split(original, per_class=2, val=2, test=4))
    assert (train, sum(val), sum(test)) == ([2, 2], 2, 4)
    assert list(original.ndata) == ["label"]


@pytest.mark.parametrize(
    ("split", "cause"),
    [
        (lambda: random_split(labelled([0, 0, 1]), per_class=2), "class 1 has 1 nodes"),
        (lambda: random_split(labelled([0, 0, 1]), per_class=1), "1 labelled nodes are left"),
        (lambda: random_split(undirected([], 2)), "needs labels"),
        (lambda: stratified_split(labelled([-1])), "unlabelled"),
        (lambda: stratified_split(labelled([0.5])), "integer"),
        (lambda: stratified_split(labelled([0]), train=0.9), "less than 1"),
    ],
)
def test_impossible_splits_are_refused(split, cause):
    with pytest.raises(ValueError, match=cause):
        split()
