"""Reads CSV and TSV, whatever their separator. Every value stays text."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from tasks_app.imports.reading import grid
from tasks_app.imports.reading.table import MOST_BYTES, Broken, Hints, Table, check_size
from taskvet_engine.errors import Invalid

csv.field_size_limit(MOST_BYTES)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#ERROR!"}


def read(text: str, hints: Hints) -> Table:
    if declared := re.match(r'(?i)"?sep=(.)"?[ \t]*(?:\r\n?|\n)', text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = max(",;\t|", key=lambda candidate: _fit(text[:500_000], candidate, hints))
    if separator in '"\r ':
        raise Invalid.at("", "The first line names a separator that cannot be used. Remove that line.")
    check_size(cells=text.count(separator))
    try:
        return grid.table_of(_lines(text, separator, strict=True), hints, separator)
    except Invalid:
        # Tabs are often written with no quoting, so that a quote is only a quote.
        lines = (found[0] for found in re.finditer(r"[^\r\n]+", text))
        if separator == "\t" and len({line.count("\t") for line in lines if line.strip()}) == 1:
            return grid.table_of(_lines(text, separator, quoting=csv.QUOTE_NONE), hints, separator)
        raise


def _fit(sample: str, separator: str, hints: Hints) -> tuple[int, bool, int, int]:
    with suppress(Invalid):
        # Not `grid.filled`, whose refusal of a large file would count against the right separator.
        filled = ((number, cells) for number, cells in _lines(sample, separator) if any(cells))
        if top := list(islice(filled, grid.SEARCHED)):
            header = top[grid.header_of(top, hints)][1]
            even = sum(len(cells) == len(header) for _, cells in top)
            return grid.known_names(header, hints), len(header) > 1, even, len(header)
    return 0, False, 0, 0


def _lines(text: str, separator: str, **dialect: Any) -> Iterator[grid.Line]:
    lines = (found[0] for found in _LINE.finditer(text))
    number = 0
    try:
        for number, cells in enumerate(
            csv.reader(lines, delimiter=separator, skipinitialspace=True, **dialect), 1
        ):
            yield number, [Broken(cell) if cell in _ERRORS else grid.tidy(cell) for cell in cells]
    except csv.Error:
        raise Invalid.at(
            "",
            f"The quotes in row {number + 1:,} do not pair up, so the rest of the file cannot be read. "
            'Put quotes round the whole value, and write each quote inside it twice: "".',
        ) from None
