"""The whole path, as its people walk it: join, write, pilot, review, export."""

import itertools
import json
import re

from playwright.sync_api import expect

from tests.browser.pages import criterion, follow, press
from tests.support.data import read_jsonl
from tests.support.people import Api
from tests.support.waiting import eventually

KEY = "sk-only-the-provider-may-see-this"


def script():
    replies = itertools.cycle(["Six sevens make 42.\n\nAnswer: 42", "Answer: 41"])

    def reply(request):
        if "Criterion:" in request.messages[-1]["content"]:
            shown = "Six sevens" in request.messages[-1]["content"]
            return json.dumps({"reason": "It multiplies." if shown else "No working is shown.", "met": shown})
        return next(replies) if "eggs" in request.messages[-1]["content"] else "ready"

    return reply


def join(visit, lead_page, name, role):
    lead_page.get_by_label("Email").fill(f"{name}@example.test")
    lead_page.get_by_label("Author:").set_checked(role == "Author")
    lead_page.get_by_label("Reviewer:").set_checked(role == "Reviewer")
    press(lead_page, "Add")
    expect(lead_page.get_by_role("status")).to_contain_text(f"{name}@example.test")
    page = visit()
    page.goto(lead_page.get_by_label("Link").input_value())
    page.get_by_label("Your name").fill(f"The {name}")
    page.get_by_label("Choose a password").fill("a long test password")
    press(page, "Join")
    expect(page.get_by_role("heading", name="Your work")).to_be_visible()
    return page


def add_model(page, model):
    follow(page, "Models")
    follow(page, "Add a model")
    page.get_by_label("Name", exact=True).fill("scripted")
    page.get_by_label("Address").fill(model.url)
    page.get_by_label("Model", exact=True).fill("scripted-1")
    page.get_by_label("API key").fill(KEY)
    press(page, "Save")
    press(page, "Test connection")
    expect(page.get_by_text("Connected")).to_be_visible()
    assert model.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY not in page.content()


def write_task(page):
    follow(page, "Write a task")
    page.get_by_label("Title").fill("Eggs in boxes")
    page.get_by_label("Prompt", exact=True).fill("How many eggs are in 7 boxes of 6?")
    for index, (text, points, check) in enumerate(
        [
            ("Gives the right total", "5", "Answer"),
            ("Shows the working", "3", "Judge"),
            ("Is rude", "-8", "Person"),
        ]
    ):
        if index:
            press(page, "+ Add criterion")
        criterion(page, index).get_by_label("Criterion", exact=True).fill(text)
        criterion(page, index).get_by_label("Points").fill(points)
        criterion(page, index).get_by_label("Checked by").select_option(label=check)
    press(page, "Save")
    expect(criterion(page, 0).get_by_role("alert")).to_contain_text("Expected answer: This cannot be empty")
    criterion(page, 0).get_by_label("Expected answer").fill("42")
    press(page, "Save")
    expect(page.locator("#save-state")).to_contain_text("v1")
    page.get_by_label("Reference solution").fill("Six sevens make 42.\n\nAnswer: 42")
    page.keyboard.press("Control+s")
    expect(page.locator("#save-state")).to_contain_text("v2")


def test_a_task_goes_from_an_idea_to_an_export(visit, admin, model, worker):
    model.script = script()
    lead = visit(admin)
    add_model(lead, model)

    # 1. An environment, and people who join it by invitation.
    follow(lead, "+ New environment")
    lead.get_by_label("Name", exact=True).fill("Sums")
    lead.get_by_label("Judge").select_option("scripted")
    press(lead, "Make the environment")
    follow(lead, "Invite reviewers")
    author, reviewer = join(visit, lead, "author", "Author"), join(visit, lead, "reviewer", "Reviewer")

    # 2. A task, in two versions, and a try.
    write_task(author)
    author.get_by_label("A reply to grade").fill("Answer: 40")
    press(author, "Grade this reply")
    expect(author.locator("#try-result")).to_contain_text("The final answer is 40, not 42")
    expect(author.locator("#try-result")).to_contain_text("No working is shown")

    # 3. A pilot, whose verdict has to wait for a person.
    follow(author, "Pilot")
    author.get_by_label("Fixed:").check()
    author.get_by_label("Attempts per task").fill("4")
    press(author, "Start the pilot")
    expect(author.get_by_role("heading", level=1)).to_contain_text("Done")
    expect(author.get_by_role("link", name=re.compile("Attempt .: pending"))).to_have_count(4)

    # 4. A blind review, by keyboard. The reviewer overturns the judge on the wrong replies.
    eventually(lambda: reviewer.reload() and reviewer.get_by_role("button", name="Grade 4").count())
    press(reviewer, "Grade 4")
    for number in range(1, 5):
        expect(reviewer.get_by_role("heading", level=1)).to_have_text(f"Item {number} of 4 · held for you")
        assert not re.search("It multiplies|No working is shown|final answer is", reviewer.content())
        right = "42" in reviewer.locator('[data-view="rendered"] .step.assistant').inner_text()
        for key in ["y" if right else "n", "y", "t", *"Civil", "Escape", "c", "n", "Control+Enter"]:
            reviewer.keyboard.press(key)
    expect(reviewer.get_by_text("This queue is finished")).to_be_visible()
    author.reload()
    expect(author.get_by_role("row", name="Eggs in boxes")).to_contain_text(
        re.compile(r"15–85%.*2 of 4.*In band", re.S)
    )
    author.get_by_role("link", name=re.compile("Attempt .: failed")).first.click()
    expect(author.get_by_text("Overturns the judge")).to_be_visible()

    # 5. The exports.
    follow(lead, "Releases")
    follow(lead, "Working data")
    exported = {}
    for name in ("tasks.jsonl", "trajectories.jsonl"):
        with lead.expect_download() as download:
            follow(lead, f"Download {name}")
        exported[name] = read_jsonl(download.value.path())
    (task,), lines = exported.values()
    assert [item.get("points") for item in task["rubric"]] == [5, 3, -8]
    assert sorted(line["final"]["reward"] for line in lines) == [0.375, 0.375, 1, 1]
    assert {
        (line["version"], line["automatic"]["outcome"], line["samples"][0]["probability"]) for line in lines
    } == {(2, "pending", 1)}
    (review,) = lines[0]["reviews"]
    cited = review["verdicts"][task["rubric"][2]["id"]]
    assert (review["blind"], cited["note"], cited["step"]) == (True, "Civil", 2)

    # A token reads the same export until it is revoked, and the log has seen it all.
    follow(lead, "Make an API token")
    lead.get_by_label("What is the token for?").fill("Trainer")
    press(lead, "Make a token")
    api = Api(lead.get_by_label("Token", exact=True).input_value())
    assert api.lines("environments/sums/trajectories.jsonl") == lines
    lead.get_by_role("row", name="Trainer").get_by_role("button", name="Revoke").click()
    expect(lead.get_by_text("The token is revoked")).to_be_visible()
    api.get("me/", expect=401)
    follow(lead, "Activity")
    for change in (
        "Accepted the invitation",
        "Saved version 2",
        "Started pilot",
        "Reviewed attempt",
        "Revoked",
    ):
        expect(lead.get_by_role("table")).to_contain_text(change)
