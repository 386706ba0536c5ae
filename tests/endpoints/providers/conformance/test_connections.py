"""Keys, addresses and clients."""

import logging
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from taskvet.endpoints.providers import (
    Connection,
    NeedsAttention,
    ProviderError,
)
from taskvet.endpoints.providers.registry import client_for
from tests.endpoints.providers.conftest import KEY
from tests.support.scripted_model import Reply, ScriptedModel, in_turn


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_never_followed(ask, server, status):
    with ScriptedModel() as elsewhere:
        server.script = in_turn(Reply(status=status, headers={"Location": elsewhere.url}))
        with pytest.raises(NeedsAttention, match=f"redirects to {elsewhere.url}"):
            ask()
    assert elsewhere.requests == []


@pytest.mark.parametrize("status", [200, 302, 400, 401, 429, 500])
def test_an_echoed_key_reaches_no_message_traceback_or_log(ask, server, caplog, status):
    caplog.set_level(logging.DEBUG)
    body = {"error": {"message": f"Bad key {KEY}, that is {KEY[:14]}***"}}
    server.script = in_turn(Reply(status=status, body=body, headers={"Location": f"{server.url}?key={KEY}"}))
    with pytest.raises(ProviderError, match="key hidden") as raised:
        ask()
    assert KEY[:14] not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_a_key_echoed_in_an_answer_is_hidden(ask, server):
    server.script = lambda request: request.headers["Authorization"]
    assert ask().message["content"] == "Bearer [key hidden]"


def test_a_connection_does_not_print_its_key(provider):
    assert KEY not in repr(Connection(provider, "", "tiny", KEY))


@pytest.mark.parametrize("key", ["", KEY])
def test_nothing_is_taken_from_the_environment(ask, server, monkeypatch, key):
    with ScriptedModel() as elsewhere:
        for prefix in ("OPENAI", "ANTHROPIC"):
            for name in ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID", "PROFILE"):
                monkeypatch.setenv(f"{prefix}_{name}", "ambient")
            monkeypatch.setenv(f"{prefix}_CUSTOM_HEADERS", "Authorization: ambient\nX-Other: ambient")
            monkeypatch.setenv(f"{prefix}_BASE_URL", elsewhere.url)
        monkeypatch.setenv("http_proxy", elsewhere.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        ask(api_key=key)
        with pytest.raises(NeedsAttention, match="address is not valid"):
            ask(base_url="")
    headers = server.requests[0].headers
    assert "ambient" not in str(headers)
    assert headers["Authorization"] == (f"Bearer {key}" if key else None)
    assert elsewhere.requests == []


def test_an_address_works_however_it_was_pasted(ask, server):
    ask()
    path = server.requests[0].path
    origin = server.url.removesuffix("/v1")
    for pasted in (origin, f"{origin}/", f" {origin}/v1/\n", origin + path):
        ask(base_url=pasted)
        assert server.requests[-1].path == path
    ask(base_url=f"{origin}/gateway/v1/?api-version=7")
    assert server.requests[-1].path == f"/gateway{path}?api-version=7"


@pytest.mark.parametrize(
    "url", ["tiny", "file:///tmp", "http://", "http://[", "http://a:port", "http://a..b"]
)
def test_a_broken_address_needs_attention(ask, url):
    with pytest.raises(NeedsAttention, match="address is not valid"):
        ask(base_url=url)


def test_space_around_a_key_is_dropped_and_a_mangled_key_is_explained(ask, server):
    ask(api_key=f" {KEY}\n")
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    for mangled in ("sk-…abcd", "sk-a\nb"):
        with pytest.raises(NeedsAttention, match="Paste it again"):
            ask(api_key=mangled)


def test_threads_share_one_client_and_each_gets_its_own_answer(ask, server, provider):
    together = threading.Barrier(16, timeout=60)

    def echo(request):
        together.wait()
        return request.messages[0]["content"]

    def work(number):
        answer = ask([{"role": "user", "content": str(number)}]).message["content"]
        return int(answer), client_for(Connection(provider, server.url, "tiny", KEY))

    server.script = echo
    with ThreadPoolExecutor(16) as pool:
        answers, clients = zip(*pool.map(work, range(16)), strict=True)
    assert (answers, len(set(clients)), server.most_at_once) == (tuple(range(16)), 1, 16)


def test_importing_the_providers_loads_neither_django_nor_an_sdk():
    code = (
        "import sys, taskvet.endpoints.providers; print({'django', 'openai', 'anthropic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
