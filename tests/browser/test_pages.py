"""Every page with real data on it, and the grading page's details."""

import pytest
from playwright.sync_api import expect

from review_app.models import Assignment
from tests.browser.pages import accessibility_faults, criterion, press
from tests.browser.test_editor import EVERYTHING
from tests.review_app.approval.steps import write
from tests.support.people import E
from tests.support.waiting import eventually

SMALL = {"width": 1024, "height": 768}
SPILLS = """[document.documentElement, ...document.querySelectorAll(".card:has(> table)")]
  .some((box) => box.scrollWidth > box.clientWidth)"""


def faults_of(page):
    faults = [(page.url, "spills sideways")] if page.evaluate(SPILLS) else []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        faults += accessibility_faults(page)
    return faults


@pytest.fixture
def piloted(admin, environment, endpoint, model, worker):
    def reply(request):
        judging = "Criterion:" in request.messages[-1]["content"]
        return (
            '{"reason": "Plain words.", "met": true}' if judging else "```py\nprint(9 / 2)\n```\nAnswer: 4.5"
        )

    model.script = reply
    admin.api.call("PATCH", E, {"judge": "scripted", "review_rate": 1}, expect=200)
    admin.api.post(f"{E}tasks/", EVERYTHING, expect=201)
    job = admin.api.wait(admin.api.post(f"{E}pilots/", {"endpoint": "scripted", "attempts": 2}, expect=202))
    eventually(lambda: admin.api.get(f"{E}queues/")["results"])
    return job


def test_every_page_meets_wcag_aa_in_light_and_dark_and_fits_1024_pixels(visit, admin, piloted):
    attempt = admin.api.lines(f"{E}trajectories.jsonl")[0]["id"]
    inside = ["", "tasks/", "new-task/", "tasks/all/", "tasks/all/history/", "pilots/", "pilots/new/"]
    inside += [f"pilots/{piloted['id']}/", f"attempts/{attempt}/", "review/", "review/new/", "export/"]
    inside += [
        "settings/",
        "settings/review/",
        "members/",
        "budget/",
        "activity/",
        "releases/",
        "releases/new/",
    ]
    inside += ["scorecard/unapproved/", "releases/returns/", "releases/rechecks/"]
    outside = [
        "",
        "models/",
        "models/new/",
        "people/",
        "status/",
        "account/",
        "account/password/set/",
        "sign-in/reset/",
        "new-environment/",
    ]
    page, faults = visit(admin, viewport=SMALL), []

    for path in [*(f"/{path}" for path in outside), *(f"/e/sums/{path}" for path in inside)]:
        assert page.goto(path).status == 200, path
        faults += faults_of(page)
    page.goto("/")
    press(page, "Grade 2")
    faults += faults_of(page)
    press(page, "Sign out")
    faults += faults_of(page)
    assert not faults


def test_the_team_and_bulk_forms_meet_wcag_aa_and_fit_1024_pixels(visit, lead, author):
    write(author)
    page, faults = visit(lead, viewport=SMALL), []
    inside = ["team/people/", "team/guidelines/", "team/briefs/new/"]
    for path in ["/account/profile/", *(f"/e/sums/{path}" for path in inside)]:
        assert page.goto(path).status == 200, path
        faults += faults_of(page)
    page.get_by_label("What to write").fill("Late fees")
    page.get_by_label("Assign to").select_option(label="Author")
    press(page, "Give the brief")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Late fees")
    faults += faults_of(page)
    for action in ("Tag", "Assign"):
        page.goto("/e/sums/tasks/")
        page.get_by_label("Tick all on this page").check()
        press(page, f"{action}…")
        expect(page.get_by_role("heading", level=1)).to_have_text(f"Tasks / {action}")
        faults += faults_of(page)
    assert not faults


def test_a_contains_check_is_tried_and_mended_at_the_foot_of_a_long_rubric(visit, author, worker):
    checks = [{"type": "text", "contains": str(n)} for n in range(30, 43)]
    write(author, rubric=[{"text": f"Says {check['contains']}", "check": check} for check in checks])
    page = visit(author, viewport=SMALL)
    page.goto("/e/sums/tasks/sum/")
    last = criterion(page, len(checks) - 1)
    last.get_by_label("Checked by").select_option(label="Answer")
    expect(last.get_by_label("Expected answer")).to_have_value("42")
    last.scroll_into_view_if_needed()
    press(page, "Grade the reference")
    expect(page.locator("#try-result")).to_contain_text("Says 42")
    expect(last).to_be_in_viewport()


def test_a_half_done_review_survives_a_reload_and_cannot_be_submitted(visit, reviewer, piloted):
    page = visit(reviewer)
    press(page, "Grade 2")
    expect(page.locator("#hold")).to_contain_text("held for you")
    for key in "ynj2":
        page.keyboard.press(key)
    eventually(lambda: Assignment.objects.get().draft["verdicts"]["tone"]["level"] == "Mild")
    page.reload()
    expect(page.locator("#score")).to_have_text("3 of 4 answered")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("group", name="Is clear")).to_contain_text("Not answered yet")
    page.keyboard.press("n")
    expect(page.locator("#score")).to_have_text("Score 71%")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Item 2 of 2 · held for you")
    page.keyboard.press("Shift+S")
    expect(page.get_by_role("button", name="Go back to the 1 that you skipped")).to_be_visible()
