"""The columns of a node table as labels and features.

The table's rows are the graph's first nodes; the nodes after them have every value missing.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from course_lib.data.reader.nodes import lookalikes
from course_lib.data.reader.numeric import MISSING, mostly_numbers, read_numbers, readings
from course_lib.data.reader.table import Column, Table
from course_lib.data.reader.words import LABEL, matching
from course_lib.data.splits import UNLABELLED
from course_lib.data.wording import counted, listed

MAX_CATEGORIES = 100
MAX_FEATURE_VALUES = 250_000_000  # 1 GB of float32


def label_column(table: Table, label: Column | bool | None) -> int | None:
    if label is False:
        return None
    if label is not None and label is not True:
        return table.find(str(label))
    named = matching(LABEL, table.columns)
    named.sort(key=lambda column: "label" not in table.columns[column].casefold())
    for column in named:
        codes, classes = _categories(table.cells[:, column])
        if classes and not _identifies(codes, classes):  # Gephi's "Label" is a display name
            return column
    if label:
        raise table.source.error("no column of labels was found: give its name in label=")
    if table.columns:
        table.note("No column of labels was recognised. Pass label= to choose one.")
    return None


def read_labels(table: Table, column: int, num_nodes: int) -> tuple[np.ndarray, list[str]]:
    cells = table.cells[:, column]
    codes, classes = _categories(cells)
    if not classes:
        raise table.source.error(f"the column {table.columns[column]!r} holds no labels")
    labels = np.pad(codes, (0, num_nodes - len(codes)), constant_values=UNLABELLED)
    table.note(
        f"Labels come from {table.columns[column]!r}: "
        f"{counted(len(classes), 'class')} ({listed(classes)})."
    )
    if unlabelled := (labels == UNLABELLED).sum():
        marks = sorted(set(cells[codes == UNLABELLED]) - {""})
        also = f" (also where it says {listed(marks)})" if marks else ""
        table.note(f"No label for {counted(unlabelled, 'node')}{also}: stored as -1.")
    if "-1" in classes:
        table.note("The value -1 is a class here. Leave a cell empty for no label.")
    _note_lookalikes(table, column, classes)
    return labels, classes


def read_features(
    table: Table, chosen: Sequence[str] | None, categorical: Sequence[str] | None, num_nodes: int
) -> tuple[np.ndarray, list[str]]:
    """A float32 row for each node, and the name of each of its columns."""
    chosen, categorical = ([c] if isinstance(c, str) else c for c in (chosen, categorical))
    forced = {table.find(str(name)) for name in categorical or ()}
    columns = range(len(table.columns)) if chosen is None else [table.find(str(c)) for c in chosen]
    blocks, names, left_out = [], [], []
    for column in columns:
        name, cells = table.columns[column], table.cells[:, column]
        if chosen is None and name in {"", "Unnamed: 0"}:  # row numbers, as pandas saves them
            left_out.append(name)
        elif column not in forced and mostly_numbers(cells):
            blocks.append(_numeric_feature(table, column, num_nodes))
            names.append(name)
        else:
            codes, values = _categories(cells)
            useless = (
                _identifies(codes, values) or len(set(codes)) < 2 or len(values) > MAX_CATEGORIES
            )
            if useless and chosen is None and column not in forced:
                left_out.append(name)
                continue
            size = num_nodes * (len(names) + len(values))
            table.source.check_size(size, MAX_FEATURE_VALUES, "feature values")
            blocks.append(_one_hot(table, column, codes, values, num_nodes))
            names += [f"{name}={value}" for value in values]
        table.source.check_size(num_nodes * len(names), MAX_FEATURE_VALUES, "feature values")
    if left_out:
        table.note(
            f"Left out {listed(left_out)}: the same or different on every node, or over "
            f"{MAX_CATEGORIES} categories. Pass features= to choose."
        )
    if names:
        table.note(f"Features, not rescaled: {listed(names, 8)}.")
    return np.hstack([np.empty((num_nodes, 0), dtype=np.float32), *blocks]), names


def _numeric_feature(table: Table, column: int, num_nodes: int) -> np.ndarray:
    name = table.columns[column]
    values = read_numbers(table, column, f"pass categorical=[{name!r}]")
    values = np.pad(values, (0, num_nodes - len(values)), constant_values=np.nan)
    if (missing := np.isnan(values)).any():
        values[missing] = mean = np.nanmean(values)
        gaps = counted(missing.sum(), "missing value")
        table.note(f"Filled {gaps} of {name!r} with the column's mean, {mean:.4g}.")
    return values.astype(np.float32)[:, None]


def _one_hot(
    table: Table, column: int, codes: np.ndarray, values: list[str], num_nodes: int
) -> np.ndarray:
    block = np.zeros((num_nodes, len(values)), dtype=np.float32)
    present = np.flatnonzero(codes >= 0)
    block[present, codes[present]] = 1
    gaps = num_nodes - len(present)
    zeros = f", all zero for {counted(gaps, 'missing value')}" if gaps else ""
    table.note(f"Made {table.columns[column]!r} one-hot: {counted(len(values), 'column')}{zeros}.")
    _note_lookalikes(table, column, values)
    return block


def _note_lookalikes(table: Table, column: int, values: list[str]) -> None:
    written = lookalikes(pd.unique(table.cells[:, column]))
    if kept := lookalikes(values):
        table.note(f"Kept apart in {table.columns[column]!r}: {listed(kept)}.")
    if merged := [cell for cell in written if cell not in kept]:
        table.note(f"Merged spellings in {table.columns[column]!r}: {listed(merged)}.")


def _categories(cells: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the sorted values, or -1. Numbers sort by size, and 1.0 is 1."""
    codes, distinct = pd.factorize(cells)
    spelling = {cell: cell for cell in distinct if cell.casefold() not in MISSING}
    if all("." in readings(cell) for cell in spelling):
        spelling = {cell: cell.removesuffix(".0") for cell in spelling}
        values = sorted(set(spelling.values()), key=lambda cell: (readings(cell)["."], cell))
    else:
        # "Yes" is "yes", but in short codes such as the genotypes "Aa" and "AA" case counts.
        first: dict[str, str] = {}
        for cell in spelling:
            spelling[cell] = first.setdefault(cell.casefold() if len(cell) > 2 else cell, cell)
        values = sorted(first.values())
    position = {value: index for index, value in enumerate(values)}
    recoded = [position[spelling[cell]] if cell in spelling else -1 for cell in distinct]
    return np.array(recoded, dtype=np.int64)[codes], values


def _identifies(codes: np.ndarray, values: list[str]) -> bool:
    """Five or more values and none twice: names or notes rather than categories."""
    return len(values) == (codes >= 0).sum() >= 5
