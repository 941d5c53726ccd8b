import json

import pytest
from playwright.sync_api import expect

from aux_chat.testing import wait_for


def wait_until_deleted(window, aux):
    wait_for(lambda: window.page.wait_for_timeout(100) or aux not in window.host.sessions())


def test_closing_can_be_undone_and_otherwise_deletes(window, host):
    aux = window.open_side_chat("Which port?")
    window.side_input.fill("Unsent-draft")
    window.close_tab()
    expect(window.panel).to_have_count(0)
    window.page.wait_for_timeout(7000)
    window.button("Undo").click()
    expect(window.panel).to_contain_text("Done.")
    window.page.wait_for_timeout(4000)
    expect(window.side_input).to_have_text("Unsent-draft")
    assert aux in host.sessions()

    window.close_tab()
    wait_until_deleted(window, aux)
    window.page.wait_for_timeout(1000)
    assert "Unsent-draft" not in window.page.evaluate("JSON.stringify(localStorage)")


def test_closing_the_page_meanwhile_still_deletes(window, host):
    aux = window.open_side_chat("Which port?")
    window.close_tab()
    expect(window.button("Undo")).to_be_visible()
    window.page.close()
    wait_for(lambda: aux not in host.sessions(), 5)


def test_a_failed_end_is_retried_as_the_same_operation_even_by_the_next_page(window, open_window):
    aux = window.open_side_chat("Which port?")
    tries = []

    def fail(route):
        line = route.request.post_data_json["payload"]["args"]["line"]
        tries.append(json.loads(line.partition(" ")[2])["operationId"])
        route.abort()

    window.page.route("**/api/commands/execute", fail)
    window.close_tab()
    wait_for(lambda: window.page.wait_for_timeout(100) or len(tries) >= 2)
    assert len(set(tries)) == 1
    open_window(window.host, window.session, beside=window)
    wait_until_deleted(window, aux)


def test_closing_after_a_plugin_reload_really_deletes(open_window, own_host):
    host = own_host()
    window = open_window(host, host.new_session("Hello."))
    aux = window.open_side_chat("Which port?")
    host.reload()
    window.close_tab()
    wait_until_deleted(window, aux)


def test_after_a_host_restart_it_has_ended_and_offers_a_new_one(open_window, own_host):
    host = own_host()
    window = open_window(host, host.new_session("Hello."))
    aux = window.open_side_chat("Which port?")
    host.restart(crash=True)
    expect(window.panel).to_contain_text("This side chat has ended.")
    window.page.reload()
    expect(window.panel).to_contain_text("This side chat has ended.")
    new = window.open_side_chat("Again?", how=window.button("Start a new one").click)
    assert aux not in host.sessions()
    assert window.side_chats() == [new]
    expect(window.tabs.filter(has_text="Side chat")).to_have_count(0)


def test_keep_lists_it_and_other_windows_hear(window, open_window, host):
    aux = window.open_side_chat("Which port?")
    other = open_window(host, window.session, beside=window)
    expect(other.input_of(aux)).to_be_visible()
    window.page.bring_to_front()
    window.side_input.fill("Unsent")
    window.button("Keep").click()
    expect(window.panel).to_have_count(0)
    expect(window.row(aux)).to_be_visible()
    window.button("Open it").click()
    expect(window.conversation(aux)).to_contain_text("Which port?")
    expect(window.input_of(aux)).to_have_text("Unsent")
    expect(window.button("Bring back")).to_have_count(0)
    expect(other.panel).to_contain_text("Kept as an ordinary session.")


def command_result(kind, text):
    return {"ok": True, "value": {"commandId": "c", "result": {"kind": kind, "text": text}}}


@pytest.mark.parametrize(
    ("result", "shown"),
    [
        ({"ok": True}, "Side chat is unavailable"),
        (
            {
                "ok": False,
                "error": {"code": "gateway/internal", "message": "No way", "details": {}},
            },
            "gateway/internal: No way",
        ),
        (command_result("error", "aux-chat/internal: <b>Oh</b>"), "aux-chat/internal: <b>Oh</b>"),
        (command_result("success", "<not json>"), "could not be read: <not json>"),
    ],
    ids=["unknown command", "failed call", "error", "not JSON"],
)
def test_each_failure_is_shown_and_nothing_is_lost(window, result, shown):
    aux = window.open_side_chat("One?")
    window.answer_commands("aux-init", result)
    window.page.reload()
    expect(window.panel).to_contain_text(shown)
    window.send(window.main_input, "/aux Two?")
    expect(window.toast).to_contain_text(shown)
    expect(window.main_input).to_contain_text("Two?")
    window.page.unroute_all()
    window.button("Try again").click()
    expect(window.input_of(aux)).to_be_visible()


def test_a_broken_browser_half_leaves_the_app_working(open_window, host, parent):
    window = open_window(host, parent, load=False)
    window.page.route(
        "**/panel.js", lambda route: route.fulfill(body="(", content_type="text/javascript")
    )
    window.load().send(window.main_input, "Still working?")
    wait_for(lambda: "Still working?" in host.last_prompt(parent))


def test_a_host_that_lacks_a_service_gives_a_plain_message(open_window, host, parent):
    def ask_for_more(route):
        body = route.fetch().text().replace("'sidebarRightTabs'", "'removedByAnUpgrade'")
        route.fulfill(body=body, content_type="text/javascript")

    window = open_window(host, parent, load=False)
    window.page.route("**/side-chat/index.js", ask_for_more)
    window.load().send(window.main_input, "/aux Which port?")
    expect(window.toast).to_contain_text("Side chat is unavailable")
    assert len(host.model.requests(parent)) == 1
