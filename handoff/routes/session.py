"""`/api/session/`: a switch with a text that the caller has written."""

from pathlib import Path
from typing import Literal

from msgspec import UNSET, UnsetType, structs

from aux_chat import Call, Record, Refusal
from handoff.parts import Parts
from handoff.planning import next_title
from handoff.routes.page import Empty
from handoff.state.journal import Plan, Wishes
from handoff.state.queue import PendingRecord
from handoff.switch import new_handoff

MAX_BODY_BYTES = 4 * 2**20


class SwitchBody(Record):
    handoff: str
    source_session: str | None = None
    source_title: str | None = None
    seq: int | None = None
    cwd: str | None = None
    provider: str | None = None
    model: str | None = None
    agent_preset: str | None = None
    permission_preset: str | None = None


class Made(Record):
    new_session_id: str


class SwitchReply(Record):
    ok: Literal[True]
    pending: Made


class PendingReply(Record):
    ok: Literal[True]
    pending: PendingRecord | None
    empty: bool
    stale: bool


class AckBody(Record):
    at: str


class AckReply(Record):
    ok: Literal[True]
    acked: bool
    duplicate: Literal[True] | UnsetType = UNSET
    note: str | UnsetType = UNSET


class HealthReply(Record):
    ok: Literal[True]
    plugin: Literal["dsh-auto-handoff"]
    part: Literal["session-switch"]
    half: Literal["host"]
    state_dir: str


class SessionRoutes:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    async def switch(self, body: SwitchBody, _: Call) -> SwitchReply:
        parts = self._parts
        _check(body)
        # A script may name a source that this host does not have. It still counts for the limit.
        known = body.source_session and await parts.app.host.describe(body.source_session)
        source = await parts.planner.source(known.id, may_be_blank=True) if known else None
        handoff = new_handoff(source.id if source else None, "switch")
        handoff.source_label, handoff.diary_number = body.source_session or None, body.seq

        plan = Plan(pack="", title=next_title(None), cwd=None, settings=None)
        if source:
            handoff.goal_was_armed = source.goal is not None and source.goal.armed
            plan = await parts.planner.carry_over(source, handoff)
        if body.cwd and body.cwd != plan.cwd:
            plan.cwd = body.cwd
            if plan.settings:
                plan.settings = structs.replace(
                    plan.settings, directory=body.cwd, workspace_id=None
                )
        plan.pack = body.handoff
        plan.title = next_title(body.source_title) if body.source_title else plan.title
        plan.wishes = Wishes(body.provider, body.model, body.agent_preset, body.permission_preset)
        await parts.switch.switch_now(handoff, plan)
        return SwitchReply(True, Made(handoff.successor_id))

    def pending(self, _: Empty, call: Call) -> PendingReply:
        current = self._parts.queue.current()
        if current and current.pending:
            return PendingReply(True, PendingRecord.of(current), empty=False, stale=False)
        return PendingReply(True, None, empty=True, stale=bool(current and not current.handled_at))

    async def ack(self, body: AckBody, _: Call) -> AckReply:
        if not body.at:
            raise Refusal("bad-payload", "`at` is empty")
        for handoff in self._parts.queue.records():
            if handoff.at == body.at:
                await self._parts.acks.acknowledge(handoff, None, archive=True)
                if handoff.handled_at:
                    return AckReply(True, acked=True, duplicate=True, note="acknowledged before")
                return AckReply(True, acked=True)
        return AckReply(True, acked=False, note="no handoff has that `at`")

    def health(self, _: Empty, call: Call) -> HealthReply:
        folder = str(self._parts.folder.path)
        return HealthReply(True, "dsh-auto-handoff", "session-switch", "host", folder)


def _check(body: SwitchBody) -> None:
    if not body.handoff.strip():
        raise Refusal("bad-payload", "`handoff` is blank")
    if body.cwd and not (Path(body.cwd).is_absolute() and Path(body.cwd).is_dir()):
        raise Refusal("bad-payload", "`cwd` is not the absolute path of a folder")
