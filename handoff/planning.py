"""Reads a source session, and decides all that its successor will get."""

import re

from msgspec import structs

from aux_chat import App, Refusal, Session
from handoff.config import Config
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
    return tell(logs, session.settings.directory, session.goal), logs[-1].last_seq


class Planner:
    def __init__(self, app: App, config: Config) -> None:
        self._app = app
        self._config = config

    async def source(self, session_id: str) -> Session:
        """The session, if it is one that can hand off."""
        session = await self._app.host.describe(session_id)
        if session is None:
            raise Refusal("invalid-request", f"there is no session {session_id}")
        if session.subagent or await self._app.is_aux(session_id):
            raise Refusal("invalid-request", "side chats and subagents do not hand off")
        if session.last_step is None and not session.running:
            raise Refusal("invalid-request", "there is nothing to hand off yet")
        return session

    async def preview(self, source: Session, task: str = "") -> str:
        """Costs nothing, and so has no summary."""
        story, _ = await read_story(self._app, source)
        return build_pack(story, task, self._config.handoff_max_chars)

    async def plan(self, source: Session, handoff: Handoff) -> Plan:
        story, through_seq = await read_story(self._app, source)
        summary = ""
        if self._config.summarize:
            summary, handoff.warnings = await summarise(self._app.host, source.id, self._config)
        goal = story.goal if story.goal and story.goal.rounds_left > 0 else None
        return Plan(
            pack=build_pack(story, handoff.task, self._config.handoff_max_chars, summary),
            title=next_title(source.title),
            cwd=source.cwd,
            settings=source.settings,
            through_seq=through_seq,
            fingerprint=fingerprint(source),
            summary=summary,
            todos=tuple(todo for todo in story.todos if todo in story.open_todos),
            goal=goal and structs.replace(goal, armed=handoff.goal_was_armed),
        )
