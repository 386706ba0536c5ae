"""Limits hold across workers, small work does not wait for large, and outages are waited out."""

import threading
import time
from datetime import timedelta

import pytest
from django.db.models import F

from pilot_app.actions import attempts
from pilot_app.models import Attempt, Pilot
from pilot_app.pipeline.making import make
from taskvet.endpoints.models import Ticket
from taskvet.endpoints.providers import calls
from taskvet.jobs import running
from taskvet.jobs.models import Job
from tests.pilot_app.piloting import CLEAR, RIGHT, SUM, YES, counts, exported, start, tune, worked, write
from tests.support.people import E
from tests.support.scripted_model import Reply
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("endpoint")


@pytest.fixture
def no_waits(monkeypatch):
    monkeypatch.setattr(calls, "FIRST_WAIT", 0)


def asked(model):
    return [sent.messages[-1]["content"] for sent in model.requests]


def test_two_workers_keep_to_one_concurrency_and_one_rate(worker, start_worker, admin, lead, model):
    start_worker(env={"TASKVET_CONCURRENCY": "3"})
    tune(admin, concurrency=5)
    write(lead)
    together = threading.Barrier(5)
    model.script = lambda sent: (
        (len(model.requests) > 5 or together.wait(30) >= 0) and Reply(RIGHT, delay=0.05)
    )
    jobs = [start(lead, 30), start(lead, 30)]
    jobs += [lead.api.post(f"{E}tasks/a/tries/", {"endpoint": "scripted"}, expect=202) for _ in range(4)]
    assert {lead.api.wait(job)["status"] for job in jobs} == {"done"}
    assert (model.most_at_once, len(model.requests)) == (5, 64)

    # A scripted call is 18 tokens. A slow machine can only make these spans longer.
    rates = [{"requests_per_minute": 600}, {"requests_per_minute": None, "tokens_per_minute": 18 * 600}]
    for rate, calls_paid_first in zip(rates, (14, 10), strict=True):
        tune(admin, **rate)
        began, times = time.monotonic(), []
        model.script = lambda sent, times=times: times.append(time.monotonic()) or RIGHT
        assert counts(lead, lead.api.wait(start(lead, 15))) == (15, 15, 0, "too_easy")
        assert max(times) - began >= calls_paid_first * 0.1


def test_a_try_and_then_a_small_pilot_go_ahead_of_a_large_one(beat, start_worker, admin, lead, model, gate):
    start_worker(env={"TASKVET_CONCURRENCY": "2"})
    tune(admin, concurrency=1)
    for key in ("large", "small", "try"):
        write(lead, key)
    model.script = lambda request: gate.wait(60) and RIGHT
    large = start(lead, 1000, tasks=["large"])
    eventually(lambda: model.requests)
    small = lead.api.wait(start(lead, 2, tasks=["small"]), ["running"])
    eventually(lambda: Attempt.objects.filter(pilot=small["id"]).exists())
    lead.api.post(f"{E}tasks/try/tries/", {"endpoint": "scripted"}, expect=202)
    eventually(lambda: Ticket.objects.count() == 2)
    gate.set()
    lead.api.wait(small)
    assert asked(model)[:4] == ["large", "try", "small", "small"]

    lead.api.post(f"{large['url']}pause/", expect=200)
    lead.api.post(f"{large['url']}pause/", expect=409)
    eventually(lambda: not Attempt.objects.filter(state="running").exists())
    assert lead.api.get(large["url"])["progress"]["done"] == asked(model).count("large") < 1000


def test_an_outage_is_waited_out_and_only_a_long_one_pauses(no_waits, lead, model):
    write(lead)
    job = start(lead, 3)
    running.run(job["id"])
    make(attempts.claim(["general"]))
    model.script = lambda request: Reply("Overloaded", 529)
    for _ in range(4):
        make(attempts.claim(["general"]))
    now = lead.api.get(job["url"])
    assert (now["status"], now["progress"]["done"], "keeps trying" in now["message"]) == ("running", 1, True)
    Pilot.objects.update(down_since=F("down_since") - timedelta(hours=1))
    assert worked(lead, job)["status"] == "paused"
    model.script = lambda request: RIGHT
    job = worked(lead, lead.api.post(f"{job['url']}resume/", expect=200))
    assert (counts(lead, job), job["message"]) == ((3, 3, 0, "too_easy"), "")


def test_one_request_that_an_endpoint_always_fails_ends_as_an_error(no_waits, lead, model):
    write(lead, "a")
    write(lead, "b")
    model.script = lambda sent: Reply("Crashed", 500) if sent.messages[-1]["content"] == "a" else RIGHT
    job = worked(lead, start(lead))
    assert (counts(lead, job, "a"), counts(lead, job, "b")) == ((0, 0, 1, None), (1, 1, 0, "too_easy"))
    assert "Crashed" in exported(lead)[1]["error"]


def test_a_judge_that_is_down_breaks_no_attempt_while_others_finish(no_waits, lead, model, judge):
    write(lead, "a", [SUM, CLEAR])
    write(lead, "b")
    judge.script = lambda request: Reply("Overloaded", 503)
    job = start(lead, judge="judge")
    running.run(job["id"])
    for _ in range(6):
        make(attempts.claim(["general"]))
    assert [line["task"] for line in exported(lead)] == ["b"]
    judge.script = lambda request: YES
    assert (counts(lead, worked(lead, job)), asked(model)) == ((1, 1, 0, "too_easy"), ["a", "b"])


def test_waits_for_a_retry_hold_no_database_connection(worker, admin, lead, model):
    """There are more of them than a worker has connections. A pause ends them."""
    tune(admin, concurrency=20)
    write(lead)
    together = threading.Barrier(20)
    model.script = lambda sent: (
        together.wait(30) >= 0 and Reply("Slow down", 429, headers={"Retry-After": 60})
    )
    job = start(lead, 20)
    eventually(lambda: len(model.requests) == 20 and not Ticket.objects.exists())
    a_try = lead.api.post(f"{E}tasks/a/tries/", {"answer": RIGHT}, expect=202)
    assert lead.api.wait(a_try)["result"]["outcome"] == "passed"
    lead.api.post(f"{job['url']}pause/", expect=200)
    eventually(lambda: not Attempt.objects.filter(state="running").exists())
    assert len(model.requests) == 20


def test_a_sandbox_pilot_gets_a_turn_on_an_endpoint_that_a_chat_pilot_fills(admin, lead):
    tune(admin, concurrency=1)
    write(lead)
    chat, boxed = (start(lead, 5)["id"] for _ in range(2))
    running.run(chat)
    running.run(boxed)
    Job.objects.filter(pk=boxed).update(queue="sandbox")
    taken = [attempts.claim([queue]) for queue in ("general", "general", "sandbox", "sandbox")]
    assert [attempt and attempt.pilot_id for attempt in taken] == [chat, None, boxed, None]
