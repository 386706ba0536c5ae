"""Shows on every page that the local model is on its way, or why it failed."""

from typing import Any

from django import template
from django.db.models import QuerySet

from taskvet.endpoints.models import Endpoint
from taskvet.kept import first, kept

register = template.Library()


@register.inclusion_tag("endpoints/_local.html")
def local_model_status() -> dict[str, Any]:
    return {"local": first(_unready())}


@kept
def _unready() -> QuerySet[Endpoint]:
    unready = [Endpoint.Status.PREPARING, Endpoint.Status.FAILED]
    return Endpoint.objects.filter(is_local=True, status__in=unready).order_by("pk")
