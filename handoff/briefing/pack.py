"""Writes the pack, which is the successor's first prompt: the task, the state, and what is next."""

from collections.abc import Callable
from functools import partial
from itertools import islice

from aux_chat.toolkit import shorten
from handoff.briefing import cues, pieces, tool_lines
from handoff.briefing import standing as standings
from handoff.briefing.quoting import one_line, quote
from handoff.briefing.render import listing
from handoff.briefing.situation import Situation
from handoff.briefing.standing import Standing
from handoff.briefing.wording import Wording, wording
from handoff.history.chain import Chain, Handle
from handoff.history.entries import Text
from handoff.history.link import HANDOFF_SEQ
from handoff.history.reader import RECALL_TOOL

_ORDER = (
    "opening", "first", "earlier", "plan", "before", "request", "last", "call", "question",
    "goal", "open", "running", "branch", "files", "memory", "sections", "notes", "task", "next",
    "more",
)  # fmt: skip
_UNLIMITED = 10**9
_LEAST = 20

Line = Callable[[int], str]
"""Writes a line whose quoted or listed part has at most so many characters."""


def length(text: str) -> int:
    """Counts UTF-16 units, as JavaScript and dsh-auto-handoff do."""
    return len(text.encode("utf-16-le")) // 2


class _Sheet:
    """Named lines that together never pass a limit."""

    def __init__(self, limit: int) -> None:
        self._lines: dict[str, str] = {}
        self._limit = limit

    def __str__(self) -> str:
        return "\n".join(filter(None, map(self._lines.get, _ORDER)))

    def put(self, name: str, line: str) -> bool:
        """Replaces the line of that name, if there is room."""
        others = sum(length(text) + 1 for key, text in self._lines.items() if text and key != name)
        if fits := others + length(line) <= self._limit:
            self._lines[name] = line
        return fits

    def grow(self, name: str, line: Line, most: int) -> None:
        """Gives a line the largest size up to `most` that fits."""
        least = _LEAST
        if self.put(name, line(most)):
            return
        while least < most:
            size = (least + most) // 2
            if self.put(name, line(size)):
                least = size + 1
            else:
                most = size


def pack(
    chain: Chain,
    situation: Situation,
    limit: int,
    *,
    task: str = "",
    notes: str = "",
    briefed: bool = True,
) -> str:
    """Returns at most `limit` UTF-16 units. A limit of 0 or less is none."""
    words = wording(chinese=chain.with_successor(Text(HANDOFF_SEQ, "task", task)).chinese)
    standing = standings.of(chain)
    lines = _conversation_lines(chain, standing, words) | _situation_lines(situation, words)
    if task:
        lines["task"] = lambda size: words.labels["task"] + quote(task, size)
    if notes and not briefed:
        lines["notes"] = lambda size: words.labels["notes"] + one_line(notes, size)
    if briefed:
        del lines["sections"]
    sheet = _Sheet(limit if limit > 0 else _UNLIMITED)

    def grow(**sizes: int) -> None:
        for name, size in sizes.items():
            if name in lines:
                sheet.grow(name, lines[name], size)

    task_handle = Handle(chain.end.session + 1, HANDOFF_SEQ)
    sheet.put("next", words.read_task.format(task_handle) if task else _next(standing, words))
    sheet.put("more", words.see_briefing if briefed else words.see_recall)
    grow(task=400, request=120)
    sheet.put("opening", words.pack_opening)
    # Some of everything, and then more of each, the most needed first.
    grow(question=160, before=160, last=120, open=120, goal=80, plan=80, branch=100, memory=400)
    grow(notes=200, first=80, call=140, running=120)
    if task and sheet.put("task", lines["task"](len(task))):
        sheet.put("next", words.do_task)
    grow(request=400, question=400, before=320, open=300, sections=200, files=160, last=400)
    grow(notes=1500, first=300, earlier=300, files=600, last=800)
    return str(sheet) or shorten(RECALL_TOOL, limit)


def _conversation_lines(chain: Chain, standing: Standing, words: Wording) -> dict[str, Line]:
    lines: dict[str, Line] = {}
    if request := standing.request:
        said = request.entry
        label = pieces.label(said, words) if said.kind == "answer" else words.last_request
        lines["request"] = lambda size: label + quote(said.text, size)
        if (before := standing.before_request) and said.kind == "message":
            if cues.picks_an_option(said.text) or cues.says_little(said.text):
                lines["before"] = lambda size: words.in_reply_to + _offer(before.text, size)
            elif cues.is_terse(said.text) and cues.is_question(before.text):
                lines["before"] = lambda size: words.in_reply_to + _ending(before.text, size)
    if (first := standings.first_request(chain)) and first != request:
        start = first.entry.text
        lines["first"] = lambda size: (
            words.first_request + quote(start, size) + words.later_words_hold
        )
    earlier = [each for each in islice(chain.user_words(newest_first=True), 1, 6) if each != first]
    if earlier:
        lines["earlier"] = partial(_earlier_requests, [each.entry.text for each in earlier], words)
    if plan := standing.plan:
        title = f"{pieces.label(plan.entry, words)}[{plan.handle}] "
        lines["plan"] = lambda size: title + one_line(plan.entry.text.partition("\n")[0], size)
    last_words = standing.last_words.text if standing.last_words else ""
    if standing.question:
        lines["question"] = lambda size: words.open_question + _offer(standing.question, size)
        last_words = last_words.partition(standing.question.partition("\n")[0])[0].strip()
    if last_words:
        lines["last"] = lambda size: words.last_words + _both_ends(last_words, size)
    if call := standing.last_call:
        lines["call"] = lambda size: words.last_call + shorten(tool_lines.line(call, words), size)
    return lines


def _situation_lines(situation: Situation, words: Wording) -> dict[str, Line]:
    def noted(label: str, text: str) -> Line:
        return lambda size: text and label + one_line(text, size)

    todos = [shorten(each, 80) for each in situation.open_todos]
    return {
        "goal": noted(words.goal, situation.goal),
        "branch": noted(words.branch, situation.files.branch),
        "memory": noted(words.memory_archive, situation.memory_root),
        "sections": noted("", " ".join(situation.sections)),
        "open": partial(listing, words.open, todos, words=words, joint="; "),
        "running": noted(words.running, "; ".join(situation.running)),
        "files": partial(listing, words.changed, situation.files.changed, words=words),
    }


def _next(standing: Standing, words: Wording) -> str:
    plan, request = standing.plan, standing.request
    if plan and not plan.entry.is_approved_plan and request and plan.handle >= request.handle:
        return words.await_approval
    if standing.question:
        return words.await_answer
    if standing.ending:
        return words.ask_to_resume if standing.ending == "stopped" else words.resume
    return words.go_on


def _earlier_requests(newest_first: list[str], words: Wording, size: int) -> str:
    """Quotes an unbroken run of whole messages, so that none stands without its correction."""
    quotes: list[str] = []
    for text in newest_first:
        if (size := size - len(text)) < 0:
            break
        # Alone, an answer such as "B" says nothing.
        if not (cues.says_little(text) or cues.picks_an_option(text)):
            quotes.insert(0, quote(text, len(text)))
    return words.earlier_requests + " ".join(quotes) if quotes else ""


def _offer(text: str, size: int) -> str:
    """Shortens a message that offers options so that each keeps its start."""
    lines = text[-8000:].splitlines()
    kept = [line for line in lines if cues.OPTION.match(line) or cues.is_question(line)][-8:]
    if len(text) <= size or len(kept) < 2:
        return _ending(text, size)
    each_size = max(size // len(kept) - 1, _LEAST)
    return one_line(" ".join(one_line(line, each_size) for line in kept), size)


def _ending(text: str, size: int) -> str:
    flat = " ".join(text[-4 * size :].split())
    whole = len(flat) <= size and len(text) <= 4 * size
    return one_line(flat if whole else f"…{flat[1 - size :]}", size)


def _both_ends(text: str, size: int) -> str:
    if len(text) <= size:
        return one_line(text, size)
    start = one_line(text, size // 2)
    return f"{start.removesuffix('…')} {_ending(text, size - len(start))}"
