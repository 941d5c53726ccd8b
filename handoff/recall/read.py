"""Reads a chain by place: one entry whole, or a stretch of turns. Both come in pages."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from aux_chat import Refusal
from handoff.briefing import tool_lines
from handoff.briefing.wording import ENGLISH
from handoff.history.chain import Chain, Handle, Placed
from handoff.history.entries import BACKGROUND, Entry, Speaker, Text, ToolUse
from handoff.recall.frames import framed

PAGE_CHARS = 20_000

_ID = re.compile(r"\W*([0-9]{1,9}):([0-9]{1,12})(?:\s*[-–]\s*(?:([0-9]{1,9}):)?([0-9]{1,12}))?\W*")


def parse_id(text: str) -> tuple[Handle, Handle]:
    """Returns the first and the last place that an id names."""
    found = _ID.fullmatch(text)
    if found is None:
        raise Refusal("bad-payload", "`id` must be like 1:40, or a range like 1:40-90 or 1:40-2:9")
    first = Handle(int(found[1]), int(found[2]))
    return first, Handle(int(found[3] or first.session), int(found[4] or first.seq))


def turns_around(chain: Chain, first: Handle, last: Handle, count: int) -> tuple[Handle, Handle]:
    """Widens a stretch to its own turns, and `count` more on each side."""
    next_place = Handle(first.session, first.seq + 1)
    start = _turn_start(chain.conversation_before(next_place), count) or chain.start
    following = _turn_start(chain.conversation_after(last), count, after=last)
    return start, Handle(following.session, following.seq - 1) if following else chain.end


def last_turns(chain: Chain, count: int) -> tuple[Handle, Handle]:
    return _turn_start(chain.conversation(newest_first=True), count - 1) or chain.start, chain.end


def whole(chain: Chain, handle: Handle, page: int) -> str:
    """Returns all that was logged at one place, with tool output."""
    return _page(((each, each.entry.text) for each in chain.between(handle, handle)), page)


def stretch(chain: Chain, first: Handle, last: Handle, speaker: Speaker | None, page: int) -> str:
    """Returns the conversation whole, and each tool call in a line."""

    def told() -> Iterator[tuple[Placed[Entry], str]]:
        for placed in chain.between(first, last):
            entry = placed.entry
            if speaker not in (None, entry.speaker):
                continue
            if isinstance(entry, ToolUse):
                yield placed, tool_lines.line(entry, ENGLISH)
            elif entry.kind not in BACKGROUND:
                yield placed, entry.text

    return _page(told(), page)


def _turn_start(
    texts: Iterable[Placed[Text]], skipped: int, after: Handle | None = None
) -> Handle | None:
    starts = (
        each.handle
        for each in texts
        if each.entry.kind in ("message", "task") and each.handle != after
    )
    return next(islice(starts, skipped, None), None)


def _page(texts: Iterable[tuple[Placed[Entry], str]], wanted: int) -> str:
    """Packs whole texts into pages. Only one that is longer than a page is split."""
    page, used = 1, 0
    frames: list[str] = []
    for placed, text in texts:
        starts = range(0, max(len(text), 1), PAGE_CHARS)
        for number, start in enumerate(starts, start=1):
            part = {"part": f"{number} of {len(starts)}"} if len(starts) > 1 else {}
            frame = framed(placed, text[start : start + PAGE_CHARS], **part)
            if used and used + len(frame) > PAGE_CHARS:
                page, used = page + 1, 0
            if page > wanted:
                return "\n".join([*frames, f"There is more: ask again with page {page}."])
            used += len(frame) + 1
            if page == wanted:
                frames.append(frame)
    if wanted > page:
        raise Refusal("bad-payload", f"the last page is {page}")
    return "\n".join(frames)
