"""The tool `handoff_recall`. It reads the host's logs each time, and keeps nothing."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta, structs

from aux_chat import App, Call, Match, Payload, Pick, Record, defuse
from handoff.planning import read_story, refined
from handoff.story import log, ranking
from handoff.story.brief import build_brief

NAME = "handoff_recall"
DESCRIPTION = (
    "Recall this session and the ones it was handed off from, also what was compacted. With no "
    "query: the user's messages, changed files, to-dos and goal. With a query: matching excerpts."
)

_SHOWN = 8
_READ = 16
_MESSAGE_CHARS = 2_000_000

_SPEAKERS = {"user/message": "user", "assistant/message": "assistant", "tool/result": "tool"}
_FIELDS = {"text": "@head", "requestId": "source.rpcId"}
_PICKS = [
    Pick("user/message", _FIELDS, where={"source.kind": ("user",)}, clip=_MESSAGE_CHARS),
    Pick("assistant/message", _FIELDS, clip=_MESSAGE_CHARS),
    Pick("tool/result", _FIELDS, clip=_MESSAGE_CHARS),
]


class RecallQuery(Payload):
    query: Annotated[str, Meta(max_length=1000)] = ""


class _Texts(Record):
    user: list[log.Said]
    assistant: list[log.Said]
    tool: list[log.Said]


@dataclass
class _Hit:
    place: log.Place
    sessions_ago: int
    match: Match
    score: float = 0


class Recall:
    def __init__(self, app: App) -> None:
        self._app = app
        self._host = app.host

    async def recall(self, payload: RecallQuery, call: Call) -> str:
        if not payload.query.strip():
            session = await self._host.describe(call.session_id)
            assert session
            story, _ = await read_story(self._app, session)
            return build_brief(story)
        terms = ranking.terms_of(payload.query)
        hits, searched = await self._search(call.session_id, terms)
        weights = ranking.rarities([hit.match.hits for hit in hits], searched)
        for hit in hits:
            hit.score = ranking.score(hit.match.hits, hit.match.size, weights)
        hits.sort(key=lambda hit: (-hit.score, hit.sessions_ago, -hit.match.seq))

        excerpts = []
        for hit, said in await self._texts(hits[:_READ]):
            weight, text = ranking.excerpt(await refined(self._app, said.text), terms, weights)
            speaker = _SPEAKERS[hit.match.type] if said.by_a_person else "handoff pack"
            opening = (
                f'<recalled from="{speaker}" sessions-ago="{hit.sessions_ago}" seq="{said.seq}">'
            )
            excerpts.append((weight + hit.score, f"{opening}{defuse(text, 'recalled')}</recalled>"))
        excerpts.sort(key=lambda each: -each[0])
        return (
            "\n".join(text for _, text in excerpts[:_SHOWN]) or "Nothing matches. Try other words."
        )

    async def _search(self, session_id: str, terms: list[str]) -> tuple[list[_Hit], int]:
        hits, searched = [], 0
        for sessions_ago, place in enumerate(reversed(await log.chain(self._app, session_id))):
            # A query would otherwise match itself best, and then the answers to earlier ones.
            found = await self._host.search_log(
                place.session_id, terms, _PICKS, place.through_seq, skip_tool=NAME
            )
            searched += found.searched
            hits += [_Hit(place, sessions_ago, match) for match in found.matches]
        return hits, searched

    async def _texts(self, hits: list[_Hit]) -> list[tuple[_Hit, log.Said]]:
        texts: dict[tuple[str, int], log.Said] = {}
        for session_id in {hit.place.session_id for hit in hits}:
            seqs = [hit.match.seq for hit in hits if hit.place.session_id == session_id]
            picks = {_SPEAKERS[pick.type]: structs.replace(pick, seqs=seqs) for pick in _PICKS}
            read = await self._host.read_log(session_id, _Texts, picks)
            texts |= {
                (session_id, each.seq): each for each in read.user + read.assistant + read.tool
            }
        return [(hit, texts[hit.place.session_id, hit.match.seq]) for hit in hits]
