"""Finds the passages of a chain that best match a query.

A passage scores the rarity of each term that it holds. FTS5's own BM25 is not used: its scores
from different logs cannot be compared, and it puts an old failure that says "fail" five times
ahead of today's.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from handoff.history.chain import Chain, Part, Placed
from handoff.history.entries import Entry, Speaker, Text, ToolUse
from handoff.history.log import Log
from handoff.recall import terms
from handoff.recall.index import Index

_MOST_PER_TERM = 1500
"""Only this many of a term's latest passages get its score. A term with more says little."""
_RECENCY = 0.3
"""The newest passage scores this much more than the oldest."""
_BACKGROUND = 0.85
"""What was said counts for more than what a tool printed."""
_PREFIX_FROM = len('"abc"')


@dataclass(frozen=True)
class Hit:
    placed: Placed[Entry]
    start: int
    end: int
    digest: int


@dataclass(frozen=True)
class _Shelf:
    """The part of an index that a chain may see."""

    part: Part
    index: Index
    size: int
    offset: int
    """Added to a passage's number, it gives its number in the whole chain."""


class Searcher:
    def __init__(self) -> None:
        # An index goes when the log that it was made from does.
        self._indexes: WeakKeyDictionary[Log, tuple[Index, Index]] = WeakKeyDictionary()

    def search(self, chain: Chain, query: str, speaker: Speaker | None = None) -> Iterator[Hit]:
        """Yields hits, the best first and the latest among equals. It blocks while it indexes."""
        background, conversation = self._shelves(chain)
        said, printed = defaultdict[int, float](float), defaultdict[int, float](float)
        for phrase in terms.of_query(query):
            found = [_matches(row, phrase) for row in (conversation, background)]
            if not any(numbers for numbers, _ in found) and len(phrase) >= _PREFIX_FROM:
                prefix = phrase.removesuffix("*") + "*"
                found = [_matches(row, prefix) for row in (conversation, background)]
            if share := sum(share for _, share in found) / len(found):
                rarity = math.log(1 + 1 / share)
                for scores, (numbers, _) in zip((said, printed), found, strict=True):
                    for number in numbers:
                        scores[number] += rarity
        ranked = heapq.merge(
            _ranked(conversation, said, 1),
            _ranked(background, printed, _BACKGROUND),
            key=lambda scored: -scored[0],
        )
        return _without_repeats(hit for _, hit in ranked if _is_wanted(hit, chain, speaker))

    def _shelves(self, chain: Chain) -> tuple[list[_Shelf], list[_Shelf]]:
        shelves: tuple[list[_Shelf], list[_Shelf]] = ([], [])
        for side, row in enumerate(shelves):
            offset = 0
            for part in chain.parts:
                log = part.log
                if log not in self._indexes:
                    self._indexes[log] = Index(log.background), Index(log.conversation)
                index = self._indexes[log][side]
                index.catch_up()
                row.append(_Shelf(part, index, index.count_through(part.through_seq), offset))
                offset += row[-1].size
        return shelves


def _matches(shelves: list[_Shelf], phrase: str) -> tuple[list[int], float]:
    """Returns the latest passages that hold the phrase, and their share of those looked through."""
    numbers: list[int] = []
    first, end = 0, shelves[-1].offset + shelves[-1].size
    for shelf in reversed(shelves):
        found = shelf.index.newest(phrase, shelf.size, _MOST_PER_TERM - len(numbers))
        numbers += [shelf.offset + number for number in found]
        if len(numbers) == _MOST_PER_TERM:
            first = numbers[-1]
            break
    return numbers, len(numbers) / max(end - first, 1)


def _ranked(
    shelves: list[_Shelf], scores: dict[int, float], weight: float
) -> Iterator[tuple[float, Hit]]:
    """Yields the scored passages, the best first."""
    bonus = _RECENCY / max(shelves[-1].offset + shelves[-1].size, 1)
    heap = [(-score * (1 + bonus * number), number) for number, score in scores.items()]
    heapq.heapify(heap)
    while heap:
        negative_score, number = heapq.heappop(heap)
        shelf = next(each for each in shelves if number < each.offset + each.size)
        entry, *place = shelf.index.passages[number - shelf.offset]
        yield -negative_score * weight, Hit(Placed(shelf.part.number, entry), *place)


def _is_wanted(hit: Hit, chain: Chain, speaker: Speaker | None) -> bool:
    session, entry = hit.placed
    if isinstance(entry, Text) and entry.kind == "copy":
        # A briefing only repeats earlier logs, unless those are gone.
        return chain.missing is not None and session == chain.start.session and speaker is None
    return speaker in (None, entry.speaker)


def _without_repeats(hits: Iterator[Hit]) -> Iterator[Hit]:
    """Drops a passage that was shown before, and other runs of a call that was."""
    passages: set[int] = set()
    calls: dict[tuple[str, str], Entry] = {}
    for hit in hits:
        entry = hit.placed.entry
        is_rerun = (
            isinstance(entry, ToolUse)
            and entry.tool in ("bash", "pwsh")
            and calls.setdefault((entry.tool, entry.subject), entry) is not entry
        )
        if not is_rerun and hit.digest not in passages:
            passages.add(hit.digest)
            yield hit
