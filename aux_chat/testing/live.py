"""A scratch DSH for checks that a real model answers, and that therefore cost tokens."""

import json
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from aux_chat.host import launch
from aux_chat.testing.scratch import ScratchHost

Check = tuple[str, bool, object]
"""For the `selftest` hook: what should hold, whether it does, and what was seen."""

_PRESET = "aux-chat-selftest"
_PERSONA = {"prefix": "You answer in a few words.", "complete": True}
_ROWS = (
    {"id": "session-telemetry-otel", "disabled": True},
    {"id": "session-title-llm", "disabled": True},
    # It has no tools of its own, so the model can run nothing, and the requests are small.
    {
        "insert": [
            {
                "id": _PRESET,
                "name": "@deepseek-ai/dsh-agent-preset",
                "config": {
                    "id": _PRESET,
                    "plugins": [
                        {"id": "persona", "name": "@deepseek-ai/dsh-persona", "config": _PERSONA}
                    ],
                },
            }
        ]
    },
)
_SERVICES = ("billing", "search", "mail", "upload", "report", "login", "export", "backup")
_EVENTS = ("was restarted", "passed its checks", "was slow", "got a new key", "was upgraded")


@dataclass
class LiveChecks:
    """For the `live_selftest` hook. Nothing may be spent until `checks` is iterated."""

    requests: int
    input_tokens: int
    checks: Iterable[Check]


class LiveHost(ScratchHost):
    """Runs a DSH in whose profile the plugin is installed, with the model that is set there."""

    turn_timeout = 600

    def __init__(
        self,
        folder: Path,
        config: Mapping[str, object] | None,
        home: Path,
        command: Sequence[str],
        *,
        rows: Sequence[object] = (),
        env: Mapping[str, str | None] | None = None,
    ) -> None:
        self._patch = folder / "live.patch.yml"
        command = [*command, *launch.patch_arguments(self._patch)]
        super().__init__(folder, rows=rows, env=env, home=home, command=command)
        self.configure(config)

    def configure(self, config: Mapping[str, object] | None = None, *, on: bool = True) -> None:
        """Writes our row, which applies from the next start."""
        row = {"id": "aux-chat", "config": config or {}, "disabled": not on}
        self._patch.write_text(json.dumps([*_ROWS, *self._rows, row]), encoding="utf-8")

    def create_session(self, directory: Path, **options: object) -> str:
        return super().create_session(directory, agentPreset=_PRESET, **options)

    def last_answer(self, session_id: str) -> str:
        return str(self.projections(session_id)["turnOutline"][-1]["response"])


def notes(lines: int) -> str:
    """Returns a text of about 15 tokens a line. It is new each time, so that no cache has it."""
    return "\n".join(
        f"On day {random.randrange(1, 366)} the {random.choice(_SERVICES)} service "
        f"{random.choice(_EVENTS)}."
        for _ in range(lines)
    )
