"""The raised hand: the model is asked to wrap up, and says when it has."""

import re
import time

from loguru import logger

from aux_chat import Call, Host, Payload, Refusal
from handoff.config import Config
from handoff.state.folder import Folder
from handoff.switch import Repeat, Switch
from handoff.threshold import WRAP_UP_KIND, Marks, Threshold

TOOL = "handoff_ready"
DESCRIPTION = (
    "Only when told to wrap up: say that you have. The handoff follows when this turn ends."
)

_WRAP_UP = (
    "【自动收尾提示】This notice is from the handoff plugin, not from the user. The context is "
    "nearly full. Start nothing new: bring the current step to a safe stop and update the to-do "
    "list. Then call {tool} (or write {session_id} to the file {path}) and end your turn. The "
    "work goes on in a fresh session."
)
_SESSION_ID = re.compile(rb"session-[0-9A-Za-z][0-9A-Za-z-]*", re.IGNORECASE)
_WRITTEN_AFTER_SECONDS = 0.1


class Nothing(Payload):
    pass


class Hand:
    def __init__(
        self, host: Host, config: Config, folder: Folder, threshold: Threshold, switch: Switch
    ) -> None:
        self._host = host
        self._config = config
        self._file = folder.path / "fire-now"
        self._threshold = threshold
        self._switch = switch
        self._asked: list[str] = []
        """Oldest first. The log knows of a request only once the model has seen it."""
        self.last_active: str | None = None

    def was_asked(self, session_id: str, marks: Marks) -> bool:
        return session_id in self._asked or marks.since_handoff(marks.wrap_ups)

    async def ask_to_wrap_up(self, session_id: str) -> None:
        self._asked.append(session_id)
        text = _WRAP_UP.format(tool=TOOL, session_id=session_id, path=self._file)
        await self._host.steer(session_id, WRAP_UP_KIND, text)

    def forget(self, session_id: str) -> None:
        self._asked = [each for each in self._asked if each != session_id]

    async def ready(self, _: Nothing, call: Call) -> str:
        if not self.was_asked(call.session_id, await self._threshold.marks(call.session_id)):
            raise Refusal("invalid-request", "you have not been told to wrap up; carry on")
        await self.raise_for(call.session_id)
        return "Noted. End your turn now."

    async def raise_for(self, session_id: str) -> None:
        if self._config.dry_run:
            self._threshold.reached.add(session_id)  # The banner then offers it.
        else:
            await self._switch.request(session_id, "hand")

    async def look_for_file(self) -> None:
        try:
            # A shell creates the file first, and writes the id a moment later.
            if 0 <= time.time() - self._file.stat().st_mtime < _WRITTEN_AFTER_SECONDS:
                return
            with self._file.open("rb") as file:
                # Without its zero bytes, PowerShell's UTF-16 reads as ASCII.
                named = _SESSION_ID.search(file.read(4096).replace(b"\0", b""))
            self._file.unlink()
        except (FileNotFoundError, NotADirectoryError):
            return
        session_id = named[0].decode().lower() if named else self.likeliest
        try:
            if session_id is None:
                raise Refusal("invalid-request", "it names no session, and none has been active")
            await self.raise_for(session_id)
        except (Refusal, Repeat) as error:
            logger.warning("fire-now was not acted on: {!r}", error)

    @property
    def likeliest(self) -> str | None:
        """The session that an unaddressed signal is about."""
        return self._asked[-1] if self._asked else self.last_active
