"""What each kind of provider does with its cache. Pure functions."""

from aux_chat import Cache

_MINUTE = 60_000
_HOUR = 60 * _MINUTE

_UNKNOWN_MS = _HOUR
"""DeepSeek keeps a prefix for hours, and a local server until it needs the room."""
_LIFETIMES_MS = {
    "anthropic-messages": (5 * _MINUTE, _HOUR),
    "bedrock-converse-stream": (5 * _MINUTE, _HOUR),
    "openai-responses": (10 * _MINUTE, 24 * _HOUR),
    "openai-codex-responses": (10 * _MINUTE, 24 * _HOUR),
    "azure-openai-responses": (10 * _MINUTE, 24 * _HOUR),
}
"""By default, and with the retention `long`."""


def lifetime_ms(cache: Cache) -> int:
    """Returns how long an unused prefix can be expected to stay cached."""
    if cache.api not in _LIFETIMES_MS:
        return _UNKNOWN_MS
    usual, long = _LIFETIMES_MS[cache.api]
    return {"none": 0, "long": long}.get(cache.retention or "", usual)


def is_keyed_by_session(cache: Cache) -> bool:
    """Whether a request must name the parent to find its cache.

    No other provider is told: some file a request, or a copy of its log, under that id.
    """
    return "openai" in (cache.api or "")
