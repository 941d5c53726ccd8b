"""The payloads and results of the handoff commands. See docs/TRANSPORT.md before any change."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from aux_chat import Occupancy, Operation, Record
from handoff.memory.archive import Summary
from handoff.state.queue import PendingRecord

MAX_TASK_CHARS = 20_000


class Addressed(Operation):
    session_id: str | UnsetType = UNSET
    """If given, it must be the addressed session."""


class TaskPayload(Addressed):
    task: Annotated[str, Meta(max_length=MAX_TASK_CHARS)] = ""


class PreviewPayload(TaskPayload):
    briefing: bool = False
    """Off unless asked for, because DSH logs a command's result."""


class AckPayload(Addressed, kw_only=True):
    at: str


class StartResult(Record):
    ok: Literal[True]
    state: Literal["done", "waiting"]
    new_session_id: str
    """While it is `waiting`, the id that the successor will have."""
    repeated: bool
    warnings: list[str]
    at: str | UnsetType = UNSET
    operation_id: str | UnsetType = UNSET


class PreviewResult(Record):
    ok: Literal[True]
    handoff: str
    handoff_chars: int
    briefing: str | UnsetType = UNSET


class PendingResult(Record):
    ok: Literal[True]
    pending: PendingRecord | None


class AckResult(Record):
    ok: Literal[True]
    at: str
    operation_id: str | UnsetType = UNSET


class StatusResult(Record):
    ok: Literal[True]
    host_generation: str
    dry_run: bool
    trigger_ratio: float
    occupancy: Occupancy | None
    turns: int
    due: bool
    reason: str
    waiting: bool
    archive: Summary | None
    warnings: list[str]
