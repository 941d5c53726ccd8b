from types import SimpleNamespace

import pluggy
import pytest

from aux_chat import hookimpl, hookspecs
from aux_chat.channel import hooks
from aux_chat.channel.errors import SetupError
from aux_chat.channel.registry import Registry

pytestmark = pytest.mark.anyio


async def run(listeners, required=None, host_error=None):
    """Returns the waterfall's result, and how often it reached the host."""
    registry, reached = Registry(hookspecs), []
    for name, listener in listeners.items():
        registry.add_listeners(name, SimpleNamespace(pre_step=listener))

    async def host():
        reached.append(True)
        if host_error:
            raise host_error
        return ["host"]

    result = await hooks.waterfall(registry.listeners("pre_step"), host, required, step=None)
    return result, len(reached)


def adding(name, **options):
    @hookimpl(**options)
    async def listener(next):
        return [name, *await next()]

    return listener


def failing(*, after_next):
    @hookimpl
    async def listener(next):
        if after_next:
            await next()
        raise RuntimeError("broken")

    return listener


async def test_tryfirst_prepends_and_the_rest_run_oldest_first():
    listeners = {
        "z": adding("z", trylast=True),
        "a": adding("a"),
        "x": adding("x", tryfirst=True),
        "b": adding("b"),
        "y": adding("y", tryfirst=True),
    }
    assert await run(listeners) == (["y", "x", "a", "b", "z", "host"], 1)


async def test_returning_without_next_is_a_veto():
    assert await run({"veto": hookimpl(lambda step: None), "a": adding("a")}) == (None, 0)


async def test_calling_next_twice_runs_the_rest_once():
    @hookimpl
    async def twice(next):
        return await next() + await next()

    assert await run({"twice": twice}) == (["host", "host"], 1)


@pytest.mark.parametrize("after_next", [False, True])
async def test_a_failing_listener_is_skipped_unless_it_is_required(after_next):
    listeners = {"a": adding("a"), "bad": failing(after_next=after_next), "b": adding("b")}
    assert await run(listeners) == (["a", "b", "host"], 1)
    with pytest.raises(RuntimeError, match="broken"):
        await run(listeners, required="bad")


async def test_the_hosts_error_passes_through():
    with pytest.raises(KeyError):
        await run({"a": adding("a")}, host_error=KeyError())


def test_a_misspelt_hook_and_a_wrapper_are_refused():
    def wrapper():
        yield

    with pytest.raises(pluggy.PluginValidationError, match="pre_stepp"):
        Registry(hookspecs).add_listeners("a", SimpleNamespace(pre_stepp=adding("a")))
    with pytest.raises(SetupError, match="wrapper"):
        Registry(hookspecs).add_listeners(
            "a", SimpleNamespace(start=hookimpl(wrapper=True)(wrapper))
        )
