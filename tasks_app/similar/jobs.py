"""Indexes the wording of versions that were just saved."""

from django.db import connection, transaction

from tasks_app.models import Task, TaskVersion
from tasks_app.similar.models import Band
from taskvet.jobs.backlog import give_way
from taskvet.jobs.models import Job
from taskvet_engine.similarity import Wording

BATCH = 500
# Arrays, because a model instance for each of an import's millions of rows is many times slower.
INSERT = f"""
    INSERT INTO {Band._meta.db_table} (environment_id, key, version_id)
    SELECT * FROM unnest(%s::bigint[], %s::bigint[], %s::bigint[]) ON CONFLICT DO NOTHING
"""


def index(job: Job) -> None:
    versions = job.payload["versions"]
    for start in range(0, len(versions), BATCH):
        give_way()
        _index(versions[start : start + BATCH])


def _index(versions: list[int]) -> None:
    current = Task.objects.filter(current_version__in=versions).select_related("current_version")
    tasks = list(current.defer("search_text"))
    rows = []
    for task in tasks:
        give_way()
        bands = Wording.of(task.current.parsed).bands()
        rows += [(task.environment_id, key, task.current_version_id) for key in bands]
    if not rows:
        return
    # Only earlier versions, since a later one may have been saved and indexed by now.
    numbers = {task.pk: task.current.number for task in tasks}
    history = TaskVersion.objects.filter(task__in=numbers).values_list("pk", "task", "number")
    earlier = [pk for pk, task, number in history if number < numbers[task]]
    with transaction.atomic(), connection.cursor() as cursor:
        Band.objects.filter(version__in=earlier).delete()
        cursor.execute(INSERT, [list(column) for column in zip(*rows, strict=True)])
