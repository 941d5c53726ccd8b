"""What a Windows user does, from the command line. `.ci/windows` runs this under Wine."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from aux_chat.host import launch, running
from aux_chat.testing import Client, wait_for
from aux_chat.toolkit import write_atomically

AUX_CHAT = [sys.executable, "-c", "from aux_chat.cli.main import main; main()"]
FOLDER = Path(tempfile.mkdtemp(prefix="用户 "))
HOME = FOLDER / "dsh"


def start(*arguments, output, **env):
    """Output goes to a file, for which Windows would choose a code page with no Chinese."""
    with output.open("wb") as file:
        return subprocess.Popen(
            [*AUX_CHAT, *arguments],
            cwd=FOLDER,
            env={**os.environ, "DSH_HOME": str(HOME), **env},
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
        )


def expect(text, *arguments, status=0, **env):
    output = FOLDER / "output.txt"
    exited = start(*arguments, output=output, **env).wait()
    printed = output.read_text(encoding="utf-8")
    assert (exited, text in printed) == (status, True), f"{arguments}: {exited}\n{printed}"
    print("ok", *arguments, flush=True)
    return printed


def replace_a_file_that_is_being_read():
    (path := FOLDER / "read.json").write_bytes(b"old")
    threading.Timer(0.03, path.open("rb").close).start()
    write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


def use_the_demo():
    console = FOLDER / "console.txt"
    process = start("web", "--demo", "--no-open", "--port=0", output=console, DSH_HOME="")
    try:
        wait_for(lambda: b"dsh web: http" in console.read_bytes() or process.poll(), 300)
        printed = console.read_text(encoding="utf-8")
        home = printed.partition("aux-chat: using ")[2].partition("\n")[0]
        assert wait_for(lambda: running.hosts(Path(home))), printed
        with Client.connect(Path(home)) as client:
            assert "dsh-aux-chat" in client.http.get("/").text
            session = client.list_sessions()[-1].id
            before = client.sessions().keys()
            ask = ("ask", "--session", session, "Why did the first fix fail? 为什么？")
            expect("`round` gets the same float", *ask, DSH_HOME=home)
            assert client.sessions().keys() == before
            handoff = expect("done", "handoff", "--json", "--session", session, DSH_HOME=home)
            successor = json.loads(handoff)["newSessionId"]
            client.wait_until_idle(successor)
            assert "A-2291" in client.projections(successor)["turnOutline"][0]["response"]
        expect("a running DSH", "uninstall", status=1, DSH_HOME=home)
    finally:
        launch.end(process)


if __name__ == "__main__":
    replace_a_file_that_is_being_read()
    expect("selftest passed", "selftest")
    expect("it works", "install")
    expect("换会话", "doctor")
    expect("Done: delete", "uninstall")
    assert not HOME.exists(), list(HOME.rglob("*"))
    use_the_demo()
