"""Times the plugin on the real host: `python -m bench.speed`, from `tests/`."""

import json
import tempfile
import time
from pathlib import Path

from bench.measure import Timings, print_table
from support import Host

from aux_chat.testing import wait_for

SIZES = {"10k": 10_000, "1M": 1_000_000, "10M": 10_000_000}
ROUNDS = 30

# So that the largest parent is not compacted while it is built.
HUGE_WINDOW = {
    "id": "llm-deepseek",
    "config": {"models": [{"id": "deepseek-flash", "contextWindow": 10**8}]},
}


def settle():
    """Lets the host finish its writes, so that they are not charged to the next call."""
    time.sleep(0.03)


def side_chat_round(host, parent, timings):
    def timed(name, session, line):
        settle()
        with timings.of(name):
            host.execute(session, line)

    aux, bare, kept = host.fork_blank(parent), host.new_aux(parent), host.new_aux(parent, "Q?")
    fields = f'"sessionId": "{aux}", "mirrorOf": "{parent}"'
    timed("no-op", aux, "/no-op")
    timed("init", aux, f"/aux-init {{{fields}}}")
    timed("reclaim", aux, f'/aux-init {{{fields}, "mode": "reclaim"}}')
    timed("end", aux, f'/aux-end {{"sessionId": "{aux}", "operationId": "op"}}')
    timed("bare end", bare, "/bare-end")
    timed("keep", kept, f'/aux-keep {{"sessionId": "{kept}"}}')
    timed("archive", spare := host.fork_blank(parent), "/bare-archive")
    for session in (kept, spare):
        host.execute(session, "/bare-end")
    host.model.forget()


def handoff_round(host, source, timings):
    def timed(name, line):
        settle()
        with timings.of(name):
            return host.execute(source, line)

    timed("preview", "/handoff-preview {}")
    timed("status", "/handoff-status {}")
    timed("brief", "/bare-tool handoff_recall {}")
    timed("query", '/bare-tool handoff_recall {"query": "where was fact 17 with lorem"}')
    host.ask(source, "Once more.")
    started = json.loads(timed("start", "/handoff-start {}"))
    host.wait_until_idle(started["newSessionId"])
    timed("pending", "/handoff-pending {}")
    timed("ack", f'/handoff-ack {{"at": "{started["at"]}"}}')
    settle()
    with timings.of("bare start"):
        bare = host.create_session(host.workspace)
        host.prompt(bare, "Hello.")
        wait_for(lambda: host.model.requests(bare), interval=0.001)
    host.wait_until_idle(bare)


def commands(host):
    columns = []
    for chars in SIZES.values():
        parent, _ = host.filled_session(chars, turns=max(5, min(100, chars // 10_000)))
        timings = Timings()
        for _ in range(ROUNDS):
            side_chat_round(host, parent, timings)
        for _ in range(ROUNDS // 2):
            handoff_round(host, parent, timings)
        columns.append(timings)
    rows = {
        "no-op command": lambda t: f"{t.ms('no-op'):.1f} ms",
        "`/aux-init` ÷ no-op": lambda t: t.ratio("init", "no-op"),
        "the host's archive call alone ÷ no-op": lambda t: t.ratio("archive", "no-op"),
        "reclaim ÷ no-op": lambda t: t.ratio("reclaim", "no-op"),
        "`/aux-end` ÷ the same deletion in bare JavaScript": lambda t: t.ratio("end", "bare end"),
        "`/aux-keep` ÷ no-op": lambda t: t.ratio("keep", "no-op"),
        "a pack (`/handoff-preview`) ÷ no-op": lambda t: t.ratio("preview", "no-op"),
        "`handoff_recall`, the brief ÷ no-op": lambda t: t.ratio("brief", "no-op"),
        "`handoff_recall`, a query ÷ no-op": lambda t: t.ratio("query", "no-op"),
        "`/handoff-status` ÷ no-op": lambda t: t.ratio("status", "no-op"),
        "`/handoff-pending` ÷ no-op": lambda t: t.ratio("pending", "no-op"),
        "`/handoff-ack` ÷ no-op": lambda t: t.ratio("ack", "no-op"),
        "`/handoff-start` ÷ creating and prompting a session": lambda t: t.ratio(
            "start", "bare start"
        ),
    }
    print_table(["Parent", *SIZES], [[name, *map(row, columns)] for name, row in rows.items()])


def first_request(host):
    rows = []
    for name, chars in {"100k": 100_000, "1M": 1_000_000}.items():
        parent, facts = host.filled_session(chars)
        cached, prompt = host.last_prompt(parent), host.last_prompt(host.new_aux(parent, "Q?"))
        _, *added = prompt.removeprefix(cached).splitlines()
        known = sum(fact in prompt for fact in facts)
        share = "all" if prompt.startswith(cached) else "not all"
        rows.append([name, share, f"{known} of {len(facts)}", len("".join(added)) - len("Q?")])
    print_table(["Parent", "Of its last request", "Planted facts", "Characters added"], rows)


def overhead(ours, plain):
    timings = Timings()
    hosts = {"with": ours, "without": plain}
    for _ in range(5):
        for name, host in hosts.items():
            host.stop()
            with timings.of(f"start {name}"):
                host.start()
    for _ in range(10):
        sessions = {name: host.new_session("Hello.") for name, host in hosts.items()}
        for _ in range(15):
            for name, host in hosts.items():
                settle()
                began = time.perf_counter()
                host.ask(sessions[name], "Go on.")
                timings.add(name, host.model.requests(sessions[name])[-1].received - began)
    sidecar = ours.sidecar()
    added = timings.ms("start with") - timings.ms("start without")
    rows = [
        ["Prompt to model request, with ÷ without us", timings.ratio("with", "without")],
        ["Added to the host's start", f"{added:.0f} ms of {timings.ms('start with'):.0f}"],
        ["Sidecar memory", f"{sidecar.memory_info().rss / 2**20:.0f} MiB"],
        ["Sidecar at rest", f"{sidecar.cpu_percent(interval=5):.1f}% of a core"],
    ]
    print_table(["Ordinary sessions", ""], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with Host(Path(folder, "large"), rows=[HUGE_WINDOW]) as large:
            first_request(large)
            commands(large)
        off = Host(Path(folder, "off"))
        off.configure(on=False)
        with Host(Path(folder, "on")) as on, off:
            overhead(on, off)
