"""A pilot pauses at its budget, or its environment's, and loses nothing by it."""

from decimal import Decimal

import pytest

from pilot_app.actions import budgets, pilots
from pilot_app.models import Pilot
from taskvet.endpoints import spending
from taskvet.jobs import running
from tests.pilot_app.piloting import CLEAR, RIGHT, SUM, counts, start, tune, worked, write
from tests.support.people import E
from tests.support.scripted_model import Reply
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("endpoint")
# A scripted call is 11 tokens in and 7 out.
A_DOLLAR_A_CALL = {"input_price": 40_000, "output_price": 80_000}


def spent(job):
    return spending.spent(spending.pilot_meter(job["id"]))


def test_a_budget_needs_prices_on_the_models_that_will_be_called(admin, lead, judge):
    write(lead)
    assert "scripted has no prices" in str(start(lead, budget=5, expect=400))
    tune(admin, **A_DOLLAR_A_CALL)
    unjudged = start(lead, budget=5, judge="judge")
    write(lead, "b", [CLEAR])
    assert "judge has no prices" in str(start(lead, budget=5, judge="judge", expect=400))
    lead.api.call("PUT", f"{unjudged['url']}budget/", {"budget": 6}, expect=200)
    assert worked(lead, unjudged)["status"] == "done"
    lead.api.call("PUT", f"{start(lead, judge='judge')['url']}budget/", {"budget": 6}, expect=400)
    admin.api.call("PATCH", "endpoints/judge/", {"input_price": 1}, expect=400)


def test_judge_calls_count_and_a_reply_that_awaits_its_judge_is_kept(admin, lead, model, judge):
    tune(admin, **A_DOLLAR_A_CALL)
    tune(admin, "judge", **A_DOLLAR_A_CALL)
    write(lead, rubric=[SUM, CLEAR])
    job = worked(lead, start(lead, 4, budget=3, judge="judge"))
    assert (job["status"], job["progress"]["done"], spent(job)) == ("paused", 1, 3)
    assert "pilot's budget is spent" in job["message"]
    lead.api.post(f"{job['url']}resume/", expect=409)
    pilots.change_budget(Pilot.objects.get(), 8, actor=lead)
    job = worked(lead, lead.api.post(f"{job['url']}resume/", expect=200))
    assert (job["status"], counts(lead, job), spent(job)) == ("done", (4, 4, 0, "too_easy"), 8)
    assert (len(model.requests), len(judge.requests)) == (4, 4)


def test_an_environments_budget_covers_its_pilots_and_tries_together(admin, lead, environment, model):
    def a_try():
        job = lead.api.post(f"{E}tasks/a/tries/", {"endpoint": "scripted"}, expect=202)
        running.run(job["id"])
        return lead.api.get(job["url"])

    tune(admin, **A_DOLLAR_A_CALL)
    write(lead)
    budgets.change_environment_budget(environment, 4, actor=lead)
    assert (a_try()["status"], worked(lead, start(lead, 2))["status"]) == ("done", "done")
    job = worked(lead, start(lead, 5))
    assert (job["status"], job["progress"]["done"], len(model.requests)) == ("paused", 1, 4)
    assert "environment's budget is spent" in job["message"]
    assert "environment's budget is spent" in a_try()["message"]
    start(lead, expect=409)


def test_a_budget_that_comes_later_stops_calls_that_it_cannot_count(lead, environment, model):
    write(lead)
    job = start(lead)
    budgets.change_environment_budget(environment, 4, actor=lead)
    job = worked(lead, job)
    assert (job["status"], "no prices" in job["message"], model.requests) == ("paused", True, [])


def test_a_provider_that_counts_no_tokens_is_charged_by_a_guess(admin, lead, model):
    tune(admin, input_price=1_000_000, output_price=1_000_000)
    write(lead, "a" * 40)
    model.script = lambda request: Reply("b" * 20, usage=False)
    job = worked(lead, start(lead, 3, budget=20))
    assert (job["status"], spent(job)) == ("paused", Decimal(2 * (10 + 5)))
    assert spending.usage(spending.pilot_meter(job["id"])).get().guessed == 2


def test_workers_overshoot_by_no_more_than_the_calls_in_flight(worker, admin, lead, model):
    tune(admin, concurrency=6, **A_DOLLAR_A_CALL)
    write(lead)
    model.script = lambda request: Reply(RIGHT, delay=0.05)
    job = lead.api.wait(start(lead, 200, budget=20), ["paused", "done"])
    eventually(lambda: not Pilot.objects.get().attempts.filter(state="running").exists())
    assert 20 <= len(model.requests) == spent(job) < 20 + 6
    assert lead.api.get(job["url"])["progress"]["done"] == len(model.requests)
