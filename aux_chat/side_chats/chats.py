"""What init, end, keep and recovery all do to a side chat. Callers hold the session's lock."""

from loguru import logger

from aux_chat import App, Erased, HostError, Origin, Rule, Section, hookimpl
from aux_chat.side_chats import guard, mirror, sharing
from aux_chat.side_chats.config import Config
from aux_chat.side_chats.markers import Marker, Markers
from aux_chat.toolkit import Locks


class Chats:
    def __init__(self, app: App, config: Config) -> None:
        self.app = app
        self.host = app.host
        self.config = config
        self.markers = Markers(app.state_dir)
        self.locks = Locks()
        # Without a way back, archiving would swallow every question.
        self.hides = config.hide_from_sidebar and "unarchive" not in app.host.missing
        if "tool-history" in app.host.missing:
            config.share_prefix = False

    @hookimpl
    def aux_origin(self, session_id: str) -> Origin | None:
        marker = self.markers.get(session_id)
        if marker is None:
            return None
        return Origin(marker.parent_id, marker.inheritance.through_seq, marker.kept)

    @hookimpl
    def aux_children(self, parent_id: str) -> list[str]:
        markers = self.markers.all()
        return [
            each.session_id for each in markers if each.parent_id == parent_id and not each.kept
        ]

    async def owned(self, session_id: str) -> Marker | None:
        """Returns the marker of a side chat that is still ours to delete."""
        marker = self.markers.get(session_id)
        if marker is None or marker.kept:
            return None
        if marker.generation != self.host.generation:
            session = await self.host.describe(session_id)
            if session and marker.is_outgrown_by(session):
                await self.disown(marker)
                return None
        return marker

    async def enforce(self, marker: Marker, *, only_if_blank: bool = False) -> None:
        digest, prefix = marker.inheritance.digest, marker.inheritance.prefix
        rule = Rule(
            vital=not marker.kept,
            denied_tools={} if marker.kept else guard.DENIED_TOOLS,
            section=Section(mirror.KIND, digest) if digest else None,
            reads=prefix.excerpts if prefix else [],
            text_of=list(sharing.STANDING_KINDS),
        )
        await self.app.claim(marker.session_id, rule, only_if_blank=only_if_blank)

    async def hide(self, session_id: str, *, only_if_blank: bool = False) -> None:
        if not self.hides:
            return
        try:
            await self.host.archive(session_id, only_if_blank=only_if_blank)
        except HostError as error:
            # A turn or a job is running. Its end brings another idle.
            if error.code != self.host.BUSY:
                raise

    async def unhide(self, session_id: str) -> None:
        if "unarchive" not in self.host.missing:
            await self.host.unarchive(session_id)

    async def publish(self, marker: Marker) -> None:
        """Tells every browser window what this session is, and what it inherited."""
        assert marker.result
        view = {
            "parentId": marker.parent_id,
            "kept": marker.kept,
            "hidden": self.config.hide_from_sidebar and not marker.kept,
            "inherited": marker.result.inherited,
            "shared": marker.shared,
            "warnings": marker.result.warnings,
        }
        await self.host.publish(marker.session_id, "aux", view)

    async def destroy(self, marker: Marker) -> Erased:
        """Deletes a side chat. One whose init never finished goes only if it is still blank."""
        spill_roots = marker.spill_roots | set(filter(None, [self.host.spill_root]))
        erased = await self.host.erase(
            marker.session_id, spill_roots=spill_roots, only_if_blank=marker.state == "claimed"
        )
        await self._forget(marker)
        logger.info("deleted {}", marker.session_id)
        if marker.state != "claimed":
            await self.app.announce("after_aux_end", **marker.names)
        return erased

    async def keep(self, marker: Marker) -> None:
        """Makes it an ordinary session. The marker stays, to lead it to its parent's history."""
        marker.state = "keeping"
        self.markers.save(marker)
        await self.enforce(marker)
        await self.unhide(marker.session_id)
        await self.publish(marker)
        marker.state = "kept"
        self.markers.save(marker)
        logger.info("kept {}", marker.session_id)

    async def disown(self, marker: Marker) -> None:
        """Gives up a session that was used while we were off, and so is the user's own."""
        if marker.state == "claimed":
            await self.unhide(marker.session_id)
        await self.host.publish(marker.session_id, "aux", None)
        await self._forget(marker)
        logger.info("{} was used without us, and is the user's now", marker.session_id)

    async def _forget(self, marker: Marker) -> None:
        await self.app.release(marker.session_id)
        self.markers.remove(marker.session_id)
