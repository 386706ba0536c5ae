"""The flags "task unclear" and "rubric wrong" reach the task's author."""

from django.core import mail

from review_app.reports.queries import SHOWN
from tests.pilot_app.piloting import RIGHT, browser, exported, finished, queries_of, read, write
from tests.review_app.grading import draw, review, submit, take
from tests.review_app.reports.reporting import amend, reports, run_jobs
from tests.support.people import E

NOTE = "Which <b>sum</b> is meant?"
ESCAPED = "Which &lt;b&gt;sum&lt;/b&gt; is meant?"
EDITOR = "/e/sums/tasks/a/"


def flag(user, queue, name="unclear_task"):
    body = {"verdicts": {"sum": {"met": True, "note": NOTE, "step": 2}}, "flags": [name]}
    given = user.api.post(f"assignments/{take(user, queue)['id']}/submit/", body, expect=200)
    run_jobs()
    return given


def test_a_flag_stays_with_the_author_until_it_is_dealt_with(author, lead, reviewer, job, second, told):
    flag(reviewer, draw(lead, job, overlap=2))
    [report], attempt = reports(author), exported(lead)[0]["id"]
    assert (report["flags"], report["trajectory"], report["reviewer"]) == (
        ["unclear_task"],
        attempt,
        reviewer.email,
    )
    assert report["notes"] == [{"criterion": "sum", "text": "Gives the sum", "note": NOTE, "step": 2}]
    assert ESCAPED in read(author, "/")
    assert all(part in read(author, EDITOR) for part in (ESCAPED, f"/attempts/{attempt}/#step-2"))
    [message] = mail.outbox
    assert (told(), "meant" in message.body) == (["author"], False)
    assert browser(author).get(message.body.split()[-1]).url == f"{EDITOR}#reports"
    assert author.api.post(f"reports/{report['id']}/dealt-with/", expect=200)["dealt_with_by"] == author.email
    assert "Reported by reviewers" not in read(author, "/")
    assert [len(reports(author, f"?task=a&state={state}")) for state in ("open", "dealt_with")] == [0, 1]
    author.api.post(f"reports/{report['id']}/reopen/", expect=200)
    assert ESCAPED in read(author, "/")
    author.api.get(f"{E}reports/?state=closed", 400)


def test_nobody_else_reads_or_closes_a_report(author, lead, reviewer, member, outsider, queue):
    flag(reviewer, queue)
    [report], other = reports(lead), member("other", "author")
    assert reports(other) == []
    assert "Reported by reviewers" not in read(lead, "/")
    reviewer.api.get(f"{E}reports/", 403)
    for user in (reviewer, other, outsider):
        user.api.post(f"reports/{report['id']}/dealt-with/", expect=404)
    author.memberships.all().delete()
    assert ESCAPED in read(lead, "/")


def test_an_amendment_changes_withdraws_or_renews_a_report(author, reviewer, queue, told):
    given = flag(reviewer, queue)
    author.api.post(f"reports/{reports(author)[0]['id']}/dealt-with/", expect=200)
    told()
    amend(reviewer, given, sum=True, note="Reworded", flags=["unclear_task"])
    assert (reports(author, "?state=dealt_with")[0]["notes"][0]["note"], told()) == ("Reworded", [])
    amend(reviewer, given, sum=True, flags=["wrong_rubric"])
    assert (reports(author, "?state=open")[0]["flags"], told()) == (["wrong_rubric"], ["author"])
    amend(reviewer, given, sum=True)
    assert reports(author) == []


def test_an_author_who_may_still_grade_the_item_hears_once_it_has_settled(lead, reviewer, member, told):
    write(lead)
    helper = member("helper", "author", "reviewer")
    lead.memberships.get().environment.tasks.update(assignee=helper)
    queue = draw(lead, finished(lead, [RIGHT]), overlap=2)
    flag(reviewer, queue, "wrong_rubric")
    assert (reports(helper), told()) == ([], ["lead"])
    held = take(helper, queue)
    assert ESCAPED not in read(helper, "/") + read(helper, EDITOR)
    submit(helper, held, sum=True)
    run_jobs()
    assert (len(reports(helper)), told()) == (1, ["helper"])


def test_many_flags_on_a_task_bring_one_email_and_no_more_queries(author, lead, reviewer, told):
    write(author)
    queue = draw(lead, finished(lead, [RIGHT] * 4))
    flag(reviewer, queue)
    urls = ["/", EDITOR, f"/api/v1/{E}reports/"]
    queries_of(author, urls)
    before = queries_of(author, urls)
    review(reviewer, queue, sum=True)
    for _ in range(2):
        flag(reviewer, queue)
    assert (queries_of(author, urls), len(reports(author)), told()) == (before, 3, ["author"])


def test_home_lists_each_reported_task_once_and_counts_the_rest(author, lead, reviewer, endpoint):
    for number in range(SHOWN + 3):
        write(author, f"task-{number}")
    queue = draw(lead, finished(lead, [RIGHT] * 2))
    for _ in range(2 * (SHOWN + 3)):
        flag(reviewer, queue)
    page = read(author, "/")
    assert page.count('#reports"') == page.count("and 1 more<") == SHOWN
    assert "and 3 more<" in page
