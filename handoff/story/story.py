"""Works out from the logs what was asked, changed and left open. Pure functions, and no model."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from aux_chat import Goal, Todo, is_chinese
from handoff.story.log import Log

_JSON_STRING = r'\s*:\s*("(?:[^"\\]|\\.)*")'
_PATH = re.compile(rf'"(?:file_)?path"{_JSON_STRING}')
_QUESTION = re.compile(rf'"question"{_JSON_STRING}')
_ONLY_VIEWS = re.compile(r'"command"\s*:\s*"view"')
_NOD = re.compile(
    r"(?:\W|\b(?:ok|okay|yes|yeah|no|go|on|ahead|continue|please|thanks|good|hi|hello)\b"
    r"|[好嗯是对行的吧]|继续|收尾|可以|谢谢|你好){0,12}",
    re.IGNORECASE,
)
_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE = re.compile(r"(?:[^.!?。！？；\n]++|[.!?](?!\s))++[.!?。！？；]?")


@dataclass
class Story:
    requests: list[str] = field(default_factory=list)
    """What a person wrote, oldest first. Never a pack, a notice or a summary."""
    answered: bool = True
    """The turn on the latest request ran to its end."""
    question: str = ""
    """Put to the user since they last wrote."""
    files: list[str] = field(default_factory=list)
    """Most recently changed first."""
    todos: list[Todo] = field(default_factory=list)
    goal: Goal | None = None
    summary: str = ""

    @property
    def open_todos(self) -> list[Todo]:
        """Those in progress come first."""
        todos = [todo for todo in self.todos if todo.status != "completed"]
        return sorted(todos, key=lambda todo: todo.status != "in_progress")

    @property
    def done_todos(self) -> list[Todo]:
        return [todo for todo in self.todos if todo.status == "completed"]

    @property
    def telling_requests(self) -> list[str]:
        """Without repeats, and without those that only say "go on"."""
        return [each for each in dict.fromkeys(self.requests) if not _NOD.fullmatch(each)]

    @property
    def chinese(self) -> bool:
        """By vote, since one pasted log would outweigh many short messages."""
        votes = [is_chinese(text[:200]) for text in self.requests[-10:]]
        return any(votes) and 3 * sum(votes) >= len(votes)


def tell(logs: Sequence[Log], cwd: str, goal: Goal | None) -> Story:
    story = Story(goal=goal if goal and goal.phase != "complete" else None)
    changed: list[str] = []
    for log in logs:
        said = [(each.seq, each.text) for each in log.said if each.by_a_person]
        for linked in log.links:
            story.summary = linked.link.summary
            if linked.link.task:
                said.insert(0, (linked.seq, linked.link.task))
        if said:
            story.requests += [text.strip() for _, text in said]
            story.answered, story.question = _ran_to_its_end(log, after=said[-1][0]), ""
        story.question = _question(log, after=said[-1][0] if said else -1) or story.question
        story.todos = log.todos[0].todos if log.todos else story.todos
        changed += (path for _, path in sorted(_changes(log)))
    story.files = list(dict.fromkeys(_relative(path, cwd) for path in dict.fromkeys(changed[::-1])))
    return story


def sentences(text: str) -> list[str]:
    """Those outside code blocks."""
    return [each.strip() for each in _SENTENCE.findall(_CODE_BLOCK.sub("\n", text))]


def _ran_to_its_end(log: Log, after: int) -> bool:
    return next((end.reason for end in log.turn_ends if end.seq > after), "") == "completed"


def _question(log: Log, after: int) -> str:
    for asked in log.questions:
        replied = any(each.call_id == asked.call_id and not each.is_error for each in log.outcomes)
        if asked.seq > after and not replied:
            return " ".join(
                json.loads(text, strict=False) for text in _QUESTION.findall(asked.arguments)
            )
    for reply in log.replies:
        if reply.seq > after:
            # Options may follow a question, but one further up was a matter of speaking.
            ending = sentences(reply.text)[-6:]
            return " ".join(each for each in ending if each.rstrip("*_)）").endswith(("?", "？")))
    return ""


def _changes(log: Log) -> Iterator[tuple[int, str]]:
    """Only calls that succeeded."""
    writes = {use.call_id: use for use in log.writes if not _ONLY_VIEWS.search(use.arguments)}
    for outcome in log.outcomes:
        if (use := writes.get(outcome.call_id)) and not outcome.is_error:
            if outcome.path:
                yield outcome.seq, outcome.path
            elif named := _PATH.search(use.arguments):
                yield outcome.seq, json.loads(named[1], strict=False)
    yield from ((each.seq, each.path) for each in log.scripted_writes if each.path)


def _relative(path: str, cwd: str) -> str:
    pure = PurePath(path)
    return (pure.relative_to(cwd) if pure.is_relative_to(cwd) else pure).as_posix()
