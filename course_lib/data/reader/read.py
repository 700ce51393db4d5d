"""`read_graph`: from files to a DGL graph whose nodes keep their names."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar

import dgl
import networkx as nx
import numpy as np
import pandas as pd
import torch
from tqdm import tqdm

from course_lib.data.convert import NamedGraph
from course_lib.data.reader.attributes import label_column, read_features, read_labels
from course_lib.data.reader.edges import read_edges
from course_lib.data.reader.formats import Input, load
from course_lib.data.reader.header import settle_header
from course_lib.data.reader.links import build_graph
from course_lib.data.reader.networks import network_tables
from course_lib.data.reader.nodes import lookalikes, split_off_names, without_column
from course_lib.data.reader.numeric import MISSING
from course_lib.data.reader.table import TOP, Column, Source, Table
from course_lib.data.wording import counted, listed

QUIET_BYTES = 3_000_000  # a workbook of this size takes some five seconds
T = TypeVar("T")
PerFile: TypeAlias = tuple[T | None, T | None] | T | None


class Report(str):
    """Text that a notebook shows as it is, without quotes."""

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True, repr=False)
class LoadedGraph(NamedGraph):
    """`feature_names` name the columns of `ndata["feat"]`; `ndata["label"]` indexes
    `class_names`, and is -1 where missing. Without labels there is no `ndata["label"]`."""

    feature_names: list[str]
    class_names: list[str]
    report: Report

    def __repr__(self) -> str:
        return str(self.report)


def read_graph(
    edges: Input,
    nodes: Input | None = None,
    directed: bool = False,
    *,
    columns: tuple[Column, Column] | None = None,
    weight: Column | bool | None = None,
    label: Column | bool | None = None,
    features: Sequence[str] | None = None,
    categorical: Sequence[str] = (),
    header: PerFile[bool] = None,
    skip: PerFile[int] = None,
    separator: PerFile[str] = None,
    decimal: PerFile[str] = None,
    encoding: PerFile[str] = None,
    sheet: PerFile[str] = None,
) -> LoadedGraph:
    """Read a graph and report what was done. Bad or ambiguous input raises ValueError.

    edges: an edge list (CSV, TSV, text, xlsx, DataFrame), GraphML, GML or a networkx graph.
    nodes: a table with a row for each node: its name, features and label.
    directed: keep each link one-way, from source to target.

    The rest is worked out unless given. A column is a name or, without a header, a number from 1.
    columns: the source and target columns.
    weight, label: the column that holds them, or False for none.
    features: the columns to use; categorical: those to make one-hot even if they hold numbers.

    These take one value for both files, or a pair (for `edges`, for `nodes`):
    header: whether there is one; skip: lines to ignore at the top; separator: " " for any blanks;
    decimal: "." or ","; encoding: UTF-8 unless given; sheet: the name of a workbook's sheet.
    """
    options = {
        "header": header,
        "skip": skip,
        "separator": separator,
        "decimal": decimal,
        "encoding": encoding,
        "sheet": sheet,
    }
    sources = [_source(edges, "edges", nodes is not None, options)]
    if nodes is not None:
        sources.append(_source(nodes, "nodes", True, options))
    bar = _progress(edges, nodes)
    try:
        edge_table, node_table, network = _tables(edges, nodes, sources)
        bar.set_description_str("2/4: naming the nodes")
        links = read_edges(edge_table, columns, weight)
        linked = links.names if network is None else network.cells[:, 0]
        if node_table is not None:
            described, node_table = split_off_names(settle_header(node_table, set(linked)), linked)
        elif network is not None:
            described, node_table = linked, without_column(network, 0)
        else:
            described = linked[:0]
        names = pd.unique(np.concatenate([described, linked]))
        if len(names) == 0:
            raise sources[0].error("it holds no edges and no nodes")
        pairs = pd.Index(names, dtype=object).get_indexer(links.names)[links.pairs]
        bar.set_description_str("3/4: building the graph")
        directed = directed and not edge_table.undirected
        graph = build_graph(pairs, links.weights, len(names), directed, sources[0].notes)
        bar.set_description_str("4/4: features and labels")
        _note_names(graph, names, len(described), sources)
        feature_names, class_names = _add_node_data(
            graph, node_table, label, features, categorical, sources[-1]
        )
    except MemoryError:
        raise sources[0].error("there is not enough free memory to read this graph") from None
    finally:
        bar.close()
    report = _report(graph, directed, len(class_names), sources)
    return LoadedGraph(graph, names.tolist(), feature_names, class_names, report)


def _progress(*inputs: Input | None) -> Any:
    """A line that names the current step, shown only if a file is large."""
    paths = (Path(given).expanduser() for given in inputs if isinstance(given, str | PathLike))
    large = False
    with suppress(OSError, ValueError):  # `load` says what is wrong with the path
        large = any(path.stat().st_size > QUIET_BYTES for path in paths)
    return tqdm(desc="1/4: reading", bar_format="Step {desc}", leave=False, disable=not large)


def _source(
    given: Input, role: Literal["edges", "nodes"], one_of_two: bool, options: dict[str, Any]
) -> Source:
    own = {
        option: value[role == "nodes"] if isinstance(value, tuple) and len(value) == 2 else value
        for option, value in options.items()
    }
    name = str(given) if isinstance(given, str | PathLike) else f"{role} ({type(given).__name__})"
    return Source(name, role, one_of_two, **own)


def _tables(
    edges: Input, nodes: Input | None, sources: list[Source]
) -> tuple[Table, Table | None, Table | None]:
    """The edge list under its header, the raw node table, and the nodes of a network."""
    edge_table, network = load(edges, sources[0]), None
    if isinstance(edge_table, nx.Graph):
        edge_table, network = network_tables(edge_table, sources[0])
    if nodes is None:
        return settle_header(edge_table, set()), None, network
    node_table = load(nodes, sources[1])
    if isinstance(node_table, nx.Graph):
        raise sources[1].error("nodes= takes a table; pass a whole graph as the first argument")
    if network is not None and network.columns[1:]:
        network.note(f"The node table replaces the attributes {listed(network.columns[1:])}.")
    # Leave out what may be the node table's own header: "person" could head both files.
    filled = (node_table.cells[:TOP] != "").sum(axis=1)
    first_row = 0 if node_table.columns else int(filled.argmax()) + 1
    return settle_header(edge_table, set(node_table.cells[first_row:, 0])), node_table, network


def _note_names(
    graph: dgl.DGLGraph, names: np.ndarray, num_described: int, sources: list[Source]
) -> None:
    notes = sources[-1].notes
    if len(sources) == 2 and len(absent := names[num_described:]):
        notes.append(f"No row for {counted(len(absent), 'node')} of the graph: {listed(absent)}.")
    if len(isolated := np.delete(names, torch.cat(graph.edges()).numpy())):
        notes.append(f"Kept {counted(len(isolated), 'node')} without edges: {listed(isolated)}.")
    if twins := lookalikes(names):
        notes.append(f"Kept as different nodes: {listed(twins, 6)}.")
    if marked := [name for name in names if name.startswith(("#", "%"))]:
        notes.append(f"Kept as names, not as comments: {listed(marked)}.")
    if gaps := [name for name in names if name.casefold() in MISSING]:
        notes.append(f"Kept as names, not as missing values: {listed(gaps)}.")


def _add_node_data(
    graph: dgl.DGLGraph,
    table: Table | None,
    label: Column | bool | None,
    features: Sequence[str] | None,
    categorical: Sequence[str],
    source: Source,
) -> tuple[list[str], list[str]]:
    """Set the graph's `feat` and `label`, and return the names of the features and the classes."""
    feature_names: list[str] = []
    class_names: list[str] = []
    if table is None and (label or features or categorical):
        raise source.error("labels and features come from a node table: pass one as nodes=")
    if table is not None:
        if (column := label_column(table, label)) is not None:
            labels, class_names = read_labels(table, column, graph.num_nodes())
            graph.ndata["label"] = torch.from_numpy(labels)
            table = without_column(table, column)
        values, feature_names = read_features(table, features, categorical, graph.num_nodes())
        graph.ndata["feat"] = torch.from_numpy(values)
    if not feature_names:
        degree = torch.bincount(graph.edges()[1], minlength=graph.num_nodes()).float()
        graph.ndata["feat"] = torch.stack([torch.ones_like(degree), degree.log1p()], dim=1)
        feature_names = ["constant", "log(1 + degree)"]
        source.notes.append("There are no features, so each node gets 1 and log(1 + degree).")
    return feature_names, class_names


def _report(graph: dgl.DGLGraph, directed: bool, num_classes: int, sources: list[Source]) -> Report:
    src, dst = graph.edges()
    links = "directed" if directed else counted(int((src <= dst).sum()), "undirected link")
    lines = [
        f"{counted(graph.num_nodes(), 'node')}, {counted(graph.num_edges(), 'DGL edge')} "
        f"({links}), {counted(graph.ndata['feat'].shape[1], 'feature')}, "
        f"{counted(num_classes, 'class') if num_classes else 'no labels'}"
    ]
    for source in sources:
        lines += [Path(source.name).name, *(f"  {note}" for note in source.notes[:40])]
        if len(source.notes) > 40:
            lines.append(f"  ... and {len(source.notes) - 40:,} more notes on single columns.")
    return Report("\n".join(lines))
