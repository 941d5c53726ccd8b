"""What all of the commands do to a side chat. Callers hold the session's lock."""

from contextlib import suppress

import anyio
from loguru import logger

from aux_chat import App, Call, Erased, HostError, Origin, Refusal, Rule, Section, hookimpl
from aux_chat.side_chats import guard, mirror, sharing
from aux_chat.side_chats.config import Config
from aux_chat.side_chats.contract import ChatPayload, check_id, check_target, not_registered
from aux_chat.side_chats.inheritance import Reader
from aux_chat.side_chats.markers import Marker, Markers
from aux_chat.toolkit import Locks, is_chinese, translate

VIEW_KEY = "aux"


def title_about(subject: str | None) -> str:
    label = translate("sideChat", chinese=is_chinese(subject or ""))
    return " · ".join(filter(None, [label, subject]))


class Chats:
    def __init__(self, app: App, config: Config) -> None:
        self.app = app
        self.host = app.host
        self.config = config
        self.markers = Markers(app.state_dir)
        self.parents = Reader(app.host, config)
        self.locks = Locks()
        self.has_chores = anyio.Event()
        """Set when a deletion or a Keep is left for later."""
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
        if marker is None and await self.reveal_if_damaged(session_id):
            reason = f"the marker of {session_id} was damaged, so it is an ordinary session now"
            raise Refusal("invalid-request", reason)
        if marker is None or marker.kept:
            return None
        if marker.generation != self.host.generation:
            session = await self.host.describe(session_id)
            if session and marker.is_outgrown_by(session):
                await self.disown(marker)
                return None
        return marker

    async def addressed(self, payload: ChatPayload, call: Call) -> Marker:
        """Returns the marker that a command is about, after the contract's checks."""
        check_id("sessionId", payload.session_id)
        marker = await self.owned(payload.session_id)
        if marker is None:
            raise not_registered(payload.session_id)
        check_target(payload.session_id, call.session_id)
        return marker

    async def enforce(self, marker: Marker, *, only_if_blank: bool = False) -> None:
        digest, prefix = marker.inheritance.digest, marker.inheritance.prefix
        rule = Rule(
            vital=True,
            denied_tools=guard.DENIED_UNATTENDED if marker.unattended else guard.DENIED_TOOLS,
            denied_commands=guard.DENIED_COMMANDS,
            private_model=True,
            section=Section(mirror.KIND, digest) if digest else None,
            reads=prefix.excerpts if prefix else [],
            text_of=list(sharing.STANDING_KINDS),
        )
        await self.app.claim(marker.session_id, rule, only_if_blank=only_if_blank)

    async def realign(self, marker: Marker) -> None:
        """Call this before the first use of a snapshot that an earlier DSH may have taken."""
        snapshot = marker.inheritance
        if not snapshot.last_id or snapshot.found_in == self.host.generation:
            return
        with suppress(HostError):  # What then reads the parent fails too, and deals with that.
            if (position := await self.parents.position_of_snapshot(marker)) is not None:
                snapshot.move_to(position)
            snapshot.found_in = self.host.generation
            self.markers.save(marker)
            await self.enforce(marker)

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

    async def publish(self, marker: Marker, *, kept: bool = False) -> None:
        """Tells every browser window what this session is, and what it inherited."""
        assert marker.result
        view = {
            "parentId": marker.parent_id,
            "kept": kept,
            "keeping": marker.kept and not kept,
            "closing": marker.closes_at is not None,
            "hidden": self.config.hide_from_sidebar and not kept,
            "follows": marker.follows,
            "steps": marker.inheritance.steps,
            "running": marker.inheritance.running,
            "question": marker.question,
            "inherited": marker.inherited,
            "shared": marker.shared,
            "warnings": marker.result.warnings,
            "deniedCommands": [] if kept else list(guard.DENIED_COMMANDS),
        }
        await self.host.publish(marker.session_id, VIEW_KEY, view)

    async def destroy(self, marker: Marker) -> Erased:
        """Deletes a side chat. One whose init never finished goes only if it is still blank."""
        if marker.turn:
            with suppress(HostError):  # Its log is damaged, or has gone in an earlier attempt.
                await self.host.erase_shell_output(marker.session_id, marker.created_at)
        spill_roots = marker.spill_roots | set(filter(None, [self.host.spill_root]))
        erased = await self.host.erase(
            marker.session_id, spill_roots=spill_roots, only_if_blank=marker.state == "claimed"
        )
        await self.forget(marker.session_id)
        logger.info("deleted {}", marker.session_id)
        if marker.state != "claimed":
            await self.app.announce("after_aux_end", **marker.names)
        return erased

    async def disown(self, marker: Marker) -> None:
        """Gives up a session that was used while we were off, and so is the user's own."""
        if marker.state == "claimed":
            await self.unhide(marker.session_id)
        await self.host.publish(marker.session_id, VIEW_KEY, None)
        await self.forget(marker.session_id)
        logger.info("{} was used without us, and is the user's now", marker.session_id)

    async def reveal_if_damaged(self, session_id: str) -> bool:
        """Makes a session ordinary if its marker can no longer prove that it is ours."""
        if not self.markers.is_damaged(session_id):
            return False
        self.app.report_problem(
            f"found the marker of {session_id} unreadable, and has made that session visible",
            "Archive the session if you no longer want it.",
        )
        if (await self.host.locate([session_id]))[session_id] != "gone":
            await self.unhide(session_id)
            await self.host.publish(session_id, VIEW_KEY, None)
        await self.forget(session_id)
        return True

    async def forget(self, session_id: str) -> None:
        await self.app.release(session_id)
        self.markers.remove(session_id)
