import json
import shutil
import signal
import sys

import psutil
import pytest

from taskvet.local import processes
from taskvet.local.errors import LocalError, Stopping
from taskvet.local.processes import Supervisor
from tests.local.observing import alive, working_in
from tests.support.waiting import eventually

SLEEP = ["sleep", "600"]


def start_family(supervisor, script="sleep 600 & echo ready; wait", name="family", **options):
    child = supervisor.start(name, ["sh", "-c", script], **options)
    eventually(lambda: "ready" in supervisor.log(name).read_text())
    return child


def test_a_child_logs_to_its_own_file_and_gets_the_extra_environment(supervisor, monkeypatch):
    monkeypatch.setenv("INHERITED", "one")
    supervisor.run("echo", ["sh", "-c", "echo $INHERITED; echo $ADDED >&2"], env={"ADDED": "two"})
    assert (supervisor.data / "logs" / "echo.log").read_text() == "one\ntwo\n"


def test_a_failure_quotes_only_what_the_failed_run_logged(supervisor):
    supervisor.run("step", ["echo", "earlier"])
    with pytest.raises(LocalError, match=r"(?s)exit status 3.*step\.log.*no space") as caught:
        supervisor.run("step", ["sh", "-c", "echo no space; exit 3"])
    assert "earlier" not in str(caught.value)


def test_a_missing_program_is_explained(supervisor):
    with pytest.raises(LocalError, match=r"Could not start ghost.*No such file"):
        supervisor.start("ghost", [str(supervisor.data / "ghost")])


def test_a_long_log_is_set_aside_at_the_next_start(supervisor, monkeypatch):
    monkeypatch.setattr(processes, "LOG_BYTES", 3)
    supervisor.run("step", ["echo", "first"])
    supervisor.run("step", ["echo", "second"])
    assert supervisor.log("step").read_text() == "second\n"
    assert (supervisor.data / "logs" / "step.log.1").read_text() == "first\n"


def test_stopping_ends_grandchildren_and_children_that_ignore_it(supervisor, monkeypatch):
    monkeypatch.setattr(processes, "GRACE_SECONDS", 0.5)
    child = start_family(supervisor, "trap '' TERM; sleep 600 & echo ready; exec sleep 600")
    assert len(working_in(supervisor.data)) == 2
    supervisor.stop()

    assert child.returncode == -signal.SIGKILL
    assert working_in(supervisor.data) == []
    with pytest.raises(Stopping):
        supervisor.start("late", SLEEP)


def test_stores_outlast_the_processes_that_use_them(supervisor):
    script = (
        "import signal, sys, time\n"
        "def leave(*_):\n"
        "    time.sleep(float(sys.argv[2])); print(sys.argv[1], file=open('order', 'a')); sys.exit()\n"
        "signal.signal(signal.SIGTERM, leave); signal.signal(signal.SIGINT, leave)\n"
        "print('ready', flush=True); time.sleep(600)"
    )
    supervisor.start("store", [sys.executable, "-c", script, "store", "0"], store=True)
    supervisor.start("user", [sys.executable, "-c", script, "user", "0.2"])
    eventually(lambda: all(supervisor.log(name).read_text() for name in ("store", "user")))
    supervisor.stop()
    assert (supervisor.data / "order").read_text().split() == ["user", "store"]


def test_the_next_supervisor_ends_leftovers_even_when_their_parent_is_dead(supervisor):
    start_family(supervisor)
    parent = start_family(supervisor, name="orphans")
    parent.kill()
    parent.wait()
    assert len(working_in(supervisor.data)) == 3

    with Supervisor(supervisor.data):
        assert working_in(supervisor.data) == []
        assert list((supervisor.data / "processes").iterdir()) == []


def test_a_stranger_that_has_a_recorded_id_is_left_alone(supervisor, tmp_path):
    with Supervisor(tmp_path / "other") as other:
        stranger = other.start("stranger", SLEEP)
        supervisor.start("ours", SLEEP)
        (path,) = (supervisor.data / "processes").iterdir()
        record = json.loads(path.read_text())
        reused = {**record, "pid": stranger.pid, "started": record["started"] - 60}
        path.with_name(f"{stranger.pid}.json").write_text(json.dumps(reused))
        path.with_name("0.json").write_text("")  # as a power cut leaves it

        with Supervisor(supervisor.data):
            assert working_in(supervisor.data) == []
            assert stranger.poll() is None


def test_a_copy_of_a_running_folder_leaves_the_original_running(supervisor, tmp_path):
    child = supervisor.start("original", SLEEP)
    shutil.copytree(supervisor.data, tmp_path / "copy")
    with Supervisor(tmp_path / "copy"):
        assert alive(psutil.Process(child.pid))
