"""What a plugin can add to its config Struct, for the settings page to show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec import Meta


def label(
    title: str, zh: str = "", *, hint: str = "", zh_hint: str = "", advanced: bool = False
) -> Meta:
    """Names a setting in plain words. One that is `advanced` is folded away."""
    extra = {"zh": zh, "zh_hint": zh_hint, "advanced": advanced}
    return Meta(title=title, description=hint, extra=extra)


@dataclass(frozen=True)
class Choice:
    """One setting that stands for several keys. List it in the Struct's `CHOICES`."""

    label: Meta
    options: Sequence[tuple[Meta, Mapping[str, object]]]
    """Each has a label, and the values that it sets. The first whose values hold is selected."""
