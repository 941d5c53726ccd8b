"""`/aux-keep`: writes what a side chat inherited into its own log, and then lets it go.

Each step can be repeated, so a restart just runs them again.
"""

from typing import NoReturn

from loguru import logger
from msgspec import UNSET

from aux_chat import Call, Excerpt, HostError, Refusal, Session
from aux_chat.side_chats import guard, mirror
from aux_chat.side_chats.chats import Chats, title_about
from aux_chat.side_chats.contract import ChatPayload, KeepResult, check_target, not_registered
from aux_chat.side_chats.markers import Inheritance, Marker

_OUR_COMMANDS = ("aux-init", "aux-sync", "aux-keep")


class Keeping:
    def __init__(self, chats: Chats) -> None:
        self._chats = chats
        self._host = chats.host
        self._lacks = self._host.lacks("rewrite-log", "plugin-records", "stop-agent", "drop-cache")
        self._failed: set[str] = set()
        """Kept by format 1, and left until the next start, since each try closes the session."""

    async def keep(self, payload: ChatPayload, call: Call) -> KeepResult:
        async with self._chats.locks[payload.session_id]:
            marker = self._chats.markers.get(payload.session_id)
            if marker and marker.kept:
                check_target(payload.session_id, call.session_id)
            else:
                marker = await self._chats.addressed(payload, call)
                await self._begin(marker)
            try:
                is_done = await self.finish(marker)
            finally:
                self._chats.has_chores.set()
        return KeepResult(
            True, payload.session_id, payload.operation_id, UNSET if is_done else True
        )

    async def finish(self, marker: Marker) -> bool:
        """Makes the session ordinary. Returns False if that must wait, as while it is at work."""
        chats, session_id = self._chats, marker.session_id
        if self._lacks or session_id in self._failed:
            return False
        if not await self._is_gone(session_id):
            if not await self._take_over_history(marker):
                return False
            await self._make_ordinary(marker)
        await chats.forget(session_id)
        logger.info("kept {}", session_id)
        return True

    async def _begin(self, marker: Marker) -> None:
        if marker.state != "open":
            raise not_registered(marker.session_id)
        # DSH lists no blank session, and would hand this one out as the next new session.
        if not marker.turn:
            raise Refusal("invalid-request", "there is nothing to keep until a question is asked")
        if self._lacks:
            raise Refusal("invalid-request", f"it cannot be kept. {self._lacks[0]}")
        if await self._is_gone(marker.parent_id):
            raise Refusal("mirror-missing", f"it cannot be kept, since {marker.parent_id} is gone")
        marker.state, marker.closes_at, marker.follows = "keeping", None, False
        await self._chats.markers.save_durably(marker)
        await self._chats.publish(marker)

    async def _take_over_history(self, marker: Marker) -> bool:
        await self._chats.realign(marker)
        session_id, through_seq = marker.session_id, marker.inheritance.through_seq
        if through_seq is None:
            return True
        if not await self._host.log_shift(session_id):
            session = await self._describe(session_id)
            if session.running or not self._is_free_to_rewrite(marker):
                return False
            marker.settings = session.settings
            await self._chats.markers.save_durably(marker)
            if not await self._prepend_history(marker, through_seq):
                return False
        marker.inheritance = Inheritance()
        self._chats.markers.save(marker)
        await self._chats.app.announce("log_replaced", session_id=session_id)
        return True

    async def _prepend_history(self, marker: Marker, through_seq: int) -> bool:
        """Returns False if the session is busy."""
        if not marker.inherited.entries + marker.inherited.omitted:
            return True
        if await self._is_gone(marker.parent_id):
            logger.warning("{} is kept without its parent, which is gone", marker.session_id)
            return True
        if marker.state == "kept":
            through_seq += await self._host.log_shift(marker.parent_id, marker.created_at)
        try:
            await self._host.prepend_history(
                marker.session_id,
                Excerpt(marker.parent_id, through_seq),
                new_texts={mirror.KIND: guard.KEPT_SEAM, guard.NEWS_KIND: guard.KEPT_NEWS},
                without_commands=_OUR_COMMANDS,
            )
        except HostError as error:
            if error.code == self._host.BUSY:
                return False
            await self._host.wake(marker.session_id)  # Pages take a closed session for deleted.
            if not await self._host.log_shift(marker.session_id):
                await self._give_up(marker, error)
        return True

    async def _give_up(self, marker: Marker, error: HostError) -> NoReturn:
        """Leaves the chat as it was before the Keep, and says why."""
        assert marker.result
        if marker.state == "kept":
            self._failed.add(marker.session_id)
            what = f"could not write what {marker.session_id} inherited into its log ({error.code})"
            self._chats.app.report_problem(what, "Restart DSH, and keep the plugin until it works.")
        else:
            marker.state = "open"
            marker.result.warnings.append(f"it could not be kept: {error}")
            self._chats.markers.save(marker)
            await self._chats.hide(marker.session_id)
            await self._chats.publish(marker)
        raise Refusal("internal", f"it could not be kept: {error}")

    async def _make_ordinary(self, marker: Marker) -> None:
        # Opened first, so that the host reads a long log only once.
        await self._host.wake(marker.session_id)
        session = await self._describe(marker.session_id)
        title = marker.question if session.title == title_about(marker.question) else session.title
        await self._host.copy_settings(marker.settings or session.settings, session, title or "")
        await self._chats.unhide(session.id)
        await self._chats.publish(marker, kept=True)
        await self._host.flush(session.id)

    def _is_free_to_rewrite(self, marker: Marker) -> bool:
        """Format 1 let a kept chat be a parent. Its log is rewritten before its children's."""
        return not any(
            each.session_id == marker.parent_id
            or (each.parent_id == marker.session_id and not each.kept)
            for each in self._chats.markers.all()
        )

    async def _describe(self, session_id: str) -> Session:
        session = await self._host.describe(session_id)
        if session is None:
            raise not_registered(session_id)
        return session

    async def _is_gone(self, session_id: str) -> bool:
        return (await self._host.locate([session_id]))[session_id] == "gone"
