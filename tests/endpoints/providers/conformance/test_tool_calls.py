"""Tool calls and their results, sound and broken."""

import json

import pytest

from taskvet.endpoints.providers import (
    ProviderError,
)
from taskvet_engine import Episode
from tests.endpoints.providers.conftest import KEY, ORDER_ID, QUESTION, TOOLS, call, made, result
from tests.support.scripted_model import Call, Reply, calling, in_turn


def test_parallel_calls_come_back_in_order_and_their_results_go_out(ask, server):
    calls = [Call("get_order", {"id": 7}, "a"), Call("get_order", {"note": "वापसी"}, "b")]
    server.script = in_turn(calling(*calls, text="Looking."), "Both were sent.")
    first = ask(tools=TOOLS)
    assert (first.stop_reason, first.message["content"]) == ("finished", "Looking.")
    assert first.message["tool_calls"][0] == call("a", '{"id": 7}')
    second = ask([*QUESTION, first.message, result("b", "lost"), result("a", "sent")], tools=TOOLS)
    assert second.message == {"role": "assistant", "content": "Both were sent."}
    request = server.requests[1]
    assert (request.tools, request.calls, request.results) == (TOOLS, calls, [("a", "sent"), ("b", "lost")])


@pytest.mark.parametrize("finish_reason", ["tool_calls", "stop", None])
def test_a_call_with_no_text_is_an_answer(ask, server, finish_reason):
    server.script = in_turn(calling(Call("get_order", id="a"), finish_reason=finish_reason), "4")
    assert ask(tools=TOOLS).message == {"role": "assistant", "content": "", "tool_calls": [call("a")]}


def test_without_tools_none_are_sent_and_no_call_comes_back(ask, server):
    server.script = in_turn(calling(Call("get_order"), text="4"))
    assert ask().message == {"role": "assistant", "content": "4"}
    assert "tools" not in server.requests[0].body


def test_missing_and_repeated_ids_in_a_reply_give_way_to_positions(ask, server):
    server.script = in_turn(calling(*(Call("get_order", id=given) for given in (None, "b", "b", "a", ""))))
    message = ask([*QUESTION, made(call("a")), result("a", "sent")], tools=TOOLS).message
    ids = [call["id"] for call in message["tool_calls"]]
    assert ids == ["call00002", "b", "call00004", "call00005", "call00006"]


@pytest.mark.parametrize("given", ["same", "", None])
def test_results_whose_ids_tell_nothing_apart_go_by_position(ask, server, given):
    calls = [call(given, json.dumps({"id": number})) for number in range(3)]
    results = [result(given, f"order {number}") for number in range(3)]
    ask([*QUESTION, made(*calls[:2]), *results[:2], made(calls[2]), results[2]], tools=TOOLS)
    [request] = server.requests
    assert request.results == [(call.id, f"order {call.arguments['id']}") for call in request.calls]
    assert len({call.id for call in request.calls if call.id}) == 3


@pytest.mark.parametrize(
    "arguments",
    ['{"id": 7', "id=7", "[7]", '{"id": NaN}', '{"id": 1e999}', r'{"id": "\ud83d"}', "[" * 100_000],
    ids=lambda arguments: arguments[:20],
)
def test_bad_arguments_are_returned_as_written_and_can_be_sent_again(ask, server, arguments):
    server.script = in_turn(calling(Call("get_order", arguments, "a")), "Sorry.")
    message = ask(tools=TOOLS).message
    assert (message["tool_calls"], len(server.requests)) == ([call("a", arguments)], 1)
    ask([*QUESTION, message, result("a", "Error")], tools=TOOLS)
    assert server.requests[1].calls == [Call("get_order", {"invalid_arguments": arguments}, "a")]
    assert message["tool_calls"] == [call("a", arguments)]


@pytest.mark.parametrize(
    ("status", "wording"),
    [
        (500, "Failed to parse tool call arguments as JSON: parse error; last read: 'insufficient funds"),
        (400, "Failed to parse tool call arguments as JSON"),
        (500, "error parsing tool call: raw='{'"),
        (500, 'Failed to parse input at pos 22: <tool_call>[{"name": get_order'),
    ],
)
def test_a_call_that_the_server_cannot_parse_is_the_models_mistake(ask, server, status, wording):
    server.script = in_turn(Reply(wording, status=status), "Sorry.")
    message = ask(tools=TOOLS).message
    [broken] = message["tool_calls"]
    assert (broken["function"]["name"], len(server.requests)) == ("", 1)
    assert wording.partition(":")[2].strip() in broken["function"]["arguments"]
    ask([*QUESTION, message, result(broken["id"], "Error")], tools=TOOLS)
    assert [(call.id, call.name) for call in server.requests[1].calls] == [(broken["id"], "unnamed")]


def test_a_call_that_was_cut_off_keeps_its_stop_reason_and_cannot_run(ask, server, provider):
    half = {"id": 9} if provider == "anthropic" else '{"id": 9'
    calls = [Call("get_order", {"id": 7}, "a"), Call("get_order", half, "b")]
    server.script = in_turn(calling(*calls, finish_reason="length"), "4")
    completion = ask(tools=TOOLS)
    assert (completion.stop_reason, len(server.requests)) == ("length", 1)
    assert completion.message["tool_calls"] == [call("a", '{"id": 7}'), call("b", '{"id": 9')]


def test_a_call_left_without_a_result_is_said_not_to_have_run(ask, server):
    ask([*QUESTION, made(call("a"), call("b")), result("b", ""), *QUESTION], tools=TOOLS)
    assert server.requests[0].results == [("a", "This call was not run."), ("b", "")]


@pytest.mark.parametrize("before", [[], QUESTION, [*QUESTION, made(call("a")), result("a", "sent")]])
def test_a_result_without_a_call_is_refused_before_sending(ask, server, before):
    with pytest.raises(ProviderError, match="answers no call"):
        ask([*before, result("a", "sent")], tools=TOOLS)
    assert server.requests == []


def test_an_episode_answers_a_broken_call_and_goes_on_to_pass(ask, server):
    refund = {
        "name": "refund",
        "description": "Refund an order",
        "parameters": ORDER_ID,
        "sql": ["DELETE FROM orders WHERE id = :id"],
    }
    spec = {"schema": "CREATE TABLE orders (id INTEGER)", "rows": {"orders": [{"id": 7}]}, "tools": [refund]}
    task = {
        "prompt": "Refund order 7.",
        "reference": {"actions": [{"tool": "refund", "arguments": {"id": 7}}]},
        "rubric": [{"id": "state", "text": "The order is refunded", "check": {"type": "state"}}],
    }
    server.script = in_turn(
        Reply("Failed to parse tool call arguments as JSON", status=500),
        calling(Call("refund", '{"id": 7'), Call("refund", {"id": 7}), reasoning="Try again."),
        "Done.",
    )
    with Episode({"kind": "workflow", "spec": spec}, task) as episode:
        while not episode.done:
            episode.step(ask(episode.messages, tools=episode.tools).message)
        assert episode.grade().outcome == "passed"
    last = server.requests[-1]
    assert [content.startswith("Error") for _, content in last.results] == [True, True, False]
    assert ("Try again." in str(last.body)) == (last.protocol == "anthropic")


def test_a_call_is_made_safe_to_store(ask, server):
    server.script = in_turn(calling(Call("get\0order", f"{KEY} \ud83d", "a")))
    assert ask(tools=TOOLS).message["tool_calls"] == [call("a", "[key hidden] \ufffd", "get\ufffdorder")]
