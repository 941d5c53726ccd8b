"""The parts of a session's log that a story is told from."""

from aux_chat import FROM_PLUGIN, VIEW_EVENT, App, HostError, Pick, Record, Todo

MESSAGE_CHARS = 4000
MAX_CHAIN = 100

LINK_KEY = "handoffFrom"

_WRITERS = ("write", "edit", "str_replace_editor")


class Link(Record):
    """Published in a successor: where it came from, and with what."""

    session_id: str
    through_seq: int
    task: str = ""
    summary: str = ""
    warnings: tuple[str, ...] = ()


class Row(Record):
    seq: int


class Said(Row):
    text: str
    request_id: str = ""

    @property
    def by_a_person(self) -> bool:
        return not self.request_id.startswith(FROM_PLUGIN)


class ToolUse(Row):
    call_id: str
    arguments: str = ""


class Outcome(Row):
    call_id: str = ""
    is_error: bool = False
    path: str = ""


class Todos(Row):
    todos: list[Todo]


class TurnEnd(Row):
    reason: str


class Linked(Row):
    link: Link


class Log(Record):
    last_seq: int
    said: list[Said]
    replies: list[Said]
    questions: list[ToolUse]
    writes: list[ToolUse]
    outcomes: list[Outcome]
    scripted_writes: list[Outcome]
    todos: list[Todos]
    turn_ends: list[TurnEnd]
    links: list[Linked]


class _Links(Record):
    last_seq: int
    links: list[Linked]


_USE = {"callId": "callId", "arguments": "arguments"}
_LINKS = {"links": Pick(VIEW_EVENT, {"link": LINK_KEY}, unless={LINK_KEY: (None,)}, newest=1)}
_PICKS = {
    "said": Pick(
        "user/message",
        {"text": "@ends", "requestId": "source.rpcId"},
        where={"source.kind": ("user",)},
        clip=MESSAGE_CHARS,
    ),
    "replies": Pick("assistant/message", {"text": "@tail"}, newest=1),
    "questions": Pick("tool/call", _USE, where={"name": ("ask_user_question",)}, newest=1),
    "writes": Pick("tool/call", _USE, where={"name": _WRITERS}, clip=400),
    "outcomes": Pick(
        "tool/result",
        {"callId": "message.toolCallId", "isError": "message.isError", "path": "meta.path"},
    ),
    "scriptedWrites": Pick(
        "tool/ptc-dispatch",
        {"path": "meta.path"},
        where={"name": _WRITERS, "isError": (False,)},
    ),
    "todos": Pick("todo/write", {"todos": "todos"}, newest=1),
    "turnEnds": Pick("turn/end", {"reason": "reason.kind"}),
    **_LINKS,
}


class Place(Record):
    session_id: str
    through_seq: int


async def chain(app: App, session_id: str) -> list[Place]:
    """A session's predecessors, each up to where it was left, and then the session itself.

    A side chat's predecessor is its parent. The chain ends at a log that cannot be read.
    """
    places: list[Place] = []
    through_seq = None
    while len(places) < MAX_CHAIN:
        try:
            found = await app.host.read_log(session_id, _Links, _LINKS, through_seq)
        except HostError:
            if not places:
                raise
            break
        places.append(Place(session_id, found.last_seq))
        if found.links:
            session_id, through_seq = (
                found.links[0].link.session_id,
                found.links[0].link.through_seq,
            )
        elif (origin := await app.origin(session_id)) and origin.through_seq is not None:
            session_id, through_seq = origin.parent_id, origin.through_seq
        else:
            break
    return places[::-1]


async def read(app: App, session_id: str) -> list[Log]:
    return [
        await app.host.read_log(place.session_id, Log, _PICKS, place.through_seq)
        for place in await chain(app, session_id)
    ]
