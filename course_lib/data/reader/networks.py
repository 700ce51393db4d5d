"""GraphML, GML and networkx graphs as a table of edges and a table of nodes."""

import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import ParseError

import networkx as nx
import numpy as np

from course_lib.data.convert import node_names
from course_lib.data.reader.table import MAX_CELLS, MAX_ROWS, Source, Table, as_text, grid
from course_lib.data.reader.text import decode
from course_lib.data.wording import listed

MAX_NETWORK_BYTES = 50_000_000
# networkx lets these out, besides its own, when a file is not what it expects.
_MALFORMED = (ParseError, LookupError, ValueError, TypeError, AttributeError, RecursionError)


def read_network(path: Path, source: Source) -> nx.Graph:
    source.check_size(path.stat().st_size, MAX_NETWORK_BYTES, "bytes")
    gml = decode(path, source) if path.suffix.lower() == ".gml" else None
    try:
        if gml is not None:
            return _parse_gml(gml)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # untyped keys
            network, *others = nx.GraphMLReader(force_multigraph=True)(path=path)
    except (nx.NetworkXError, *_MALFORMED) as error:
        kind, cause = "GraphML" if gml is None else "GML", " ".join(str(error).split())[:200]
        if cause.startswith("not enough values"):
            cause = "it holds no graph in the GraphML namespace"
        raise source.error(f"this is not valid {kind}: {cause}") from None
    if others:
        raise source.error(f"it holds {len(others) + 1} graphs: save each in a file of its own")
    return network


def _parse_gml(text: str) -> nx.Graph:
    # networkx refuses a repeated edge unless the file calls itself a multigraph.
    text = re.sub(r"(?m)^(\s*graph\s*\[)", r"\1 multigraph 1 ", text, count=1)
    network = nx.parse_gml(text, label=None)
    labels = nx.get_node_attributes(network, "label")
    if len({str(label) for label in labels.values()}) < len(network):
        return network
    for _, attributes in network.nodes(data=True):
        del attributes["label"]  # GML's word for a node's name
    return nx.relabel_nodes(network, {node: str(label) for node, label in labels.items()})


def network_tables(network: nx.Graph, source: Source) -> tuple[Table, Table]:
    """The edges, under "source" and "target", and the nodes, under "id", with their attributes."""
    source.check_size(network.number_of_edges(), MAX_ROWS, "edges")
    try:
        name = dict(zip(network, node_names(network), strict=True))
    except ValueError as error:
        raise source.error(str(error)) from None
    edges = (((name[j], name[i]), data) for j, i, data in network.edges(data=True))
    nodes = (((name[node],), data) for node, data in network.nodes(data=True))
    edge_table = _table(edges, ["source", "target"], network.graph, "edge", source)
    node_table = _table(nodes, ["id"], network.graph, "node", source)
    return replace(edge_table, undirected=not network.is_directed()), node_table


def _table(
    items: Iterable[tuple[tuple[str, ...], Mapping]],
    keys: list[str],
    graph_attributes: Mapping,
    unit: str,
    source: Source,
) -> Table:
    defaults = graph_attributes.get(f"{unit}_default", {})  # as GraphML declares them
    position: dict[str, int] = {}
    rows, places = [], []
    for names, attributes in items:
        row = [""] * len(position)
        for column, cell in _flatten({**defaults, **attributes}):
            if position.setdefault(column, len(position)) == len(row):
                row.append("")
            row[position[column]] = cell
        rows.append([*names, *row])
        places.append(listed(names))
        source.check_size(len(rows) * len(rows[-1]), MAX_CELLS, "cells")
    columns = [*keys, *position]
    return Table(source, grid(rows, len(columns)), np.array(places, dtype=object), unit, columns)


def _flatten(attributes: Mapping) -> Iterable[tuple[str, str]]:
    """A vector gives one column for each entry. Nested records, such as GML's graphics, none."""
    for key, value in attributes.items():
        if hasattr(value, "tolist"):
            value = value.tolist()
        if isinstance(value, list | tuple):
            yield from _flatten({f"{key}[{index}]": entry for index, entry in enumerate(value)})
        elif not isinstance(value, Mapping):
            yield str(key), as_text(value)
