import signal
from contextlib import closing

import pytest

from taskvet.local import lifetime
from taskvet.local.instance import Instance
from tests.local.commands import Shell


@pytest.fixture
def instance(tmp_path):
    return Instance.at(tmp_path / "data")


@pytest.fixture
def supervisor(instance):
    with lifetime.supervised(instance) as running:
        yield running


@pytest.fixture
def shell(tmp_path):
    # Under nohup, children would inherit the ignoring of hang-ups. They inherit no handler.
    before = signal.getsignal(signal.SIGHUP)
    if before == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)
    with closing(Shell(tmp_path.resolve())) as opened:
        yield opened
    signal.signal(signal.SIGHUP, before)
