"""Cuts a history into pieces that can be kept or left out one by one, and weighs them."""

import re
from dataclasses import dataclass, field

from handoff.briefing import cues, tool_lines
from handoff.briefing.quoting import inert, one_line
from handoff.briefing.wording import Wording
from handoff.history.chain import Handle, Placed
from handoff.history.entries import USER_WORDS, Entry, Kind, Text, ToolUse
from handoff.history.reader import WRITERS

_WEIGHTS: dict[Kind, float] = {
    "message": 2,
    "task": 2,
    "answer": 2,
    "attachment": 2,
    "question": 1.2,
    "reply": 1,
    "remark": 0.9,
    "summary": 1,
    "notes": 1,
    "plan": 0.7,
    "report": 0.45,
    "notice": 0.5,
    "skill": 1,
    "ending": 1,
}
_COMMAND, _OUTCOME, _FAILURE, _EDIT, _WRITTEN, _LOOKUP = 0.5, 0.2, 0.45, 0.5, 0.15, 0.08
_MINOR = 0.5
_CUED = 1.4
_OPENING = 1.2
_DILUTION = 0.1

_PIECE_CHARS = 240
_SENTENCE = re.compile(
    rf"\s*+(?:.{{1,{_PIECE_CHARS}}}$|.{{40,{_PIECE_CHARS}}}?(?:[.!?](?=\s)|[。！？；])"
    rf"|.{{1,{_PIECE_CHARS}}}(?=\s)|.{{1,{_PIECE_CHARS}}})",
    re.MULTILINE,
)


@dataclass(eq=False, slots=True)
class Piece:
    text: str
    """With the white space before it, so that an entry's pieces add up to its text."""
    weight: float
    considered: bool = True
    """False for the middle of a text that is too long or too old to be weighed."""
    kept: bool = False


@dataclass(eq=False, slots=True)
class Item:
    """One entry of the timeline. It is shown once any of its pieces is kept."""

    handle: Handle
    entry: Entry
    opening: str
    closing: str = ""
    pieces: list[Piece] = field(default_factory=list)
    freshness: float = 1
    shown: bool = False

    @property
    def kind(self) -> Kind | None:
        """None for a tool call."""
        return self.entry.kind if isinstance(self.entry, Text) else None


def of_text(placed: Placed[Text], words: Wording, allowance: int) -> Item:
    """Makes an item in which about `allowance` characters, from both ends, can be kept."""
    entry = placed.entry
    opening = f"[{placed.handle}] {label(entry, words)}"
    # A skill's instructions are bulky, and the successor can load them itself.
    text = "" if entry.kind == "skill" else entry.text
    # A long text says less with each sentence than a short one does.
    weight = _WEIGHTS[entry.kind] * (_PIECE_CHARS / max(len(text), _PIECE_CHARS)) ** _DILUTION
    if len(text) <= allowance + _PIECE_CHARS:
        pieces = _split(text, entry.kind, weight) or [Piece("", weight)]
    else:
        # The last piece of the head and the first of the tail are parts of sentences.
        head = _split(text[: allowance * 2 // 3 + _PIECE_CHARS], entry.kind, weight)[:-1]
        tail = _split(f"…{text[len(text) - allowance // 3 :]}", entry.kind, weight)[1:]
        pieces = [*head, Piece("", 0, considered=False), *tail]
    pieces[0].weight *= _OPENING
    if entry.kind in USER_WORDS:
        return Item(placed.handle, entry, f"{opening}«", "»", pieces)
    return Item(placed.handle, entry, opening, "", pieces)


def of_tool_use(placed: Placed[ToolUse], words: Wording) -> Item:
    use = placed.entry
    mark, gist = tool_lines.outcome(use, words)
    if use.tool in tool_lines.LOOKUPS:
        weights = _LOOKUP, _LOOKUP
    elif use.tool in WRITERS and not mark:
        weights = _EDIT, _WRITTEN
    else:
        weights = _COMMAND, _FAILURE if mark else _OUTCOME
    pieces = [Piece(f"{tool_lines.action(use)} {mark}".strip(), weights[0])]
    if gist:
        pieces.append(Piece(f" {gist}", weights[1]))
    return Item(placed.handle, use, f"[{placed.handle}] ", "", pieces)


def label(entry: Text, words: Wording) -> str:
    about = words.states[entry.about] if entry.kind in ("plan", "ending") else entry.about
    return words.labels[entry.kind].format(one_line(about, 200))


def _split(text: str, kind: Kind, weight: float) -> list[Piece]:
    """Returns lines, and the sentences of long lines."""
    cue = cues.DIRECTIVE if kind in USER_WORDS else cues.CONCLUSION
    pieces, in_code = [], False
    for sentence in _SENTENCE.findall(inert(text).rstrip()):
        if sentence.lstrip().startswith("```"):
            in_code, factor = not in_code, 0.0
        elif in_code or cues.PASTED.match(sentence):
            factor = _MINOR
        elif cue.search(sentence):
            factor = _CUED
        else:
            factor = _MINOR if kind == "remark" and cues.ANNOUNCEMENT.match(sentence) else 1
        pieces.append(Piece(sentence, weight * factor))
    return pieces
