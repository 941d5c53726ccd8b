"""Finds how the conversation ended: the last request, the last words, and what is left open."""

from dataclasses import dataclass
from itertools import islice

from handoff.briefing import cues
from handoff.history.chain import Chain, Placed
from handoff.history.entries import USER_WORDS, Text, ToolUse

_LOOKED_AT = 200
_CLOSING_LINES = 8


@dataclass
class Standing:
    request: Placed[Text] | None = None
    """The user's latest words."""
    before_request: Text | None = None
    """What the assistant had said just before them."""
    last_words: Text | None = None
    """What the assistant has said last since."""
    last_call: ToolUse | None = None
    """Set if it came after those words."""
    question: str = ""
    """Put to the user since they last spoke."""
    ending: str = ""
    """How the last turn ended, if it did not complete."""
    plan: Placed[Text] | None = None
    """The latest plan."""


def of(chain: Chain) -> Standing:
    standing = Standing(request=next(chain.user_words(newest_first=True), None))
    texts = chain.conversation(newest_first=True)
    for position, (_, entry) in enumerate(texts):
        if entry.kind in USER_WORDS:
            break
        if entry.kind == "ending" and position == 0:
            standing.ending = entry.about
        elif entry.kind in ("reply", "remark") and any(map(str.isalnum, entry.text)):
            standing.last_words = standing.last_words or entry
        if not standing.question and position < _LOOKED_AT:
            standing.question = _question_in(entry)
    earlier = (each.entry for each in islice(texts, 3))
    standing.before_request = next((each for each in earlier if each.kind == "reply"), None)
    said = (each for each in chain.conversation(newest_first=True) if each.entry.kind != "ending")
    latest, done = next(said, None), next(chain.background_newest_first(), None)
    if latest and done and done.handle > latest.handle and isinstance(done.entry, ToolUse):
        standing.last_call = done.entry
    standing.plan = next(chain.landmarks("plan"), None)
    return standing


def first_request(chain: Chain) -> Placed[Text] | None:
    """Returns the first message that says what the work is."""
    opening = islice(chain.user_words(), _LOOKED_AT)
    return next((each for each in opening if not cues.says_little(each.entry.text)), None)


def latest_request(chain: Chain) -> str:
    """Returns the latest message that says what the work is, or else the longest."""
    latest = [each.entry.text for each in islice(chain.user_words(newest_first=True), _LOOKED_AT)]
    telling = (text for text in latest if not cues.says_little(text))
    return next(telling, max(latest, key=len, default=""))


def _question_in(entry: Text) -> str:
    if entry.kind == "question":
        return entry.text
    if entry.kind != "reply":
        return ""
    # Options may follow a question. One with prose after it was a manner of speaking.
    lines = [line for line in entry.text[-2000:].splitlines() if line.strip()]
    for count, line in enumerate(reversed(lines[-_CLOSING_LINES:]), start=1):
        if cues.is_question(line):
            return "\n".join(lines[-count:])
        if not (cues.OPTION.match(line) or line.lstrip().startswith(("-", "*"))):
            break
    return ""
