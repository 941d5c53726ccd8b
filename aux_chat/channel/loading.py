"""Finds the plugins and sets each one up. One that fails is named, and the others go on."""

from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from loguru import logger

from aux_chat.channel import hooks
from aux_chat.channel.app import App
from aux_chat.channel.errors import SetupError
from aux_chat.channel.registry import Registry
from aux_chat.host.port import Host

TOP_LEVEL_PLUGIN = "aux"
"""Its config keys sit at the top of the row, where the frozen contract has them."""


def installed() -> list[EntryPoint]:
    """Our own come first, so that no other plugin can take their names."""
    return sorted(
        entry_points(group="aux_chat"),
        key=lambda each: (each.dist is None or each.dist.name != "dsh-aux-chat", each.name),
    )


async def load(
    plugins: list[EntryPoint], registry: Registry, host: Host, row: object
) -> dict[str, str]:
    """Returns why, for each plugin that did not load."""
    configs = _split_config(row, {plugin.name for plugin in plugins})
    failures = {}
    for plugin in plugins:
        name = plugin.name
        try:
            registry.add_listeners(name, plugin.load())
            own = [each for each in registry.listeners("setup") if hooks.owner(each) == name]
            await hooks.gather(own, name, app=App(name, host, registry, configs.get(name, {})))
            _check_declarations(registry, name)
        except Exception as error:
            registry.remove(name)
            failures[name] = str(error) or type(error).__name__
            traceback = None if isinstance(error, SetupError) else error
            logger.opt(exception=traceback).error("plugin {} is off: {}", name, failures[name])
    return failures


def _split_config(row: object, names: set[str]) -> dict[str, Any]:
    if not isinstance(row, Mapping):
        return {TOP_LEVEL_PLUGIN: row}
    sections = names - {TOP_LEVEL_PLUGIN}
    return {
        **{name: row[name] for name in sections if row.get(name) is not None},
        TOP_LEVEL_PLUGIN: {key: value for key, value in row.items() if key not in sections},
    }


def _check_declarations(registry: Registry, plugin: str) -> None:
    """Fails now, for this plugin, what would otherwise fail the manifest or the first call."""
    for endpoint in registry.endpoints.values():
        if endpoint.plugin == plugin:
            try:
                _ = endpoint.payload_type, endpoint.declaration()
            except (KeyError, TypeError) as error:
                raise SetupError(
                    f"the handler of {endpoint.name} needs a payload annotated with a Struct"
                ) from error
