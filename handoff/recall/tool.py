"""The tool itself: its arguments, and which kind of answer they ask for."""

from typing import Annotated

import msgspec
from anyio import to_thread
from msgspec import UNSET, Meta, UnsetType

from aux_chat import Call, Host, Payload, Refusal
from handoff.briefing import render
from handoff.briefing.composer import Composer
from handoff.briefing.wording import ENGLISH
from handoff.history.chain import Chain
from handoff.history.entries import Speaker
from handoff.history.store import Histories
from handoff.recall import excerpts, read
from handoff.recall.search import Searcher

DESCRIPTION = (
    "Recall this session and those it was handed off from, compacted parts too. No arguments: an "
    "outline. query: search. id (1:40, or 1:40-90): read it whole; around: with that many turns "
    "each side. last: the last N turns. from: one speaker only."
)

OUTLINE_CHARS = 12_000

_Positive = Annotated[int, Meta(ge=1)]


class RecallPayload(Payload):
    # With no defaults to state, the schema that every request carries is shorter.
    query: Annotated[str, Meta(max_length=1000)] | UnsetType = UNSET
    id: str | UnsetType = UNSET
    around: Annotated[int, Meta(ge=0)] | UnsetType = UNSET
    last: _Positive | UnsetType = UNSET
    speaker: Speaker | UnsetType = msgspec.field(default=UNSET, name="from")
    page: _Positive | UnsetType = UNSET


class Recall:
    def __init__(self, host: Host, histories: Histories, composer: Composer) -> None:
        self._host = host
        self._histories = histories
        self._composer = composer
        self._searcher = Searcher()

    async def recall(self, payload: RecallPayload, call: Call) -> str:
        query = (payload.query or "").strip()
        if sum(map(bool, (query, payload.id, payload.last))) > 1:
            raise Refusal("bad-payload", "give only one of `query`, `id` and `last`")
        if payload.around and not payload.id:
            raise Refusal("bad-payload", "`around` needs an `id`, such as that of a hit")
        if not (query or payload.id or payload.last or payload.speaker):
            return await self._outline(call.session_id)
        chain = await self._histories.chain(call.session_id)
        missing = f"{ENGLISH.missing.format(chain.missing)}\n" if chain.missing else ""
        if query:
            room = excerpts.MAX_CHARS - len(missing)
            found = await to_thread.run_sync(self._search, chain, query, payload, room)
            return missing + (found or "Nothing matches. Try other words.")
        found = await to_thread.run_sync(_read, chain, payload)
        return missing + (found or f"Nothing is there. Ids run from {chain.start} to {chain.end}.")

    async def _outline(self, session_id: str) -> str:
        session = await self._host.describe(session_id)
        if session is None:
            raise Refusal("invalid-request", f"there is no session {session_id}")
        material = await self._composer.gather(session)
        return await to_thread.run_sync(
            render.briefing, material.chain, material.situation, OUTLINE_CHARS
        )

    def _search(self, chain: Chain, query: str, payload: RecallPayload, room: int) -> str:
        hits = self._searcher.search(chain, query, payload.speaker or None)
        return excerpts.excerpts(chain, hits, room)


def _read(chain: Chain, payload: RecallPayload) -> str:
    first, last, page = chain.start, chain.end, payload.page or 1
    if payload.last:
        first, last = read.last_turns(chain, payload.last)
    elif payload.id:
        first, last = read.parse_id(payload.id)
        if payload.around is not UNSET:
            first, last = read.turns_around(chain, first, last, payload.around)
        elif first == last:
            return read.whole(chain, first, page)
    return read.stretch(chain, first, last, payload.speaker or None, page)
