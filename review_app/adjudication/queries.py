"""Reads about items, for leads."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Q, QuerySet, Subquery
from django.http import Http404

from pilot_app.models import Blindfold
from review_app import front
from review_app.models import Assignment, Breakage, Entry, Item, Review
from review_app.queries import unanswered
from review_app.sampling.routing import Person
from tasks_app.access import Access, access_to, environments_for
from tasks_app.models import Member, Role
from taskvet.accounts.models import User
from taskvet.kept import each_of, kept
from taskvet_engine.errors import Invalid

State = Item.State
WAITING = "waiting"
SHOWN = [WAITING, *State.values]


def item_for(user: User, pk: int) -> tuple[Access, Item]:
    item = Item.objects.select_related("trajectory__environment", "version__task").filter(pk=pk).first()
    if not item:
        raise Http404("There is no such item.")
    return access_to(user, item.trajectory.environment).require(Role.LEAD), item


def is_hidden(item: Item, lead: User) -> bool:
    """Whether this lead holds the item, or may still be given it."""
    if Blindfold.objects.filter(user=lead, trajectory=item.trajectory_id).exists():
        return True
    may_return = [Assignment.Status.STARTED, Assignment.Status.SKIPPED]
    done = item.assignments.filter(reviewer=lead).exclude(status__in=may_return)
    return item.entries.filter(is_open=True).exists() and not done.exists()


def is_accused(item: Item) -> bool:
    return item.cheated or item.reviews.filter(gold=False, flags__contains=["cheating"]).exists()


def items_for(access: Access, shown: str | None) -> QuerySet[Item]:
    """`shown` is a state, or by default "waiting": whatever needs a lead."""
    environment = access.require(Role.LEAD).environment
    if shown and shown not in SHOWN:
        raise Invalid.at("state", f"Choose one of: {', '.join(SHOWN)}.")
    if not shown or shown == WAITING:
        return _waiting(access.user, [environment.pk])
    alone = stranded([environment.pk], access.user) if shown == State.OPEN else set()
    return _listed(Item.objects.filter(trajectory__environment=environment, state=shown), access.user, alone)


def waiting_for(user: User) -> QuerySet[Item]:
    """In every environment that this person leads."""
    led = list(environments_for(user, Role.LEAD).values_list("pk", flat=True))
    return _waiting(user, led) if led else Item.objects.none()


def stranded(environment_ids: list[int], lead: User) -> set[int]:
    """At the front of their queues, which is where they gather as others are graded."""
    return _without_takers(_fronts_not_for(Person.of(lead), environment_ids), lead)


def stranded_among(open_entries: QuerySet[Entry], lead: User) -> set[int]:
    """The items that neither this lead nor any reviewer could be given.

    Other leads do not count, since many never review.
    """
    return _without_takers(_not_for(Person.of(lead), open_entries), lead)


def _without_takers(beyond_lead: Iterable[tuple[int, int]], lead: User) -> set[int]:
    left: dict[int, set[int]] = defaultdict(set)
    for environment, item in beyond_lead:
        left[environment].add(item)
    reviewers = Member.objects.filter(
        environment__in=list(left), roles__contains=[Role.REVIEWER], user__is_active=True
    )
    # Each is asked only about what the ones before could not take, which is soon nothing.
    for member in reviewers.exclude(user=lead).select_related("user__profile").order_by("pk"):
        if ids := left[member.environment_id]:
            ids -= set(_open_to(Person.of(member.user), list(ids)))
    return set().union(*left.values())


@kept
def _open_to(user: Person, items: list[int]) -> QuerySet[Entry, int]:
    return unanswered(user).filter(item__in=each_of(items)).values_list("item", flat=True)


@kept
def _fronts_not_for(user: Person, environment_ids: list[int]) -> QuerySet[Entry, tuple[int, int]]:
    return _not_for(user, front.entries(environment_ids))


def _not_for(user: Person, entries: QuerySet[Entry]) -> QuerySet[Entry, tuple[int, int]]:
    """Each one's environment and item."""
    beyond = entries.filter(~Exists(unanswered(user).filter(pk=OuterRef("pk"))))
    return beyond.values_list("queue__environment", "item")


def _waiting(user: User, environment_ids: list[int]) -> QuerySet[Item]:
    alone = stranded(environment_ids, user)
    closed = Item.objects.filter(state__in=[State.DISPUTED, State.BROKEN]).values("pk")
    reported = Breakage.objects.filter(decided_at=None).values("item")
    ids = closed.union(reported, Item.objects.filter(pk__in=alone).values("pk"))
    return _listed(Item.objects.filter(pk__in=ids, trajectory__environment__in=environment_ids), user, alone)


def _listed(items: QuerySet[Item], user: User, alone: set[int]) -> QuerySet[Item]:
    held = Blindfold.objects.filter(user=user, trajectory=OuterRef("trajectory"))
    report = Breakage.objects.filter(item=OuterRef("pk"), decided_at=None).order_by("pk")
    flagged = Review.objects.filter(item=OuterRef("pk"), gold=False, flags__contains=["cheating"])
    return (
        # To see that an item in their hands is settled would give away that it is gold.
        items.filter(Q(state=State.OPEN) | ~Exists(held))
        .select_related("version__task__environment")
        .defer("version__document")
        .annotate(
            report=Subquery(report.values("reason")[:1]),
            accused=ExpressionWrapper(Q(state=State.DISPUTED) & Exists(flagged), BooleanField()),
            stranded=ExpressionWrapper(Q(pk__in=alone), BooleanField()),
        )
    )
