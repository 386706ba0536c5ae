"""Names the kinds of archive that no importer opens, which would otherwise be misread as text."""

import re

from taskvet_engine.errors import Invalid

_MARKS = {
    "tar": rb".{257}ustar(?:\x00|  \x00)",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "RAR": rb"Rar!\x1a\x07",
    "xz": rb"\xfd7zXZ\x00",
    "bzip2": rb"BZh\d1AY&SY",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
}


def refuse_other_archives(start: bytes) -> None:
    """`start` is the first bytes that are left once the importer has unpacked what it can."""
    for kind, mark in _MARKS.items():
        if re.match(mark, start, re.DOTALL):
            raise Invalid.at("", f"This file is packed with {kind}. Unpack it, and import what is inside.")
