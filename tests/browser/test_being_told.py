"""Settings, and what the page says when something is wrong."""

import json

import pytest
from playwright.sync_api import expect
from support import cli

from aux_chat.testing import wait_for

PHONE = {"width": 390, "height": 800}
QUIET = [
    {"id": "session-telemetry-otel", "disabled": True},
    {"id": "ui-settings-general", "config": {"welcomeNoticeVersion": "2026-09-28.1"}},
]


@pytest.fixture
def installed(start_host, tmp_path):
    """Starts a host in whose profile the plugin is installed, with that config."""

    def start(config, **env):
        home = tmp_path / "home"
        cli("install", "--no-check", home=home)
        rows = [*QUIET, {"id": "aux-chat", "config": config}]
        (home / "profiles/web/cordis.patch.yml").write_text(json.dumps(rows))
        return start_host(home=home, env=env)

    return start


def test_settings_name_what_is_wrong_apply_at_once_and_are_stored_in_the_row(
    open_window, installed, tmp_path
):
    host = installed({"dryRun": False, "handoff": {"minTurns": "few"}})
    window = open_window(host, session := host.new_session("Hello."))
    page = window.page
    expect(window.banner).to_contain_text("“dryRun” is unknown, and has no effect. Did you mean")
    window.send(window.main_input, "/handoff deploy")
    window.expect_toast("“handoff” is off, because one of its settings is wrong")
    expect(window.main_input).to_contain_text("deploy")
    assert len(host.model.requests(session)) == 1
    aux = window.open_side_chat("Does this still work?")

    page.get_by_text("More", exact=True).click()
    page.get_by_text("Settings", exact=True).click()
    page.get_by_text("Aux chat").click()
    window.button("Remove").click()
    expect(window.button("Remove")).to_have_count(0)
    page.get_by_text("More settings").last.click()
    turns = page.get_by_role("group", name="Fewest turns")
    for typed, told in (("-1", "at least 0"), ("5", "Saved and applied.")):
        turns.get_by_role("textbox").fill(typed)
        turns.get_by_role("textbox").press("Enter")
        expect(turns).to_contain_text(told)
    when = page.get_by_role("group", name="When the context fills")
    when.get_by_role("combobox").select_option(label="Let the model wrap up")
    expect(when).to_contain_text("Saved and applied.")
    window.leave_screenshot(tmp_path / "settings.png")

    assert host.status(session)["dryRun"] is False
    stored = "".join((host.home / "profiles/web/cordis.patch.yml").read_text().split())
    assert "handoff:{minTurns:5,dryRun:false,autoTrigger:true}" in stored
    page.keyboard.press("Escape")
    expect(window.banner).to_have_count(0)
    window.send(window.side_input, "And now?")
    wait_for(lambda: "And now?" in host.last_prompt(aux))


def test_without_a_sidecar_a_chinese_phone_gets_the_cause_and_keeps_its_lines(
    open_window, installed
):
    host = installed({}, AUX_CHAT_PYTHON="/gone/python")
    window = open_window(host, session := host.new_session("你好。"), locale="zh-CN")
    window.page.set_viewport_size(PHONE)
    expect(window.banner).to_contain_text("Python（/gone/python）不见了。请重新安装")
    for line in ("/handoff 部署", "/aux 私下问一句"):
        window.main_input.press("ControlOrMeta+a")
        window.main_input.press("Backspace")
        expect(window.main_input).to_have_text("")
        expect(window.page.get_by_role("alert")).to_have_count(0)
        window.send(window.main_input, line)
        window.expect_toast("请重新安装")
        expect(window.main_input).to_have_text(line)
    toast = window.page.get_by_role("alert").last
    assert toast.evaluate("(each) => each.scrollWidth <= each.clientWidth")
    assert 0 <= toast.bounding_box()["x"] <= PHONE["width"] - toast.bounding_box()["width"]
    expect(window.page.locator("body")).not_to_contain_text("aux-chat/")
    assert len(host.model.requests(session)) == 1


def test_a_failed_command_shows_no_code_in_the_transcript(window, host, parent):
    host.fail_once("sessionController", "create")
    host.prompt(parent, "换会话")
    row = window.conversation(parent).locator("[data-chat-flow-kind=command]")
    expect(row).to_contain_text("DSH could not create the new session (out of order). Nothing is")
    expect(window.conversation(parent)).not_to_contain_text("aux-chat/")


def test_on_a_phone_the_title_of_a_successor_stays(window, host, parent):
    host.rpc("session/rename", request={"sessionId": parent, "title": "Billing"})
    window.button("Hand off").click()
    expect(window.banner).to_contain_text("tokens before")
    window.page.set_viewport_size(PHONE)
    title = window.page.locator("header").get_by_text("Billing → 2")
    window.wait_for(lambda: title.evaluate("(each) => each.scrollWidth <= each.clientWidth"))
    expect(title).to_be_in_viewport(ratio=1)
    for name in ("Side chat", "Hand off", "Previous"):
        expect(window.button(name)).to_be_in_viewport(ratio=1)
