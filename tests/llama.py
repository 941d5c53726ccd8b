"""llama.cpp's server, as a real provider. `.ci/llama FOLDER` prepares what $LLAMA must name."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from aux_chat.host.profile import Profile
from aux_chat.testing import wait_for

WINDOW = 8192


@contextmanager
def users_home(folder):
    """Yields the profile of a user whose DSH is set up for a server that is running."""
    llama = Path(os.environ["LLAMA"])
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = [llama / "bin" / "llama-server", "--model", llama / "model.gguf", "--port", str(port)]
    command += ["--ctx-size", str(WINDOW), "--parallel", "1", "--temp", "0"]

    def is_ready():
        assert server.poll() is None, (folder / "llama.log").read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", trust_env=False).is_success

    with (folder / "llama.log").open("wb") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        wait_for(is_ready, 60)
        yield _profile(folder / "dsh", url)
    finally:
        server.kill()
        server.wait()


def _profile(home, url):
    profile = Profile(home, "web")
    for change in profile.plan_install():
        change.make()
    # Declared larger than it is, since the mirror may take only half of a window.
    model = {"id": "deepseek-flash", "contextWindow": 4 * WINDOW, "maxTokens": 24}
    row = {"id": "llm-deepseek", "config": {"baseURL": url, "models": [model]}}
    (profile.folder / "cordis.patch.yml").write_text(json.dumps([row]))
    (home / ".env").write_text("DEEPSEEK_API_KEY=none\n")
    return profile
