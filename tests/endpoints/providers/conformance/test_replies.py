"""Conversations, and the ways that a reply ends."""

import pytest

from taskvet.endpoints.providers import (
    Completion,
)
from tests.endpoints.providers.conftest import KEY, QUESTION
from tests.support.scripted_model import Reply, in_turn


def test_a_conversation_is_sent_and_its_answer_comes_back_with_usage(ask, server, provider):
    server.script = in_turn("4")
    messages = [{"role": "system", "content": "Be brief."}, *QUESTION]
    assert ask(messages, temperature=0, max_tokens=64_000) == Completion(
        {"role": "assistant", "content": "4"}, "finished", 11, 7
    )
    [request] = server.requests
    assert (request.protocol, request.model, request.messages) == (provider, "tiny", messages)
    assert (request.body["temperature"], request.body["max_tokens"]) == (0, 64_000)
    assert request.headers["Authorization"] == f"Bearer {KEY}"


def test_a_temperature_is_sent_only_when_set(ask, server):
    ask()
    assert "temperature" not in server.requests[0].body


def test_reasoning_is_kept_apart_and_never_sent_back(ask, server):
    server.script = in_turn(Reply("<think>inline</think>4", reasoning="Two and two."))
    message = ask().message
    assert message == {"role": "assistant", "content": "<think>inline</think>4", "reasoning": "Two and two."}
    ask([*QUESTION, message, *QUESTION])
    assert server.requests[1].messages[1] == {"role": "assistant", "content": "<think>inline</think>4"}


@pytest.mark.parametrize(
    ("finish_reason", "stop_reason"),
    [("length", "length"), ("refusal", "refusal"), ("novel", "unknown"), (None, "unknown")],
)
def test_each_way_of_stopping_has_its_own_reason(ask, server, finish_reason, stop_reason):
    server.script = in_turn(Reply("Part", finish_reason=finish_reason))
    assert ask().stop_reason == stop_reason


@pytest.mark.parametrize("finish_reason", ["stop", "length"])
def test_a_model_that_says_nothing_gets_no_second_chance(ask, server, finish_reason):
    server.script = in_turn(Reply(None, finish_reason=finish_reason), "4")
    assert ask().message["content"] == ""


def test_missing_usage_is_unknown_and_not_zero(ask, server):
    server.script = in_turn(Reply("4", usage=False))
    completion = ask()
    assert (completion.input_tokens, completion.output_tokens) == (None, None)


def test_nuls_and_lone_surrogates_are_repaired_both_ways(ask, server):
    server.script = in_turn(Reply("a\0b\ud83d 😀", reasoning="\udc00"))
    message = ask([{"role": "user", "content": "x\ud83d"}]).message
    assert (message["content"], message["reasoning"]) == ("a\ufffdb\ufffd 😀", "\ufffd")
    assert server.requests[0].messages[0]["content"] == "x\ufffd"
