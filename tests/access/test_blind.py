"""Walks every route as someone who holds an item, so that a new page is tested without being listed here."""

import re

import pytest

from pilot_app.queries import hidden_from
from tasks_app.models import Task
from tests.access.table import READS
from tests.pilot_app.piloting import RIGHT, finished, write
from tests.review_app.grading import draw, submit, take
from tests.support.people import E

SECRETS = {
    "cheat.opinion",
    "cheat.first-thought",
    "cheat.amended",
    "cheat.reason",
    "confirmed as a cheat",
    "this attempt cheated",
    "Confirmed cheat",
}


def leaks(world, visitor, name, **more):
    """With the confirmed cheat, its task and its pilot behind the routes' parameters."""
    ids = world.ids | {"task": "trick", "version": 1, "attempt": world.ids["cheat"]} | more
    ids |= {
        "pilot": ids["cheat_pilot"],
        "item": ids["cheat_item"],
        "queue": more.get("queue", ids["cheat_queue"]),
    }
    rules = [rule for rule in READS if "signed out" not in rule.allowed]
    found = {}
    for url in {rule.url(ids | {"shortfall": each}) for rule in rules for each in ("cheated", "overturned")}:
        response = visitor.ask(name, "GET", url, by_script=True)
        assert response.status_code < 500, url
        if seen := {secret for secret in SECRETS if re.search(rf"{secret}\b", response.body)}:
            found[url] = seen
    return found


@pytest.mark.slow
def test_a_holder_of_any_role_finds_no_grade_or_review_on_any_route(world, visitor):
    assert set().union(*leaks(world, visitor, "admin").values()) == SECRETS
    Task.objects.update(assignee=world.people["peer"])
    queue = draw(world.people["lead"], {"id": world.ids["cheat_pilot"]}, overlap=5)
    for name in ("lead", "holder", "peer"):
        held = take(world.people[name], queue)
        assert leaks(world, visitor, name, queue=queue["id"], assignment=held["id"]) == {}, name
        assert world.ids["cheat"] in hidden_from(world.people[name])


@pytest.mark.slow
def test_nor_does_someone_who_is_given_it_as_a_gold_item(world, visitor):
    lead, reviewer = world.who("lead peer")
    lead.api.call("DELETE", f"{E}gold/{world.ids['item']}/", expect=204)
    lead.api.post(f"{E}gold/", {"item": world.ids["cheat_item"]}, expect=201)
    lead.api.call("PATCH", f"{E}review-settings/", {"gold_share": 0.5}, expect=200)
    write(lead)
    queue = draw(lead, finished(lead, [RIGHT] * 2, tasks=["a"]))
    if (held := take(reviewer, queue))["trajectory"]["id"] != world.ids["cheat"]:
        submit(reviewer, held, sum=True)
        held = take(reviewer, queue)
    assert held["trajectory"]["id"] == world.ids["cheat"]
    assert leaks(world, visitor, "peer", queue=queue["id"], assignment=held["id"]) == {}
