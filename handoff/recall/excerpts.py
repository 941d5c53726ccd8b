"""Writes the answer to a query: each hit, with what is needed to take it the right way."""

from collections.abc import Iterable, Iterator
from itertools import islice

from aux_chat.toolkit import shorten
from handoff.briefing import cues, tool_lines
from handoff.history.chain import Chain, Placed
from handoff.history.entries import USER_WORDS, Entry, Text, ToolUse
from handoff.recall.frames import framed
from handoff.recall.search import Hit

MAX_CHARS = 8000

_MOST_HITS = 40
_WITH_CONTEXT = 3
_CONTEXT_CHARS = 300


def excerpts(chain: Chain, hits: Iterable[Hit], room: int = MAX_CHARS) -> str:
    shown: list[str] = []
    whole: set[Placed[Entry]] = set()
    for rank, hit in enumerate(islice(hits, _MOST_HITS)):
        if hit.placed in whole:
            continue
        group = {hit.placed: _excerpt(hit)}
        if rank < _WITH_CONTEXT:
            group |= {each: cut for each, cut in _context(chain, hit) if each not in whole}
        frames = [framed(each, group[each]) for each in sorted(group, key=lambda each: each.handle)]
        if (size := sum(len(frame) + 1 for frame in frames)) <= room:
            room -= size
            shown += frames
            whole.update(each for each, cut in group.items() if cut == each.entry.text)
    return "\n".join(shown)


def _excerpt(hit: Hit) -> str:
    entry = hit.placed.entry
    text = entry.text
    start = "" if hit.start == 0 else "…"
    if isinstance(entry, ToolUse) and hit.start:
        start = f"{shorten(tool_lines.action(entry), 120)}\n…"
    return f"{start}{text[hit.start : hit.end]}{'…' * (hit.end < len(text))}"


def _context(chain: Chain, hit: Hit) -> Iterator[tuple[Placed[Text], str]]:
    """Yields how the user took what the assistant said, or what a terse message replied to."""
    entry, handle = hit.placed.entry, hit.placed.handle
    if isinstance(entry, ToolUse):
        return
    if entry.kind in ("reply", "question", "plan"):
        for later in islice(chain.conversation_after(handle), 6):
            if later.entry.kind in USER_WORDS:
                yield later, shorten(later.entry.text, _CONTEXT_CHARS)
                return
    elif entry.kind == "message" and cues.is_terse(entry.text):
        for earlier in islice(chain.conversation_before(handle), 1):
            if earlier.entry.kind == "reply":
                text = earlier.entry.text
                yield earlier, f"{'…' * (len(text) > _CONTEXT_CHARS)}{text[-_CONTEXT_CHARS:]}"
