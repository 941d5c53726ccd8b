"""A scratch DSH and a scripted model, for tests, `aux-chat selftest` and `--demo`."""

from aux_chat.testing.client import Client, CommandError, RpcError, wait_for
from aux_chat.testing.model import ModelRequest, Reply, ScriptedModel
from aux_chat.testing.scratch import ScratchHost

__all__ = [
    "Client",
    "CommandError",
    "ModelRequest",
    "Reply",
    "RpcError",
    "ScratchHost",
    "ScriptedModel",
    "wait_for",
]
