"""Whether a session is due for a handoff."""

from aux_chat import FROM_PLUGIN, VIEW_EVENT, Host, Pick, Record, Refusal, Session
from handoff.config import Config
from handoff.planning import Planner
from handoff.state.limits import Limits
from handoff.switch import VIEW_KEY, Switch

WRAP_UP_KIND = "aux-chat-wrap-up"


class Row(Record):
    seq: int


class TurnEnd(Row):
    reason: str


class _Compaction(Row):
    command_id: str | None = None


class _Prompt(Row):
    request_id: str = ""


class Marks(Record):
    """What the log says, so that none of it is forgotten in a restart."""

    last_seq: int
    turns: list[Row]
    prompts: list[_Prompt]
    compactions: list[_Compaction]
    handoffs: list[Row]
    wrap_ups: list[Row]
    turn_ends: list[TurnEnd]

    def since_handoff(self, rows: list[Row] | list[_Compaction]) -> bool:
        return bool(rows) and all(handoff.seq < rows[-1].seq for handoff in self.handoffs)

    @property
    def turn_count(self) -> int:
        """A pack's turn is not the session's own."""
        return len(self.turns) - sum(
            each.request_id.startswith(FROM_PLUGIN) for each in self.prompts
        )


_PICKS = {
    "turns": Pick("step/start", where={"step": (1,)}),
    "prompts": Pick(
        "user/message", {"requestId": "source.rpcId"}, where={"source.kind": ("user",)}
    ),
    "compactions": Pick("compaction/start", {"commandId": "sourceCommandId"}, newest=1),
    "handoffs": Pick(VIEW_EVENT, unless={f"{VIEW_KEY}.sessionId": (None,)}, newest=1),
    "wrapUps": Pick("user/message", where={"source.kind": (WRAP_UP_KIND,)}, newest=1),
    "turnEnds": Pick("turn/end", {"reason": "reason.kind"}, newest=1),
}


class Verdict(Record):
    due: bool
    reason: str
    held_back: bool = False
    """Only a limit stands in the way, and that does not bind a person who accepts an offer."""


class Threshold:
    def __init__(
        self, host: Host, config: Config, planner: Planner, limits: Limits, switch: Switch
    ) -> None:
        self._host = host
        self._config = config
        self._planner = planner
        self._limits = limits
        self._switch = switch
        self.reached: set[str] = set()
        """Sessions that were full at some step, whatever the host has pruned since."""

    def observe(self, session: Session) -> bool:
        """Whether it is, or has been, full."""
        if session.occupancy and session.occupancy.ratio >= self._config.trigger_ratio:
            self.reached.add(session.id)
        return session.id in self.reached

    async def marks(self, session_id: str) -> Marks:
        return await self._host.read_log(session_id, Marks, _PICKS)

    async def verdict(self, session_id: str) -> Verdict:
        try:
            session = await self._planner.source(session_id)
        except Refusal as refusal:
            return Verdict(False, refusal.reason)
        return self.judge(session, await self.marks(session_id))

    def judge(self, session: Session, marks: Marks) -> Verdict:
        compacted = marks.since_handoff(marks.compactions) and not marks.compactions[-1].command_id
        if compacted:
            self.reached.add(session.id)
        if not self.observe(session):
            measured = session.occupancy is not None
            return Verdict(False, "below the threshold" if measured else "no occupancy is known")
        if marks.turn_count < self._config.min_turns:
            return Verdict(False, f"only {marks.turn_count} of {self._config.min_turns} turns")
        if self._switch.successor_of(session):
            return Verdict(False, "handed off already")
        try:
            self._limits.check("threshold", session.id)
        except Refusal as refusal:
            return Verdict(False, refusal.reason, held_back=True)
        return Verdict(
            True, "the host has compacted it" if compacted else "the threshold was reached"
        )
