"""The fixtures that other tests stand on."""

import os
import signal
import sys
import tempfile
from pathlib import Path

from django.conf import settings
from django.db.models.functions import Now

from taskvet.jobs.actions import RUN, publish
from taskvet.jobs.models import Job
from tests.local.observing import working_in
from tests.support import services as plugin
from tests.support.data import ROOT
from tests.support.waiting import eventually


def queue_job(**fields):
    # Its kind is unknown, so any worker that takes it ends it at once.
    return Job.objects.create(kind="unknown", **fields)


def ended(job):
    job.refresh_from_db()
    return job.ended


def test_django_is_pointed_at_this_runs_own_servers(services):
    assert settings.DATABASES["default"]["HOST"] == str(services.instance.sockets)
    assert services.instance.redis_url() == settings.CELERY_BROKER_URL
    assert Path(os.environ["TASKVET_DATA"]).name.startswith(plugin.PREFIX)


def test_the_shared_worker_and_beat_pick_up_work_that_was_never_sent(worker):
    job = queue_job(lease_until=Now())
    assert eventually(lambda: ended(job))


def test_a_paused_worker_leaves_work_to_a_tests_own_and_can_resume(worker, start_worker):
    worker.pause()
    own = start_worker()
    first = queue_job()
    publish(RUN, [first.pk])
    eventually(lambda: f"Job {first.pk} " in own.log())
    own.kill()
    assert own.process.returncode == -signal.SIGKILL

    second = queue_job()
    publish(RUN, [second.pk])
    worker.resume()
    eventually(lambda: f"Job {second.pk} " in worker.log())
    assert f"Job {first.pk} " not in worker.log()


def test_the_servers_of_a_killed_run_are_cleared_by_the_next(shell, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(shell.folder))
    shell.command = (sys.executable, "-m", "tests.support.services")
    killed = shell.start("sh", "-c", "kill -9 $PPID", TMPDIR=str(shell.folder), PYTHONPATH=str(ROOT))
    assert killed.process.wait(120) == -signal.SIGKILL
    assert working_in(shell.folder)

    plugin.clear_abandoned_runs()
    assert working_in(shell.folder) == []
    assert list(shell.folder.glob(f"{plugin.PREFIX}*")) == []
