"""A scratch DSH and a scripted model, for tests, `aux-chat selftest` and `--demo`."""

from aux_chat.testing.client import Client, CommandError, RpcError, wait_for
from aux_chat.testing.model import ModelRequest, Reply, ScriptedModel
from aux_chat.testing.scratch import ScratchHost

Check = tuple[str, bool, object]
"""For the `selftest` hook: what should hold, whether it does, and what was seen."""

__all__ = [
    "Check",
    "Client",
    "CommandError",
    "ModelRequest",
    "Reply",
    "RpcError",
    "ScratchHost",
    "ScriptedModel",
    "wait_for",
]
