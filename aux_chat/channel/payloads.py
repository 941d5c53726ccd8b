"""Reads callers' JSON, and refuses what is not right before anything acts on it."""

import re
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, UnsetType

from aux_chat.channel.errors import Refusal
from aux_chat.host.records import Record
from aux_chat.toolkit.text import shorten

T = TypeVar("T")

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 32

Token = Annotated[str, Meta(min_length=1, max_length=256)]

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]')


class Payload(Record, forbid_unknown_fields=True):
    """The base of what callers and config files send: a misspelt field is an error."""


class Operation(Payload, kw_only=True):
    """A payload whose command the channel makes safe to retry."""

    operation_id: Token | UnsetType = UNSET
    """The same command, session and id get the first result again."""
    host_generation: Token | UnsetType = UNSET
    """If it is not the host's own, the command does not run."""


class SessionPayload(Payload):
    session_id: str


class Ok(Record):
    ok: Literal[True]


def parse_line(text: str, into: type[T]) -> T:
    """Parses a command's input, which is one line of JSON."""
    line = text.strip()
    if not line:
        raise bad_payload("the payload is empty; expected one line of JSON")
    if "\n" in line or "\r" in line:
        raise bad_payload("the payload has several lines; expected one line of JSON")
    return parse(line, into)


def parse(text: str, into: type[T]) -> T:
    _check_depth(text)
    try:
        return msgspec.json.decode(text, type=into)
    except msgspec.DecodeError as error:
        raise bad_payload(shorten(str(error), 300)) from None


def check_size(text: str, limit: int = MAX_BYTES) -> str:
    """Refuses a text over the limit. The space that follows a command's name does not count."""
    if len(text.removeprefix(" ").encode()) > limit:
        raise bad_payload(f"the payload is over the limit of {limit / 2**20:g} MiB ({limit} bytes)")
    return text


def _check_depth(text: str) -> None:
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return
    depth, field = 0, "$"
    for match in _STRING_OR_BRACKET.finditer(text):
        token = match[0]
        if token.startswith('"'):
            if depth == 1:
                field = "$." + shorten(token.strip('"'), 80)
            continue
        depth += 1 if token in "[{" else -1
        if depth > MAX_DEPTH:
            raise bad_payload(f"the payload is nested over {MAX_DEPTH} levels deep - at `{field}`")


def bad_payload(reason: str) -> Refusal:
    return Refusal("bad-payload", reason)
