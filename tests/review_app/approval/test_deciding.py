"""Who may decide on which version, and what a decision needs."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, connection, transaction

from review_app.approval.models import Decision, Submission
from tasks_app.actions.tasks import save_task
from tasks_app.models import Task
from tests.review_app.approval.steps import (
    FAULTY,
    JUDGED,
    SOUND,
    act,
    allow_self_approval,
    decisions,
    edit,
    queue,
    write,
)
from tests.support.people import E
from tests.support.waiting import eventually
from tests.tasks_app.specs.leading import move_tasks


@pytest.mark.parametrize(
    ("verb", "state"),
    [("approve", "approved"), ("request-changes", "changes_requested"), ("reject", "rejected")],
)
def test_a_decision_is_recorded_once_against_its_version(submitted, author, reviewer, lead, verb, state):
    assert (submitted["state"], queue(reviewer)) == ("in_review", ["sum"])
    assert act(reviewer, verb, comment="Read it", realism=4) == {**submitted, "state": state}
    assert "Reviewer has already" in act(lead, "reject", expect=409)["detail"]
    (made,) = decisions(author)
    assert (made["version"], made["kind"], made["realism"], made["comment"]) == (1, state, 4, "Read it")
    assert (made["self_approved"], made["waiver"], queue(reviewer)) == (False, None, [])


def test_an_edit_leaves_the_queue_and_needs_a_new_approval(submitted, author, reviewer):
    edit(author, title="Second")
    assert queue(reviewer) == []
    assert "at version 2" in act(reviewer, "approve", 1, expect=409)["detail"]
    assert "yet to submit" in act(reviewer, "approve", 2, expect=409)["detail"]
    act(author, "submit", 1, expect=409)
    act(author, "submit", 2)
    act(reviewer, "approve", 2)
    assert edit(author, title="Third")["state"] == "draft"


@pytest.mark.parametrize("verb", ["approve", "request-changes", "reject"])
def test_a_draft_that_a_reviewer_cannot_see_answers_like_a_missing_task(draft, reviewer, lead, verb):
    missing = act(reviewer, verb, key="missing", expect=404)["detail"]
    for version in (1, 2):
        assert act(reviewer, verb, version, expect=404)["detail"] == missing
    assert "yet to submit" in act(lead, verb, expect=409)["detail"]


def test_roles_limit_who_submits_and_decides(submitted, author, reviewer, member, outsider):
    act(author, "approve", expect=403)
    act(member("consumer", "consumer"), "reject", expect=403)
    act(outsider, "approve", expect=404)
    act(reviewer, "approve", key="missing", expect=404)
    act(reviewer, "submit", expect=404)
    act(member("other", "author"), "submit", expect=404)
    allow_self_approval(reviewer, expect=403)
    assert not Decision.objects.exists()


def test_whoever_changed_a_task_since_its_last_approval_is_an_author(draft, author, lead, reviewer):
    edit(lead, title="The lead's wording")
    edit(author, title="The author's wording")
    act(author, "submit", 3)
    assert queue(lead) == []
    assert "one of this task's authors" in act(lead, "approve", 3, expect=403)["detail"]
    act(reviewer, "request-changes", 3)
    edit(author, title="Mended")
    act(author, "submit", 4)
    act(lead, "approve", 4, expect=403)
    act(reviewer, "approve", 4)
    edit(author, title="After approval")
    act(author, "submit", 5)
    assert act(lead, "approve", 5)["state"] == "approved"


def test_moving_and_submitting_a_task_makes_no_author_but_owning_it_does(member, lead):
    owner = member("owner", "author", "reviewer")
    write(owner)
    act(owner, "submit")
    act(lead, "approve")
    lead.api.call("PATCH", E, {"spec": {"system": "Be brief."}}, expect=200)
    move_tasks(lead)
    act(lead, "submit", 2)
    act(owner, "approve", 2, expect=403)
    act(lead, "approve", 2)
    assert not decisions(lead)[-1]["self_approved"]


def test_even_an_admin_self_approves_only_where_allowed_and_on_the_record(environment, admin):
    write(admin)
    act(admin, "submit")
    act(admin, "approve", waiver="I am the admin", expect=403)
    allow_self_approval(admin)
    assert (admin.api.get(f"{E}approval-policy/"), queue(admin)) == ({"self_approval": True}, ["sum"])
    act(admin, "approve")
    assert decisions(admin)[0]["self_approved"]
    assert admin.api.get(f"{E}activity/")["results"][0]["summary"] == "Self-approved version 1 of sum"


def test_a_faulty_grader_needs_a_leads_waiver_with_a_reason(author, reviewer, lead):
    write(author, **FAULTY)
    act(author, "submit")
    assert "found a fault" in act(reviewer, "approve", expect=409)["detail"]
    assert Task.objects.get().audit == "fault"
    act(reviewer, "approve", waiver="Fine by me", expect=403)
    act(lead, "approve", waiver="  ", expect=409)
    act(lead, "reject", waiver="Why not", expect=400)
    act(lead, "approve", waiver="The reference is being rewritten")
    assert decisions(lead)[0]["waiver"] == "The reference is being rewritten"


def test_a_waiver_that_was_not_needed_is_not_recorded(submitted, lead):
    act(lead, "approve", waiver="Just in case")
    assert decisions(lead)[0]["waiver"] is None


def test_approval_waits_for_an_audit_that_needs_the_judge(author, reviewer, lead, endpoint):
    lead.api.call("PATCH", E, {"judge": endpoint.slug}, expect=200)
    write(author, **JUDGED)
    act(author, "submit")
    assert "still running" in act(reviewer, "approve", expect=409)["detail"]
    assert act(reviewer, "request-changes")["state"] == "changes_requested"


@pytest.mark.parametrize(
    "body",
    [{"realism": 0}, {"realism": 6}, {"realism": "3"}, {"version": None}, {"comment": "a\0"}, {"coment": ""}],
)
def test_bad_input_names_its_field(submitted, reviewer, body):
    assert act(reviewer, "approve", **body, expect=400)["errors"][0]["field"] == next(iter(body))


def test_the_database_keeps_decisions_single_and_unchanged(submitted, reviewer):
    submission = Submission.objects.get()
    same = {"version": submission.version}
    with pytest.raises(IntegrityError, match="one_open_submission"), transaction.atomic():
        Submission.objects.create(task=submission.task, submitter=reviewer, authors=[], **same)
    act(reviewer, "reject")
    with pytest.raises(IntegrityError, match="submission_id"), transaction.atomic():
        Decision.objects.create(submission=submission, reviewer=reviewer, kind="approved", **same)
    with pytest.raises(IntegrityError, match="immutable"), transaction.atomic():
        Decision.objects.update(kind="approved")


def attempt(user, verb):
    try:
        return user.api.call("POST", f"{E}tasks/sum/{verb}/", {"version": 1}).status_code
    finally:
        connection.close()


def blocked():
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
        return cursor.fetchone()[0]


def test_of_two_reviewers_deciding_at_once_one_is_told_of_the_other(
    transactional_db, submitted, reviewer, lead
):
    with ThreadPoolExecutor() as pool, transaction.atomic():
        Task.objects.select_for_update(no_key=True).get()
        racing = [pool.submit(attempt, reviewer, "approve"), pool.submit(attempt, lead, "reject")]
        eventually(lambda: blocked() == 2)
    assert sorted(future.result() for future in racing) == [200, 409]
    assert Task.objects.get().state == Decision.objects.get().kind


def test_an_approval_that_waited_for_an_edit_is_refused(transactional_db, submitted, author, reviewer):
    with ThreadPoolExecutor() as pool, transaction.atomic():
        save_task(Task.objects.get(), {**SOUND, "title": "Changed"}, based_on=1, actor=author)
        approving = pool.submit(attempt, reviewer, "approve")
        eventually(blocked)
    assert approving.result() == 409
    assert (Task.objects.get().state, Decision.objects.count()) == ("draft", 0)
