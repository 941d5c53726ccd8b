"""A plugin's handle: the channel's, with the questions that plugins answer for one another."""

from aux_chat.channel.app import BaseApp
from aux_chat.host.records import Record


class Origin(Record):
    """Where a session that began as a side chat came from."""

    parent_id: str
    through_seq: int | None
    """The last event of the parent's log that it inherited; None if it inherited nothing."""
    kept: bool
    """It is about to become an ordinary session."""


class App(BaseApp):
    async def origin(self, session_id: str) -> Origin | None:
        """Returns where a side chat came from. Other sessions have no origin."""
        found = await self.collect("aux_origin", session_id=session_id)
        return next(iter(found), None)

    async def is_aux(self, session_id: str) -> bool:
        """Whether a session is a side chat that has not been kept."""
        origin = await self.origin(session_id)
        return origin is not None and not origin.kept

    async def side_chats(self, parent_id: str) -> list[str]:
        """Returns the ids of the side chats that are open on a session."""
        found = await self.collect("aux_children", parent_id=parent_id)
        return [session_id for each in found for session_id in each]
