"""`/aux-init`: adopts a blank session as a side chat, or reclaims one."""

from loguru import logger
from msgspec import UNSET, structs

from aux_chat import Call, HostError, Refusal, Session, Settings
from aux_chat.side_chats.chats import Chats
from aux_chat.side_chats.contract import Info, InitPayload, InitResult, check_id, check_target
from aux_chat.side_chats.inheritance import inherit
from aux_chat.side_chats.markers import Marker
from aux_chat.toolkit import is_chinese, shorten, together, translate


class Opening:
    def __init__(self, chats: Chats) -> None:
        self._chats = chats
        self._host = chats.host

    async def init(self, payload: InitPayload, call: Call) -> InitResult:
        check_id("sessionId", payload.session_id)
        check_id("mirrorOf", payload.mirror_of)
        check_target(payload.session_id, call.session_id)
        if payload.request_id:
            request = shorten(payload.request_id, 64)
            logger.info("{} {} for request {!r}", payload.mode, payload.session_id, request)
        async with self._chats.locks[payload.session_id]:
            marker = await self._chats.owned(payload.session_id)
            if payload.mode == "reclaim":
                return await self._reclaim(payload, marker)
            if marker:
                raise Refusal("already-initialized", f"{payload.session_id} is a side chat already")
            result = await self._create(payload)
        await self._chats.app.announce(
            "after_aux_init", session_id=payload.session_id, parent_id=payload.mirror_of
        )
        return result

    async def _reclaim(self, payload: InitPayload, marker: Marker | None) -> InitResult:
        if marker is None or marker.state != "open" or marker.result is None:
            raise _not_created(payload)
        if marker.parent_id != payload.mirror_of:
            raise Refusal("reclaim-mismatch", f"it is not a side chat of {payload.mirror_of}")
        if marker.generation != self._host.generation:
            session = await self._host.describe(marker.session_id)
            if session is None:
                raise _not_created(payload)
            marker.generation = self._host.generation
            marker.result.info = self._info(marker, session.settings, marker.result.info.created_at)
            marker.result.shared = marker.shared
            await self._chats.enforce(marker)
            await self._chats.hide(marker.session_id)
            self._chats.markers.save(marker)
        return structs.replace(marker.result, reclaimed=True)

    async def _create(self, payload: InitPayload) -> InitResult:
        child, parent = await together(
            self._host.describe(payload.session_id), self._parent(payload.mirror_of)
        )
        if child is None:
            raise _not_created(payload)
        if child.parent_id not in (None, payload.mirror_of):
            raise Refusal("parent-mismatch", f"{child.id} was not forked from {payload.mirror_of}")
        if not child.blank:
            raise _not_blank(child)
        if child.id == payload.mirror_of:
            raise Refusal("invalid-request", "a session cannot be a side chat of itself")

        marker = Marker(
            session_id=child.id,
            parent_id=payload.mirror_of,
            state="claimed",
            generation=self._host.generation,
        )
        await self._chats.app.check_veto("before_aux_init", **marker.names)
        try:
            return await self._adopt(marker, child, parent)
        except Exception as error:
            marker.state = "claimed"
            try:
                await self._chats.destroy(marker)
            except HostError:  # It has taken a message meanwhile, and so it stays.
                await self._chats.disown(marker)
            if isinstance(error, HostError) and error.code == "not-blank":
                raise _not_blank(child) from None
            raise

    async def _parent(self, parent_id: str) -> Session | str:
        """Describes the parent, or says why it cannot. The contract has other checks come first."""
        try:
            return await self._host.describe(parent_id) or f"there is no session {parent_id}"
        except HostError as error:
            return f"{parent_id} cannot be read ({error.code})"

    async def _adopt(self, marker: Marker, child: Session, parent: Session | str) -> InitResult:
        chats = self._chats
        if isinstance(parent, str):
            raise Refusal("mirror-missing", parent)
        parent_marker = chats.markers.get(parent.id)
        if parent_marker and not parent_marker.kept:
            raise Refusal("nested-aux", f"{parent.id} is a side chat itself")
        chats.markers.save(marker)
        await together(
            self._set_up(marker, child, parent, parent_marker),
            chats.hide(child.id, only_if_blank=True),
        )
        marker.state = "open"
        chats.markers.save(marker)
        assert marker.result
        return marker.result

    async def _set_up(
        self, marker: Marker, child: Session, parent: Session, parent_marker: Marker | None
    ) -> None:
        chats = self._chats
        # From here on, a step of the session waits for the lock that we hold.
        await chats.enforce(marker, only_if_blank=True)
        inherited, warnings, added = await together(
            inherit(self._host, chats.config, marker, parent, parent_marker),
            self._copy_settings(parent, child),
            chats.app.collect("mirror_text", **marker.names),
        )
        marker.added_text = "\n\n".join(map(str, added))
        if marker.obstacle == "unreadable":
            warnings.append("The main session's history could not be read.")
        # With no warning, the child now has exactly the parent's settings.
        like = (warnings and await self._host.describe(child.id)) or parent
        marker.result = InitResult(
            ok=True,
            info=self._info(marker, like.settings, self._host.now_ms()),
            warnings=warnings,
            downgrade=inherited.form,
            inherited=inherited,
            shared=marker.shared,
        )
        await together(chats.enforce(marker), chats.publish(marker))

    async def _copy_settings(self, parent: Session, child: Session) -> list[str]:
        """Gives the child its parent's settings and a title, and returns any warnings."""
        label = translate("sideChat", chinese=is_chinese(parent.title or ""))
        title = " · ".join(filter(None, [label, parent.title]))
        return [*await self._host.copy_settings(parent.settings, child, title), *self._host.lacks()]

    def _info(self, marker: Marker, settings: Settings, created_at: int) -> Info:
        return Info(
            session_id=marker.session_id,
            mirror_of=marker.parent_id,
            cwd=settings.directory,
            provider=settings.model.provider,
            model=settings.model.model,
            reasoning_effort=settings.model.reasoning_effort or UNSET,
            permission_preset=settings.permissions.preset,
            created_at=created_at,
            host_generation=self._host.generation,
        )


def _not_created(payload: InitPayload) -> Refusal:
    return Refusal("session-not-created", f"there is no side chat {payload.session_id}")


def _not_blank(session: Session) -> Refusal:
    return Refusal("invalid-request", f"{session.id} holds a conversation; fork a blank session")
