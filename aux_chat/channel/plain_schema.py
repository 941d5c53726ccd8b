"""Payloads that are typed by a JSON Schema instead of a Struct."""

from collections.abc import Mapping
from typing import Any

import msgspec

from aux_chat.channel.payloads import Operation, bad_payload
from aux_chat.toolkit.text import shorten

_OPERATION_FIELDS = ("operationId", "hostGeneration")


class PlainSchema:
    def __init__(self, document: Mapping[str, Any], *, operation: bool = False) -> None:
        """Compiles the schema. With `operation`, a payload may also hold `Operation`'s fields."""
        # Only here: importing it would take longer than all the rest of a start.
        import jsonschema
        import referencing

        kind = jsonschema.validators.validator_for(document, jsonschema.Draft202012Validator)
        kind.check_schema(dict(document))
        self.document = document
        self._fields = _OPERATION_FIELDS if operation else ()
        # With a registry of its own, a `$ref` is never fetched from the network.
        self._validator = kind(document, registry=referencing.Registry())

    def check(self, payload: Any) -> None:
        if isinstance(payload, dict):
            payload = {name: value for name, value in payload.items() if name not in self._fields}
        for error in self._validator.iter_errors(payload):
            raise bad_payload(f"{shorten(error.message, 200)} - at `{error.json_path}`")

    def operation_of(self, payload: object) -> Operation:
        given = payload if isinstance(payload, dict) else {}
        try:
            fields = {name: given[name] for name in self._fields if name in given}
            return msgspec.convert(fields, Operation)
        except msgspec.ValidationError as error:
            raise bad_payload(str(error)) from None
