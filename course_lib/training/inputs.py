"""What a model is shown in every trainer: copies of the data, and only the training labels."""

from contextlib import ExitStack

import dgl
import torch
from torch import Tensor, nn

from course_lib.data.intake import AnyGraph, checked_features, take_graph
from course_lib.data.layer_intake import own_data
from course_lib.data.splits import without_labels
from course_lib.layers import MessagePassing
from course_lib.layers.sparse import Features, features_for
from course_lib.training.stack import Graphs, LayerStack


def private_graph(graph: AnyGraph) -> dgl.DGLGraph:
    """A copy for a trainer, with checked features. These, weights and other floats are float32."""
    graph = take_graph(graph)
    features = checked_features(graph, dtype=torch.float32)
    del graph.ndata["feat"]
    graph = own_data(graph, torch.float32)
    graph.ndata["feat"] = features
    return graph


def hide_labels(graph: dgl.DGLGraph) -> None:
    """Leave the training nodes' labels, and no sign of who is validated or tested.

    A split goes class by class, so the other two masks would say something about the labels.
    """
    graph.ndata["label"] = without_labels(graph.ndata["label"], ~graph.ndata["train_mask"])
    del graph.ndata["val_mask"], graph.ndata["test_mask"]


def run_model(
    model: nn.Module, graphs: Graphs, features: Features, rows: Tensor | None = None
) -> Tensor:
    """`model(graphs, features)` on fresh data, so that what it overwrites lasts for one call.

    `rows` picks the features that blocks need.
    Only `ndata["feat"]` is not copied again: it is large, and the model is handed `features`.
    """
    given = [graphs] if isinstance(graphs, dgl.DGLGraph) else graphs
    with ExitStack() as scopes:
        for graph in [] if _copies_its_graph(model) else given:
            scopes.enter_context(graph.local_scope())
            for data in (graph.srcdata, graph.dstdata) if graph.is_block else (graph.ndata,):
                data.update({name: data[name].clone() for name in data if name != "feat"})
            graph.edata.update({name: graph.edata[name].clone() for name in graph.edata})
        if isinstance(features, Tensor):
            h: Features = features.clone() if rows is None else features.index_select(0, rows)
        else:
            h = features if rows is None else features[rows]
        outputs: Tensor = model(graphs, features_for(model.forward, h))
    return outputs


def _copies_its_graph(model: nn.Module) -> bool:
    """Whether only `MessagePassing.forward` gets the graph, and so works on a copy anyway."""
    return type(model) is LayerStack and all(
        getattr(layer.forward, "__func__", None) is MessagePassing.forward for layer in model.layers
    )
