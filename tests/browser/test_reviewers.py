"""Comparing pairs by keyboard, and the pages about reviewers."""

from playwright.sync_api import expect

from review_app.gold.actions import look_for_decline
from review_app.models import Item
from review_app.preferences.models import Turn
from tests.browser.pages import follow, press
from tests.browser.test_pages import SMALL, faults_of
from tests.pilot_app.piloting import RIGHT, WRONG, finished, write
from tests.review_app.gold.testing import YES, answered
from tests.review_app.grading import draw, review
from tests.support.waiting import eventually


def test_pairs_are_drawn_compared_by_keyboard_and_summed_up(visit, lead, author, reviewer, endpoint):
    write(author, prompt="What is $2 + 2$? Show your working.", reference={"answer": RIGHT})
    good = finished(lead, [f"Count on from two:\n\n1. three\n2. four\n\n{RIGHT}"] * 3)
    bad = finished(lead, [WRONG] * 3)
    leading = visit(lead, viewport=SMALL)
    leading.goto("/e/sums/review/")
    follow(leading, "Draw pairs")
    leading.get_by_label("Pilot").select_option(str(good["id"]))
    leading.get_by_label("Against").select_option(str(bad["id"]))
    faults = faults_of(leading)
    press(leading, "Draw the pairs")
    expect(leading.get_by_text("3 to compare")).to_be_visible()

    page = visit(reviewer, viewport=SMALL)
    press(page, "Compare 3")
    for number in (1, 2):
        expect(page.get_by_role("heading", level=1)).to_have_text(f"Pair {number} of 3 · held for you")
        page.keyboard.press("1" if RIGHT in page.locator("#left").inner_text() else "3")
        page.keyboard.press("Control+Enter")
        expect(page.locator("#refusal")).to_contain_text("Say why")
        page.keyboard.type("It gets 4, not 5.")
        if number == 1:
            eventually(Turn.objects.filter(reason="It gets 4, not 5.").exists)
            page.reload()
            expect(page.locator("#hold")).to_contain_text("held for you")
            faults += faults_of(page)
        page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Pair 3 of 3 · held for you")
    page.keyboard.press("Shift+S")
    expect(page.get_by_role("button", name="Go back to the 1 that you skipped")).to_be_visible()

    leading.reload()
    expect(leading.get_by_text("A won 2, tied 0 and lost 0")).to_be_visible()
    assert not faults + faults_of(leading)


def test_a_lead_makes_gold_follows_an_alert_and_downloads_the_work(
    visit, lead, author, reviewer, member, environment, endpoint, settings
):
    settings.TASKVET_SECOND_LOOK_CHANCE = 0
    write(author, title="Two and two")
    review(reviewer, draw(lead, finished(lead, [RIGHT] * 34)), sum=True)
    first, *rest = Item.objects.order_by("-state", "pk")
    Item.objects.update(state="settled", verdicts=YES)
    answered(reviewer, rest, [True] * 7 + [False] + [True] * 15 + [False] * 8 + [True, False])
    answered(member("second", "reviewer"), [first], [True], gold=False)
    look_for_decline(environment.pk, reviewer.pk)

    page = visit(lead, viewport=SMALL)
    follow(page, "Reviewer")
    expect(
        page.get_by_role("img", name="Gold accuracy, oldest first: 9 of 10; 10 of 10; 3 of 10")
    ).to_be_visible()
    faults = faults_of(page)
    press(page, "Dismiss")
    expect(page.get_by_text("accuracy has fallen")).to_have_count(0)
    page.goto(f"/e/sums/attempts/{first.trajectory_id}/")
    press(page, "Make it gold")
    follow(page, "gold item")
    for tab in ("Gold items", "Accuracy", "Work done"):
        follow(page, tab)
        faults += faults_of(page)
    follow(page, "This month")
    with page.expect_download() as download:
        press(page, "Download CSV")
    assert '"reviewer@example.test",0,0,0,34,' in download.value.path().read_text()
    assert not faults
