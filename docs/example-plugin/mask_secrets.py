"""Keeps credentials out of handoff packs, recalled text and the memory archive."""

import re

from aux_chat import App, Call, Payload, hookimpl

KNOWN = (
    r"\bsk-[\w-]{16,}",
    r"\bgh[pousr]_\w{30,}",
    r"\bAKIA[0-9A-Z]{16}\b",
    r"(?<=Bearer )[\w.~+/-]{16,}",
)


class Config(Payload):
    patterns: tuple[str, ...] = ()


class Masker:
    def __init__(self, config: Config) -> None:
        self._secret = re.compile("|".join((*KNOWN, *config.patterns)))

    @hookimpl
    def handoff_text(self, text: str) -> str:
        return self._secret.sub("[masked]", text)

    def try_out(self, text: str, call: Call) -> str:
        return self.handoff_text(text)


@hookimpl
def setup(app: App) -> None:
    masker = Masker(app.config(Config))
    app.listen(masker)
    app.command("mask", masker.try_out, "Show a text as a handoff would", hint="text")
