"""Shows reports on the home page and in the editor."""

from typing import Any

from django import template

from review_app.reports import queries
from review_app.reports.models import Report
from review_app.reports.queries import SHOWN
from review_app.reports.schemas import notes_of
from review_app.schemas import FLAGS
from tasks_app.models import Task
from taskvet.accounts.models import User

register = template.Library()
register.filter("report_notes", notes_of)


@register.filter
def report_labels(report: Report) -> list[str]:
    return [FLAGS[flag] for flag in report.flags] if report.review_id else ["Confirmed cheat"]


@register.simple_tag
def reported_tasks(user: User) -> dict[str, Any]:
    rows, tasks = queries.reported_tasks(user)
    return {"rows": rows, "more": max(tasks - SHOWN, 0)}


@register.simple_tag
def reports_on(task: Task, user: User) -> dict[str, Any]:
    rows = queries.readable(user).filter(task=task)
    waiting = rows.filter(dealt_with_at=None)
    first = list(waiting.order_by("pk")[:SHOWN])
    return {
        "open": first,
        "more": waiting.count() - SHOWN if len(first) == SHOWN else 0,
        "dealt_with": list(rows.exclude(dealt_with_at=None).order_by("-dealt_with_at")[:SHOWN]),
    }
