"""Tells a tool call in one line: what was done, and what came of it."""

import re

from handoff.briefing.quoting import one_line
from handoff.briefing.wording import Wording
from handoff.history.entries import ToolUse
from handoff.history.reader import WRITERS

LOOKUPS = frozenset({"read", "read_image", "grep", "glob", "job_list", "list_agents", "get_goal"})
"""Their output is bulky or short-lived, and can be had again."""

_SUBJECT_CHARS = 300
_GIST_CHARS = 280
_LINE_CHARS = 140
_SCANNED_CHARS = 3000

_EXIT_CODE = re.compile(r"\n?\[(?:Command finished with )?exit code:? (-?\d+)\]\s*\Z")
_VERDICT = re.compile(
    r"(?i)\b(?:errors?|fail\w*|fatal|panic|exception|denied|conflict|expected|warning|passed"
    r"|created|issues?)\b|https?://|错误|失败|通过"
)
_DECLARATION = re.compile(
    r"^(?:(?:export|pub|public|private|static|async|default)\s+)*"
    r"(?:def|class|func|fn|function|type|interface|struct|enum|const|#{1,3})\s"
)
_OLD_AND_NEW = re.compile(r"(?:^|\n)(old_str(?:ing)?|new_str(?:ing)?|content|file_text): ")


def action(use: ToolUse) -> str:
    return one_line(f"{use.tool} {use.subject}", _SUBJECT_CHARS)


def outcome(use: ToolUse, words: Wording) -> tuple[str, str]:
    """Returns whether it failed, as a mark, and the gist of its output or of what it wrote."""
    if use.tool in LOOKUPS and not use.failed:
        return "", ""
    arguments, output = use.contents()
    if use.tool in WRITERS and not use.failed:
        added = _gist(_added_lines(arguments), _DECLARATION)
        return "", added and f"+ {added}"
    mark = f"({words.failed})" if use.failed else ""
    if exit_code := _EXIT_CODE.search(output[-60:]):
        output = output[: -len(exit_code[0])]
        mark = mark if exit_code[1] == "0" else f"(exit {exit_code[1]})"
    if len(output) > 2 * _SCANNED_CHARS:
        output = f"{output[:_SCANNED_CHARS]}\n{output[-_SCANNED_CHARS:]}"
    # A shell command says it all. Other tools, such as a tracker's, are told by their arguments.
    given = "" if use.tool in ("bash", "pwsh", *WRITERS) else one_line(arguments, _GIST_CHARS)
    result = _gist(output.splitlines(), _VERDICT)
    return mark, " ".join(filter(None, [given, result and f"→ {result}"]))


def line(use: ToolUse, words: Wording) -> str:
    return " ".join(filter(None, [action(use), *outcome(use, words)]))


def _added_lines(arguments: str) -> list[str]:
    _, *named = _OLD_AND_NEW.split(arguments[: 10 * _SCANNED_CHARS])
    old: set[str] = set()
    new: list[str] = []
    for name, value in zip(named[::2], named[1::2], strict=True):
        (old.update if name.startswith("old") else new.extend)(value.splitlines())
    return [each for each in new if each not in old]


def _gist(lines: list[str], telling: re.Pattern[str]) -> str:
    """Returns the lines if they are short; else the telling ones, the last, and the first."""
    lines = list(dict.fromkeys(filter(None, map(str.strip, lines))))
    if sum(map(len, lines)) + 3 * len(lines) <= _GIST_CHARS:
        return one_line(" | ".join(lines), _GIST_CHARS)
    by_worth = [at for at, each in enumerate(lines) if telling.search(each[:_LINE_CHARS])][:3]
    by_worth += [0, len(lines) - 1, *range(1, min(len(lines), 8))]
    chosen: dict[int, str] = {}
    for at in by_worth:
        text = one_line(lines[at], _LINE_CHARS)
        if sum(map(len, chosen.values())) + len(text) <= _GIST_CHARS:
            chosen[at] = text
    return " … ".join(text for _, text in sorted(chosen.items())).removesuffix("…") + "…"
