"""Reads about approval, each limited to what the person may see."""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404

from review_app.approval.models import Bookmark, Comment, Decision, Policy, Submission
from tasks_app.access import Access, Someone, environments_for
from tasks_app.models import Environment, Role, Task
from taskvet.accounts.models import User

NO_TASK = "There is no such task, or it has not been shared with you."


def allows_self_approval(environment: Environment) -> bool:
    return Policy.objects.filter(environment=environment, self_approval=True).exists()


def waiting() -> QuerySet[Submission]:
    """Those that nobody has decided on, and whose task has not been edited or retired since."""
    # Only submitting puts a task in review, so its open submission is of its current version.
    return Submission.objects.filter(is_open=True, task__state=Task.State.IN_REVIEW)


def awaiting(user: Someone) -> QuerySet[Submission]:
    """What this person may decide on, in every environment."""
    lenient = Policy.objects.filter(self_approval=True).values("environment")
    return waiting().filter(
        ~Q(authors__contains=[user.pk]) | Q(task__environment__in=lenient),
        task__environment__in=environments_for(user, Role.REVIEWER),
    )


def queue_for(access: Access) -> QuerySet[Submission]:
    rows = awaiting(access.require(Role.REVIEWER).user).filter(task__environment=access.environment)
    return rows.select_related("task__owner", "version", "submitter").defer(
        "task__search_text", "version__document"
    )


def next_in_queue(access: Access, after: Submission) -> Submission | None:
    """Wraps around, to come back to those that were skipped."""
    others = queue_for(access).exclude(pk=after.pk).order_by("pk")
    return others.filter(pk__gt=after.pk).first() or others.first()


def decided_by(access: Access) -> QuerySet[Decision]:
    rows = Decision.objects.filter(
        reviewer=access.require(Role.REVIEWER).user, version__task__environment=access.environment
    )
    return rows.select_related("version__task__owner").defer(
        "version__document", "version__task__search_text"
    )


def discussed_tasks(user: Someone) -> QuerySet[Task]:
    """Those whose discussion is open to this person: as lead, as author, or as reviewer."""
    decided = Decision.objects.filter(reviewer=user.pk, version__task=OuterRef("pk"))
    return Task.objects.filter(
        Q(environment__in=environments_for(user, Role.LEAD))
        | Q(Q(owner=user.pk) | Q(assignee=user.pk), environment__in=environments_for(user, Role.AUTHOR))
        | Q(Exists(decided), environment__in=environments_for(user, Role.REVIEWER))
        | Exists(awaiting(user).filter(task=OuterRef("pk")))
    )


def discussed_task_for(access: Access, key: str) -> Task:
    tasks = discussed_tasks(access.user).filter(environment=access.environment, key=key)
    if task := tasks.select_related("environment", "current_version").first():
        return task
    raise Http404(NO_TASK)


def task_to_decide(access: Access, key: str) -> Task:
    """Any that was ever in the queue, so that a reviewer who comes too late is told so."""
    tasks = access.require(Role.REVIEWER).environment.tasks.filter(key=key)
    submitted = Submission.objects.filter(task=OuterRef("pk"))
    if task := tasks.filter(Q(Exists(submitted)) | Q(pk__in=discussed_tasks(access.user))).first():
        return task
    raise Http404(NO_TASK)


def may_edit(access: Access, task: Task) -> bool:
    return access.leads or (access.writes and access.user.pk in (task.owner_id, task.assignee_id))


def submission_shown(access: Access, key: str) -> Submission | None:
    """The latest, except that a reviewer who may not decide on it sees the last that they decided on."""
    task = discussed_tasks(access.user).filter(environment=access.environment, key=key).first()
    if not task:
        return None
    rows = task.submissions.select_related("version__environment_version", "submitter", "decision__reviewer")
    if not may_edit(access, task):
        rows = rows.filter(Q(decision__reviewer=access.user) | Q(pk__in=awaiting(access.user)))
    return rows.order_by("pk").last()


def decisions_on(task: Task) -> QuerySet[Decision]:
    return Decision.objects.filter(version__task=task).select_related("reviewer", "version")


def comments_on(task: Task) -> QuerySet[Comment]:
    return task.comments.select_related("author", "version").defer("version__document")


def read_to(user: User, task: Task) -> datetime | None:
    return Bookmark.objects.filter(reader=user, task=task).values_list("read_to", flat=True).first()


def unanswered() -> QuerySet[Decision]:
    """Decisions on tasks that have not been submitted again, however much they have been edited."""
    later = Submission.objects.filter(task=OuterRef("submission__task"), pk__gt=OuterRef("submission"))
    return Decision.objects.filter(~Exists(later))


def can_be_decided(submission: Submission) -> bool:
    """Whether any member is allowed to."""
    environment = submission.task.environment
    members = environment.members.filter(roles__overlap=[Role.REVIEWER, Role.LEAD], user__is_active=True)
    if not allows_self_approval(environment):
        members = members.exclude(user__in=submission.authors)
    return members.exists()
