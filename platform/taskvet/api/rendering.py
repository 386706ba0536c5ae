"""Sends JSON that PostgreSQL holds without reading it, which would take most of a long list's time."""

from typing import Any

import orjson
from django.db.models import TextField
from django.db.models.functions import Cast


def unparsed(field: str) -> Cast:
    """A JSON column as text, for an `orjson.Fragment`."""
    return Cast(field, TextField())


def compact(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_UTC_Z)
