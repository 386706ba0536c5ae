"""Each start takes seconds, so each test follows one instance through several events."""

import os
import signal
import socket
import subprocess
import sys
import sysconfig
import venv
import zipfile

import psutil
import pytest
from django.urls import reverse

from benchmarks.instance import free_port
from taskvet.local.instance import Instance
from tests.local.observing import alive, working_in
from tests.support.data import ROOT
from tests.support.waiting import eventually

ADMINS_ONLY = "/api/v1/endpoints/"


def add_admin(shell, data, email="lead@example.test", **env):
    done = shell.run("user", "add", email, "--admin", "--data", data, **env)
    assert done.returncode == 0, done.stderr
    link, token = done.stdout.splitlines()[-2:]
    return link, token


def child(up, word):
    for process in psutil.Process(up.process.pid).children():
        if alive(process) and any(os.path.basename(part) == word for part in process.cmdline()):
            return process
    return None


def test_an_instance_serves_refuses_a_twin_and_recovers_from_being_killed(shell):
    data = shell.folder / "a folder, 100% odd" / ("long" * 30)
    first = shell.up(data).ready()
    site = f"http://127.0.0.1:{first.port}"
    assert f"  {site}/" in first.said
    assert len(first.said.splitlines()) < 20

    link, token = add_admin(shell, data)
    assert link.startswith(site)
    assert (first.status(ADMINS_ONLY), first.status(ADMINS_ONLY, token)) == (401, 200)

    twin = shell.run("up", "--data", data, "--port", free_port())
    assert (twin.returncode, "already running" in twin.stderr) == (1, True)
    neighbour = shell.run("up", "--port", first.port)
    assert (neighbour.returncode, f"Port {first.port} is in use" in neighbour.stderr) == (1, True)
    assert first.status("/healthz") == 200

    first.stop(signal.SIGKILL)
    leftovers = working_in(data)
    assert leftovers
    second = shell.up(data, port=first.port).ready()
    assert not any(map(alive, leftovers))
    assert second.status(ADMINS_ONLY, token) == 200

    assert second.stop(signal.SIGINT) == 0
    assert working_in(data) == []
    assert not Instance(data).sockets.exists()

    # While it is stopped, its servers run only for the length of the command.
    assert add_admin(shell, data, "author@example.test")[0].startswith(site)
    assert working_in(data) == []


@pytest.mark.slow
def test_a_child_that_dies_is_started_again_until_it_keeps_dying(shell):
    data = shell.folder / "data"
    up = shell.up(data).ready()

    for name, word in [("postgres", "postgres"), ("web", "granian")]:
        child(up, word).kill()
        up.wait_for(f"The {name} process stopped (signal 9)")
        eventually(lambda word=word: child(up, word) and up.status("/healthz") == 200)

    for _ in range(4):
        beat = eventually(lambda: child(up, "beat"))
        beat.kill()
        eventually(lambda beat=beat: not alive(beat))
    assert up.process.wait(120) == 1
    assert "The beat process keeps stopping" in up.said
    assert working_in(data) == []


@pytest.mark.parametrize("moment", ["initdb", "postgres", "beat"])
@pytest.mark.slow
def test_a_signal_in_mid_start_leaves_nothing_running(shell, moment):
    data = shell.folder / "data"
    up = shell.up(data)
    eventually(lambda: (data / "logs" / f"{moment}.log").exists() or up.process.poll() is not None)

    assert up.stop(signal.SIGTERM) == 0, up.said
    assert working_in(data) == []
    assert "Traceback" not in up.said


def test_a_busy_port_is_explained_before_anything_starts(shell):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        done = shell.run("up", "--port", port)

    assert done.returncode == 1
    assert f"Port {port} is in use. Choose another with `taskvet up --port" in done.stderr
    assert not (shell.folder / "default" / "postgres").exists()


@pytest.mark.parametrize(
    ("variable", "url", "said"),
    [
        ("DATABASE_URL", "postgres://taskvet:hunter2@127.0.0.1:{port}/taskvet", "Cannot reach the database"),
        ("REDIS_URL", "redis://:hunter2@127.0.0.1:{port}/0", "Cannot reach Redis"),
        ("DATABASE_URL", "sqlite:///hunter2.db", "must name a PostgreSQL database"),
    ],
)
def test_an_unusable_outside_server_is_explained_without_its_password(shell, services, variable, url, said):
    env = {"DATABASE_URL": services.instance.database_url(), "REDIS_URL": services.instance.redis_url()}
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        env[variable] = url.format(port=deaf.getsockname()[1])
        done = shell.run("up", "--port", free_port(), **env)

    assert done.returncode == 1
    assert said in done.stderr
    assert "hunter2" not in done.stdout + done.stderr


@pytest.fixture
def wheel_python(tmp_path):
    """A Python that has the built wheel and this one's libraries, but cannot see the checkout."""
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    venv.create(tmp_path / "venv", symlinks=True)
    (packages,) = (tmp_path / "venv").glob("lib/*/site-packages")
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(packages)
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return tmp_path / "venv" / "bin" / "python"


@pytest.mark.slow
def test_a_wheel_runs_the_demo_beside_an_instance_that_uses_outside_servers(shell, services, wheel_python):
    with services.connect() as db:
        db.execute("CREATE DATABASE outside")
    outside = shell.up(
        shell.folder / "outside",
        DATABASE_URL=services.instance.database_url("outside"),
        REDIS_URL=f"{services.instance.redis_url()}?virtual_host=1",
    )
    shell.env.pop("PYTHONPATH", None)
    shell.command = (wheel_python, "-m", "taskvet")
    where = shell.run("import taskvet; print(taskvet.__file__)", command=(wheel_python, "-c")).stdout
    assert where.startswith(str(wheel_python.parents[1]))
    packaged = shell.up(shell.folder / "packaged", "--demo", "--no-local-model").ready()
    outside.ready()

    assert packaged.status(reverse("account_login")) == 200
    static = ROOT / "platform" / "taskvet" / "static"
    assert packaged.status(f"/static/{next(static.rglob('*.css')).relative_to(static)}") == 200
    assert "demo lead" in packaged.said.lower()

    # Neither command is told of the outside servers: the folder remembers them.
    _, token = add_admin(shell, shell.folder / "outside")
    assert (outside.status(ADMINS_ONLY, token), packaged.status(ADMINS_ONLY, token)) == (200, 401)
    assert shell.manage("print(User.objects.count())", TASKVET_DATA=str(shell.folder / "outside")) == "2"
    assert not (shell.folder / "outside" / "postgres").exists()

    assert (packaged.stop(signal.SIGTERM), outside.status("/healthz")) == (0, 200)
    assert outside.stop(signal.SIGHUP) == 0
    assert working_in(shell.folder) == []
