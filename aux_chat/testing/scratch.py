"""The real DSH, with our plugin, in a folder of its own and with a scripted model."""

import json
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from aux_chat.host import launch
from aux_chat.testing.client import Client, wait_for
from aux_chat.testing.model import ScriptedModel

_QUIET_ROWS = (
    {"id": "session-telemetry-otel", "disabled": True},
    {"id": "ui-settings-general", "config": {"welcomeNoticeVersion": "2026-09-28.1"}},
)


class ScratchHost(Client):
    """Runs DSH for as long as a `with` block lasts.

    `rows` are further patch rows. A given `home` is used as it is, with no row written.
    `command` starts another DSH than the bundled one. A None in `env` unsets a variable.
    """

    def __init__(
        self,
        folder: Path,
        config: Mapping[str, object] | None = None,
        *,
        rows: Sequence[object] = (),
        env: Mapping[str, str | None] | None = None,
        home: Path | None = None,
        command: Sequence[str] | None = None,
    ) -> None:
        self.home = home or folder / "home"
        self.workspace = folder / "workspace"
        self.temp = folder / "temp"
        for directory in (self.home, self.workspace, self.temp):
            directory.mkdir(parents=True, exist_ok=True)
        self._console = folder / "console.txt"
        self._command = command or [*launch.bundled(), *launch.web_arguments()]
        self._rows = rows
        self._env = env or {}
        self.model = ScriptedModel()
        if home is None:
            self.configure(config)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()
        launch.end(self.process)
        self.model.close()

    @property
    def output(self) -> str:
        """What the host and the sidecar have printed since the last start."""
        return self._console.read_text(encoding="utf-8")

    def configure(self, config: Mapping[str, object] | None = None, *, on: bool = True) -> None:
        """Writes our row. A running host soon applies the plugin again, if the row has changed."""
        entry = str(launch.PACKAGE / "host" / "entry.js")
        row = {"id": "aux-chat", "name": entry, "config": config or {}, "disabled": not on}
        patch = json.dumps([*_QUIET_ROWS, {"insert": [row]}, *self._rows])
        (self.home / "cordis.patch.yml").write_text(patch, encoding="utf-8")

    def start(self, port: int = 0) -> None:
        env = {
            **os.environ,
            **launch.environment(self.home),
            **launch.model_environment(self.model.url),
            **launch.APART,
            **dict.fromkeys(("TMPDIR", "TEMP"), str(self.temp)),
            **dict.fromkeys(("HOME", "USERPROFILE"), str(self.home.parent)),
            **self._env,
        }
        with self._console.open("wb") as console:
            self.process = subprocess.Popen(
                [*self._command, "--no-open", f"--port={port}"],
                cwd=self.workspace,
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
                env={name: value for name, value in env.items() if value is not None},
            )
        try:
            self.log_in(wait_for(self._printed_url, timeout=60, interval=0.002))
        except BaseException:
            self.process.kill()
            raise

    def stop(self, *, crash: bool = False) -> None:
        self.http.close()
        (self.process.kill if crash else self.process.terminate)()
        self.process.wait()

    def restart(self, *, crash: bool = False) -> None:
        """Restarts DSH on the same port, so that an open page can reconnect."""
        self.stop(crash=crash)
        self.start(self.http.base_url.port or 0)

    def new_session(self, *messages: str) -> str:
        """Makes a session in the scratch workspace that has had a turn for each message."""
        session_id = self.create_session(self.workspace)
        for message in messages:
            self.ask(session_id, message)
        return session_id

    def _printed_url(self) -> str | None:
        if self.process.poll() is not None:
            raise RuntimeError(f"DSH exited while starting:\n{self.output}")
        found = re.search(r"(http://\S+token=\S+)\s", self.output)
        return found[1] if found else None
