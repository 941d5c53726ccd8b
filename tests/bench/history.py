"""The briefing and recall, by the number of tool calls and the length of the chain."""

import json
import random
import sysconfig
import threading
import time
from pathlib import Path

import psutil
import recordings
from bench.calls import HUGE_WINDOW, NO_OP
from bench.measure import Timings, print_table, settle
from support import Host

from aux_chat.testing import Client

SIZES = {"300 calls": (1, 300), "6,000": (1, 6000), "30,000": (1, 30_000), "30 × 1,000": (30, 1000)}
ROUNDS = 15
CALLS_PER_TURN = 20


class Corpus:
    """Real code and prose that nothing here was tuned on: Python's own library and its manual."""

    def __init__(self):
        from pydoc_data.topics import topics

        self.random = random.Random(0)
        self.prose = [each for topic in topics.values() for each in topic.split("\n\n") if each]
        files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
        self.code = {path.name: path.read_text(encoding="utf-8") for path in files}

    def say(self, paragraphs=1):
        return "\n\n".join(self.random.choices(self.prose, k=paragraphs))

    def call(self):
        name = self.random.choice(list(self.code))
        at = self.random.randrange(max(len(self.code[name]) - 1500, 1))
        text, tool = self.code[name][at : at + 1500], self.random.choice(["read", "bash", "edit"])
        output = "Edited." if tool == "edit" else text
        command = f"tail -c +{at} {name} | head -c 1500"
        return {
            "tool": tool,
            "path": name,
            "command": command,
            "new": text[:400],
            "ok": True,
            "output": output,
        }

    def turns(self, calls):
        def step(index):
            return {"say": self.say() if index % 3 == 0 else "", "calls": [self.call()]}

        return [
            {
                "user": self.say(),
                "steps": [*map(step, range(CALLS_PER_TURN)), {"say": self.say(5), "calls": []}],
            }
            for _ in range(calls // CALLS_PER_TURN)
        ]

    def query(self):
        return " ".join(max(self.random.choices(self.prose, k=3), key=len).split()[:12])


def longest_stall(host, bystander, work):
    """Returns the slowest of the no-ops that another session sends while `work` runs."""
    other, done, times = Client(), threading.Event(), [0.0]
    other.log_in(host.url)

    def keep_asking():
        while not done.wait(0.005):
            began = time.perf_counter()
            other.execute(bystander, "/no-op")
            times.append(time.perf_counter() - began)

    (thread := threading.Thread(target=keep_asking)).start()
    work()
    done.set()
    thread.join()
    return max(times)


def measure_one(host, corpus, sessions, calls):
    session, bystander = host.new_session("Hello."), host.new_session("Hello.")
    for _ in range(sessions):
        recordings.append(host, source := session, corpus.turns(calls))
        session = host.hand_off(source)
    timings = Timings()

    def run(name, line):
        settle()
        with timings.of(name):
            host.execute(session, line)

    def recall(name, **arguments):
        run(name, f"/bare-tool handoff_recall {json.dumps(arguments)}")

    def first_reads(where):
        stall = longest_stall(
            host, bystander, lambda: recall(f"The first query, {where}", query=corpus.query())
        )
        timings.add(f"Longest stall of another session, {where}", stall)

    host.kill_sidecar()
    first_reads("log open")
    host.restart()
    for each in (session, bystander):
        host.execute(each, "/no-op")
    first_reads("log on disk")
    for _ in range(ROUNDS):
        run(NO_OP, "/no-op")
        run("The pack", "/handoff-preview {}")
        run("The pack and the briefing", '/handoff-preview {"briefing": true}')
        recall("A query, never the same", query=corpus.query())
        recall("The outline")
        recall("The last two turns", last=2)
    return timings, psutil.Process(host.sidecar().pid).memory_info().rss


def measure(folder):
    corpus, columns = Corpus(), []
    for number, (sessions, calls) in enumerate(SIZES.values()):
        with Host(folder / f"history-{number}", rows=[HUGE_WINDOW]) as host:
            columns.append(measure_one(host, corpus, sessions, calls))
    names = [name for name in columns[0][0].names if name != NO_OP]
    rows = [[name, *(timings.ratio(name, NO_OP) for timings, _ in columns)] for name in names]
    rows.append(["Sidecar memory", *(f"{rss / 2**20:.0f} MiB" for _, rss in columns)])
    print_table(["÷ a no-op", *SIZES], rows)
