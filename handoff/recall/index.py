"""A full-text index of one log, in memory: SQLite's FTS5, over passages of its entries."""

import sqlite3
import threading
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from handoff.history.entries import Entry
from handoff.recall.terms import searchable

PASSAGE_CHARS = 600

_OVERLAP = 40
_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"


class Passage(NamedTuple):
    entry: Entry
    start: int
    end: int
    digest: int
    """Tells repeats without the text, which is slow to unpack again from a long tool output."""


class Index:
    """Follows one of a log's lists of entries. A passage's number is its place in time."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._indexed = 0
        self.passages: list[Passage] = []
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        # With no content of its own, the index adds no second copy of the text.
        self._database.execute(
            "CREATE VIRTUAL TABLE words "
            f"USING fts5(text, content='', columnsize=0, tokenize=\"{_TOKENIZER}\")"
        )

    def __del__(self) -> None:
        self._database.close()

    def catch_up(self) -> None:
        """Indexes the entries that were added since the last call."""
        with self._lock:
            new = self._entries[self._indexed :]
            if new:
                with self._database:
                    self._database.executemany(
                        "INSERT INTO words(rowid, text) VALUES (?, ?)", self._rows(new)
                    )
                self._indexed += len(new)

    def count_through(self, seq: int) -> int:
        """Returns how many passages there are up to a position in the log."""
        return bisect_right(self.passages, seq, key=lambda passage: passage.entry.seq)

    def newest(self, phrase: str, before: int, limit: int) -> list[int]:
        """Returns the numbers of the latest passages that hold the phrase, the latest first."""
        with self._lock:
            rows = self._database.execute(
                "SELECT rowid FROM words(?) WHERE rowid < ? ORDER BY rowid DESC LIMIT ?",
                (phrase, before, limit),
            )
            return [number for (number,) in rows.fetchall()]

    def _rows(self, entries: Sequence[Entry]) -> Iterator[tuple[int, str]]:
        for entry in entries:
            text = entry.text
            for start, end in _spans(text):
                passage = text[start:end]
                self.passages.append(Passage(entry, start, end, hash(passage)))
                yield len(self.passages) - 1, searchable(passage)


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Cuts at line ends. Where a line is too long, the passages overlap, so no word is split."""
    start = 0
    while len(text) - start > PASSAGE_CHARS:
        limit = start + PASSAGE_CHARS
        line_end = text.rfind("\n", start + PASSAGE_CHARS // 2, limit)
        if line_end >= 0:
            yield start, line_end
            start = line_end + 1
        else:
            yield start, limit
            space = text.rfind(" ", limit - 3 * _OVERLAP, limit - _OVERLAP)
            start = space + 1 if space >= 0 else limit - 2 * _OVERLAP
    yield start, len(text)
