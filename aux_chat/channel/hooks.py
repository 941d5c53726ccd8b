"""Calls hooks. pluggy registers and checks them, but cannot await, so the loops are ours."""

import math
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import anyio
import pluggy

from aux_chat.channel.endpoints import resolve
from aux_chat.channel.errors import Refusal
from aux_chat.channel.inspection import never_returns
from aux_chat.channel.problems import problems

T = TypeVar("T")
Listeners = Sequence[pluggy.HookImpl]

TIMEOUT_SECONDS = 5

_FAILURE = (Exception, SystemExit)


def owner(listener: pluggy.HookImpl) -> str:
    """Returns the plugin that a listener belongs to."""
    return listener.plugin_name.partition("#")[0]


def in_host_order(hook: pluggy.HookCaller) -> list[pluggy.HookImpl]:
    """Orders listeners as DSH does: `tryfirst` prepends, and the rest follow oldest first."""
    newest_first = hook.get_hookimpls()[::-1]
    return [
        *(each for each in newest_first if each.tryfirst),
        *(each for each in reversed(newest_first) if not (each.tryfirst or each.trylast)),
        *(each for each in newest_first if each.trylast and not each.tryfirst),
    ]


def call(listener: pluggy.HookImpl, args: dict[str, object]) -> Any:
    """Calls a listener with those of the arguments that it names."""
    wanted = (*listener.argnames, *listener.kwargnames)
    return listener.function(**{name: args[name] for name in wanted if name in args})


async def invoke(listener: pluggy.HookImpl, args: dict[str, object], seconds: float | None) -> Any:
    with anyio.fail_after(seconds):
        return await resolve(call(listener, args))


async def gather(listeners: Listeners, required: str | None = None, /, **args: object) -> list[Any]:
    """Returns the results that are not None. A failure is skipped, unless it is `required`'s."""
    results = []
    for listener in listeners:
        is_required = owner(listener) == required
        with _excusing(listener, unless=is_required):
            results.append(await invoke(listener, args, None if is_required else TIMEOUT_SECONDS))
    return [result for result in results if result is not None]


async def broadcast(listeners: Listeners, seconds: float | None, /, **args: object) -> None:
    """Calls the listeners side by side, so that a slow listener delays no other."""

    async def tell(listener: pluggy.HookImpl) -> None:
        with _excusing(listener):
            await invoke(listener, args, seconds)

    async with anyio.create_task_group() as tasks:
        for listener in listeners:
            tasks.start_soon(tell, listener)


async def veto(listeners: Listeners, /, **args: object) -> None:
    """Raises a `Refusal` if a listener gives a reason, or fails: a broken guard must not pass."""
    for listener in listeners:
        if reason := await _invoke_or_refuse(listener, args):
            raise Refusal("invalid-request", f"plugin {owner(listener)} refused: {reason}")


async def filter_text(listeners: Listeners, text: str) -> str:
    """Passes text through each listener. One that fails refuses, as it may hide a secret."""
    for listener in listeners:
        filtered = await _invoke_or_refuse(listener, {"text": text})
        text = text if filtered is None else str(filtered)
    return text


async def waterfall(
    listeners: Listeners,
    last: Callable[[], Awaitable[T]],
    required: str | None = None,
    /,
    **args: object,
) -> T:
    """Calls the first listener with `next`, which runs the later ones and then `last`.

    A listener that fails is skipped, unless it is `required`: the rest runs, or its result stands.
    """
    if not listeners:
        return await last()
    listener, is_required = listeners[0], owner(listeners[0]) == required
    rest = _Once(lambda: waterfall(listeners[1:], last, required, **args))
    allowed = math.inf if is_required else TIMEOUT_SECONDS
    try:
        with anyio.fail_after(allowed) as scope:

            async def next_off_the_clock() -> T:
                scope.deadline = math.inf
                result = await rest()
                scope.deadline = anyio.current_time() + allowed
                return result

            result: T = await invoke(listener, {**args, "next": next_off_the_clock}, None)
    except anyio.get_cancelled_exc_class():
        if scope.deadline != math.inf:  # The host went on while it had the turn.
            _report(listener, TimeoutError())
        raise
    except _FAILURE as error:
        if is_required or error is rest.error:
            raise
        _report(listener, error)
        return await rest()
    if result is None and never_returns(listener.function):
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


async def _invoke_or_refuse(listener: pluggy.HookImpl, args: dict[str, object]) -> Any:
    with _excusing(listener):
        return await invoke(listener, args, TIMEOUT_SECONDS)
    raise Refusal("invalid-request", f"plugin {owner(listener)} failed in {_name(listener)}")


@contextmanager
def _excusing(listener: pluggy.HookImpl, *, unless: bool = False) -> Iterator[None]:
    try:
        yield
    except _FAILURE as error:
        if unless:
            raise
        _report(listener, error)


def _report(listener: pluggy.HookImpl, error: BaseException) -> None:
    problems.report_failure(owner(listener), _name(listener), error)


def _name(listener: pluggy.HookImpl) -> str:
    return listener.function.__name__
