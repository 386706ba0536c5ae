"""What reviewers and authors are shown: the queue, a submission, the discussion and home."""

import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from review_app.approval.inbox import SHOWN
from tasks_app.models import Task
from tests.review_app.approval.steps import act, browser, edit, say, write
from tests.support.people import E

PAGE = "/e/sums/approve/sum/"


def home(user):
    """The links under each heading of the home page."""
    sections = re.findall(r"<h2>([^<]+)</h2>(.*?)</section>", browser(user).get("/").text, re.S)
    return {heading: re.findall(r'href="([^"]+)"', body) for heading, body in sections}


def test_a_reviewer_sees_only_what_awaits_them_and_the_versions_they_decided_on(
    draft, author, reviewer, member
):
    bystander, link = member("bystander", "reviewer"), f"/discussions/{Task.objects.get().pk}/"

    def sees(user):
        client = browser(user)
        found = {
            client.get(PAGE).status_code == 200,
            client.get(f"{PAGE}audit/").status_code == 200,
            client.get(link).status_code == 302,
            client.get("/e/sums/tasks/sum/discussion/").status_code == 200,
            *(
                user.api.call("GET", f"{E}tasks/sum/{x}/").status_code == 200
                for x in ("comments", "decisions")
            ),
        }
        (answer,) = found
        return answer

    assert not sees(reviewer)
    say(reviewer, "Too early", expect=404)
    act(author, "submit")
    assert sees(reviewer)
    assert sees(bystander)
    act(reviewer, "request-changes")
    edit(author, prompt="A private draft")
    assert sees(reviewer)
    assert not sees(bystander)
    page = browser(reviewer).get(PAGE).text
    assert "17 crates" in page
    assert "A private draft" not in page
    assert "Your decision<" not in page
    assert PAGE in browser(reviewer).get("/e/sums/approve/?decided=1").text


def test_the_diff_is_against_the_version_last_decided_on(submitted, author, reviewer):
    client = browser(reviewer)
    assert "What changed" not in client.get(PAGE).text
    act(reviewer, "request-changes")
    edit(author, title="Two lorries")
    act(author, "submit", 2)
    edit(author, title="Two vans")
    act(author, "submit", 3)
    page = client.get(PAGE).text
    assert "<del>pallets</del><ins>vans</ins>" in page
    assert "17 crates" not in page
    assert "17 crates" in client.get(f"{PAGE}?whole=1").text


def test_a_reviewer_gets_a_pilots_totals_and_no_link_that_refuses_them(
    worker, submitted, author, reviewer, endpoint
):
    author.api.wait(author.api.post(f"{E}pilots/", {"endpoint": endpoint.slug, "attempts": 2}, expect=202))
    client = browser(reviewer)
    page = client.get(PAGE).text
    assert "0 of 2 attempts passed" in page
    links = set(re.findall(r'<a [^>]*href="(/[^"]*)"', page))
    assert {client.get(link, follow=True).status_code for link in links} == {200}


def test_deciding_leads_on_to_the_next_task_and_back_to_those_skipped(author, reviewer):
    for key in "abc":
        write(author, key)
        act(author, "submit", key=key)
    client, body = browser(reviewer), {"kind": "rejected", "version": 1}
    led_to = [
        client.post(f"/e/sums/approve/{key}/decide/", body, "application/json").json()["next"]
        for key in "bca"
    ]
    assert led_to == ["/e/sums/approve/c/", "/e/sums/approve/a/", "/e/sums/approve/"]


def test_the_discussion_is_one_timeline_in_which_markup_stays_text(submitted, author, reviewer):
    say(reviewer, "Is **this** real? <script>alert(1)</script>")
    act(reviewer, "request-changes", comment="Name the goods")
    say(author, "Will do")
    say(author, " ", expect=400)
    page = browser(author).get("/e/sums/tasks/sum/discussion/").text
    places = [
        page.index(text) for text in ("submitted", "<strong>this</strong>", "Name the goods", "Will do")
    ]
    assert places == sorted(places)
    assert "<script" not in page


def test_requested_changes_stay_in_view_until_the_task_is_submitted_again(submitted, author, reviewer):
    assert home(reviewer)["Tasks to approve"] == ["/e/sums/approve/"]
    act(reviewer, "request-changes", comment="Name the goods")
    edit(author, title="Half done")
    assert home(author)["Changes requested"] == ["/e/sums/tasks/sum/"]
    assert "Name the goods" in browser(author).get("/e/sums/tasks/sum/").text
    assert "Tasks to approve" not in home(reviewer)
    act(author, "submit", 2)
    assert "Changes requested" not in home(author)
    act(reviewer, "reject", 2)
    assert home(author)["Rejected lately"] == ["/e/sums/tasks/sum/"]


def test_a_comment_is_new_to_the_others_in_a_discussion_until_they_read_it(submitted, author, reviewer, lead):
    def told():
        return [user for user in (author, reviewer, lead) if "New comments" in home(user)]

    say(reviewer, "Which goods?")
    assert told() == [author]
    browser(author).post("/e/sums/tasks/sum/discussion/")
    say(author, "Apples")
    assert told() == [reviewer]
    act(reviewer, "approve", comment="Say so next time")
    assert author in told()


def test_a_team_of_one_is_told_why_nobody_can_approve(environment, admin):
    write(admin)
    act(admin, "submit")
    client = browser(admin)
    assert "No member can approve" in client.get("/e/sums/tasks/sum/standing/").text
    assert PAGE in client.post("/e/sums/approval-policy/", {"self_approval": "on"}, follow=True).text
    act(admin, "approve")
    assert "self-approved" in client.get("/e/sums/tasks/sum/standing/").text


def test_lists_page_by_key_and_cost_no_query_per_row(member, reviewer):
    author = member("both", "author", "reviewer")
    clients, costs = [browser(reviewer), browser(author)], []
    for keys in ("ab", "cdefgh"):
        for key in keys:
            write(author, key)
            act(author, "submit", key=key)
            say(reviewer, "Hm", key=key)
        for key in keys[::2]:
            act(reviewer, "request-changes", key=key)
        with CaptureQueriesContext(connection) as queries:
            for client in clients:
                for path in ("/", "/e/sums/approve/", "/e/sums/approve/?decided=1"):
                    assert client.get(path).status_code == 200
        costs.append(len(queries))
    assert costs[0] == costs[1]
    first = reviewer.api.get(f"{E}submissions/?limit=3")
    assert [row["task"] for row in first["results"] + reviewer.api.get(first["next"])["results"]] == list(
        "bdfh"
    )


def test_home_shows_the_first_of_a_long_list_and_counts_the_rest(author, reviewer):
    keys = [f"sum-{number}" for number in range(SHOWN + 2)]
    for key in keys:
        write(author, key)
        act(author, "submit", key=key)
        say(reviewer, "Which pallet is meant?", key=key)
        act(reviewer, "request-changes", key=key)
    found, page = home(author), browser(author).get("/").text
    assert found["Changes requested"] == [f"/e/sums/tasks/{key}/" for key in keys[:SHOWN]]
    assert len(found["New comments"]) == SHOWN
    assert "and 2 more<" in page
    assert "and 2 more after these<" in page
