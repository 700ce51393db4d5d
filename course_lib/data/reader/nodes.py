"""Match the rows of a node table to the graph's nodes by name."""

import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd

from course_lib.data.reader.table import Table
from course_lib.data.reader.words import NAME, TOTAL, matching
from course_lib.data.wording import counted, listed

_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")


def split_off_names(table: Table, linked: np.ndarray) -> tuple[np.ndarray, Table]:
    """The table's distinct names, and one row of its other columns for each."""
    if len(table) == 0:
        raise table.source.error("it has a header and no nodes")
    in_graph = set(linked)
    column = _name_column(table, in_graph)
    table.check_names(column, "name")
    names = _unguarded(table.cells[:, column], in_graph)
    if in_graph and in_graph.isdisjoint(names):
        raise table.source.error(
            f"none of its names ({listed(names, 3)}) is a node of the graph ({listed(linked, 3)})"
        )
    if names[-1] not in in_graph and matching(TOTAL, names[-1:]):
        cause = f"{names[-1]!r} looks like a row of totals: delete it, or move it up to keep it"
        raise table.error(-1, cause)
    table.note(f"Read {counted(len(table), 'node')}, named in column {table.columns[column]!r}.")
    codes, distinct = pd.factorize(names)
    if len(distinct) < len(names):
        table = _without_repeats(table, names, codes)
    return distinct, without_column(table, column)


def without_column(table: Table, column: int) -> Table:
    columns = table.columns[:column] + table.columns[column + 1 :]
    return replace(table, cells=np.delete(table.cells, column, axis=1), columns=columns)


def _name_column(table: Table, in_graph: set[str]) -> int:
    """The column that names most of the graph's nodes; of equals, one called "id" or the like."""
    likely = [*matching(NAME, table.columns), 0]
    for candidates in (likely, range(len(table.columns))):
        found = [
            len(in_graph.intersection(_unguarded(table.cells[:, column], in_graph)))
            for column in candidates
        ]
        best = candidates[int(np.argmax(found))]
        if max(found) and (best in likely or pd.Series(table.cells[:, best]).is_unique):
            return best
    return likely[0]


def _unguarded(names: np.ndarray, in_graph: set[str]) -> np.ndarray:
    """Match the '007 of a saved CSV to the node 007, unless '007 is a node itself."""
    return np.array(
        [
            name[1:] if name[:1] == "'" and name not in in_graph and name[1:] in in_graph else name
            for name in names
        ],
        dtype=object,
    )


def _without_repeats(table: Table, names: np.ndarray, codes: np.ndarray) -> Table:
    _, first = np.unique(codes, return_index=True)
    if (differs := (table.cells != table.cells[first[codes]]).any(axis=1)).any():
        row = differs.argmax()
        earlier = table.place(first[codes[row]])
        raise table.error(row, f"{listed([names[row]])} has other values at {earlier}: keep one")
    table.note(f"Merged {counted(len(codes) - len(first), 'duplicate row')}.")
    return table.rows(first)


def lookalikes(names: np.ndarray | list[str]) -> list[str]:
    """Names that differ only in case, width, kind of quote or dash, or a final "." or ".0".

    That is more often a slip than meant.
    """
    narrow = (
        name if name.isascii() else unicodedata.normalize("NFKC", name).translate(_STRAIGHT)
        for name in names
    )
    plain = pd.Series(
        [name.casefold().removesuffix(".0").rstrip(".") for name in narrow], dtype=object
    )
    twins = plain[plain.duplicated(keep=False)].sort_values(kind="stable")
    return [names[index] for index in twins.index]
