"""Runs the examples in docs/TRANSPORT.md, in order, against the real host."""

import json
import re

from support import ROOT

from aux_chat.testing import CommandError

EXAMPLE = re.compile(r"^(\w+)> (.+)\n((?:(?!\w+>|```).*\n)*)", re.MULTILINE)


def fits(actual, shown):
    """A value shown as "…" stands for any."""
    if isinstance(shown, dict):
        return actual.keys() == shown.keys() and all(fits(actual[k], shown[k]) for k in shown)
    return shown in ("…", actual)


def test_each_example_gives_the_answer_shown(host, parent):
    ids = {"main": parent, "aux": host.fork_blank(parent), "other": host.fork_blank(parent)}
    page = (ROOT / "docs" / "TRANSPORT.md").read_text(encoding="utf-8")
    for name, session in ids.items():
        page = page.replace(f"session-{name}", session)
    examples = EXAMPLE.findall(page)
    assert len(examples) >= 8
    for name, line, shown in examples:
        if not line.startswith("/"):
            host.ask(ids[name], line)
            continue
        try:
            answer = host.execute(ids[name], line)
        except CommandError as error:
            answer = str(error)
        if shown.startswith("{"):
            assert fits(json.loads(answer), json.loads(shown)), answer
        else:
            assert answer == shown.strip()
