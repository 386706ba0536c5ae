"""Taskvet's side: `taskvet up`, with its one worker."""

import json
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import httpx2

from benchmarks.instance import Site, taskvet
from benchmarks.reviewing import measuring
from benchmarks.reviewing.measuring import IMPORTS, PAGE, PASSWORD, REVIEWERS, Cost, Figures, Meter
from benchmarks.reviewing.workload import NOTE, Attempt


def measure(grouped: list[Attempt], singles: list[Attempt], say: Callable[[str], None]) -> Figures:
    size, (warm, few, each) = len(grouped), measuring.turns(len(grouped))
    with taskvet(workers=1) as site:
        [web] = [child for child in site.up.children() if "granian" in child.cmdline()]
        meter = Meter([site.up], [web, *web.children()])
        names = {kind: [*(f"{kind}-{n}" for n in range(1, IMPORTS)), kind] for kind in ("grouped", "singles")}
        slugs = ["warm", *names["grouped"], *names["singles"]]
        for slug in slugs:
            site.post("environments/", json={"slug": slug, "name": slug})
        lead, browser = _person(site, "lead", "lead", slugs)
        people = [_person(site, f"reviewer{n}", "reviewer", ["grouped"])[0] for n in range(REVIEWERS)]

        def load(slug: str, attempts: list[Attempt], *, rubrics: bool) -> tuple[int, Cost]:
            loaded = _load(lead, meter, slug, attempts, rubrics=rubrics)
            say(f"audits, indexing and sampling went on for {_wait_for_jobs(site):.0f} s after “{slug}”")
            return loaded

        load("warm", singles[:PAGE], rubrics=True)
        pilot, load_grouped = measuring.typical(
            load(slug, grouped, rubrics=True) for slug in names["grouped"]
        )
        _, load_singles = measuring.typical(load(slug, singles, rubrics=False) for slug in names["singles"])

        wanted = {"pilot": pilot, "size": size}
        queue = lead.post("environments/grouped/queues/", json=wanted).raise_for_status().json()
        reviewers = [partial(_review, person, queue["id"]) for person in people]
        _, reviewed = meter.cycles(reviewers, warm)
        alone, done = meter.cycles(reviewers[:1], few)
        together, more = meter.cycles(reviewers, each)
        assert len(done + more) == few + REVIEWERS * each
        say(f"the jobs that reviews start ended {_wait_for_jobs(site):.1f} s after the last review")

        paths = _pages(lead, f"environments/grouped/trajectories/?limit={PAGE}", size)
        page = meter.pages(lead, paths, lambda reply: len(reply.json()["results"]))
        paths = _pages(lead, f"environments/singles/tasks/?limit={PAGE}&sort=changed", size)
        paths = [f"/e/singles/tasks/?{httpx2.URL(path).query.decode()}" for path in paths]
        html_page = meter.pages(
            browser, paths, lambda reply: reply.text.count('href="/e/singles/tasks/ticket-')
        )

        lasting, rest = meter.cycles(reviewers, size)
        say(f"the other {len(rest):,} reviews went at {1 / lasting.seconds:.1f} a second")
        _wait_for_jobs(site)
        export = meter.download(lead, "environments/grouped/trajectories.jsonl")
        _check(export.body, size, reviewed + done + more + rest)
    return Figures(load_grouped, load_singles, alone, together, page, html_page, export)


def _person(site: Site, name: str, role: str, slugs: list[str]) -> tuple[httpx2.Client, httpx2.Client]:
    """Invited as anyone is. Gives a client with their token, and one with their browser's cookies."""
    member = {"email": f"{name}@example.test", "roles": [role]}
    link = site.post(f"environments/{slugs[0]}/members/", json=member)["invitation"]
    browser = measuring.client(str(site.api.base_url.join("/")))

    def proof() -> dict[str, str]:
        return {"X-CSRFToken": next(value for key, value in browser.cookies.items() if key.endswith("_csrf"))}

    browser.get(link).raise_for_status()
    assert browser.post(link, data={"name": name, "password": PASSWORD}, headers=proof()).is_redirect
    token = browser.post("/api/v1/tokens/", json={"name": "Benchmark"}, headers=proof()).raise_for_status()
    for slug in slugs[1:]:
        site.post(f"environments/{slug}/members/", json=member)
    api = measuring.client(str(site.api.base_url))
    api.headers["Authorization"] = f"Bearer {token.json()['token']}"
    return api, browser


def _load(
    lead: httpx2.Client, meter: Meter, slug: str, attempts: list[Attempt], *, rubrics: bool
) -> tuple[int, Cost]:
    """Rubrics belong to tasks, which come in a file of their own. Without them, the run drafts its tasks."""
    tasks = _lines(map(_task, {attempt.task: attempt for attempt in attempts}.values()))
    run = _lines({"task": each.task, "messages": each.messages, "reward": each.reward} for each in attempts)
    with meter.timing() as cost:
        if rubrics:
            _upload(lead, f"environments/{slug}/imports/", tasks)
        job = _upload(lead, f"environments/{slug}/trajectory-imports/?join={rubrics}", run)
    assert (job["result"]["attempts"], job["result"]["tasks"]) == (len(attempts), len(tasks.splitlines()))
    return job["id"], cost


def _task(attempt: Attempt) -> dict[str, Any]:
    rubric = [{"text": text, "check": {"type": "human"}} for text in attempt.rubric]
    return {"id": attempt.task, "prompt": attempt.messages[0]["content"], "rubric": rubric}


def _lines(rows: Iterable[dict[str, Any]]) -> bytes:
    return "\n".join(map(json.dumps, rows)).encode()


def _upload(lead: httpx2.Client, path: str, content: bytes) -> Any:
    job = lead.post(path, files={"file": ("lines.jsonl", content)}).raise_for_status().json()
    while job["status"] != "done":
        assert job["status"] in ("queued", "running"), job
        time.sleep(0.1)
        job = lead.get(job["url"]).raise_for_status().json()
    return job


def _wait_for_jobs(site: Site) -> float:
    began = time.monotonic()
    while any(queue["jobs_waiting"] + queue["jobs_running"] for queue in site.get("status/")["queues"]):
        time.sleep(0.5)
    return time.monotonic() - began


def _review(api: httpx2.Client, queue: int) -> int | None:
    reply = api.post(f"queues/{queue}/next/").raise_for_status()
    if reply.status_code == httpx2.codes.NO_CONTENT:
        return None
    held = reply.json()
    verdicts: dict[str, Any] = {criterion["id"]: {"met": True} for criterion in held["rubric"]}
    verdicts[held["rubric"][0]["id"]]["note"] = NOTE
    api.post(f"assignments/{held['id']}/submit/", json={"verdicts": verdicts}).raise_for_status()
    return int(held["trajectory"]["id"])


def _pages(lead: httpx2.Client, path: str, size: int) -> list[str]:
    """A page's address is known only from the page before it."""
    paths = [path]
    while following := lead.get(paths[-1]).raise_for_status().json()["next"]:
        paths.append(following)
    return [paths[number] for number in measuring.spread(size)]


def _check(export: bytes, size: int, reviewed: list[int]) -> None:
    lines = [json.loads(line) for line in export.splitlines()]
    assert len(lines) == size
    assert sorted(line["id"] for line in lines for _ in line["reviews"]) == sorted(reviewed)
    assert all(verdict["source"] == "human" for line in lines for verdict in line["final"]["criteria"])
