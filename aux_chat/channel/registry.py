"""What the plugins have registered, and who registered it."""

from typing import Any

import msgspec
import pluggy

from aux_chat.channel import hooks
from aux_chat.channel.config import Section
from aux_chat.channel.endpoints import Endpoint
from aux_chat.channel.errors import SetupError


class Registry:
    def __init__(self, hookspecs: object) -> None:
        self._manager = pluggy.PluginManager("aux_chat")
        self.add_hookspecs(hookspecs)
        self._claimed_only: set[str] = set()
        self._ordered: dict[str, list[pluggy.HookImpl]] = {}
        """Kept, because a text filter is called for each message of a log."""
        self.endpoints: dict[tuple[str, str], Endpoint] = {}
        self.watches: set[tuple[str, str]] = set()
        """Each a plugin and a type of log event."""
        self.keywords: dict[str, tuple[str, str]] = {}
        """The plugin and the command line, by keyword."""
        self.loaded: list[str] = []
        self.failures: dict[str, str] = {}
        """Why each plugin that is off is off."""
        self.lost_functions: dict[str, set[str]] = {}
        """The functions that each plugin that is off defines."""
        self.sections: dict[str, Section] = {}
        """Each plugin's part of the config row."""
        self.claims: dict[str, str] = {}
        """The plugin that has claimed each session."""

    def add_hookspecs(self, namespace: Any) -> None:
        """Declares the hooks that are marked `hookspec` in a module or class."""
        self._manager.add_hookspecs(namespace)

    def add_endpoint(self, endpoint: Endpoint) -> None:
        # Fails now, for this plugin, what would otherwise fail the manifest or the first call.
        _ = endpoint.payload_type, msgspec.json.encode(endpoint.declaration())
        taken = self.endpoints.setdefault((endpoint.kind, endpoint.name), endpoint)
        if taken is not endpoint:
            raise SetupError(f"the {taken.kind} {taken.name} belongs to plugin {taken.plugin}")

    def add_keyword(self, plugin: str, word: str, line: str) -> None:
        if word in self.keywords:
            raise SetupError(f"the keyword {word} is taken, by plugin {self.keywords[word][0]}")
        self.keywords[word] = plugin, line

    def add_listeners(self, plugin: str, listeners: object, *, claimed_only: bool = False) -> None:
        name = f"{plugin}#{id(listeners)}"
        self._ordered.clear()
        self._manager.register(listeners, name)
        self._manager.check_pending()  # Otherwise a misspelt hook would just never be called.
        for hook in self._manager.get_hookcallers(listeners) or []:
            if any(each.wrapper or each.hookwrapper for each in hook.get_hookimpls()):
                raise SetupError(f"{hook.name} cannot be a wrapper; wrappers cannot await")
        if claimed_only:
            self._claimed_only.add(name)

    def remove(self, plugin: str, reason: str) -> None:
        self.failures[plugin] = reason
        self._ordered.clear()
        self.keywords = {word: each for word, each in self.keywords.items() if each[0] != plugin}
        for name, _ in self._manager.list_name_plugin():
            if name.partition("#")[0] == plugin:
                self._manager.unregister(name=name)
        self.endpoints = {
            key: each for key, each in self.endpoints.items() if each.plugin != plugin
        }

    def describe_failures(self) -> list[str]:
        return [f"plugin {plugin} is off: {reason}" for plugin, reason in self.failures.items()]

    def listeners(self, hook: str) -> list[pluggy.HookImpl]:
        if hook not in self._ordered:
            self._ordered[hook] = hooks.in_host_order(getattr(self._manager.hook, hook))
        return self._ordered[hook]

    def listeners_about(self, session_id: str | None, hook: str) -> list[pluggy.HookImpl]:
        """Returns a hook's listeners, less those that hear only of other sessions."""
        claimant = self.claims.get(session_id or "")
        return [
            each
            for each in self.listeners(hook)
            if each.plugin_name not in self._claimed_only or hooks.owner(each) == claimant
        ]
