"""Chooses the pieces that a briefing keeps.

First come those that a successor cannot do without, each within a share of the room. The rest goes
to whatever says the most that is not yet said, for its length: greedy budgeted maximum coverage.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from handoff.briefing import cues
from handoff.briefing.pieces import Item, Piece
from handoff.history.entries import USER_WORDS, Text

CUT = " …"

_TERM = re.compile(r"[\u3040-\u9fff]{2}|#?\w[\w-]{2,}+", re.ASCII | re.IGNORECASE)
_NON_LATIN_WORD = re.compile(r"[^\W\x00-\x7f\u3040-\u9fff]{3,}")
_NAME = re.compile(r"[a-z][A-Z]|[_#\d]|\w-\w")
_NAME_WORTH = 5
_WORTH_OF_A_REPEAT = 0.3
_COMMON_WORDS = (
    "the and for that this with you are not but have has was were will can now let from its all "
    "any our your they then than there here what when which also just into should would could "
    "been being does did use using used need needs check see look run one more some only"
)
_COMMON = frozenset(f"{_COMMON_WORDS} {_COMMON_WORDS.title()}".split())
_SHORT_MESSAGE_CHARS = 400
_TYPED_PIECES = 12
"""A message with more is mostly pasted, and its wording says little about the user's wishes."""
_OPTIONS = 8
_LAST_STEPS = 8


class Selection:
    """Marks pieces as kept, and counts what they add to the rendered timeline."""

    def __init__(self, items: list[Item], room: int, gap_chars: int) -> None:
        self._items = items
        self._gap_chars = gap_chars
        self.room = room - gap_chars

    def keep(self, index: int, pieces: Iterable[Piece], within: float = math.inf) -> int:
        """Keeps all of the pieces, if they fit the room and `within`. Returns what they took."""
        item = self._items[index]
        new = [piece for piece in pieces if piece.considered and not piece.kept]
        cost = self.cost(index, new)
        if not new or cost > min(self.room, within):
            return 0
        item.shown = True
        for piece in new:
            piece.kept = True
        self.room -= cost
        return cost

    def cost(self, index: int, new: list[Piece]) -> int:
        item, adding = self._items[index], set(new)
        cuts = _runs(not (piece.kept or piece in adding) for piece in item.pieces)
        cost = sum(len(piece.text) for piece in new)
        if item.shown:
            return cost + len(CUT) * (cuts - _runs(not piece.kept for piece in item.pieces))
        return cost + len(CUT) * cuts + self.cost_of_showing(index)

    def cost_of_showing(self, index: int) -> int:
        item = self._items[index]
        if item.shown:
            return 0
        # Showing it splits a gap in two, shortens one or closes one.
        neighbours = self._items[max(index - 1, 0) : index] + self._items[index + 1 : index + 2]
        gaps = sum(not each.shown for each in neighbours) - 1
        return len(item.opening) + len(item.closing) + 1 + gaps * self._gap_chars


def choose(items: list[Item], room: int, gap_chars: int) -> None:
    """Marks what is kept, so that the timeline renders in at most `room` characters."""
    selection = Selection(items, room, gap_chars)
    for share, groups in _essentials(items):
        allowed = share * room
        for index, pieces in groups:
            allowed -= selection.keep(index, pieces, within=allowed)
    _cover(items, selection)


Group = tuple[int, list[Piece]]


def _essentials(items: list[Item]) -> Iterator[tuple[float, Iterable[Group]]]:
    """Yields what is kept first: each a share of the room, and the groups that may take it."""
    newest_first = [(index, item) for index, item in enumerate(items) if item.pieces][::-1]

    def latest(*kinds: str) -> list[tuple[int, Item]]:
        return [(index, item) for index, item in newest_first if item.kind in kinds]

    def whole(chosen: list[tuple[int, Item]]) -> list[Group]:
        return [(index, item.pieces) for index, item in chosen]

    def from_the_top(chosen: list[tuple[int, Item]]) -> Iterator[Group]:
        return ((index, [piece]) for index, item in chosen for piece in item.pieces)

    said = latest(*USER_WORDS)
    telling = [(index, item) for index, item in said if not cues.says_little(item.entry.text)]
    approved = [
        (index, item)
        for index, item in newest_first
        if isinstance(item.entry, Text) and item.entry.is_approved_plan
    ]
    yield 0.5, whole(said[:1])
    yield 0.75, whole(approved[:1])
    yield 0.3, from_the_top([each for each in newest_first[:2] if each[1].kind == "notes"])
    yield 0.1, from_the_top(latest("reply", "remark", "question")[:1])
    yield 0.04, [(index, _start(item)) for index, item in telling[-1:]]
    # A last "yes, do it" approves all of what came before it.
    yield 0.08, whole([(at - 1, items[at - 1]) for at, _ in said[:1] if _replies(items, at)])
    # An order must not be kept without its withdrawal, and so both come before other messages.
    yield 0.1, _directives(said)
    yield 0.2, ((index, _start(item)) for index, item in telling)
    yield 0.1, chain.from_iterable(_with_question(items, index) for index, _ in said)
    yield 0.1, whole(newest_first[:_LAST_STEPS])
    yield 0.05, whole(latest("attachment", "ending"))


def _directives(said: list[tuple[int, Item]]) -> Iterator[Group]:
    for index, item in said:
        if len(item.pieces) <= _TYPED_PIECES:
            yield index, [piece for piece in item.pieces if cues.DIRECTIVE.search(piece.text)]


def _start(item: Item) -> list[Piece]:
    """Returns a short message whole, and the first sentences of a long one."""
    return item.pieces if len(item.entry.text) <= _SHORT_MESSAGE_CHARS else item.pieces[:2]


def _replies(items: list[Item], index: int) -> bool:
    """Whether a message is terse, and follows the end of the assistant's turn."""
    follows = index > 0 and items[index - 1].kind in ("reply", "question")
    return follows and cues.is_terse(items[index].entry.text)


def _with_question(items: list[Item], index: int) -> Iterator[Group]:
    """Yields the options and the closing question that a terse message answers, and then it."""
    if _replies(items, index):
        asked = items[index - 1].pieces
        kept = [piece for piece in asked[-3:] if cues.is_question(piece.text)]
        if cues.picks_an_option(items[index].entry.text):
            kept += [piece for piece in asked if cues.OPTION.match(piece.text.strip())][-_OPTIONS:]
        if kept:
            yield index - 1, list(dict.fromkeys(kept))
            yield index, items[index].pieces


def _cover(items: list[Item], selection: Selection) -> None:
    terms = {piece: _terms(piece.text) for item in items for piece in item.pieces}
    worth = _worth(items, terms)
    for piece, held in terms.items():
        if piece.kept:
            _discount(worth, held)

    def group(item: Item, piece: Piece) -> list[Piece]:
        """A call's outcome means nothing without the call."""
        needs_call = item.kind is None and not item.shown and piece is not item.pieces[0]
        return [item.pieces[0], piece] if needs_call else [piece]

    def density(index: int, piece: Piece) -> float:
        item = items[index]
        gain, chars = 0.0, max(selection.cost_of_showing(index), 0) + len(CUT)
        for each in group(item, piece):
            gain += each.weight * (0.5 + sum(map(worth.__getitem__, terms[each])))
            chars += len(each.text)
        return gain * item.freshness / chars

    # Gains only fall as more is kept, so a stale one is an upper bound and is renewed on top.
    heap = [
        (-density(index, piece), -index, place)
        for index, item in enumerate(items)
        for place, piece in enumerate(item.pieces)
        if piece.considered and not piece.kept
    ]
    heapq.heapify(heap)
    while heap and selection.room > 0:
        _, negative_index, place = heapq.heappop(heap)
        index, item = -negative_index, items[-negative_index]
        piece = item.pieces[place]
        if piece.kept or len(piece.text) > selection.room + len(CUT):
            continue
        renewed = (-density(index, piece), negative_index, place)
        if heap and renewed > heap[0]:
            heapq.heappush(heap, renewed)
            continue
        chosen = group(item, piece)
        selection.keep(index, chosen)
        for each in chosen:
            if each.kept:
                _discount(worth, terms[each])


def _terms(text: str) -> set[str]:
    found = _TERM.findall(text)
    if not text.isascii():
        found += _NON_LATIN_WORD.findall(text)
    return set(found) - _COMMON


def _worth(items: list[Item], terms: dict[Piece, set[str]]) -> dict[str, float]:
    """Names count more than words, and what the conversation comes back to counts more."""
    mentions: Counter[str] = Counter()
    for item in items:
        if item.kind:
            mentions.update(set().union(*(terms[piece] for piece in item.pieces)))
    return {
        term: (_NAME_WORTH if _NAME.search(term) else 1) * (1 + math.log1p(mentions[term]))
        for term in set().union(*terms.values())
    }


def _discount(worth: dict[str, float], said: set[str]) -> None:
    for term in said:
        worth[term] *= _WORTH_OF_A_REPEAT


def _runs(flags: Iterable[bool]) -> int:
    return sum(now and not before for before, now in pairwise(chain([False], flags)))
