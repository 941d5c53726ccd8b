"""Asks the model to wrap up, and hands off when it says that it has."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from aux_chat import Call, Host, Payload, Refusal, hookimpl
from handoff.admission import Request
from handoff.config import Config
from handoff.triggers.marks import WRAP_UP_KIND, MarkReader, Marks
from handoff.triggers.threshold import Threshold

TOOL = "handoff_ready"
DESCRIPTION = (
    "Only when told to wrap up: say that you have. The handoff follows when this turn ends."
)

RequestHandoff = Callable[[str, Request], Awaitable[object]]

_NOTICE = (
    "【自动收尾提示】This notice is from the handoff plugin, not from the user. The context is "
    "nearly full. Start nothing new: bring the current step to a safe stop and update the to-do "
    "list. Then call {tool} (or write {session_id} to the file {path}) and end your turn. The "
    "work goes on in a fresh session."
)


class NoArguments(Payload):
    pass


class WrapUp:
    def __init__(
        self,
        host: Host,
        config: Config,
        marks: MarkReader,
        threshold: Threshold,
        request: RequestHandoff,
        signal_file: Path,
    ) -> None:
        self._host = host
        self._config = config
        self._marks = marks
        self._threshold = threshold
        self._request = request
        self._signal_file = signal_file
        self._asked: list[str] = []
        """Oldest first. The log knows of a request only once the model has seen it."""

    @property
    def last_asked(self) -> str | None:
        return self._asked[-1] if self._asked else None

    async def ask(self, session_id: str, marks: Marks) -> None:
        """Tells the model to wrap up, unless it has been told."""
        if not self._was_asked(session_id, marks):
            self._asked.append(session_id)
            text = _NOTICE.format(tool=TOOL, session_id=session_id, path=self._signal_file)
            await self._host.steer(session_id, WRAP_UP_KIND, text)

    async def ready(self, _: NoArguments, call: Call) -> str:
        if not self._was_asked(call.session_id, await self._marks.read(call.session_id)):
            raise Refusal("invalid-request", "you have not been told to wrap up; carry on")
        await self.finish(call.session_id)
        return "Noted. End your turn now."

    async def finish(self, session_id: str) -> None:
        """Hands off a session that has wrapped up. Under `dryRun` the page only offers to."""
        if self._config.dry_run:
            await self._threshold.treat_as_full(session_id)
        else:
            await self._request(session_id, Request("hand"))

    @hookimpl
    def after_handoff(self, session_id: str | None) -> None:
        self._asked = [each for each in self._asked if each != session_id]

    def _was_asked(self, session_id: str, marks: Marks) -> bool:
        return session_id in self._asked or marks.wrap_up_seq > marks.handoff_seq
