"""Figures that read every attempt or review. Where those are many, a job makes them and visits read them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from pydantic import BaseModel, ValidationError

from pilot_app.models import Blindfold, Snapshot
from tasks_app.access import Access
from tasks_app.models import Environment, Role
from tasks_app.queries import tasks_for
from taskvet.accounts.models import User
from taskvet.errors import Holding, NotReady
from taskvet.jobs.actions import enqueue
from taskvet.jobs.backlog import FEW
from taskvet.jobs.models import Job
from taskvet_engine.identity import digest

S = TypeVar("S", bound=BaseModel)
# A visit has figures made again once they are a minute old, and ten times as old as they took to make.
FRESH, REST = timedelta(minutes=1), 10
RETRY, UNUSED = timedelta(minutes=10), timedelta(days=30)
# Up to these, a program that asks first gets its answer in the same request.
MOST_TASKS_TO_WAIT, MOST_ATTEMPTS_TO_WAIT = 20_000, 100_000


@dataclass(frozen=True)
class Made(Generic[S]):
    figures: S
    at: datetime


def stored(
    shape: type[S], make: Callable[..., S], access: Access, *, wait: bool, **arguments: Any
) -> Made[S]:
    """What `make(access, **arguments)` last gave. The caller has checked that the person may see it.

    Leads share their figures. Anyone who holds an attempt for review has their own, made without it,
    and only by a request that can wait for them.
    """
    key, about = _identity(access, _path(make), arguments)
    row, _ = Snapshot.objects.get_or_create(key=key, defaults=about)
    this = Snapshot.objects.filter(pk=row.pk)
    try:
        figures = shape.model_validate(row.figures)
    except ValidationError:  # it is not made yet, or an earlier release made it in another shape
        if wait and within(access.environment, MOST_TASKS_TO_WAIT, MOST_ATTEMPTS_TO_WAIT):
            figures = shape.model_validate(_make(row, access).figures)
        elif row.held:  # they would be on to the next item before a job had made them
            raise Holding from None
        else:
            _ask(this, urgent=not row.viewer_id)  # one thread is enough for all the authors' own
            raise NotReady from None
    assert row.made_at
    if timezone.now() - row.made_at > max(FRESH, REST * row.took):
        _ask(this)
    return Made(figures, row.made_at)


def run(job: Job) -> None:
    if not (row := Snapshot.objects.filter(pk=job.payload["snapshot"]).first()):
        return
    access = Access(
        row.viewer or User(pk=0), row.environment, frozenset({Role.LEAD if row.leads else Role.AUTHOR})
    )
    if _identity(access, row.maker, row.arguments)[0] == row.key:
        _make(row, access)
    # What they hold or are assigned changed meanwhile, so these are no longer their figures.
    if _identity(access, row.maker, row.arguments)[0] != row.key:
        row.delete()


def renew(make: Callable[..., BaseModel], age: timedelta) -> None:
    """The leads' figures, while nobody visits them."""
    shared = Snapshot.objects.filter(maker=_path(make), viewer=None)
    _ask(shared.filter(made_at__lt=timezone.now() - age))


def sweep() -> None:
    Snapshot.objects.filter(touched_at__lt=timezone.now() - UNUSED).delete()


def within(environment: Environment, tasks: int, attempts: int) -> bool:
    return not (exceeds(environment.tasks.all(), tasks) or exceeds(environment.trajectories.all(), attempts))


def exceeds(rows: QuerySet[Any], limit: int) -> bool:
    """Counts no further than the limit."""
    return rows.order_by("pk")[limit:].exists()


def _make(row: Snapshot, access: Access) -> Snapshot:
    began = timezone.now()
    row.figures = import_string(row.maker)(access, **row.arguments).model_dump(mode="json")
    row.made_at, row.took, row.asked_at = began, timezone.now() - began, None
    row.save()
    return row


def _path(make: Callable[..., BaseModel]) -> str:
    return f"{make.__module__}.{make.__name__}"


def _identity(access: Access, maker: str, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    held = _held(access)
    about = {
        "environment_id": access.environment.pk,
        "viewer_id": None if access.leads and not held else access.user.pk,
        "leads": access.leads,
        "held": held,
        "maker": maker,
        "arguments": arguments,
    }
    # An author loses sight of a task only when it is assigned to another.
    assigned = [] if access.leads else tasks_for(access).filter(assignee=access.user).values_list("pk")
    return digest([about, sorted(assigned)]), about


def _held(access: Access) -> list[int]:
    held = Blindfold.objects.filter(user=access.user, trajectory__environment=access.environment)
    held = held if access.leads else held.filter(trajectory__version__task__in=tasks_for(access))
    return sorted(held.values_list("trajectory", flat=True))


@transaction.atomic
def _ask(rows: QuerySet[Snapshot], *, urgent: bool = False) -> None:
    """Once at a time. One whose job failed is asked for again after a while."""
    now = timezone.now()
    unasked = rows.filter(Q(asked_at=None) | Q(asked_at__lt=now - RETRY))
    for pk, environment in unasked.select_for_update(skip_locked=True).values_list("pk", "environment"):
        Snapshot.objects.filter(pk=pk).update(asked_at=now)
        # A larger total puts it among the bulk work, which takes one thread.
        total = 1 if urgent else FEW + 1
        enqueue("snapshot", {"snapshot": pk}, actor=None, environment_id=environment, total=total)
