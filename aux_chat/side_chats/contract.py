"""The payloads and results of the side-chat commands. See docs/TRANSPORT.md before any change."""

from typing import Literal

from msgspec import UNSET, UnsetType

from aux_chat import SESSION_ID, Operation, Payload, Record, Refusal

Form = Literal["full", "summary", "none"]
Obstacle = Literal[
    "off", "empty", "unreadable", "cold", "context-full", "model", "tools", "system-prompt"
]


class InitPayload(Payload):
    session_id: str
    mirror_of: str
    mode: Literal["create", "reclaim"] = "create"
    request_id: str | UnsetType = UNSET
    resumable: bool = False
    """Once it has been used, it outlasts a restart of DSH."""
    follow: bool = False
    """It catches up with its parent before each question."""


class Info(Record, kw_only=True):
    session_id: str
    mirror_of: str
    cwd: str
    provider: str | UnsetType = UNSET
    model: str | UnsetType = UNSET
    reasoning_effort: str | UnsetType = UNSET
    permission_preset: str
    created_at: int
    host_generation: str


class Inherited(Record):
    """The mirror, measured."""

    form: Form
    entries: int
    chars: int
    truncated: bool
    omitted: int


class Shared(Record):
    """The parent's own history, sent in place of the mirror, or the reason why it is not."""

    active: bool
    messages: int
    chars: int
    reason: Obstacle | UnsetType = UNSET


class InitResult(Record):
    ok: Literal[True]
    info: Info
    warnings: list[str]
    downgrade: Form
    inherited: Inherited
    shared: Shared | UnsetType = UNSET
    reclaimed: Literal[True] | UnsetType = UNSET


class ChatPayload(Operation):
    session_id: str


class EndResult(Record):
    ok: Literal[True]
    session_id: str
    log_removed: bool
    cache_removed: bool
    marker_removed: bool
    workspace_detached: bool
    operation_id: str | UnsetType = UNSET


class KeepResult(Record):
    ok: Literal[True]
    session_id: str
    operation_id: str | UnsetType = UNSET
    waiting: Literal[True] | UnsetType = UNSET
    """It is at work, and is kept once that has ended."""


class SyncResult(Record):
    ok: Literal[True]
    session_id: str
    moved: bool
    """False if the parent has had no message since."""
    inherited: Inherited
    shared: Shared
    operation_id: str | UnsetType = UNSET


def not_registered(session_id: str) -> Refusal:
    return Refusal("not-registered", f"{session_id} is gone, or is not a side chat")


def check_id(field: str, text: str) -> None:
    if not SESSION_ID.fullmatch(text):
        raise Refusal("invalid-session-id", f"`{field}` must match {SESSION_ID.pattern}")


def check_target(session_id: str, addressed: str) -> None:
    if session_id != addressed:
        raise Refusal("wrong-target", f"send this to {session_id} itself, not to {addressed}")
