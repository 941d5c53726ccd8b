"""日记.md: a table of counters, and then numbered entries."""

import re
from collections import Counter

from aux_chat.toolkit import shorten
from handoff.memory.document import FENCE, Document
from handoff.memory.entry import UNLABELLED, Entry, as_text

NAME = "日记.md"

_HEADING = re.compile(r"\s*#{2,4}\s*[#＃]\s*(\d{1,9})\s*(?:[|｜](.*))?")
_DATE = re.compile(r"(\d{4})\D(\d{1,2})\D(\d{1,2})")


def add_entry(diary: Document, entry: Entry) -> int:
    """Returns the entry's number, also if the diary has it already."""
    headings = _headings(diary)
    if (marked := diary.find(entry.marker)) is not None:
        return next((int(match[1]) for at, match in reversed(headings) if at < marked), 0)
    _require_closed_fence(diary, headings[-1][0] if headings else 0)

    # Only above the first entry: a table in an entry may use the same keys.
    table_end = headings[0][0] if headings else len(diary.lines)

    def counter(key: str, value: str = r"(?P<value>\d{1,9})") -> tuple[int, re.Match[str]] | None:
        row = rf"\s*+[|｜]?[\s*`]*+{key}[\s*`]*[|｜][\s*`]*{value}(?!\d).*"
        return diary.locate(key, row, table_end)

    last, total = counter("last_diary_seq"), counter("total_count")
    version = counter("diary_version", r"v?\d+\.(?P<value>\d{1,9})")
    number = 1 + max(
        [int(last[1]["value"]) if last else 0, *(int(each[1]) for _, each in headings)]
    )
    if last:
        diary.set_value(last, number)
    if total:
        diary.set_value(total, count := int(total[1]["value"]) + 1)
        if version and count % 2 == 0:
            diary.set_value(version, int(version[1]["value"]) + 1)
    diary.insert_block(len(diary.lines), _lines(entry, number))
    return number


def count_by_device(diary: Document, legacy_device: str, legacy_boundary: str) -> dict[str, int]:
    """Counts the entries. Unlabelled ones from before the boundary are `legacy_device`'s."""
    boundary = _date(legacy_boundary)
    counts: Counter[str] = Counter()
    for _, heading in _headings(diary):
        cells = [cell.strip() for cell in re.split("[|｜]", heading[2] or "")]
        # Date, time, device and kind. The device is the one that old entries leave out.
        labels = cells[2:-1] or [cell for cell in cells[2:] if cell.startswith("【")]
        date = _date(cells[0])
        is_old = boundary is None or (date is not None and date < boundary)
        counts[next(filter(None, labels), "") or (is_old and legacy_device) or UNLABELLED] += 1
    return dict(counts)


def _headings(diary: Document) -> list[tuple[int, re.Match[str]]]:
    """Finds headings, also in code blocks: one too many skips a number, but never repeats one."""
    matches = map(_HEADING.fullmatch, diary.lines)
    return [(index, match) for index, match in enumerate(matches) if match]


def _date(text: str) -> tuple[int, ...] | None:
    found = _DATE.search(text)
    return tuple(map(int, found.groups())) if found else None


def _require_closed_fence(diary: Document, start: int) -> None:
    fences = [at for at in range(start, len(diary.lines)) if FENCE.fullmatch(diary.lines[at])]
    if len(fences) % 2:
        raise diary.error(
            fences[-1], "this code block is never closed, and would swallow the entry"
        )


def _lines(entry: Entry, number: int) -> list[str]:
    device = as_text(entry.device)
    details = [
        f"触发：{entry.cause}",
        *(f"挂着：{as_text(item)}" for item in entry.open_items),
        *(f"改动：{as_text(shorten(path, 200))}" for path in entry.files[:20]),
    ]
    fields = {
        "event_description": [
            f"第 {number} 条：{device}在 {entry.time} 交接到新会话。",
            f"任务：{as_text(entry.outline)}",
        ],
        "user_mood": [],
        "mood_tags": [f"自动交接、{entry.cause}"],
        "notes": [f"- {as_text(line)}" for line in entry.pack.splitlines() if line.strip()],
        "lively_details": [f"- {detail}" for detail in details],
        "mood_tail": ["（插件写的摘要，未记录心情。）"],
    }
    heading = " ｜ ".join(filter(None, [f"### #{number}", entry.date, entry.time, device, "full"]))
    body = (line for name, lines in fields.items() for line in (f"**{name}**", *lines, ""))
    return [heading, "", *body, entry.marker]
