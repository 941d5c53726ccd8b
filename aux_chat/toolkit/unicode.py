"""Decodes JSON that JavaScript or a model wrote, which may hold half of a surrogate pair."""

import json
from typing import TypeVar

import msgspec

T = TypeVar("T")


def decode_json(data: bytes | str, into: type[T]) -> T:
    """Decodes like msgspec, but puts `?` for a lone surrogate instead of refusing the whole."""
    try:
        return msgspec.json.decode(data, type=into)
    except msgspec.DecodeError as error:
        try:
            well_formed = json.dumps(json.loads(data), ensure_ascii=False).encode(errors="replace")
        except ValueError:
            raise error from None
        return msgspec.json.decode(well_formed, type=into)
