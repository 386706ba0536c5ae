"""A regrade asks the judge only what is new, pays for it once, and never turns trouble into a zero."""

import json

import pytest

from pilot_app.actions import budgets
from pilot_app.regrades import actions
from pilot_app.regrades import judge as judging
from taskvet.endpoints import spending
from taskvet.jobs import running
from taskvet.jobs.models import Job
from tests.pilot_app.piloting import CLEAR, RIGHT, SUM, browser, counts, finished, read, tune, write
from tests.pilot_app.regrades.editing import edit, regrades, save, standings, work
from tests.pilot_app.test_budgets import A_DOLLAR_A_CALL
from tests.support.people import E
from tests.support.scripted_model import Reply
from tests.support.waiting import eventually

NO = json.dumps({"reason": "It is long.", "met": False})
BRIEF = {"id": "brief", "text": "Is brief"}
THREE = [SUM, CLEAR, BRIEF]


@pytest.fixture
def job(lead, endpoint, judge):
    write(lead, rubric=[SUM, CLEAR])
    judge.script = lambda request: NO
    return finished(lead, [RIGHT] * 3, judge="judge")


def retry(user, expect=202, **body):
    job = user.api.post(f"{E}regrades/{regrades(user)[0]['id']}/retry/", body, expect=expect)
    work()
    return job


def test_only_changed_criteria_are_asked_and_a_restore_asks_nothing(lead, job, judge):
    edit(lead, rubric=[SUM, CLEAR | {"points": 3}], pass_score=0.9)
    assert (standings(lead), judge.requests) == ([("current", 2, 3)], [])
    edit(lead, rubric=[SUM, CLEAR | {"text": "Shows its working"}])
    assert (standings(lead), len(judge.requests), regrades(lead)[0]["judge_calls"]) == (
        [("current", 3, 0)],
        3,
        3,
    )
    edit(lead, rubric=[SUM, CLEAR])
    assert (standings(lead), len(judge.requests)) == ([("current", 4, 3)], 3)


def test_of_several_quick_edits_only_the_last_is_paid_for(lead, job, judge):
    for text in ("Is short", "Is terse", "Is brief"):
        save(lead, rubric=[SUM, CLEAR, BRIEF | {"text": text}])
        work("regrade.compare")
    work()
    assert [each["status"] for each in regrades(lead)] == ["done", "replaced", "replaced"]
    assert ["Is brief" in request.messages[-1]["content"] for request in judge.requests] == [True] * 3


def test_a_spent_budget_leaves_the_old_grades_and_a_retry_buys_only_the_rest(
    admin, lead, environment, job, judge
):
    for slug in ("judge", "scripted"):
        tune(admin, slug, **A_DOLLAR_A_CALL)
    budgets.change_environment_budget(environment, 2, actor=lead)
    edit(lead, rubric=THREE)
    assert (standings(lead), counts(lead, job)) == ([("unfinished", 1, 3)], (3, 3, 0, "too_easy"))
    assert "environment's budget is spent" in regrades(lead)[0]["message"]
    assert "Regrade unfinished" in read(lead, "/e/sums/tasks/")
    budgets.change_environment_budget(environment, 10, actor=lead)
    url = f"/e/sums/pilots/{job['id']}/edits/"
    assert [browser(lead).post(url, sent).status_code for sent in ({"judge": "\0"}, {})] == [400, 302]
    work()
    assert (standings(lead), len(judge.requests)) == ([("current", 2, 0)], 3)
    assert spending.spent(spending.environment_meter(environment.pk)) == 3
    retry(lead, expect=409)


def test_a_judge_that_is_down_can_be_replaced(lead, job, judge, model, monkeypatch):
    monkeypatch.setattr(judging, "TRIES", 1)
    judge.script, model.script = lambda request: Reply("Away", status=503), lambda request: NO
    edit(lead, rubric=THREE)
    assert (standings(lead), len(judge.requests)) == ([("unfinished", 1, 3)], 1)
    retry(lead, judge="nobody", expect=400)
    judge.script = lambda request: NO
    lead.api.call("PATCH", E, {"judge": "scripted"}, expect=200)
    assert "Retry with scripted as the judge" in read(lead, "/e/sums/tasks/a/regrades/2/")
    assert lead.api.get(retry(lead, judge="judge")["url"])["status"] == "done"


def test_a_first_judged_criterion_waits_for_a_judge(lead, endpoint, judge):
    write(lead)
    finished(lead, [RIGHT])
    edit(lead, rubric=[SUM, CLEAR])
    assert "needs a judge" in read(lead, "/e/sums/tasks/a/")
    lead.api.call("PATCH", E, {"judge": "judge"}, expect=200)
    retry(lead)
    assert standings(lead) == [("current", 2, 1)]


def test_a_worker_that_dies_loses_nothing(lead, job, judge, monkeypatch):
    def keep_and_die(regrade, grade):
        monkeypatch.undo()
        actions.keep(regrade, grade)
        raise SystemExit

    monkeypatch.setattr(actions, "keep", keep_and_die)
    with pytest.raises(SystemExit):
        edit(lead, rubric=THREE)
    assert standings(lead) == [("regrading", 1, 3)]
    Job.objects.filter(kind__startswith="regrade").update(lease_until="2020-01-01T00:00Z")
    running.sweep()
    work()
    assert (standings(lead), len(judge.requests), len(regrades(lead))) == ([("current", 2, 0)], 3, 1)


def test_a_job_that_keeps_killing_its_worker_leaves_it_unfinished(lead, job):
    save(lead, rubric=THREE)
    work("regrade.compare")
    Job.objects.filter(kind="regrade").update(claims=99)
    work()
    actions.sweep()
    assert "The worker stopped" in regrades(lead)[0]["message"]


def test_a_real_worker_regrades_with_the_judge_that_a_retry_names(worker, admin, lead, endpoint, model):
    write(lead)
    job = lead.api.wait(lead.api.post(f"{E}pilots/", {"endpoint": "scripted", "attempts": 6}, expect=202))
    save(lead, rubric=[SUM, BRIEF])
    eventually(lambda: standings(lead) == [("unfinished", 1, 6)])
    model.script = lambda request: NO
    url = f"{E}regrades/{regrades(lead)[0]['id']}/retry/"
    assert lead.api.wait(lead.api.post(url, {"judge": "scripted"}, expect=202))["status"] == "done"
    assert (counts(lead, job), len(model.requests)) == ((6, 0, 0, "too_hard"), 12)
