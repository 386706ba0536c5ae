"""Which reports a person may read, and which await them."""

from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Window
from django.http import Http404

from pilot_app.models import Blindfold
from review_app.models import Assignment, Item
from review_app.reports.models import ABOUT_THE_TASK, Report
from review_app.sampling import routing
from tasks_app.access import Access, Someone, environments_for
from tasks_app.models import Member, Role, Task
from taskvet.accounts.models import User
from taskvet.kept import each_of, kept

SHOWN = 10
_STANDS = Q(review__flags__overlap=ABOUT_THE_TASK) | Q(
    cheat__got_through=True, cheat__reversed_at=None, cheat__retired_at=None
)


def readable(user: User | routing.Person) -> QuerySet[Report]:
    """On tasks that they can edit, but not of an attempt that they hold, or may yet be asked to grade."""
    edits = Q(task__environment__in=environments_for(user, Role.LEAD)) | _writes(user)
    holds = Exists(Blindfold.objects.filter(user=user.pk, trajectory=OuterRef("item__trajectory")))
    has_had = Exists(Assignment.objects.filter(reviewer=user.pk, item=OuterRef("item")))
    may_grade = (
        Q(task__environment__in=environments_for(user, Role.REVIEWER))
        & ~Q(item__state__in=[Item.State.SETTLED, Item.State.DISMISSED])
        & Q(routing.allows(user, "task") | has_had)
    )
    return _to_show().filter(_STANDS, edits, ~holds, ~may_grade | Q(review__reviewer=user.pk))


def awaiting(user: User | routing.Person) -> QuerySet[Report]:
    """Leads hear of every cheat, and of flags on a task that no author is left to mend."""
    authors = Member.objects.filter(
        Q(user=OuterRef("task__owner")) | Q(user=OuterRef("task__assignee")),
        environment=OuterRef("task__environment"),
        roles__overlap=[Role.AUTHOR, Role.LEAD],
        user__is_active=True,
    )
    leads = Member.objects.filter(user=user.pk, roles__contains=[Role.LEAD]).values("environment")
    for_leads = Q(task__environment__in=leads) & (Q(review=None) | ~Exists(authors))
    return readable(user).filter(_writes(user) | for_leads, dealt_with_at=None)


def reported_tasks(user: User) -> tuple[list[tuple[Report, int]], int]:
    """The first tasks' newest reports, each with how many others its task has, and the number of tasks."""
    first = _tallies(routing.Person.of(user))
    others = {row["cheat"] or row["last"]: row["count"] - 1 for row in first}
    found = {report.pk: report for report in _reports(list(others))} if first else {}
    rows = [(found[pk], count) for pk, count in others.items() if pk in found]
    return rows, first[0]["tasks"] if first else 0


@kept
def _tallies(user: routing.Person) -> QuerySet[Any]:
    """Cheats come first."""
    tasks = awaiting(user).exclude(task__state=Task.State.RETIRED).values("task")
    tallies = tasks.annotate(count=Count("pk"), last=Max("pk"), cheat=Max("pk", filter=Q(review=None)))
    return tallies.annotate(tasks=Window(Count("*"))).order_by("cheat", "-last")[:SHOWN]


@kept
def _reports(ids: list[int]) -> QuerySet[Report]:
    return _to_show().filter(pk__in=each_of(ids))


def reports_for(access: Access) -> QuerySet[Report]:
    return readable(access.user).filter(task__environment=access.require(Role.AUTHOR).environment)


def report_for(user: User, pk: int) -> Report:
    if report := readable(user).filter(pk=pk).first():
        return report
    raise Http404("There is no such report. The reviewer may have withdrawn it.")


def _to_show() -> QuerySet[Report]:
    related = ("task__environment", "item__version", "review__reviewer", "dealt_with_by")
    return Report.objects.select_related(*related).defer("task__search_text")


def _writes(user: Someone) -> Q:
    own = Q(task__owner=user.pk) | Q(task__assignee=user.pk)
    return own & Q(task__environment__in=environments_for(user, Role.AUTHOR))
