"""Everything that a plugin can ask of DSH."""

import re
import time
import uuid
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from anyio import to_thread

from aux_chat.host import shell_output, stored_log
from aux_chat.host.features import Feature, describe_lack
from aux_chat.host.link import HostError, Link
from aux_chat.host.records import (
    Answer,
    Boot,
    Erased,
    Excerpt,
    Goal,
    History,
    Listed,
    LogPage,
    Matches,
    Message,
    Model,
    Pick,
    Piece,
    Record,
    Rule,
    Session,
    Settings,
    Todo,
    Work,
)
from aux_chat.toolkit import CONSTANTS

T = TypeVar("T")

SESSION_ID = re.compile(r"session-[0-9A-Za-z][0-9A-Za-z-]{0,119}")
"""The form of the id of any session but a subagent's."""

FROM_PLUGIN = CONSTANTS["fromPlugin"]
"""Starts the request id of each prompt that a plugin sent, and so no person did."""

VIEW_EVENT = CONSTANTS["viewEvent"]
"""The type of the log events that `Host.publish` writes."""


_PREPENDED_EVENT = "plugin:aux-chat/prepended"


class _Prepending(Record):
    shift: int
    at: int


class _Prependings(Record):
    found: list[_Prepending]


class _Failure(Record):
    message: str = ""


class _EndOfTurn(Record):
    kind: str
    error: _Failure | None = None


class _Written(Record):
    pieces: list[Piece]
    reason: _EndOfTurn | None = None


class Host:
    """Calls DSH. Each method raises `HostError` if the host fails or refuses."""

    BUSY = "WorkspaceActiveSessionError"

    def __init__(self, link: Link, boot: Boot, clock: Callable[[], float] = time.time) -> None:
        self._link = link
        self._clock = clock
        self.generation = boot.generation
        """New each time DSH applies the plugin; a restarted sidecar keeps it."""
        self.home = Path(boot.home)
        self.log_file = boot.log_file
        self.missing = boot.missing
        self.live_at_start = boot.live
        """The sessions that were open when this sidecar started. A host's first is given none."""
        self.spill_root = boot.spill_root
        """Where this host process keeps oversize tool output."""

    def now_ms(self) -> int:
        """Returns the time in epoch milliseconds, as the host's logs have it."""
        return round(self._clock() * 1000)

    def lacks(self, *features: Feature) -> list[str]:
        """Returns a warning for each of these that is missing, or for any if none is named."""
        return [
            describe_lack(each) for each in sorted(self.missing) if each in features or not features
        ]

    async def describe(self, session_id: str) -> Session | None:
        """Reads the state of a session that is live or on disk, without waking it."""
        return await self._link.call("session/describe", Session | None, sessionId=session_id)

    async def list_sessions(self) -> list[Listed]:
        """Lists the sessions, the latest first, without blank or archived ones and subagents."""
        return await self._link.call("session/list", list[Listed])

    async def copy_settings(self, settings: Settings, target: Session, title: str) -> list[str]:
        """Gives a session these settings, and returns a warning for each that it could not get.

        It fails instead if `target` would be left free to do more than `settings` allow.
        """
        wanted, present = msgspec.to_builtins((settings, target.settings))
        del present["model"]  # Unless it is set, a session's model follows the user's default.
        changes = {
            name: value
            for name, value in wanted.items()
            if value is not None and value != present.get(name)
        }
        failures: dict[str, str] = await self._link.call(
            "session/configure",
            dict[str, str],
            sessionId=target.id,
            changes={**changes, "title": title},
        )
        for name in failures.keys() & {"agentPreset", "permissions", "planMode"}:
            raise HostError(f"could not copy the {name}: {failures[name]}")
        return [f"The {name} was not copied: {why}" for name, why in failures.items()]

    async def rename(self, session_id: str, title: str) -> None:
        changes = {"title": title}
        await self._link.call("session/configure", object, sessionId=session_id, changes=changes)

    async def locate(
        self, session_ids: Collection[str]
    ) -> dict[str, Literal["present", "archived", "gone"]]:
        """Says where each session is, without reading its log."""
        return await self._link.call("session/locate", dict[str, str], ids=list(session_ids))

    async def fork_blank(self, parent_id: str) -> str:
        """Makes an empty child of a session, and returns its id."""
        return await self._link.call("session/fork-blank", str, sessionId=parent_id)

    async def wake(self, session_id: str) -> None:
        """Opens a stored session. Fails with `session/writer-held` if another host has it open."""
        await self._link.call("session/wake", None, sessionId=session_id)

    async def flush(self, session_id: str) -> None:
        """Returns once all that a live session has logged is on disk."""
        await self._link.call("session/flush", None, sessionId=session_id)

    async def create(self, session_id: str, *, workspace_id: str | None, cwd: str | None) -> None:
        """Makes a blank session in the workspace, or else in `cwd` and any workspace there."""
        await self._link.call(
            "session/create", str, sessionId=session_id, workspaceId=workspace_id, cwd=cwd
        )

    async def prompt(
        self, session_id: str, text: str, *, key: str, context: Sequence[Message] = ()
    ) -> None:
        """Starts a turn with a visible message, and returns once that is on disk.

        The `context` messages enter the same step. Repeating the call with the same `key`, also
        after a crash, sends them all once.
        """
        await self._link.call(
            "session/prompt",
            None,
            sessionId=session_id,
            requestId=FROM_PLUGIN + key,
            text=text,
            context=context,
        )

    async def answer(self, session_id: str, text: str) -> AsyncIterator[Piece]:
        """Starts a turn in an idle session, and yields the answer as the model writes it.

        Unless the turn completes, it raises a `HostError` whose code says how the turn ended.
        """
        request_id = f"{FROM_PLUGIN}{uuid.uuid4()}"
        await self._link.call(
            "answer/start", None, sessionId=session_id, requestId=request_id, text=text
        )
        end = None
        while end is None:
            written: _Written = await self._link.call("answer/next", _Written, sessionId=session_id)
            end = written.reason
            for piece in written.pieces:
                yield piece
        if end.kind != "completed":
            raise HostError(end.error.message if end.error else f"it ended as {end.kind}", end.kind)

    async def steer(self, session_id: str, kind: str, text: str) -> None:
        """Tells the model something at its next step, in a new turn if none is running."""
        await self._link.call("session/steer", None, sessionId=session_id, kind=kind, text=text)

    async def seed_todos(self, session_id: str, todos: Sequence[Todo]) -> None:
        """Gives a session a to-do list, unless it has ever had one."""
        await self._link.call("session/seed-todos", None, sessionId=session_id, todos=todos)

    async def seed_goal(self, session_id: str, goal: Goal) -> None:
        """Gives a session a goal, unless it has ever had one. A blocked goal arrives paused."""
        await self._link.call("goal/seed", None, sessionId=session_id, goal=goal)

    async def change_goal(self, session_id: str, action: Literal["arm", "disarm", "clear"]) -> None:
        await self._link.call("goal/change", None, sessionId=session_id, action=action)

    async def context_window(self, model: Model) -> int | None:
        """Returns the model's window in tokens, if its provider states one."""
        return await self._link.call(
            "model/window", int | None, provider=model.provider, model=model.model
        )

    async def background_work(self, session_id: str) -> list[Work]:
        """Lists a session's running subagents and jobs, and its schedules."""
        return await self._link.call("work/list", list[Work], sessionId=session_id)

    async def hold(self, session_id: str) -> bool:
        """Keeps an idle session from starting a turn until `release`, for ten seconds at most.

        Messages still queue up. Returns False if the session is busy.
        """
        return await self._link.call("work/hold", bool, sessionId=session_id)

    async def release(self, session_id: str) -> None:
        await self._link.call("work/release", None, sessionId=session_id)

    async def move_work(self, from_id: str, to_id: str, kinds: Collection[str]) -> None:
        """Gives one session another's jobs, schedules, and queued messages of those source kinds.

        What its subagents report later goes there too. Repeating this is harmless.
        """
        await self._link.call(
            "work/move",
            None,
            fromId=from_id,
            toId=to_id,
            kinds=list(kinds),
            moveJobs="move-jobs" not in self.missing,
            moveSchedules="move-schedules" not in self.missing,
            announce="plugin-records" not in self.missing,
        )

    async def forward(self, from_id: str, to_id: str, *, for_ms: int) -> None:
        """Sends what is typed in a page for one session on to another, for a while. 0 ends that."""
        await self._link.call(
            "work/forward",
            None,
            fromId=from_id,
            toId=to_id,
            forMs=for_ms,
            announce="plugin-records" not in self.missing,
        )

    async def ask_model(
        self, session_id: str, text: str, *, max_tokens: int, timeout_ms: int, model: str = ""
    ) -> Answer:
        """Adds `text` to the session's history for one request, which is not logged.

        `model` is `name` or `provider/name`. Without it, the request can use the session's cache.
        """
        provider, slash, name = model.partition("/")
        route = {"provider": provider, "model": name} if slash else {"model": model}
        return await self._link.call(
            "model/ask",
            Answer,
            sessionId=session_id,
            text=text,
            route=route if model else None,
            maxTokens=max_tokens,
            timeoutMs=timeout_ms,
        )

    async def archive(self, session_id: str, *, only_if_blank: bool = False) -> None:
        """Archives a session. While it has running work, the code is `Host.BUSY`."""
        await self._link.call(
            "session/archive", None, sessionId=session_id, onlyIfBlank=only_if_blank
        )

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

    async def erase_shell_output(self, session_id: str, since_ms: int) -> None:
        """Deletes the temporary files in which DSH has left the session's long shell output."""
        async for page in self.log_pages(session_id, shell_output.EVENT_TYPES):
            shell_output.remove_files(page.events, since_ms)

    async def prepend_history(
        self,
        session_id: str,
        history: Excerpt,
        *,
        new_texts: Mapping[str, str],
        without_commands: Collection[str],
    ) -> None:
        """Rewrites a session's log as a branch of `history`, followed by all that it held.

        The log is replaced in one step, and the session is closed. Its settings may then be those
        of `history`. Messages of a kind in `new_texts` get that text. Unless the session is at
        rest, the code is `Host.BUSY`.
        """
        await self._link.call(
            "log/prepend",
            None,
            sessionId=session_id,
            history=history,
            newTexts=new_texts,
            withoutCommands=list(without_commands),
            recordType=_PREPENDED_EVENT,
        )

    async def log_shift(self, session_id: str, since_ms: int = 0) -> int:
        """Returns how far `prepend_history` has moved a log's positions since that time."""
        fields = {"shift": "shift", "at": "at"}
        picks = {"found": Pick(_PREPENDED_EVENT, fields, where={"sessionId": (session_id,)})}
        rows = await self.read_log(session_id, _Prependings, picks)
        return sum(each.shift for each in rows.found if each.at >= since_ms)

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
        sizes_chars: int = 0,
        after_id: str = "",
    ) -> History:
        """Reads what the model sees of a session, now or as of `through_seq`.

        The tail holds just over `tail_chars` of the newest messages, each clipped to `clip`, and
        none of a kind in `skip`. All messages of a kind in `pick` come whole. The host keeps this
        history at hand for as long as the session `reader_id` is live. `sizes` reaches back as far
        as a tail of `sizes_chars` would, and `newer` is about what follows the message `after_id`.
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
            sizesChars=sizes_chars,
            afterId=after_id,
        )

    async def log_pages(
        self,
        session_id: str,
        types: Collection[str],
        from_seq: int = 0,
        through_seq: int | None = None,
    ) -> AsyncIterator[LogPage]:
        """Yields the log's events of those types, whole, in pages that hold up no other session."""
        while True:
            page: LogPage = await self._link.call(
                "log/page",
                LogPage,
                sessionId=session_id,
                types=list(types),
                fromSeq=from_seq,
                throughSeq=through_seq,
            )
            yield page
            from_seq = page.next_seq
            if page.rest != "host":
                break
        if page.rest == "file":
            with closing(stored_log.read_pages(page.file, types, from_seq, through_seq)) as pages:
                while stored := await to_thread.run_sync(next, pages, None):
                    yield stored

    async def attachment_path(self, block_type: str, attachment: object) -> str | None:
        """Returns the path at which a model can read a logged `file` or `image` block."""
        return await self._link.call(
            "attachment/path", str | None, type=block_type, attachment=attachment
        )

    async def read_log(
        self,
        session_id: str,
        into: type[T],
        picks: Mapping[str, Pick],
        through_seq: int | None = None,
        *,
        from_seq: int = 0,
    ) -> T:
        """Reads chosen fields of chosen events.

        `into` gets `lastSeq`, and for each pick its rows, which hold `seq` and the fields.
        """
        return await self._link.call(
            "log/read",
            into,
            sessionId=session_id,
            fromSeq=from_seq,
            throughSeq=through_seq,
            picks=picks,
        )

    async def search_log(
        self,
        session_id: str,
        terms: Sequence[str],
        picks: Sequence[Pick],
        through_seq: int | None = None,
        *,
        skip_tool: str = "",
    ) -> Matches:
        """Counts lower-case `terms` in the picked messages, less one tool's calls and results."""
        return await self._link.call(
            "log/search",
            Matches,
            sessionId=session_id,
            throughSeq=through_seq,
            terms=terms,
            picks=picks,
            skipTool=skip_tool,
        )

    async def publish(self, session_id: str, key: str, value: object) -> None:
        """Shows a small value to every browser window. It is logged in that session."""
        if "plugin-records" not in self.missing:
            await self._link.call("view/publish", None, sessionId=session_id, key=key, value=value)

    async def append_to_log(self, session_id: str, event_type: str, data: object) -> None:
        """Logs an event of type `plugin:<name>/<what>`, which no model or page is shown."""
        if "plugin-records" not in self.missing:
            await self._link.call(
                "log/append", None, sessionId=session_id, type=event_type, data=data
            )

    async def set_rule(
        self, session_id: str, plugin: str, rule: Rule | None, *, only_if_blank: bool = False
    ) -> None:
        signed = rule and {**msgspec.to_builtins(rule), "plugin": plugin}
        await self._link.call(
            "rule/set", None, sessionId=session_id, rule=signed, onlyIfBlank=only_if_blank
        )

    def stash(self, shelf: str, key: str, value: str | None) -> None:
        """Leaves a value with the adapter, which hands it to a restarted sidecar."""
        self._link.notify("stash/set", shelf=shelf, key=key, value=value)
