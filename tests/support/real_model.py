"""The fixture `real_model`: SmolLM2-360M-Instruct, served by the product's own code."""

import os
from contextlib import contextmanager

import pytest

from taskvet.local.errors import LocalError
from taskvet.local.model import server
from tests.support.services import SERVICES


def pytest_itemcollected(item):
    if "real_model" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


@contextmanager
def skipped_without_a_network():
    """Any other failure is a fault, and in CI so is this one."""
    try:
        yield
    except LocalError as error:
        if os.environ.get("CI") or not str(error).startswith(("Could not download", "Could not install")):
            raise
        pytest.skip(f"the real model is not available: {error}")


@pytest.fixture(scope="session")
def real_model(pytestconfig, tmp_path_factory):
    """Has `.url`, `.api_key` and `.model`."""
    # The run's own supervisor, so that the next run ends the server if this one is killed.
    supervisor = pytestconfig.stash[SERVICES].supervisor
    with skipped_without_a_network():
        running = server.start("360M", supervisor, tmp_path_factory.mktemp("model"), lambda *_: None)
    yield running
    supervisor.end(running.process)
