import os
from functools import partial

import pytest
from hypothesis import settings
from support import Host

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=2000)


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="every kill point, and long random runs")


def pytest_configure(config):
    settings.load_profile("long" if config.getoption("--long") else "seeded")
    # Node then compiles DSH once, and not at each start.
    os.environ.setdefault("NODE_COMPILE_CACHE", str(config.cache.mkdir("node")))


@pytest.fixture
def long_run(request):
    return request.config.getoption("--long")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    """Shared, for tests that only add sessions."""
    with Host(tmp_path_factory.mktemp("host")) as running:
        yield running


@pytest.fixture(scope="session")
def spare_host(tmp_path_factory):
    with Host(tmp_path_factory.mktemp("spare") / "主 机") as running:
        yield running


@pytest.fixture
def own_host(spare_host):
    """Gives a test an empty host with its own config, which it may stop, restart or reload."""
    return spare_host.renew


@pytest.fixture
def start_host(start_dsh):
    """Starts hosts for a test that needs other rows or plugins, or that breaks them for good."""
    return partial(start_dsh, kind=Host)


@pytest.fixture
def parent(host):
    return host.new_session("The staging port is 7413.")
