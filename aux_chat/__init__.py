"""Side chats and handoffs for DSH. Plugins import the names in `api` from here."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aux_chat.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """Imports the API at its first use, since `aux-chat ask` has no time to spare for it."""
        return getattr(import_module("aux_chat.api"), name)
