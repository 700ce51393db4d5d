"""From the rows of an edge list to named ends and weights."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from course_lib.data.reader.header import check_full_rows
from course_lib.data.reader.numeric import is_number, mostly_numbers, read_numbers
from course_lib.data.reader.table import SAMPLE, Column, Table
from course_lib.data.reader.words import WEIGHT, endpoint_columns, matching
from course_lib.data.wording import counted, listed


@dataclass(frozen=True)
class EdgeList:
    names: np.ndarray  # in order of first appearance
    pairs: np.ndarray  # (rows, 2): sender and receiver, as positions in `names`
    weights: np.ndarray | None


def read_edges(
    table: Table, columns: tuple[Column, Column] | None, weight: Column | bool | None
) -> EdgeList:
    ends = _guess_ends(table) if columns is None else [table.find(column) for column in columns]
    if len(set(ends)) != 2 or len(ends) != 2:
        raise table.source.error("columns= takes two different columns: the source and the target")
    for column, what in zip(ends, ("source", "target"), strict=True):
        table.check_names(column, what)
    codes, names = pd.factorize(np.column_stack([table.cells[:, end] for end in ends]).ravel())
    pairs = codes.reshape(-1, 2)
    if not table.has_header and table.source.header is None:
        _refuse_stray_header(table, pairs, names)
    if columns is None and not table.has_header:
        _refuse_ragged_rows(table)
    others = [column for column in range(len(table.columns)) if column not in ends]
    weighted = _weight_column(table, others, weight)
    source, target = (table.columns[column] for column in ends)
    table.note(f"Read {counted(len(table), 'link')} from column {source!r} to column {target!r}.")
    if unused := [table.columns[column] for column in others if column != weighted]:
        hint = " Pass weight= to read one as weights." if weighted is None else ""
        table.note(f"Edge columns not used: {listed(unused)}.{hint}")
    return EdgeList(names, pairs, None if weighted is None else _weights(table, weighted))


def _guess_ends(table: Table) -> list[int]:
    if ends := endpoint_columns(table.columns):
        return ends
    if _is_matrix(table):
        raise table.source.error(
            "this looks like an adjacency matrix: pass networkx.from_pandas_adjacency(frame) "
            "instead, or columns=(1, 2) if it is an edge list"
        )
    first = int(table.columns[0] in {"", "Unnamed: 0"} and len(table.columns) > 2)  # row numbers
    for end in (first, first + 1):
        title = table.columns[end]  # "v, w" heads two columns of nodes
        if len(title) > 1 and matching(WEIGHT, [title]) and mostly_numbers(table.cells[:, end]):
            raise table.source.error(
                f"the column {title!r} seems to hold weights: if the two ends of an edge are"
                f" among {listed(table.columns, 12)}, name them in columns="
            )
    values = [set(column) - {""} for column in table.cells[:10_000, first : first + 6].T]
    if len(values) > 2 and not values[0] & values[1]:
        for (j, one), (i, other) in combinations(enumerate(values, start=first + 1), 2):
            shared = one & other  # a few ratings may equal a few ids by chance
            if 2 * len(shared) >= max(len(one), len(other), 1) or not all(map(is_number, shared)):
                raise table.source.error(
                    "cannot tell which columns hold the two ends of an edge: "
                    f"pass columns=({first + 1}, {first + 2}) or columns=({j}, {i})"
                )
    return [first, first + 1]


def _is_matrix(table: Table) -> bool:
    rows, width = table.cells.shape
    if table.has_header:
        return rows > 1 and table.columns[1:] == table.cells[:width, 0].tolist()
    if rows != width or rows < 3:
        return False
    corner = table.cells[:SAMPLE, :SAMPLE]
    values = set(corner.flat)
    return all(map(is_number, values)) and (len(values) <= 2 or (corner == corner.T).all())


def _refuse_stray_header(table: Table, pairs: np.ndarray, names: np.ndarray) -> None:
    """Sorting or joining files moves the header down among the edges."""
    alone = (np.bincount(pairs.ravel())[pairs] == 1).all(axis=1)
    for row in np.flatnonzero(alone):
        if names[pairs[row, 0]][:1].isalpha() and endpoint_columns(names[pairs[row]]):
            keep = table.source.argument("header", False)
            skip = table.source.argument("skip", int(table.places[row]) - 1)
            cause = f"{table.quote(row)} looks like a header: move it to the top, pass {skip}"
            raise table.error(row, f"{cause} to drop what is above, or {keep} if it is an edge")


def _refuse_ragged_rows(table: Table) -> None:
    """Some rows may lack a weight. Any other unevenness is a split name or an adjacency list."""
    width = len(table.columns)
    if width > 3 or (width == 3 and not mostly_numbers(table.cells[:, 2])):
        check_full_rows(table)


def _weight_column(table: Table, others: list[int], weight: Column | bool | None) -> int | None:
    if weight is False:
        return None
    if weight is not None and weight is not True:
        return table.find(weight)
    if table.has_header:
        named = [column for column in matching(WEIGHT, table.columns) if column in others]
        named.sort(key=lambda column: "weight" not in table.columns[column].casefold())
        if named and "weight" in table.columns[named[0]].casefold():
            return named[0]
        others = named
    if others and mostly_numbers(table.cells[:, others[0]]):
        return others[0]
    if weight:
        raise table.source.error("no column of weights was found: give its name in weight=")
    return None


def _weights(table: Table, column: int) -> np.ndarray:
    weights = read_numbers(table, column, "pass weight=False")
    table.note(f"Weights come from column {table.columns[column]!r}.")
    if (missing := np.isnan(weights)).any():
        first = table.place(missing.argmax())
        table.note(f"Set {counted(missing.sum(), 'missing weight')} to 1, first at {first}.")
        weights[missing] = 1
    if (unusual := weights <= 0).any():
        first = table.place(unusual.argmax())
        table.note(f"Kept {counted(unusual.sum(), 'weight')} of 0 or less, first at {first}.")
    return weights
