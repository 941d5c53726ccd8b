"""Gives the commands the installed plugins."""

from collections.abc import Iterator
from typing import Any

from aux_chat import App, hookspecs
from aux_chat.channel import hooks
from aux_chat.channel.loading import Loader, installed
from aux_chat.channel.registry import Registry


def new_loader() -> tuple[Loader, Registry]:
    registry = Registry(hookspecs)
    return Loader(installed(), registry, App), registry


def call_hook(hook: str, /, **args: object) -> Iterator[Any]:
    """Yields each plugin's result that is not None. No plugin is set up for this."""
    loader, registry = new_loader()
    loader.register()
    for listener in registry.listeners(hook):
        if (result := hooks.call(listener, args)) is not None:
            yield result
