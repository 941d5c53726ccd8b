"""How a DSH is started with our plugin, and ended."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from aux_chat.host.home import HomeError

PACKAGE = Path(__file__).resolve().parent.parent / "dsh"
ADAPTER = PACKAGE / "host" / "index.js"
UNINSTALLED_PATCH = PACKAGE / "bundled" / "uninstalled.patch.yml"
WORKAROUNDS_PATCH = PACKAGE / "bundled" / "workarounds.patch.yml"
DEMO_PATCH = PACKAGE / "bundled" / "demo.patch.yml"

APART = dict.fromkeys(("DSH_SESSION_SWITCH_DIR", "DSH_MEMORY_ROOT"), "")
"""The environment that keeps a scratch DSH away from the user's own state."""


def bundled() -> list[str]:
    """Returns the command that starts the DSH from the wheel."""
    try:
        from deepseek_harness_runtime import resolve_bundled_launch_args
    except ImportError:
        raise HomeError(
            "no DSH comes with this package on this system. Install DSH yourself, from npm or as "
            "the desktop app, and then run `aux-chat install`"
        ) from None
    return list(resolve_bundled_launch_args())


def patch_arguments(*patches: Path | str) -> list[str]:
    """A later patch wins. The app's own flags go after these."""
    return [word for patch in patches for word in ("--patch", str(patch))]


def web_arguments(*patches: Path | str) -> list[str]:
    """Returns the arguments that start the web app of the DSH from the wheel."""
    return ["web", *patch_arguments(WORKAROUNDS_PATCH, *patches)]


def end(process: subprocess.Popen[bytes]) -> None:
    """Ends a DSH and all that it has started, so that its folder can be deleted."""
    if process.poll() is not None:
        return
    children = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    process.wait()
    for child in children:
        with suppress(psutil.Error):
            child.kill()
    if sys.platform == "win32":  # It keeps the files of a process until that has gone.
        psutil.wait_procs(children, timeout=5)


def environment(home: Path | str) -> dict[str, str]:
    return {
        "DSH_HOME": str(home),
        "AUX_CHAT_PYTHON": sys.executable,
        "AUX_CHAT_ADAPTER": str(ADAPTER),
        "AUX_CHAT_WORKAROUNDS": str(PACKAGE / "bundled" / "workarounds.cjs"),
    }


def model_environment(url: str) -> dict[str, str]:
    """Points DSH at a local model, and keeps the user's real key out of it."""
    return {"DEEPSEEK_BASE_URL": url, "DEEPSEEK_API_KEY": "scripted"}
