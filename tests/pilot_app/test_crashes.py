"""A whole instance, whose processes are killed in mid-pilot. Nobody steps in, and nothing is lost."""

import json
import signal
import threading
from collections import Counter
from contextlib import closing, suppress

import httpx2
import psutil
import pytest
import redis

from taskvet.local.instance import Instance
from tests.local.commands import Shell
from tests.pilot_app.piloting import CLEAR, RIGHT, SUM, WRONG, YES
from tests.support.people import E
from tests.support.scripted_model import ScriptedModel
from tests.support.waiting import eventually

TASKS = {"right": RIGHT, "wrong": WRONG, "judged": RIGHT}
EACH, AT_ONCE, BEFORE = 12, 4, 14


class Site:
    def __init__(self, shell, model):
        self.instance, self.model = Instance.at(shell.folder / "data"), model
        self.up = shell.up(self.instance.folder, "--no-local-model", TASKVET_LEASE_SECONDS="4").ready()
        added = shell.run("user", "add", "admin@example.test", "--admin", "--data", self.instance.folder)
        self.api = httpx2.Client(
            base_url=f"http://127.0.0.1:{self.up.port}/api/v1/",
            headers={"Authorization": f"Bearer {added.stdout.split()[-1]}"},
            timeout=60,
            trust_env=False,
        )
        served = {"provider": "openai", "base_url": model.url, "model": "scripted-1", "concurrency": AT_ONCE}
        self.post("endpoints/", {"slug": "scripted", **served})
        self.post("environments/", {"slug": "sums", "name": "Sums", "judge": "scripted"})
        for key in TASKS:
            self.post(f"{E}tasks/", {"id": key, "prompt": key, "rubric": [SUM, *[CLEAR] * (key == "judged")]})

    def post(self, path, body):
        return self.api.post(path, json=body).raise_for_status().json()

    def status(self, job):
        with suppress(httpx2.HTTPError):  # the database may be away
            return self.api.get(job["url"]).raise_for_status().json()["status"]

    def child(self, word):
        children = psutil.Process(self.up.process.pid).children()
        (found,) = (each for each in children if word in [each.name(), *each.cmdline()])
        return found

    def kill_the_worker(self):
        self.child("--pool=threads").kill()

    def flush_and_restart_redis(self):
        with redis.Redis(unix_socket_path=str(self.instance.redis_socket)) as client:
            client.flushall()
        self.child("redis-server").kill()

    def restart_postgres(self):
        self.child("-D").send_signal(signal.SIGINT)

    def crash_postgres(self):
        self.child("-D").send_signal(signal.SIGQUIT)  # it writes nothing out, and has to recover


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with closing(Shell(tmp_path_factory.mktemp("crashes"))) as shell, ScriptedModel() as model:
        yield Site(shell, model)


@pytest.mark.parametrize(
    "mishap", [Site.kill_the_worker, Site.flush_and_restart_redis, Site.restart_postgres, Site.crash_postgres]
)
@pytest.mark.slow
def test_the_pilot_finishes_by_itself_with_exactly_the_planned_attempts(site, mishap):
    over, asked = threading.Event(), []

    def reply(request):
        asked.append(prompt := request.messages[-1]["content"])
        if len(asked) > BEFORE:
            over.wait(60)
        return TASKS.get(prompt, YES)

    site.model.script = reply
    job = site.post(f"{E}pilots/", {"endpoint": "scripted", "attempts": EACH})
    eventually(lambda: len(asked) >= BEFORE + AT_ONCE, seconds=120)
    waiting = site.post(f"{E}pilots/", {"endpoint": "scripted", "attempts": 1, "tasks": ["right"]})
    mishap(site)
    over.set()
    eventually(lambda: site.status(job) == site.status(waiting) == "done", seconds=180)

    planned = EACH * len(TASKS)
    assert site.api.get(job["url"]).json()["progress"] == {"done": planned, "total": planned}
    rows = site.api.get(f"{job['url']}tasks/").json()["results"]
    tallies = {row["task"]: (row["attempts"], row["passes"], row["errors"]) for row in rows}
    assert tallies == {"right": (EACH, EACH, 0), "wrong": (EACH, 0, 0), "judged": (EACH, EACH, 0)}
    export = site.api.get(f"{E}trajectories.jsonl?pilot={job['id']}").text
    lines = [json.loads(line) for line in export.splitlines()]
    assert Counter(line["task"] for line in lines) == dict.fromkeys(TASKS, EACH)
    assert len({line["seed"] for line in lines}) == planned
    assert len(asked) < 2 * planned, "finished attempts were made again"
