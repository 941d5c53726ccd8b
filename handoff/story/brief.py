"""The brief: what `handoff_recall` gives when it is asked for nothing in particular."""

from bisect import bisect_right

from handoff.story import paths
from handoff.story.log import MESSAGE_CHARS
from handoff.story.rules import find_rules
from handoff.story.story import Story
from handoff.story.wording import CHINESE, ENGLISH, Wording, inline, quote

BRIEF_CHARS = 12_000

_LEAST = 81
"""A message's first 80 characters, and the mark of the cut."""
_AROUND = len("«»\n")
_FILES_CHARS = 6000
_KEPT_OPENING = 5


def build_brief(story: Story) -> str:
    words = CHINESE if story.chinese else ENGLISH
    *before, last = story.requests or [""]
    before = [each for each in dict.fromkeys(before) if each != last]
    # A rule near the start of a message is there already.
    starts = "\n".join(each[: _LEAST - 1] for each in before) + last
    rules = [quote(rule, 200) for rule in find_rules(before) if rule not in starts]
    floor = sum(min(len(each), _LEAST) + _AROUND for each in before)

    ending = [quote(last, len(last))] if last else []
    facts = _facts(story, words, crowded=floor > BRIEF_CHARS * 2 // 3)
    # Only a next task can be longer than a message. It comes whole, and on top.
    room = BRIEF_CHARS + max(len(last) - MESSAGE_CHARS, 0)
    room -= sum(len(line) + 1 for line in (words.messages, *ending, *facts))
    if rules:
        facts.append(words.rules + " ".join(rules[: 12 if room - floor > 2000 else 3]))
        room -= len(facts[-1]) + 1
    return "\n".join([words.messages, *_messages(before, room, words), *ending, *facts])


def _facts(story: Story, words: Wording, *, crowded: bool) -> list[str]:
    sections = {
        words.question: inline(story.question, 500),
        words.goal: inline(story.goal.objective, 500) if story.goal else "",
        words.open: inline("; ".join(todo.content for todo in story.open_todos), 1500),
        words.done: inline("; ".join(todo.content for todo in story.done_todos), 500),
        words.summary: inline(story.summary, 1500),
        words.files: _files(story.files, words, 600 if crowded else _FILES_CHARS // 2),
    }
    return [label + text for label, text in sections.items() if text]


def _files(files: list[str], words: Wording, room_for_whole_paths: int) -> str:
    if len(listed := ", ".join(paths.whole(files))) <= room_for_whole_paths:
        return listed
    counts = range(1, len(files) + 1)
    count = bisect_right(counts, _FILES_CHARS, key=lambda n: len(paths.by_folder(files[:n])))
    rest = f", {words.more.format(len(files) - count)}" if count < len(files) else ""
    return paths.by_folder(files[:count]) + rest


def _messages(messages: list[str], room: int, words: Wording) -> list[str]:
    """All are cut to the same length. If even the least is too much, the middle ones go."""

    def size(each_limit: int, some: list[str] = messages) -> int:
        return sum(min(len(each), each_limit) + _AROUND for each in some)

    if size(_LEAST) <= room:
        limit = _LEAST - 1 + bisect_right(range(_LEAST, MESSAGE_CHARS + 1), room, key=size)
        return [quote(each, limit) for each in messages]
    opening, rest = messages[:_KEPT_OPENING], messages[_KEPT_OPENING:]
    room -= size(_LEAST, opening) + len(words.omitted) + 8
    kept = bisect_right(range(1, len(rest) + 1), room, key=lambda n: size(_LEAST, rest[-n:]))
    return [
        *(quote(each, _LEAST) for each in opening),
        words.omitted.format(len(rest) - kept),
        *(quote(each, _LEAST) for each in rest[len(rest) - kept :]),
    ]
