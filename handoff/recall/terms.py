"""Brings texts and queries, in any script, into the form that the index holds."""

import re
import unicodedata

MAX_TERMS = 24

_UNSPACED = (
    "\u0590-\u06ff"  # Hebrew and Arabic, which join small words to the next.
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer.
    "\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"  # CJK.
)
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_OPTIONAL_MARKS = re.compile("[\u0307\u0591-\u05c7\u0640\u064b-\u065f]")
"""The dot that a lower-cased İ keeps, and the vowel signs of Hebrew and Arabic."""
_HUMPS = re.compile(r"[a-z0-9][A-Z][A-Za-z0-9]*+")
_CAMEL_CASE = re.compile(r"\b(?=[A-Za-z0-9_]*?[a-z0-9][A-Z])[A-Za-z0-9_]{3,80}+\b", re.ASCII)
_HUMP = re.compile(r"[A-Z]++(?![a-z])|[A-Z]?[a-z0-9]++")
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
_WORD = re.compile(rf"{_LETTER}+")
_QUERY_PART = re.compile(rf"[{_UNSPACED}]+|{_LETTER}+(?:[-_./:@]+{_LETTER}+)*")
_COMMON = re.compile(
    "an?|and|are|about|as|at|be|by|did|do|does|for|from|has|how|i|in|is|it|its|of|on|or|that|the"
    "|this|to|was|we|were|what|when|where|which|who|why|with|you"
    "|什 么|怎 么|我 们|是 什|哪 个|多 少|为 什"
)
_INFLECTED_FROM = 5


def searchable(text: str) -> str:
    """Returns the text as it is indexed. The words of `camelCase` names are added at its end."""
    if _HUMPS.search(text):
        text = " ".join([text, *_HUMP.findall(" ".join(set(_CAMEL_CASE.findall(text))))])
    if text.isascii():
        return text
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", _fold(text))


def of_query(query: str) -> list[str]:
    """Returns FTS5 phrases. A name such as `job-301-2` gives itself, and also each of its words."""
    terms: list[str] = []
    for part in _QUERY_PART.findall(_fold(query)):
        if _UNSPACED_RUN.match(part):
            terms += [" ".join(part[at : at + 2]) for at in range(max(len(part) - 1, 1))]
        else:
            words = _WORD.findall(part)
            terms += [" ".join(words), *words]
    terms += _HUMP.findall(" ".join(_CAMEL_CASE.findall(query)))
    unique = list(dict.fromkeys(term.lower() for term in terms))
    telling = [term for term in unique if not _COMMON.fullmatch(term)]
    return [_phrase(term) for term in (telling or unique)[:MAX_TERMS]]


def _phrase(term: str) -> str:
    # The index knows English endings only. In other alphabets, any ending will do.
    if len(term) >= _INFLECTED_FROM and " " not in term and not term.isascii():
        return f'"{term[: max(len(term) - 2, _INFLECTED_FROM - 1)]}"*'
    return f'"{term}"'


def _fold(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return _OPTIONAL_MARKS.sub("", folded).replace("ı", "i").replace("ё", "е")
