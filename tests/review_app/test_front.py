"""In a long queue, pages count only the items that come next, and say so."""

import pytest

from review_app import front
from review_app.models import Entry
from taskvet import kept
from tests.pilot_app.piloting import RIGHT, finished, read, write
from tests.review_app.grading import draw, skip, submit, take
from tests.support.people import E


@pytest.fixture
def long_queue(lead, endpoint, monkeypatch):
    """Four attempts at a task of the lead's, who is therefore given none."""
    monkeypatch.setattr(front, "LENGTH", 2)
    kept._statement.cache_clear()  # the length is compiled in
    write(lead)
    queue = draw(lead, finished(lead, [RIGHT] * 4))
    Entry.objects.exclude(queue=queue["id"]).delete()
    yield queue
    kept._statement.cache_clear()


def test_counts_are_capped_until_few_are_left(reviewer, long_queue):
    seen = []
    for _ in range(3):
        pages = read(reviewer, "/") + read(reviewer, f"/queues/{long_queue['id']}/")
        held = take(reviewer, long_queue)
        heading = read(reviewer, f"/grade/{held['id']}/").split("<h1>")[1].split(" <")[0]
        seen.append(("Grade 2+<" in pages, ">2+ to grade" in pages, heading))
        submit(reviewer, held, sum=True)
    assert seen == [(True, True, "Item 1"), (True, True, "Item 2"), (False, False, "Item 3 of 4")]


def test_only_the_front_is_searched_for_what_nobody_can_take(lead, reviewer, long_queue):
    for _ in range(4):
        skip(reviewer, take(reviewer, long_queue))
    routing = lead.api.get(f"queues/{long_queue['id']}/routing/")
    assert (routing["among_first"], routing["stranded"], routing["withheld"]["own_tasks"]) == (2, 2, 2)
    assert len(lead.api.get(f"{E}items/")["results"]) == 2
    assert "of a queue's next 2" in read(lead, "/e/sums/review/")
