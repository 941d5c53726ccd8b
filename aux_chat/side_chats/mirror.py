"""The mirror: the end of the parent's transcript, as text. Pure functions."""

from aux_chat import History, Message, Size
from aux_chat.side_chats.contract import Inherited
from aux_chat.toolkit import defuse, shorten

KIND = "aux-chat-mirror"
"""The source kind of the logged mirror, and the name of the digest's prompt section."""

DIGEST_CHARS = 4000
DIGEST_ENTRY_CHARS = 600

_ENTRY, _CALL = '<entry from="{}">{}</entry>', "[calls {} {}]"
_ENTRY_CHARS, _CALL_CHARS = len(_ENTRY.format("", "")), len(_CALL.format("", ""))

NOTHING = Inherited("none", entries=0, chars=0, truncated=False, omitted=0)
STUB = "The main session's history is not copied here. It is in that session's own log."
"""Logged as the mirror while the history is shared, since DSH uploads all that a log holds."""


def transcript(history: History, max_chars: int) -> tuple[str, Inherited] | None:
    """Returns the newest unbroken run of whole entries, or None if not even one fits."""
    entries = [_entry(each) for each in history.tail]
    inherited = _fit([len(each) for each in entries], history, max_chars)
    return (_text(entries, inherited), inherited) if inherited.entries else None


def measure(history: History, max_chars: int) -> Inherited | None:
    """Returns the measures of `transcript` from the messages' lengths, without their text."""
    inherited = _fit([_length(each) for each in history.sizes], history, max_chars)
    return inherited if inherited.entries else None


def digest(history: History, max_chars: int) -> tuple[str, Inherited]:
    """Returns the start of each of the last few entries, for when there is no transcript."""
    limit = min(max_chars, DIGEST_CHARS)
    entries = [_entry(each, min(DIGEST_ENTRY_CHARS, limit // 4)) for each in history.tail]
    inherited = _fit([len(each) for each in entries], history, limit)
    inherited.form, inherited.truncated = "summary", history.entries > 0
    return _text(entries, inherited), inherited


def _fit(lengths: list[int], history: History, max_chars: int) -> Inherited:
    room, used, count = max_chars - len(_frame([], history.entries)), 0, 0
    for length in reversed(lengths):
        if used + length + 1 > room:
            break
        used, count = used + length + 1, count + 1
    omitted = history.entries - count
    return Inherited("full", count, used + len(_frame([], omitted)), omitted > 0, omitted)


def _text(entries: list[str], inherited: Inherited) -> str:
    return _frame(entries[len(entries) - inherited.entries :], inherited.omitted)


def _frame(entries: list[str], omitted: int) -> str:
    opening = f'<main-session for-reference earlier-entries-omitted="{omitted}">'
    return "\n".join([opening, *entries, "</main-session>"])


def _entry(message: Message, limit: int | None = None) -> str:
    calls = (_CALL.format(call.name, call.arguments) for call in message.calls)
    body = "\n".join(filter(None, [message.text, *calls]))
    if limit is not None:
        body = shorten(body, limit)
    return _ENTRY.format(_speaker(message), defuse(body, "entry", "main-session"))


def _length(size: Size) -> int:
    line_ends = max(size.calls + bool(size.text) - 1, 0)
    body = size.text + size.call_chars + size.calls * _CALL_CHARS + line_ends
    return _ENTRY_CHARS + len(_speaker(size)) + body


def _speaker(message: Message | Size) -> str:
    if message.role == "tool":
        return "failed tool" if message.is_error else "tool"
    # The host writes notices and summaries in the user's role. Only a person is named as one.
    return "host" if message.role == "user" and message.kind != "user" else message.role
