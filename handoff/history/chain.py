"""A session and its predecessors, each up to where it was left."""

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from aux_chat.toolkit import is_chinese
from handoff.history.entries import USER_WORDS, Entry, Kind, Text
from handoff.history.log import Log

E = TypeVar("E", bound=Entry, covariant=True)

_seq = attrgetter("seq")


class Handle(NamedTuple):
    """Names a place in a chain. It is written `2:41`, for position 41 of the second session."""

    session: int
    seq: int

    def __str__(self) -> str:
        return f"{self.session}:{self.seq}"


class Placed(NamedTuple, Generic[E]):
    session: int
    entry: E

    @property
    def handle(self) -> Handle:
        return Handle(self.session, self.entry.seq)


@dataclass(frozen=True)
class Part:
    """One session of a chain. Its log may go on past `through_seq`, which nothing here reveals."""

    number: int
    log: Log
    through_seq: int

    def within(
        self, entries: Sequence[E], first_seq: int = 0, last_seq: int | None = None
    ) -> range:
        """Returns the indexes of those of the log's `entries` that lie between two positions."""
        last_seq = self.through_seq if last_seq is None else min(last_seq, self.through_seq)
        return range(
            bisect_left(entries, first_seq, key=_seq), bisect_right(entries, last_seq, key=_seq)
        )

    def between(self, first_seq: int, last_seq: int | None) -> Iterator[Entry]:
        lists: list[Sequence[Entry]] = [self.log.background, self.log.conversation]
        runs = (map(each.__getitem__, self.within(each, first_seq, last_seq)) for each in lists)
        return heapq.merge(*runs, key=_seq)


@dataclass(frozen=True)
class Chain:
    parts: tuple[Part, ...]
    """Oldest first."""
    missing: str | None = None
    """The id of the predecessor at which the chain breaks off, because its log cannot be read."""

    @property
    def start(self) -> Handle:
        return Handle(self.parts[0].number, 0)

    @property
    def end(self) -> Handle:
        return Handle(self.parts[-1].number, self.parts[-1].through_seq)

    def conversation(self, *, newest_first: bool = False) -> Iterator[Placed[Text]]:
        if newest_first:
            return self.conversation_before(Handle(self.end.session + 1, 0))
        return self.conversation_after(self.start)

    def conversation_after(self, place: Handle) -> Iterator[Placed[Text]]:
        """Yields the conversation from a place on, with what was said there."""
        for part in self.parts:
            if part.number >= place.session:
                texts = part.log.conversation
                first_seq = place.seq if part.number == place.session else 0
                yield from (Placed(part.number, texts[at]) for at in part.within(texts, first_seq))

    def conversation_before(self, place: Handle) -> Iterator[Placed[Text]]:
        """Yields the conversation before a place, the latest first."""
        for part in reversed(self.parts):
            if part.number <= place.session:
                texts = part.log.conversation
                last_seq = place.seq - 1 if part.number == place.session else None
                for at in reversed(part.within(texts, 0, last_seq)):
                    yield Placed(part.number, texts[at])

    def background_newest_first(self) -> Iterator[Placed[Entry]]:
        for part in reversed(self.parts):
            entries = part.log.background
            for index in reversed(part.within(entries)):
                yield Placed(part.number, entries[index])

    def between(self, first: Handle, last: Handle) -> Iterator[Placed[Entry]]:
        """Yields every entry from one place through another, in time order."""
        for part in self.parts:
            if first.session <= part.number <= last.session:
                first_seq = first.seq if part.number == first.session else 0
                last_seq = last.seq if part.number == last.session else None
                yield from (Placed(part.number, each) for each in part.between(first_seq, last_seq))

    def user_words(self, *, newest_first: bool = False) -> Iterator[Placed[Text]]:
        texts = self.conversation(newest_first=newest_first)
        return (each for each in texts if each.entry.kind in USER_WORDS)

    def landmarks(self, kind: Kind) -> Iterator[Placed[Text]]:
        """Yields the plans, the summaries or the skills, the latest first."""
        for part in reversed(self.parts):
            texts = part.log.landmarks
            for at in reversed(part.within(texts)):
                if texts[at].kind == kind:
                    yield Placed(part.number, texts[at])

    def changed_paths(self) -> list[str]:
        """Returns the files that were written or edited, the latest first."""
        paths: dict[str, None] = {}
        for part in reversed(self.parts):
            latest = [
                (seqs[bisect_right(seqs, part.through_seq) - 1], path)
                for path, seqs in part.log.changes.items()
                if path not in paths and seqs[0] <= part.through_seq
            ]
            paths.update((path, None) for _, path in sorted(latest, reverse=True))
        return list(paths)

    @cached_property
    def chinese(self) -> bool:
        """Whether the user writes Chinese. It is a vote, as one pasted log outweighs many words."""
        latest = zip(range(10), self.user_words(newest_first=True), strict=False)
        votes = [is_chinese(each.entry.text[:200]) for _, each in latest]
        return any(votes) and 3 * sum(votes) >= len(votes)

    def with_successor(self, *texts: Text) -> "Chain":
        """Returns the chain as a successor will have it that starts with these texts."""
        log = Log("", conversation=[each for each in texts if each.text])
        return Chain((*self.parts, Part(self.parts[-1].number + 1, log, 0)), self.missing)
