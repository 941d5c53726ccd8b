"""Every command, route and tool, in turn with the host's own floor."""

import json

from bench.measure import Timings, print_table, settle
from support import Host, copy_archive

from aux_chat.testing import wait_for

SIZES = {"10k": 10_000, "1M": 1_000_000, "10M": 10_000_000}
ROUNDS = 21

# So that the largest parent is not compacted while it is built.
HUGE_WINDOW = {
    "id": "llm-deepseek",
    "config": {"models": [{"id": "deepseek-flash", "contextWindow": 10**8}]},
}

NO_OP, NEW_SESSION = "no-op command", "creating and prompting a session"
FLOORS = {
    "`/aux-end`": "the same deletion in bare JavaScript",
    "`/handoff`": NEW_SESSION,
    "`/handoff-start`": NEW_SESSION,
    "`/api/handoff/fire`": NEW_SESSION,
    "`/api/session/switch`": NEW_SESSION,
}


class Round:
    def __init__(self, host, parent, timings):
        self.host, self.parent, self.timings = host, parent, timings

    def line(self, name, session, line):
        settle()
        with self.timings.of(name):
            return self.host.execute(session, line)

    def command(self, name, session, label="", **payload):
        return json.loads(self.line(f"`/{name}`{label}", session, f"/{name} {json.dumps(payload)}"))

    def route(self, method, path, **body):
        settle()
        with self.timings.of(f"`/api/{path}`"):
            response = self.host.http.request(method, f"/api/{path}", json=body or None)
        return response.raise_for_status().json()

    def side_chats(self):
        host, parent = self.host, self.parent
        aux, spare = host.fork_blank(parent), host.fork_blank(parent)
        bare, kept = host.new_aux(parent), host.new_aux(parent, "Q?")
        self.line(NO_OP, aux, "/no-op")
        self.line("the host's archive call alone", spare, "/bare-archive")
        self.command("aux-init", aux, sessionId=aux, mirrorOf=parent)
        self.command("aux-init", aux, ", a reclaim", sessionId=aux, mirrorOf=parent, mode="reclaim")
        self.command("aux-end", aux, sessionId=aux, operationId="op")
        self.line(FLOORS["`/aux-end`"], bare, "/bare-end")
        self.command("aux-keep", kept, sessionId=kept)
        for session in (kept, spare):
            host.execute(session, "/bare-end")

    def reading(self):
        parent = self.parent
        self.command("handoff-preview", parent)
        self.line("`/handoff-drill`", parent, "/handoff-drill")
        query = '{"query": "where was fact 17 with lorem"}'
        self.line("`handoff_recall`, a query", parent, f"/bare-tool handoff_recall {query}")
        self.command("handoff-status", parent)
        self.route("POST", "handoff/offer", sessionId=parent)
        self.route("POST", "handoff/draft-report", hasDraft=False)
        for path in ("handoff/health", "handoff/status", "session/health"):
            self.route("GET", path)

    def switching(self):
        host, parent = self.host, self.parent
        ways = (
            lambda: self.line("`/handoff`", parent, "/handoff"),
            lambda: self.command("handoff-start", parent),
            lambda: self.route("POST", "handoff/fire", sessionId=parent),
            lambda: self.route("POST", "session/switch", handoff="Go on.", sourceSession=parent),
        )
        for hand_off in ways:
            host.ask(parent, "收尾")
            (host.state / "handoff-budget.json").unlink(missing_ok=True)
            hand_off()
            record = self.route("GET", "session/pending")["pending"]
            host.wait_until_idle(record["newSessionId"])
            host.execute(record["newSessionId"], "/bare-end")
        self.command("handoff-pending", parent)
        self.route("GET", "handoff/pending")
        self.command("handoff-ack", parent, at=record["at"])
        self.route("POST", "session/ack", at=record["at"])
        self.route("POST", "handoff/ack", at=self.route("POST", "handoff/take")["pending"]["at"])
        self.route("POST", "handoff/fire-ack")
        while host.route("POST", "handoff/take")["pending"]:
            pass

        settle()
        with self.timings.of(NEW_SESSION):
            bare = host.create_session(host.workspace)
            host.prompt(bare, "Hello.")
            wait_for(lambda: host.model.requests(bare), interval=0.001)
        host.execute(bare, "/bare-end")


def measure(folder):
    config = {"handoff": {"dryRun": False, "root": str(copy_archive(folder / "memory"))}}
    columns = []
    with Host(folder / "calls", config, rows=[HUGE_WINDOW]) as host:
        for chars in SIZES.values():
            parent, _ = host.filled_session(chars, turns=max(5, min(100, chars // 10_000)))
            columns.append(timings := Timings())
            for number in range(ROUNDS):
                each = Round(host, parent, timings)
                each.side_chats()
                each.reading()
                if number % 3 == 0:
                    each.switching()
                host.model.forget()
    floors = dict.fromkeys([NO_OP, *FLOORS.values()])
    print_table(
        ["Floor", *SIZES], [[name, *(f"{t.ms(name):.1f} ms" for t in columns)] for name in floors]
    )
    rows = [
        [name, FLOORS.get(name, NO_OP), *(t.ratio(name, FLOORS.get(name, NO_OP)) for t in columns)]
        for name in columns[0].names
        if name not in floors
    ]
    print_table(["Call", "÷", *SIZES], rows)
