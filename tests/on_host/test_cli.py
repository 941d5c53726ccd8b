import json
import os
import re
from contextlib import contextmanager

import psutil
from support import AUX_CHAT, cli

from aux_chat.testing import Client, wait_for


@contextmanager
def web(tmp_path, *arguments, **env):
    """`aux-chat web --demo`, for a user whose home folder is `tmp_path`."""
    inherited = {
        key: value for key, value in os.environ.items() if not key.startswith(("DSH", "XDG"))
    }
    console = tmp_path / "console.txt"
    with console.open("w") as file:
        process = psutil.Popen(
            [AUX_CHAT, "web", "--no-open", "--port", "0", "--demo", *arguments],
            env={**inherited, "HOME": str(tmp_path), **env},
            cwd=tmp_path,
            stdout=file,
            stderr=file,
        )
    try:
        client = Client()
        client.log_in(wait_for(lambda: re.search(r"dsh web: (\S+)\s", console.read_text()))[1])
        yield client, console.read_text()
        children = process.children(recursive=True)
    finally:
        process.terminate()
        process.wait()
    wait_for(lambda: not any(map(is_alive, children)), 5)


def is_alive(process):
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def write_config(tmp_path, config):
    patch = tmp_path / "my patch.yml"
    patch.write_text(json.dumps([{"id": "aux-chat", "config": config}]))
    return patch


def test_the_demo_runs_a_side_chat_in_a_home_of_its_own(tmp_path):
    (tmp_path / "aux_chat.py").write_text("raise SystemExit('the working directory was imported')")
    with web(tmp_path) as (client, console):
        parent = client.create_session(tmp_path)
        client.ask(parent, "The port is 7413.")
        aux = client.fork_blank(parent)
        client.command(aux, "aux-init", sessionId=aux, mirrorOf=parent)
        client.ask(aux, "Which port?")
        answer = client.projections(aux)["turnOutline"][0]["response"]
        assert client.command(aux, "aux-end", sessionId=aux)["logRemoved"]
    assert "Scripted demo model" in answer
    assert re.search(r"using .*dsh-aux-chat", console)
    assert not (tmp_path / ".dsh").exists()


def test_with_an_install_in_dsh_home_it_loads_once_and_a_patch_sets_our_config(tmp_path):
    home, patch = tmp_path / "家", write_config(tmp_path, {"mirrorHistory": False})
    cli("install", home=home)
    with web(tmp_path, "--patch", patch, DSH_HOME=str(home)) as (client, console):
        parent = client.create_session(tmp_path)
        aux = client.fork_blank(parent)
        opened = client.command(aux, "aux-init", sessionId=aux, mirrorOf=parent)
    assert opened["downgrade"] == "none"
    assert (home / "sessions").is_dir()
    assert "warning" not in console
    assert (home / "aux-chat/sidecar.log").read_text().count("started in") == 1


def test_an_unknown_config_key_is_named_and_dsh_still_starts(tmp_path):
    with web(tmp_path, "--patch", write_config(tmp_path, {"mirrorMax": 5})) as (client, console):
        assert client.sessions() == {}
    assert "unknown field `mirrorMax`" in console


def test_selftest_passes(tmp_path):
    done = cli("selftest", home=tmp_path)
    assert done.returncode == 0, done.stdout
    assert '"logRemoved": true' in done.stdout


def test_selftest_fails_when_the_host_cannot_start(tmp_path):
    done = cli("selftest", home=tmp_path, DSH_RUNTIME_MODE="broken")
    assert done.returncode == 1
    assert "FAIL" in done.stdout


def test_the_doctor_tries_the_bundled_host_if_none_has_run(tmp_path):
    done = cli("doctor", home=tmp_path)
    assert done.returncode == 0, done.stdout
    for part in ("0.2.1-rc.2", "feature unarchive: ok", "aux, handoff", '"triggerRatio": 0.65'):
        assert part in done.stdout
