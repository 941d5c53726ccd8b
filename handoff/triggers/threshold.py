"""Decides whether a session is due for a handoff."""

from dataclasses import dataclass

from aux_chat import Host, Refusal, Session
from handoff.config import DEFAULT_TRIGGER_RATIO, Config
from handoff.triggers.limits import Limits
from handoff.triggers.marks import DECLINED_KEY, NEVER, MarkReader, Marks

_MARGIN_TOKENS = 28_000
_MARGIN_SHARE = 0.15
_MUCH_FULLER = 0.25
"""After "Not now", this share of the room that was then left must be used up."""


@dataclass(frozen=True)
class Verdict:
    due: bool
    reason: str
    offered: bool = False
    """Whether the page should offer a handoff. A limit does not bind a person who accepts."""
    automatic: bool = False
    """Whether it may happen unasked, if the config lets any."""


def is_full(config: Config, session: Session) -> bool:
    if session.occupancy is None:
        return False
    tokens = config.trigger_ratio * session.occupancy.context_window
    # DSH compacts smaller windows much earlier. A raised ratio is a wish to let it.
    compacts_at = session.compacts_at or 0
    if compacts_at > 0 and config.trigger_ratio <= DEFAULT_TRIGGER_RATIO:
        tokens = min(tokens, compacts_at - min(_MARGIN_TOKENS, _MARGIN_SHARE * compacts_at))
    return session.occupancy.tokens >= tokens


def judge(config: Config, session: Session, marks: Marks, full_seq: int) -> Verdict:
    """Judges a session, limits aside. `full_seq` is where it was last seen to be full."""
    relieved_seq = max(marks.manual_compaction_seq, marks.handoff_seq)
    was_compacted = marks.compaction_seq > relieved_seq
    if not (is_full(config, session) or full_seq > relieved_seq or was_compacted):
        is_measured = session.occupancy is not None
        return Verdict(False, "below the threshold" if is_measured else "no occupancy is known")
    if marks.turns < config.min_turns:
        return Verdict(False, f"only {marks.turns} of {config.min_turns} turns")
    if marks.is_handed_off:
        return Verdict(False, "handed off already")
    reason = "the host has compacted it" if was_compacted else "the threshold was reached"
    is_wanted = not _is_declined(config, session, marks)
    return Verdict(True, reason, offered=is_wanted, automatic=is_wanted and not marks.successors)


def _is_declined(config: Config, session: Session, marks: Marks) -> bool:
    if marks.declined_seq == NEVER:
        return False
    if max(marks.compaction_seq, marks.manual_compaction_seq) > marks.declined_seq:
        return not is_full(config, session)  # It has been emptied since, and must fill again.
    ratio = session.occupancy.ratio if session.occupancy else 0
    return ratio < marks.declined_ratio + (1 - marks.declined_ratio) * _MUCH_FULLER


class Threshold:
    def __init__(self, host: Host, config: Config, marks: MarkReader, limits: Limits) -> None:
        self._host = host
        self._config = config
        self._marks = marks
        self._limits = limits
        self._full_seqs: dict[str, int] = {}
        """Where each session was last full, whatever the host has pruned since."""

    async def verdict(self, session: Session) -> tuple[Verdict, Marks]:
        marks = await self._marks.read(session.id)
        verdict = judge(self._config, session, marks, self._full_seqs.get(session.id, NEVER))
        if verdict.due:
            try:
                await self._limits.check("threshold", session.id)
            except Refusal as refusal:
                return Verdict(False, refusal.reason, offered=verdict.offered), marks
        return verdict, marks

    def observe(self, session: Session, seq: int) -> None:
        """Notes a session's size at the end of a step."""
        if is_full(self._config, session):
            self._full_seqs[session.id] = seq

    async def treat_as_full(self, session_id: str) -> None:
        self._full_seqs[session_id] = (await self._marks.read(session_id)).last_seq + 1

    async def decline(self, session_id: str) -> None:
        """Records that the user wants no handoff until the session is much fuller."""
        session = await self._host.describe(session_id)
        ratio = session.occupancy.ratio if session and session.occupancy else 0
        await self._host.publish(session_id, DECLINED_KEY, {"ratio": ratio})
