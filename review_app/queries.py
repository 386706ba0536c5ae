"""Reads about queues and reviews, each limited to what the person may see."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Exists, F, Func, Min, OuterRef, Q, QuerySet, Subquery
from django.http import Http404
from django.utils import timezone

from pilot_app.models import Grade, Trajectory
from review_app import front
from review_app.gold.mixing import with_gold
from review_app.models import Assignment, Entry, Item, Queue, Review
from review_app.sampling import routing
from tasks_app.access import Access, access_to, environments_for
from tasks_app.models import Member, Role
from tasks_app.queries import tasks_for
from taskvet.accounts.models import Activity, User
from taskvet.kept import first, kept

GRADES_DOWNLOADED = "release.grades_downloaded"


def queues_for(access: Access) -> QuerySet[Queue]:
    return access.require(Role.REVIEWER).environment.queues.all()


def queue_for(user: User, pk: int) -> tuple[Access, Queue]:
    queue = first(_queue(pk))
    if not queue:
        raise Http404("There is no such queue.")
    return access_to(user, queue.environment).require(Role.REVIEWER), queue


@kept
def _queue(pk: int) -> QuerySet[Queue]:
    return Queue.objects.select_related("environment").filter(pk=pk)


def assignment_for(user: User, pk: int) -> tuple[Access, Assignment]:
    """Only ever the person's own, whatever their role."""
    assignment = first(_assignment(pk, user.pk))
    if not assignment:
        raise Http404("There is no such assignment, or it is someone else's.")
    return access_to(user, assignment.queue.environment).require(Role.REVIEWER), assignment


@kept
def _assignment(pk: int, reviewer: int) -> QuerySet[Assignment]:
    rows = Assignment.objects.select_related("queue__environment", "item__trajectory", "item__version")
    return rows.filter(pk=pk, reviewer=reviewer)


def versions_to_grade(access: Access) -> QuerySet[Any]:
    """With those that they have reviewed, since they may amend a review."""
    statuses = [Assignment.Status.STARTED, Assignment.Status.SUBMITTED]
    return Assignment.objects.filter(reviewer=access.user, status__in=statuses).values("item__version")


def attempts_reviewed(user: User) -> QuerySet[Any]:
    return Review.objects.filter(reviewer=user).values("item__trajectory")


def could_see_grades(access: Access, item: Item) -> bool:
    """Whether their role opens the attempt's page to them, or they saw its grades under any version."""
    if access.writes and tasks_for(access).filter(pk=item.version.task_id).exists():
        return True
    if downloaded_grades(access, item.trajectory):
        return True
    return bool(_saw_grades(item.trajectory_id, access.user.pk))


@kept
def _saw_grades(trajectory: int, reviewer: int) -> QuerySet[Any]:
    return Review.objects.filter(item__trajectory=trajectory, reviewer=reviewer, saw_grades=True).values("pk")


def downloaded_grades(access: Access, attempt: Trajectory) -> bool:
    """Whether, as a consumer, they have taken an export of grades since this attempt was made."""
    taken = Activity.objects.filter(
        actor=access.user, environment_id=access.environment.pk, action=GRADES_DOWNLOADED
    )
    return taken.filter(at__gte=attempt.created_at).exists() if access.consumes else False


def with_progress(queues: QuerySet[Queue]) -> QuerySet[Any]:
    """Counts the settled from what is not, which spares reading their items."""
    entries = Entry.objects.filter(queue=OuterRef("pk"))
    with_leads = entries.filter(item__state__in=[Item.State.DISPUTED, Item.State.BROKEN])
    settled = count_of(entries.filter(is_open=False)) - count_of(with_leads)
    return queues.annotate(total=count_of(entries), settled=settled)


def with_work_left(queues: QuerySet[Queue], user: User | routing.Person) -> QuerySet[Any]:
    return with_progress(
        queues.annotate(left=front.CountToEnd(unanswered(user).filter(queue=OuterRef("pk"))))
    )


def queues_awaiting(user: User) -> list[Any]:
    return [row for row in _unfinished(routing.Person.of(user)) if row.left]


@kept
def _unfinished(user: routing.Person) -> QuerySet[Any]:
    queues = Queue.objects.filter(environment__in=environments_for(user, Role.REVIEWER))
    unfinished = queues.filter(Exists(Entry.objects.filter(queue=OuterRef("pk"), is_open=True)))
    return with_work_left(unfinished, user).select_related("environment").order_by("pk")


def taken_places(now: datetime | None = None) -> QuerySet[Assignment]:
    """Assignments that fill one of an item's places: submitted, or held under a live lease."""
    held = Q(status=Assignment.Status.STARTED, lease_until__gt=now or timezone.now())
    return Assignment.objects.filter(held | Q(status=Assignment.Status.SUBMITTED), gold=False)


def unanswered(user: User | routing.Person) -> QuerySet[Entry]:
    """Open entries that are routed to this person, and that they have neither reviewed nor skipped."""
    finished = Assignment.objects.filter(item=OuterRef("item"), reviewer=user.pk).exclude(
        status=Assignment.Status.STARTED, gold=False
    )
    return Entry.objects.filter(~Exists(finished), routing.allows(user), is_open=True)


def claimable(
    queue: Queue | int, user: User | routing.Person, now: datetime | None = None
) -> QuerySet[Entry]:
    others = taken_places(now).filter(item=OuterRef("item")).exclude(reviewer=user.pk)
    return (
        unanswered(user).filter(queue=queue).alias(taken=count_of(others)).filter(taken__lt=F("item__needed"))
    )


def has_taker(item: Item) -> bool:
    """Whether any member could still be given this item, if it were open."""
    others = _yet_to_have(item.pk, item.trajectory.environment_id)
    return any(_routed(item.pk, routing.Person.of(each.user)) for each in others)


@kept
def _yet_to_have(item: int, environment: int) -> QuerySet[Member]:
    had = Assignment.objects.filter(item=item).exclude(status=Assignment.Status.STARTED).values("reviewer")
    members = routing.reviewing_members().filter(environment=environment)
    return members.exclude(user__in=had).select_related("user__profile")


@kept
def _routed(item: int, person: routing.Person) -> QuerySet[Any]:
    return Item.objects.filter(routing.allows(person, "version__task"), pk=item).values("pk")


def skipped(queue: Queue, user: User) -> QuerySet[Assignment]:
    open_items = queue.entries.filter(is_open=True).values("item")
    mine = Assignment.objects.filter(reviewer=user, status=Assignment.Status.SKIPPED)
    return mine.filter(Q(item__in=open_items, gold=False) | Q(queue=queue, gold=True))


@dataclass(frozen=True)
class Remainder:
    """Why a queue that is not finished has nothing for this person."""

    unsettled: int
    all_withheld: bool
    with_leads: int
    held: int
    held_until: datetime | None


def remainder(queue: Queue, user: User) -> Remainder:
    waiting = unanswered(user).filter(queue=queue).values("item")
    held = taken_places().filter(item__in=waiting, status=Assignment.Status.STARTED).exclude(reviewer=user)
    found = held.aggregate(held=Count("item", distinct=True), held_until=Min("lease_until"))
    with_leads = queue.entries.filter(item__state__in=[Item.State.DISPUTED, Item.State.BROKEN]).count()
    unsettled = queue.entries.filter(is_open=True)
    return Remainder(
        with_leads=with_leads,
        unsettled=unsettled.count(),
        all_withheld=not unsettled.filter(routing.allows(user)).exists(),
        **found,
    )


def position(queue: Queue, user: User) -> tuple[int, int | None]:
    """As in "item 14 of 60": counted over what this person has graded or still could, unless that is many."""
    here = Q(queue=queue) | Exists(queue.entries.filter(item=OuterRef("item")))
    done = Assignment.objects.filter(here, reviewer=user, status=Assignment.Status.SUBMITTED).count()
    left = front.count(unanswered(user).filter(queue=queue))
    return done + 1, None if left > front.LENGTH else done + max(with_gold(left, queue, user), 1)


def automatic_grade(item: Item) -> Grade:
    return _automatic_grades(item.trajectory_id, item.version_id)[0]


@kept
def _automatic_grades(trajectory: int, version: int) -> QuerySet[Grade]:
    grades = Grade.objects.filter(trajectory=trajectory, version=version)
    return grades.filter(kind=Grade.Kind.AUTOMATIC).order_by("-run")


def final_grade(item: Item) -> Grade:
    """The automatic one, until the item first settles."""
    grades = Grade.objects.filter(trajectory=item.trajectory_id, version=item.version_id)
    return grades.filter(kind=Grade.Kind.FINAL).order_by("run").last() or automatic_grade(item)


def counted_reviews(item: Item) -> QuerySet[Review]:
    return item.reviews.filter(gold=False).select_related("reviewer").order_by("pk")


def count_of(rows: QuerySet[Any]) -> Subquery:
    return Subquery(rows.order_by().annotate(count=Func("pk", function="COUNT")).values("count"))
