"""What every format becomes: a table of text that knows where each row came from."""

import math
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from course_lib.data.wording import listed

Column = str | int  # a name, or a number from 1

MAX_ROWS = 20_000_000
MAX_CELLS = 60_000_000
TOP = 20  # rows searched for a header
SAMPLE = 200  # rows that show what a column holds


@dataclass
class Source:
    """One input of `read_graph`: what the caller said about it, and what was done with it."""

    name: str
    role: Literal["edges", "nodes"]
    one_of_two: bool
    header: bool | None
    skip: int | None
    separator: str | None
    decimal: str | None
    encoding: str | None
    sheet: str | None
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not isinstance(self.header, bool | None):
            raise self.error("header= is True or False; use skip= for the lines above it")
        if self.skip is not None and not (type(self.skip) is int and 0 <= self.skip <= MAX_ROWS):
            raise self.error("skip= is a number of lines, 0 or more")
        if self.separator is not None and not re.fullmatch(r"[\t !#-~]", str(self.separator)):
            raise self.error("separator= is one character, or ' ' for any run of blanks")
        if self.decimal not in (None, ".", ","):
            raise self.error("decimal= is '.' or ','")

    def error(self, cause: str) -> ValueError:
        return ValueError(f"{self.name}: {cause}")

    def argument(self, name: str, value: object) -> str:
        """How to spell the argument of `read_graph` that applies to this input alone."""
        if self.one_of_two:
            value = (value, None) if self.role == "edges" else (None, value)
        return f"{name}={value!r}"

    def check_size(self, size: int, limit: int, unit: str) -> None:
        if size > limit:
            raise self.error(f"too large: {size:,} {unit}, and the limit is {limit:,}")


@dataclass(frozen=True)
class Table:
    source: Source
    cells: np.ndarray  # (rows, columns) of str, "" where empty
    places: np.ndarray  # each row's line number, or whatever `unit` says
    unit: str = "line"
    columns: list[str] = field(default_factory=list)  # empty until the header is settled
    has_header: bool = True
    undirected: bool = False  # the input itself says that its edges have no direction
    separator: str | None = None
    last_comment: list[str] = field(default_factory=list)  # may be a header in disguise

    def __len__(self) -> int:
        return len(self.cells)

    def rows(self, which: np.ndarray | slice) -> "Table":
        return replace(self, cells=self.cells[which], places=self.places[which])

    def without_empty_rows(self) -> "Table":
        filled = (self.cells[:, :1] != "").any(axis=1)  # this settles most rows
        filled[~filled] = (self.cells[~filled] != "").any(axis=1)
        return self if filled.all() else self.rows(filled)

    def place(self, row: int | np.integer) -> str:
        return f"{self.unit} {self.places[row]}"

    def error(self, row: int | np.integer, cause: str) -> ValueError:
        return ValueError(f"{self.source.name}, {self.place(row)}: {cause}")

    def note(self, text: str) -> None:
        self.source.notes.append(text)

    def quote(self, row: int | np.integer) -> str:
        return listed([cell for cell in self.cells[row] if cell])

    def find(self, column: Column) -> int:
        """The position of a column given by name, in any letter case, or by number from 1."""
        for spell in (str, str.casefold):
            names = [spell(name) for name in self.columns]
            if isinstance(column, str) and spell(column.strip()) in names:
                return names.index(spell(column.strip()))
        if type(column) is int and 1 <= column <= len(self.columns):
            return column - 1
        raise self.source.error(
            f"there is no column {column!r}; the columns are {listed(self.columns, 12)}"
        )

    def check_names(self, column: int, what: str) -> None:
        """Refuse an empty name, and one that swallowed the next lines through a stray quote."""
        names = self.cells[:, column]
        if (empty := names == "").any():
            row = int(empty.argmax())
            raise self.error(row, f"there is no {what} beside {self.quote(row)}")
        if self.separator and "\n" in "".join(names):
            row = next(row for row, name in enumerate(names) if "\n" in name)
            raise self.error(row, f"the {what} runs on to the next line: is a quote left open?")


def as_text(value: Any) -> str:
    """A typed value as a cell. The float 7.0 is "7", as a spreadsheet shows it."""
    if isinstance(value, float | np.floating):
        if math.isnan(value):
            return ""
        return str(int(value)) if float(value).is_integer() else str(value)
    return "" if value is None else str(value)


def one_spelling(text: str) -> str:
    """Names that look the same must match: accents in one encoding, spaces of one kind."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\ufeff", "")


def grid(rows: Collection[list[str]], width: int) -> np.ndarray:
    """Rows of any length up to `width` as an array of cells."""
    cells = np.full((len(rows), width), "", dtype=object)
    for index, row in enumerate(rows):
        cells[index, : len(row)] = row
    return cells
