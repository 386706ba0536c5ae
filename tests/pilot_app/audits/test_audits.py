"""Audits on save and on request, through the API."""

import threading

import pytest
from django.db import connection
from django.db.models.functions import Now

from pilot_app.audits import actions, queries
from pilot_app.audits.models import Audit
from tasks_app.models import Task
from taskvet.jobs import running
from taskvet.jobs.models import Job
from tests.engine.audit.tasks import HONEST, YES_MAN, advice, answer, task, text
from tests.pilot_app.piloting import browser, queries_of, read, results
from tests.support.people import E
from tests.support.scripted_model import Reply
from tests.support.waiting import eventually

SOUND, LOOSE = task(answer()), task(text(contains="42"))
CALLS_PER_TASK = 12


@pytest.fixture
def judged(transactional_db, admin, environment, endpoint, model):
    """Rows are committed, because the judge's threads queue for the endpoint on connections of their own."""
    model.script = lambda request: HONEST(request.messages)
    admin.api.call("PATCH", E, {"judge": "scripted"}, expect=200)


def write(user, **documents):
    for key, document in documents.items():
        user.api.post(f"{E}tasks/", document | {"id": key}, expect=201)


def run_saves():
    for job in Job.objects.filter(kind="audit.rules", status="queued"):
        running.run(job.pk)


def audited(user, **body):
    job = user.api.post(f"{E}audits/", body, expect=202)
    running.run(job["id"])
    return user.api.get(job["url"])


def marks():
    return dict(Task.objects.values_list("key", "audit"))


def version(key):
    return Task.objects.get(key=key).current


def test_a_save_is_audited_by_rules_and_never_calls_the_judge(author, judged, model):
    write(author, sound=SOUND, loose=LOOSE, bare=task(answer(), reference=None), advice=advice())
    assert queries.is_being_audited(version("sound").pk)
    author.api.get(f"{E}tasks/loose/audit/", expect=404)
    run_saves()
    assert marks() == {"sound": "ok", "loose": "fault", "bare": "warning", "advice": "incomplete"}
    assert not model.requests
    assert not queries.is_being_audited(version("sound").pk)
    assert author.api.get(f"{E}tasks/loose/audit/")["findings"][0]["reply"] == "Answer: 142"


def test_a_pattern_for_unstorable_characters_does_not_stop_the_audit(author):
    write(author, odd=task(text(regex=r"a\x00b"), reference=None))
    assert audited(author)["status"] == "done"


def test_a_full_audit_lists_each_tasks_findings(author, judged, model):
    write(author, sound=SOUND, loose=LOOSE, advice=advice())
    job = audited(author)
    assert (job["status"], job["progress"]) == ("done", {"done": 3, "total": 3})
    assert job["result"] == {
        "tasks": 3,
        "ok": 2,
        "faulty": 1,
        "incomplete": 0,
        "judge_calls": len(model.requests),
    }
    rows = results(author, job)
    assert {key: row["ok"] for key, row in rows.items()} == {"sound": True, "loose": False, "advice": True}
    assert rows["loose"]["findings"][0].keys() >= {"probe", "level", "message", "reply"}
    assert set(results(author, audited(author, tasks=["sound"]))) == {"sound"}


def test_neither_a_late_audit_on_save_nor_a_broken_judge_replaces_a_full_audit(author, judged, model):
    write(author, advice=advice())
    audited(author)
    run_saves()
    late = actions.examined(Audit(version=version("advice")), queries.neighbours(0), full=False)
    actions.record([late])
    model.script = lambda request: Reply("No such key", status=401)
    assert not results(author, audited(author))["advice"]["ok"]
    assert (marks(), author.api.get(f"{E}tasks/advice/audit/")["ok"]) == ({"advice": "ok"}, True)
    model.script = lambda request: YES_MAN(request.messages)
    audited(author)
    assert marks() == {"advice": "fault"}


def test_with_no_judge_a_task_is_not_ok_until_one_is_named(transactional_db, author, endpoint, model):
    model.script = lambda request: HONEST(request.messages)
    write(author, advice=advice())
    row = results(author, audited(author))["advice"]
    assert (row["ok"], {finding["level"] for finding in row["findings"]}) == (False, {"not_checked"})
    assert results(author, audited(author, judge="scripted"))["advice"]["ok"]


def test_a_judge_that_refuses_its_key_is_not_asked_again_for_each_task(admin, author, judged, model):
    admin.api.call("PATCH", "endpoints/scripted/", {"concurrency": 1}, expect=200)
    model.script = lambda request: Reply("No such key", status=401)
    write(author, a=advice(), b=advice(), c=advice())
    assert (audited(author)["result"]["incomplete"], len(model.requests)) == (3, 1)


def test_an_audit_of_an_old_version_does_not_mark_the_new_one(author):
    write(author, a=SOUND)
    job = author.api.post(f"{E}audits/", expect=202)
    author.api.call("PUT", f"{E}tasks/a/", LOOSE, expect=200, If_Match='"1"')
    running.run(job["id"])
    assert (marks(), results(author, job)["a"]["version"]) == ({"a": ""}, 1)


def test_an_audit_runs_in_line_only_where_no_judge_is_needed(author):
    write(author, loose=LOOSE, advice=advice())
    assert actions.audit_now(version("advice")) is None
    assert actions.audit_now(version("loose")) == actions.audit_now(version("loose"))
    assert marks() == {"loose": "fault", "advice": ""}


def test_bad_requests_and_other_peoples_audits_are_refused(author, member, reviewer, outsider, lead):
    author.api.post(f"{E}audits/", expect=400)
    write(author, a=SOUND)
    for body in ({"tasks": ["b"]}, {"tasks": []}, {"judge": "none"}, {"user_model": "none"}, {"task": "a"}):
        author.api.post(f"{E}audits/", body, expect=400)
    colleague = member("colleague", "author")
    colleague.api.post(f"{E}audits/", {"tasks": ["a"]}, expect=400)
    reviewer.api.post(f"{E}audits/", expect=403)
    outsider.api.post(f"{E}audits/", expect=404)
    job = audited(author)
    for stranger in (colleague, reviewer, outsider):
        stranger.api.get(f"{job['url']}tasks/", expect=404)
        stranger.api.get(f"{E}tasks/a/audit/", expect=404)
        stranger.api.post(f"{job['url']}cancel/", expect=404)
        for url in (f"/e/sums/audits/{job['id']}/", "/e/sums/tasks/a/audit/"):
            assert browser(stranger).get(url).status_code == 404
    assert set(results(lead, job)) == {"a"}
    lead.api.post(f"{job['url']}cancel/", expect=409)


def test_only_a_lead_learns_the_answer_that_other_authors_tasks_share(author, lead):
    write(lead, **{f"t{n}": task(answer("9731"), reference="9731") for n in range(8)})
    write(author, mine=SOUND)
    mine, everyones = audited(author), audited(lead)
    assert "9731" not in read(author, f"/e/sums/audits/{mine['id']}/")
    assert results(author, mine)["mine"]["findings"] == []
    assert "8 of 9 tasks" in results(lead, everyones)["t0"]["findings"][0]["message"]
    assert "<bdi>9731</bdi>" in read(lead, f"/e/sums/audits/{everyones['id']}/")


def test_the_page_shows_replies_as_text_with_no_query_per_task(author):
    write(author, a=task(text(contains="<b>42"), reference=None))
    few = f"/e/sums/audits/{audited(author)['id']}/"
    write(author, b=LOOSE, c=LOOSE, d=LOOSE)
    many = f"/e/sums/audits/{audited(author)['id']}/"
    assert "not &lt;b&gt;42" in read(author, few)
    assert len(set(queries_of(author, [few, many]).values())) == 1


@pytest.fixture
def stalled(admin, author, judged, model):
    """Three judged tasks, and a judge that stalls on the second until the event is set."""
    admin.api.call("PATCH", "endpoints/scripted/", {"concurrency": 1}, expect=200)
    gate = threading.Event()
    model.script = lambda request: (
        (len(model.requests) <= CALLS_PER_TASK or gate.wait(60)) and HONEST(request.messages)
    )
    write(author, a=advice(), b=advice(), c=advice())
    yield gate
    gate.set()


@pytest.mark.slow
def test_an_audit_carries_on_from_where_a_killed_worker_left_it(beat, start_worker, author, model, stalled):
    doomed = start_worker()
    job = author.api.post(f"{E}audits/", expect=202)
    eventually(lambda: len(model.requests) > CALLS_PER_TASK, 90)
    assert author.api.get(job["url"])["progress"] == {"done": 1, "total": 3}
    doomed.kill()
    stalled.set()
    Job.objects.exclude(lease_until=None).update(lease_until=Now())
    start_worker()
    ended = author.api.wait(job)
    assert (ended["status"], ended["result"]["ok"]) == ("done", 3)
    assert len(model.requests) == 3 * CALLS_PER_TASK + 1


def test_a_cancelled_audit_keeps_what_it_found_and_starts_no_other_task(
    transactional_db, author, model, stalled
):
    job = author.api.post(f"{E}audits/", expect=202)
    worker = threading.Thread(target=lambda: (running.run(job["id"]), connection.close()))
    worker.start()
    eventually(lambda: len(model.requests) > CALLS_PER_TASK)
    assert author.api.post(f"{job['url']}cancel/", expect=200)["result"]["tasks"] == 1
    stalled.set()
    worker.join()
    assert (author.api.get(job["url"])["status"], set(results(author, job))) == ("cancelled", {"a"})
    assert len(model.requests) <= 2 * CALLS_PER_TASK
    assert not queries.owed(version("c").pk).exists()


def test_the_audit_on_save_leaves_a_task_to_a_running_audit_until_that_is_cancelled(author):
    check = {"type": "answer", "expected": "42"}
    task = {"id": "sum", "prompt": "What is 17 + 25?", "rubric": [{"text": "Right", "check": check}]}
    author.api.post(f"{E}tasks/", task, expect=201)
    job = author.api.post(f"{E}audits/", expect=202)
    Job.objects.filter(pk=job["id"]).update(status="running", claims=1)
    on_save, finished = Job.objects.filter(kind="audit.rules"), Audit.objects.exclude(finished_at=None)
    running.run(on_save.get().pk)
    assert not finished.exists()
    author.api.post(f"{job['url']}cancel/", expect=200)
    running.run(on_save.get(status="queued").pk)
    assert finished.count() == 1
