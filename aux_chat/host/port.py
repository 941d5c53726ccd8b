"""Everything that a plugin can ask of DSH."""

from collections.abc import Collection
from pathlib import Path

import msgspec

from aux_chat.host.link import Link
from aux_chat.host.records import Boot, Erased, History, Rule, Session


class Host:
    """Each method raises `HostError` if the host fails or refuses."""

    def __init__(self, link: Link, boot: Boot) -> None:
        self._link = link
        self.generation = boot.generation
        """New each time DSH applies the plugin; a restarted sidecar keeps it."""
        self.home = Path(boot.home)
        self.missing = boot.missing
        self.live_at_start = boot.live
        """The sessions that were open in this host before this sidecar started."""
        self.spill_root = boot.spill_root
        """Where this host process keeps oversize tool output."""

    async def describe(self, session_id: str) -> Session | None:
        """A session that is live or on disk, without waking it."""
        return await self._link.call("session/describe", Session | None, sessionId=session_id)

    async def copy_settings(self, source: Session, target: Session, title: str) -> dict[str, str]:
        """Gives `target` the settings of `source`. Returns why, for each that it could not."""
        wanted, present = (msgspec.to_builtins(each.settings) for each in (source, target))
        del present["model"]  # Unless it is set, a session's model follows the user's default.
        changes = {
            name: value
            for name, value in wanted.items()
            if value is not None and value != present.get(name)
        }
        return await self.configure(target.id, **changes, title=title)

    async def configure(self, session_id: str, **changes: object) -> dict[str, str]:
        """Sets `title`, or `Settings` by their JSON names. Returns why, for each that failed."""
        return await self._link.call(
            "session/configure", dict[str, str], sessionId=session_id, changes=changes
        )

    async def archive(self, session_id: str) -> None:
        """Fails with the code `WorkspaceActiveSessionError` while the session has running work."""
        await self._link.call("session/archive", None, sessionId=session_id)

    async def unarchive(self, session_id: str) -> None:
        await self._link.call("session/unarchive", None, sessionId=session_id)

    async def erase(
        self, session_id: str, *, spill_roots: Collection[str], only_if_blank: bool = False
    ) -> Erased:
        """Stops a session and deletes it for good. Repeating this is harmless."""
        return await self._link.call(
            "session/erase",
            Erased,
            sessionId=session_id,
            spillRoots=spill_roots,
            onlyIfBlank=only_if_blank,
            dropCache="drop-cache" not in self.missing,
        )

    async def history(
        self,
        session_id: str,
        *,
        tail_chars: int,
        clip: int,
        through_seq: int | None = None,
        skip: Collection[str] = (),
        pick: Collection[str] = (),
        reader_id: str | None = None,
    ) -> History:
        """What the model sees of a session, now or as of `through_seq`.

        The tail holds just over `tail_chars` of the newest messages, each clipped to `clip`, and
        none of a kind in `skip`. All messages of a kind in `pick` come whole. The host keeps this
        history at hand for as long as the session `reader_id` is live.
        """
        return await self._link.call(
            "history/read",
            History,
            sessionId=session_id,
            throughSeq=through_seq,
            readerId=reader_id,
            tailChars=tail_chars,
            clip=clip,
            skip=skip,
            pick=pick,
        )

    async def publish(self, session_id: str, key: str, value: object) -> None:
        """Shows a small value to every browser window. It is logged in that session."""
        if "plugin-records" not in self.missing:
            await self._link.call("view/publish", None, sessionId=session_id, key=key, value=value)

    async def set_rule(
        self, session_id: str, plugin: str, rule: Rule | None, *, only_if_blank: bool = False
    ) -> None:
        signed = rule and {**msgspec.to_builtins(rule), "plugin": plugin}
        await self._link.call(
            "rule/set", None, sessionId=session_id, rule=signed, onlyIfBlank=only_if_blank
        )

    async def stash(self, key: str, value: str | None) -> None:
        """Leaves a value with the adapter, which hands it to a restarted sidecar."""
        await self._link.call("stash/set", None, key=key, value=value)
