"""Gathers what a briefing is made from, and has it written."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from anyio import to_thread

from aux_chat import App, HostError, Session, Todo
from handoff.briefing import pack, render, workspace
from handoff.briefing.situation import Files, Situation
from handoff.config import Config
from handoff.history.chain import Chain
from handoff.history.entries import Text
from handoff.history.link import HANDOFF_SEQ
from handoff.history.store import Histories


@dataclass(frozen=True)
class Material:
    """All that is known of a session, with every text passed through `handoff_text`."""

    chain: Chain
    situation: Situation
    budget: int
    """The most characters of its briefing."""

    @property
    def briefed(self) -> bool:
        return self.budget >= render.LEAST_CHARS

    async def briefing(self, task: str = "", notes: str = "") -> str:
        opening = Text(HANDOFF_SEQ, "notes", notes), Text(HANDOFF_SEQ, "task", task)
        chain = self.chain.with_successor(*opening)
        return await to_thread.run_sync(render.briefing, chain, self.situation, self.budget)

    def pack(self, limit: int, task: str = "", notes: str = "") -> str:
        return pack.pack(
            self.chain, self.situation, limit, task=task, notes=notes, briefed=self.briefed
        )


class Composer:
    def __init__(self, app: App, config: Config, histories: Histories) -> None:
        self._app = app
        self._config = config
        self._histories = histories

    async def gather(self, session: Session, memory_root: Path | None = None) -> Material:
        chain = await self._histories.chain(session.id)
        mask, goal = self._histories.mask, session.goal
        sections = await self._app.collect("pack_section", session_id=session.id)
        work = await self._app.host.background_work(session.id)
        situation = Situation(
            directory=await mask(session.settings.directory),
            files=await self._files(session, chain),
            todos=[Todo(await mask(todo.content), todo.status) for todo in session.todos],
            goal=await mask(goal.objective) if goal and goal.phase != "complete" else "",
            running=[await mask(f"{each.kind} {each.id} {each.label}") for each in work],
            memory_root=str(memory_root or ""),
            sections=[await mask(str(section)) for section in sections],
        )
        return Material(chain, situation, await self._budget(session, chain))

    async def _files(self, session: Session, chain: Chain) -> Files:
        since_ms = chain.parts[0].log.started_at or 0
        found = await to_thread.run_sync(
            workspace.inspect, Path(session.settings.directory), chain.changed_paths(), since_ms
        )
        mask = self._histories.mask
        return Files(
            branch=await mask(found.branch),
            changed=[await mask(path) for path in found.changed],
            uncommitted=[await mask(path) for path in found.uncommitted],
            gone=[await mask(path) for path in found.gone],
        )

    async def _budget(self, session: Session, chain: Chain) -> int:
        if self._config.brief_max_chars is not None:
            return self._config.brief_max_chars
        window = None
        with suppress(HostError):  # The model has been removed from the user's settings.
            window = await self._app.host.context_window(session.settings.model)
        return render.default_budget(window, chinese=chain.chinese)
