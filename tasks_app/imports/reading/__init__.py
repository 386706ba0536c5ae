"""Reads a data file of any supported format into rows. It knows nothing of tasks, or of Django."""

import re

from tasks_app.imports.reading import decoding, delimited, json_rows, unpacking
from tasks_app.imports.reading.table import Hints, Row, Table
from taskvet_engine.errors import Invalid
from taskvet_engine.other_archives import refuse_other_archives

__all__ = ["Hints", "Row", "Table", "read"]

_FENCED = re.compile(r"\s*```[a-zA-Z]*[ \t]*(?=[\r\n])")
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "This is an old Excel workbook, or one with a password. Save it as a plain .xlsx.",
    b"%PDF-": "This is a PDF. Import a spreadsheet, and attach PDFs to tasks in the editor.",
}


def read(data: bytes, name: str, hints: Hints) -> Table:
    """The content decides the format, and the name only where text could be either. Raises Invalid."""
    data = unpacking.unpacked(data)
    refuse_other_archives(data)
    for start, advice in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise Invalid.at("", advice)
    # These two libraries are slow to load, and web processes never need them.
    if data.startswith(b"PK\x03\x04"):
        from tasks_app.imports.reading import opendocument, workbook

        reader = opendocument.read if b"opendocument.spreadsheet" in data[:200] else workbook.read
        return reader(data, hints)
    if data.startswith(b"PAR1"):
        from tasks_app.imports.reading import parquet

        return parquet.read(data)
    text, note = decoding.decode(data, hints.encoding)
    if (fence := _FENCED.match(text)) and text.rstrip().endswith("```"):
        text = text.rstrip()[fence.end() : -3]
    if not text or text.isspace():
        raise Invalid.at("", "The file is empty.")
    named_json = re.search(r"(?i)\.(?:jsonl?|ndjson)(?:\.gz)?$", name)
    is_json = re.match(r'\s*(?:\[\s*)?\{\s*"', text) or (
        named_json and re.search(r"(?m)^ *[\[{]", text[:2000])
    )
    table = json_rows.read(text) if is_json else delimited.read(text, hints)
    if note:
        table.notes.insert(0, note)
    return table
