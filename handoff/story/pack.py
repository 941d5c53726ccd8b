"""The pack: the successor's first prompt. Its room goes by priority, in several rounds."""

from bisect import bisect
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate

from aux_chat import is_chinese, shorten
from handoff.story import paths
from handoff.story.rules import find_rules
from handoff.story.story import Story
from handoff.story.wording import CHINESE, ENGLISH, Wording, inline, quote

_ORDER = (
    "opening", "first", "earlier", "latest", "question", "goal", "open", "done",
    "rules", "files", "notes", "summary", "task", "next", "recall",
)  # fmt: skip
_UNLIMITED = 10**9
_RECOGNISABLE = 81
"""A request's first 80 characters, and the mark of the cut."""
_TERSE = 24
"""A request shorter than this, such as "yes, go on", does not say what the work is."""
_NOTE_CHARS = 200

SUMMARY_CHARS = 500


def length(text: str) -> int:
    """As JavaScript and dsh-auto-handoff count it."""
    return len(text.encode("utf-16-le")) // 2


class _Sheet:
    """Named lines that together never pass the limit."""

    def __init__(self, limit: int, more: str) -> None:
        self._lines: dict[str, str] = {}
        self._limit = limit
        self._more = more

    def __str__(self) -> str:
        return "\n".join(self._lines[name] for name in _ORDER if name in self._lines)

    def put(self, name: str, line: str) -> bool:
        """Replaces the line of that name, if there is room."""
        others = sum(length(text) + 1 for each, text in self._lines.items() if each != name)
        if fits := others + length(line) <= self._limit:
            self._lines[name] = line
        return fits

    def put_list(
        self, name: str, label: str, items: Sequence[str], most: int, joint: str = "; "
    ) -> None:
        def render(count: int) -> str:
            rest = [self._more.format(len(items) - count)] if count < len(items) else []
            return label + joint.join([*items[:count], *rest])

        # The whole list needs no note of what is missing, and so can be the shorter line.
        if items and not (len(items) <= most and self.put(name, render(len(items)))):
            self.put_largest(name, render, 1, min(most, len(items)))

    def put_largest(self, name: str, render: Callable[[int], str], least: int, most: int) -> None:
        """Leaves the line as it is if not even the least size fits."""
        while least <= most:
            size = (least + most + 1) // 2
            if self.put(name, render(size)):
                least = size + 1
            else:
                most = size - 1


def build_pack(
    story: Story, task: str, limit: int, summary: str = "", notes: Sequence[str] = ()
) -> str:
    """At most `limit` UTF-16 units; 0 or less is no limit. Each note gets a line, if it fits."""
    words = CHINESE if story.chinese or is_chinese(task) else ENGLISH
    sheet = _Sheet(limit if limit > 0 else _UNLIMITED, words.more)
    text, listing = sheet.put_largest, sheet.put_list

    def said(label: str, message: str) -> Callable[[int], str]:
        return lambda size: label + quote(message, size)

    def noted(label: str, note: str) -> Callable[[int], str]:
        return lambda size: label + inline(note, size)

    last = story.requests[-1] if story.requests else ""
    latest = said(words.answered if story.answered else words.unfinished, last)
    telling = [each for each in story.telling_requests if each != last]
    first, earlier = telling[:1], [quote(each, _RECOGNISABLE) for each in telling[:0:-1]]
    rules = [quote(rule, 160) for rule in find_rules(story.requests) if rule not in last[:80]]
    todos = [inline(todo.content, 80) for todo in story.open_todos]
    done = [inline(todo.content, 60) for todo in story.done_todos]
    put_files = partial(listing, "files", words.files, joint=", ")

    # What the successor cannot do without.
    sheet.put("next", words.read_task if task else _next_step(story, words))
    sheet.put("recall", words.recall)
    if task:
        text("task", said(words.task, task), 20, 400)
    if last:
        text("latest", latest, 20, _RECOGNISABLE)
    sheet.put("opening", words.opening)
    if story.question:
        text("question", noted(words.question, story.question), 40, 120)
    listing("open", words.open, todos, 2)
    listing("rules", words.rules, rules, max(1, bisect(list(accumulate(map(len, rules))), 180)))
    if story.goal:
        text("goal", noted(words.goal, story.goal.objective), 40, 80)
    if summary:
        text("summary", noted(words.summary, summary), 150, 300)
    lines = [inline(note, _NOTE_CHARS) for note in notes]
    text("notes", lambda count: "\n".join(lines[:count]), 1, len(lines))
    put_files(paths.names(story.files), len(story.files))

    # What it is better for having.
    if task and sheet.put("task", said(words.task, task)(len(task))):
        sheet.put("next", words.do_task)
    if len(last) < _TERSE:
        listing("earlier", words.earlier, earlier[:1], 1)
    for message in first:
        text("first", said(words.first, message), 40, _RECOGNISABLE)
    listing("open", words.open, todos, 10)
    listing("rules", words.rules, rules, 6)
    if summary:
        text("summary", noted(words.summary, summary), 301, SUMMARY_CHARS)
    if last:
        text("latest", latest, _RECOGNISABLE, 400)
    if story.question:
        text("question", noted(words.question, story.question), 121, 400)
    if story.files:
        sheet.put("files", words.files + paths.by_folder(story.files))
        sheet.put("files", words.files + ", ".join(paths.whole(story.files)))
    listing("done", words.done, done, 10)
    for message in first:
        text("first", said(words.first, message), _RECOGNISABLE, 300)
    text(
        "earlier", lambda count: words.earlier + " ".join(earlier[:count]), 1, min(len(earlier), 5)
    )
    return str(sheet) or shorten("handoff_recall", limit)


def _next_step(story: Story, words: Wording) -> str:
    if story.question:
        return words.ask_again
    if story.open_todos:
        return words.do_todo
    return words.wait if story.answered else words.confirm
