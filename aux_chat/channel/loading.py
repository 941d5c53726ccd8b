"""Finds the plugins and sets each one up. One that fails is named, and the others go on."""

from collections.abc import Collection, Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from aux_chat.channel import hooks
from aux_chat.channel.app import App
from aux_chat.channel.errors import SetupError
from aux_chat.channel.problems import problems
from aux_chat.channel.registry import Registry
from aux_chat.host.port import Host

TOP_LEVEL_PLUGIN = "aux"
"""Its config keys sit at the top of the row, where the frozen contract has them."""

_SETUP_SECONDS = 2


def is_ours(plugin: EntryPoint) -> bool:
    return plugin.dist is not None and plugin.dist.name == "dsh-aux-chat"


def installed() -> list[EntryPoint]:
    """Our own come first, so that no other plugin can take their names."""
    return sorted(entry_points(group="aux_chat"), key=lambda each: (not is_ours(each), each.name))


async def load(
    plugins: list[EntryPoint],
    registry: Registry,
    host: Host,
    row: object,
    blockers: Collection[str] = (),
) -> None:
    """`blockers` are the plugins for whose sake an earlier sidecar had to be ended."""
    configs = _split_config(row, {plugin.name for plugin in plugins})
    for plugin in plugins:
        name = plugin.name
        if name in registry.loaded or name in registry.failures:
            problems.report(
                name, f"is installed twice; {plugin.value} is ignored", "Uninstall one."
            )
            continue
        try:
            if name in blockers:
                raise SetupError("it blocked the process until that was ended")
            registry.add_listeners(name, plugin.load())
            app = App(name, host, registry, configs.get(name, {}))
            for listener in registry.listeners("setup"):
                if hooks.owner(listener) == name:
                    await hooks.invoke(listener, {"app": app}, _SETUP_SECONDS)
            registry.loaded.append(name)
        except (Exception, SystemExit) as error:
            reason = (
                "its setup did not finish in time"
                if isinstance(error, TimeoutError)
                else str(error)
            )
            registry.remove(name, reason or type(error).__name__)
            problems.report(
                name,
                f"is off: {registry.failures[name]}",
                "Correct its config, or update or uninstall it; then restart DSH.",
                None if isinstance(error, SetupError) else error,
            )


def _split_config(row: object, names: set[str]) -> dict[str, Any]:
    if not isinstance(row, Mapping):
        return {TOP_LEVEL_PLUGIN: row}
    sections = names - {TOP_LEVEL_PLUGIN}
    return {
        **{name: row[name] for name in sections if row.get(name) is not None},
        TOP_LEVEL_PLUGIN: {key: value for key, value in row.items() if key not in sections},
    }
