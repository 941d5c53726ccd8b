"""The public API for plugins. Side chats are built on it, like anyone's plugin."""

from aux_chat.channel.app import App, Origin
from aux_chat.channel.endpoints import Call
from aux_chat.channel.errors import Refusal
from aux_chat.channel.payloads import Operation, Payload, Token
from aux_chat.hookspecs import Next, hookimpl
from aux_chat.host.link import HostError
from aux_chat.host.port import Host
from aux_chat.host.records import (
    Erased,
    Event,
    Excerpt,
    History,
    Layout,
    Message,
    Model,
    Record,
    Request,
    Rule,
    Section,
    Session,
    Setup,
    Step,
    ToolCall,
)
from aux_chat.toolkit.concurrency import Locks, together
from aux_chat.toolkit.files import write_atomically
from aux_chat.toolkit.text import defuse, is_chinese, shorten

__all__ = [
    "App",
    "Call",
    "Erased",
    "Event",
    "Excerpt",
    "History",
    "Host",
    "HostError",
    "Layout",
    "Locks",
    "Message",
    "Model",
    "Next",
    "Operation",
    "Origin",
    "Payload",
    "Record",
    "Refusal",
    "Request",
    "Rule",
    "Section",
    "Session",
    "Setup",
    "Step",
    "Token",
    "ToolCall",
    "defuse",
    "hookimpl",
    "is_chinese",
    "shorten",
    "together",
    "write_atomically",
]
