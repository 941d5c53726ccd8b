"""`/handoff`, `/compact` and a side chat, each on a copy of one long session."""

import time

import recordings
from bench.history import Corpus
from bench.measure import print_table
from support import Host

from aux_chat.testing import Reply

SUMMARY = "A line of a summary. " * 570
"""12,000 characters, like the summaries that the briefing's scores are compared with."""


def measure(folder):
    with Host(folder / "choices") as host:
        turns = list(Corpus().turns(1000))

        def compact(session):
            host.model.queue(session, Reply(SUMMARY))
            host.execute(session, "/compact")
            return session

        ways = {"`/handoff`": host.hand_off, "`/compact`": compact, "Side chat": host.new_aux}
        rows = []
        for name, way in ways.items():
            session = host.new_session("Hello.")
            recordings.append(host, session, turns)
            host.ask(session, "Go on.")
            before, asked = host.last_prompt(session), len(host.model.requests(session))
            began = time.perf_counter()
            goes_on = way(session)
            seconds = time.perf_counter() - began
            calls = host.model.requests(session)[asked:]
            host.ask(goes_on, "What next?")
            sizes = (
                len(before),
                sum(len(each.prompt) for each in calls),
                len(host.last_prompt(goes_on)),
            )
            rows.append([name, len(calls), *(f"{each:,}" for each in sizes), f"{seconds:.2f} s"])
    header = ["", "Model calls to prepare it", "Request before", "Sent in those calls"]
    print_table([*header, "Request after", "Time, without the model's"], rows)
