"""How the DSH from the wheel is started with our plugin."""

import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent / "dsh"
ADAPTER = PACKAGE / "host" / "index.js"
PLUGIN_PATCH = PACKAGE / "cordis.patch.yml"
WORKAROUNDS_PATCH = PACKAGE / "bundled" / "workarounds.patch.yml"
DEMO_PATCH = PACKAGE / "bundled" / "demo.patch.yml"


def web_arguments(*patches: Path | str) -> list[str]:
    """Returns the arguments that start the web app. A later patch wins; its flags go after."""
    return [
        "web",
        *(word for patch in (WORKAROUNDS_PATCH, *patches) for word in ("--patch", str(patch))),
    ]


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
