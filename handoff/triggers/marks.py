"""Reads the facts that handoffs depend on from a session's log, where they outlast restarts."""

from dataclasses import dataclass, replace

from aux_chat import FROM_PLUGIN, VIEW_EVENT, Host, Pick, Record, hookimpl

SUCCESSOR_KEY = "handoffTo"
DECLINED_KEY = "handoffDeclined"
WRAP_UP_KIND = "aux-chat-wrap-up"

NEVER = -1
_KEPT_SESSIONS = 1000


@dataclass(frozen=True)
class Marks:
    """Each `*_seq` is the position of the latest such event, or `NEVER`."""

    last_seq: int = NEVER
    turns: int = 0
    """A pack's turn is not the session's own."""
    turn_seq: int = NEVER
    stop_seq: int = NEVER
    """The user stopped a turn."""
    unfinished_seq: int = NEVER
    """A turn did not complete, for whatever reason."""
    compaction_seq: int = NEVER
    """DSH compacted the session by itself."""
    manual_compaction_seq: int = NEVER
    wrap_up_seq: int = NEVER
    handoff_seq: int = NEVER
    successors: frozenset[str] = frozenset()
    declined_seq: int = NEVER
    declined_ratio: float = 0

    @property
    def is_handed_off(self) -> bool:
        """Whether it has had no turn since a handoff."""
        return self.handoff_seq > self.turn_seq


class _Row(Record):
    seq: int
    value: str | float | None = None


class _Rows(Record):
    last_seq: int
    turns: list[_Row]
    prompts: list[_Row]
    stops: list[_Row]
    unfinished: list[_Row]
    compactions: list[_Row]
    wrap_ups: list[_Row]
    handoffs: list[_Row]
    declines: list[_Row]


def _view(path: str) -> Pick:
    return Pick(VIEW_EVENT, {"value": path}, unless={path: (None,)})


_PICKS = {
    "turns": Pick("step/start", where={"step": (1,)}),
    "prompts": Pick("user/message", {"value": "source.rpcId"}, where={"source.kind": ("user",)}),
    "stops": Pick("turn/end", where={"reason.reason.kind": ("user",)}, newest=1),
    "unfinished": Pick("turn/end", unless={"reason.kind": ("completed",)}, newest=1),
    "compactions": Pick("compaction/summary", {"value": "sourceCommandId"}),
    "wrapUps": Pick("user/message", where={"source.kind": (WRAP_UP_KIND,)}, newest=1),
    "handoffs": _view(f"{SUCCESSOR_KEY}.sessionId"),
    "declines": _view(f"{DECLINED_KEY}.ratio"),
}


class MarkReader:
    """Reads only what a log has gained since the last time."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._known: dict[str, Marks] = {}

    @hookimpl
    def log_replaced(self, session_id: str) -> None:
        self._known.pop(session_id, None)

    async def read(self, session_id: str) -> Marks:
        before = self._known.get(session_id, Marks())
        rows = await self._host.read_log(session_id, _Rows, _PICKS, from_seq=before.last_seq + 1)
        self._known.pop(session_id, None)
        marks = self._known[session_id] = _extended(before, rows)
        if len(self._known) > _KEPT_SESSIONS:
            del self._known[next(iter(self._known))]
        return marks


def _extended(marks: Marks, rows: _Rows) -> Marks:
    def latest(found: list[_Row], before: int) -> int:
        return found[-1].seq if found else before

    packs = sum(str(row.value).startswith(FROM_PLUGIN) for row in rows.prompts)
    by_command = [row for row in rows.compactions if row.value]
    by_itself = [row for row in rows.compactions if not row.value]
    return replace(
        marks,
        last_seq=rows.last_seq,
        turns=marks.turns + len(rows.turns) - packs,
        turn_seq=latest(rows.turns, marks.turn_seq),
        stop_seq=latest(rows.stops, marks.stop_seq),
        unfinished_seq=latest(rows.unfinished, marks.unfinished_seq),
        compaction_seq=latest(by_itself, marks.compaction_seq),
        manual_compaction_seq=latest(by_command, marks.manual_compaction_seq),
        wrap_up_seq=latest(rows.wrap_ups, marks.wrap_up_seq),
        handoff_seq=latest(rows.handoffs, marks.handoff_seq),
        successors=marks.successors | {str(row.value) for row in rows.handoffs},
        declined_seq=latest(rows.declines, marks.declined_seq),
        declined_ratio=float(rows.declines[-1].value or 0)
        if rows.declines
        else marks.declined_ratio,
    )
