"""Every change of a handoff's state, as one table. It does no I/O.

                 ┌───────── Requested ─────────┬──────────────┐
                 ▼                             │              │
    ──────▶   waiting ── Interrupted ──▶     held           failed ◀── Failed, from waiting too
               │   │                           │              │ ▲
               │   └──▶ cancelled, expired ◀───┴──────────────┘ │
               └─ Planned ──▶ switching ────────────────────────┘
                                  └─ Delivered ──▶ done

`transition` returns the new record and the effects that follow from it. The runner saves the
record, and only then performs them, so that a restart finds every intent.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from msgspec.structs import replace

from handoff.memory.entry import Due
from handoff.record import Handoff, Plan, State, Trigger

FRESH_MS = 10 * 60_000
"""After DSH has been down, a request that is older than this may no longer be wanted."""
OFFERED_MS = 7 * 24 * 3_600_000
"""For this long, a held or failed handoff can be taken up again."""
STUCK_MS = 60_000
"""A switch that is older than this has been left by whoever began it."""


@dataclass(frozen=True)
class Requested:
    trigger: Trigger
    task: str
    at: str
    seq: int
    goal_armed: bool


@dataclass(frozen=True)
class Blocked:
    """The source is not at rest. The reason is `turn`, `queue`, `draft` or `subagents`."""

    reason: str
    turn: int


@dataclass(frozen=True)
class Ready:
    turn: int


@dataclass(frozen=True)
class Interrupted:
    """The user may have changed their mind. The reason is `stop`, `restart` or `switch`."""

    reason: str
    turn: int


@dataclass(frozen=True)
class Obsolete:
    """An automatic handoff has lost its reason, or its place under a limit."""


@dataclass(frozen=True)
class Cancelled:
    pass


@dataclass(frozen=True)
class Planned:
    plan: Plan
    at: str
    task: str
    """As `handoff_text` has rewritten it."""
    warnings: tuple[str, ...] = ()
    diary_due: Due | None = None


@dataclass(frozen=True)
class Delivered:
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Failed:
    error: str


@dataclass(frozen=True)
class Warned:
    """Something that the handoff can do without has gone wrong."""

    warnings: tuple[str, ...]


@dataclass(frozen=True)
class DiaryWritten:
    number: int
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Acknowledged:
    at: str
    by: str | None
    archive_source: bool


@dataclass(frozen=True)
class SourceSettled:
    """The source has been archived, or is to be left as it is."""


@dataclass(frozen=True)
class Tick:
    now_ms: int


@dataclass(frozen=True)
class Restarted:
    now_ms: int
    host_was_down: bool
    """False if only the sidecar or the plugin was restarted."""
    dry_run: bool
    turn: int


Event = (
    Requested | Blocked | Ready | Interrupted | Obsolete | Cancelled | Planned | Delivered | Failed
    | Warned | DiaryWritten | Acknowledged | SourceSettled | Tick | Restarted
)  # fmt: skip


class Effect(Enum):
    CHECK = auto()
    """Look at the source. It leads to Ready, Blocked, Interrupted or Obsolete."""
    PLAN = auto()
    DELIVER = auto()
    PAUSE_GOAL = auto()
    RESUME_GOAL = auto()
    FREE_PLACE = auto()
    """Give back its place under the limits."""
    DECLINE_OFFER = auto()
    """Keep the threshold from asking again at once."""
    SHOW = auto()
    """Tell the pages that show the source."""
    WRITE_DIARY = auto()
    SHOW_WARNINGS = auto()
    ANNOUNCE = auto()
    STOP_FORWARDING = auto()
    ARCHIVE_SOURCE = auto()


Step = tuple[Handoff, list[Effect]]


def transition(handoff: Handoff, event: Event) -> Step:
    """Applies an event. One that the table does not list for the state changes nothing."""
    rule = _TABLE.get((handoff.state, type(event)))
    return rule(handoff, event) if rule else (handoff, [])


def joined(earlier_task: str, task: str) -> str:
    """Returns both tasks. A repeated one is not added again."""
    if has_task(earlier_task, task):
        return earlier_task
    return f"{earlier_task}\n\n{task}" if earlier_task else task


def has_task(tasks: str, task: str) -> bool:
    return not task or f"\n\n{task}\n\n" in f"\n\n{tasks}\n\n"


def _ask(handoff: Handoff, event: Requested) -> Step:
    is_waiting = handoff.state is State.WAITING
    asked = replace(
        handoff,
        state=State.WAITING,
        # Once a person wants it, it is theirs, whatever else asks for it too.
        trigger=handoff.trigger if is_waiting and event.trigger != "person" else event.trigger,
        task=joined(handoff.task, event.task),
        at=event.at,
        asked_at_seq=event.seq,
        goal_was_armed=event.goal_armed or (is_waiting and handoff.goal_was_armed),
        reason="",
        plan=None,
        error="",
        warnings=(),
        diary_due=None,
        handled_at=None,
        handled_by=None,
    )
    # With its goal armed, a session is never idle for long enough.
    return asked, [*([Effect.PAUSE_GOAL] if event.goal_armed else []), Effect.CHECK]


def _wait(handoff: Handoff, event: Blocked) -> Step:
    effects = [Effect.SHOW] if event.reason != handoff.reason else []
    return replace(handoff, reason=event.reason, turn=event.turn), effects


def _plan(handoff: Handoff, event: Ready) -> Step:
    return replace(handoff, turn=event.turn), [Effect.PLAN]


def _interrupt(handoff: Handoff, event: Interrupted) -> Step:
    """Holds a person's request, and drops any other. Either way the goal stays paused."""
    state = State.HELD if handoff.trigger == "person" else State.EXPIRED
    stopped = replace(
        handoff, state=state, reason=event.reason, turn=event.turn, goal_was_armed=False
    )
    return stopped, [Effect.FREE_PLACE, Effect.SHOW]


def _withdraw(handoff: Handoff, event: Cancelled | Obsolete) -> Step:
    is_cancelled = isinstance(event, Cancelled)
    if not is_cancelled and handoff.trigger == "person":
        return handoff, []
    effects = [Effect.FREE_PLACE, *_resume_goal(handoff), Effect.SHOW]
    if is_cancelled and handoff.trigger != "person":
        effects.insert(0, Effect.DECLINE_OFFER)
    state = State.CANCELLED if is_cancelled else State.EXPIRED
    return replace(handoff, state=state, goal_was_armed=False), effects


def _dismiss(handoff: Handoff, _: Cancelled) -> Step:
    return replace(handoff, state=State.CANCELLED, diary_due=None), [Effect.SHOW]


def _switch(handoff: Handoff, event: Planned) -> Step:
    switching = replace(
        handoff,
        state=State.SWITCHING,
        reason="",
        plan=event.plan,
        at=event.at,
        task=event.task,
        warnings=event.warnings,
        diary_due=event.diary_due,
    )
    return switching, [Effect.DELIVER]


def _finish(handoff: Handoff, event: Delivered) -> Step:
    done = replace(_warned(_without_briefing(handoff), event.warnings), state=State.DONE)
    return done, [Effect.WRITE_DIARY, Effect.SHOW_WARNINGS, Effect.ANNOUNCE]


def _fail(handoff: Handoff, event: Failed) -> Step:
    failed = replace(
        _without_briefing(handoff),
        state=State.FAILED,
        error=event.error,
        diary_due=None,
        goal_was_armed=False,
    )
    # An automatic attempt keeps its place, so that the limits slow down the next one.
    frees = [] if handoff.trigger in ("threshold", "hand") else [Effect.FREE_PLACE]
    return failed, [*frees, *_resume_goal(handoff), Effect.SHOW]


def _warn(handoff: Handoff, event: Warned) -> Step:
    return _warned(handoff, event.warnings), []


def _note_diary(handoff: Handoff, event: DiaryWritten) -> Step:
    return replace(_warned(handoff, event.warnings), diary_due=None, diary_number=event.number), []


def _acknowledge(handoff: Handoff, event: Acknowledged) -> Step:
    if handoff.handled_at is None:
        handoff = replace(handoff, handled_at=event.at, handled_by=event.by)
    if handoff.state is not State.DONE or handoff.source_id is None:
        return handoff, []
    handoff = replace(handoff, archive_source=handoff.archive_source or event.archive_source)
    return handoff, [Effect.STOP_FORWARDING, *_archive_source(handoff)]


def _settle(handoff: Handoff, _: SourceSettled) -> Step:
    return replace(handoff, archive_source=False), []


def _expire_if_old(handoff: Handoff, event: Tick) -> Step:
    if handoff.age_ms(event.now_ms) <= OFFERED_MS:
        return handoff, []
    return replace(handoff, state=State.EXPIRED), []


def _resume_waiting(handoff: Handoff, event: Restarted) -> Step:
    if event.dry_run and handoff.trigger != "person":
        return _withdraw(handoff, Obsolete())
    if event.host_was_down and handoff.age_ms(event.now_ms) > FRESH_MS:
        return _interrupt(handoff, Interrupted("restart", event.turn))
    return handoff, [Effect.CHECK]


def _deliver_if_stuck(handoff: Handoff, event: Tick) -> Step:
    return handoff, [Effect.DELIVER] if handoff.age_ms(event.now_ms) > STUCK_MS else []


def _resume_done(handoff: Handoff, _: Restarted) -> Step:
    return handoff, [Effect.WRITE_DIARY] if handoff.diary_due else []


def _resume_goal(handoff: Handoff) -> list[Effect]:
    return [Effect.RESUME_GOAL] if handoff.goal_was_armed else []


def _archive_source(handoff: Handoff) -> list[Effect]:
    return [Effect.ARCHIVE_SOURCE] if handoff.archive_source else []


def _warned(handoff: Handoff, warnings: tuple[str, ...]) -> Handoff:
    return replace(handoff, warnings=tuple(dict.fromkeys(handoff.warnings + warnings)))


def _without_briefing(handoff: Handoff) -> Handoff:
    return replace(handoff, plan=handoff.plan and replace(handoff.plan, briefing=""))


_TABLE: dict[tuple[State, type[Event]], Callable[[Handoff, Any], Step]] = {
    (State.WAITING, Requested): _ask,
    (State.WAITING, Tick): lambda handoff, _: (handoff, [Effect.CHECK]),
    (State.WAITING, Restarted): _resume_waiting,
    (State.WAITING, Blocked): _wait,
    (State.WAITING, Ready): _plan,
    (State.WAITING, Planned): _switch,
    (State.WAITING, Interrupted): _interrupt,
    (State.WAITING, Obsolete): _withdraw,
    (State.WAITING, Cancelled): _withdraw,
    (State.WAITING, Failed): _fail,
    (State.HELD, Requested): _ask,
    (State.HELD, Cancelled): _dismiss,
    (State.HELD, Tick): _expire_if_old,
    (State.SWITCHING, Restarted): lambda handoff, _: (handoff, [Effect.DELIVER]),
    (State.SWITCHING, Tick): _deliver_if_stuck,
    (State.SWITCHING, Delivered): _finish,
    (State.SWITCHING, Failed): _fail,
    (State.FAILED, Requested): _ask,
    (State.FAILED, Cancelled): _dismiss,
    (State.FAILED, Tick): _expire_if_old,
    (State.FAILED, Acknowledged): _acknowledge,
    (State.DONE, Restarted): _resume_done,
    (State.DONE, Tick): lambda handoff, _: (handoff, _archive_source(handoff)),
    (State.DONE, Warned): _warn,
    (State.DONE, DiaryWritten): _note_diary,
    (State.DONE, Acknowledged): _acknowledge,
    (State.DONE, SourceSettled): _settle,
}
