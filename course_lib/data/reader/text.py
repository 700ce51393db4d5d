"""CSV, TSV and whitespace-separated text as a table."""

import csv
import io
import re
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from course_lib.data.reader.separators import SEPARATORS, choose_separator, split
from course_lib.data.reader.table import MAX_CELLS, MAX_ROWS, Source, Table, one_spelling
from course_lib.data.wording import counted, listed

MAX_TEXT_BYTES = 500_000_000
# "#ml" is a name and "# ml" a comment. Quoted cells are matched only to step over them.
_COMMENT = r"^ *(?:[#%]+(?: (?P<comment>.*))?|(?P<fence>```+|~~~+)[\w ]*)$"
_QUOTED_OR_COMMENT = re.compile(rf'(?<![^,;|\s])"[^"]*(?:""[^"]*)*"|{_COMMENT}', re.MULTILINE)
_NETWORKX_ATTRIBUTES = re.compile(r" \{(?:.*'weight': ([^,}]+))?.*\}$", re.MULTILINE)
_FILLED_LINE = re.compile(r"^.*[^\s,;|].*$", re.MULTILINE)


def decode(path: Path, source: Source) -> str:
    try:
        return path.read_text(encoding=source.encoding or "utf-8-sig")
    except LookupError:
        raise source.error(f"there is no encoding called {source.encoding!r}") from None
    except UnicodeError:
        raise source.error(
            f"this is not {source.encoding or 'UTF-8'} text: save it as UTF-8, or name its "
            f"encoding, such as {source.argument('encoding', 'cp1252')} or "
            f"{source.argument('encoding', 'utf-16')}"
        ) from None


def read_text_table(path: Path, source: Source) -> Table:
    source.check_size(path.stat().st_size, MAX_TEXT_BYTES, "bytes")
    text = one_spelling(decode(path, source))
    source.check_size(text.count("\n"), MAX_ROWS, "lines")
    if "\0" in text:
        utf16 = source.argument("encoding", "utf-16")
        raise source.error(f"this is not plain text; if it is UTF-16, pass {utf16}")
    if source.skip:
        text = "\n" * source.skip + "".join(text.split("\n", source.skip)[source.skip :])
    text, last_comment = _blank_comments(text, source)
    if re.match(r"\s*\S+ \S+ \{('.*)?\}$", text, re.MULTILINE):
        text = _NETWORKX_ATTRIBUTES.sub(r" \1", text)
        source.notes.append("Of the attributes in braces, only 'weight' is read.")
    sample = [line[0] for line in islice(_FILLED_LINE.finditer(text), 100)]
    if not sample:
        raise source.error("the file holds no rows")
    try:
        separator = source.separator or choose_separator(sample, source)
        width = max(len(split(line, separator)) for line in sample)
    except csv.Error as error:
        raise source.error(f"this is not a table ({error})") from None
    source.notes.append(f"Columns are separated by {SEPARATORS.get(separator, repr(separator))}.")
    cells = _parse(text, separator, width, source)
    lines = _line_numbers(cells, text)
    np.frompyfunc(str.strip, 1, 1)(cells, out=cells)
    comment = split(last_comment, separator)
    return Table(source, cells, lines, separator=separator, last_comment=comment)


def _blank_comments(text: str, source: Source) -> tuple[str, str]:
    """The text with its comment lines emptied, and the last comment above its first row.

    A Markdown code fence around the whole table counts as two comments.
    """
    if not any(mark in text for mark in "#%`~") or not re.search(_COMMENT, text, re.MULTILINE):
        return text, ""
    kept, lines, last, line, position, at_top = [], [], "", 1, 0, True
    for match in _QUOTED_OR_COMMENT.finditer(text):
        if match[0].startswith('"'):
            continue
        kept.append(text[position : match.start()])
        line += kept[-1].count("\n")
        lines.append(line)
        position = match.end()
        at_top = at_top and not kept[-1].strip()
        if at_top:
            last = match["comment"] or last
        elif match["fence"] and _FILLED_LINE.search(text, position):
            raise ValueError(
                f"{source.name}, line {line}: a Markdown code fence has text on both sides:"
                " keep only the table"
            )
    if lines:
        source.notes.append(f"Skipped {counted(len(lines), 'comment')}: line {listed(lines)}.")
    return "".join([*kept, text[position:]]), last


def _parse(text: str, separator: str, width: int, source: Source) -> np.ndarray:
    """One row for each record, the empty ones too, so that rows can be traced to lines."""
    source.check_size(text.count("\n") * width, MAX_CELLS, "cells")
    # A first row of full width stops pandas from guessing the width, or an index column.
    first_row = separator.join(["x"] * width) + "\n"
    try:
        frame = pd.read_csv(
            io.BytesIO((first_row + text).encode()),
            sep=r"\s+" if separator == " " else separator,
            engine="c",
            header=None,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        if "out of memory" in str(error):
            raise MemoryError from None
        return _parse(text, separator, _greater_width(text, separator, width, source), source)
    return frame.to_numpy(copy=True)[1:]


def _greater_width(text: str, separator: str, width: int, source: Source) -> int:
    """pandas gave up, on a row wider than `width` or on an open quote. It names no true line."""
    lines = io.StringIO(text.replace("\t", " ") if separator == " " else text)
    records = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    widest, line = 0, 1
    try:
        for record in records:
            widest, line = max(widest, len(record)), records.line_num + 1
    except csv.Error:
        raise ValueError(f"{source.name}, line {line}: a quote is left open") from None
    if widest <= width:
        raise source.error("its rows cannot be split into columns")
    return widest


def _line_numbers(cells: np.ndarray, text: str) -> np.ndarray:
    lines = np.arange(1, len(cells) + 1)
    if '"' in text and len(cells) < text.count("\n") + (not text.endswith("\n")):
        breaks = np.array(["".join(row).count("\n") for row in cells])
        lines[1:] += np.cumsum(breaks)[:-1]
    return lines
