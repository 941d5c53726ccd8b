"""Shares the config row out among the plugins, and finds the keys that none of them knows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, TypeGuard, TypeVar

import msgspec
from msgspec.structs import fields

from aux_chat.channel.errors import SetupError

T = TypeVar("T")
Keys = tuple[str, ...]
"""The way from the top of the row to a value."""


def is_struct(annotation: object) -> TypeGuard[type[msgspec.Struct]]:
    return isinstance(annotation, type) and issubclass(annotation, msgspec.Struct)


def is_secret(key: str) -> bool:
    return key.lower().endswith(("key", "password", "secret", "token"))


@dataclass
class Section:
    """One plugin's part of the row."""

    keys: Keys
    given: Any
    struct: type[msgspec.Struct] | None = None
    """Known once the plugin has read its config, even if that failed."""
    value: object = None
    unknown: list[Keys] = field(default_factory=list)

    def read(self, into: type[T]) -> T:
        self.struct, self.unknown = into if is_struct(into) else None, []
        try:
            value = self.value = msgspec.convert(self._known(self.given, into, self.keys), into)
        except msgspec.ValidationError as error:
            raise SetupError(f"bad config: {error}") from None
        return value

    def _known(self, given: object, struct: object, keys: Keys) -> object:
        if not (is_struct(struct) and isinstance(given, Mapping)):
            return given
        types = {each.encode_name: each.type for each in fields(struct)}
        self.unknown += [(*keys, key) for key in given if key not in types]
        return {
            key: self._known(value, types[key], (*keys, key))
            for key, value in given.items()
            if key in types
        }


def split(row: object, plugins: list[str], top_level: str | None) -> dict[str, Section]:
    """Gives each plugin the keys under its name, and the `top_level` one all other keys."""
    named = [name for name in plugins if name != top_level]
    mapping = row if isinstance(row, Mapping) else {}
    sections = {
        name: Section((name,), {} if mapping.get(name) is None else mapping[name]) for name in named
    }
    if top_level is None:
        return sections
    rest = {key: value for key, value in mapping.items() if key not in named}
    return {top_level: Section((), rest if mapping is row else row), **sections}


def unknown_keys(sections: Mapping[str, Section]) -> Iterator[tuple[str, Keys, Keys | None]]:
    """Yields each with its plugin, and with the key that was probably meant."""
    known = [keys for each in sections.values() for keys in _all_keys(each.struct, each.keys)]
    by_name = {_plain(keys[-1]): keys for keys in known if keys}
    for plugin, section in sections.items():
        for keys in section.unknown:
            nearest = get_close_matches(_plain(keys[-1]), by_name, n=1, cutoff=0.7)
            yield plugin, keys, by_name[nearest[0]] if nearest else None


def describe_unknown(keys: Keys, nearest: Keys | None) -> str:
    if nearest:
        return f"the setting `{'.'.join(keys)}` is unknown; did you mean `{'.'.join(nearest)}`?"
    return f"the setting `{'.'.join(keys)}` is unknown, and has no effect"


def _all_keys(struct: object, keys: Keys) -> Iterator[Keys]:
    yield keys
    for each in fields(struct) if is_struct(struct) else ():
        yield from _all_keys(each.type, (*keys, each.encode_name))


def _plain(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "")
