"""Finds the plugins and sets each one up. One that fails is named, and the others go on."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from aux_chat.channel import config, hooks, inspection
from aux_chat.channel.app import BaseApp
from aux_chat.channel.errors import SetupError
from aux_chat.channel.problems import problems
from aux_chat.channel.registry import Registry
from aux_chat.host.home import Home
from aux_chat.host.port import Host

_SETUP_SECONDS = 2


def is_ours(plugin: EntryPoint) -> bool:
    return plugin.dist is not None and plugin.dist.name == "dsh-aux-chat"


def installed() -> list[EntryPoint]:
    """Lists the plugins. Our own come first, so that no other can take their names."""
    return sorted(entry_points(group="aux_chat"), key=lambda each: (not is_ours(each), each.name))


class Loader:
    def __init__(self, plugins: list[EntryPoint], registry: Registry, app: type[BaseApp]) -> None:
        self.plugins = plugins
        self._registry = registry
        self._app = app

    def register(self, blockers: Collection[str] = ()) -> dict[EntryPoint, Any]:
        """Imports the plugins and registers their hooks. Returns the modules of those that work.

        `blockers` are the plugins for whose sake an earlier sidecar had to be ended.
        """
        modules: dict[EntryPoint, Any] = {}
        names: set[str] = set()
        for plugin in self.plugins:
            if plugin.name in names:
                what = f"is installed twice; {plugin.value} is ignored"
                problems.report(plugin.name, what, "Uninstall one.")
                continue
            names.add(plugin.name)
            with self._off_if_it_fails(plugin):
                if plugin.name in blockers:
                    raise SetupError("it blocked the process until that was ended")
                module = plugin.load()
                if hookspecs := getattr(module, "HOOKSPECS", None):
                    self._registry.add_hookspecs(hookspecs)
                modules[plugin] = module
        # Only now, since a plugin may implement the hooks of one that is imported after it.
        for plugin, module in modules.items():
            with self._off_if_it_fails(plugin):
                self._registry.add_listeners(plugin.name, module)
        return {each: modules[each] for each in modules if each.name not in self._registry.failures}

    async def load(self, host: Host, row: object, blockers: Collection[str] = ()) -> None:
        """Registers the plugins, and calls each one's `setup` with its part of the config row."""
        modules = self.register(blockers)
        owners = (
            each.name for each in modules if getattr(modules[each], "TOP_LEVEL_CONFIG", False)
        )
        names = [each.name for each in self.plugins]
        self._registry.sections = config.split(row, names, next(owners, None))
        for plugin in modules:
            with self._off_if_it_fails(plugin):
                Home(host.home).migrate_state(plugin.name)
                app = self._app(plugin.name, host, self._registry)
                for listener in self._registry.listeners("setup"):
                    if hooks.owner(listener) == plugin.name:
                        await hooks.invoke(listener, {"app": app}, _SETUP_SECONDS)
                self._registry.loaded.append(plugin.name)
        for name, keys, nearest in config.unknown_keys(self._registry.sections):
            what = f"ignores a key: {config.describe_unknown(keys, nearest)}"
            problems.report(name, what, "Correct or remove it, in DSH's settings or in the row.")

    @contextmanager
    def _off_if_it_fails(self, plugin: EntryPoint) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            reason = str(error) or type(error).__name__
            if isinstance(error, TimeoutError):
                reason = "its setup did not finish in time"
            self._registry.remove(plugin.name, reason)
            self._registry.lost_functions[plugin.name] = inspection.defined_names(plugin)
            problems.report(
                plugin.name,
                f"is off: {reason}",
                "Correct its config, or update or uninstall it; then restart DSH.",
                None if isinstance(error, SetupError) else error,
            )
