import json
import re

import pytest
from support import PRO, at_once, refused

from aux_chat.testing import Reply


def test_init_describes_the_side_chat_and_leaves_the_parent_alone(host, parent):
    log = host.events(parent)
    aux = host.fork_blank(parent)
    result = host.init(aux, parent, requestId="r-1")
    info = result["info"]
    assert (info["sessionId"], info["mirrorOf"], info["cwd"]) == (aux, parent, str(host.workspace))
    assert re.fullmatch(r"gen-[0-9a-f-]{36}", info["hostGeneration"])
    assert (result["warnings"], result["downgrade"]) == ([], "full")
    assert "reclaimed" not in result
    assert aux in host.archived()

    host.ask(aux, "Which port?")
    host.end(aux)
    assert host.events(parent) == log


def test_the_child_has_the_parents_settings(host, parent):
    directory = host.workspace / "sub folder"
    directory.mkdir(exist_ok=True)
    host.model.queue(parent, Reply(calls=[("working_directory", {"cd": str(directory)})]))
    host.ask(parent, "Go there.")
    host.execute(parent, "/permission read-only")
    host.execute(parent, "/plan")
    host.select_model(parent, PRO)
    host.rpc("session/rename", request={"sessionId": parent, "title": "Billing"})

    aux = host.fork_blank(parent)
    info = host.init(aux, parent)["info"]
    assert host.projections(aux)["title"] == "Side chat · Billing"
    host.ask(aux, "Where are we?")

    assert {key: info[key] for key in PRO} == PRO
    assert (info["permissionPreset"], info["cwd"]) == ("read-only", str(directory))
    body = host.model.requests(aux)[0].body
    assert (body["model"], body["output_config"]["effort"]) == ("deepseek-v4-pro", "low")
    assert "You are in plan mode" in body["system"]
    assert "file policy: read-only" in host.last_prompt(aux)
    assert host.projections(aux)["title"] == "Side chat · Where are we?"
    other = host.new_session("Hello.")
    assert host.model.requests(other)[0].body["model"] == "deepseek-flash"


def test_permissions_that_match_no_preset_are_copied(host, parent):
    host.js("ctx.get('sessions').get(id).append('approval/policy', {policy: 'never'})", id=parent)
    aux = host.new_aux(parent)
    assert host.projections(aux)["permissions"]["currentValue"] == "custom"
    assert host.events(aux, "approval/policy")[-1]["data"] == {"policy": "never"}


def test_a_blank_session_with_no_parent_is_adopted_into_the_workspace(host, parent):
    aux = host.rpc("session/create", request={"cwd": str(host.workspace)})["sessionId"]
    assert host.init(aux, parent)["warnings"] == []
    members = host.js("return ctx.get('workspaceRegistry').list().map((w) => w.sessionIds)")
    assert any({aux, parent} <= set(ids) for ids in members)


def test_a_setting_that_cannot_be_copied_is_a_warning(host, parent, tmp_path):
    aux = host.create_session(tmp_path)
    (warning,) = host.init(aux, parent)["warnings"]
    assert "workspaceId was not copied" in warning


@pytest.mark.parametrize(
    ("text", "naming"),
    [
        ("", "empty"),
        ('{"sessionId":\n"x"}', "several lines"),
        ("hello", "malformed"),
        ("[]", "Expected `object`"),
        ('{"sessionId": "ID"}', "mirrorOf"),
        ('{"sessionId": 7, "mirrorOf": "ID"}', "sessionId"),
        ('{"sessionId": "ID", "mirrorOf": "ID", "mode": "x"}', "mode"),
        ('{"sessionId": "ID", "mirrorOf": "ID", "force": true}', "force"),
        ('{"sessionId": "ID", "mirrorOf": "\\ud800"}', "surrogate|truncated"),
        ('{"requestId": ' + "[" * 5000 + "]" * 5000 + "}", "levels deep.*requestId"),
        ('{"requestId": "' + "x" * 2**20 + '"}', "1 MiB"),
        ('{"requestId": "' + "中" * 400_000 + '"}', "1 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_payload_is_named_and_changes_nothing(host, text, naming):
    blank = host.new_session()
    with refused("bad-payload", naming):
        host.execute(blank, f"/aux-init {text.replace('ID', blank)}")
    assert blank in host.sessions()
    assert blank not in host.archived()


def test_odd_characters_cross_the_link(host, parent):
    odd = "half \ud83d pair, \u2028 separator, \x00 null, 😀"
    host.ask(parent, odd)
    aux = host.new_aux(parent, odd)
    assert len(host.model.requests(aux)) == 1
    with refused("invalid-session-id"):
        host.execute(aux, f'/aux-end {{"sessionId": "{odd[:20]}"}}')


@pytest.mark.parametrize("bad", ["", "x", "session-", "session-a\n", "session-../a", "session-٣"])
def test_ids_must_match_in_full(host, parent, bad):
    aux = host.fork_blank(parent)
    with refused("invalid-session-id", "mirrorOf"):
        host.init(aux, bad)
    with refused("invalid-session-id", "sessionId"):
        host.command(aux, "aux-init", sessionId=bad, mirrorOf=parent)


def test_refusals_before_the_claim_touch_nothing(host, parent):
    aux, stranger, blank = host.fork_blank(parent), host.new_session("Hi."), host.new_session()
    with refused("wrong-target"):
        host.command(parent, "aux-init", sessionId=aux, mirrorOf=parent)
    with refused("parent-mismatch"):
        host.init(aux, stranger)
    with refused("session-not-created"):
        host.reclaim(aux, parent)
    with refused("invalid-request"):
        host.init(blank, blank)
    assert blank in host.sessions()
    host.init(aux, parent)
    with refused("already-initialized"):
        host.init(aux, stranger)
    with refused("reclaim-mismatch"):
        host.reclaim(aux, stranger)
    assert aux in host.sessions()


def test_a_failed_claim_removes_its_blank_session(host, parent):
    orphan, nested = host.new_session(), host.fork_blank(aux := host.new_aux(parent))
    with refused("mirror-missing"):
        host.init(orphan, "session-nowhere")
    with refused("nested-aux"):
        host.init(nested, aux)
    assert {orphan, nested, aux} & host.sessions().keys() == {aux}


def test_a_conversation_is_never_adopted_or_deleted(host, parent):
    branch = host.rpc("session/fork", request={"sessionId": parent})["sessionId"]
    for session, mirror_of in [(parent, "session-nowhere"), (parent, parent), (branch, parent)]:
        with refused("invalid-request"):
            host.init(session, mirror_of)
        with refused("not-registered"):
            host.end(session)
    assert {parent, branch} <= host.sessions().keys()


def test_a_message_that_races_a_failing_init_survives(host):
    for _ in range(15):
        session = host.new_session()

        def race(index, session=session):
            if index:
                return host.init(session, "session-nowhere")
            try:
                return host.prompt(session, "Mine.") or "accepted"
            except Exception:
                return "turned away"

        sent, _ = at_once(2, race)
        if sent == "accepted":
            host.wait_until_idle(session)
            assert "Mine." in host.last_prompt(session)
            assert session not in host.archived()


def test_of_twenty_simultaneous_inits_one_wins(host, parent):
    aux = host.fork_blank(parent)
    outcomes = at_once(20, lambda _: host.init(aux, parent))
    assert outcomes.count("already-initialized") == 19
    host.ask(aux, "Still there?")
    assert len(host.model.requests(aux)) == 1


def test_a_reclaim_gives_the_first_result_again(host, parent):
    aux = host.fork_blank(parent)
    first = host.init(aux, parent)
    host.ask(aux, "Which port?")
    assert host.reclaim(aux, parent) == {**first, "reclaimed": True}


def test_the_commands_are_internal_and_their_input_is_not_logged(host, parent):
    aux = host.fork_blank(parent)
    host.init(aux, parent, requestId="never-logged")
    assert "never-logged" not in json.dumps(host.events(aux))
    listed = {each["name"]: each["description"] for each in host.rpc("commands/list", agentId=aux)}
    assert listed["aux-init"].startswith("Internal")
    assert listed["aux-end"].startswith("Internal")
