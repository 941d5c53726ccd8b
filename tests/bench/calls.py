"""Each command, route and tool of handoff, in turn with the host's own floor."""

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
    "`/handoff`": NEW_SESSION,
    "`/handoff-start`": NEW_SESSION,
    "`/api/handoff/start`": NEW_SESSION,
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

    def reading(self):
        parent = self.parent
        self.line(NO_OP, parent, "/no-op")
        self.command("handoff-preview", parent)
        self.line("`/handoff-drill`", parent, "/handoff-drill")
        query = '{"query": "where was fact 17 with lorem"}'
        self.line("`handoff_recall`, a query", parent, f"/bare-tool handoff_recall {query}")
        self.command("handoff-status", parent)
        self.route("POST", "handoff/offer", sessionId=parent)
        self.route("POST", "handoff/preview", sessionId=parent)
        self.route("POST", "handoff/presence", windowId="w", shown=parent)
        self.route("POST", "handoff/draft-report", hasDraft=False)
        for path in ("handoff/health", "handoff/status", "session/health"):
            self.route("GET", path)

    def switching(self):
        host, parent = self.host, self.parent
        ways = (
            lambda: self.line("`/handoff`", parent, "/handoff"),
            lambda: self.command("handoff-start", parent),
            lambda: self.route("POST", "handoff/start", sessionId=parent),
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
        self.route("POST", "handoff/decline", sessionId=parent)
        with host.mid_turn(parent):
            host.command(parent, "handoff-start")
            self.command("handoff-cancel", parent)
        host.wait_until_idle(parent)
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
                each.reading()
                if number % 3 == 0:
                    each.switching()
                host.model.forget()
    print_ratios(dict(zip(SIZES, columns, strict=True)), FLOORS)


def print_ratios(columns, floors):
    """Prints the floors' times, and each other timing as a ratio to its floor or to a no-op."""
    names, timings = dict.fromkeys([NO_OP, *floors.values()]), columns.values()
    rows = [[name, *(f"{each.ms(name):.1f} ms" for each in timings)] for name in names]
    print_table(["Floor", *columns], rows)
    rows = [
        [name, floor := floors.get(name, NO_OP), *(each.ratio(name, floor) for each in timings)]
        for name in next(iter(timings)).names
        if name not in names
    ]
    print_table(["Call", "÷", *columns], rows)
