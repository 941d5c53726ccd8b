"""A scratch DSH and a scripted model, for tests, `aux-chat selftest` and `--demo`."""

from aux_chat.client import CommandError, RpcError
from aux_chat.testing.client import Client, wait_for
from aux_chat.testing.live import Check, LiveChecks, LiveHost, notes
from aux_chat.testing.model import ModelRequest, Reply, ScriptedModel
from aux_chat.testing.scratch import ScratchHost

__all__ = [
    "Check",
    "Client",
    "CommandError",
    "LiveChecks",
    "LiveHost",
    "ModelRequest",
    "Reply",
    "RpcError",
    "ScratchHost",
    "ScriptedModel",
    "notes",
    "wait_for",
]
