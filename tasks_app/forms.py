"""Forms for an environment's settings and members."""

import json
from typing import Any

from django import forms
from django.utils.text import slugify

from tasks_app.models import Environment
from tasks_app.schemas import EnvironmentSettings
from taskvet.endpoints.queries import choices, judge_choices
from taskvet.errors import Stale
from taskvet.web.forms import Form, Text
from taskvet_engine.errors import Problem

KINDS = [
    ("chat", "Chat: the model gets a prompt and gives one reply"),
    ("workflow", "Workflow: it works with your tools on a business's tables"),
    ("sandbox", "Sandbox: it works with a shell and files, and hidden tests can grade it"),
]
LIMITS = ("turns", "seconds", "tokens", "tool_output")
ROLES = [
    ("lead", "Lead: settings, members, pilots and releases"),
    ("author", "Author: writes and pilots their own tasks"),
    ("reviewer", "Reviewer: approves tasks and grades attempts"),
    ("consumer", "Consumer: receives finished work"),
]


class EnvironmentForm(Form):
    name = forms.CharField(max_length=100)
    description = Text(
        rows=2, required=False, help_text="What these tasks are about, for the people who join."
    )
    system = Text(
        label="System prompt",
        rows=5,
        strip=False,  # trimming it would be a new spec that nobody asked for
        required=False,
        help_text="Given to the model before every task's prompt.",
    )
    judge = forms.ChoiceField(
        required=False,
        choices=lambda: [("", "None"), *judge_choices()],
        help_text="The model that decides criteria marked Judge, at one call a criterion.",
    )
    review_rate = forms.FloatField(
        label="Attempts sent to review, in %",
        initial=10,
        min_value=0,
        max_value=100,
        help_text="A random share of each pilot, unless the review settings give a fixed number.",
    )


class NewEnvironmentForm(EnvironmentForm):
    field_order = ["name", "slug", "kind"]

    slug = forms.CharField(
        label="Short name",
        required=False,
        help_text="Used in addresses, and fixed. Left empty, it follows the name.",
    )
    kind = forms.ChoiceField(
        choices=KINDS,
        initial="chat",
        required=False,
        widget=forms.RadioSelect,
        help_text="It cannot be changed later.",
    )

    def settings(self) -> dict[str, Any]:
        values = dict(self.cleaned_data)
        values |= {"slug": values["slug"] or slugify(values["name"])[:50], "kind": values["kind"] or "chat"}
        return _as_settings(values, {})


class SettingsForm(EnvironmentForm):
    field_order = ["name", "description", "system", "judge", "user_model"]

    user_model = forms.ChoiceField(
        label="Simulated user",
        required=False,
        choices=lambda: [("", "None"), *choices()],
        help_text="The model that plays the user, in tasks that give it instructions.",
    )
    turns = forms.IntegerField(required=False, help_text="Messages from the model. Left empty, 50.")
    seconds = forms.FloatField(required=False, help_text="Left empty, no limit.")
    tokens = forms.IntegerField(required=False, help_text="That the model writes. Left empty, no limit.")
    tool_output = forms.IntegerField(required=False, help_text="In characters. Left empty, 1,000,000.")
    seen = forms.JSONField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, environment: Environment) -> None:
        super().__init__(data)
        if environment.kind == "chat":
            for name in ("user_model", *LIMITS):
                del self.fields[name]
        self.initial = (now := self._values(environment)) | {"seen": now}

    @property
    def general(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name not in LIMITS]

    @property
    def limits(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name in LIMITS]

    def laid_over(self, environment: Environment) -> dict[str, Any]:
        """Only what this person changed, so that another lead's save meanwhile is kept."""
        now, seen = self._values(environment), self.cleaned_data["seen"]
        seen = now | seen if isinstance(seen, dict) else now
        mine = {name: self.cleaned_data[name] for name in now if self.cleaned_data[name] != seen[name]}
        if clashes := [name for name in mine if now[name] not in (seen[name], mine[name])]:
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["seen"] = json.dumps(seen | {name: now[name] for name in clashes})  # type: ignore[index]
            words = "Someone has changed this to “{}” meanwhile. Save again to replace that with yours."
            raise Stale(*(Problem(name, words.format(now[name] or "")) for name in clashes))
        return _as_settings(now | mine, environment.current.spec)

    def _values(self, environment: Environment) -> dict[str, Any]:
        spec, limits = environment.current.spec, environment.current.spec.get("limits", {})
        values = {name: value or "" for name, value in EnvironmentSettings.of(environment)}
        values |= {"system": spec.get("system", ""), "review_rate": round(environment.review_rate * 100, 8)}
        values |= {name: limits.get(name) for name in LIMITS}
        whole = {name: int(v) for name, v in values.items() if isinstance(v, float) and v.is_integer()}
        return {name: value for name, value in (values | whole).items() if name in self.fields}


def _as_settings(values: dict[str, Any], spec: dict[str, Any]) -> dict[str, Any]:
    spec = spec | {"system": values["system"]}
    if "turns" in values:
        spec["limits"] = {name: values[name] for name in LIMITS if values[name] is not None}
    rest = {name: value for name, value in values.items() if name not in ("system", *LIMITS)}
    return rest | {"spec": spec, "review_rate": round(values["review_rate"] / 100, 10)}


class MemberForm(Form):
    email = forms.EmailField(help_text="Someone new to the site gets an invitation.")
    roles = forms.MultipleChoiceField(
        choices=ROLES,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one role."},
    )
