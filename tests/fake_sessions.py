"""A model of DSH's sessions, with one method for each call of the host port."""

import re
import uuid
from dataclasses import dataclass, field
from functools import reduce
from itertools import dropwhile

from aux_chat import VIEW_EVENT

FLASH = {"provider": "deepseek-official", "model": "deepseek-flash"}


class SessionsError(Exception):
    def __init__(self, message, code=None):
        super().__init__(message)
        self.code = code


@dataclass
class Session:
    id: str
    now: object
    settings: dict
    parent_id: str | None = None
    title: str | None = None
    live: bool = True
    running: bool = False
    archived: bool = False
    turn: int = 0
    tokens: int = 5000
    window: int = 1_000_000
    compacts_at: int = 678_464
    tools: str = "usual"
    system_prompt: str = "You are an agent."
    last_step: dict | None = None
    goal: dict | None = None
    layout: dict | None = None
    """How a plugin laid out its latest request."""
    cache: dict = field(default_factory=dict)
    todos: list = field(default_factory=list)
    queue: list = field(default_factory=list)
    work: list = field(default_factory=list)
    events: list = field(default_factory=list)
    messages: list = field(default_factory=list)
    """What its model sees, each with the position at which it was logged."""
    views: dict = field(default_factory=dict)

    def log(self, event_type, **data):
        time = round(self.now() * 1000)
        self.events.append(
            {"type": event_type, "seq": len(self.events), "time": time, "data": data}
        )
        return self.events[-1]

    def begin_turn(self):
        self.turn, self.running, self.live, self.todos = self.turn + 1, True, True, []
        self.log("turn/start", turn=self.turn)

    def begin_step(self, messages):
        time = self.log("step/start", turn=self.turn, step=1)["time"]
        self.last_step = {"turn": self.turn, "time": time}
        for message in messages:
            source = {"kind": message["kind"], "rpcId": message.get("rpcId", "")}
            content = [{"type": "text", "text": message["text"]}]
            self.log("user/message", source=source, content=content)
            self._show("user", message["kind"], message["text"])

    def end_step(self):
        self.log("assistant/message", message={"content": [{"type": "text", "text": "Done."}]})
        self._show("assistant", "model", "Done.")
        return self.log("step/end", turn=self.turn, step=1)

    def end_turn(self, reason):
        self.log("turn/end", turn=self.turn, reason=reason)
        self.running = False

    def compact(self, *, by_command):
        summary = [{"type": "text", "text": "The gist."}]
        self.log(
            "compaction/summary", summary=summary, sourceCommandId=(by_command and "c") or None
        )
        self.tokens = 5000

    def system_message(self):
        return {
            "id": "system",
            "role": "system",
            "kind": "system-prompt",
            "text": self.system_prompt,
        }

    def setup(self):
        return {"model": self.settings["model"], "tools": self.tools}

    def request(self):
        return {
            "sessionId": self.id,
            "setup": self.setup(),
            "messages": [self.system_message(), *self.messages],
            "excerptsReadable": True,
            "measuredTokens": self.tokens,
            "compactsAt": self.compacts_at,
        }

    def facts(self):
        occupancy = {"tokens": self.tokens, "contextWindow": self.window, "basis": "projection"}
        return {
            "id": self.id,
            "cwd": self.settings["directory"],
            "subagent": False,
            "live": self.live,
            "running": self.running,
            "queued": bool(self.queue),
            "blank": not (self.turn or self.queue),
            "archived": self.archived,
            "settings": self.settings,
            "parentId": self.parent_id,
            "title": self.title,
            "lastStep": self.last_step,
            "steps": sum(each["type"] == "step/end" for each in self.events),
            "occupancy": occupancy if self.turn else None,
            "compactsAt": self.compacts_at,
            "goal": self.goal,
            "todos": self.todos,
        }

    def _show(self, role, kind, text):
        message = {"role": role, "kind": kind, "text": text, "size": len(text)}
        self.messages.append({**message, "id": str(uuid.uuid4()), "seq": len(self.events) - 1})


class Sessions:
    def __init__(self, home, workspace, now):
        self.all, self.rules, self.stash, self.entering = {}, {}, {}, []
        self._home, self._workspace, self._now = home, workspace, now

    def add(self, session_id=None, **fields):
        settings = {
            "model": FLASH,
            "permissions": {"preset": "workspace-write"},
            "planMode": False,
            "directory": str(self._workspace),
        }
        session = Session(session_id or f"session-{uuid.uuid4()}", self._now, settings, **fields)
        self.all[session.id] = session
        return session

    def restart(self):
        self.rules, self.stash = {}, {}
        for session in self.all.values():
            if session.running:
                session.end_turn({"kind": "interrupted"})
            session.live = False

    def prompt_of(self, session):
        """The texts of its latest request, one a line."""
        own = session.messages[:-1]
        texts = {each["id"]: each["text"] for each in own}
        lines = []
        for part in session.layout["parts"] if session.layout else texts:
            if isinstance(part, str):
                lines.append(texts[part])
            elif "throughSeq" in part:
                inherited = _messages_through(self.all[part["sessionId"]], part["throughSeq"])
                lines += [each["text"] for each in inherited]
            else:
                lines.append(part["text"])
        return "".join(f"{line}\n" for line in lines)

    def call(self, method, params):
        """Calls the method of that name. `sessionId` becomes `session`, and so on."""
        named = {re.sub("[A-Z]", lambda m: f"_{m[0].lower()}", k): v for k, v in params.items()}
        handler = getattr(self, re.sub("[/-]", "_", method))
        if "session" in handler.__code__.co_varnames[:2]:
            if (session := self.all.get(named.pop("session_id"))) is None:
                raise SessionsError("there is no such session", "session/not-found")
            named["session"] = session
        return handler(**named)

    def session_describe(self, session_id):
        return self.all[session_id].facts() if session_id in self.all else None

    def session_wake(self, session):
        session.live = True

    session_flush = session_wake

    def session_locate(self, ids):
        places = {each.id: "archived" if each.archived else "present" for each in self.all.values()}
        return {each: places.get(each, "gone") for each in ids}

    def session_fork_blank(self, session):
        return self.add(parent_id=session.id).id

    def session_create(self, session_id, **_):
        return self.add(session_id).id

    def session_configure(self, session, changes):
        session.title = changes.pop("title", session.title)
        session.settings = {**session.settings, **changes}
        return {}

    def session_prompt(self, session, request_id, text, context):
        if not session.turn:
            session.begin_turn()
            session.begin_step([{"kind": "user", "text": text, "rpcId": request_id}, *context])
            session.end_step()
            session.end_turn({"kind": "completed"})

    def session_steer(self, session, kind, text):
        session.log("user/message", source={"kind": kind}, content=[{"type": "text", "text": text}])

    def session_seed_todos(self, session, todos):
        session.todos = todos

    def session_archive(self, session, **_):
        if session.running or session.work:
            raise SessionsError("it is busy", "WorkspaceActiveSessionError")
        session.archived = True

    def session_unarchive(self, session):
        session.archived = False

    def session_erase(self, session_id, only_if_blank, **_):
        if only_if_blank and session_id in self.all and self.all[session_id].turn:
            raise SessionsError("it holds a conversation", "not-blank")
        existed = self.all.pop(session_id, None) is not None
        return {"logRemoved": existed, "cacheRemoved": True, "workspaceDetached": True}

    def goal_seed(self, session, goal):
        session.goal = goal

    def goal_change(self, session, action):
        is_kept = session.goal and action != "clear"
        session.goal = {**session.goal, "armed": action == "arm"} if is_kept else None

    def model_window(self, **_):
        return 1_000_000

    def work_list(self, session):
        return session.work

    def work_hold(self, session):
        return not session.running

    def work_release(self, **_):
        """Nothing runs here unless a test starts it, so there is nothing to hold back."""

    work_forward = work_release

    def work_move(self, from_id, to_id, **_):
        source, successor = self.all[from_id], self.all[to_id]
        successor.queue, source.queue = successor.queue + source.queue, []
        successor.work, source.work = successor.work + source.work, []

    def view_publish(self, session, key, value):
        session.views[key] = value
        session.log(VIEW_EVENT, **{key: value})

    def log_append(self, session, type, data):
        session.log(type, **data)

    def log_page(self, session, types, from_seq, through_seq):
        events = _between(session, from_seq, through_seq)
        wanted = [each for each in events if each["type"] in types]
        return {"events": wanted, "nextSeq": from_seq + len(events), "file": str(self._workspace)}

    def log_read(self, session, picks, from_seq, through_seq):
        events = _between(session, from_seq, through_seq)
        rows = {name: _rows(pick, events) for name, pick in picks.items()}
        return {**rows, "lastSeq": len(session.events) - 1}

    def log_prepend(self, session, history, record_type, **_):
        inherited = _messages_through(self.all[history["sessionId"]], history["throughSeq"])
        session.messages = inherited + session.messages
        session.log(record_type, sessionId=session.id, shift=len(inherited), at=0)

    def history_read(self, session, through_seq, clip, after_id, **_):
        last = len(session.events) - 1 if through_seq is None else through_seq
        messages = _messages_through(session, last)
        later = list(dropwhile(lambda each: each["id"] != after_id, messages))[1:]
        return {
            "throughSeq": last,
            "lastId": messages[-1]["id"] if messages else "",
            "newer": {"count": len(later), "start": later[0]["text"]} if later else None,
            "sizes": [[each["role"], each["kind"], False, each["size"], 0, 0] for each in messages],
            "cache": session.cache,
            "entries": len(messages),
            "chars": sum(each["size"] for each in messages),
            "tail": [{**each, "text": each["text"][:clip]} for each in messages],
            "picked": [session.system_message()],
            "openCalls": [],
            "setup": session.setup() if messages else None,
            "compactsAt": session.compacts_at,
        }

    def step_next(self, **_):
        return {"messages": self.entering}

    def rule_set(self, session_id, rule, **_):
        self.rules[session_id] = rule

    def stash_set(self, shelf, key, value):
        shelved = {**self.stash.get(shelf, {}), key: value}
        self.stash[shelf] = {name: each for name, each in shelved.items() if each is not None}


def _messages_through(session, seq):
    return [each for each in session.messages if each["seq"] <= seq]


def _between(session, from_seq, through_seq):
    return session.events[from_seq : None if through_seq is None else through_seq + 1]


def _rows(pick, events):
    def read(event, path):
        return reduce(lambda holder, key: (holder or {}).get(key), path.split("."), event["data"])

    rows = [
        {"seq": event["seq"], **{name: read(event, path) for name, path in pick["fields"].items()}}
        for event in events
        if event["type"] == pick["type"]
        and all(read(event, path) in values for path, values in pick["where"].items())
        and not any(read(event, path) in values for path, values in pick["unless"].items())
    ]
    return rows[-(pick["newest"] or 0) :]
