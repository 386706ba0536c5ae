"""A throwaway Taskvet, run as a user runs it, and the virtual environments of peers."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
import psutil

from taskvet.local.instance import VARIABLES
from taskvet_engine.programs import cache_folder

TASKVET = (sys.executable, "-m", "taskvet")


@dataclass
class Site:
    api: httpx2.Client
    workers: list[psutil.Process]
    up: psutil.Process

    def post(self, path: str, **request: Any) -> Any:
        return self.api.post(path, **request).raise_for_status().json()

    def get(self, path: str) -> Any:
        return self.api.get(path).raise_for_status().json()

    def watch(self, job: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """The job five times a second, until it is done."""
        while job["status"] != "done":
            assert job["status"] in ("queued", "running"), job
            time.sleep(0.2)
            yield (job := self.get(job["url"]))

    def wait_until_idle(self) -> None:
        """Imports and pilots start audits and samples, which are no part of what is timed next."""
        quiet = 0
        while quiet < 3:
            busy = sum(worker.cpu_percent(0.5) for worker in self.workers) > 10
            quiet = 0 if busy else quiet + 1


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def taskvet(workers: int, folder: Path | None = None) -> Iterator[Site]:
    """Its data outlives it only in a folder that is given."""
    with ExitStack() as stack:
        port = free_port()
        env = {name: value for name, value in os.environ.items() if name not in VARIABLES}
        env["TASKVET_DATA"] = str(folder or stack.enter_context(tempfile.TemporaryDirectory()))

        def start(*arguments: str, **options: Any) -> subprocess.Popen[str]:
            process = subprocess.Popen([*TASKVET, *arguments], text=True, **{"env": env, **options})
            stack.callback(process.wait)
            stack.callback(process.terminate)
            return process

        up = start("up", f"--port={port}", "--no-local-model", stdout=subprocess.PIPE)
        if not any("Ctrl-C" in line for line in up.stdout or []):
            raise SystemExit("Taskvet did not start.")
        first = [each for each in psutil.Process(up.pid).children() if "--pool=threads" in each.cmdline()]
        quiet = env | {"TASKVET_LOG_LEVEL": "warning"}  # these log to the terminal
        more = [psutil.Process(start("worker", env=quiet).pid) for _ in range(workers - 1)]
        added = subprocess.check_output([*TASKVET, "user", "add", "admin@example.test", "--admin"], env=env)
        api = httpx2.Client(
            base_url=f"http://127.0.0.1:{port}/api/v1/",
            headers={"Authorization": f"Bearer {added.decode().split()[-1]}"},
            timeout=120,
            trust_env=False,
        )
        yield Site(stack.enter_context(api), first + more, psutil.Process(up.pid))


def peer(name: str, *requirements: str) -> Path:
    """The Python of a cached environment with these packages. Peers conflict with one another and with us."""
    home = cache_folder() / "peers" / name
    python, stamp = home / "bin" / "python", home / "installed"
    if not (stamp.exists() and stamp.read_text() == " ".join(requirements)):
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
        stamp.write_text(" ".join(requirements))
    return python
