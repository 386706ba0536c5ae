"""What the site and the terminal are told while the local model starts, fails and stops."""

import threading
from contextlib import contextmanager

import psutil
import pytest

from taskvet.endpoints.calling import call
from taskvet.endpoints.models import Endpoint
from taskvet.local import model, programs
from taskvet.local.model.preparation import LLAMA_CPP
from taskvet.local.processes import Supervisor
from tests.support.real_model import skipped_without_a_network
from tests.support.waiting import eventually

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(scope="module")
def llama():
    with skipped_without_a_network():
        return programs.install([LLAMA_CPP], name="llama")


@pytest.fixture
def mirror(llama, cache, hub):
    """A mock hub, and a cache that holds llama.cpp but no model."""
    (cache / "programs").symlink_to(llama.parent)
    hub.files = {"a.gguf": b"GGUF" + bytes(99_996)}
    return hub


@pytest.fixture
def serving(tmp_path, monkeypatch):
    @contextmanager
    def serving(choice):
        monkeypatch.setenv("TASKVET_LOCAL_MODEL", choice)
        model.register()
        with Supervisor(tmp_path / "data") as supervisor:
            thread = threading.Thread(target=model.serve, args=(supervisor, supervisor.data), daemon=True)
            thread.start()
            yield
        thread.join(60)
        assert not thread.is_alive()

    return serving


def endpoint_once(**wanted):
    return eventually(Endpoint.objects.filter(slug="local", **wanted).first)


def child_with(word):
    [child] = [child for child in psutil.Process().children() if word in " ".join(child.cmdline())]
    return child


def test_it_is_registered_as_preparing_and_can_be_switched_off():
    model.switch_off()
    assert not Endpoint.objects.exists()
    model.register()
    model.register()
    assert Endpoint.objects.values_list("slug", "model", "status").get() == (
        "local",
        "SmolLM2-1.7B-Instruct",
        "preparing",
    )
    model.switch_off()
    assert "--local-model" in Endpoint.objects.get(status="off").status_message


def test_a_gguf_file_becomes_a_working_endpoint_and_its_crash_is_reported(
    real_model, serving, tmp_path, capsys
):
    argv = real_model.process.args
    (tmp_path / "mine.gguf").symlink_to(argv[argv.index("--model") + 1])
    with serving(str(tmp_path / "mine.gguf")):
        endpoint = endpoint_once(status="ready", model="mine")
        reply = call(endpoint, [{"role": "user", "content": "Hello"}], max_tokens=2, tries=1)
        assert reply.output_tokens == 2
        child_with("mine.gguf").kill()
        assert "stopped (signal 9)" in endpoint_once(status="failed").status_message
    assert "mine is ready" in capsys.readouterr().out


def test_a_bad_choice_fails_the_endpoint_and_nothing_else(serving):
    with serving("7B"):
        assert "Set TASKVET_LOCAL_MODEL to" in endpoint_once(status="failed").status_message


def test_a_failed_download_is_explained_on_the_site_and_the_terminal_and_sends_no_telemetry(
    mirror, serving, capsys
):
    mirror.status = 500
    with serving("135M"):
        message = endpoint_once(status="failed").status_message
    assert message.startswith(
        f"Could not download HuggingFaceTB/SmolLM2-135M-Instruct from {mirror.url}: HTTP 500"
    )
    assert message in capsys.readouterr().out
    [request] = mirror.requests
    assert "agent/" not in request["User-Agent"]


def test_stopping_in_mid_download_leaves_no_process_and_the_next_run_resumes(mirror, cache, serving, capsys):
    mirror.stalls_after = 50_000
    with serving("owner/name"):
        endpoint = endpoint_once(status="preparing", status_message__startswith="Downloading owner/name")
        assert endpoint.progress is not None
        eventually(lambda: any(part.stat().st_size for part in cache.glob("models/*/*/*.part")))
        downloader = child_with("model.preparation")
    assert not downloader.is_running()
    assert "failed" not in capsys.readouterr().out

    mirror.stalls_after = None
    with serving("owner/name"):
        # The file holds no model, so llama.cpp gives up, in its own words.
        assert "stopped while starting" in endpoint_once(status="failed").status_message
    assert [start > 0 for _, start in mirror.downloads] == [False, True]
