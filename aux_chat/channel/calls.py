"""Runs one call of a command, route or tool: check, deduplicate, handle, answer."""

import anyio
import msgspec
from loguru import logger

from aux_chat.channel.endpoints import Call, Endpoint, resolve
from aux_chat.channel.errors import Refusal
from aux_chat.channel.ledger import Ledger
from aux_chat.channel.payloads import Operation

TIMEOUT_SECONDS = 120


class Caller:
    def __init__(self, generation: str, ledger: Ledger) -> None:
        self._generation = generation
        self._ledger = ledger

    async def run(self, endpoint: Endpoint, text: str, call: Call) -> str | Refusal:
        try:
            with anyio.fail_after(TIMEOUT_SECONDS):
                return await self._run(endpoint, endpoint.parse(text), call)
        except Refusal as refusal:
            logger.info("{} in {!r} refused: {}", endpoint.name, call.session_id, refusal.code)
            return refusal
        except Exception as error:
            logger.exception("plugin {} failed in {}", endpoint.plugin, endpoint.name)
            return Refusal("internal", f"{type(error).__name__}: {error}", status=500)

    async def _run(self, endpoint: Endpoint, payload: object, call: Call) -> str:
        async def handle() -> str:
            if isinstance(payload, Operation):
                self._check_generation(payload)
            return endpoint.render(await resolve(endpoint.handler(payload, call)))

        if isinstance(payload, Operation) and payload.operation_id:
            key = msgspec.json.encode([endpoint.name, call.session_id, payload.operation_id])
            return await self._ledger.once(key.decode(), handle)
        return await handle()

    def _check_generation(self, payload: Operation) -> None:
        if payload.host_generation and payload.host_generation != self._generation:
            raise Refusal(
                "stale-generation",
                "the plugin has been reloaded or the host restarted; nothing was changed",
                status=409,
            )
