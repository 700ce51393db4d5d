"""Numbers as people write them: 1.5 or 1,5, with thousands marks, currency or per cent."""

import re

import numpy as np
import pandas as pd

from course_lib.data.reader.table import SAMPLE, Table
from course_lib.data.wording import listed

MISSING = {"", "na", "n/a", "#n/a", "nan", "<na>", "null", "?"}
MISSING_NUMBER = MISSING | {"none", "-", "–", "—", "."}  # as text, these can be real categories
_DECORATION = re.compile(r"[$€£¥]|(?<=\d)[\s'’](?=\d{3}(?!\d))")
_NOTATIONS = {
    decimal: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{decimal}]\d*)?|[{decimal}]\d+)"
        r"([eE][-+]?\d+)?"
    )
    for decimal, group in (".,", ",.")
}


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark with which it is a number."""
    text = _DECORATION.sub("", cell).replace("−", "-")
    scale = 100 if text.endswith("%") else 1
    text = text.removesuffix("%").strip()
    return {
        decimal: float(text.replace(group, "").replace(decimal, ".")) / scale
        for decimal, group in (".,", ",.")
        if _NOTATIONS[decimal].fullmatch(text)
    }


def is_number(cell: str) -> bool:
    return bool(readings(cell))


def is_text(cell: str) -> bool:
    return cell.casefold() not in MISSING_NUMBER and not is_number(cell)


def mostly_numbers(cells: np.ndarray) -> bool:
    """Whether a column is meant as numbers, judged on a sample of filled cells spread along it."""
    filled = cells[cells != ""]
    sample = filled[:: len(filled) // SAMPLE + 1].tolist()
    judged = [(is_number(cell), is_text(cell)) for cell in sample]
    return sum(number for number, _ in judged) > sum(text for _, text in judged)


def read_numbers(table: Table, column: int, advice: str) -> np.ndarray:
    """A column as floats, NaN where missing. `advice` ends the error for a cell of text."""
    cells = table.cells[:, column]
    values, decimal = _plain_numbers(table, cells) or _written_numbers(table, column, advice)
    if decimal == ",":
        table.note(f"Read {table.columns[column]!r} with decimal commas.")
    if (huge := np.abs(values) > np.finfo(np.float32).max).any():
        raise _bad_cell(
            table, column, cells[huge.argmax()], "is infinite, or too large for a 32-bit float"
        )
    return values


def _plain_numbers(table: Table, cells: np.ndarray) -> tuple[np.ndarray, str] | None:
    """The fast way, for a column with nothing in it but digits and one certain decimal mark."""
    text, given = "".join(cells), table.source.decimal
    decimal = given or ("," if "," in text else ".")
    if any(mark in text for mark in "_.," if mark != decimal):
        return None
    in_doubt = given is None and (decimal == "," or table.separator == ";")
    if in_doubt and not any(list(readings(cell)) == [decimal] for cell in cells[:SAMPLE]):
        return None
    try:
        return np.fromiter((float(c.replace(",", ".") or "nan") for c in cells), float), decimal
    except ValueError:
        return None


def _written_numbers(table: Table, column: int, advice: str) -> tuple[np.ndarray, str | None]:
    codes, distinct = pd.factorize(table.cells[:, column])
    options = [readings(cell) for cell in distinct]
    decimal = table.source.decimal
    if decimal is None:
        proven = {next(iter(option)) for option in options if len(option) == 1}
        if len(proven) == 1:
            decimal = proven.pop()
        elif table.separator != ";" and not any("," in cell for cell in distinct):
            decimal = "."
    values = np.full(len(distinct), np.nan)
    for index, (cell, option) in enumerate(zip(distinct, options, strict=True)):
        if decimal in option:
            values[index] = option[decimal]
        elif len(set(option.values())) == 1:
            values[index] = next(iter(option.values()))
        elif option:
            point, comma = (table.source.argument("decimal", mark) for mark in ".,")
            cause = f"could be {option['.']:g} or {option[',']:g}: pass {point} or {comma}"
            raise _bad_cell(table, column, cell, cause)
        elif cell.casefold() not in MISSING_NUMBER:
            raise _bad_cell(table, column, cell, f"is not a number: correct it, or {advice}")
    return values[codes], decimal


def _bad_cell(table: Table, column: int, cell: str, cause: str) -> ValueError:
    row = (table.cells[:, column] == cell).argmax()
    return table.error(row, f"{listed([cell])} in column {table.columns[column]!r} {cause}")
