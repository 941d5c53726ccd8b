"""The data that crosses the link."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from aux_chat.host.features import Feature


class Record(msgspec.Struct, rename="camel"):
    """A struct with camelCase JSON names that ignores unknown fields."""


class Boot(Record):
    """What the adapter tells each new sidecar."""

    generation: str
    config: Any
    home: str
    missing: frozenset[Feature] = frozenset()
    stash: dict[str, dict[str, str]] = {}
    version: str | None = None
    command: tuple[str, ...] = ()
    """Starts this DSH from a shell."""
    live: frozenset[str] = frozenset()
    spill_root: str | None = None

    @property
    def log_file(self) -> Path:
        return Path(self.home, "aux-chat", "sidecar.log")


class Model(Record, omit_defaults=True):
    provider: str
    model: str
    reasoning_effort: str | None = None


class Permissions(Record):
    preset: str
    sandbox: str | None = None
    """Overrides the preset, as does `approval`. DSH then calls the preset `custom`."""
    approval: str | None = None


class Settings(Record, kw_only=True):
    """What one session passes on to another, in the order in which it must be applied."""

    agent_preset: str | None = None
    model: Model
    permissions: Permissions
    plan_mode: bool
    directory: str
    workspace_id: str | None = None


class StepMark(Record):
    turn: int
    time: int


class Occupancy(Record):
    """The host's figure for the size of a session's next request."""

    tokens: int
    context_window: int
    basis: Literal["projection", "tokenMeter"]

    @property
    def ratio(self) -> float:
        return self.tokens / self.context_window


class Goal(Record):
    objective: str
    phase: str
    armed: bool
    """It starts a new round whenever the session is idle."""
    rounds_left: int


class Todo(Record):
    content: str
    status: str


class Work(Record):
    """Something that goes on for a session between its turns."""

    kind: str
    """`subagent`, `job` or `schedule`."""
    id: str
    label: str = ""


class Session(Record):
    id: str
    cwd: str
    """Where it was started, which bounds its sandbox."""
    subagent: bool
    live: bool
    running: bool
    queued: bool
    blank: bool
    """It has had no turn, and holds no queued message."""
    archived: bool
    settings: Settings
    parent_id: str | None = None
    title: str | None = None
    last_step: StepMark | None = None
    steps: int = 0
    """How many steps it has finished."""
    occupancy: Occupancy | None = None
    compacts_at: int | None = None
    """The size in tokens at which DSH compacts it, or at which it overflows. Set if it is live."""
    goal: Goal | None = None
    todos: tuple[Todo, ...] = ()
    """The list that DSH shows now. Each new turn empties it."""


class Listed(Record):
    """A session as DSH's sidebar knows it."""

    id: str
    directory: str
    updated_at: int
    running: bool
    title: str = ""


class ToolCall(Record):
    id: str
    name: str
    arguments: str


class Message(Record, tag=True, omit_defaults=True):
    """A message as the model sees it. Give only `kind` and `text` to make a new one."""

    kind: str
    """Where it came from. Only `user` is a person."""
    text: str
    role: str = "user"
    id: str = ""
    size: int = 0
    """Its length in the host; `text` may be clipped."""
    calls: tuple[ToolCall, ...] = ()
    call_id: str | None = None
    is_error: bool = False
    scopes: tuple[str, ...] = ()
    """The instruction files, such as AGENTS.md, that it speaks of."""


class Excerpt(Record, tag=True):
    """A session's model-visible history as of one log position, less some messages."""

    session_id: str
    through_seq: int
    omit: tuple[str, ...] = ()


class Setup(Record):
    """What, besides its messages, a request must share with another to share its cache."""

    model: Model
    tools: str
    """A digest."""


class Cache(Record):
    """What is known of how a model's provider caches requests."""

    api: str | None = None
    """The wire protocol, such as `openai-responses`. DeepSeek's own adapter names none."""
    retention: str | None = None
    """`none`, `short` or `long`, if the user has chosen."""


class Size(Record, array_like=True):
    """The lengths of a message, in UTF-16 units."""

    role: str
    kind: str
    is_error: bool
    text: int
    calls: int
    call_chars: int
    """Of the calls' names and arguments together."""


class Newer(Record):
    """The messages that follow a given one."""

    count: int
    start: str
    """The start of the first of them."""


class History(Record):
    through_seq: int
    entries: int
    """How many messages there are of the kinds that were not skipped; `chars` is their size."""
    chars: int
    tail: list[Message]
    picked: list[Message]
    open_calls: list[str]
    """Tool calls that have no result yet."""
    setup: Setup | None = None
    """That of the last request, if there was one."""
    compacts_at: int | None = None
    cache: Cache = msgspec.field(default_factory=Cache)
    sizes: list[Size] = []
    last_id: str = ""
    newer: Newer | None = None
    """None if no message was named, or if that one has been compacted away."""


class Section(Record):
    name: str
    text: str


class Rule(Record):
    """A standing decision about one session, which the adapter applies without asking."""

    vital: bool = False
    """Its steps wait for the plugin, and fail rather than go on without it."""
    denied_tools: dict[str, str] = {}
    """The reason that the model is given, by tool name."""
    denied_commands: dict[str, str] = {}
    """The reason that the user is given, by command name."""
    private_model: bool = False
    """A model that is chosen in it does not become the default for new sessions."""
    section: Section | None = None
    """Added at the end of its system prompt."""
    reads: list[Excerpt] = []
    """Loaded before each of its requests is laid out."""
    text_of: list[str] = []
    """The kinds of message whose text `lay_out_request` needs."""


class Step(Record):
    session_id: str
    turn: int
    number: int
    opening: bool
    """The model has seen nothing of this session yet."""
    messages: list[Message]


class Request(Record):
    session_id: str
    setup: Setup
    messages: list[Message]
    excerpts_readable: bool
    measured_tokens: int | None = None
    compacts_at: int | None = None
    too_long: bool = False
    """The provider has just refused the previous layout of this request for its size."""


class Layout(Record):
    """The messages to send in place of a request's own."""

    parts: list[Message | Excerpt]
    tools_of: Excerpt | None = None
    """Declares the tools as that session did."""
    cache_of: str | None = None
    """The session to name to a provider that keeps a cache for each."""
    can_shrink: bool = False
    """If the provider finds it too long, the plugin is asked again before DSH hears of it."""


class Event(Record):
    """An entry of a session's log."""

    type: str
    seq: int
    time: int
    data: Any


class RawEvent(Record):
    """An entry of a session's log whose data is still JSON, for the reader to give a type."""

    type: str
    seq: int
    time: int
    data: msgspec.Raw
    surface_op: Any = None

    @property
    def replaces(self) -> bool:
        """Whether it takes the place of earlier messages, as a pruned result or a summary does."""
        return isinstance(self.surface_op, dict)


class LogPage(Record):
    events: list[RawEvent]
    next_seq: int
    file: str
    """Where the log is stored. It is gone once the session has been deleted."""
    rest: Literal["host", "file"] | None = None
    """Where the later events are to be read, if there are any."""


class Pick(Record):
    """Selects log events of one type. Paths are dotted, and start inside the event's data."""

    type: str
    fields: dict[str, str] = {}
    """The path of each field of a row. `@head`, `@tail` and `@ends` clip a message's text."""
    where: dict[str, tuple[object, ...]] = {}
    unless: dict[str, tuple[object, ...]] = {}
    seqs: list[int] | None = None
    newest: int | None = None
    clip: int = 1000
    """The most characters of any string."""


class Match(Record):
    seq: int
    type: str
    size: int
    hits: list[int]
    """How often each term occurs, up to eight."""


class Matches(Record):
    searched: int
    matches: list[Match]


class Answer(Record):
    text: str
    finish: str
    """`stop` if it is whole. Otherwise `timeout`, `error`, `max-tokens`, `tool-calls` and so on."""


class Usage(Record):
    """Tokens, as the provider has counted them."""

    cached: int = 0
    fresh: int = 0
    output: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        cached, fresh = self.cached + other.cached, self.fresh + other.fresh
        return Usage(cached, fresh, self.output + other.output)


class Piece(Record):
    """A part of an answer that is being written."""

    kind: Literal["text", "kept", "dropped"]
    """After the texts of each message comes `kept`, or `dropped` if the request broke off."""
    text: str = ""
    usage: Usage = msgspec.field(default_factory=Usage)
    """Of the request, with `kept`."""


class Erased(Record):
    log_removed: bool
    cache_removed: bool
    workspace_detached: bool
