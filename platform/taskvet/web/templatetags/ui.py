"""Filters and tags that every template can use."""

from datetime import datetime
from functools import lru_cache
from typing import Any

from django import template
from django.conf import settings
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timeuntil

from taskvet.web import markdown as renderer

register = template.Library()

# A status is a word and a shape as well as a colour.
_TONES = {
    ("good", "✓"): ["passed", "in_band", "done", "ready", "approved"],
    ("bad", "✕"): ["failed", "rejected"],
    ("warn", "▲"): ["too_hard"],
    ("info", "▼"): ["too_easy"],
    ("warn", "!"): ["error", "paused", "changes_requested"],
    ("info", "◐"): ["running", "pending", "preparing", "in_review"],
}
_LOOKS = {word: look for look, words in _TONES.items() for word in words}
_STOP_REASONS = {
    "length": "Cut off at the token limit",
    "time_limit": "Stopped at the time limit",
    "turn_limit": "Stopped at the limit on turns",
    "token_limit": "Stopped at the limit on tokens",
    "tool_output_limit": "Stopped at the limit on tool output",
    "user_ended": "Ended by the simulated user",
    "context_overflow": "Too long for the model's context",
    "refusal": "Refused by the model",
    "content_filter": "Stopped by the provider's filter",
    "unknown": "Stopped for an unknown reason",
}


@register.simple_tag(takes_context=True)
def nav_link(
    context: Any, label: str, route: str, *args: Any, exact: bool = False, also: str = ""
) -> SafeString:
    """Marked as current on its own page, on pages below it, and on the routes named in `also`."""
    request, url = context["request"], reverse(route, args=args)
    here = request.path == url if exact else request.path.startswith(url)
    if here or getattr(request.resolver_match, "url_name", None) in also.split():
        return format_html('<a href="{}" aria-current="true">{}</a>', url, label)
    return format_html('<a href="{}">{}</a>', url, label)


@register.simple_tag
def csrf_cookie_name() -> str:
    return settings.CSRF_COOKIE_NAME


@register.simple_tag
def status(name: str, label: str = "") -> SafeString:
    return _status(name, label)


# A list has three on each row. Typed, so that a safe label's markup is never given for an unsafe one.
@lru_cache(maxsize=256, typed=True)
def _status(name: str, label: str) -> SafeString:
    tone, shape = _LOOKS.get(name, ("plain", "○"))
    return format_html(
        '<span class="status {}"><span aria-hidden="true">{}</span> {}</span>',
        tone,
        shape,
        label or words(name),
    )


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(renderer.render(text or ""))


@register.filter
def at(mapping: Any, key: Any) -> Any:
    return mapping.get(key)


@register.filter
def words(name: str) -> str:
    return str(name).replace("_", " ").capitalize()


@register.filter
def grader(source: str) -> str:
    return "Person" if source == "human" else words(source)


@register.filter
def answer(level_or_met: str | bool) -> str:
    return level_or_met if isinstance(level_or_met, str) else "Yes" if level_or_met else "No"


@register.filter
def stop_reason(name: str) -> str:
    return _STOP_REASONS.get(name) or words(name)


@register.filter
def percent(share: Any) -> str:
    return "–" if share in (None, "") else f"{float(share):.0%}".replace("-", "−")


@register.filter
def span(edges: tuple[float, float]) -> str:
    return f"{edges[0] * 100:.0f}–{edges[1]:.0%}"


@register.filter
def position(share: float) -> str:
    return f"{share:.2%}"


@register.filter
def extent(edges: tuple[float, float]) -> str:
    return position(edges[1] - edges[0])


@register.filter
def signed(points: Any) -> str:
    return f"{float(points):+g}".replace("-", "−")


@register.filter
def when(moment: datetime | None) -> str:
    if not moment:
        return "–"
    brief = str(naturaltime(moment))
    if brief == "now":
        brief = "just now"
    elif "," in brief:
        brief = f"{brief.split(',')[0]} {'ago' if brief.endswith('ago') else 'from now'}"
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', moment.isoformat(), f"{moment:%d %b %Y, %H:%M} UTC", brief
    )


@register.filter
def time_left(end: datetime) -> str:
    return (
        "under a minute left"
        if (end - timezone.now()).total_seconds() < 60
        else f"about {timeuntil(end)} left"
    )
