"""Tell a table's title, header and rows apart, or say which argument would."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from course_lib.data.reader.numeric import is_number, is_text
from course_lib.data.reader.table import SAMPLE, TOP, Table
from course_lib.data.reader.words import header_columns
from course_lib.data.wording import counted


def settle_header(table: Table, known_names: set[str]) -> Table:
    """The table's rows under their column names. `known_names` come from the other input."""
    if table.source.role == "edges" and (table.cells[:SAMPLE] != "").any(axis=0).sum() == 1:
        example = table.source.argument("separator", ":")
        cause = "an edge needs two columns and only one is filled"
        raise table.error(0, f"{cause}; if the separator is unusual, name it, as in {example}")
    if table.columns:
        return table
    header = table.source.header
    found = None if header is False else _find_header(table, known_names)
    start = _count_titles(table, known_names) if found is None else found
    for row in range(start):
        table.note(f"Skipped {table.place(row)} as a title: {table.quote(row)}.")
    table = _trim_columns(table.rows(slice(start, None)))
    if header is None:
        header = found is not None or _starts_with_header(table, known_names)
    return _under_header(table) if header else _without_header(table)


def _find_header(table: Table, known_names: set[str]) -> int | None:
    """The first row that has known column names, or words above columns of numbers."""
    filled = (table.cells[:TOP] != "").sum(axis=1).tolist()
    for row, cells in enumerate(table.cells[:TOP]):
        named = header_columns(cells, table.source.role) if filled[row] > 1 else []
        fits = filled[row] > 1 and filled[row] not in filled[:row]
        if not named and not (fits and _is_wording(table, row) and not _is_sentence(table, row)):
            continue
        if any(_could_be_data(table, above, known_names) for above in range(row)):
            return None
        if table.source.header or not _holds_a_node(table, row, known_names, named):
            return row
    return None


def _count_titles(table: Table, known_names: set[str]) -> int:
    """Leading rows of a single cell or sentence that is no node, in a table of several columns."""
    filled = (table.cells[:SAMPLE] != "").sum(axis=1)
    leading = int((filled > 1).argmax())
    leading += _is_sentence(table, leading)
    return next((row for row in range(leading) if _holds_a_node(table, row, known_names)), leading)


def _starts_with_header(table: Table, known_names: set[str]) -> bool:
    source, first = table.source, table.cells[0]
    in_doubt = _text_above_numbers(table, 0) or _numbers_above_names(table) or _counts_rest(table)
    if header_columns(first, source.role):
        if not _holds_a_node(table, 0, known_names):
            return True
        in_doubt = source.role == "edges"
    if first[0] == "" and all(first[1:]) and len(first) > len(_name_columns(table)):
        return True  # pandas and R leave the name of their index column empty
    if not in_doubt:
        lone_edge = table.cells.shape == (1, 2)
        if lone_edge or any(map(is_number, first)) or _holds_a_node(table, 0, known_names):
            return False
        if source.role == "nodes" and (table.cells[1:, 1:] == first[1:]).any():
            return False  # a node without edges, in a category that others share
        names_below = table.cells[1:SAMPLE, _name_columns(table)]
        if len(names_below) and (_numbered_pair(table) or known_names >= set(names_below.flat)):
            return True
    raise table.error(
        0,
        f"cannot tell whether {table.quote(0)} is a header ({source.argument('header', True)}), "
        f"{'an edge' if source.role == 'edges' else 'a node'} "
        f"({source.argument('header', False)}) "
        f"or a title ({source.argument('skip', int(table.places[0]))}): pass one of these",
    )


def _name_columns(table: Table) -> list[int]:
    """Where names stand unless a header says otherwise: the first columns that the rows fill."""
    sample = table.cells[:SAMPLE]
    first = int((sample[len(sample) // 2 :] != "").any(axis=0).argmax())
    return list(range(first, sample.shape[1]))[: 2 if table.source.role == "edges" else 1]


def _holds_a_node(
    table: Table, row: int, known_names: set[str], columns: list[int] | None = None
) -> bool:
    """Whether a name in this row is a node in the other input, or in a different row."""
    names = table.cells[:, columns or _name_columns(table)]
    own = set(names[row]) - {""}
    if own & known_names:
        return True
    if table.source.role == "nodes":
        return False
    for part in (names[:SAMPLE], names):  # most often the first rows settle it
        for name in own:
            if (part[(part == name).any(axis=1)] != names[row]).any():
                return True
    return False


def _text_above_numbers(table: Table, row: int) -> bool:
    cells = table.cells[row]
    below = [other for other in table.cells[row + 1 : SAMPLE] if (other != cells).any()]
    return any(
        is_text(cell) and not any(map(is_text, column)) and any(map(is_number, column))
        for cell, column in zip(cells, zip(*below, strict=True), strict=False)
    )


def _is_wording(table: Table, row: int) -> bool:
    """Words only, above numbers: a header or a title."""
    return not any(map(is_number, table.cells[row])) and _text_above_numbers(table, row)


def _is_sentence(table: Table, row: int) -> bool:
    """Words that blanks have cut into more cells than any row below has."""
    filled = (table.cells[row:SAMPLE] != "").sum(axis=1)
    return table.separator == " " and bool(all(filled[0] > filled[1:])) and _is_wording(table, row)


def _could_be_data(table: Table, row: int, known_names: set[str]) -> bool:
    """Whether a row names a node, or has its numbers and its text just where the last row has."""
    own, last = ([(is_number(cell), not cell) for cell in table.cells[n]] for n in (row, -1))
    return (own == last and (True, False) in own) or _holds_a_node(table, row, known_names)


def _numbers_above_names(table: Table) -> bool:
    """pandas heads unnamed columns "0, 1"."""
    names = table.cells[:SAMPLE, _name_columns(table)]
    below = names[1:].ravel().tolist()
    return bool(below) and all(map(is_number, names[0])) and not any(map(is_number, below))


def _counts_rest(table: Table) -> bool:
    """Some edge lists open with their numbers of nodes and of edges."""
    first, rest = table.cells[0], table.cells[1:, :2]
    return (
        table.source.role == "edges"
        and len(rest) > 3
        and str(len(rest)) in first[1:3]
        and first[0] == str(len(set(rest.flat)))
    )


def _numbered_pair(table: Table) -> bool:
    """A header such as "gene1, gene2" or "u, v", above names that look nothing like it."""
    pair = "\n".join(table.cells[0, :2]).casefold()
    below = [name.casefold() for name in table.cells[1:SAMPLE, :2].flat]
    if pair in {"u\nv", "i\nj"}:
        return all(len(name) > 1 for name in below)
    stem = re.fullmatch(r"(\D{2,})[1a]\n\1[2b]", pair)
    return stem is not None and not any(name.startswith(stem[1]) for name in below)


def _trim_columns(table: Table) -> Table:
    used = np.flatnonzero([any(column) for column in table.cells.T])
    return replace(table, cells=table.cells[:, used[0] : used[-1] + 1])


def _under_header(table: Table) -> Table:
    header, body = table.cells[0], table.rows(slice(1, None))
    table.note(f"The header is {table.place(0)}: {table.quote(0)}.")
    if len(body) and re.fullmatch("[-=:+]+", "".join(body.cells[0])):
        table.note(f"Skipped {body.place(0)} as a rule under the header.")
        body = body.rows(slice(1, None))
    repeats = body.cells[:, 0] == header[0]
    repeats[repeats] = (body.cells[repeats] == header).all(axis=1)
    if repeats.any():
        where = f"{counted(repeats.sum(), 'time')}, first at {body.place(repeats.argmax())}"
        table.note(f"Skipped the header where it is repeated: {where}.")
        body = body.rows(~repeats)
    width = np.flatnonzero(header != "")[-1] + 1
    if (surplus := (body.cells[:, width:] != "").any(axis=1)).any():
        cause = f"more cells than the header's {width}: name the column, or quote the cell"
        raise body.error(surplus.argmax(), f"{cause} that holds the separator")
    if table.separator == " ":
        check_full_rows(body)
    used = (header != "") | [any(column) for column in body.cells.T]
    cells = body.cells if used.all() else body.cells[:, used]
    return replace(body, cells=cells, columns=header[used].tolist())


def _without_header(table: Table) -> Table:
    comment, width = table.last_comment, table.cells.shape[1]
    if len(comment) == width and header_columns(comment, table.source.role):
        table.note(f"The column names are in the comment above {table.place(0)}.")
        return replace(table, columns=comment)
    table.note(f"There is no header: the rows start at {table.place(0)}.")
    if table.separator == " " and table.source.role == "nodes":
        check_full_rows(table)
    return replace(table, columns=[str(n + 1) for n in range(width)], has_header=False)


def check_full_rows(table: Table) -> None:
    """Without a header or a separator to hold a gap, a short row could be missing any cell."""
    if table.source.role == "edges" and table.cells.shape[1] <= 3 and table.has_header:
        return  # only the last cell can be left out, and a missing target has its own error
    widths = (table.cells != "").sum(axis=1)
    if len(widths) and widths.min() < table.cells.shape[1]:
        ((usual, _),) = Counter(widths[:SAMPLE].tolist()).most_common(1)
        usual = table.cells.shape[1] if (widths == usual).all() else usual
        row = int((widths != usual).argmax())
        cause = f"{counted(widths[row], 'cell')} where {usual} are expected: {table.quote(row)}"
        raise table.error(row, f"{cause}; write NA for a gap, and quote a name with a separator")
