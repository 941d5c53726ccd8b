"""Side questions on a real inference server: what it has cached, and how soon it answers."""

import statistics

import llama
from bench.measure import print_table

from aux_chat.cli import live
from aux_chat.side_chats.selftest import timed_question
from aux_chat.testing import notes

ROUNDS = 3
WAYS = {"Shared history": {}, "Mirror": {"sharePrefix": False}}


def measure(folder):
    rows = []
    with llama.users_home(folder) as profile, live.host(folder, None, profile, None) as host:
        for lines in (40, 160, 360):
            samples = {way: [] for way in WAYS}
            for _ in range(ROUNDS):
                text = f"{notes(lines)}\nThe staging port is 7413.\nReply with OK."
                parent = host.new_session(text)
                for way, config in WAYS.items():
                    host.configure(config)
                    host.restart()
                    usage, seconds = timed_question(host, parent)
                    samples[way].append((usage.cached, usage.fresh, seconds))
            tokens = host.projections(parent)["contextPressure"]["pressureTokens"]
            for way, taken in samples.items():
                cached, fresh, seconds = map(statistics.median, zip(*taken, strict=True))
                rows.append([f"{tokens:,}", way, f"{cached:,}", f"{fresh:,}", f"{seconds:.1f} s"])
    print_table(
        ["Parent's tokens", "Side chat has", "From the cache", "Fresh", "First token"], rows
    )
