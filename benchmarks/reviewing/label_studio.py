"""Label Studio's side: `label-studio start`, on a PostgreSQL that is set up as Taskvet's is."""

import json
import os
import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import httpx2
import psutil
import psycopg

from benchmarks.instance import free_port, peer
from benchmarks.reviewing import measuring
from benchmarks.reviewing.measuring import IMPORTS, PAGE, PASSWORD, REVIEWERS, Cost, Figures, Meter
from benchmarks.reviewing.workload import NOTE, Attempt
from taskvet.local import lifetime, postgres
from taskvet.local.instance import DATABASE, POSTGRES_PORT, Instance

VERSION = "1.23.2"
_CONTACT_NOBODY = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
_FORM = """<View>
  <Paragraphs name="transcript" value="$messages" nameKey="role" textKey="content" layout="dialogue"/>
  <Choices name="criteria" toName="transcript" value="$rubric" choice="multiple"/>
  <TextArea name="note" toName="transcript"/>
</View>"""


@dataclass
class Studio:
    lead: httpx2.Client
    meter: Meter
    database: psycopg.Connection

    def load(self, attempts: list[Attempt], *, graded: bool = False) -> tuple[int, Cost]:
        made = self.lead.post("/api/projects/", json={"title": "Trajectories", "label_config": _FORM})
        project = made.raise_for_status().json()["id"]
        rows = [{"data": _data(attempt)} for attempt in attempts]
        if graded:
            rows = [row | {"annotations": [_annotation(row["data"])]} for row in rows]
        body, headers = json.dumps(rows), {"Content-Type": "application/json"}
        with self.meter.timing() as cost:
            reply = self.lead.post(f"/api/projects/{project}/import", content=body, headers=headers)
        assert reply.raise_for_status().json()["task_count"] == len(attempts)
        self.database.execute("ANALYZE")  # as autovacuum would, within a minute
        return project, cost

    def reviewer(self, number: int) -> httpx2.Client:
        web = measuring.client(str(self.lead.base_url))
        web.get("/user/signup/").raise_for_status()
        form = {
            "email": f"reviewer{number}@example.test",
            "password": PASSWORD,
            "how_find_us": "Search engine",
        }
        web.post("/user/signup/", data=form | {"csrfmiddlewaretoken": web.cookies["csrftoken"]})
        token = web.get("/api/current-user/token").raise_for_status().json()["token"]
        web.cookies.clear()
        web.headers["Authorization"] = f"Token {token}"
        return web


def measure(grouped: list[Attempt], singles: list[Attempt], say: Callable[[str], None]) -> Figures:
    size, (warm, few, each) = len(grouped), measuring.turns(len(grouped))
    with _running() as studio:
        lead, meter = studio.lead, studio.meter
        people = [studio.reviewer(number) for number in range(REVIEWERS)]
        say("importing")
        studio.load(singles[:PAGE])
        project, load = measuring.typical(studio.load(grouped) for _ in range(IMPORTS))
        _, load_singles = measuring.typical(studio.load(singles) for _ in range(IMPORTS))
        say("reviewing")
        reviewers = [partial(_review, person, project) for person in people]
        _, first = meter.cycles(reviewers, warm)
        alone, second = meter.cycles(reviewers[:1], few)
        together, third = meter.cycles(reviewers, each)
        stored = lead.get(f"/api/projects/{project}/").json()["total_annotations_number"]
        assert stored == len(first + second + third) == few + REVIEWERS * (warm + each), stored
        paths = [
            f"/api/tasks?project={project}&page={n + 1}&page_size={PAGE}" for n in measuring.spread(size)
        ]
        page = meter.pages(lead, paths, lambda reply: len(reply.json()["tasks"]))
        say("exporting")
        # Grading them all one by one would take it half an hour.
        graded, _ = studio.load(grouped, graded=True)
        export = meter.download(lead, f"/api/projects/{graded}/export?exportType=JSON")
        assert sum(bool(row["annotations"]) for row in json.loads(export.body)) == size
    # Its list page is an empty frame, which a script fills by that same request.
    return Figures(load, load_singles, alone, together, page, page, export)


def _review(web: httpx2.Client, project: int) -> int:
    task = web.get(f"/api/projects/{project}/next/").raise_for_status().json()
    web.post(f"/api/tasks/{task['id']}/annotations/", json=_annotation(task["data"])).raise_for_status()
    return int(task["id"])


def _data(attempt: Attempt) -> dict[str, Any]:
    rubric = [{"value": text} for text in attempt.rubric]
    return {"task": attempt.task, "messages": attempt.messages, "rubric": rubric, "reward": attempt.reward}


def _annotation(data: dict[str, Any]) -> dict[str, Any]:
    met = [criterion["value"] for criterion in data["rubric"]]
    parts = [("criteria", "choices", {"choices": met}), ("note", "textarea", {"text": [NOTE]})]
    return {
        "result": [
            {"from_name": name, "to_name": "transcript", "type": kind, "value": value}
            for name, kind, value in parts
        ]
    }


@contextmanager
def _running() -> Iterator[Studio]:
    program = peer("label-studio", f"label-studio=={VERSION}").with_name("label-studio")
    with ExitStack() as stack:
        instance = Instance.at(stack.enter_context(tempfile.TemporaryDirectory()))
        supervisor = stack.enter_context(lifetime.supervised(instance))
        store = postgres.start(instance, supervisor, print)
        port, token = free_port(), secrets.token_hex(20)
        env = _CONTACT_NOBODY | {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(instance.folder),
            "LABEL_STUDIO_BASE_DATA_DIR": str(instance.folder / "studio"),
            "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
            "LOG_LEVEL": "WARNING",
            "DJANGO_DB": "default",
            "POSTGRE_HOST": str(instance.sockets),
            "POSTGRE_PORT": str(POSTGRES_PORT),
            "POSTGRE_NAME": DATABASE,
            "POSTGRE_USER": DATABASE,
        }
        command = [str(program), "start", "--no-browser", "--internal-host=127.0.0.1", f"--port={port}"]
        command += ["--username=lead@example.test", f"--password={PASSWORD}", f"--user-token={token}"]
        # Through `env -i`, so that none of the caller's own settings reach it.
        clean = ["env", "-i", *(f"{name}={value}" for name, value in env.items())]
        server = supervisor.start("label-studio", [*clean, *command, "--enable-legacy-api-token"])
        lead = stack.enter_context(measuring.client(f"http://127.0.0.1:{port}"))
        lead.headers["Authorization"] = f"Token {token}"
        supervisor.wait_until(partial(_answers, lead), "label-studio", server, seconds=900)
        database = psycopg.connect(
            host=str(instance.sockets), port=POSTGRES_PORT, user=DATABASE, autocommit=True
        )
        web = psutil.Process(server.pid)
        yield Studio(lead, Meter([web, psutil.Process(store.pid)], [web]), stack.enter_context(database))


def _answers(web: httpx2.Client) -> bool:
    with suppress(httpx2.ConnectError):
        return web.get("/health").is_success
    return False
