"""生长/状态.md: a block of YAML, and then sections, the newest first."""

import json
import re

from handoff.memory.document import FENCE, Document
from handoff.memory.entry import Entry, as_text

NAME = "生长/状态.md"

_OURS = "  # dsh-aux-chat"
"""Ends each `unfinished` item that we added. No other is ever removed."""

_SECTION = re.compile(r" {0,3}##(?!#)")
_ITEM = re.compile(r"(\s*)-\s+(.*)")
_PLAIN_YAML = re.compile(r"(?=.*[ \u3400-\u9fff])[^\W\d][\w ./()，。、-]*")
"""One word might be read as a value, such as `no`."""


def add_section(status: Document, entry: Entry, number: int) -> None:
    if status.find(entry.marker) is not None:
        return
    fields_end, first_section = _bounds(status)

    def field(key: str, value: str) -> tuple[int, re.Match[str]] | None:
        return status.locate(key, rf"\s*{key}\s*[:：]{value}", fields_end)

    if updated := field("last_updated", r"(?P<value>(?:\s*+[^#\s]++)*+)\s*+(?:#.*)?"):
        status.set_value(updated, f" {entry.date} {entry.time}")
    if count := field("diary_count", r"""[\s"']*(?P<value>\d+).*"""):
        status.set_value(count, number + 1)
    if listing := field("unfinished", r"(?P<value>\s*\[\s*\]|)\s*(?:#.*)?"):
        _merge_items(status, listing, fields_end, entry)
    status.insert_block(
        first_section,
        [
            f"## {as_text(entry.device)}{entry.date} {entry.time} · 自动交接",
            f"- {as_text(entry.outline)}",
            f"- 交接包（{len(entry.pack)} 字）：见日记 #{number}",
            *(f"- 挂着：{as_text(item)}" for item in entry.open_items),
            entry.marker,
        ],
    )


def _bounds(status: Document) -> tuple[int, int]:
    """Where the fields end, and where the first section begins."""
    lines = status.lines

    def section_from(start: int) -> int:
        return next(
            (at for at in range(start, len(lines)) if _SECTION.match(lines[at])), len(lines)
        )

    fences = [index for index, line in enumerate(lines) if FENCE.fullmatch(line)]
    section = section_from(0)
    if not fences or fences[0] > section:
        return section, section
    # A `##` inside the block is a YAML comment only if the fences of the whole file pair up.
    if len(fences) > 1 and (fences[1] < section or len(fences) % 2 == 0):
        return max(fences[1], section), section_from(fences[1])
    status.warnings.append(f"{status.name}:{fences[0] + 1}: this block is never closed.")
    return section, section


def _merge_items(
    status: Document, listing: tuple[int, re.Match[str]], end: int, entry: Entry
) -> None:
    key_index, key = listing
    key_indent = _indent(key.string)
    indent, after = f"{key_indent}  ", key_index + 1
    present: set[str] = set()
    done = {_yaml(item) + _OURS for item in entry.done_items}
    for index in range(key_index + 1, end):
        line = status.lines[index]
        item = _ITEM.fullmatch(line)
        if not line.strip():
            continue
        if not (item or line.lstrip().startswith("#") or len(_indent(line)) > len(key_indent)):
            break
        if FENCE.fullmatch(line):
            break
        after = index + 1
        if item:
            indent = indent if present else item[1]
            present.add(item[2].removesuffix(_OURS).strip().strip("\"'"))
            if item[2] in done:
                status.replace(index)
    fresh = dict.fromkeys(_yaml(item) for item in entry.open_items)
    if added := [f"{indent}- {each}{_OURS}" for each in fresh if each.strip("\"'") not in present]:
        status.set_value(listing, "")
        status.insert(after, *added)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _yaml(text: str) -> str:
    line = " ".join(text.split())
    if _PLAIN_YAML.fullmatch(line):
        return line
    return json.dumps(line, ensure_ascii=False).replace("<", "\\u003c")
