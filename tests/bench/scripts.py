"""`ask`, `handoff` and `sessions`, through the command line, the client and the routes."""

import subprocess
import sys
import time

from bench.calls import HUGE_WINDOW
from bench.measure import Timings, print_table, settle
from bench.side_chats import parents
from support import Host, cli

from aux_chat.client import Client

ROUNDS = 7
PYTHON, TURN, NO_OP = "starting Python with click and httpx", "an ordinary turn", "a no-op"
FLOORS = {
    "`aux-chat ask`, to the model's request": PYTHON,
    "`aux-chat ask`, to its exit": PYTHON,
    "`aux-chat ask` with 500k piped in, to the request": PYTHON,
    "`aux-chat sessions`": PYTHON,
    "`aux-chat handoff --print`": PYTHON,
    "`aux-chat handoff`": PYTHON,
    "`Client.ask_aside`, to the model's request": TURN,
    "`Client.list_sessions`": "DSH's own list",
    "`/api/aux-chat/settings`, the form": NO_OP,
}


def measure(folder):
    columns = {}
    with Host(folder / "scripts", rows=[HUGE_WINDOW]) as host:
        host.end(host.new_aux(host.new_session("Warm up.")))
        for name, parent in parents(host):
            columns[name] = _rounds(host, parent)
    with Host(folder / "many") as host:
        for _ in range(1000):
            host.new_session("Hello.")
        host.restart()
        columns["10k, among 1,000 sessions"] = _rounds(
            host, host.filled_session(10_000, turns=5)[0]
        )
    floors = dict.fromkeys(FLOORS.values())
    rows = [[name, *(f"{each.ms(name):.0f} ms" for each in columns.values())] for name in floors]
    print_table(["Floor", *columns], rows)
    rows = [
        [name, floor, *(each.ratio(name, floor) for each in columns.values())]
        for name, floor in FLOORS.items()
    ]
    print_table(["Call", "÷", *columns], rows)


def _rounds(host, parent):
    timings, client, names = Timings(), Client.connect(host.home), list(FLOORS)
    requests, script = [], host.model.script
    host.model.script = lambda request: requests.append(request.received) or script(request)

    def to_request(name, call):
        settle()
        began = time.perf_counter()
        call()
        timings.add(name, requests[-1] - began)
        return time.perf_counter() - began

    def run(*arguments, stdin=""):
        done = cli(*arguments, home=host.home, cwd=host.workspace, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout

    for _ in range(ROUNDS):
        to_request(TURN, lambda: host.ask(parent, "More."))
        timings.add(names[1], to_request(names[0], lambda: run("ask", "What now?")))
        to_request(names[2], lambda: run("ask", "Why?", stdin="A line of a log.\n" * 30_000))
        to_request(names[6], lambda: client.ask_aside(parent, "What now?"))
        calls = {
            PYTHON: lambda: subprocess.run([sys.executable, "-c", "import click, httpx"]),
            NO_OP: lambda: host.execute(parent, "/no-op"),
            "DSH's own list": host.sessions,
            names[3]: lambda: run("sessions"),
            names[4]: lambda: run("handoff", "--print"),
            names[7]: client.list_sessions,
            names[8]: lambda: client.http.get("/api/aux-chat/settings").raise_for_status(),
        }
        for name, call in calls.items():
            settle()
            with timings.of(name):
                call()
        with timings.of(names[5]):
            successor = run("handoff").strip()
        host.wait_until_idle(successor)
        host.execute(successor, "/bare-end")
        host.model.forget()
    host.model.script = script
    return timings
