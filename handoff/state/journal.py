"""One file for each handoff, written before each act. It is also the queue of pending records."""

from datetime import UTC, datetime, timedelta
from typing import Literal

import msgspec

from aux_chat import Goal, Model, Permissions, Record, Settings, Todo
from handoff.memory.entry import Due
from handoff.state.folder import Folder
from handoff.state.limits import Trigger

_KEPT = 50
STALE_AFTER = timedelta(hours=2)


class Wishes(Record):
    """What a caller wants in place of the source's settings, or the host's defaults."""

    provider: str | None = None
    model: str | None = None
    agent_preset: str | None = None
    permission_preset: str | None = None

    def applied_to(self, settings: Settings) -> Settings:
        base = settings.model
        model = Model(self.provider or base.provider, self.model or base.model)
        same_model = (model.provider, model.model) == (base.provider, base.model)
        preset = self.permission_preset
        return msgspec.structs.replace(
            settings,
            model=base if same_model else model,
            agent_preset=self.agent_preset or settings.agent_preset,
            permissions=Permissions(preset) if preset else settings.permissions,
        )


class Plan(Record, kw_only=True):
    """All that the successor is made from, so that a restart makes the same one."""

    pack: str
    title: str
    cwd: str | None
    settings: Settings | None
    wishes: Wishes = msgspec.field(default_factory=Wishes)
    briefing: str = ""
    through_seq: int = 0
    number: int | None = None
    fingerprint: str = ""
    summary: str = ""
    todos: tuple[Todo, ...] = ()
    goal: Goal | None = None


class Handoff(Record, kw_only=True):
    format: Literal[1] = 1
    successor_id: str
    """Chosen first, so that a repeat finds the session instead of making another."""
    source_id: str | None
    source_label: str | None = None
    """A source that a caller named, whether or not this host has it."""
    trigger: Trigger
    state: Literal["waiting", "switching", "failed", "done"] = "waiting"
    at: str = ""
    """When it was planned. Callers know the record by this."""
    task: str = ""
    goal_was_armed: bool = False
    plan: Plan | None = None
    warnings: list[str] = msgspec.field(default_factory=list)
    error: str = ""
    archive_due: Due | None = None
    diary_number: int | None = None
    handled_at: str | None = None
    handled_by: str | None = None
    archive_source: bool = False
    """Acknowledged, and the source is yet to be archived."""

    @property
    def stale(self) -> bool:
        return datetime.now(UTC) - datetime.fromisoformat(self.at) > STALE_AFTER

    @property
    def pending(self) -> bool:
        return self.state in ("done", "failed") and not self.handled_at and not self.stale


def timestamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Journal:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def all(self) -> list[Handoff]:
        """Oldest first."""
        found = (self.get(path.stem) for path in (self._folder.path / "journal").glob("*.json"))
        return sorted(filter(None, found), key=lambda each: each.at)

    def get(self, successor_id: str) -> Handoff | None:
        return self._folder.read_or_drop(_name(successor_id), Handoff)

    def unfinished(self, source_id: str) -> Handoff | None:
        own = (each for each in self.all() if each.source_id == source_id)
        return next((each for each in own if each.state != "done"), None)

    def save(self, handoff: Handoff) -> None:
        self._folder.write(
            _name(handoff.successor_id), handoff, durable=handoff.state == "switching"
        )

    def stamp_and_save(self, handoff: Handoff) -> None:
        """Gives it an `at` that no other has, and drops the oldest that have nothing left to do."""
        with self._folder.locked():
            others = [each for each in self.all() if each.successor_id != handoff.successor_id]
            moment = datetime.now(UTC)
            while any(each.at == timestamp(moment) for each in others):
                moment += timedelta(milliseconds=1)
            handoff.at = timestamp(moment)
            self.save(handoff)
        for old in others[:-_KEPT]:
            if old.state in ("done", "failed") and not (
                old.pending or old.archive_source or old.archive_due
            ):
                self.remove(old)

    def remove(self, handoff: Handoff) -> None:
        self._folder.remove(_name(handoff.successor_id))


def _name(successor_id: str) -> str:
    return f"journal/{successor_id}.json"
