import json
import os
import re
from contextlib import contextmanager

import psutil
import pytest
from support import AUX_CHAT, cli

from aux_chat.testing import Client, CommandError, ScriptedModel, wait_for


@contextmanager
def web(tmp_path, *arguments, **env):
    """`aux-chat web`, for a user whose home folder is `tmp_path`."""
    inherited = {
        key: value for key, value in os.environ.items() if not key.startswith(("DSH", "XDG", "SSH"))
    }
    console = tmp_path / "console.txt"
    with console.open("w") as file:
        process = psutil.Popen(
            [AUX_CHAT, "web", "--port", "0", *arguments],
            env={**inherited, "HOME": str(tmp_path), "DSH_TELEMETRY_DISABLED": "1", **env},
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


def test_the_demo_opens_a_session_to_ask_about_and_hand_off_in_a_home_of_its_own(tmp_path):
    (tmp_path / "aux_chat.py").write_text("raise SystemExit('the working directory was imported')")
    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    browser.chmod(0o755)
    env = {"DSH_HOME": str(tmp_path / "real"), "BROWSER": str(browser)}
    with web(tmp_path, "--demo", **env) as (client, console):
        (session,) = client.list_sessions()
        answer = client.ask_aside(session.id, "Why did the first fix fail?").answer
        successor = client.start_handoff(session.id).new_session_id
        client.wait_until_idle(successor)
        before, after = (client.projections(each) for each in (session.id, successor))
        opened = tmp_path / "opened"
        wait_for(lambda: opened.exists() and client.url in opened.read_text())
    assert all(each in answer for each in ("`round` gets the same float", "Scripted demo model"))
    assert "A-2291" in after["turnOutline"][0]["response"]
    sizes = [each["contextPressure"]["projectedTokens"] for each in (before, after)]
    assert sizes[0] > 3 * sizes[1]
    assert re.search(r"using .*dsh-aux-chat", console)
    assert not any((tmp_path / name).exists() for name in (".dsh", "real"))


@pytest.mark.parametrize("installed", [True, False])
def test_in_the_users_own_home_it_loads_once_and_a_patch_sets_our_config(tmp_path, installed):
    home, patch = tmp_path / "家", write_config(tmp_path, {"mirrorHistory": False, "mirrorMax": 5})
    manifest = home / "profiles/web/package.json"
    cli("install", "--no-check", home=home)
    if not installed:
        manifest.write_text(manifest.read_text() + "\n")  # So that the uninstall leaves it.
        cli("uninstall", home=home)
    before = manifest.read_bytes()
    with web(tmp_path, "--no-open", "--patch", patch, DSH_HOME=str(home)) as (client, console):
        parent = client.create_session(tmp_path)
        aux = client.fork_blank(parent)
        opened = client.command(aux, "aux-init", sessionId=aux, mirrorOf=parent)
        with pytest.raises(CommandError, match="overridden by a home patch or command-line"):
            client.post("aux-chat/settings", id=["readOnly"], value=True)
    assert opened["downgrade"] == "none"
    assert ((home / "sessions").is_dir(), manifest.read_bytes()) == (True, before)
    assert "warning" not in console
    assert "`mirrorMax` is unknown; did you mean `mirrorMaxChars`?" in console
    assert (home / "aux-chat/sidecar.log").read_text().count("started in") == 1


def test_the_live_selftest_spends_nothing_until_it_is_agreed_to(tmp_path):
    model = ScriptedModel()
    sent = []
    model.script = sent.append
    done = cli("selftest", "--live", home=tmp_path, stdin="n\n", DEEPSEEK_BASE_URL=model.url)
    model.close()
    assert (done.returncode, sent, list(tmp_path.iterdir())) == (1, [], [])
    assert "11,000 input tokens" in done.stdout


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
