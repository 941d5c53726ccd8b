import json
import os
import subprocess
import sys

import pytest
from deepseek_harness_runtime import resolve_bundled_launch_args
from support import FIXTURES, cli, contents, refused

from aux_chat.host import launch
from aux_chat.testing import Reply, ScriptedModel, wait_for

PLAIN_DSH = [*resolve_bundled_launch_args(), "web"]
NOT_BY_US = {"AUX_CHAT_PYTHON": "", "AUX_CHAT_ADAPTER": ""}
USERS_PATCH = """# My own comment.
- {id: session-telemetry-otel, disabled: true}
- id: aux-chat
  config: {mirrorMaxChars: 5000}
"""


@pytest.fixture
def home(tmp_path):
    """As a user's DSH has left it, and the user since."""
    home = tmp_path / "我的 dsh"
    env = {**os.environ, "DSH_HOME": str(home)}
    subprocess.run([*PLAIN_DSH, "--dump-config"], env=env, check=True, capture_output=True)
    manifest = home / "profiles/web/package.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()), indent="\t"), newline="\r\n")
    (home / "profiles/web/cordis.patch.yml").write_text(USERS_PATCH)
    return home


@pytest.fixture
def plain_dsh(start_host, home):
    return lambda: start_host(home=home, command=PLAIN_DSH, env=NOT_BY_US)


def install(home):
    """Without the trial, which takes a start of DSH."""
    return cli("install", "--no-check", home=home)


def edit_record(home, **changes):
    record = home / "profiles/web/node_modules/dsh-aux-chat/install.json"
    record.write_text(json.dumps({**json.loads(record.read_text()), **changes}))


def write_script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def session_in(host, text):
    session = host.rpc("session/create", request={"cwd": str(host.workspace)})["sessionId"]
    host.ask(session, text)
    return session


def test_after_an_install_plain_dsh_has_both_features_and_the_users_config(home, plain_dsh):
    assert "add dsh-aux-chat to the bundles" in cli("install", home=home).stdout
    host = plain_dsh()
    parent = session_in(host, "The staging port is 7413.")
    assert "7413" in host.last_prompt(host.new_aux(parent, "Which port?"))
    assert "7413" in host.last_prompt(host.hand_off(parent))
    assert "dsh-aux-chat" in host.http.get("/").text
    doctor = cli("doctor", home=home)
    assert doctor.returncode == 0, doctor.stdout
    assert "installed in profile web" in doctor.stdout
    assert '"mirrorMaxChars": 5000' in doctor.stdout

    def listed():
        return next(e for e in host.rpc("pluginManager/listBundles") if e["name"] == "dsh-aux-chat")

    assert listed()["meta"]["title"] == {"en": "Side chats and handoffs", "zh": "侧聊与交接"}
    host.rpc("pluginManager/setBundleEnabled", name="dsh-aux-chat", enabled=False)
    assert (listed()["enabled"], host.answers()) == (False, False)
    doctor = cli("doctor", home=home)
    assert (doctor.returncode, "switched off" in doctor.stdout) == (1, True)
    host.rpc("pluginManager/setBundleEnabled", name="dsh-aux-chat", enabled=True)
    wait_for(host.answers)


def test_each_profile_that_exists_gets_what_can_work_there(home, tmp_path):
    (home / "profiles/web").rename(home / "profiles/desktop")
    model = ScriptedModel()
    env = {**os.environ, "DSH_HOME": str(home), **launch.model_environment(model.url)}
    headless = [*resolve_bundled_launch_args(), "headless"]
    subprocess.run([*headless, "--dump-config"], env=env, check=True, capture_output=True)
    printed = cli("install", home=home).stdout
    assert "profile desktop with the DSH that comes with this package: it works" in printed
    assert "profile headless with the DSH that comes with this package: recall works" in printed
    assert not (home / "profiles/web").exists()

    replies = [Reply(calls=[("handoff_recall", {"query": "port"}), ("handoff_recall", {})])]
    model.script = lambda request: (
        replies.pop() if replies else Reply(json.dumps(request.blocks[-2:]))
    )
    env["DSH_TELEMETRY_DISABLED"] = "1"
    done = subprocess.run(
        [*headless, "The port is 7413."], env=env, cwd=tmp_path, capture_output=True, timeout=60
    )
    model.close()
    assert b"aux-chat" not in done.stderr
    assert [("7413" in str(result)) for result in json.loads(done.stdout)] == [True, True]


@pytest.mark.parametrize(
    ("fails", "told"),
    [
        ('grep -q aux-chat "$DSH_HOME"/profiles/web/package.json', "with the plugin"),
        ("true", "even without the plugin"),
    ],
)
def test_an_install_that_would_stop_the_users_dsh_is_not_made(home, tmp_path, fails, told):
    script = f"# @deepseek-ai/dsh\n{fails} && echo Out of order && exit 1\necho http://here; cat"
    dsh = write_script(tmp_path / "bin" / "dsh", script)
    before = contents(home)
    done = cli("install", home=home, PATH=f"{dsh.parent}:{os.environ['PATH']}")
    assert (done.returncode, contents(home)) == (1, before)
    assert f"{told}, {dsh} does not start" in done.stderr
    assert "Out of order" in done.stderr


def test_a_dry_run_a_repeat_and_an_uninstall_leave_every_byte(home):
    before = contents(home), sorted(home.rglob("*"))
    assert "Would write" in cli("install", "--dry-run", home=home).stdout
    assert contents(home) == before[0]
    install(home)
    installed = contents(home)
    assert cli("install", home=home).stdout == "Nothing to change.\n"
    cli("uninstall", "--dry-run", home=home)
    assert contents(home) == installed
    cli("uninstall", home=home)
    assert (contents(home), sorted(home.rglob("*"))) == before


def test_the_trial_writes_through_no_link_and_follows_no_loop(home, tmp_path):
    manifest, modules = home / "profiles/web/package.json", home / "profiles/web/node_modules"
    manifest.symlink_to(manifest.rename(tmp_path / "dotfile.json"))
    modules.mkdir()
    (modules / "loop").symlink_to(".")
    before = manifest.read_bytes()
    dsh = write_script(tmp_path / "dsh", "exit 1")
    assert "does not start" in cli("install", "--dsh", dsh, home=home).stderr
    assert manifest.read_bytes() == before


def test_on_an_empty_home_an_uninstall_leaves_it_empty(tmp_path):
    install(tmp_path)
    assert "nodeLinker: hoisted" in (tmp_path / "profiles/web/pnpm-workspace.yaml").read_text()
    cli("uninstall", home=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_an_uninstall_keeps_what_changed_since(home):
    install(home)
    manifest = home / "profiles/web/package.json"
    manifest.write_text(manifest.read_text().replace('"dsh-aux-chat"\n', '"dsh-aux-chat", "x"'))
    cli("uninstall", home=home)
    left = json.loads(manifest.read_text())
    assert (left["dsh"]["profile"]["bundles"][2:], left["dependencies"]) == (["x"], {})


@pytest.mark.parametrize(
    ("arguments", "manifest", "told"),
    [
        (["--profile", "nowhere"], None, "there is no profile"),
        (["--profile", "../web"], None, "not the name of a profile"),
        ([], "{oops", "not valid JSON"),
        ([], "{}", "no list dsh.profile.bundles"),
    ],
)
def test_what_cannot_be_installed_is_named_and_left_alone(home, arguments, manifest, told):
    if manifest:
        (home / "profiles/web/package.json").write_text(manifest)
    before, done = contents(home), cli("install", *arguments, home=home)
    assert (done.returncode, contents(home)) == (1, before)
    assert told in done.stderr


def test_one_bad_profile_stops_no_other_and_is_not_passed_over(home):
    (home / "profiles/desktop").mkdir()
    (home / "profiles/desktop/package.json").write_text("{oops")
    done = install(home)
    assert (done.returncode, "profile desktop was left as it is" in done.stderr) == (1, True)
    assert "dsh-aux-chat" in (home / "profiles/web/package.json").read_text()


def test_an_uninstall_leaves_no_hidden_session(home, plain_dsh):
    install(home)
    host = plain_dsh()
    aux = host.new_aux(session_in(host, "Hello."), "Aside.")
    stored = home / "storages/workspace.json"
    wait_for(lambda: aux in stored.read_text())
    assert "running DSH" in cli("uninstall", home=home).stderr
    host.stop(crash=True)
    assert aux in cli("uninstall", home=home).stdout
    host.start()
    host.ask(aux, "Ordinary now?")
    assert "Ordinary now?" in host.last_prompt(aux)


def test_without_its_python_dsh_still_starts_and_says_how_to_mend_it(home, plain_dsh):
    install(home)
    edit_record(home, python="/gone/python", adapter="/gone/index.js")
    host = plain_dsh()
    session = session_in(host, "Hello.")
    assert "/gone/python is gone" in host.output
    with refused("internal", "/gone/python is gone.* run `aux-chat install`"):
        host.execute(session, "/handoff deploy")
    assert "/gone/python is gone" in cli("sessions", home=home).stderr
    doctor = cli("doctor", home=home)
    assert (doctor.returncode, "Fix: Run `aux-chat install" in doctor.stdout) == (1, True)
    install(home)
    host.restart()
    assert host.answers()


def test_the_doctor_starts_the_recorded_python(home, tmp_path):
    install(home)
    broken = f'exec {sys.executable} -c "import a_dependency"'
    edit_record(home, python=str(write_script(tmp_path / "python", broken)))
    doctor = cli("doctor", home=home)
    assert doctor.returncode == 1
    assert "No module named 'a_dependency'" in doctor.stdout


@pytest.mark.skipif("OLD_DSH" not in os.environ, reason="$OLD_DSH is not the dsh of 0.1.5rc1")
def test_on_an_old_host_what_is_missing_is_turned_off_and_named(start_host, tmp_path):
    home = tmp_path / "old"
    install(home)
    rows = [
        {"id": "session-title-llm", "disabled": True},  # Not in that wheel.
        {"id": "session-telemetry-otel", "disabled": True},
        {"insert": [{"id": "workarounds", "name": str(FIXTURES / "old-host-workarounds.mjs")}]},
    ]
    (home / "cordis.patch.yml").write_text(json.dumps(rows))
    host = start_host(home=home, command=[os.environ["OLD_DSH"], "web"], env=NOT_BY_US)
    # It speaks another protocol to the model: our script's answers fail, but the requests arrive.
    parent = session_in(host, "The staging port is 7413.")
    aux = host.new_session()
    result = host.init(aux, parent)
    host.ask(aux, "Which port?")
    assert any("lacks unarchive" in warning for warning in result["warnings"])
    assert "7413" in json.dumps(host.model.requests(aux)[0].body)
    assert host.end(aux)["logRemoved"]
    assert "7413" in json.dumps(host.model.requests(host.hand_off(parent))[0].body)
    assert "PROBLEM: feature unarchive is missing" in cli("doctor", home=home).stdout
