"""Sharing the parent's own history, so that a request extends one that the provider has cached.

Pure functions. A `Prefix` holds positions and digests, never the parent's text.
"""

from collections.abc import Iterable
from hashlib import sha256

import msgspec

from aux_chat import (
    Cache,
    Excerpt,
    History,
    Layout,
    Message,
    Model,
    Record,
    Request,
    Session,
    Setup,
)
from aux_chat.side_chats import caching, mirror
from aux_chat.side_chats.contract import Obstacle

SYSTEM = "system-prompt"
STANDING_KINDS = (SYSTEM, "runtime-context", "agent-instructions", "skill-catalog")
"""What the host tells every session by itself, each holding until the next on its topic."""

CHARS_PER_TOKEN = 2  # Errs towards too many, also for Chinese.
_MAX_MARGIN_TOKENS = 32_000


class Prefix(Record):
    parts: list[Excerpt | Message]
    tools_of: Excerpt
    setup: Setup
    standing: dict[str, str]
    """For each topic, the digest of what the model was last told."""
    messages: int
    chars: int
    tokens: int
    last_request_at: int
    cache: Cache = msgspec.field(default_factory=Cache)

    @property
    def excerpts(self) -> list[Excerpt]:
        return [part for part in self.parts if isinstance(part, Excerpt)]


def freeze(parent: Session, history: History) -> Prefix | None:
    """Fixes the history that a side chat will share."""
    if history.setup is None or parent.last_step is None or not history.entries:
        return None
    standing: dict[str, str] = {}
    _repeats(history.picked, standing, "")
    excerpt = Excerpt(parent.id, history.through_seq)
    # A request may not leave a call unanswered, and cutting it would hide what the parent is at.
    placeholders = [
        Message("tool", "Still running in the main session.", role="tool", call_id=call_id)
        for call_id in history.open_calls
    ]
    return Prefix(
        parts=[excerpt, *placeholders],
        tools_of=excerpt,
        setup=history.setup,
        standing=standing,
        messages=history.entries,
        chars=history.chars,
        tokens=parent.occupancy.tokens if parent.occupancy else history.chars // CHARS_PER_TOKEN,
        last_request_at=parent.last_step.time,
        cache=history.cache,
    )


def lay_out(prefix: Prefix, request: Request, digest: str, note: list[Message]) -> Layout:
    same_tools = request.setup.tools == prefix.setup.tools
    return Layout(
        [*prefix.parts, *note, *_own(prefix, request, digest)],
        tools_of=prefix.tools_of if same_tools else None,
        cache_of=prefix.tools_of.session_id if caching.is_keyed_by_session(prefix.cache) else None,
        can_shrink=True,
    )


def mismatch(prefix: Prefix, request: Request, digest: str) -> Obstacle | None:
    """Returns why the provider would bill the shared part afresh."""
    if request.setup.model != prefix.setup.model:
        return "model"
    if request.setup.tools != prefix.setup.tools:
        return "tools"
    prompts = [_fingerprint(each, digest) for each in request.messages if each.kind == SYSTEM]
    if prompts[-1:] != [prefix.standing.get(SYSTEM)]:
        return "system-prompt"
    return None


def selects_another_model(prefix: Prefix, selected: Model) -> bool:
    """Whether the next request would differ. No effort means the default, which may be the same."""
    used = prefix.setup.model
    effort = selected.reasoning_effort or used.reasoning_effort
    return Model(selected.provider, selected.model, effort) != used


def tokens_if_shared(prefix: Prefix, request: Request, digest: str) -> int:
    own = sum(message.size for message in _own(prefix, request, digest))
    return max(prefix.tokens + own // CHARS_PER_TOKEN, request.measured_tokens or 0)


def nears_limit(tokens: int, *limits: int | None) -> bool:
    """Whether sharing must stop, since a compaction could not shrink the shared part."""
    return any(tokens >= each - min(_MAX_MARGIN_TOKENS, each // 10) for each in limits if each)


def _own(prefix: Prefix, request: Request, digest: str) -> list[Message]:
    repeated = set(_repeats(request.messages, dict(prefix.standing), digest))
    return [message for message in request.messages if message.id not in repeated]


def _repeats(messages: Iterable[Message], standing: dict[str, str], digest: str) -> list[str]:
    """Returns the ids of messages that say nothing new after `standing`, and updates that."""
    repeated = []
    for message in messages:
        if message.kind == mirror.KIND:
            repeated.append(message.id)
        elif message.kind in STANDING_KINDS:
            said = dict.fromkeys(message.scopes or [message.kind], _fingerprint(message, digest))
            if said.items() <= standing.items():
                repeated.append(message.id)
            standing.update(said)
    return repeated


def _fingerprint(message: Message, digest: str) -> str:
    """Hashes a message. A system prompt is hashed without our section, which sharing replaces."""
    ours = f"\n\n{digest}" if digest and message.kind == SYSTEM else ""
    return sha256(message.text.replace(ours, "").encode()).hexdigest()
