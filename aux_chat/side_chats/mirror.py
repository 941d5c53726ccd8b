"""The mirror: the end of the parent's transcript, as text. Pure functions."""

from aux_chat import History, Message
from aux_chat.side_chats.contract import Inherited
from aux_chat.toolkit import defuse, shorten

KIND = "aux-chat-mirror"
"""The source kind of the logged mirror, and the name of the digest's prompt section."""

DIGEST_CHARS = 4000
DIGEST_ENTRY_CHARS = 600

NOTHING = Inherited("none", entries=0, chars=0, truncated=False, omitted=0)


def transcript(history: History, max_chars: int) -> tuple[str, Inherited] | None:
    """Returns the newest unbroken run of whole entries, or None if not even one fits."""
    entries = _newest_that_fit([_entry(each) for each in history.tail], history, max_chars)
    if not entries:
        return None
    omitted = history.entries - len(entries)
    text = _frame(entries, omitted)
    return text, Inherited("full", len(entries), len(text), omitted > 0, omitted)


def digest(history: History, max_chars: int) -> tuple[str, Inherited]:
    """Returns the start of each of the last few entries, for when there is no transcript."""
    limit = min(max_chars, DIGEST_CHARS)
    each_limit = min(DIGEST_ENTRY_CHARS, limit // 4)
    entries = _newest_that_fit([_entry(each, each_limit) for each in history.tail], history, limit)
    omitted = history.entries - len(entries)
    text = _frame(entries, omitted)
    return text, Inherited("summary", len(entries), len(text), history.entries > 0, omitted)


def _newest_that_fit(entries: list[str], history: History, max_chars: int) -> list[str]:
    room = max_chars - len(_frame([], history.entries))
    start = len(entries)
    while start > 0 and (room := room - len(entries[start - 1]) - 1) >= 0:
        start -= 1
    return entries[start:]


def _frame(entries: list[str], omitted: int) -> str:
    opening = f'<main-session for-reference earlier-entries-omitted="{omitted}">'
    return "\n".join([opening, *entries, "</main-session>"])


def _entry(message: Message, limit: int | None = None) -> str:
    calls = (f"[calls {call.name} {call.arguments}]" for call in message.calls)
    body = "\n".join(filter(None, [message.text, *calls]))
    if limit is not None:
        body = shorten(body, limit)
    return f'<entry from="{_speaker(message)}">{defuse(body, "entry", "main-session")}</entry>'


def _speaker(message: Message) -> str:
    if message.role == "tool":
        return "failed tool" if message.is_error else "tool"
    # The host writes notices and summaries in the user's role. Only a person is named as one.
    return "host" if message.role == "user" and message.kind != "user" else message.role
