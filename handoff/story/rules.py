"""Finds the rules and corrections among a person's messages, by their wording."""

import re
from collections.abc import Sequence

from handoff.story.story import sentences

_OPENING = r"(?:^|[,;:] |\b(?:please|pls|and|but|also|just|so|you|we) )"

_CUES = (
    (
        3,  # meant to last
        rf"{_OPENING}(?:always|never)\b|\b(?:must|should) (?:always|never)\b|from now on"
        r"|going forward|in (?:the )?future|do(?: not|n'?t) ever|under no circumstances"
        r"|^(?:rule|important|remember)\b|永远|一律|以后|今后|从现在|始终|务必|禁止|记住|绝不|千万",
    ),
    (
        2,  # a prohibition or a requirement
        r"(?:^|[,;:] |\b(?:please|pls|and|but|also|just|so) )(?:do not|don'?t|stop|avoid)\b"
        r"|\bmust\b|\bmake sure\b|\bi (?:prefer|told you|said|(?:do not|don'?t) want)\b"
        r"|\bonly (?:use|want)\b|(?:^|, )no (?!idea|problem|worries)\w+[^,]{0,30}!"
        r"|不要|不准|不许|不得|必须|只能|只用|(?:^|[，,：:先请也就])别|我(?:喜欢|希望|说过)",
    ),
    (
        1,  # a correction
        r"^(?:no|nope|wrong|actually)[,:] (?!that's|it's)|\binstead\b"
        r"|\brather than\b|\bno need\b|\buse\b.*, not "
        r"|不对|不是|错了|改成|改用|换成|而不是|不用|应该",
    ),
)
_WEIGHTED = [(weight, re.compile(cue)) for weight, cue in _CUES]

# Each cue holds one of these. Plain searches for them spare most text the patterns above.
_HINTS = (
    "always", "never", "now on", "forward", "future", "don't", "dont", "do not", "no ", "no,",
    "no:", "nope", ", not ", "rule", "important", "remember", "stop", "avoid", "must", "make sure",
    "i prefer", "i told", "i said", "only ", "wrong", "actually", "instead", "rather", "circumst",
    *"不永律后在终务禁记万必只别我错改换应",
)  # fmt: skip
_NOT_PROSE = re.compile(r"^(?:[>+|$#/{\[]|at |\w*error\b|warning\b)|[{}]|=>|[?？]$")
_PASTED_LINE = re.compile(r"\n[ \t]+(?![-*•\d\s]).*")
_LONGEST = 300


def find_rules(requests: Sequence[str]) -> list[str]:
    """Whole sentences, the weightiest first and, among equals, the latest."""
    weights: dict[str, int] = {}
    for request in reversed(requests):
        plain = _plain(request)
        if hints := [hint for hint in _HINTS if hint in plain]:
            for sentence in sentences(_PASTED_LINE.sub("\n", request)):
                if 3 < len(sentence) <= _LONGEST and (weight := _weigh(sentence, hints)):
                    weights.setdefault(sentence, weight)
    return sorted(weights, key=lambda sentence: -weights[sentence])


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def _weigh(sentence: str, hints: list[str]) -> int:
    plain = _plain(sentence).lstrip("-*• ")
    if not any(map(plain.__contains__, hints)) or _NOT_PROSE.search(plain):
        return 0
    return next((weight for weight, cue in _WEIGHTED if cue.search(plain)), 0)
