"""The keys at the top level of the `aux-chat` row."""

from typing import Annotated

from msgspec import Meta

from aux_chat import Payload


class Config(Payload):
    hide_from_sidebar: bool = True
    mirror_history: bool = True
    mirror_max_chars: Annotated[int, Meta(ge=1)] = 100_000
    share_prefix: bool = True
    share_max_idle_ms: Annotated[int, Meta(ge=0)] | None = None
    """None follows the provider."""
    read_only: bool = False
