"""Ranks messages against a query, and cuts the best excerpt from each. Pure functions."""

import math
import re
from collections import Counter
from collections.abc import Sequence

MAX_TERMS = 24
EXCERPT_CHARS = 700

_WORD = re.compile(r"[\u3400-\u9fff]+|[^\W\u3400-\u9fff]+(?:[./-][^\W\u3400-\u9fff]+)*")
_ENDING = re.compile(r"(?<=[a-z]{4})(?:ing|ed|es|(?<!s)s|e)$")
_COMMON = re.compile(
    "an?|and|are|about|did|do|does|for|how|i|in|is|it|of|on|or|that|the|this|to|was|we|were|what"
    "|when|where|which|who|why|with|you|什么|怎么|我们|是什|哪个|多少"
)
_MAX_POSITIONS = 50


def terms_of(query: str) -> list[str]:
    """Lower-case substrings: words less their endings, and Chinese by pairs of characters."""
    terms: list[str] = []
    for word in _WORD.findall(query.lower()):
        if "\u3400" <= word[0] <= "\u9fff":
            terms += [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
        else:
            terms.append(word if _COMMON.fullmatch(word) else _ENDING.sub("", word))
    telling = [term for term in terms if not _COMMON.fullmatch(term)]
    return list(dict.fromkeys(telling or terms))[:MAX_TERMS]


def rarities(hits: Sequence[Sequence[int]], searched: int) -> list[float]:
    """BM25's weight for each term, from its hits in each matching message."""
    holding = [sum(map(bool, column)) for column in zip(*hits, strict=True)]
    return [math.log(1 + (searched - count + 0.5) / (count + 0.5)) for count in holding]


def score(hits: Sequence[int], size: int, weights: Sequence[float]) -> float:
    """BM25, gentle on length: a fact counts as much in a long message as in a short one."""
    damping = 0.3 * (0.9 + 0.1 * math.log2(2 + size / EXCERPT_CHARS))
    return sum(weight * n / (n + damping) for n, weight in zip(hits, weights, strict=True))


def excerpt(text: str, terms: Sequence[str], weights: Sequence[float]) -> tuple[float, str]:
    """The stretch that holds the most weight of different terms, and that weight."""
    lowered = text.lower()
    found = sorted(
        (at, index) for index, term in enumerate(terms) for at in _positions(lowered, term)
    )
    best, best_span = 0.0, (0, 0)
    inside: Counter[int] = Counter()
    left = 0
    for at, index in found:
        inside[index] += 1
        while at - found[left][0] > EXCERPT_CHARS * 2 // 3:
            inside[found[left][1]] -= 1
            left += 1
        if (weight := sum(weights[each] for each, count in inside.items() if count)) > best:
            best, best_span = weight, (found[left][0], at)
    start = max(0, min((sum(best_span) - EXCERPT_CHARS) // 2, len(text) - EXCERPT_CHARS))
    end = start + EXCERPT_CHARS
    return best, f"{'…' * (start > 0)}{text[start:end]}{'…' * (end < len(text))}"


def _positions(text: str, term: str) -> list[int]:
    positions: list[int] = []
    at = text.find(term)
    while at >= 0 and len(positions) < _MAX_POSITIONS:
        positions.append(at)
        at = text.find(term, at + len(term))
    return positions
