"""The front of a queue: the open entries that are given out next.

Whether an entry may go to someone is worked out for each entry and person, so pages look no further.
"""

from typing import Any

from django.db.models import BigIntegerField, Func, IntegerField, OuterRef, QuerySet, Subquery

from review_app.models import Entry, Queue

LENGTH = 1000
_FRONTS = """
SELECT entry.id FROM review_app_queue queue, LATERAL (
    SELECT id FROM review_app_entry WHERE queue_id = queue.id AND is_open ORDER BY id LIMIT %(length)d
) entry WHERE queue.environment_id = ANY(%(expressions)s::bigint[])
"""


def entries(environment_ids: list[int]) -> QuerySet[Entry]:
    return Entry.objects.filter(
        pk__in=Func(environment_ids, template=_FRONTS, length=LENGTH, output_field=BigIntegerField())
    )


def any_longer(queues: QuerySet[Queue]) -> bool:
    waiting = Entry.objects.filter(queue=OuterRef("pk"), is_open=True).values("pk")
    return queues.alias(waiting=CountToEnd(waiting)).filter(waiting__gt=LENGTH).exists()


class CountToEnd(Subquery):
    """Stops at one more than `LENGTH`."""

    template = "(SELECT count(*) FROM (%(subquery)s) counted)"
    output_field = IntegerField()

    def __init__(self, rows: QuerySet[Any]) -> None:
        super().__init__(rows.order_by("pk").values("pk")[: LENGTH + 1])


def count(rows: QuerySet[Any]) -> int:
    return rows.order_by("pk").values("pk")[: LENGTH + 1].count()


def shown(number: int) -> str:
    return f"{LENGTH:,}+" if number > LENGTH else f"{number:,}"
