"""From the overview to a release, its download, and a task that comes back."""

import json

from playwright.sync_api import expect

from export_app.rechecks import steps
from taskvet.jobs import running
from taskvet.jobs.models import Job
from tests.browser.pages import accessibility_faults, follow, press
from tests.export_app.releases.releasing import ready
from tests.pilot_app.piloting import RIGHT, claimed, hand_in, tune
from tests.support.people import E
from tests.support.waiting import eventually


def run(kind):
    running.run(eventually(Job.objects.filter(kind=kind, status="queued").last).pk)


def downloaded(page, split):
    with page.expect_download() as download:
        follow(page, f"Download {split} as jsonl")
    return [json.loads(line)["id"] for line in download.value.path().read_text().splitlines()]


def test_a_lead_rates_and_releases_and_a_consumer_downloads_and_sends_back(
    visit, admin, lead, author, member, endpoint
):
    tune(admin, input_price=1, output_price=1)
    ready(author, lead, "one", "two")
    leading, taking = visit(lead), visit(member("consumer", "consumer"))
    leading.goto("/e/sums/")
    realism = leading.locator(".factor").nth(1)
    expect(realism).to_contain_text("Not assessed")
    leading.get_by_label("Realism", exact=True).select_option("3")
    press(leading, "Save your rating")
    expect(realism).to_contain_text("3 of 5")

    follow(leading, "Make a release")
    leading.get_by_label("Hold out, in %").fill("50")
    press(leading, "Make the release")
    run("release")
    expect(leading.get_by_role("heading", level=1)).to_have_text("Releases / Release 1")

    taking.goto("/e/sums/")
    follow(taking, "Open release 1")
    expect(taking.get_by_text("This split is granted separately")).to_be_visible()
    (trained,) = downloaded(taking, "train")
    follow(leading, "Releases")
    press(leading, "Grant held-out for Consumer")
    expect(leading.get_by_text("Train and held-out")).to_be_visible()
    taking.reload()
    assert {trained, *downloaded(taking, "held-out")} == {"one", "two"}
    assert not accessibility_faults(taking)

    follow(taking, "Send a task back")
    taking.get_by_label("The task's id").fill("three")
    taking.get_by_label("What is wrong with it?").fill("It has <b>two</b> answers.")
    press(taking, "Send it back")
    expect(taking.get_by_role("alert")).to_contain_text("gave you no task “three”")
    taking.get_by_label("The task's id").fill(trained)
    press(taking, "Send it back")
    expect(taking.get_by_text("The task has been sent back.")).to_be_visible()
    leading.goto("/")
    follow(leading, "1 task sent back")
    expect(leading.get_by_text("It has <b>two</b> answers.")).to_be_visible()

    follow(leading, "Rechecks")
    leading.get_by_label("Budget for each, in dollars").fill("2")
    press(leading, "Turn rechecks on")
    press(leading, "Recheck now")
    expect(leading.get_by_text("The report comes when")).to_be_visible()
    run("audit")
    for _ in ("train", "held_out"):
        steps.sweep()
        pilot = {"id": lead.api.get(f"{E}rechecks/")["results"][0]["pilots"][-1]}
        while attempts := claimed(pilot):
            for attempt in attempts:
                hand_in(attempt, RIGHT)
    steps.sweep()
    expect(leading.get_by_role("heading", level=1)).to_contain_text("2 too easy")
    assert not accessibility_faults(leading)
    leading.goto("/e/sums/releases/1/")
    expect(leading.get_by_role("listitem").filter(has_text="100% passed")).to_have_count(2)
