"""Gives every page the sidebar's list of environments."""

from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from tasks_app.access import environments_by_name
from taskvet.accounts.models import User


def sidebar(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    # Lazy, since fragments have no sidebar.
    found = SimpleLazyObject(lambda: environments_by_name(user) if isinstance(user, User) else [])
    return {"environments": found}
