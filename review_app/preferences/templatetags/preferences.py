"""Lists preference queues on the home page and the Review page."""

from typing import Any

from django import template

from review_app.preferences import queries
from tasks_app.access import Access
from taskvet.accounts.models import User

register = template.Library()


@register.inclusion_tag("preferences/_queues.html")
def pairs_awaiting(user: User) -> dict[str, Any]:
    return {"rows": queries.queues_awaiting(user), "at_home": True}


@register.inclusion_tag("preferences/_queues.html")
def pair_queues(access: Access) -> dict[str, Any]:
    return {"rows": queries.queues_with_work_left(access)}
