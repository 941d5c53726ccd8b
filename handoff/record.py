"""A handoff as the journal stores it. Any change here is a change of the stored format."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from hashlib import sha256
from typing import Literal

import msgspec

from aux_chat import Goal, Model, Permissions, Record, Session, Settings, Todo
from handoff.memory.entry import Due

FORMAT: Literal[2] = 2
PENDING_MS = 2 * 3_600_000
CLOCK_SKEW_MS = 60_000
"""A time further ahead than this was taken from a wrong clock, and means nothing."""

Trigger = Literal["person", "threshold", "hand", "switch"]
"""Who wants it: a person or their program, a full context, the model, or `/api/session/switch`."""


class State(StrEnum):
    WAITING = "waiting"
    """It will happen as soon as the source is at rest."""
    HELD = "held"
    """A person asked for it, but may no longer want it. It happens only if they ask again."""
    SWITCHING = "switching"
    """It has its plan, and the successor is being made."""
    DONE = "done"
    FAILED = "failed"
    """It happens only if someone tries again."""
    CANCELLED = "cancelled"
    EXPIRED = "expired"
    """Its reason has passed, or nobody took it up."""


class Overrides(Record):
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
    briefing: str = ""
    """Dropped once it is no longer needed, since the successor's log has it."""
    notes: str = msgspec.field(default="", name="summary")
    title: str
    source_title: str | None = None
    source_tokens: int | None = None
    cwd: str | None = None
    settings: Settings | None = None
    overrides: Overrides = msgspec.field(default_factory=Overrides, name="wishes")
    through_seq: int = 0
    number: int | None = None
    """The successor's place in its chain."""
    fingerprint: str = ""
    todos: tuple[Todo, ...] = ()
    goal: Goal | None = None


class Handoff(Record, kw_only=True):
    format: Literal[1, 2] = FORMAT
    successor_id: str
    """Chosen first, so that a repeat finds the session instead of making another."""
    source_id: str | None
    source_label: str | None = None
    """A source that a caller named, whether or not this host has it."""
    trigger: Trigger
    state: State = State.WAITING
    reason: str = ""
    """What it waits for, or why it is held."""
    at: str
    """When it was last asked for, or planned. Callers know the record by this."""
    task: str = ""
    asked_at_seq: int | None = None
    """Where the source's log stood when it was last asked for."""
    turn: int | None = None
    """The source's latest turn when it was last looked at."""
    goal_was_armed: bool = False
    plan: Plan | None = None
    warnings: tuple[str, ...] = ()
    error: str = ""
    diary_due: Due | None = msgspec.field(default=None, name="archiveDue")
    diary_number: int | None = None
    handled_at: str | None = None
    handled_by: str | None = None
    archive_source: bool = False
    """Acknowledged, and the source is yet to be archived."""

    def __post_init__(self) -> None:
        if datetime.fromisoformat(self.at).tzinfo is None:
            raise ValueError("`at` has no time zone")

    def age_ms(self, now_ms: int) -> float:
        """Returns its age. One that is dated in the future counts as infinitely old."""
        age = now_ms - datetime.fromisoformat(self.at).timestamp() * 1000
        return age if age > -CLOCK_SKEW_MS else float("inf")

    @property
    def has_outcome(self) -> bool:
        """Whether it has a pack that programs can fetch, with or without a successor."""
        return self.plan is not None and self.state in (State.DONE, State.FAILED)

    def is_pending(self, now_ms: int) -> bool:
        return self.has_outcome and not self.handled_at and self.age_ms(now_ms) <= PENDING_MS


def timestamp(epoch_ms: int) -> str:
    moment = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=epoch_ms)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def turn_of(session: Session) -> int:
    return session.last_step.turn if session.last_step else 0


def fingerprint(source: Session, mode: Literal["live", "drill"] = "live") -> str:
    """Returns a digest that stays the same until the session has had another turn."""
    return sha256(f"{source.id}\0{mode}\0{turn_of(source)}".encode()).hexdigest()[:16]


class Stamper:
    """Gives timestamps that differ from each other, since a handoff is known by its `at`."""

    def __init__(self, now_ms: Callable[[], int]) -> None:
        self._now_ms = now_ms
        self._last_ms = 0

    def __call__(self) -> str:
        now = self._now_ms()
        # A clock that has been set back is followed.
        self._last_ms = self._last_ms + 1 if 0 <= self._last_ms - now < 1000 else now
        return timestamp(self._last_ms)
