"""The sidecar, run in this process against a model of DSH and a clock that tests can move.

It answers the host port's calls, and knows only as much of DSH as decisions depend on. Every
method returns once the sidecar has nothing left to do, so a test can see that nothing happened.
"""

import asyncio
import json
import math
import threading
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress

import anyio
import httpx
import msgspec
from anyio import from_thread, to_thread
from fake_sessions import Sessions, SessionsError
from loguru import logger
from support import Actions

from aux_chat.channel.server import Server
from aux_chat.cli.plugins import new_loader
from aux_chat.host.link import Link
from aux_chat.testing import CommandError
from aux_chat.testing.client import Client


class SkippingLoop(asyncio.SelectorEventLoop):
    skipped = 0

    def time(self):
        return super().time() + self.skipped

    async def settle(self):
        threads, calm = to_thread.current_default_thread_limiter(), 0
        while calm < 3:
            await anyio.sleep(0.001 if threads.borrowed_tokens else 0)
            calm = 0 if threads.borrowed_tokens or self._ready else calm + 1


class FakeHost(Actions, Client):
    def __init__(self, folder, config=None):
        self.home, self.workspace = folder / "home", folder / "workspace"
        self.workspace.mkdir(parents=True)
        self.config = config or {}
        self.clock_offset = 0
        """Seconds that the wall clock is ahead. Unlike `skip`, changing it fires no timer."""
        self.dsh = Sessions(self.home, self.workspace, self.now)
        self.http = httpx.Client(base_url="http://dsh", transport=httpx.MockTransport(self._fetch))
        self.output = ""
        self._loop = SkippingLoop()
        self._settling = threading.Lock()
        self._exits = ExitStack()
        self._hooks, self._unanswered = {}, None
        self._generation = ""

    def __enter__(self):
        options = {"loop_factory": lambda: self._loop}
        self._portal = self._exits.enter_context(
            from_thread.start_blocking_portal(backend_options=options)
        )
        self._exits.callback(logger.remove, logger.add(self._print))
        self._exits.callback(self.stop)
        self.start()
        return self

    def __exit__(self, *_):
        self._exits.close()

    def now(self):
        return time.time() + self.clock_offset

    def skip(self, seconds):
        """Lets time pass, for timers and for the wall clock."""
        self.clock_offset += seconds
        self._loop.skipped += seconds
        self._settle()

    def start(self, *, host_too=True):
        if host_too:
            self._generation = f"gen-{uuid.uuid4()}"
            self.dsh.restart()
        self._serving, _ = self._portal.start_task(self._serve)
        boot = {
            "generation": self._generation,
            "config": self.config,
            "home": str(self.home),
            "stash": self.dsh.stash,
            "live": [each.id for each in self.dsh.all.values() if each.live],
        }
        self._request("initialize", boot)
        self._notify("run", refused={})

    def stop(self):
        self._portal.call(self._frames.close)
        self._serving.result()

    def restart(self, *, after_seconds=0, host_too=True, crash=True):
        """Every stop is a crash here, since the sidecar is given no time to finish."""
        self.stop()
        self.skip(after_seconds)
        self.start(host_too=host_too)

    def kill_sidecar(self):
        self.restart(host_too=False)

    def reload(self):
        self._generation, self.dsh.stash = f"gen-{uuid.uuid4()}", {}
        self.restart(host_too=False)

    def flush(self, session):
        """All is on disk at once here."""

    def last_prompt(self, session):
        return self.dsh.prompt_of(self.dsh.all[session])

    def before_next(self, method, action):
        """Calls `action` just before the host answers its next such call."""
        self._hooks[method] = action

    def hang_on_next(self, method):
        """The host never answers its next such call."""
        self._unanswered = method

    def fail_next(self, method):
        def fail():
            raise SessionsError("out of order")

        self.before_next(method, fail)

    def execute(self, session_id, line):
        if session_id in self.dsh.all:
            self.dsh.all[session_id].live = True
        name, _, text = line.removeprefix("/").partition(" ")
        result = self._request(
            "command/run", {"name": name, "sessionId": session_id, "input": text}
        )
        if result["kind"] == "error":
            raise CommandError(result["text"])
        return result["text"]

    def use_tool(self, session, name, /, **arguments):
        with self.mid_turn(session, "Go on."):
            call = {"name": name, "sessionId": session, "input": json.dumps(arguments)}
            return self._request("tool/run", call)["text"]

    def new_session(self, *messages):
        session = self.dsh.add().id
        for message in messages:
            self.ask(session, message)
        return session

    def fork_blank(self, parent):
        return self.dsh.add(parent_id=parent).id

    def ask(self, session, text):
        with self.mid_turn(session, text):
            pass

    def fill_up(self, session, tokens=660_000):
        self.dsh.all[session].tokens = tokens
        self.ask(session, "More.")

    @contextmanager
    def mid_turn(self, session_id, text="Work on it."):
        """The turn's first step has ended, and the turn goes on until the block ends."""
        session = self.dsh.all[session_id]
        session.begin_turn()
        self._run_step(session, text)
        yield
        if session.running:
            self._end_turn(session, {"kind": "completed"})

    def stop_turn(self, session):
        self._end_turn(self.dsh.all[session], {"kind": "aborted", "reason": {"kind": "user"}})

    def wait_until_idle(self, session):
        assert not self.dsh.all[session].running

    def sessions(self):
        return {
            each.id: {"projections": {"values": {"auxChat": each.views, "title": each.title}}}
            for each in self.dsh.all.values()
        }

    def events(self, session, *types):
        return [each for each in self.dsh.all[session].events if not types or each["type"] in types]

    def archived(self):
        return [each.id for each in self.dsh.all.values() if each.archived]

    def _run_step(self, session, text):
        messages = [{"id": str(uuid.uuid4()), "kind": "user", "text": text}]
        if rule := self.dsh.rules.get(session.id):
            self.dsh.entering = messages
            step = {"sessionId": session.id, "turn": session.turn, "number": 1}
            step |= {"opening": not session.messages, "messages": messages}
            run = {"id": 1, "requiredBy": rule["plugin"], "step": step}
            entering = self._request("step/run", run)["messages"]
            messages = [each if isinstance(each, dict) else messages[0] for each in entering]
        session.begin_step(messages)
        session.layout = None
        if rule:
            run = {"requiredBy": rule["plugin"], "request": session.request()}
            session.layout = self._request("request/lay-out", run)
        self._notify("session/event", sessionId=session.id, event=session.end_step())

    def _end_turn(self, session, reason):
        session.end_turn(reason)
        self._notify("session/idle", sessionId=session.id)

    def _fetch(self, request):
        call = {"name": request.url.path, "sessionId": None, "method": request.method}
        reply = self._request("route/run", {**call, "input": request.content.decode()})
        headers = {"cache-control": "no-store", **reply.get("headers", {})}
        return httpx.Response(reply["status"], headers=headers, text=reply["body"])

    async def _serve(self, task_status):
        self._frames, frames = anyio.create_memory_object_stream(math.inf)
        link = Link(self._answer)
        loader, registry = new_loader()
        self._methods = Server(link, registry, loader, lambda _: None, self.now).methods
        task_status.started()
        with frames:
            await link.serve(frames, self._methods)

    def _request(self, method, params):
        params_type, handler = self._methods[method]
        result = self._portal.call(handler, msgspec.convert(params, params_type))
        self._settle()
        return msgspec.to_builtins(result)

    def _notify(self, method, **params):
        self._portal.call(self._send, {"method": method, "params": params})
        self._settle()

    def _answer(self, line):
        frame = json.loads(line)
        if frame["method"] == self._unanswered:
            self._unanswered = None
            self._loop.skipped += 60  # Past the time that any command is given.
            return
        try:
            self._hooks.pop(frame["method"], lambda: None)()
            reply = {"result": self.dsh.call(frame["method"], frame["params"])}
        except SessionsError as error:
            reply = {"error": {"message": error.args[0], "data": error.code}}
        if "id" in frame:
            self._send({"id": frame["id"], **reply})

    def _send(self, frame):
        with suppress(anyio.ClosedResourceError):
            self._frames.send_nowait(json.dumps(frame).encode())

    def _settle(self):
        with self._settling:  # Two that wait at once would take each other for work.
            self._portal.call(self._loop.settle)

    def _print(self, line):
        self.output += line
