"""`/api/session/`: a switch with a text that the caller has written."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from aux_chat import Call, Host, Record, Refusal
from handoff.contract import PendingRecord
from handoff.journal import dated
from handoff.legacy.handoff_routes import Empty
from handoff.legacy.state_files import StateFiles
from handoff.planner import Planner, next_title
from handoff.record import Overrides, Plan
from handoff.runner import Runner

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


@dataclass(frozen=True)
class SessionRoutes:
    host: Host
    runner: Runner
    files: StateFiles
    planner: Planner

    async def switch(self, body: SwitchBody, _: Call) -> SwitchReply:
        _check(body)
        # A script may name a source that this host does not have. It still counts for the limit.
        known = body.source_session and await self.host.describe(body.source_session)
        source = await self.planner.source(known.id, may_be_blank=True) if known else None
        handoff = replace(
            self.runner.new(source.id if source else None, "switch"),
            source_label=body.source_session or None,
            diary_number=body.seq,
            goal_was_armed=bool(source and source.goal and source.goal.armed),
        )
        plan = Plan(pack="", title=next_title(None))
        if source:
            chain = await self.planner.histories.chain(source.id)
            plan = await self.planner.inheritance(source, chain, handoff)
        await self.runner.switch(handoff, _as_asked(plan, body), source)
        return SwitchReply(True, Made(handoff.successor_id))

    async def pending(self, _: Empty, call: Call) -> PendingReply:
        current = self.files.current(await self.files.handoffs())
        if current and current.is_pending(self.host.now_ms()):
            return PendingReply(True, PendingRecord.of(current), empty=False, stale=False)
        return PendingReply(True, None, empty=True, stale=bool(current and not current.handled_at))

    async def ack(self, body: AckBody, _: Call) -> AckReply:
        if not body.at:
            raise Refusal("bad-payload", "`at` is empty")
        handoff = dated(await self.files.handoffs(), body.at)
        if handoff is None:
            return AckReply(True, acked=False, note="no handoff has that `at`")
        await self.runner.acknowledge(handoff, None, archive_source=True)
        if handoff.handled_at:
            return AckReply(True, acked=True, duplicate=True, note="acknowledged before")
        return AckReply(True, acked=True)

    def health(self, _: Empty, call: Call) -> HealthReply:
        folder = str(self.files.folder.path)
        return HealthReply(True, "dsh-auto-handoff", "session-switch", "host", folder)


def _as_asked(plan: Plan, body: SwitchBody) -> Plan:
    if body.cwd and body.cwd != plan.cwd:
        settings = plan.settings and replace(plan.settings, directory=body.cwd, workspace_id=None)
        plan = replace(plan, cwd=body.cwd, settings=settings)
    return replace(
        plan,
        pack=body.handoff,
        title=next_title(body.source_title) if body.source_title else plan.title,
        overrides=Overrides(body.provider, body.model, body.agent_preset, body.permission_preset),
    )


def _check(body: SwitchBody) -> None:
    if not body.handoff.strip():
        raise Refusal("bad-payload", "`handoff` is blank")
    if body.cwd and not (Path(body.cwd).is_absolute() and Path(body.cwd).is_dir()):
        raise Refusal("bad-payload", "`cwd` is not the absolute path of a folder")
