"""The payloads and results of the handoff commands. See docs/TRANSPORT.md before any change."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from aux_chat import Occupancy, Operation, Record
from handoff.state.journal import Handoff
from handoff.story.pack import length

MAX_TASK_CHARS = 20_000


class Addressed(Operation):
    session_id: str | UnsetType = UNSET
    """If given, it must be the addressed session."""


class TaskPayload(Addressed):
    task: Annotated[str, Meta(max_length=MAX_TASK_CHARS)] = ""


class AckPayload(Addressed, kw_only=True):
    at: str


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
            seq=None,
            source_session=handoff.source_id,
            new_session_id=handoff.successor_id if handoff.state == "done" else None,
            handoff=pack,
            handoff_chars=length(pack),
            note=" ".join(filter(None, [handoff.error, *handoff.warnings])),
            handled_at=handoff.handled_at or UNSET,
            handled_by=handoff.handled_by if handoff.handled_at else UNSET,
        )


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
    warnings: list[str]
