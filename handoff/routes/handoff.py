"""`/api/handoff/`. As in dsh-auto-handoff, a body may hold fields that we do not know."""

from contextlib import suppress
from typing import Literal

from msgspec import UNSET, UnsetType

from aux_chat import Call, Record, Refusal
from handoff.memory.archive import Summary
from handoff.parts import Parts
from handoff.routes.page import Empty, Ok
from handoff.state.journal import Handoff
from handoff.state.queue import PendingRecord
from handoff.switch import Repeat
from handoff.watch import Watch

_WRAP_UP_WORD = "收尾"
_LOG_LINES = 20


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


class HandoffRoutes:
    def __init__(self, parts: Parts, watch: Watch) -> None:
        self._parts = parts
        self._watch = watch
        self._fired: str | None = None

    def pending(self, _: Empty, call: Call) -> PendingReply:
        return self._reply(self._parts.queue.current())

    def take(self, _: Empty, call: Call) -> PendingReply:
        waiting = self._parts.queue.unhandled()
        reply = self._reply(waiting[-1] if waiting else None)
        if waiting:
            self._parts.queue.mark_handled(waiting[-1], "take")
        return reply

    async def ack(self, body: AckBody, _: Call) -> AckReply:
        queue = self._parts.queue
        if body.at:
            found = [each for each in queue.records() if each.at == body.at]
        else:
            found = queue.unhandled(body.session_id) or queue.unhandled()
        if len(found) != 1:
            current = queue.current()
            reason = "several handoffs are pending; name one by `at`"
            if not found:
                reason = "no handoff has that `at`" if body.at else "no handoff is pending"
            raise Refusal("not-registered", reason, status=409, current=current and current.at)
        archive = self._parts.config.archive_source
        await self._parts.acks.acknowledge(found[0], body.session_id, archive=archive)
        return AckReply(True, found[0].at)

    def health(self, _: Empty, call: Call) -> HealthReply:
        config, root = self._parts.config, self._parts.archive.root()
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
            gateway_base=config.gateway_base,
            drill=Drill(config.drill_keyword, "（已配）" if config.sandbox_root else ""),
        )

    async def status(self, _: Empty, call: Call) -> StatusReply:
        parts, seen = self._parts, self._watch.last_occupancy
        current, log_file = parts.queue.current(), parts.app.host.log_file
        lines = log_file.read_text(encoding="utf-8").splitlines() if log_file.exists() else []
        return StatusReply(
            ok=True,
            pending=_outline(PendingRecord.of(current)) if current else None,
            last_ratio=Ratio(seen.ratio, seen.tokens, seen.context_window, seen.basis)
            if seen
            else None,
            last_decision=self._watch.last_decision,
            log_file=str(log_file),
            logs=lines[-_LOG_LINES:],
            archive=await parts.archive.summary(),
            warnings=parts.folder.warnings(),
        )

    async def fire(self, body: FireBody, _: Call) -> FireReply:
        parts = self._parts
        session_id = body.session_id or parts.hand.last_active
        if session_id is None:
            raise Refusal(
                "invalid-request", "no session has been active; give `sessionId`", status=409
            )
        chain = await parts.histories.chain((await parts.planner.source(session_id)).id)
        latest = next(chain.user_words(newest_first=True), None)
        if latest is None or latest.entry.text != _WRAP_UP_WORD:
            reason = f"the latest user message of {session_id} is not {_WRAP_UP_WORD}"
            raise Refusal("invalid-request", reason, status=409)
        with suppress(Repeat):
            await parts.hand.raise_for(session_id)
        self._fired = None if parts.config.dry_run else session_id
        return FireReply(True, not parts.config.dry_run, session_id)

    def fire_ack(self, _: Empty, call: Call) -> Ok:
        self._fired = None
        return Ok(True)

    def _reply(self, handoff: Handoff | None) -> PendingReply:
        return PendingReply(
            ok=True,
            pending=PendingRecord.of(handoff) if handoff else None,
            note=UNSET if handoff else "no handoff is pending",
            fire=True if self._fired else UNSET,
            session_id=self._fired or UNSET,
        )


def _outline(record: PendingRecord) -> PendingOutline:
    return PendingOutline(
        at=record.at,
        seq=record.seq,
        source_session=record.source_session,
        new_session_id=record.new_session_id,
        handoff_chars=record.handoff_chars,
        handled_at=record.handled_at or None,
    )
