"""What is retried, and what is explained."""

import socket
import time

import pytest

from taskvet.endpoints.providers import (
    Completion,
    NeedsAttention,
    ProviderError,
    Unavailable,
    transport,
)
from tests.support.scripted_model import Reply, in_turn

PASSING_FAILURES = [
    *(Reply("Try later", status=status) for status in (408, 429, 500, 502, 503, 529)),
    Reply("You exceeded your current quota of requests per minute", status=429),
    Reply("Rate limit reached: reduce the length of the messages", status=429),
    Reply(status=502, body="<html>Bad gateway</html>"),
    Reply(body="<html>Sign in</html>", headers={"Content-Type": "text/html"}),
    Reply(body=""),
    Reply(body='{"choices": [{"mess'),
    Reply(body="[" * 100_000),
    Reply(body=[]),
    Reply(body={"choices": [], "content": 7}),
    Reply(body={"error": {"message": "Upstream broke", "code": 502}}),
    Reply(body="not gzip", headers={"Content-Encoding": "gzip"}),
    Reply(hang_up=True),
]


@pytest.mark.parametrize("failure", PASSING_FAILURES)
def test_a_passing_failure_is_retried_until_the_tries_run_out(ask, server, waits, failure):
    server.script = in_turn(failure, "4")
    assert ask().message["content"] == "4"
    server.script = in_turn(failure)
    with pytest.raises(Unavailable) as raised:
        ask(tries=3)
    assert (len(server.requests), len(waits)) == (2 + 3, 1 + 2)
    assert "<html>" not in str(raised.value)


def test_waits_double_from_half_a_second_with_jitter(ask, server, waits):
    server.script = in_turn(Reply(status=503))
    with pytest.raises(Unavailable):
        ask(tries=6)
    jitters = [wait / least for wait, least in zip(waits, (0.5, 1, 2, 4, 8), strict=True)]
    assert all(1 <= jitter <= 1.25 for jitter in jitters)
    assert len(set(jitters)) > 1


@pytest.mark.parametrize(
    ("headers", "least", "most"),
    [
        ({"Retry-After": "7"}, 7, 8.75),
        ({"Retry-After-Ms": "3000", "Retry-After": "30"}, 3, 3.75),
        ({"Retry-After": "86400"}, 60, 60),
        ({"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, 60, 60),
        *(({"Retry-After": nonsense}, 0.5, 0.625) for nonsense in ("soon", "-5", "nan")),
    ],
)
def test_retry_after_is_honoured_up_to_a_cap(ask, server, waits, headers, least, most):
    server.script = in_turn(Reply(status=429, headers=headers), "4")
    ask()
    assert least <= waits[0] <= most


def trickle():
    while True:
        yield b" "
        time.sleep(0.01)


@pytest.mark.parametrize("script", [lambda _: Reply(delay=600), lambda _: Reply(body=trickle())])
def test_a_silent_or_trickling_server_times_out(ask, server, script):
    server.script = script
    with pytest.raises(Unavailable, match=r"did not answer within 0\.1 seconds"):
        ask(timeout=0.1, tries=1)


def test_an_oversized_reply_is_cut_off(ask, server, monkeypatch):
    monkeypatch.setattr(transport, "LARGEST_REPLY", 1000)
    server.script = in_turn("4" * 2000)
    with pytest.raises(Unavailable, match="larger than"):
        ask()


def test_a_server_that_is_down_is_named(ask):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(Unavailable, match=f"connection to {origin} failed"):
            ask(base_url=origin)


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (Reply(status=401), "Check its API key"),
        (Reply(status=403), "Check its API key"),
        (Reply(status=400, body=[{"error": {"message": "API key not valid."}}]), "Check its API key"),
        (Reply(status=402), "out of credit"),
        (Reply(status=429, body={"error": {"code": "insufficient_quota"}}), "out of credit"),
        (Reply("Your credit balance is too low", status=400), "out of credit"),
        (Reply(body={"error": {"code": 402, "message": "Pay"}}), "out of credit"),
        (Reply(status=404, body="<html>Not found</html>"), "'tiny' was not found"),
        (Reply(status=400, body={"error": "model 'tiny' not found"}), "'tiny' was not found"),
        (Reply("Unsupported value: 'temperature'", status=400), "refused the endpoint's temperature"),
        (Reply("tiny does not support tools", status=400), "does not take tools"),
        (Reply("tools param requires --jinja flag", status=500), "does not take tools"),
        (Reply("max_tokens: 99999 > 8192", status=400), "refused the endpoint's token limit"),
    ],
)
def test_what_a_person_must_fix_is_explained_and_not_retried(ask, server, reply, advice):
    server.script = in_turn(reply)
    with pytest.raises(NeedsAttention, match=advice):
        ask()
    assert len(server.requests) == 1


def test_output_that_llama_cpp_cannot_parse_is_the_models_answer(ask, server):
    server.script = in_turn(Reply("Failed to parse input at pos 22: Insufficient funds\n\0", status=500), "4")
    assert ask() == Completion(
        {"role": "assistant", "content": "Insufficient funds\n\ufffd"}, "unknown", None, None
    )


@pytest.mark.parametrize(
    ("status", "wording"), [(400, "Could not process image"), (500, "image input is not supported")]
)
def test_one_rejected_request_is_neither_retried_nor_blamed_on_the_endpoint(ask, server, status, wording):
    server.script = in_turn(Reply(wording, status=status))
    with pytest.raises(ProviderError, match=wording) as raised:
        ask()
    assert (raised.type, len(server.requests)) == (ProviderError, 1)


@pytest.mark.parametrize(
    ("status", "wording", "stop_reason"),
    [
        (400, "This model's maximum context length is 8192 tokens.", "context_overflow"),
        (400, "Your input exceeds the context window of this model.", "context_overflow"),
        (400, "prompt is too long: 210000 tokens > 200000 maximum", "context_overflow"),
        (400, "input length and `max_tokens` exceed context limit", "context_overflow"),
        (400, "request (5000 tokens) exceeds the available context size (4096 tokens)", "context_overflow"),
        (400, "The input token count (9) exceeds the maximum number allowed (8).", "context_overflow"),
        (500, "Context size has been exceeded.", "context_overflow"),
        (400, "Output blocked by content filtering policy", "content_filter"),
        (400, "Invalid prompt: your prompt was flagged", "content_filter"),
    ],
)
def test_a_prompt_that_was_stopped_is_a_stop_reason(ask, server, status, wording, stop_reason):
    server.script = in_turn(Reply(wording, status=status))
    assert ask() == Completion({"role": "assistant", "content": ""}, stop_reason, None, None)
    assert len(server.requests) == 1
