"""Reads a source session, and decides all that its successor will get."""

import re

from msgspec import structs

from aux_chat import App, Refusal, Session, Todo
from handoff.briefing.composer import Composer, Material
from handoff.briefing.notes import ask_for_notes
from handoff.config import Config
from handoff.history.chain import Chain
from handoff.history.store import Histories
from handoff.memory.archive import Archive
from handoff.memory.entry import Due
from handoff.state.fingerprints import fingerprint
from handoff.state.journal import Handoff, Plan

_NUMBERED = re.compile(r"(.*) → ([0-9]{1,6})", re.DOTALL)
_TITLE_BYTES = 66
"""DSH cuts titles at 80 bytes, which must not cost the number."""


def next_title(title: str | None) -> str:
    numbered = _NUMBERED.fullmatch(title or "")
    name, number = (numbered[1], int(numbered[2])) if numbered else (title or "Handoff", 1)
    return f"{name.encode()[:_TITLE_BYTES].decode(errors='ignore')} → {number + 1}"


class Planner:
    def __init__(
        self, app: App, config: Config, archive: Archive, histories: Histories, composer: Composer
    ) -> None:
        self._app = app
        self._config = config
        self._archive = archive
        self._histories = histories
        self._composer = composer

    async def source(self, session_id: str, *, may_be_blank: bool = False) -> Session:
        """The session, if it is one that can hand off."""
        session = await self._app.host.describe(session_id)
        if session is None:
            raise Refusal("invalid-request", f"there is no session {session_id}")
        if session.subagent or await self._app.is_aux(session_id):
            raise Refusal("invalid-request", "side chats and subagents do not hand off")
        if session.last_step is None and not (session.running or may_be_blank):
            raise Refusal("invalid-request", "there is nothing to hand off yet")
        return session

    async def material(self, source: Session) -> Material:
        return await self._composer.gather(source, self._archive.target(source)[0])

    async def plan(self, source: Session, handoff: Handoff) -> Plan:
        """Also notes in `handoff` what is to be archived, and any warnings."""
        material = await self.material(source)
        plan = await self._inheritance(source, material.chain, handoff)
        root, handoff.warnings = self._archive.target(source)
        handoff.warnings += self._app.host.lacks("plugin-records")
        task = handoff.task = await self._histories.mask(handoff.task)
        if self._config.summarize:
            host, budget = self._app.host, material.budget
            notes, warnings = await ask_for_notes(host, source.id, self._config, budget)
            plan.summary = await self._histories.mask(notes)
            handoff.warnings += warnings
        plan.pack = material.pack(self._config.handoff_max_chars, task, plan.summary)
        plan.briefing = await material.briefing(task, plan.summary)
        entry = root and self._archive.entry(source, material, task, plan.pack, handoff.trigger)
        handoff.archive_due = Due(str(root), entry) if entry else None
        return plan

    async def carry_over(self, source: Session, handoff: Handoff) -> Plan:
        """A plan with no pack, for a caller that brings its own."""
        return await self._inheritance(source, await self._histories.chain(source.id), handoff)

    async def _inheritance(self, source: Session, chain: Chain, handoff: Handoff) -> Plan:
        mask, goal = self._histories.mask, source.goal
        if goal and goal.phase != "complete" and goal.rounds_left > 0:
            objective = await mask(goal.objective)
            goal = structs.replace(goal, objective=objective, armed=handoff.goal_was_armed)
        else:
            goal = None
        todos = [todo for todo in source.todos if todo.status != "completed"]
        return Plan(
            pack="",
            title=next_title(source.title),
            cwd=source.cwd,
            settings=source.settings,
            through_seq=chain.end.seq,
            number=chain.end.session + 1,
            fingerprint=fingerprint(source),
            todos=tuple([Todo(await mask(todo.content), todo.status) for todo in todos]),
            goal=goal,
        )
