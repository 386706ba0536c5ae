"""Lets the editor and the home page show what concerns approval."""

from collections.abc import Sequence
from html import unescape
from typing import Any

from django import template
from django.utils.html import strip_tags

from review_app.approval import inbox, queries
from review_app.approval.models import Decision
from tasks_app.access import Access
from tasks_app.models import Task
from taskvet.accounts.models import User
from taskvet.web import markdown

register = template.Library()


@register.simple_tag
def standing_of(task: Task, access: Access) -> dict[str, Any]:
    """Where a task stands, for someone who can edit it."""
    submission = queries.waiting().filter(task=task).first()
    decision = (
        queries.unanswered().filter(submission__task=task).select_related("reviewer", "version").first()
    )
    retired = task.state == Task.State.RETIRED
    return {
        "decision": decision,
        "sent_back": decision and decision.kind != Decision.Kind.APPROVED and not retired,
        "may_submit": task.state in (Task.State.DRAFT, Task.State.CHANGES_REQUESTED),
        "may_decide": submission and queries.awaiting(access.user).filter(pk=submission.pk).exists(),
        "stuck": submission and not queries.can_be_decided(submission),
    }


@register.simple_tag
def approval_inbox(user: User) -> dict[str, Any]:
    return inbox.of(user)


@register.simple_tag
def not_sent_back(tasks: Sequence[Task], user: User) -> list[Task]:
    """A task that is being mended is a draft too, but the home page lists it once."""
    listed = inbox.sent_back(user, tasks)
    return [task for task in tasks if task.pk not in listed]


@register.filter
def plain(comment: str) -> str:
    """Its words without the Markdown, for an excerpt."""
    return unescape(strip_tags(markdown.render(comment[:1000])))
