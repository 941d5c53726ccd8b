"""The payloads and results of the handoff commands. See docs/TRANSPORT.md before any change."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from aux_chat import Occupancy, Operation, Record, Refusal
from handoff.briefing.pack import length
from handoff.config import MAX_TASK_CHARS
from handoff.memory.store import Summary
from handoff.record import Handoff, State

Task = Annotated[str, Meta(max_length=MAX_TASK_CHARS)]


class Addressed(Operation):
    session_id: str | UnsetType = UNSET
    """If given, it must be the addressed session."""


class TaskPayload(Addressed):
    task: Task = ""


class PreviewPayload(TaskPayload):
    briefing: bool = False
    """Off unless asked for, because DSH logs a command's result."""


class CancelPayload(Addressed):
    new_session_id: str | UnsetType = UNSET
    """Names one of several. Without it, the latest is cancelled."""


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

    @classmethod
    def of(
        cls, handoff: Handoff, repeated: bool, operation_id: str | UnsetType = UNSET
    ) -> "StartResult":
        if handoff.state in (State.HELD, State.CANCELLED, State.EXPIRED):
            raise Refusal("invalid-request", "it was stopped or cancelled while it was prepared")
        is_done = handoff.state is not State.WAITING
        return cls(
            ok=True,
            state="done" if is_done else "waiting",
            new_session_id=handoff.successor_id,
            repeated=repeated,
            warnings=list(handoff.warnings),
            at=handoff.at if is_done else UNSET,
            operation_id=operation_id,
        )


class CancelResult(Record):
    ok: Literal[True]
    task: str
    """The next task that will now not be sent."""
    operation_id: str | UnsetType = UNSET


class PreviewResult(Record):
    ok: Literal[True]
    handoff: str
    handoff_chars: int
    briefing: str | UnsetType = UNSET


class PendingRecord(Record):
    at: str
    mode: str
    seq: int | None
    source_session: str | None
    new_session_id: str | None
    handoff: str
    handoff_chars: int
    note: str
    handled_at: str | UnsetType = UNSET
    handled_by: str | UnsetType | None = UNSET

    @classmethod
    def of(cls, handoff: Handoff) -> "PendingRecord":
        pack = handoff.plan.pack if handoff.plan else ""
        return cls(
            at=handoff.at,
            mode="auto" if handoff.trigger == "switch" else "auto-live",
            seq=handoff.diary_number,
            source_session=handoff.source_id or handoff.source_label,
            new_session_id=handoff.successor_id if handoff.state is State.DONE else None,
            handoff=pack,
            handoff_chars=length(pack),
            note=" ".join(filter(None, [handoff.error, *handoff.warnings])),
            handled_at=handoff.handled_at or UNSET,
            handled_by=handoff.handled_by if handoff.handled_at else UNSET,
        )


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
