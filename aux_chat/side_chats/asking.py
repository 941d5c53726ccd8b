"""The routes for programs: one question in a side chat of its own, and the list of sessions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import anyio

from aux_chat import SESSION_ID, Call, HostError, Listed, Payload, Piece, Record, Refusal, Usage
from aux_chat.side_chats.chats import Chats
from aux_chat.side_chats.closing import Closing
from aux_chat.side_chats.contract import Shared, check_id, not_registered
from aux_chat.side_chats.opening import Opening, Options


class AskPayload(Payload):
    session_id: str
    question: str
    write: bool = False
    """It gets its parent's permissions, and so may be able to change files."""


class AskResult(Record):
    ok: Literal[True]
    session_id: str
    answer: str
    shared: Shared
    usage: Usage
    warnings: list[str]


class SessionsPayload(Payload):
    pass


class SessionsResult(Record):
    ok: Literal[True]
    sessions: list[Listed]


@dataclass
class _Answer:
    """All that the model says in a turn, with its messages as paragraphs."""

    send: Callable[[object], None]
    text: str = ""
    usage: Usage = field(default_factory=Usage)
    warnings: list[str] = field(default_factory=list)
    _writing: str = ""

    def add(self, piece: Piece) -> None:
        if piece.text:
            text = f"\n\n{piece.text}" if self.text and not self._writing else piece.text
            self._writing += text
            self.send({"text": text})
        elif piece.kind == "kept":
            self.text, self._writing = self.text + self._writing, ""
            self.usage += piece.usage
        elif piece.kind == "dropped" and self._writing:
            self.send({"retracted": len(self._writing)})
            self._writing = ""


@dataclass(frozen=True)
class Asking:
    chats: Chats
    opening: Opening
    closing: Closing

    async def ask(self, payload: AskPayload, call: Call) -> AskResult:
        """Streams the answer, and deletes the chat however that ends."""
        check_id("sessionId", payload.session_id)
        if not payload.question.strip():
            raise Refusal("bad-payload", "the question is empty")
        options = Options(follow=True, unattended=True, read_only=not payload.write)
        # A caller that hangs up must not come between making the chat and knowing its id.
        with anyio.CancelScope(shield=True):
            session_id = await self.opening.fork(payload.session_id, options)
        try:
            call.send({"sideChatId": session_id})
            answer = await self._answer(session_id, payload.question, call)
            marker = self.chats.markers.get(session_id)
            if marker is None or marker.result is None:
                raise not_registered(session_id)
            warnings = [*marker.result.warnings, *answer.warnings]
            return AskResult(
                True, marker.parent_id, answer.text, marker.shared, answer.usage, warnings
            )
        finally:
            with anyio.CancelScope(shield=True):
                await self._delete(session_id)

    async def list_sessions(self, _: SessionsPayload, call: Call) -> SessionsResult:
        """Lists the sessions that the sidebar shows, the latest first."""
        ours = set(self.chats.markers.ids())
        listed = await self.chats.host.list_sessions()
        wanted = [each for each in listed if SESSION_ID.fullmatch(each.id) and each.id not in ours]
        return SessionsResult(True, wanted)

    async def _answer(self, session_id: str, question: str, call: Call) -> _Answer:
        answer = _Answer(call.send)
        try:
            async for piece in self.chats.host.answer(session_id, question):
                answer.add(piece)
        except HostError as error:
            if error.code != "max-tokens":
                reason = f"the answer broke off: {error}"
                raise Refusal("answer-failed", reason, status=502) from None
            answer.warnings.append("The answer was cut off at the model's limit for one reply.")
        return answer

    async def _delete(self, session_id: str) -> None:
        async with self.chats.locks[session_id]:
            if marker := self.chats.markers.get(session_id):
                await self.closing.delete(marker)
