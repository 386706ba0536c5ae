"""What the home page tells a person about approval."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Window
from django.utils import timezone

from review_app.approval import queries
from review_app.approval.models import Bookmark, Comment, Decision
from tasks_app.access import Viewer, environments_for
from tasks_app.models import Role, Task
from taskvet.accounts.models import User
from taskvet.kept import each_of, kept

LATELY = timedelta(days=14)
UNREAD_FOR = timedelta(days=60)
SHOWN = 10


def of(user: User) -> dict[str, Any]:
    viewer, now = Viewer.of(user), timezone.now()
    lists = {
        "changes": _changes_requested(viewer),
        "rejected": _rejected(viewer, now - LATELY),
        "commented": _with_new_comments(viewer, now - UNREAD_FOR),
    }
    found = {
        name: {"rows": rows, "more": rows[0].among - len(rows) if rows else 0} for name, rows in lists.items()
    }
    return found | {"to_approve": _to_approve(viewer)}


def sent_back(user: User, tasks: Sequence[Task]) -> set[int]:
    """The ids of those on which changes are requested."""
    return set(_sent_back(Viewer.of(user), [task.pk for task in tasks])) if tasks else set()


@kept
def _to_approve(user: Viewer) -> QuerySet[Any, dict[str, Any]]:
    """A count for each environment."""
    rows = queries.awaiting(user).values("task__environment__slug", "task__environment__name")
    return rows.annotate(count=Count("pk")).order_by("task__environment__name")


@kept
def _changes_requested(user: Viewer) -> QuerySet[Any]:
    return _first(_to_mend(user).order_by("pk"))


@kept
def _sent_back(user: Viewer, tasks: list[int]) -> QuerySet[Any, int]:
    rows = _to_mend(user).filter(submission__task__in=each_of(tasks))
    return rows.values_list("submission__task", flat=True)


@kept
def _rejected(user: Viewer, since: datetime) -> QuerySet[Any]:
    rows = _on_own_tasks(user).filter(
        kind=Decision.Kind.REJECTED, submission__task__state=Task.State.REJECTED, created_at__gte=since
    )
    return _first(rows.order_by("-pk"))


@kept
def _with_new_comments(user: Viewer, since: datetime) -> QuerySet[Any]:
    """Their own tasks, and those that they have spoken on. Other decisions have lists of their own."""
    comments = _unread(Comment.objects.exclude(author=user.pk), "task", user, since)
    approvals = Decision.objects.filter(kind=Decision.Kind.APPROVED).exclude(reviewer=user.pk)
    remarks = _unread(approvals.exclude(comment=""), "version__task", user, since)
    own = Task.objects.filter(Q(owner=user.pk) | Q(assignee=user.pk)).values("pk")
    spoken_on = Comment.objects.filter(author=user.pk).values("task")
    takes_part = own.union(spoken_on, Decision.objects.filter(reviewer=user.pk).values("version__task"))
    tasks = queries.discussed_tasks(user).filter(pk__in=takes_part.intersection(comments.union(remarks)))
    return _first(tasks.select_related("environment").defer("search_text").order_by("-updated_at"))


def _first(rows: QuerySet[Any]) -> QuerySet[Any]:
    first: QuerySet[Any] = rows.annotate(among=Window(Count("*")))[:SHOWN]
    return first


def _to_mend(user: Viewer) -> QuerySet[Decision]:
    rows = _on_own_tasks(user).filter(kind=Decision.Kind.CHANGES_REQUESTED)
    return rows.exclude(submission__task__state=Task.State.RETIRED)


def _on_own_tasks(user: Viewer) -> QuerySet[Decision]:
    rows = queries.unanswered().filter(
        Q(submission__task__owner=user.pk) | Q(submission__task__assignee=user.pk),
        submission__task__environment__in=environments_for(user, Role.AUTHOR),
    )
    return rows.select_related("submission__task__environment", "reviewer").defer(
        "submission__task__search_text"
    )


def _unread(rows: QuerySet[Any], task: str, user: Viewer, since: datetime) -> QuerySet[Any]:
    read = Bookmark.objects.filter(reader=user.pk, task=OuterRef(task), read_to__gte=OuterRef("created_at"))
    return rows.filter(~Exists(read), created_at__gte=since).values(task)
