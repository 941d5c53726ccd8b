"""`/api/handoff/`. As in dsh-auto-handoff, a body may hold fields that we do not know."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import anyio
from anyio import to_thread
from msgspec import UNSET, UnsetType

from aux_chat import Call, Host, Ok, Record, Refusal
from handoff.config import Config
from handoff.contract import PendingRecord
from handoff.journal import dated
from handoff.legacy.state_files import StateFiles
from handoff.memory.store import Summary
from handoff.planner import Planner
from handoff.record import Handoff
from handoff.runner import Runner
from handoff.triggers.monitor import Monitor
from handoff.triggers.presence import BRIEFLY_MS, EVERY_SESSION, Presence
from handoff.triggers.wrap_up import WrapUp

_WRAP_UP_WORD = "收尾"
_LOG_LINES = 20

_GATEWAY_BASE = "http://127.0.0.1:3080"
"""Scripts may read this field of the health reply. Nothing is sent there."""


class Empty(Record):
    pass


class DraftReport(Record):
    has_draft: bool
    session_id: str = ""
    window_id: str = ""


class PendingReply(Record):
    ok: Literal[True]
    pending: PendingRecord | None
    note: str | UnsetType = UNSET
    fire: Literal[True] | UnsetType = UNSET
    session_id: str | UnsetType = UNSET


class AckBody(Record):
    at: str | None = None
    session_id: str | None = None


class AckReply(Record):
    ok: Literal[True]
    at: str


class Drill(Record):
    keyword: str
    sandbox_root: str


class HealthReply(Record):
    ok: Literal[True]
    plugin: Literal["auto-handoff"]
    dry_run: bool
    trigger_ratio: float
    min_turns: int
    cooldown_ms: int
    handoff_max_chars: int
    device: str
    legacy_device: str
    legacy_boundary: str
    root: str | None
    gateway_base: str
    drill: Drill


class PendingOutline(Record):
    at: str
    seq: int | None
    source_session: str | None
    new_session_id: str | None
    handoff_chars: int
    handled_at: str | None


class Ratio(Record):
    ratio: float
    tokens: int
    context_window: int
    basis: Literal["projection", "tokenMeter"]


class StatusReply(Record):
    ok: Literal[True]
    pending: PendingOutline | None
    last_ratio: Ratio | None
    last_decision: str | None
    log_file: str
    logs: list[str]
    archive: Summary | None
    warnings: list[str]


class FireBody(Record):
    session_id: str | None = None


class FireReply(Record):
    ok: Literal[True]
    fire: bool
    """False under `dryRun`, where the page offers the handoff instead."""
    session_id: str


@dataclass
class HandoffRoutes:
    host: Host
    config: Config
    runner: Runner
    files: StateFiles
    planner: Planner
    presence: Presence
    wrap_up: WrapUp
    monitor: Monitor
    _fired: str | None = field(default=None, init=False)
    _taking: anyio.Lock = field(default_factory=anyio.Lock, init=False)

    async def pending(self, _: Empty, call: Call) -> PendingReply:
        return self._reply(self.files.current(await self.files.handoffs()))

    async def take(self, _: Empty, call: Call) -> PendingReply:
        async with self._taking:  # Or two callers could get the same record.
            pending = self.files.pending(await self.files.handoffs())
            if pending:
                await self.runner.acknowledge(pending[-1], "take", archive_source=False)
        return self._reply(pending[-1] if pending else None)

    async def ack(self, body: AckBody, _: Call) -> AckReply:
        handoffs = await self.files.handoffs()
        handoff = dated(handoffs, body.at) if body.at else self._only_pending(handoffs, body)
        if handoff is None:
            raise self._conflict("no handoff has that `at`", handoffs)
        archive_source = self.config.archive_source
        await self.runner.acknowledge(handoff, body.session_id, archive_source=archive_source)
        return AckReply(True, handoff.at)

    def health(self, _: Empty, call: Call) -> HealthReply:
        config, root = self.config, self.planner.memory.root()
        return HealthReply(
            ok=True,
            plugin="auto-handoff",
            dry_run=config.dry_run,
            trigger_ratio=config.trigger_ratio,
            min_turns=config.min_turns,
            cooldown_ms=config.cooldown_ms,
            handoff_max_chars=config.handoff_max_chars,
            device=config.device,
            legacy_device=config.legacy_device,
            legacy_boundary=config.legacy_boundary,
            root=str(root) if root else None,
            gateway_base=_GATEWAY_BASE,
            drill=Drill(config.drill_keyword, "（已配）" if config.sandbox_root else ""),
        )

    async def status(self, _: Empty, call: Call) -> StatusReply:
        current, seen = self.files.current(await self.files.handoffs()), self.monitor.last_occupancy
        ratio = Ratio(seen.ratio, seen.tokens, seen.context_window, seen.basis) if seen else None
        return StatusReply(
            ok=True,
            pending=_outline(PendingRecord.of(current)) if current else None,
            last_ratio=ratio,
            last_decision=self.monitor.last_decision,
            log_file=str(self.host.log_file),
            logs=await to_thread.run_sync(_last_lines, self.host.log_file),
            archive=await self.planner.memory.summary(),
            warnings=await self.files.journal.warnings(),
        )

    async def fire(self, body: FireBody, _: Call) -> FireReply:
        session_id = body.session_id or self.monitor.last_active
        if session_id is None:
            reason = "no session has been active; give `sessionId`"
            raise Refusal("invalid-request", reason, status=409)
        chain = await self.planner.histories.chain((await self.planner.source(session_id)).id)
        latest = next(chain.user_words(newest_first=True), None)
        if latest is None or latest.entry.text != _WRAP_UP_WORD:
            reason = f"the latest user message of {session_id} is not {_WRAP_UP_WORD}"
            raise Refusal("invalid-request", reason, status=409)
        await self.wrap_up.finish(session_id)
        self._fired = None if self.config.dry_run else session_id
        return FireReply(True, not self.config.dry_run, session_id)

    def fire_ack(self, _: Empty, call: Call) -> Ok:
        self._fired = None
        return Ok(True)

    def draft_report(self, report: DraftReport, _: Call) -> Ok:
        drafts = [report.session_id or EVERY_SESSION] if report.has_draft else []
        self.presence.report((report.session_id, report.window_id), drafts, BRIEFLY_MS)
        self.runner.nudge()
        return Ok(True)

    def _only_pending(self, handoffs: list[Handoff], body: AckBody) -> Handoff:
        pending = self.files.pending(handoffs)
        own = [each for each in pending if body.session_id in (each.source_id, each.successor_id)]
        found = (own if body.session_id else []) or pending
        if not found:
            raise self._conflict("no handoff is pending", handoffs)
        if len(found) > 1:
            raise self._conflict("several handoffs are pending; name one by `at`", handoffs)
        return found[0]

    def _conflict(self, reason: str, handoffs: list[Handoff]) -> Refusal:
        current = self.files.current(handoffs)
        return Refusal("not-registered", reason, status=409, current=current and current.at)

    def _reply(self, handoff: Handoff | None) -> PendingReply:
        return PendingReply(
            ok=True,
            pending=PendingRecord.of(handoff) if handoff else None,
            note=UNSET if handoff else "no handoff is pending",
            fire=True if self._fired else UNSET,
            session_id=self._fired or UNSET,
        )


def _last_lines(file: Path) -> list[str]:
    return file.read_text(encoding="utf-8").splitlines()[-_LOG_LINES:] if file.exists() else []


def _outline(record: PendingRecord) -> PendingOutline:
    return PendingOutline(
        at=record.at,
        seq=record.seq,
        source_session=record.source_session,
        new_session_id=record.new_session_id,
        handoff_chars=record.handoff_chars,
        handled_at=record.handled_at or None,
    )
