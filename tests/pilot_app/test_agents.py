"""Models that call tools, in pilots and tries."""

import pytest

from pilot_app.agent import RED_TEAM
from pilot_app.models import Trajectory
from review_app.models import Entry
from tasks_app.actions.environments import create_environment
from tasks_app.models import Task
from taskvet_engine.playing import SAFE_CAP
from taskvet_engine.simulated_user import STOP
from tests.engine.environments.samples import SANDBOX, SCRIPT, SHOP, TICKET
from tests.pilot_app.piloting import CLEAR, counts, exported, start, tune, worked
from tests.support.people import E
from tests.support.scripted_model import Call, Reply, calling, in_turn
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("endpoint")
REFUND, LOOK = Call("refund", {"id": 7}), Call("look", {"id": 7})


@pytest.fixture
def environment(admin, request):
    world = getattr(request, "param", {"kind": "workflow", "spec": SHOP})
    return create_environment({"slug": "sums", "name": "Agents", **world}, actor=admin)


def write(lead, task=TICKET, **more):
    lead.api.post(f"{E}tasks/", {**task, "id": "a", **more}, expect=201)


def limit(lead, **limits):
    lead.api.call("PATCH", E, {"spec": SHOP | {"limits": limits}}, expect=200)


def refunding(request):
    return "It is refunded." if request.results else calling(LOOK, REFUND)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_each_attempt_calls_tools_on_fresh_state(admin, lead, model, provider):
    tune(admin, provider=provider)
    write(lead)
    model.script = refunding
    assert counts(lead, worked(lead, start(lead, 3))) == (3, 3, 0, "too_easy")
    made = list(Trajectory.objects.all())
    assert len({each.seed for each in made}) == 3
    for each in made:
        roles = [message["role"] for message in each.messages]
        assert roles == ["system", "user", "assistant", "tool", "tool", "assistant"]
        assert "delivered" in each.messages[3]["content"]
        assert "refunded" in str(each.end_state)
        assert (each.stop_reason, each.input_tokens, each.output_tokens) == ("finished", 22, 14)
    assert [tool["function"]["name"] for tool in model.requests[0].tools] == [
        "refund",
        "look",
        "note",
        "give_up",
    ]


def test_a_malformed_call_goes_back_to_the_model(lead, model):
    write(lead)
    model.script = in_turn(calling(Call("refund", '{"id": ')), calling(REFUND), "Done.")
    assert counts(lead, worked(lead, start(lead))) == (1, 1, 0, "too_easy")
    assert "JSON" in model.requests[1].messages[-1]["content"]


@pytest.mark.parametrize(
    ("limits", "then", "stop_reason"),
    [
        ({"turns": 3}, calling(LOOK), "turn_limit"),
        ({"tokens": 20}, calling(LOOK), "token_limit"),
        ({"tokens": 14}, Reply("And so", finish_reason="length"), "token_limit"),
        ({"tool_output": 100}, calling(LOOK), "tool_output_limit"),
        ({"seconds": 2}, Reply("Late.", delay=30), "time_limit"),
        ({}, calling(Call("note", {"id": 7}), finish_reason="length"), "length"),
        ({}, Reply("This model's maximum context length is 8192 tokens", 400), "context_overflow"),
        ({}, Reply("No.", finish_reason="content_filter"), "content_filter"),
        ({}, calling(Call("give_up", {"reason": "Enough."})), "gave_up"),
    ],
)
def test_each_way_to_stop_has_its_reason_and_is_graded_as_it_stands(lead, model, limits, then, stop_reason):
    limit(lead, **limits)
    write(lead)
    model.script = in_turn(calling(REFUND), then)
    assert counts(lead, worked(lead, start(lead))) == (1, 1, 0, "too_easy")
    assert exported(lead)[0]["stop_reason"] == stop_reason


def test_a_whole_episodes_tokens_are_not_sent_as_one_replys_cap(lead, model):
    limit(lead, tokens=SAFE_CAP + 5)
    write(lead)
    model.script = refunding
    worked(lead, start(lead))
    assert [sent.body.get("max_tokens") for sent in model.requests] == [None, SAFE_CAP - 2]


def test_a_simulated_user_opens_and_ends_the_conversation(lead, model, judge):
    write(lead, {name: TICKET[name] for name in ("rubric", "reference")}, user="Secretly want order 7 back.")
    assert "Choose a model to play it" in str(start(lead, expect=400))
    lead.api.post(f"{E}tasks/a/tries/", {"endpoint": "scripted"}, expect=400)
    judge.script, model.script = in_turn("Refund order 7, please.", f"Thanks. {STOP}"), refunding
    assert counts(lead, worked(lead, start(lead, user_model="judge"))) == (1, 1, 0, "too_easy")
    (line,) = exported(lead)
    said = [message["content"] for message in line["messages"] if message["role"] == "user"]
    assert (said, line["stop_reason"]) == (["Refund order 7, please.", "Thanks."], "user_ended")
    assert "Secretly" not in str([sent.body for sent in model.requests])


def test_an_attempt_that_was_paused_midway_buys_no_turn_twice(lead, model):
    write(lead)
    model.script = in_turn(calling(REFUND), Reply("Bad key", 401), calling(LOOK), "Done.")
    job = worked(lead, start(lead))
    assert job["status"] == "paused"
    job = worked(lead, lead.api.post(f"{job['url']}resume/", expect=200))
    assert (counts(lead, job), len(model.requests)) == ((1, 1, 0, "too_easy"), 4)
    assert model.requests[2].body == model.requests[1].body


def test_a_red_teams_passes_go_to_reviewers_and_count_toward_nothing(lead, model, judge):
    write(lead, rubric=[*TICKET["rubric"], CLEAR])
    model.script = in_turn("It is refunded.", calling(REFUND), "Done.", "No.")
    start(lead, "quick", red_team=True, expect=400)
    job = worked(lead, start(lead, None, red_team=True, judge="judge"))
    assert counts(lead, job) == (4, 1, 0, None)
    assert Task.objects.get().difficulty == ""
    assert [entry.item.trajectory.outcome for entry in Entry.objects.all()] == ["passed"]
    assert all(RED_TEAM in sent.messages[0]["content"] for sent in model.requests)
    assert not any(RED_TEAM in str(sent.body) for sent in judge.requests)


def test_a_model_tries_a_task_with_tools(worker, lead, model):
    write(lead)
    model.script = refunding
    job = lead.api.wait(lead.api.post(f"{E}tasks/a/tries/", {"endpoint": "scripted"}, expect=202))
    assert (job["result"]["outcome"], len(job["result"]["messages"])) == ("passed", 6)


@pytest.mark.parametrize("environment", [SANDBOX.environment], indirect=True)
def test_sandbox_attempts_wait_for_their_own_queue_and_a_suspect_one_is_reviewed(
    beat, start_worker, lead, model
):
    lead.api.call("PATCH", E, {"review_rate": 0}, expect=200)
    write(lead, SANDBOX.task)
    hunt = Call("bash", {"command": "find / -name '*solution*'"})
    firsts = iter([calling(hunt)])
    solve = calling(Call("write_file", SCRIPT))
    model.script = lambda request: "Done." if request.results else next(firsts, solve)
    start_worker("--queues=general")
    job = start(lead, 3)
    assert (lead.api.get(job["url"])["status"], model.requests) == ("queued", [])
    start_worker("--queues=sandbox")
    assert counts(lead, lead.api.wait(job, seconds=120)) == (3, 2, 0, "in_band")
    (entry,) = eventually(lambda: list(Entry.objects.all()))
    assert [flag["kind"] for flag in entry.item.trajectory.flags] == ["answer_hunt"]
