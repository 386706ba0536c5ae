"""From an empty environment to an export, through the API and a real worker."""

from taskvet.accounts.models import Activity
from tests.pilot_app.piloting import (
    CLEAR,
    KIND,
    RIGHT,
    SUM,
    WRONG,
    YES,
    add_endpoint,
    counts,
    exported,
    start,
    write,
)
from tests.review_app.grading import submit, take
from tests.support.people import E
from tests.support.scripted_model import in_turn
from tests.support.waiting import eventually


def test_a_task_is_written_tried_piloted_reviewed_and_exported(worker, admin, person, model):
    add_endpoint(admin, model, "scripted")
    admin.api.post("environments/", {"slug": "sums", "kind": "chat", "judge": "scripted"}, expect=201)
    lead, author, reviewer = team = [person(role) for role in ("lead", "author", "reviewer")]
    for user in team:
        assert (
            admin.api.call(
                "POST", f"{E}members/", {"email": user.email, "roles": [user.name.lower()]}
            ).status_code
            < 300
        )
    replies = in_turn(RIGHT, WRONG, RIGHT)
    model.script = lambda sent: replies(sent) if len(sent.messages) == 1 else YES

    task = write(author, rubric=[SUM, CLEAR, KIND])
    tried = author.api.wait(author.api.post(f"{E}tasks/a/tries/", {"answer": RIGHT}, expect=202))["result"]
    assert (tried["outcome"], [verdict["met"] for verdict in tried["criteria"]]) == (
        "pending",
        [True, True, None],
    )

    job = author.api.wait(start(author, 3))
    assert counts(author, job) == (3, 0, 0, None)

    (queue,) = eventually(lambda: reviewer.api.get(f"{E}queues/")["results"])
    for _ in range(3):
        held = take(reviewer, queue)
        submit(
            reviewer, held, sum=held["trajectory"]["messages"][-1]["content"] == RIGHT, clear=True, kind=True
        )
    take(reviewer, queue, 204)
    assert counts(author, job) == (3, 2, 0, "in_band")

    assert lead.api.lines(f"{E}tasks.jsonl") == [task["document"]]
    assert sorted(line["final"]["reward"] for line in exported(lead)) == [2 / 3, 1, 1]
    steps = {
        "task.created",
        "task.tried",
        "pilot.started",
        "sample.drawn",
        "review.submitted",
        "export.downloaded",
    }
    assert steps <= set(Activity.objects.values_list("action", flat=True))
