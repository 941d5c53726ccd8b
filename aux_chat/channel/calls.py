"""Runs one call of a command, route or tool: check, deduplicate, handle, answer."""

from typing import Any

import anyio
import msgspec
from loguru import logger

from aux_chat.channel.endpoints import Call, Endpoint, resolve
from aux_chat.channel.errors import Refusal
from aux_chat.channel.ledger import Ledger
from aux_chat.channel.problems import problems


class Caller:
    def __init__(self, generation: str, ledger: Ledger) -> None:
        self._generation = generation
        self._ledger = ledger

    async def run(self, endpoint: Endpoint, text: str, call: Call) -> str | Refusal:
        try:
            with anyio.fail_after(endpoint.timeout):
                return await self._run(endpoint, endpoint.parse(text), call)
        except Refusal as refusal:
            logger.info("{} in {!r} refused: {}", endpoint.name, call.session_id, refusal.code)
            return refusal
        except (Exception, SystemExit) as error:
            problems.report_failure(endpoint.plugin, endpoint.name, error)
            return Refusal("internal", f"{type(error).__name__}: {error}", status=500)

    async def _run(self, endpoint: Endpoint, payload: Any, call: Call) -> str:
        if endpoint.addressed:
            call = Call(payload.session_id or "")
        operation = endpoint.operation_of(payload)

        async def handle() -> str:
            if operation.host_generation and operation.host_generation != self._generation:
                reason = "the plugin has been reloaded or the host restarted; nothing was changed"
                raise Refusal("stale-generation", reason, status=409)
            return endpoint.render(await resolve(endpoint.handler(payload, call)))

        if not operation.operation_id:
            return await handle()
        key = msgspec.json.encode([endpoint.name, call.session_id, operation.operation_id])
        return await self._ledger.once(key.decode(), handle)
