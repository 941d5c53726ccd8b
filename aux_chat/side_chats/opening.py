"""`/aux-init`: adopts a blank session as a side chat, or reclaims one."""

from dataclasses import dataclass

import anyio
from loguru import logger
from msgspec import UNSET, structs

from aux_chat import Call, History, HostError, Permissions, Refusal, Session, Settings
from aux_chat.side_chats import mirror
from aux_chat.side_chats.chats import Chats, title_about
from aux_chat.side_chats.contract import Info, InitPayload, InitResult, check_id, check_target
from aux_chat.side_chats.markers import Inheritance, Marker
from aux_chat.toolkit import shorten, together

_CLEAN_UP_SECONDS = 5


@dataclass(frozen=True)
class Options:
    resumable: bool = False
    follow: bool = False
    unattended: bool = False
    read_only: bool | None = None
    """None follows the config."""


class Opening:
    def __init__(self, chats: Chats) -> None:
        self._chats = chats
        self._host = chats.host

    async def init(self, payload: InitPayload, call: Call) -> InitResult:
        return await self._init(payload, call, Options(payload.resumable, payload.follow))

    async def fork(self, parent_id: str, options: Options) -> str:
        """Makes a session as well as opening it, and leaves none if that fails."""
        try:
            session_id = await self._host.fork_blank(parent_id)
        except HostError as error:
            raise Refusal("mirror-missing", f"{parent_id} cannot be read: {error}") from None
        try:
            await self._init(InitPayload(session_id, parent_id), Call(session_id), options)
        except Exception:
            # An init leaves a session alone if it fails before it has claimed it.
            await self._host.erase(session_id, spill_roots=(), only_if_blank=True)
            raise
        return session_id

    async def _init(self, payload: InitPayload, call: Call, options: Options) -> InitResult:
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
            result = await self._create(payload, options)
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

    async def _create(self, payload: InitPayload, options: Options) -> InitResult:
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

        read_only = self._chats.config.read_only if options.read_only is None else options.read_only
        marker = Marker(
            session_id=child.id,
            parent_id=payload.mirror_of,
            state="claimed",
            generation=self._host.generation,
            resumable=options.resumable,
            follows=options.follow,
            unattended=options.unattended,
            read_only=read_only,
        )
        await self._chats.app.check_veto("before_aux_init", **marker.names)
        try:
            return await self._adopt(marker, child, parent)
        except BaseException as error:
            with anyio.move_on_after(_CLEAN_UP_SECONDS, shield=True):
                await self._clean_up(marker)
            if isinstance(error, HostError) and error.code == "not-blank":
                raise _not_blank(child) from None
            raise

    async def _clean_up(self, marker: Marker) -> None:
        marker.state = "claimed"
        try:
            await self._chats.destroy(marker)
        except HostError:  # It has taken a message meanwhile, and so it stays.
            await self._chats.disown(marker)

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
        if chats.markers.get(parent.id):
            raise Refusal("nested-aux", f"{parent.id} is a side chat itself")
        chats.markers.save(marker)
        await together(
            self._set_up(marker, child, parent), chats.hide(child.id, only_if_blank=True)
        )
        marker.state = "open"
        chats.markers.save(marker)
        assert marker.result
        return marker.result

    async def _set_up(self, marker: Marker, child: Session, parent: Session) -> None:
        chats = self._chats
        permissions = Permissions("read-only") if marker.read_only else parent.settings.permissions
        if marker.unattended:  # DSH then refuses what it would have asked about.
            permissions = structs.replace(permissions, approval="never")
        settings = structs.replace(parent.settings, permissions=permissions)
        marker.model = settings.model
        # From here on, a step of the session waits for the lock that we hold.
        await chats.enforce(marker, only_if_blank=True)
        _, warnings, added = await together(
            self._inherit(marker, parent),
            self._host.copy_settings(settings, child, title_about(parent.title)),
            chats.app.collect("mirror_text", **marker.names),
        )
        # With no warning, the child now has exactly those settings.
        if warnings and (described := await self._host.describe(child.id)):
            settings = described.settings
        if marker.obstacle == "unreadable":
            warnings.append("The main session's history could not be read.")
        marker.added_text = "\n\n".join(map(str, added))
        marker.result = InitResult(
            ok=True,
            info=self._info(marker, settings, self._host.now_ms()),
            warnings=[*warnings, *self._host.lacks()],
            downgrade=marker.inherited.form,
            inherited=marker.inherited,
            shared=marker.shared,
        )
        await together(chats.enforce(marker), chats.publish(marker))

    async def _inherit(self, marker: Marker, parent: Session) -> None:
        parents, config = self._chats.parents, self._chats.config
        if not config.mirror_history:
            marker.obstacle = "off"
            return
        try:
            await parents.take_snapshot(marker, parent, await parents.present(marker))
        except HostError as error:
            logger.warning("cannot read the history of {}: {}", parent.id, error)
            digest, inherited = mirror.digest(History(0, 0, 0, [], [], []), config.mirror_max_chars)
            marker.inheritance = Inheritance(digest=digest, inherited=inherited)
            marker.obstacle = "unreadable"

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
