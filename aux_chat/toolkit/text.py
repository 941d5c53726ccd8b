"""Puts people's text into prompts."""

import re

_HAN = re.compile("[\u3400-\u9fff]")
_LATIN_WORD = re.compile("[A-Za-z]+")


def defuse(text: str, *tags: str) -> str:
    """Keeps `text` from opening or closing one of the `tags` that frame it."""
    return re.sub(rf"<(?=\s*+/?\s*+(?:{'|'.join(tags)})\b)", "&lt;", text, flags=re.IGNORECASE)


def shorten(text: str, limit: int) -> str:
    """Returns at most `limit` characters, with a mark where something was cut."""
    return text if len(text) <= limit else f"{text[: limit - 1]}…"[:limit]


def is_chinese(text: str) -> bool:
    """Whether text is Chinese. That is full of English names, so a character weighs two words."""
    return 2 * len(_HAN.findall(text)) > len(_LATIN_WORD.findall(text))
