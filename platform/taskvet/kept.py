"""Keeps a query compiled and planned, for the few that every request or review runs.

Building a QuerySet's SQL, and then planning that, takes about ten times as long as running it.
"""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import count
from types import SimpleNamespace
from typing import Any, Generic, TypeVar, TypeVarTuple

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import BigIntegerField, Func, QuerySet, Value

from taskvet.sql import prepare

Row = TypeVar("Row")
Given = TypeVarTuple("Given")


def kept(build: Callable[[*Given], QuerySet[Any, Row]]) -> Callable[[*Given], list[Row]]:
    """Turns a function that gives a QuerySet into one that gives its rows, read afresh at each call.

    `build` must depend on nothing but its arguments, and runs once for each shape of them. It gets None,
    True and False as they are, a tuple as a tuple, and an expression in place of any other value.
    """

    def rows(*given: *Given) -> list[Row]:
        values: list[Any] = []
        shape = _shape(given, values)
        # An address can hold any number, and no row has this one.
        if any(isinstance(value, int) and abs(value) > BigIntegerField.MAX_BIGINT for value in values):
            return []
        return _statement(build, shape).run(values)

    return rows


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None


def each_of(ids: Any) -> Func:
    """For `__in`, where a kept query is given a list of ids."""
    return Func(ids, template="SELECT unnest(%(expressions)s::bigint[])", output_field=BigIntegerField())


@dataclass(frozen=True)
class _Slot:
    place: int


class _Statement(Generic[Row]):
    def __init__(self, rows: Any, label: str) -> None:
        self.rows, self.compiler = rows, rows.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = self.compiler.as_sql()
        if rows._known_related_objects or any(isinstance(each, datetime) for each in parameters):
            raise TypeError(f"{label} would keep a time or an object from its first call.")
        self.places = sorted({each.place for each in parameters if isinstance(each, _Slot)})
        # Constants are written in, so that the plan can use a partial index.
        literal = connection.ops.compose_sql  # type: ignore[attr-defined]
        self.definition = sql % tuple(
            f"${self.places.index(each.place) + 1}" if isinstance(each, _Slot) else literal("%s", [each])
            for each in parameters
        )
        self.name = f"{label.strip('_<>')[:40]}_{hashlib.sha256(self.definition.encode()).hexdigest()[:16]}"
        self.call = f"EXECUTE {self.name}({', '.join(['%s'] * len(self.places))})".removesuffix("()")
        self.converters = self.compiler.get_converters([column for column, _, _ in self.compiler.select])

    def run(self, values: list[Any]) -> list[Row]:
        prepare(self.name, self.definition)
        with connection.cursor() as cursor:
            cursor.execute(self.call, [values[place] for place in self.places])
            found = cursor.fetchall()
        if not found:
            return []
        if self.converters:
            found = list(map(tuple, self.compiler.apply_converters(found, self.converters)))
        # Stands in for the compiler, so that Django makes its objects from the rows as it always does.
        answered = SimpleNamespace(**vars(self.compiler))
        answered.execute_sql = answered.results_iter = lambda *_, **__: iter(found)
        query = SimpleNamespace(selected=self.rows.query.selected, get_compiler=lambda *_, **__: answered)
        source = SimpleNamespace(
            query=query, db=DEFAULT_DB_ALIAS, _known_related_objects={}, _fields=self.rows._fields
        )
        return list(self.rows._iterable_class(source))


@cache
def _statement(build: Callable[..., Any], shape: tuple[Any, ...]) -> _Statement[Any]:
    return _Statement(build(*_with_slots(shape, count())), build.__name__)


def _shape(given: Any, values: list[Any]) -> Any:
    """Moves the values to the list, and leaves an ellipsis for each."""
    if isinstance(given, tuple):
        return tuple.__new__(type(given), [_shape(each, values) for each in given])
    if given is None or isinstance(given, bool):
        return given
    # psycopg writes a list out slowly.
    are_ids = isinstance(given, list) and all(type(each) is int for each in given)
    values.append(f"{{{','.join(map(str, given))}}}" if are_ids else given)
    return ...


def _with_slots(shape: Any, places: Iterator[int]) -> Any:
    if isinstance(shape, tuple):
        return tuple.__new__(type(shape), [_with_slots(each, places) for each in shape])
    return Value(_Slot(next(places))) if shape is ... else shape
