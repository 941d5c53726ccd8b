"""Starts a DSH on a copy of a profile, to see what would happen. The user's home is only read."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aux_chat.channel import report
from aux_chat.cli.own_dsh import Dsh
from aux_chat.host import launch
from aux_chat.host.home import Home
from aux_chat.host.profile import Profile
from aux_chat.testing import wait_for
from aux_chat.toolkit import shorten

_START_SECONDS = 90
_LAST_WORD_SECONDS = 0.3
_SHOWN_CHARS = 1500
_APP_ARGUMENTS = {"web": ["--no-open", "--port=0"], "headless": ["no task"], "other": []}
_NO_TASK = {"id": "headless-runner", "disabled": True}
_GAVE_UP = re.compile(r"^aux-chat(: this DSH lacks| \(.*\):)", re.MULTILINE)
"""The adapter has said so, or DSH could not load it."""


class StartError(Exception):
    """DSH itself did not start."""


class PluginError(Exception):
    """DSH started, but the plugin in it did not."""


@contextmanager
def copy_of(profile: Profile, *, install: bool = False) -> Iterator[Profile]:
    """Yields the profile in a scratch home, which has no sessions."""
    with tempfile.TemporaryDirectory(prefix="aux-chat-") as folder:
        # DSH's command line refuses to start the desktop app's profile by that name.
        copy = Profile(Path(folder, "home"), "web" if profile.name == "desktop" else profile.name)
        copy.folder.mkdir(parents=True)
        # A linked file is copied, since the install writes to it. Packages' links can form loops.
        for each in profile.folder.glob("*"):
            if each.is_dir():
                shutil.copytree(each, copy.folder / each.name, symlinks=True)
            elif each.is_file():
                shutil.copy(each, copy.folder)
        if (variables := profile.home / ".env").exists():
            shutil.copy(variables, copy.home)
        for change in copy.plan_install() if install else ():
            change.make()
        yield copy


def home_patches(profile: Profile) -> list[Path]:
    """The home's patch is given to the copy in place, so that its relative paths still hold."""
    return list(profile.home.glob("cordis.patch.yml"))


def start(dsh: Dsh, copy: Profile, patches: list[Path]) -> report.Report:
    """Starts and stops DSH, and returns what the sidecar found."""
    advertised = Home(copy.home).running_dir

    def is_ready(printed: str) -> bool:
        return any(advertised.glob("*.json")) or bool(_GAVE_UP.search(printed))

    printed = _run(dsh, copy, patches, is_ready)
    if found := report.load(copy.home) or report.load(copy.home, web_app=False):
        return found
    causes = re.findall(r"^aux-chat(?: \(.*?\))?: (.*)", printed, re.MULTILINE)
    raise PluginError(causes[-1].removesuffix("; run `aux-chat doctor`") if causes else printed)


def keeps_running(dsh: Dsh, copy: Profile, patches: list[Path]) -> bool:
    try:
        _run(dsh, copy, patches, lambda _: True)
    except StartError:
        return False
    return True


def _run(dsh: Dsh, copy: Profile, patches: list[Path], is_ready: Callable[[str], bool]) -> str:
    """Runs DSH until it is ready, and returns what it has printed."""
    folder, app = copy.home.parent, copy.app
    console = folder / "console.txt"
    if app == "headless":
        patches = [*patches, folder / "no-task.yml"]
        patches[-1].write_text(json.dumps([_NO_TASK]), encoding="utf-8")

    def printed() -> str:
        return console.read_text(encoding="utf-8", errors="replace")

    def has_settled() -> bool:
        is_serving = app != "web" or re.search(r"https?://", printed())
        return process.poll() is not None or bool(is_serving and is_ready(printed()))

    with console.open("wb") as output:
        process = subprocess.Popen(
            [*dsh.arguments(copy.name, *patches), *_APP_ARGUMENTS[app]],
            cwd=folder,
            env=_environment(copy),
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
        )
    with process:
        try:
            wait_for(has_settled, _START_SECONDS)
            # An older DSH prints its URL before it fails.
            with suppress(subprocess.TimeoutExpired):
                process.wait(_LAST_WORD_SECONDS)
            failure = None if process.poll() is None else "it exited"
        except TimeoutError:
            failure = "it did not get ready"
        finally:
            launch.end(process)
    if failure:
        raise StartError(f"{failure}, and printed:\n{shorten(printed().strip(), _SHOWN_CHARS)}")
    return printed()


def _environment(copy: Profile) -> dict[str, str]:
    env = {**os.environ, **launch.environment(copy.home), **launch.APART}
    if record := copy.record:
        env |= {"AUX_CHAT_PYTHON": record["python"], "AUX_CHAT_ADAPTER": record["adapter"]}
    return {**env, "DSH_TELEMETRY_DISABLED": "1"}
