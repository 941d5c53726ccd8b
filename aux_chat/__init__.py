"""The public API for plugins. Side chats and handoff are built on it, like anyone's plugin."""

from aux_chat.channel.app import App, Origin
from aux_chat.channel.endpoints import Call
from aux_chat.channel.errors import Refusal
from aux_chat.channel.payloads import Operation, Payload, Token
from aux_chat.hookspecs import Next, hookimpl
from aux_chat.host.link import HostError
from aux_chat.host.port import FROM_PLUGIN, VIEW_EVENT, Host
from aux_chat.host.records import (
    Answer,
    Erased,
    Event,
    Excerpt,
    Goal,
    History,
    Layout,
    Match,
    Matches,
    Message,
    Model,
    Occupancy,
    Permissions,
    Pick,
    RawEvent,
    Record,
    Request,
    Rule,
    Section,
    Session,
    Settings,
    Setup,
    Step,
    Todo,
    ToolCall,
)
from aux_chat.host.unicode import decode_json
from aux_chat.toolkit.concurrency import Locks, together
from aux_chat.toolkit.files import remove_drafts, write_atomically
from aux_chat.toolkit.text import defuse, is_chinese, shorten

__all__ = [
    "FROM_PLUGIN",
    "VIEW_EVENT",
    "Answer",
    "App",
    "Call",
    "Erased",
    "Event",
    "Excerpt",
    "Goal",
    "History",
    "Host",
    "HostError",
    "Layout",
    "Locks",
    "Match",
    "Matches",
    "Message",
    "Model",
    "Next",
    "Occupancy",
    "Operation",
    "Origin",
    "Payload",
    "Permissions",
    "Pick",
    "RawEvent",
    "Record",
    "Refusal",
    "Request",
    "Rule",
    "Section",
    "Session",
    "Settings",
    "Setup",
    "Step",
    "Todo",
    "Token",
    "ToolCall",
    "decode_json",
    "defuse",
    "hookimpl",
    "is_chinese",
    "remove_drafts",
    "shorten",
    "together",
    "write_atomically",
]
