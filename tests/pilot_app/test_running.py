"""Tries and pilots, through the API and real workers."""

import json
import threading

import pytest
from django.db.models.functions import Now

from pilot_app.models import Attempt, Grade, Trajectory
from taskvet.endpoints.models import Endpoint, Ticket
from taskvet.jobs.models import Job
from tests.pilot_app.piloting import (
    CLEAR,
    RIGHT,
    SUM,
    WRONG,
    YES,
    counts,
    exported,
    read,
    results,
    start,
    tune,
    write,
)
from tests.support.people import E
from tests.support.scripted_model import Reply, in_turn
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("endpoint")


def run(user, *arguments, until=("done", "failed", "paused"), **more):
    return user.api.wait(start(user, *arguments, **more), until, 30)


def resume(user, job):
    return user.api.wait(user.api.post(f"{job['url']}resume/", expect=200), ("done", "paused"), 30)


def test_a_try_uses_the_judge_that_it_names_or_else_the_environments(worker, lead, author, model, judge):
    def attempt(**more):
        job = author.api.post(f"{E}tasks/a/tries/", {"answer": RIGHT, **more}, expect=202)
        return author.api.wait(job)["result"]

    write(author, rubric=[SUM, CLEAR])
    unjudged = attempt()
    assert (unjudged["outcome"], unjudged["score"], unjudged["reward"]) == ("error", None, None)
    model.script = lambda request: json.dumps({"reason": "It is bare.", "met": False})
    lead.api.call("PATCH", E, {"judge": "scripted"}, expect=200)
    usual = attempt()
    assert (usual["outcome"], usual["score"]) == ("failed", 0.5)
    assert usual["criteria"][1]["reason"] == "It is bare."
    assert usual["messages"][-1] == {"role": "assistant", "content": RIGHT}
    assert attempt(judge="judge", user_model="scripted")["outcome"] == "passed"
    assert (len(model.requests), len(judge.requests), exported(lead)) == (1, 1, [])


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_pilot_gives_verdicts_and_shows_the_model_only_the_prompt(worker, admin, lead, model, provider):
    tune(admin, provider=provider)
    lead.api.call("PATCH", E, {"spec": {"system": "Be brief."}}, expect=200)
    replies = {key: iter([RIGHT] * n + [WRONG] * (4 - n)) for n, key in enumerate("abcde")}
    for key in replies:
        write(lead, key, reference={"answer": "Secretly, Answer: 4"})
    model.script = lambda request: next(replies[request.messages[-1]["content"]])
    job = run(lead, 4, band=[0.25, 0.75])
    assert (job["status"], job["progress"]) == ("done", {"done": 20, "total": 20})
    assert job["result"] == {"tasks": 5, "attempts": 20, "errors": 0}
    rows = results(lead, job)
    assert [row["verdict"] for row in rows.values()] == ["too_hard", *["in_band"] * 3, "too_easy"]
    assert (rows["c"]["pass_rate"], rows["c"]["interval"]) == (0.5, pytest.approx([0.15, 0.85], abs=0.001))
    assert [(sent.protocol, len(sent.messages)) for sent in model.requests] == [(provider, 2)] * 20
    assert {m["content"] for sent in model.requests for m in sent.messages} == {"Be brief.", *replies}
    assert not any(word in str(sent.body) for sent in model.requests for word in ("Secretly", SUM["text"]))


def test_a_rate_limit_is_waited_out_and_an_error_is_in_no_rate(worker, admin, lead, model):
    tune(admin, concurrency=1)
    write(lead)
    model.script = in_turn(Reply("Slow down", 429), RIGHT, Reply("Malformed", 400), RIGHT)
    job = run(lead, 3)
    assert counts(lead, job) == (2, 2, 1, "too_easy")
    broken = exported(lead)[1]
    assert (broken["final"]["outcome"], broken["final"]["reward"]) == ("error", None)
    assert "Malformed" in broken["error"]
    assert "Malformed" in read(lead, f"/e/sums/attempts/{broken['id']}/")


def test_a_refused_key_pauses_a_pilot_until_it_is_resumed(worker, admin, lead, model):
    tune(admin, concurrency=1)
    write(lead)
    model.script = in_turn(RIGHT, Reply("Bad key", 401), WRONG)
    job = run(lead, 4)
    assert (job["status"], job["progress"]["done"], len(model.requests)) == ("paused", 1, 2)
    assert "Resume" in read(lead, f"/e/sums/pilots/{job['id']}/")
    tune(admin, model="another")
    assert "began with scripted-1" in resume(lead, job)["message"]
    tune(admin, model="scripted-1")
    assert resume(lead, job)["status"] == "done"
    assert counts(lead, job) == (4, 1, 0, "in_band")
    lead.api.post(f"{job['url']}resume/", expect=409)


@pytest.mark.parametrize("slug", ["judge", "scripted"])
def test_a_judge_that_needs_attention_does_not_buy_a_reply_twice(worker, lead, model, judge, slug):
    write(lead, rubric=[SUM, CLEAR])
    rulings = in_turn(Reply("Bad key", 401), YES)
    model.script = judge.script = lambda sent: RIGHT if len(sent.messages) == 1 else rulings(sent)
    job = run(lead, judge=slug)
    assert (job["status"], job["message"].startswith(f"The judge, {slug}")) == ("paused", True)
    assert resume(lead, job)["status"] == "done"
    assert counts(lead, job) == (1, 1, 0, "too_easy")
    assert len(model.requests) + len(judge.requests) == 3


def test_a_misnamed_judge_can_be_mended_until_it_has_ruled(worker, admin, lead, judge):
    tune(admin, concurrency=1)
    write(lead, "a")
    write(lead, "b", [CLEAR])
    judge.script = lambda sent: YES if sent.model == "mended" else Reply("No such model", 404)
    job = run(lead, judge="judge")
    assert (job["status"], job["progress"]["done"]) == ("paused", 1)
    tune(admin, "judge", model="mended")
    assert resume(lead, job)["status"] == "done"
    assert exported(lead)[1]["judge"] == "mended"


def test_cancelling_keeps_what_was_paid_for_and_buys_no_more(worker, admin, lead, model, judge, gate):
    tune(admin, concurrency=2)
    write(lead, rubric=[SUM, CLEAR])
    model.script = lambda request: gate.wait(30) and RIGHT
    job = start(lead, 10, judge="judge")
    eventually(lambda: len(model.requests) == 2)
    assert lead.api.post(f"{job['url']}cancel/", expect=200)["status"] == "cancelled"
    lead.api.post(f"{E}queues/", {"pilot": job["id"], "size": 5}, expect=409)
    gate.set()
    assert eventually(lambda: lead.api.get(job["url"])["result"])["attempts"] == 2
    assert (counts(lead, job), len(model.requests)) == ((2, 2, 0, None), 2)
    assert lead.api.get(job["url"])["status"] == "cancelled"
    lead.api.post(f"{job['url']}cancel/", expect=409)


def test_the_models_and_the_judges_limits_hold_across_pilots(worker, admin, lead, model, judge, gate):
    tune(admin, concurrency=3)
    write(lead, rubric=[SUM, CLEAR])
    together = threading.Barrier(3)

    def reply(request):
        if len(model.requests) <= 3:
            together.wait(30)
        return Reply(RIGHT, delay=0.02)

    model.script, judge.script = reply, lambda request: gate.wait(30) and Reply(YES, delay=0.02)
    jobs = [start(lead, 8, judge="judge") for _ in range(2)]
    eventually(lambda: judge.requests and Ticket.objects.filter(endpoint__slug="judge").count() == 3)
    assert len(model.requests) == 3, "the model ran ahead of its judge"
    gate.set()
    assert [counts(lead, lead.api.wait(job)) for job in jobs] == [(8, 8, 0, "too_easy")] * 2
    assert (model.most_at_once, judge.most_at_once, len(model.requests)) == (3, 1, 16)


def test_an_attempt_that_hits_a_limit_is_graded_as_it_stands(worker, admin, lead, model):
    tune(admin, max_tokens=500, concurrency=1)
    lead.api.call("PATCH", E, {"spec": {"limits": {"tokens": 20, "seconds": 1}}}, expect=200)
    write(lead)
    model.script = in_turn(Reply(RIGHT, finish_reason="length"), Reply(RIGHT, delay=60))
    assert counts(lead, run(lead, 2)) == (2, 1, 0, "in_band")
    assert [line["stop_reason"] for line in exported(lead)] == ["length", "time_limit"]
    caps = [sent.body.get("max_tokens") or sent.body["max_completion_tokens"] for sent in model.requests]
    assert caps == [20, 20]


def test_a_pilot_waits_for_a_preparing_model_and_stays_on_its_version(worker, lead, model):
    Endpoint.objects.update(status="preparing")
    write(lead)
    job = run(lead, 2, until=["running"])
    eventually(Attempt.objects.exists)
    lead.api.call("PUT", f"{E}tasks/a/", {"prompt": "Edited", "rubric": [CLEAR]}, expect=200, If_Match='"1"')
    assert not model.requests
    Endpoint.objects.update(status="ready")
    assert counts(lead, lead.api.wait(job)) == (2, 2, 0, "too_easy")
    assert {(line["version"], line["messages"][0]["content"]) for line in exported(lead)} == {(1, "a")}


def test_a_nul_and_half_an_emoji_are_repaired_and_kept(worker, lead, model, judge):
    write(lead, rubric=[SUM, CLEAR])
    model.script = lambda request: f"a\0b\ud83dc\u2028\n{RIGHT}"
    judge.script = lambda request: json.dumps({"reason": "x\0y\ud83d", "met": True})
    assert counts(lead, run(lead, judge="judge")) == (1, 1, 0, "too_easy")
    (line,) = exported(lead)
    assert line["messages"][-1]["content"].startswith("a\ufffdb\ufffdc\u2028")
    assert "a\ufffdb" in read(lead, f"/e/sums/attempts/{line['id']}/")


def test_a_killed_worker_and_lost_messages_still_give_exactly_the_planned_attempts(
    beat, start_worker, services, admin, lead, model, gate
):
    tune(admin, concurrency=3)
    write(lead)
    model.script = lambda request: (len(model.requests) <= 3 or gate.wait(30)) and RIGHT
    doomed = start_worker()
    first = start(lead, 12)
    eventually(lambda: len(model.requests) - Trajectory.objects.count() == 3 and len(model.requests) > 3)
    doomed.kill()
    gate.set()
    second = start(lead, 2)
    services.drop_messages()
    assert Attempt.objects.filter(state="running").exists()
    # As if the leases had run their course.
    for held in (Attempt.objects, Job.objects, Ticket.objects):
        held.exclude(lease_until=None).update(lease_until=Now())
    start_worker()
    assert counts(lead, lead.api.wait(first)) == (12, 12, 0, "too_easy")
    assert counts(lead, lead.api.wait(second)) == (2, 2, 0, "too_easy")
    assert (Trajectory.objects.count(), Grade.objects.count(), Attempt.objects.count()) == (14, 14, 0)
