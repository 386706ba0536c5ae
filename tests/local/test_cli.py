import os
import signal

import pytest

from benchmarks.instance import free_port
from taskvet import cli
from taskvet.local import target
from taskvet.local.errors import LocalError
from taskvet.local.instance import VARIABLES
from tests.support.waiting import eventually

OUTSIDE = {"DATABASE_URL": "postgres://db.example.test/taskvet", "REDIS_URL": "redis://redis.example.test"}


@pytest.fixture
def environ(instance, monkeypatch):
    """This process's environment, as a new shell would have it."""
    values = {name: value for name, value in os.environ.items() if name not in VARIABLES}
    monkeypatch.setattr(os, "environ", values | {"TASKVET_DATA": str(instance.folder)})
    monkeypatch.setattr(os, "execv", lambda *_: pytest.fail("it should have refused"))
    return os.environ


@pytest.mark.parametrize("command", ["web", "worker", "beat", "migrate", "user add lead@example.test"])
def test_an_outside_database_needs_a_secret_and_none_is_invented(environ, instance, command):
    environ.update(OUTSIDE)
    with pytest.raises(SystemExit, match=r"TASKVET_SECRET_KEY is not set.*To make one"):
        cli.main(command.split())
    assert not instance.folder.exists()


def test_an_instance_lends_its_secret_to_its_own_database_only(environ, instance):
    environ.update(OUTSIDE)
    instance.remember({})
    with pytest.raises(LocalError, match="TASKVET_SECRET_KEY is not set"):
        target.select(None, needs=["TASKVET_SECRET_KEY"])

    instance.remember(OUTSIDE)
    assert target.select(None, needs=["TASKVET_SECRET_KEY"]) == instance
    assert environ["TASKVET_SECRET_KEY"] == instance.secret()


def test_a_named_folder_wins_over_the_shells_variables(environ, instance):
    environ.update(OUTSIDE, TASKVET_SECRET_KEY="another")
    instance.remember({})
    target.select(str(instance.folder), needs=[])
    assert {name: environ[name] for name in VARIABLES} == instance.environment()


def test_a_mistyped_folder_does_not_become_an_instance(environ, tmp_path):
    with pytest.raises(SystemExit, match="There is no instance in"):
        cli.main(["user", "add", "lead@example.test", "--data", str(tmp_path / "typo")])
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize(
    ("command", "variable", "value"),
    [
        ("web", "TASKVET_BIND", "8000"),
        ("web", "TASKVET_WEB_WORKERS", "0"),
        ("worker", "TASKVET_CONCURRENCY", "x"),
    ],
)
def test_a_bad_variable_is_named(environ, command, variable, value):
    environ[variable] = value
    with pytest.raises(SystemExit, match=f"{variable} must be"):
        cli.main([command])


@pytest.mark.parametrize("port", ["0", "65536", "http", "²"])
def test_a_bad_port_is_refused(environ, capsys, port):
    with pytest.raises(SystemExit):
        cli.main(["up", "--port", port])
    assert "is not a port" in capsys.readouterr().err


@pytest.mark.slow
def test_the_production_processes_run_from_variables_alone_and_write_no_files(shell, services):
    port = free_port()
    shell.env |= {
        "DATABASE_URL": services.instance.database_url(),
        "REDIS_URL": f"{services.instance.redis_url()}?virtual_host=2",
        "TASKVET_SECRET_KEY": "a secret for this test",
        "TASKVET_BIND": f"127.0.0.1:{port}",
        "TASKVET_LEASE_SECONDS": "3",
    }
    assert "Applying accounts.0001" in shell.run("migrate").stdout
    web, worker, beat = (shell.start(role, port=port) for role in ("web", "worker", "beat"))
    eventually(lambda: web.status("/healthz") == 200)

    # No message is sent for this job, so it ends only if beat's sweep reaches the worker.
    shell.manage("import django.utils.timezone as t; Job.objects.create(kind='unknown', lease_until=t.now())")
    with services.connect() as database:
        eventually(lambda: database.execute("SELECT ended_at FROM jobs_job").fetchone()[0])

    assert [process.stop(signal.SIGTERM) for process in (web, worker, beat)] == [0, 0, 0]
    assert [path.name for path in shell.folder.iterdir() if not path.name.startswith("output-")] == []
