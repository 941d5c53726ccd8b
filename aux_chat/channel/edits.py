"""Sends the messages that listeners return back to the host, with their edits."""

from collections.abc import Iterable

from aux_chat.host.records import Excerpt, Message


class Originals:
    """Remembers the texts of the host's messages, since a listener may edit one in place."""

    def __init__(self, messages: Iterable[Message]) -> None:
        self._messages: dict[str, Message] = {}
        self._texts: dict[str, str] = {}
        self.add(messages)

    def add(self, messages: Iterable[Message]) -> list[Message]:
        """Returns the messages. One that was seen before is the same object, with its edits."""
        known = []
        for message in messages:
            self._texts.setdefault(message.id, message.text)
            known.append(self._messages.setdefault(message.id, message))
        return known

    def encode(self, part: Message | Excerpt) -> object:
        """Encodes a message that the host has as its id, with its text only if that was edited."""
        if isinstance(part, Excerpt):
            return part
        if part.id not in self._texts:
            return {"role": part.role, "kind": part.kind, "text": part.text, "callId": part.call_id}
        return part.id if part.text == self._texts[part.id] else {"id": part.id, "text": part.text}
