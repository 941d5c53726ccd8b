"""Each command and route of side chats, by the parent's size and by its number of events."""

import recordings
from bench.calls import HUGE_WINDOW, NO_OP, Round, print_ratios
from bench.history import Corpus
from bench.measure import Timings, settle
from support import Host

ROUNDS = 21
BARE_END, BRANCH, FORK = "the same deletion in bare JavaScript", "DSH's Branch", "DSH's empty fork"
FLOORS = {"`/aux-end`": BARE_END, "`/aux-keep`": BRANCH, "`/api/aux/open`": FORK}


class SideChatRound(Round):
    def open_and_close(self, label=""):
        host, parent = self.host, self.parent
        settle()
        with self.timings.of(FORK):
            aux = host.fork_blank(parent)
        spare, bare = host.fork_blank(parent), host.fork_blank(parent)
        self.line(NO_OP, aux, "/no-op")
        self.line("the host's archive call alone", spare, "/bare-archive")
        self.command("aux-init", aux, label, sessionId=aux, mirrorOf=parent)
        self.command("aux-init", aux, ", a reclaim", sessionId=aux, mirrorOf=parent, mode="reclaim")
        recordings.append(host, parent, [{"user": "More.", "steps": [{"say": "Ok.", "calls": []}]}])
        self.command("aux-sync", aux, sessionId=aux)
        self.command("aux-end", aux, sessionId=aux, operationId="op")
        host.init(bare, parent)
        self.line(BARE_END, bare, "/bare-end")
        host.marker(bare).unlink()
        host.execute(spare, "/bare-end")

    def as_the_page(self):
        aux = self.route("POST", "aux/open", sessionId=self.parent)["sessionId"]
        self.route("POST", "aux/list", sessionId=self.parent)
        self.route("POST", "aux/update", sessionId=aux, follow=False)
        self.route("POST", "aux/close", sessionId=aux)
        self.route("POST", "aux/reopen", sessionId=aux)
        self.host.end(aux)

    def keep(self):
        host, kept = self.host, self.host.new_aux(self.parent, "Q?")
        self.command("aux-keep", kept, sessionId=kept)
        settle()
        with self.timings.of(BRANCH):
            branch = host.rpc("session/fork", request={"sessionId": self.parent})["sessionId"]
            host.flush(branch)
        for session in (kept, branch):
            host.execute(session, "/bare-end")
        host.model.forget()


def parents(host):
    yield "10k", host.filled_session(10_000, turns=5)[0]
    yield "1M", host.filled_session(1_000_000, turns=100)[0]
    recordings.append(host, busy := host.new_session("Hello."), Corpus().turns(30_000))
    yield "30,000 calls", busy


def measure(folder):
    columns = {}
    with Host(folder / "side-chats", rows=[HUGE_WINDOW]) as host:
        host.end(host.new_aux(host.new_session("Warm up.")))
        for name, parent in parents(host):
            each = SideChatRound(host, parent, columns.setdefault(name, Timings()))
            for number in range(ROUNDS):
                each.open_and_close("" if number else ", the parent's first")
                each.as_the_page()
            for _ in range(3):
                each.keep()
    print_ratios(columns, FLOORS)
