"""Reads about pairs, each limited to what the person may see."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet
from django.http import Http404
from django.utils import timezone

from review_app.preferences.models import Pair, PairQueue, Turn
from review_app.queries import count_of
from review_app.sampling import routing
from tasks_app.access import Access, access_to, environments_for
from tasks_app.models import Role
from taskvet.accounts.models import User
from taskvet.kept import kept

Status = Turn.Status


def queues_for(access: Access) -> QuerySet[PairQueue]:
    return access.require(Role.REVIEWER).environment.pair_queues.all()


def queue_for(user: User, pk: int) -> tuple[Access, PairQueue]:
    if not (queue := PairQueue.objects.select_related("environment").filter(pk=pk).first()):
        raise Http404("There is no such queue.")
    return access_to(user, queue.environment).require(Role.REVIEWER), queue


def turn_for(user: User, pk: int) -> tuple[Access, Turn]:
    mine = Turn.objects.select_related("pair__queue__environment").filter(reviewer=user)
    if not (turn := mine.filter(pk=pk).first()):
        raise Http404("There is no such turn, or it is someone else's.")
    return access_to(user, turn.pair.queue.environment).require(Role.REVIEWER), turn


def versions_to_compare(access: Access) -> QuerySet[Any]:
    return Turn.objects.filter(reviewer=access.user, status=Status.STARTED).values("pair__version")


def with_progress(queues: QuerySet[PairQueue]) -> QuerySet[Any]:
    return queues.annotate(total=Count("pairs"), finished=Count("pairs", filter=Q(pairs__is_open=False)))


def _with_work_left(queues: QuerySet[PairQueue], user: routing.Person) -> QuerySet[Any]:
    return with_progress(queues.annotate(left=count_of(unanswered(user).filter(queue=OuterRef("pk")))))


def queues_with_work_left(access: Access) -> list[Any]:
    return _listed(access.require(Role.REVIEWER).environment.pk, routing.Person.of(access.user))


@kept
def _listed(environment: int, user: routing.Person) -> QuerySet[Any]:
    return _with_work_left(PairQueue.objects.filter(environment=environment), user).order_by("-pk")


def queues_awaiting(user: User) -> list[Any]:
    return _awaiting(routing.Person.of(user))


@kept
def _awaiting(user: routing.Person) -> QuerySet[Any]:
    queues = PairQueue.objects.filter(environment__in=environments_for(user, Role.REVIEWER))
    return _with_work_left(queues, user).filter(left__gt=0).select_related("environment").order_by("pk")


def taken_places() -> QuerySet[Turn]:
    held = Q(status=Status.STARTED, lease_until__gt=timezone.now())
    return Turn.objects.filter(held | Q(status=Status.SUBMITTED))


def unanswered(user: User | routing.Person) -> QuerySet[Pair]:
    """Open pairs that are routed to this person, and that they have neither compared nor skipped."""
    over = Turn.objects.filter(pair=OuterRef("pk"), reviewer=user.pk).exclude(status=Status.STARTED)
    return Pair.objects.filter(~Exists(over), routing.allows(user, "version__task"), is_open=True)


def claimable(queue: PairQueue, user: User) -> QuerySet[Pair]:
    others = count_of(taken_places().filter(pair=OuterRef("pk")).exclude(reviewer=user))
    return unanswered(user).filter(queue=queue).alias(taken=others).filter(taken__lt=queue.overlap)


def skipped(queue: PairQueue, user: User) -> QuerySet[Turn]:
    return Turn.objects.filter(pair__queue=queue, pair__is_open=True, reviewer=user, status=Status.SKIPPED)


@dataclass(frozen=True)
class Standing:
    available: int
    unfinished: int
    all_withheld: bool
    skipped: int
    held_until: datetime | None
    """When the first of other people's holds ends, on a pair that this person could then take."""


def standing(queue: PairQueue, user: User) -> Standing:
    held = taken_places().filter(pair__in=unanswered(user).filter(queue=queue), status=Status.STARTED)
    return Standing(
        available=claimable(queue, user).count(),
        unfinished=queue.pairs.filter(is_open=True).count(),
        all_withheld=not queue.pairs.filter(routing.allows(user, "version__task"), is_open=True).exists(),
        skipped=skipped(queue, user).count(),
        **held.exclude(reviewer=user).aggregate(held_until=Min("lease_until")),
    )


def position(queue: PairQueue, user: User) -> tuple[int, int]:
    done = Turn.objects.filter(pair__queue=queue, reviewer=user, status=Status.SUBMITTED).count()
    return done + 1, done + max(unanswered(user).filter(queue=queue).count(), 1)
