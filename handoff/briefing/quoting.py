"""Puts other people's text into a briefing so that it stays text."""

import re

from aux_chat.toolkit import defuse, shorten

FRAME = "handoff-briefing"

_LINE_LIKE_OURS = re.compile(
    r"(?:^|(?<=[\r\v\f\x1c-\x1e\x85\u2028\u2029]))([^\w\n\[]{0,20}+\[\s{0,3}+\d++):(?=\d)",
    re.MULTILINE,
)


def inert(text: str) -> str:
    """Keeps text from passing for the user's words, starting an entry or closing the frame."""
    text = text.replace("«", "‹").replace("»", "›")
    # DSH would pull in the session that such an address names, or fail on a cut one.
    text = text.replace("dsh-session:", "dsh-session：")
    if "[" in text:
        text = _LINE_LIKE_OURS.sub(r"\1∶", text)
    return defuse(text, FRAME, "system-reminder") if "<" in text else text


def quote(text: str, limit: int) -> str:
    """Marks the user's words. Nothing else may stand between these marks."""
    return f"«{inert(shorten(text, limit))}»"


def one_line(text: str, limit: int) -> str:
    return shorten(inert(" ".join(text[: 4 * limit].split())), limit)
