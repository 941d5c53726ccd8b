"""Reads a source session, and works out all that its successor will get."""

import re
from dataclasses import dataclass
from string import ascii_lowercase

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from aux_chat import App, Goal, Refusal, Session, Todo
from handoff.briefing.composer import Composer, Material
from handoff.briefing.notes import ask_for_notes
from handoff.briefing.standing import latest_request
from handoff.config import Config
from handoff.history.chain import Chain
from handoff.history.store import Histories
from handoff.machine import Planned
from handoff.memory.entry import Due, Entry
from handoff.memory.store import Memory
from handoff.record import Handoff, Plan, fingerprint
from handoff.triggers.marks import MarkReader

_NUMBERED = re.compile(r"(.*) → ([0-9]{1,6})(?:[a-z]| \([0-9]+\))?", re.DOTALL)
_TITLE_BYTES = 62
"""DSH cuts titles at 80 bytes, which must not cost the number."""


def next_title(title: str | None, earlier_successors: int = 0) -> str:
    """Returns `Billing → 2` for `Billing`, and `Billing → 2b` for its second successor."""
    numbered = _NUMBERED.fullmatch(title or "")
    name, number = (numbered[1], int(numbered[2])) if numbered else (title or "Handoff", 1)
    suffix = f" ({earlier_successors + 1})"
    if earlier_successors < len(ascii_lowercase):
        suffix = ascii_lowercase[earlier_successors] if earlier_successors else ""
    return f"{name.encode()[:_TITLE_BYTES].decode(errors='ignore')} → {number + 1}{suffix}"


@dataclass(frozen=True)
class Preview:
    pack: str
    briefing: str | UnsetType


@dataclass(frozen=True)
class Planner:
    app: App
    config: Config
    histories: Histories
    composer: Composer
    marks: MarkReader
    memory: Memory

    async def source(self, session_id: str, *, may_be_blank: bool = False) -> Session:
        """Describes a session, and raises a `Refusal` unless it is one that can hand off."""
        session = await self.app.host.describe(session_id)
        if session is None:
            raise Refusal("invalid-request", f"there is no session {session_id}")
        if reason := await self.objection(session, may_be_blank=may_be_blank):
            raise Refusal("invalid-request", reason)
        return session

    async def objection(self, session: Session, *, may_be_blank: bool = False) -> str | None:
        """Returns why a session cannot hand off, if it cannot."""
        if session.subagent or await self.app.origin(session.id):
            return "side chats and subagents do not hand off"
        if session.last_step is None and not (session.running or may_be_blank):
            return "there is nothing to hand off yet"
        return None

    async def preview(self, source: Session, task: str = "", *, briefing: bool = False) -> Preview:
        """Returns what a handoff would send. It costs nothing, and so has no model's notes."""
        material, task = await self._gather(source), await self.histories.mask(task)
        pack = material.pack(self.config.handoff_max_chars, task)
        return Preview(pack, await material.briefing(task) if briefing else UNSET)

    async def drill(self, source: Session, task: str) -> tuple[str, list[str]]:
        """Returns the pack, and what came of writing its diary entry to the sandbox."""
        material, task = await self._gather(source), await self.histories.mask(task)
        pack = material.pack(self.config.handoff_max_chars, task)
        entry = self._diary_entry(source, material, task, pack, "drill")
        return pack, await self.memory.drill(entry, source.settings.directory)

    async def plan(self, source: Session, handoff: Handoff) -> Planned:
        """Makes the whole plan. Its `at` is left for the caller to set."""
        material, task = await self._gather(source), await self.histories.mask(handoff.task)
        root, warnings = self.memory.target(source.settings.directory)
        warnings += self.app.host.lacks("plugin-records")
        notes = ""
        if self.config.summarize:
            notes, lacking = await ask_for_notes(
                self.app.host, source.id, self.config, material.budget
            )
            notes, warnings = await self.histories.mask(notes), warnings + lacking
        plan = replace(
            await self.inheritance(source, material.chain, handoff),
            pack=material.pack(self.config.handoff_max_chars, task, notes),
            briefing=await material.briefing(task, notes),
            notes=notes,
        )
        entry = self._diary_entry(source, material, task, plan.pack, handoff.trigger)
        return Planned(plan, "", task, tuple(warnings), Due(str(root), entry) if root else None)

    async def inheritance(self, source: Session, chain: Chain, handoff: Handoff) -> Plan:
        """Makes a plan that has no texts yet: the settings, and the work that moves."""
        marks = await self.marks.read(source.id)
        # The to-dos are one successor's work, not that of a second with a task of its own.
        todos = [] if marks.is_handed_off else source.todos
        return Plan(
            pack="",
            title=next_title(source.title, len(marks.successors - {handoff.successor_id})),
            source_title=source.title,
            source_tokens=source.occupancy.tokens if source.occupancy else None,
            cwd=source.cwd,
            settings=source.settings,
            through_seq=chain.end.seq,
            number=chain.end.session + 1,
            fingerprint=fingerprint(source),
            todos=tuple(
                [
                    Todo(await self.histories.mask(todo.content), todo.status)
                    for todo in todos
                    if todo.status != "completed"
                ]
            ),
            goal=await self._goal(source.goal, handoff),
        )

    async def _goal(self, goal: Goal | None, handoff: Handoff) -> Goal | None:
        if goal is None or goal.phase == "complete" or goal.rounds_left <= 0:
            return None
        objective = await self.histories.mask(goal.objective)
        return replace(goal, objective=objective, armed=handoff.goal_was_armed)

    async def _gather(self, source: Session) -> Material:
        root, _ = self.memory.target(source.settings.directory)
        return await self.composer.gather(source, root)

    def _diary_entry(
        self, source: Session, material: Material, task: str, pack: str, cause: str
    ) -> Entry:
        return self.memory.entry(
            fingerprint=fingerprint(source, "drill" if cause == "drill" else "live"),
            cause=cause,
            outline=task or latest_request(material.chain) or source.title or "",
            pack=pack,
            open_items=material.situation.open_todos,
            done_items=material.situation.done_todos,
            files=material.situation.files.changed,
        )
