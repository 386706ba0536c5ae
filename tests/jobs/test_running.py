"""Jobs finish once, whatever happens to their messages and workers."""

import threading

import pytest
from django.db.models.functions import Now

from taskvet.celery import app
from taskvet.endpoints.actions import start_test
from taskvet.jobs import running
from taskvet.jobs.actions import enqueue
from taskvet.jobs.leases import MOST_CLAIMS
from taskvet.jobs.models import Job
from tests.support.waiting import eventually


@pytest.fixture
def job(db, settings):
    settings.TASKVET_JOBS = {"test": "handler"}
    return enqueue("test", {}, actor=None)


@pytest.fixture
def run(job, monkeypatch):
    def run(handler):
        monkeypatch.setattr(running, "import_string", lambda name: handler)
        running.run(job.pk)
        return Job.objects.get(pk=job.pk)

    return run


def raising(error):
    def handler(job):
        raise error

    return handler


def test_a_message_sent_twice_runs_once(run):
    run(lambda job: "first")
    job = run(lambda job: "second")
    assert (job.status, job.result, job.claims, job.done, job.lease_until) == ("done", "first", 1, 1, None)


def test_a_worker_that_lost_its_lease_cannot_finish(run):
    def stalls(job):
        Job.objects.update(lease_until=job.created_at.replace(year=2000))
        running.sweep()
        run(lambda job: "second worker")
        return "first worker"

    assert run(stalls).result == "second worker"


@pytest.mark.parametrize(
    ("handler", "words"),
    [
        (raising(running.Failed("No such model")), "No such model"),
        (raising(running.Failed("It said \0")), "It said \ufffd"),
        (raising(KeyError("private")), "Something broke"),
        (lambda job: {"reply": "\0"}, "Something broke"),
        (lambda job: {"rate": object()}, "Something broke"),
    ],
)
def test_a_failure_ends_the_job_with_a_message(run, handler, words):
    job = run(handler)
    assert job.status == "failed"
    assert words in job.message


def test_a_job_that_keeps_killing_workers_is_given_up(run):
    Job.objects.update(claims=MOST_CLAIMS)
    assert "stopped" in run(lambda job: "ran").message


def test_a_lost_message_is_sent_again(worker, admin, endpoint, model, monkeypatch):
    with monkeypatch.context() as broker:
        broker.setattr(app, "send_task", lambda *args, **options: 1 / 0)
        job = admin.api.post("endpoints/scripted/tests/", expect=202)
    Job.objects.update(lease_until=Now())
    assert admin.api.wait(job)["status"] == "done"
    assert len(model.requests) == 1


def test_a_live_worker_keeps_its_job_and_a_dead_ones_is_run_again(start_worker, admin, endpoint, model):
    answer = threading.Event()
    model.script = lambda request: answer.wait(60) and "ready"
    worker = start_worker(env={"TASKVET_LEASE_SECONDS": "1"})
    job = start_test(endpoint, actor=admin)
    eventually(lambda: model.requests)
    held_until = Job.objects.get().lease_until
    eventually(lambda: Job.objects.get().lease_until > held_until)
    worker.kill()
    answer.set()
    eventually(lambda: running.sweep() or Job.objects.get().status == "queued")
    running.run(job.pk)
    job.refresh_from_db()
    assert (job.status, job.claims, job.result["reply"]) == ("done", 2, "ready")
