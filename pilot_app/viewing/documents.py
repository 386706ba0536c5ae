"""Attempts as the API gives them, in a list and in an export."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import QuerySet
from orjson import Fragment
from pydantic import BaseModel, Field

from pilot_app.models import Grade, Pilot, Trajectory
from pilot_app.queries import hidden_from, latest_grades
from tasks_app.access import Access
from tasks_app.files.links import add_links
from tasks_app.models import TaskVersion
from taskvet.api.rendering import unparsed
from taskvet.kept import each_of, kept


class ListedTrajectory(BaseModel):
    id: int
    task: str
    version: int = Field(description="The one that its grades belong to.")
    attempted_version: int
    pilot: int
    model: str
    settings: dict[str, Any]
    judge: str | None
    tools: list[Any]
    seed: int | None
    stop_reason: str
    error: str | None
    usage: dict[str, int | None]
    messages: list[dict[str, Any]]
    end_state: Any
    red_team: bool
    flags: list[Any]
    hidden: bool = Field(description="You have it to review, so its grades and flags are left out.")
    automatic: dict[str, Any] | None
    final: dict[str, Any] | None


def bare(trajectories: QuerySet[Trajectory]) -> QuerySet[Any]:
    """The rows that `documents` takes."""
    texts = {f"{name}_json": unparsed(name) for name in ("messages", "tools", "end_state", "flags")}
    columns = ["pk", "pilot", "version_id", "regraded_from", "seed", "stop_reason", "error"]
    rows = trajectories.annotate(**texts)
    return rows.values_list(*columns, "input_tokens", "output_tokens", *texts, named=True)


def documents(access: Access, batch: Sequence[Any]) -> Iterator[dict[str, Any]]:
    """For orjson, in the shape of `ListedTrajectory`. Stored JSON is passed on without being read."""
    hidden, grades = hidden_from(access.user), latest_grades(batch, _grades([row.pk for row in batch]))
    # A join would repeat a pilot and a task in every row.
    pilots = {pilot.pk: pilot for pilot in _pilots(list({row.pilot for row in batch}))}
    wanted = {pk for row in batch for pk in (row.version_id, row.regraded_from) if pk}
    versions = {pk: (key, number) for pk, key, number in _versions(list(wanted))}
    linked = {row.pk: json.loads(row.messages_json) for row in batch if '"attachments"' in row.messages_json}
    if linked:
        add_links(access.environment, list(linked.values()))
    for row in batch:
        shown, pilot, (task, version) = row.pk not in hidden, pilots[row.pilot], versions[row.version_id]
        # Not by orjson, which refuses the long integers that a model may write.
        messages = json.dumps(linked[row.pk], ensure_ascii=False) if row.pk in linked else row.messages_json
        yield {
            "id": row.pk,
            "task": task,
            "version": version,
            "attempted_version": versions[row.regraded_from or row.version_id][1],
            "pilot": row.pilot,
            "model": pilot.model,
            "settings": {"temperature": pilot.temperature, "max_tokens": pilot.max_tokens},
            "judge": pilot.judge_model or None,
            "tools": Fragment(row.tools_json),
            "seed": row.seed,
            "stop_reason": row.stop_reason,
            "error": row.error or None,
            "usage": {"input_tokens": row.input_tokens, "output_tokens": row.output_tokens},
            "messages": Fragment(messages),
            "end_state": Fragment(row.end_state_json or "null"),
            "red_team": pilot.red_team,
            "flags": Fragment(row.flags_json) if shown else [],
            "hidden": not shown,
            "automatic": _document(grades[row.pk].automatic) if shown else None,
            "final": _document(grades[row.pk].final) if shown else None,
        }


def _document(grade: Any) -> dict[str, object]:
    grade.criteria = Fragment(grade.criteria_json)
    return dict(grade.document())


@kept
def _grades(trajectories: list[int]) -> QuerySet[Grade]:
    rows = Grade.objects.filter(trajectory__in=each_of(trajectories)).defer("criteria", "created_at")
    return rows.annotate(criteria_json=unparsed("criteria"))


@kept
def _pilots(ids: list[int]) -> QuerySet[Pilot]:
    return Pilot.objects.filter(pk__in=each_of(ids))


@kept
def _versions(ids: list[int]) -> QuerySet[TaskVersion, tuple[int, str, int]]:
    return TaskVersion.objects.filter(pk__in=each_of(ids)).values_list("pk", "task__key", "number")
