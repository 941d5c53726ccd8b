"""Writes a briefing: where things stand, and then the work in time order."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from aux_chat.toolkit import shorten
from handoff.briefing import select, timeline
from handoff.briefing.pieces import Item
from handoff.briefing.quoting import FRAME, inert, one_line
from handoff.briefing.situation import Situation
from handoff.briefing.wording import Wording, wording
from handoff.history.chain import Chain, Handle

MAX_CHARS = 60_000
LEAST_CHARS = 600
"""With less room there is no briefing: its introduction alone would fill it."""

_SHARE_OF_WINDOW = 0.05
_CHARS_PER_TOKEN = 4
_CHINESE_CHARS_PER_TOKEN = 1.6
_PATH_CHARS = 1000


def default_budget(window_tokens: int | None, *, chinese: bool) -> int:
    if window_tokens is None:
        return MAX_CHARS // 3
    chars_per_token = _CHINESE_CHARS_PER_TOKEN if chinese else _CHARS_PER_TOKEN
    return min(MAX_CHARS, int(window_tokens * _SHARE_OF_WINDOW * chars_per_token))


def briefing(chain: Chain, situation: Situation, budget: int) -> str:
    """Returns at most `budget` characters."""
    if budget < LEAST_CHARS:
        return ""
    words = wording(chinese=chain.chinese)
    head, foot = [f"<{FRAME}>", words.introduction], f"</{FRAME}>"
    room = budget - _size([*head, words.timeline, foot])
    for line in _facts(chain, situation, words, room):
        if len(line) < room:
            head.append(line)
            room -= len(line) + 1
    items = timeline.gather(chain, budget, words)
    gap_chars = _longest_gap(items)
    select.choose(items, room, gap_chars)
    return "\n".join([*head, words.timeline, *(_lines(items) if room >= gap_chars else []), foot])


def listing(label: str, names: Sequence[str], limit: int, words: Wording, joint: str = ", ") -> str:
    """Lists as many whole names as fit in `limit` characters, and counts the rest."""
    shown: list[str] = []
    room = limit - len(label) - len(joint + words.more.format(len(names)))
    for name in names:
        text = one_line(name, _PATH_CHARS)
        if (room := room - len(text) - len(joint)) < 0:
            break
        shown.append(text)
    rest = [words.more.format(len(names) - len(shown))] if len(shown) < len(names) else []
    return label + joint.join([*shown, *rest]) if shown else ""


def _facts(chain: Chain, situation: Situation, words: Wording, room: int) -> Iterator[str]:
    files = situation.files
    uncommitted = set(files.uncommitted)
    others = [path for path in files.changed if path not in uncommitted]
    skills: dict[str, str] = {}
    for skill in chain.landmarks("skill"):
        skills.setdefault(skill.entry.about, f"{skill.entry.about} [{skill.handle}]")
    lines = [
        words.missing.format(chain.missing) if chain.missing else "",
        listing(words.directory, [situation.directory] if situation.directory else [], room, words),
        listing(words.branch, [files.branch] if files.branch else [], room, words),
        situation.goal and words.goal + one_line(situation.goal, room // 12),
        listing(words.open, situation.open_todos, room // 12, words, "; "),
        listing(words.done, situation.done_todos, room // 30, words, "; "),
        listing(
            words.running,
            [shorten(each, 160) for each in situation.running],
            room // 12,
            words,
            "; ",
        ),
        listing(words.uncommitted, files.uncommitted, room // 16, words),
        listing(words.changed, others, room // 16, words),
        listing(words.gone, files.gone, room // 25, words),
        listing(words.skills, list(skills.values()), room // 40, words),
        *(
            shorten(inert(each), room // 3 // len(situation.sections))
            for each in situation.sections
        ),
    ]
    return filter(None, lines)


def _lines(items: list[Item]) -> Iterator[str]:
    for shown, run in groupby(items, key=lambda item: item.shown):
        if shown:
            yield from map(_line, run)
        else:
            left_out = list(run)
            yield _gap(left_out[0].handle, left_out[-1].handle)


def _gap(first: Handle, last: Handle) -> str:
    if first == last:
        return f"[{first}]…"
    return f"[{first}-{last.seq if last.session == first.session else last}]…"


def _longest_gap(items: list[Item]) -> int:
    """Returns the most characters that a gap can take, with its line end."""
    if not items:
        return 0
    seq = max(item.handle.seq for item in items)
    session = items[-1].handle.session
    widest = f"[{session}:{seq}-{seq}]…\n"
    return len(widest) + (len(f"{session}:") if items[0].handle.session != session else 0)


def _line(item: Item) -> str:
    runs = groupby(item.pieces, key=lambda piece: piece.kept)
    text = "".join("".join(each.text for each in run) if kept else select.CUT for kept, run in runs)
    return f"{item.opening}{text.strip()}{item.closing}".rstrip()


def _size(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in lines)
