"""What the plugins have registered, and who registered it."""

from types import ModuleType

import pluggy

from aux_chat.channel import hooks
from aux_chat.channel.endpoints import Endpoint
from aux_chat.channel.errors import SetupError


class Registry:
    def __init__(self, hookspecs: ModuleType) -> None:
        self._manager = pluggy.PluginManager("aux_chat")
        self._manager.add_hookspecs(hookspecs)
        self._claimed_only: set[str] = set()
        self.endpoints: dict[tuple[str, str], Endpoint] = {}
        self.watched_events: set[str] = set()
        self.keywords: dict[str, str] = {}
        self.claims: dict[str, str] = {}
        """The plugin that has claimed each session."""

    def add_endpoint(self, endpoint: Endpoint) -> None:
        taken = self.endpoints.setdefault((endpoint.kind, endpoint.name), endpoint)
        if taken is not endpoint:
            raise SetupError(f"the {taken.kind} {taken.name} belongs to plugin {taken.plugin}")

    def add_listeners(self, plugin: str, listeners: object, *, claimed_only: bool = False) -> None:
        name = f"{plugin}#{id(listeners)}"
        self._manager.register(listeners, name)
        self._manager.check_pending()  # Otherwise a misspelt hook would just never be called.
        for hook in self._manager.get_hookcallers(listeners) or []:
            if any(each.wrapper or each.hookwrapper for each in hook.get_hookimpls()):
                raise SetupError(f"{hook.name} cannot be a wrapper; wrappers cannot await")
        if claimed_only:
            self._claimed_only.add(name)

    def remove(self, plugin: str) -> None:
        for name, _ in self._manager.list_name_plugin():
            if name.partition("#")[0] == plugin:
                self._manager.unregister(name=name)
        self.endpoints = {
            key: each for key, each in self.endpoints.items() if each.plugin != plugin
        }

    def listeners(self, hook: str) -> list[pluggy.HookImpl]:
        return hooks.in_host_order(getattr(self._manager.hook, hook))

    def listeners_about(self, session_id: str | None, hook: str) -> list[pluggy.HookImpl]:
        """Leaves out those that hear only of their plugin's own sessions, unless this is one."""
        claimant = self.claims.get(session_id or "")
        return [
            each
            for each in self.listeners(hook)
            if each.plugin_name not in self._claimed_only or hooks.owner(each) == claimant
        ]
