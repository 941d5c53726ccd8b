"""Calls hooks. pluggy registers and checks them, but cannot await, so the loops are ours."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, TypeVar

import anyio
import pluggy
from loguru import logger

from aux_chat.channel.endpoints import resolve

T = TypeVar("T")
Listeners = Sequence[pluggy.HookImpl]

TIMEOUT_SECONDS = 30


def owner(listener: pluggy.HookImpl) -> str:
    """The plugin that a listener belongs to."""
    return listener.plugin_name.partition("#")[0]


def in_host_order(hook: pluggy.HookCaller) -> list[pluggy.HookImpl]:
    """As DSH orders its listeners: `tryfirst` prepends, the rest follow oldest first."""
    newest_first = hook.get_hookimpls()[::-1]
    return [
        *(each for each in newest_first if each.tryfirst),
        *(each for each in reversed(newest_first) if not (each.tryfirst or each.trylast)),
        *(each for each in newest_first if each.trylast and not each.tryfirst),
    ]


async def gather(listeners: Listeners, required: str | None = None, /, **args: object) -> list[Any]:
    """The results that are not None. A listener that fails is skipped, unless it is `required`."""
    results = []
    for listener in listeners:
        try:
            with anyio.fail_after(TIMEOUT_SECONDS):
                results.append(await _invoke(listener, args))
        except Exception:
            _excuse(listener, required)
    return [result for result in results if result is not None]


async def side_by_side(listeners: Listeners) -> None:
    """With no time limit. A listener that fails does not stop the others."""

    async def run(listener: pluggy.HookImpl) -> None:
        try:
            await _invoke(listener, {})
        except Exception:
            _excuse(listener, None)

    async with anyio.create_task_group() as tasks:
        for listener in listeners:
            tasks.start_soon(run, listener)


async def waterfall(
    listeners: Listeners,
    last: Callable[[], Awaitable[T]],
    required: str | None = None,
    /,
    **args: object,
) -> T:
    """Each listener gets `next`, which runs the later ones and then `last`.

    A listener that fails is skipped, unless it is `required`: the rest runs, or its result stands.
    """
    if not listeners:
        return await last()
    rest = _Once(lambda: waterfall(listeners[1:], last, required, **args))
    try:
        result: T = await _invoke(listeners[0], {**args, "next": rest})
    except Exception as error:
        if error is rest.error:
            raise
        _excuse(listeners[0], required)
        return await rest()
    return result


class _Once(Generic[T]):
    """Runs at the first call, and gives every later call the same result or error."""

    def __init__(self, run: Callable[[], Awaitable[T]]) -> None:
        self._run = run
        self._lock = anyio.Lock(fast_acquire=True)
        self._results: list[T] = []
        self.error: Exception | None = None

    async def __call__(self) -> T:
        async with self._lock:
            if self.error:
                raise self.error
            if not self._results:
                try:
                    self._results.append(await self._run())
                except Exception as error:
                    self.error = error
                    raise
            return self._results[0]


async def _invoke(listener: pluggy.HookImpl, args: dict[str, object]) -> Any:
    wanted = (*listener.argnames, *listener.kwargnames)
    return await resolve(listener.function(**{name: args[name] for name in wanted if name in args}))


def _excuse(listener: pluggy.HookImpl, required: str | None) -> None:
    """Call this while handling the listener's error."""
    if owner(listener) == required:
        raise
    logger.exception("plugin {} failed in {}", owner(listener), listener.function.__name__)
