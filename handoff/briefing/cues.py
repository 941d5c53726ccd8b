"""Wording that hints at what a sentence is for. It decides what is kept, never what is claimed."""

import re

DIRECTIVE = re.compile(
    r"(?i)\b(?:always|never|must|do not|don['’]?t|only|instead|rather|prefer|from now on|actually"
    r"|changed my mind|forget|no longer|after all|scratch that)\b"
    r"|不要|不准|不许|不得|不用|别|必须|务必|禁止|一律|以后|永远|只[能用]|改[成用为主]|换成|算了|还是"
)
"""An order from the user, or its withdrawal."""

CONCLUSION = re.compile(
    r"(?i)\b(?:because|cause[sd]?|the (?:problem|issue|bug|fix|reason)|found|decided|instead"
    r"|didn['’]?t (?:work|help)|revert\w*|remaining|still|next|not yet)\b"
    r"|因为|原因|根因|问题[是在]|决定|改[成用为]|无效|没用|回滚|还剩|尚未|下一步"
)
"""A finding, a decision, a failed attempt, or what is left."""

ANNOUNCEMENT = re.compile(r"(?i)\s*(?:(?:now|ok|good)\W+)?(?:let me|let's|i'll)\b|\s*(?:我先|让我)")
"""What the assistant is about to do, which the call after it tells as well."""

PASTED = re.compile(r"\s*\n(?: {2,}|\t)(?![-*\d\s])")
"""An indented line, as in a stack trace."""

OPTION = re.compile(
    r"(?i)^[\s>*#-]{0,8}(?:(?:option|approach|方案|选项)\s?\w{1,2}\b"
    r"|[(（]?(?:\d{1,2}|[a-h]|[一二三四五六])\**(?:[.):] |[)）、：．]))"
)
"""The start of an item in a list of choices."""

_NOD = re.compile(
    r"(?i)(?:\W|\b(?:ok|okay|yes|yeah|no|go|on|ahead|continue|please|thanks|good|hi|hello)\b"
    r"|[好嗯是对行的吧]|继续|收尾|可以|谢谢|你好){0,12}"
)
_PICK = re.compile(
    r"(?i:\b(?:\d{1,2}|first|second|third|last|former|latter|both|option|[b-h])\b)|\bA\b|^a\W*$"
    r"|第[一二三四五六\d]|方案|选项|[前后]者|选[\s\dA-Ha-h]|^[一二三四五六]"
)
_TERSE_CHARS = 80
_LITTLE_BYTES = 10


def says_little(message: str) -> bool:
    """Whether a message is a greeting, a nod or a word or two, and so cannot stand for a task."""
    return len(message.encode()) < _LITTLE_BYTES or _NOD.fullmatch(message) is not None


def is_terse(message: str) -> bool:
    """Whether a message may mean nothing without the one that it answers."""
    return len(message) <= _TERSE_CHARS


def picks_an_option(message: str) -> bool:
    return is_terse(message) and _PICK.search(message) is not None


def is_question(sentence: str) -> bool:
    return sentence.rstrip().rstrip("*_)）").endswith(("?", "？"))
