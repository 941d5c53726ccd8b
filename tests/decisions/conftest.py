"""The tests in this folder run against the fake host."""

from contextlib import ExitStack
from itertools import count

import pytest
from fake_host import FakeHost


@pytest.fixture
def start_host(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("DSH_SESSION_SWITCH_DIR", "DSH_MEMORY_ROOT"):
        monkeypatch.delenv(name, raising=False)
    numbers = count()
    with ExitStack() as hosts:
        yield lambda config=None: hosts.enter_context(
            FakeHost(tmp_path / f"主机 {next(numbers)}", config)
        )


@pytest.fixture
def host(start_host):
    return start_host()
