"""`aux-chat schemas`: JSON Schemas, generated from the Structs that the handlers declare."""

import json
import tempfile
from pathlib import Path
from typing import Any

import anyio
import msgspec

from aux_chat.channel.endpoints import Endpoint
from aux_chat.cli.plugins import new_loader
from aux_chat.host.link import Link
from aux_chat.host.port import Host
from aux_chat.host.records import Boot

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def endpoints() -> list[Endpoint]:
    """Returns what the plugins declare with their default config."""
    loader, registry = new_loader()
    with tempfile.TemporaryDirectory() as home:
        anyio.run(loader.load, Host(Link(_no_host), Boot("", {}, home)), {})
    return list(registry.endpoints.values())


def structs() -> dict[str, Any]:
    """Returns every JSON payload and result, by the name of its schema."""
    return {
        f"{endpoint.name.strip('/').replace('/', '-')}.{part}": struct
        for endpoint in endpoints()
        for part, struct in (("payload", endpoint.payload_type), ("result", endpoint.result_type))
        if struct is not str and not endpoint.addressed
    }


def write(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, struct in structs().items():
        schema = {"$schema": _DIALECT, **msgspec.json.schema(struct)}
        text = json.dumps(schema, indent=2, ensure_ascii=False)
        (folder / f"{name}.json").write_text(f"{text}\n", encoding="utf-8", newline="\n")


def _no_host(_: bytes) -> None:
    raise RuntimeError("a plugin may not call the host in its `setup` hook")
