"""Reads a source session, and decides all that its successor will get."""

import re

from msgspec import structs

from aux_chat import App, Refusal, Session, Todo
from handoff.config import Config
from handoff.memory.archive import Archive
from handoff.memory.entry import Due
from handoff.state.fingerprints import fingerprint
from handoff.state.journal import Handoff, Plan
from handoff.story import log
from handoff.story.pack import build_pack
from handoff.story.story import Story, tell
from handoff.summary import summarise

_NUMBERED = re.compile(r"(.*) → ([0-9]{1,6})", re.DOTALL)
_TITLE_BYTES = 66
"""DSH cuts titles at 80 bytes, which must not cost the number."""


def next_title(title: str | None) -> str:
    numbered = _NUMBERED.fullmatch(title or "")
    name, number = (numbered[1], int(numbered[2])) if numbered else (title or "Handoff", 1)
    return f"{name.encode()[:_TITLE_BYTES].decode(errors='ignore')} → {number + 1}"


async def read_story(app: App, session: Session) -> tuple[Story, int]:
    """Also gives the position in the session's log that the story runs to."""
    logs = await log.read(app, session.id)
    story = tell(logs, session.settings.directory, session.goal)
    if refine := app.refiner("handoff_text"):
        story.requests = [await refine(each) for each in story.requests]
        story.question, story.summary = await refine(story.question), await refine(story.summary)
        story.todos = [Todo(await refine(each.content), each.status) for each in story.todos]
        if story.goal:
            story.goal.objective = await refine(story.goal.objective)
    return story, logs[-1].last_seq


async def refined(app: App, text: str) -> str:
    refine = app.refiner("handoff_text")
    return await refine(text) if refine and text else text


class Planner:
    def __init__(self, app: App, config: Config, archive: Archive) -> None:
        self._app = app
        self._config = config
        self._archive = archive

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

    async def preview(self, source: Session, task: str = "") -> tuple[str, Story]:
        """Costs nothing, and so has no summary."""
        story, _ = await read_story(self._app, source)
        return await self._pack(source, story, await refined(self._app, task)), story

    async def plan(self, source: Session, handoff: Handoff) -> Plan:
        """Also notes in `handoff` what is to be archived, and any warnings."""
        story, through_seq = await read_story(self._app, source)
        plan = _inheritance(source, story, through_seq, handoff)
        root, handoff.warnings = self._archive.target(source)
        handoff.warnings += self._app.host.lacks("plugin-records")
        handoff.task = await refined(self._app, handoff.task)
        if self._config.summarize:
            summary, warnings = await summarise(self._app.host, source.id, self._config)
            plan.summary = await refined(self._app, summary)
            handoff.warnings += warnings
        plan.pack = await self._pack(source, story, handoff.task, plan.summary)
        entry = root and self._archive.entry(
            source, story, handoff.task, plan.pack, handoff.trigger
        )
        handoff.archive_due = Due(str(root), entry) if entry else None
        return plan

    async def carry_over(self, source: Session, handoff: Handoff) -> Plan:
        """A plan with no pack, for a caller that brings its own."""
        return _inheritance(source, *await read_story(self._app, source), handoff)

    async def _pack(self, source: Session, story: Story, task: str, summary: str = "") -> str:
        root, _ = self._archive.target(source)
        notes = [f"{'记忆档案：' if story.chinese else 'Memory archive: '}{root}"] if root else []
        notes += map(str, await self._app.collect("pack_section", session_id=source.id))
        return build_pack(story, task, self._config.handoff_max_chars, summary, notes)


def _inheritance(source: Session, story: Story, through_seq: int, handoff: Handoff) -> Plan:
    goal = story.goal if story.goal and story.goal.rounds_left > 0 else None
    return Plan(
        pack="",
        title=next_title(source.title),
        cwd=source.cwd,
        settings=source.settings,
        through_seq=through_seq,
        fingerprint=fingerprint(source),
        todos=tuple(todo for todo in story.todos if todo.status != "completed"),
        goal=goal and structs.replace(goal, armed=handoff.goal_was_armed),
    )
