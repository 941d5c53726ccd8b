"""`aux-chat web`: this process turns into the bundled DSH."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import click
import deepseek_harness_runtime
import platformdirs

from aux_chat.host import launch
from aux_chat.host.home import HomeError
from aux_chat.host.profile import Profile


def own_home(*, demo: bool) -> Path:
    """Returns the home for when the user names none. Demo chats stay apart from real ones."""
    return platformdirs.user_data_path("dsh-aux-chat") / ("demo" if demo else "home")


def become_host(patches: Sequence[str], dsh_arguments: Sequence[str], *, demo: bool) -> None:
    home = os.environ.get("DSH_HOME", "").strip()
    if not home:
        home = str(own_home(demo=demo))
        click.echo(f"aux-chat: DSH_HOME is not set; using {home}", err=True)
    os.environ.update(launch.environment(home))
    profile = Profile(Path(home).expanduser(), "web")
    try:
        ours = [] if profile.record and profile.listed else [launch.PLUGIN_PATCH]
    except HomeError as error:
        raise click.ClickException(str(error)) from None
    if demo:
        os.environ.update(launch.model_environment(_start_demo_model()))
        ours.append(launch.DEMO_PATCH)
        click.echo("aux-chat: demo mode; answers come from a script, not from an AI", err=True)
    sys.argv[1:] = [*launch.web_arguments(*ours, *patches), *dsh_arguments]
    deepseek_harness_runtime.main()


def _start_demo_model() -> str:
    """Starts the model and returns its URL. It ends with the host, which inherits its input."""
    lifeline, held = os.pipe()
    os.set_inheritable(held, True)
    command = [sys.executable, "-P", "-m", "aux_chat.testing.demo"]
    model = subprocess.Popen(command, stdin=lifeline, stdout=subprocess.PIPE, text=True)
    assert model.stdout
    return str(model.stdout.readline().strip())
