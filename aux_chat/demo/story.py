"""The demo's session. The model's words are scripted, and DSH really runs its tools."""

import random
import time
from pathlib import Path

from aux_chat.testing import Reply, ScratchHost

TITLE = "Start here: invoices"

_INVOICE = """\
def total(prices: list[str], tax_rate: str) -> str:
    net = sum(float(price) for price in prices)
    return f"{net * (1 + float(tax_rate)):.2f}"
"""
_ROUNDED = _INVOICE.replace("net * (1 + float(tax_rate))", "round(net * (1 + float(tax_rate)), 2)")
_EXACT = """\
from decimal import ROUND_HALF_UP, Decimal


def total(prices: list[str], tax_rate: str) -> str:
    gross = sum(map(Decimal, prices)) * (1 + Decimal(tax_rate))
    return str(gross.quantize(Decimal("0.01"), ROUND_HALF_UP))
"""
_MONTHS = ("01", "02", "03", "04")
_DISPUTES = {"01": "A-2291", "03": "A-7306", "04": "A-5118"}
_INVOICES_A_MONTH = 600

_TO_DO = [
    {"content": "Find why totals are a cent off", "status": "completed"},
    {"content": "Compute totals exactly", "status": "completed"},
    {"content": "List the accounts that disputed an invoice", "status": "pending"},
]
_NEXT = """\
I replaced the floats with `Decimal`, rounding half up, and the signature is unchanged. One thing \
is left: to list the accounts that disputed an invoice.

---

**Try it.** The model in this demo is a script, but all that it is sent is real.

1. Type `/aux Why did the first fix fail?` A side chat answers, and this chat stays as it is.
2. Type `/handoff`. A fresh session finishes the work. It looks up the accounts in this one, and \
shows how much smaller its context is."""


def play(host: ScratchHost, project: Path) -> str:
    """Writes a small project, has a session work on it, and returns the session's id."""
    logs = {f"logs/2026-{month}.log": _log(month) for month in _MONTHS}
    for name, text in {"invoice.py": _INVOICE, **logs}.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")

    session = host.create_session(project)
    host.rpc("session/rename", request={"sessionId": session, "title": TITLE})
    turns = {
        "Some invoices are a cent too low. Find out why. Do not change any signature.": [
            Reply(calls=[("read", {"file_path": name}) for name in ("invoice.py", *logs)]),
            Reply(
                "The cause is in `total`: it adds binary floats, so an amount that ends in half a "
                "cent is stored just below the half, and is rounded down."
            ),
        ],
        "Fix it.": [
            Reply(calls=[("write", {"file_path": "invoice.py", "content": _ROUNDED})]),
            Reply("I now round to two places before formatting."),
        ],
        "2.675 with no tax still gives 2.67.": [
            Reply(
                "The first fix failed because `round` gets the same float: 2.675 is stored as "
                "2.67499…, so rounding it sooner changes nothing.",
                calls=[
                    ("write", {"file_path": "invoice.py", "content": _EXACT}),
                    ("todo_write", {"todos": _TO_DO}),
                ],
            ),
            Reply(_NEXT),
        ],
    }
    for message, replies in turns.items():
        host.model.queue(session, *replies)
        host.ask(session, message)
    time.sleep(1)  # DSH writes its log a moment later, and Windows stops it without warning.
    return session


def _log(month: str) -> str:
    made_up = random.Random(month)
    lines = [
        f"2026-{month}-{1 + number // 22:02} invoice {month}{number:04} "
        f"account A-{made_up.randrange(1000, 10_000)} total {made_up.uniform(2, 900):.2f} sent"
        for number in range(_INVOICES_A_MONTH)
    ]
    if account := _DISPUTES.get(month):
        lines.insert(300, f"2026-{month}-14 account {account} disputed an invoice: one cent off")
    return "".join(f"{line}\n" for line in lines)
