"""`aux-chat web --demo`: a session with work in it, and a scripted model to ask about it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from aux_chat.demo import story
from aux_chat.host import launch
from aux_chat.host.home import Home
from aux_chat.testing import ScratchHost


def prepare(home: Home) -> str:
    """Makes the session if this is the first start, starts the model, and returns its URL."""
    if not (made := home.own_dir / "demo-session").exists():
        click.echo("aux-chat: making the demo session, which takes a few seconds", err=True)
        command = [*launch.bundled(), *launch.web_arguments(launch.DEMO_PATCH)]
        with (
            tempfile.TemporaryDirectory() as folder,
            ScratchHost(Path(folder), home=home.path, command=command) as host,
        ):
            made.write_text(story.play(host, home.path / "invoices"), encoding="utf-8")
    click.echo(
        f"aux-chat: demo mode; answers come from a script, not from an AI. Open “{story.TITLE}”",
        err=True,
    )
    return _start_model()


def _start_model() -> str:
    """Starts the model and returns its URL. It ends with the host, which inherits its input."""
    lifeline, held = os.pipe()
    os.set_inheritable(held, True)
    command = [sys.executable, "-P", "-m", "aux_chat.demo.model"]
    model = subprocess.Popen(command, stdin=lifeline, stdout=subprocess.PIPE, text=True)
    assert model.stdout
    return str(model.stdout.readline().strip())
