"""Opens a file of trajectories, packed or plain, and reads each in the format that its content shows."""

import gzip
import lzma
import re
import zlib
from collections.abc import Iterator
from typing import IO, Any

from taskvet_engine.errors import Invalid, Problem
from taskvet_engine.other_archives import refuse_other_archives
from taskvet_engine.trajectories.chat import storable
from taskvet_engine.trajectories.formats import FORMATS, format_of
from taskvet_engine.trajectories.packing import zipfile, zstd
from taskvet_engine.trajectories.records import Placed, records
from taskvet_engine.trajectories.rollout import Context, Rollout
from taskvet_engine.trajectories.scanning import Scanner
from taskvet_engine.validation import repair

MOST_UNPACKED = 4 * 2**30
_DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)
# What zipfile raises for a password, a method that it lacks, or a directory that makes no sense.
_DAMAGED_ZIP = (*_DAMAGED, RuntimeError, ValueError)
_INSPECT_HEADERS = ("header.json", "_journal/start.json")
_KNOWN = ", ".join(format.name for format in FORMATS)


class Reader:
    """Iterating gives each record's place, and its rollout or what is wrong with it.

    A fault that hides the rest of the file is raised as Invalid.
    """

    def __init__(self, file: IO[bytes], reward_key: str = "") -> None:
        self.context = Context(reward_key)
        self.formats: dict[str, None] = {}
        self.share_read = 0.0
        self._file, self.unpacked = file, 0
        self._size = file.seek(0, 2)

    def __iter__(self) -> Iterator[tuple[str, Rollout | Invalid]]:
        for place, record in self._records():
            try:
                yield place, self._rollout(record)
            except Invalid as error:
                yield place, error
            except RecursionError:
                yield place, Invalid.at("", "This is nested too deeply.")

    def _rollout(self, record: Any) -> Rollout:
        if not (format := format_of(record)):
            raise Invalid.at("", _unknown(record))
        self.formats[format.name] = None
        rollout = format.read(record, self.context)
        if not (rollout.messages or rollout.error):
            raise Invalid.at("", "This trajectory has no messages.")
        rollout.stop_reason = rollout.stop_reason[:30] or ("error" if rollout.error else "finished")
        vars(rollout).update({name: storable(value) for name, value in vars(rollout).items() if value})
        return rollout

    def _records(self) -> Iterator[Placed]:
        self._file.seek(0)
        start = self._file.read(4)
        self._file.seek(0)
        damaged = _DAMAGED_ZIP if start.startswith(b"PK") else _DAMAGED
        try:
            if start.startswith(b"PK"):
                yield from self._zipped()
                return
            stream: Any = self._file
            if start.startswith(b"\x1f\x8b"):
                stream = gzip.GzipFile(fileobj=stream, mode="rb")
            elif start == b"\x28\xb5\x2f\xfd":
                stream = zstd.ZstdFile(stream)
            refuse_other_archives(stream.read(512))
            stream.seek(0)
            for placed in records(self._scanner(stream), self.context):
                self.share_read = self._file.tell() / self._size
                yield placed
        except Invalid:
            raise
        except damaged:
            raise Invalid.at("", "This packed file is damaged, cut short or locked. Pack it again.") from None

    def _zipped(self) -> Iterator[Placed]:
        with zipfile.ZipFile(self._file) as archive:
            # A sample that was run again is in its log twice, and the name leads to the later one.
            names = {name for name in archive.namelist() if not name.endswith("/")}
            if header := next((name for name in _INSPECT_HEADERS if name in names), None):
                with archive.open(header) as stream:
                    head = self._scanner(stream).value()
                self.context.head = head if isinstance(head, dict) else {}
                wanted = {name for name in names if name.startswith("samples/")}
            elif {"export.json", "counts.json", "tasks.jsonl"} <= names:  # a release's
                wanted = {name for name in names if name.startswith("trajectories/")}
            else:
                names = {name for name in names if not re.search(r"(?:^|/)(?:\.|__MACOSX)", name)}
                wanted = {name for name in names if name.lower().endswith((".json", ".jsonl"))}
                if others := names - wanted:
                    self.context.note(f"Files that are not JSON were left out, such as {min(others)[:200]}.")
            for number, name in enumerate(sorted(wanted, key=_natural), 1):
                self.share_read = number / len(wanted)
                if not header:
                    self.context.head = {}
                with archive.open(name) as stream:
                    try:
                        for place, record in records(self._scanner(stream), self.context):
                            yield name if header else f"{name}, {place.lower()}", record
                    except Invalid as error:
                        raise placed_at(name, error) from None

    def _scanner(self, stream: IO[bytes]) -> Scanner:
        def read(size: int) -> bytes:
            data = stream.read(size)
            self.unpacked += len(data)
            if self.unpacked > MOST_UNPACKED:
                raise Invalid.at("", f"A file can unpack to {MOST_UNPACKED // 2**30} GB at most. Split it.")
            return data

        return Scanner(read)


def placed_at(place: str, error: Invalid) -> Invalid:
    return Invalid(
        *(Problem(repair(", ".join(filter(None, [place, p.field]))), p.message) for p in error.problems)
    )


def _unknown(record: Any) -> str:
    if not isinstance(record, dict):
        return "Give an object, in braces, with a list of “messages”."
    if "eval" in record and "status" in record:
        return "This Inspect log has no samples."
    keys = ", ".join(key[:40] for key in list(record)[:8]) or "none"
    return f"This has no “messages”, and is in no format that can be read ({_KNOWN}). Its keys: {keys}."


def _natural(name: str) -> list[str]:
    """Sorts 2 before 10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
