"""Environments, their members, and tasks with their immutable versions."""

from functools import cached_property
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models.functions import Left, Lower
from django.urls import reverse

import taskvet_engine as engine
from tasks_app.spec_cache import parsed_spec
from taskvet.accounts.models import User
from taskvet.endpoints.models import Endpoint
from taskvet.jobs.models import Queue
from taskvet_engine.environments.base import Spec

# The opening alone, since the value goes into the next page's address.
TITLE_ORDER = Lower(Left("title", 100), output_field=models.TextField())


class Role(models.TextChoices):
    LEAD = "lead"
    AUTHOR = "author"
    REVIEWER = "reviewer"
    CONSUMER = "consumer"


class Environment(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True)
    kind = models.CharField(max_length=20)
    # Empty only inside the transaction that makes the environment.
    current_version = models.OneToOneField("EnvironmentVersion", models.PROTECT, null=True, related_name="+")
    judge = models.ForeignKey(Endpoint, models.PROTECT, null=True, related_name="+")
    user_model = models.ForeignKey(Endpoint, models.PROTECT, null=True, related_name="+")
    review_rate = models.FloatField(
        default=0.1, help_text="The share of each pilot's attempts sent to review."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("overview", args=[self.slug])

    @property
    def current(self) -> "EnvironmentVersion":
        assert self.current_version
        return self.current_version

    @property
    def queue(self) -> Queue:
        """Where work that plays its tasks must run."""
        return Queue.SANDBOX if self.kind == "sandbox" else Queue.GENERAL


class EnvironmentVersion(models.Model):
    environment = models.ForeignKey(Environment, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    definition = models.JSONField(help_text="The kind and the spec, as the engine takes them.")
    content_hash = models.CharField(max_length=64)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["environment", "number"], name="one_environment_version")
        ]

    @property
    def spec(self) -> dict[str, Any]:
        return dict(self.definition["spec"])

    @property
    def parsed(self) -> Spec:
        """Shared between threads, so never changed."""
        return parsed_spec(self.pk, self.content_hash, lambda: self.definition)


class SpecDraft(models.Model):
    """What the leads have changed and not yet published. Its tools need not all work."""

    # The system prompt and the limits are settings, and never wait in a draft.
    KEYS = ("schema", "rows", "tools", "files", "packages", "resources")

    environment = models.OneToOneField(Environment, models.CASCADE, related_name="+")
    parts = models.JSONField(help_text="Takes the place of those keys of the current spec.")
    editor = models.ForeignKey(User, models.PROTECT, related_name="+")
    updated_at = models.DateTimeField(auto_now=True)

    @classmethod
    def parts_of(cls, spec: dict[str, Any]) -> dict[str, Any]:
        return {key: spec[key] for key in cls.KEYS if spec.get(key)}


class Member(models.Model):
    environment = models.ForeignKey(Environment, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    roles = ArrayField(models.CharField(max_length=10, choices=Role))

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["environment", "user"], name="one_membership"),
            models.CheckConstraint(
                condition=models.Q(roles__contained_by=Role.values) & ~models.Q(roles=[]), name="known_roles"
            ),
        ]


class Task(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        IN_REVIEW = "in_review"
        CHANGES_REQUESTED = "changes_requested"
        APPROVED = "approved"
        REJECTED = "rejected"
        RETIRED = "retired"

    class Origin(models.TextChoices):
        PERSON = "person"
        IMPORT = "import"
        MODEL = "model"

    class Audit(models.TextChoices):
        OK = "ok"
        WARNING = "warning"  # ok, with something to look at
        FAULT = "fault"
        INCOMPLETE = "incomplete"  # no fault so far, but a probe broke or has yet to ask the judge

    OUT_OF_USE = (State.RETIRED, State.REJECTED)

    environment = models.ForeignKey(Environment, models.PROTECT, related_name="tasks", db_index=False)
    key = models.CharField(max_length=200, help_text="The document's id.")
    state = models.CharField(max_length=20, choices=State, default=State.DRAFT)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.PERSON)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # Empty only inside the transaction that makes the task.
    current_version = models.OneToOneField("TaskVersion", models.PROTECT, null=True, related_name="+")
    # Copied from the current version, so that lists read no documents.
    title = models.TextField()
    language = models.CharField(max_length=50, blank=True)
    tags = ArrayField(models.TextField(), default=list)
    search_text = models.TextField(default="")
    updated_at = models.DateTimeField()
    # What later apps found about the current version, so that lists can filter by it. Empty until they have.
    audit = models.CharField(max_length=10, choices=Audit, blank=True)
    difficulty = models.CharField(max_length=10, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["environment", "key"], name="one_task_per_id")]
        indexes = [
            models.Index(
                fields=["environment", "id"], include=["current_version"], name="task_by_environment"
            ),
            models.Index("environment", TITLE_ORDER, "id", name="task_by_title"),
            # Counts read this, since rows are wide.
            models.Index(
                fields=["environment", "audit", "difficulty", "language", "state"], name="task_marks"
            ),
            models.Index(fields=["environment", "updated_at", "id"], name="task_by_change"),
            models.Index(fields=["environment", "state", "id"], name="task_by_state"),
            models.Index(
                fields=["environment"], condition=models.Q(audit="fault"), name="tasks_with_a_fault"
            ),
            models.Index(
                fields=["environment", "language"], condition=~models.Q(language=""), name="task_languages"
            ),
            GinIndex(fields=["search_text"], opclasses=["gin_trgm_ops"], name="task_search"),
            GinIndex(fields=["tags"], name="task_tags"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("task", args=[self.environment.slug, self.key])

    @property
    def current(self) -> "TaskVersion":
        assert self.current_version
        return self.current_version


class TaskVersion(models.Model):
    task = models.ForeignKey(Task, models.PROTECT, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    document = models.JSONField()
    content_hash = models.CharField(max_length=64)
    environment_version = models.ForeignKey(EnvironmentVersion, models.PROTECT, related_name="+")
    wording_only = ArrayField(
        models.TextField(), default=list, help_text="Criteria whose text changed here, but not their meaning."
    )
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "number"], name="one_task_version")]

    @cached_property
    def parsed(self) -> engine.Task:
        return engine.Task.model_validate(self.document)


class Impact(models.Model):
    """What a newer spec would do to a task version that pins an older one."""

    class Effect(models.TextChoices):
        MISFIT = "misfit"
        CHANGED = "changed"  # it fits, but its reference plays differently
        FITS = "fits"

    task_version = models.ForeignKey(TaskVersion, models.CASCADE, related_name="+")
    environment_version = models.ForeignKey(
        EnvironmentVersion, models.CASCADE, related_name="+", db_index=False
    )
    effect = models.CharField(max_length=10, choices=Effect)
    reason = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["environment_version", "task_version"], name="one_impact")
        ]


class Draft(models.Model):
    """What one person has typed in one editor and not yet saved. It need not be a valid document."""

    id = models.UUIDField(
        primary_key=True, help_text="Chosen by the editor, so that two tabs never share one."
    )
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    environment = models.ForeignKey(Environment, models.CASCADE, related_name="+", db_index=False)
    task = models.ForeignKey(Task, models.CASCADE, null=True, related_name="drafts")
    based_on = models.PositiveIntegerField(null=True, help_text="The version that the typing began from.")
    document = models.JSONField(
        null=True, help_text="Null once saved or discarded, so that a late autosave is ignored."
    )
    revision = models.PositiveIntegerField(help_text="Counts up, so that autosaves may arrive in any order.")
    updated_at = models.DateTimeField(auto_now=True)

    def get_absolute_url(self) -> str:
        page = (
            self.task.get_absolute_url() if self.task else reverse("task-new", args=[self.environment.slug])
        )
        return f"{page}?draft={self.pk}"

    @property
    def title(self) -> str:
        typed = ((self.document or {}).get(name) for name in ("title", "prompt", "user"))
        return next(
            (text[:100] for text in typed if isinstance(text, str) and text.strip()),
            self.task.title if self.task else "Untitled task",
        )
