"""Runs the `taskvet` command as a user would, in a shell that knows nothing of the test run."""

import http.client
import os
import subprocess
import sys
from contextlib import closing

from benchmarks.instance import free_port
from taskvet.local.instance import VARIABLES
from tests.local.observing import working_in
from tests.support.data import ROOT
from tests.support.waiting import eventually

TASKVET = (sys.executable, "-m", "taskvet")


class Shell:
    def __init__(self, folder):
        self.folder = folder
        self.command = TASKVET
        self.env = {k: v for k, v in os.environ.items() if k not in (*VARIABLES, "DJANGO_SETTINGS_MODULE")}
        self.env["TASKVET_DATA"] = str(folder / "default")
        self._started = []

    def run(self, *arguments, command=None, **env):
        return subprocess.run(
            [*(command or self.command), *map(str, arguments)],
            cwd=self.folder,
            env=self.env | env,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def manage(self, code, **env):
        """The last line that this code prints in `manage.py shell`."""
        done = self.run("shell", "-c", code, command=(sys.executable, ROOT / "manage.py"), **env)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()[-1]

    def start(self, *arguments, port=None, **env):
        output = self.folder / f"output-{len(self._started)}"
        with output.open("w") as file:
            process = subprocess.Popen(
                [*self.command, *map(str, arguments)],
                cwd=self.folder,
                env=self.env | env,
                stdout=file,
                stderr=file,
            )
        self._started.append(process)
        return Running(process, output, port)

    def up(self, data, *options, port=None, **env):
        port = port or free_port()
        return self.start("up", "--data", data, "--port", port, *options, port=port, **env)

    def close(self):
        for process in self._started:
            process.terminate()
        for process in self._started:
            process.wait(120)
        for leftover in working_in(self.folder):
            leftover.kill()


class Running:
    def __init__(self, process, output, port):
        self.process = process
        self.port = port
        self._output = output

    @property
    def said(self):
        return self._output.read_text()

    def wait_for(self, words):
        eventually(lambda: words in self.said or self.process.poll() is not None, seconds=300)
        assert words in self.said, self.said
        return self

    def ready(self):
        return self.wait_for("Press Ctrl-C")

    def stop(self, signal):
        self.process.send_signal(signal)
        return self.process.wait(120)

    def status(self, path, token=None):
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as site:
                site.request("GET", path, headers={"Authorization": f"Bearer {token}"} if token else {})
                return site.getresponse().status
        except ConnectionError:
            return None
