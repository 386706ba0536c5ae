"""Who is emailed about approval, and what happens when the mail server fails."""

from email import message_from_string

import pytest
from django.core import mail

from review_app.approval.jobs import send_emails
from taskvet.accounts.models import User
from taskvet.jobs import running
from taskvet.jobs.models import Job
from tests.review_app.approval.steps import act, say, write
from tests.support.people import E
from tests.support.waiting import eventually

EMAILS = Job.objects.filter(kind="approval.email")


@pytest.fixture
def sent(settings):
    """`sent()` runs the email jobs, and gives what each person got since the last call."""
    settings.TASKVET_SENDS_EMAIL = True

    def deliver():
        mail.outbox.clear()
        for job in EMAILS.all():
            running.run(job.pk)
        return {message.to[0].split("@")[0]: message for message in mail.outbox}

    return deliver


def test_nothing_is_queued_where_email_is_not_set_up(submitted):
    assert not EMAILS.exists()


def test_each_step_tells_the_right_people_with_a_link_and_no_content(sent, author, reviewer, lead, member):
    for name, change in {"demo": {"is_demo": True}, "invited": {"joined_at": None}}.items():
        User.objects.filter(pk=member(name, "reviewer").pk).update(**change)
    write(author, "secret-id", title="Secret title")
    steps = [
        (lambda: act(author, "submit", key="secret-id", comment="Secret"), {"reviewer"}),
        (lambda: say(lead, "Secret", key="secret-id"), {"author"}),
        (lambda: act(reviewer, "request-changes", key="secret-id", comment="Secret"), {"author"}),
        (lambda: say(author, "Secret", key="secret-id"), {"reviewer", "lead"}),
    ]
    for step, people in steps:
        step()
        messages = sent()
        assert set(messages) == people
        for message in messages.values():
            assert "http://" in message.body
            assert "secret" not in f"{message.subject}{message.body}".lower()


def test_leads_hear_of_a_submission_when_no_reviewer_can_and_only_once(sent, member, lead):
    both = member("both", "author", "reviewer")
    write(both)
    act(both, "submit")
    assert set(sent()) == {"lead", "admin"}
    send_emails(EMAILS.get())
    assert len(mail.outbox) == 2


def test_a_mail_server_that_fails_undoes_nothing(sent, draft, author, reviewer, monkeypatch):
    def refuse(*arguments):
        raise ConnectionRefusedError

    monkeypatch.setattr("review_app.approval.jobs.send_mail", refuse)
    act(author, "submit")
    sent()
    assert (EMAILS.get().status, author.api.get(f"{E}tasks/sum/")["state"]) == ("failed", "in_review")


def test_a_worker_sends_a_reviewer_one_email_for_many_tasks(
    start_worker, settings, author, reviewer, tmp_path
):
    settings.TASKVET_SENDS_EMAIL = True
    start_worker(env={"EMAIL_URL": f"filemail:///{tmp_path}"})
    for key in "abc":
        write(author, key)
    author.api.post(f"{E}submissions/", expect=200)
    eventually(EMAILS.filter(status="done").exists)
    (message,) = [message_from_string(path.read_text()) for path in tmp_path.iterdir()]
    assert message["To"] == reviewer.email
    assert message["Subject"] == "Author submitted 3 tasks for your approval in Sums"
    assert "/e/sums/approve/" in message.get_payload()
