"""The routes for programs: one question in a side chat of its own, and the list of sessions."""

from dataclasses import dataclass
from typing import Literal

import anyio

from aux_chat import Call, HostError, Listed, Payload, Record, Refusal, Usage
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
            answer, usage = await self._answer(session_id, payload.question, call)
            marker = self.chats.markers.get(session_id)
            if marker is None or marker.result is None:
                raise not_registered(session_id)
            warnings = marker.result.warnings
            return AskResult(True, marker.parent_id, answer, marker.shared, usage, warnings)
        except HostError as error:
            raise Refusal("answer-failed", f"the answer broke off: {error}", status=502) from None
        finally:
            with anyio.CancelScope(shield=True):
                await self._delete(session_id)

    async def list_sessions(self, _: SessionsPayload, call: Call) -> SessionsResult:
        """Lists the sessions that the sidebar shows, the latest first."""
        ours = set(self.chats.markers.ids())
        listed = await self.chats.host.list_sessions()
        return SessionsResult(True, [each for each in listed if each.id not in ours])

    async def _answer(self, session_id: str, question: str, call: Call) -> tuple[str, Usage]:
        """Returns all that the model has said in the turn, with its messages as paragraphs."""
        answer, writing, usage = "", "", Usage()
        async for piece in self.chats.host.answer(session_id, question):
            if piece.text:
                text = f"\n\n{piece.text}" if answer and not writing else piece.text
                writing += text
                call.send({"text": text})
            elif piece.kind == "kept":
                answer, writing, usage = answer + writing, "", usage + piece.usage
            elif piece.kind == "dropped" and writing:
                call.send({"retracted": len(writing)})
                writing = ""
        return answer, usage

    async def _delete(self, session_id: str) -> None:
        async with self.chats.locks[session_id]:
            if marker := self.chats.markers.get(session_id):
                await self.closing.delete(marker)
