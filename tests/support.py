"""The scratch host, with what our own tests need on top."""

import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import jsonschema
import psutil
import pytest
import zstandard

from aux_chat.testing import CommandError, Reply, ScratchHost, wait_for

ROOT = Path(__file__).parent.parent
AUX_CHAT = Path(sys.executable).with_name("aux-chat")
FIXTURES = ROOT / "tests" / "fixtures"
PROBE = {
    "insert": [
        {"id": name, "name": str(FIXTURES / f"{name}.mjs")}
        for name in ("probe", "recording", "clock")
    ]
}
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="  # noqa: E501
PRO = {"provider": "deepseek-official", "model": "deepseek-v4-pro", "reasoningEffort": "low"}


@cache
def validator(name):
    schema = json.loads((ROOT / "schemas" / f"{name}.json").read_text(encoding="utf-8"))
    return jsonschema.Draft202012Validator(schema)


@contextmanager
def refused(code, naming=None):
    with pytest.raises(CommandError, match=naming) as caught:
        yield
    assert caught.value.code == code, caught.value


def at_once(count, work):
    """Each call's result, or its error's code."""

    def attempt(index):
        try:
            return work(index)
        except CommandError as error:
            return error.code

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(attempt, range(count)))


def cli(*arguments, home, cwd=None, stdin="", **env):
    return subprocess.run(
        [AUX_CHAT, *arguments],
        cwd=cwd,
        env={**os.environ, "DSH_HOME": str(home), **env},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
    )


def small_model(window, max_tokens):
    """A patch row that gives the default model a smaller window."""
    model = {"id": "deepseek-flash", "contextWindow": window, "maxTokens": max_tokens}
    return {"id": "llm-deepseek", "config": {"models": [model]}}


def copy_archive(folder):
    return Path(shutil.copytree(FIXTURES / "memory", folder))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Actions:
    """What a test does to a host, whether that is the real one or the fake."""

    def command(self, session_id, name, /, **payload):
        """Checks every real reply against its published schema."""
        result = super().command(session_id, name, **payload)
        if (ROOT / "schemas" / f"{name}.result.json").exists():
            validator(f"{name}.result").validate(result)
        return result

    def route(self, method, path, body=None, status=200):
        """Checks the status, and every successful reply against its published schema."""
        response = self.http.request(method, f"/api/{path}", json=body)
        assert response.status_code == status, response.text
        assert response.headers["cache-control"] == "no-store"
        if status == 200:
            validator(f"api-{path.replace('/', '-')}.result").validate(response.json())
        assert response.json()["ok"] is (status == 200)
        return response.json()

    def init(self, aux, parent, **more):
        return self.command(aux, "aux-init", sessionId=aux, mirrorOf=parent, **more)

    def reclaim(self, aux, parent):
        return self.init(aux, parent, mode="reclaim")

    def end(self, aux, **more):
        return self.command(aux, "aux-end", sessionId=aux, **more)

    def keep(self, aux, **more):
        return self.command(aux, "aux-keep", sessionId=aux, **more)

    def sync(self, aux, **more):
        return self.command(aux, "aux-sync", sessionId=aux, **more)

    def new_aux(self, parent, *questions, **options):
        aux = self.fork_blank(parent)
        self.init(aux, parent, **options)
        for question in questions:
            self.ask(aux, question)
        return aux

    def hand_off(self, source, **payload):
        """Returns the successor, once it has answered the pack."""
        successor = self.command(source, "handoff-start", **payload)["newSessionId"]
        self.wait_until_idle(successor)
        return successor

    def successors(self, source):
        def came_from(session):
            views = session.get("projections", {}).get("values", {}).get("auxChat") or {}
            return views.get("handoffFrom", {}).get("sessionId")

        return [each for each, session in self.sessions().items() if came_from(session) == source]

    def wait_for_successor(self, source):
        (successor,) = wait_for(lambda: self.successors(source))
        wait_for(lambda: self.command(source, "handoff-pending")["pending"])
        return successor

    def said(self, session):
        """The session's visible user messages."""
        messages = [event["data"] for event in self.events(session, "user/message")]
        return [each["content"][0]["text"] for each in messages if each["source"]["kind"] == "user"]

    def briefing(self, successor):
        messages = (event["data"] for event in self.events(successor, "user/message"))
        (text,) = (m["content"][0]["text"] for m in messages if "briefing" in m["source"]["kind"])
        return text

    def preview(self, source, **payload):
        """Returns the pack and the briefing."""
        shown = self.command(source, "handoff-preview", briefing=True, **payload)
        return shown["handoff"], shown["briefing"]

    @property
    def state(self):
        return self.home / "session-switch"

    def marker(self, aux):
        return self.home / "aux-chat" / "plugin-aux" / f"{aux}.json"

    def status(self, session):
        return self.command(session, "handoff-status")

    def offer(self, session):
        return self.route("POST", "handoff/offer", {"sessionId": session})

    def views(self, session):
        return self.projections(session).get("auxChat") or {}


class Host(Actions, ScratchHost):
    def __init__(self, folder, config=None, *, rows=(), **options):
        self._has_probe = "home" not in options
        self._reloads = 0
        super().__init__(folder, config, rows=[PROBE, *rows], **options)

    def use_tool(self, session, name, /, **arguments):
        """Has the session's model call a tool, and returns what it was told."""
        self.model.queue(session, Reply(calls=[(name, arguments)]))
        self.ask(session, "Go on.")
        return self.events(session, "tool/result")[-1]["data"]["message"]["content"][0]["text"]

    def recall(self, session, **arguments):
        """Calls the tool as the session's model would, but adds no turn to its log."""
        return self.js(
            "const { agent } = await ctx.get('sessionController').resolveAgent(id);"
            "return ctx.get('tools').get('handoff_recall').execute(given, { agent })"
            ".catch((error) => `Error: ${error.message}`)",
            id=session,
            given=arguments,
        )

    def record_results(self, session, *results):
        """The session's next tool calls get these, each `{ok, output}`, and do not run."""
        self.js("recording.results.set(id, results)", id=session, results=results)

    def record_answers(self, session, *dialogs):
        """The user answers the session's next dialogs with these lists."""
        self.js("recording.answers.set(id, dialogs)", id=session, dialogs=dialogs)

    def fill_up(self, session, tokens=660_000):
        self.model.queue(session, Reply("Full.", input_tokens=tokens))
        self.ask(session, "More.")

    def filled_session(self, chars, turns=20):
        """A session of about that size, and the facts planted throughout it."""
        session = self.new_session()
        facts = [f"fact-{session[-6:]}-{index}." for index in range(2 * turns)]
        filler = "lorem ipsum " * (chars // (2 * turns) // 12)
        for said, answered in zip(facts[::2], facts[1::2], strict=True):
            self.model.queue(session, Reply(f"{answered} {filler}"))
            self.ask(session, f"{said} {filler}")
        return session, facts

    def last_prompt(self, session):
        return self.model.requests(session)[-1].prompt

    @contextmanager
    def holding(self, session, reply="Finished."):
        """After the replies queued so far, the model keeps thinking until the block ends."""
        hold = threading.Event()
        self.model.queue(session, Reply(reply, hold=hold))
        try:
            yield
        finally:
            hold.set()

    @contextmanager
    def mid_turn(self, session, text="Work on it.", reply="Finished."):
        seen = len(self.model.requests(session))
        with self.holding(session, reply):
            self.prompt(session, text)
            wait_for(lambda: len(self.model.requests(session)) > seen)
            yield

    def wait_until_idle(self, session):
        """Does not poll the list of sessions, which grows long in a host that tests share."""
        if self._has_probe:
            self.js("await ctx.get('agents').get(id)?.whenIdle()", id=session)
        else:
            super().wait_until_idle(session)

    def send_image(self, session, name):
        image = {"type": "image", "mediaType": "image/png", "data": PNG, "name": name}
        request = {"requestId": name, "sessionId": session, "mode": "queue", "content": [image]}
        self.rpc("session/prompt", request=request)
        self.wait_until_idle(session)

    def stop_turn(self, session):
        self.rpc("session/cancel", request={"sessionId": session})
        self.wait_until_idle(session)

    @contextmanager
    def subagent(self, session, report="Found it."):
        """A subagent of the session works until the block ends, and then reports."""
        hold, script = threading.Event(), self.model.script
        self.model.script = lambda request: (
            script(request)
            if request.session_id.startswith("session-")
            else Reply(report, hold=hold)
        )
        try:
            self.use_tool(session, "subagent", description="Look", prompt="Find the leak.")
            yield
        finally:
            hold.set()

    @contextmanager
    def job(self, session, label):
        """A background job of the session runs until the block ends. Yields its id."""
        job_id = self.js(
            "const { promise, resolve } = Promise.withResolvers();"
            "const run = (job) => (job.append('job output'),"
            " { done: promise, cancel: () => resolve({ status: 'killed' }) });"
            "const jobId = ctx.get('jobs').start({ kind: 'bash', label, owner: id, run });"
            "globalThis[jobId] = resolve; return jobId",
            id=session,
            label=label,
        )
        try:
            yield job_id
        finally:
            self.js("globalThis[id]({ status: 'completed' })", id=job_id)

    @contextmanager
    def skipping_time(self, hours):
        """At the end of the block, fires each timer that the adapter has left running in it."""
        self.js("clock.record()")
        yield
        self.js("clock.skip(ms)", ms=hours * 3_600_000)

    def fail_once(self, service, member, when=None):
        """The next call fails, or the next that has `when` among its arguments."""
        self.js(
            "const owner = ctx.get(service)[Symbol.for('cordis.original')], real = owner[member];"
            "owner[member] = function (...given) {"
            "  if (when && !given.includes(when)) return real.apply(this, given);"
            "  delete owner[member]; throw new Error('out of order') }",
            service=service,
            member=member,
            when=when,
        )

    def js(self, body, **args):
        response = self.http.post("/api/probe", content=json.dumps({"body": body, "args": args}))
        assert response.status_code == 200, response.text
        return response.json()

    def events(self, session, *types):
        events = self.js(
            "return (await ctx.get('sessionQuery').readSession(id)).events", id=session
        )
        return [event for event in events if not types or event["type"] in types]

    def flush(self, session):
        self.js("await ctx.sessions.flush(ctx.sessions.get(id))", id=session)

    def archived(self):
        return self.js("return ctx.get('workspaceRegistry').archivedSessionIds")

    def select_model(self, session, selection):
        """Unlike the RPC, this leaves the default model alone."""
        self.js(
            "const controller = ctx.get('sessionController');"
            "const { agent } = await controller.resolveAgent(id);"
            "controller.agents.selectForNextRequest(agent, selection)",
            id=session,
            selection=selection,
        )

    def sidecar(self):
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if "aux_chat.cli.sidecar" in child.cmdline():
                    return child
        return None

    def answers(self):
        try:
            self.end("session-nobody")
        except Exception as error:
            return getattr(error, "code", None) == "not-registered"

    def kill_sidecar(self):
        """Returns once its replacement answers."""
        before = self.sidecar()
        before.kill()
        wait_for(lambda: self.sidecar() not in (before, None) and self.answers())

    def reload(self, config=None):
        """Has the host apply the plugin again, by changing its row."""
        before = self.sidecar()
        self._reloads += 1
        config = config or {}
        changed = {"summaryTimeoutMs": 60_000 + self._reloads, **config.get("handoff", {})}
        self.configure({**config, "handoff": changed})
        self._is_plain = not config
        wait_for(lambda: self.sidecar() not in (before, None) and self.answers())

    def start_with_woken(self, session):
        """Starts as if a page had reconnected to that session before the plugin was applied."""
        self.configure(on=False)
        self.start()
        self.js("await ctx.get('sessionController').resolveAgent(id)", id=session)
        self.reload()

    def renew(self, config=None):
        """Makes it like a host that has just started with that config, in far less time."""
        if self.process.poll() is not None:
            self.configure()
            self.start()
        for session in self.sessions():
            self.js("await erase(id)", id=session)
        for folder in (self.state, self.marker("any").parent, self.home / "sessions"):
            shutil.rmtree(folder, ignore_errors=True)
        self.model.script = lambda _: Reply("Done.")
        self.kill_sidecar() if self._is_plain and not config else self.reload(config)
        return self

    def configure(self, config=None, *, on=True):
        self._is_plain = on and not config
        super().configure(config, on=on)

    def switch_off(self):
        self.configure(on=False)
        wait_for(lambda: not self.sidecar())

    def files_holding(self, text):
        found = []
        for path in (*self.home.rglob("*"), *self.temp.rglob("*")):
            with suppress(FileNotFoundError, IsADirectoryError):
                data = path.read_bytes()
                if path.suffix == ".zstd":
                    reader = zstandard.ZstdDecompressor()
                    data = reader.stream_reader(data, read_across_frames=True).read()
                if text.encode() in data:
                    found.append(path)
        return found
