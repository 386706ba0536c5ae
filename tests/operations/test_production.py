"""The production processes and settings, as separate machines would run them."""

import json
import secrets
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import httpx2
import pytest
from django.conf import settings
from django.db import connection

from benchmarks.instance import free_port
from pilot_app.waking import wake
from taskvet.accounts.actions import people
from taskvet.local import management
from taskvet.operations.models import Process
from tests.local.commands import Shell
from tests.operations.test_status import TOKEN, samples
from tests.pilot_app.piloting import SUM, tune
from tests.support.data import ROOT
from tests.support.people import E
from tests.support.waiting import eventually

HTTPS = """
from django.core.management import call_command
from django.test import Client

call_command("check", deploy=True, fail_level="WARNING")
site = Client(headers={"Host": "tasks.example.test"})
assert site.get("/people/").url == "https://tasks.example.test/people/"
assert "max-age" in site.get("/people/", headers={"X-Forwarded-Proto": "https"})["Strict-Transport-Security"]
assert site.get("/people/", headers={"X-Forwarded-Proto": "https", "Host": "other.test"}).status_code == 400
assert site.get("/healthz", headers={"Host": "web-2.test:8000"}).status_code == 200
"""


def test_an_https_site_passes_the_deployment_check_and_answers_a_load_balancer(services, tmp_path):
    env = services.instance.environment()
    env |= {"TASKVET_URL": "https://tasks.example.test", "TASKVET_SECRET_KEY": secrets.token_urlsafe(48)}
    command = [sys.executable, ROOT / "manage.py", "shell", "--no-imports", "-c", HTTPS]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "no issues (0 silenced)" in done.stdout


def test_a_migration_waits_for_another_machines(services, transactional_db, monkeypatch):
    def free():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_try_advisory_xact_lock(hashtext('taskvet migrate'))")
            return cursor.fetchone()[0]

    during = []
    monkeypatch.setattr(management, "call", lambda *command: during.append((command[0], free())))
    management.migrate()
    assert during == [("migrate", False)]
    eventually(free)


@pytest.fixture
def machine(services, transactional_db, tmp_path):
    """Starts a process that has its own folders, and knows only the two servers and the secret."""
    with ExitStack() as stack:

        def start(name, role, **env):
            (tmp_path / name).mkdir()
            shell, port = stack.enter_context(closing(Shell(tmp_path / name))), free_port()
            folders = ("HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_DATA_HOME", "TASKVET_DATA")
            shell.env |= dict.fromkeys(folders, str(shell.folder)) | services.environment()
            shell.env |= {
                "REDIS_URL": services.instance.redis_url(),
                "TASKVET_SECRET_KEY": settings.SECRET_KEY,
            }
            shell.env |= {"TASKVET_BIND": f"127.0.0.1:{port}", "TASKVET_WEB_WORKERS": "1"}
            running = shell.start(role, port=port, TASKVET_METRICS_TOKEN=TOKEN, **env)
            running.site = stack.enter_context(
                httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60)
            )
            return running

        yield start


@pytest.mark.slow
def test_two_web_processes_and_two_workers_with_no_shared_disk_are_one_installation(
    machine, admin, environment, endpoint, model, tmp_path
):
    def api(web, method, path, **more):
        response = web.site.request(method, f"/api/v1/{path}", headers=bearer, **more)
        assert response.is_success, response.text
        return response

    def ended(web, job):
        eventually(lambda: api(web, "GET", f"jobs/{job['id']}/").json()["status"] in ("done", "failed"))
        return api(web, "GET", f"jobs/{job['id']}/").json()

    bearer = {"Authorization": f"Bearer {admin.api.token}"}
    tune(admin, api_key="a key that every worker can read")
    one, two = machine("web-1", "web"), machine("web-2", "web")
    # Each worker makes one attempt at a time, and the model answers only two together.
    workers = [machine(f"worker-{n}", "worker", TASKVET_CONCURRENCY="2") for n in (1, 2)]
    eventually(lambda: one.status("/healthz") == two.status("/healthz") == 200)

    link = "/" + people.new_link(admin).split("/", 3)[3]
    assert one.site.get(link).status_code == 302
    two.site.cookies = one.site.cookies
    assert two.site.get("/status/").status_code == 200

    # Larger than Django keeps in memory, so it passes through the first machine's disk.
    content = "長い文。\n".encode() * 220_000
    assert len(content) > settings.FILE_UPLOAD_MAX_MEMORY_SIZE
    large = api(one, "POST", f"{E}files/", files={"file": ("large.txt", content)}).json()
    assert api(two, "GET", f"{E}files/{large['sha256']}/").content == content
    ledger = api(one, "POST", f"{E}files/", files={"file": ("ledger.txt", b"Two and two")}).json()
    task = {"id": "a", "prompt": "Add them", "rubric": [SUM], "attachments": {"ledger.txt": ledger}}
    importing = api(two, "POST", f"{E}imports/", files={"file": ("a.jsonl", json.dumps(task).encode())})
    assert ended(one, importing.json())["result"]["created"] == 1

    model.script = lambda request: eventually(lambda: len(model.requests) == 2) and "Answer: 4"
    pilot = api(one, "POST", f"{E}pilots/", json={"endpoint": "scripted", "attempts": 2})
    eventually(lambda: wake("general", 1) or time.sleep(0.2) or len(model.requests) == 2)  # as beat would
    assert ended(two, pilot.json())["status"] == "done"
    assert all("Two and two" in str(request.messages) for request in model.requests)
    lines = api(two, "GET", f"{E}trajectories.jsonl").text.splitlines()
    assert [json.loads(line)["final"]["outcome"] for line in lines] == ["passed"] * 2

    ours = {f":{each.process.pid}" for each in workers}
    reported = [each for each in api(two, "GET", "status/").json()["processes"] if each["alive"]]
    assert ours <= {each["name"][each["name"].rindex(":") :] for each in reported}
    assert [each.stop(signal.SIGTERM) for each in (*workers, two)] == [0] * 3
    assert Process.objects.filter(role="web").count() == 1

    # What the stopped processes counted is not lost.
    found = samples(one.site.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text)
    assert (
        found["taskvet_http_requests_total", "POST", "/api/v1/environments/<slug:slug>/imports/", "202"] == 1
    )
    assert found["taskvet_attempts_total", "passed", "general"] >= 2
    # The log is on standard error. Celery writes this to standard output, which is mixed in here.
    said = "".join(each.said for each in (one, two, *workers))
    logged = map(json.loads, said.replace("\nworker: Warm shutdown (MainProcess)\n", "").splitlines())
    [line] = [line for line in logged if line.get("kind") == "import"]
    assert line["request_id"] == importing.headers["X-Request-ID"]
    assert [path.name for path in tmp_path.glob("*/*")] == ["output-0"] * 4
