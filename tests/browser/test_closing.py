from playwright.sync_api import expect

from aux_chat.testing import Reply, wait_for


def test_closing_can_be_undone_by_keyboard_and_otherwise_deletes(window, host, parent):
    aux = window.open_side_chat("Which port?")
    window.side_input.fill("Unsent-draft")
    window.close_tab()
    expect(window.panel).to_have_count(0)
    window.wait_for(lambda: window.focused_composer() == parent)
    window.button("Undo").press("Enter")
    expect(window.side_input).to_have_text("Unsent-draft")
    window.wait_for(lambda: window.focused_composer() == aux)

    window.close_tab()
    expect(window.button("Undo")).to_be_visible()
    expect(window.list).to_have_count(0)
    window.wait_for(lambda: aux not in host.sessions())
    window.wait_for(lambda: aux not in window.page.evaluate("Object.keys(localStorage).join()"))


def test_a_close_that_does_not_reach_the_host_leaves_the_chat_in_reach(window):
    aux = window.open_side_chat("Which port?")
    window.page.route("**/api/aux/close", lambda route: route.abort())
    window.close_tab()
    window.expect_toast("still open")
    window.list.get_by_text("Which port?").click()
    expect(window.input_of(aux)).to_be_visible()


def test_a_used_chat_outlasts_a_reload_and_a_crash_and_a_closed_one_does_not(open_window, own_host):
    host = own_host()
    window = open_window(host, host.new_session("The staging port is 7413."))
    aux = window.open_side_chat("Which port?")
    window.side_input.fill("Unsent")
    host.reload()
    closed = window.open_side_chat("Never mind.")
    window.close_tab()
    expect(window.button("Undo")).to_be_visible()
    unused = window.open_side_chat()
    host.restart(crash=True)

    expect(window.panel).to_contain_text("This side chat has ended.")
    assert not {closed, unused} & host.sessions().keys()
    new = window.open_side_chat(how=window.button("Start a new one").click)
    assert set(window.side_chats()) == {aux, new}
    expect(window.tabs.filter(has_text="Side chat")).to_have_count(1)
    window.tabs.filter(has_text="Which port?").click()
    expect(window.input_of(aux)).to_have_text("Unsent")
    window.input_of(aux).press("Enter")
    wait_for(lambda: "Unsent" in host.last_prompt(aux))
    assert "7413" in host.last_prompt(aux)


def test_any_window_lists_a_chat_and_none_replaces_one_with_a_draft(window, open_window, host):
    other = open_window(host, window.session)
    typed = window.open_side_chat()
    with window.page.expect_response("**/aux/update"):
        window.side_input.fill("Half a question")
    asked = other.open_side_chat("Which port?")
    expect(window.side_input).to_have_text("Half a question")
    expect(other.list.get_by_role("button")).to_have_text(["Side chat"])
    window.list.get_by_text("Which port?").click()
    expect(window.input_of(asked)).to_be_focused()

    other.close_tab()
    expect(window.panel).to_contain_text("Side chat closed.")
    window.panel.get_by_role("button", name="Undo").click()
    expect(other.list).to_contain_text("Which port?")
    assert set(window.side_chats()) == {typed, asked}


def test_a_chat_of_the_new_session_screen_is_reached_from_elsewhere(open_window, host, parent):
    window = open_window(host, host.new_session())
    aux = window.open_side_chat(how=lambda: window.send(window.main_input, "/aux Anything?"))
    window.row(parent).click()
    window.list.get_by_text("Anything?").click()
    window.button("Bring back").click()
    expect(window.input_of(parent)).to_have_text("Done.")
    host.end(aux)


def test_keep_takes_the_draft_and_its_file_along_and_other_windows_hear(
    window, open_window, host, parent, tmp_path
):
    aux = window.open_side_chat("Which port?")
    other = open_window(host, window.session, beside=window)
    expect(other.input_of(aux)).to_be_visible()
    window.page.bring_to_front()
    (file := tmp_path / "attached.txt").write_text("Hello")
    window.attach(aux, file)
    window.side_input.fill("Unsent")
    # While DSH's page waits for this answer, it holds on to the session that Keep has closed.
    window.page.route("**/api/commands/list", lambda _: None)
    window.button("Keep").evaluate("(button) => { button.click(); button.click() }")
    expect(window.panel).to_have_count(0)
    window.expect_toast("Kept as an ordinary session.")
    window.wait_for(lambda: window.focused_composer() == parent)
    expect(window.row(aux)).to_contain_text("Which port?")
    expect(other.panel).to_contain_text("Kept as an ordinary session.")

    window.button("Open it").click()
    window.page.unroute_all()
    for text in ("The staging port is 7413.", "Which port?", "attached"):
        expect(window.conversation(aux)).to_contain_text(text)
    expect(window.input_of(aux)).to_have_text("Unsent")
    expect(window.button("Bring back")).to_have_count(0)
    host.model.queue(aux, Reply("Got the file."))
    expect(window.button("Send message")).to_be_enabled()
    window.input_of(aux).press("Enter")
    expect(window.conversation(aux)).to_contain_text("Got the file.")
    assert "attached.txt" in host.briefing(host.hand_off(aux)).partition("Attached: ")[2]


def test_keep_in_mid_turn_says_so_and_then_leads_to_the_session(window, host):
    aux = window.open_side_chat("Which port?")
    with host.mid_turn(aux):
        window.button("Keep").click()
        expect(window.status).to_contain_text("It will be kept once its work has ended.")
    window.panel.get_by_role("button", name="Open it").click()
    expect(window.conversation(aux)).to_contain_text("Finished.")
    expect(window.conversation(aux)).to_contain_text("7413")


def test_a_keep_that_fails_says_why_and_leaves_the_chat_with_its_draft(window, host):
    aux = window.open_side_chat("Which port?")
    window.side_input.fill("Unsent")
    host.fail_once("sessionPersistence", "decodeStoredLog", when="unsaved")
    window.button("Keep").click()
    expect(window.status).to_contain_text(
        "It could not be kept: out of order. The chat is as it was"
    )
    window.side_input.press("Enter")
    wait_for(lambda: "Unsent" in host.last_prompt(aux))


def test_with_the_plugin_off_an_open_says_so_and_leaves_no_session(window, host):
    before = host.sessions().keys()
    window.page.route("**/api/aux/open", lambda route: route.fulfill(status=404, body="not found"))
    window.send(window.main_input, "/aux Which port?")
    window.expect_toast("unavailable in this DSH")
    expect(window.main_input).to_contain_text("Which port?")
    assert host.sessions().keys() <= before


def test_each_failure_of_a_reclaim_is_shown_and_can_be_retried(window):
    aux = window.open_side_chat("One?")
    refusal = {"ok": False, "error": "aux-chat/internal: <b>Oh</b>"}
    replies = {
        "That did not work (<b>Oh</b>)": lambda route: route.fulfill(status=500, json=refusal),
        "unavailable in this DSH": lambda route: route.fulfill(status=404, body="not found"),
        "DSH cannot be reached": lambda route: route.abort(),
    }
    for index, (shown, reply) in enumerate(replies.items()):
        window.page.route("**/api/aux/init", reply)
        window.button("Try again").click() if index else window.page.reload()
        expect(window.panel).to_contain_text(shown)
    window.page.unroute_all()
    window.button("Try again").click()
    expect(window.input_of(aux)).to_be_visible()
    assert window.host.events(aux, "command/run") == []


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
    window.expect_toast("unavailable in this DSH")
    assert len(host.model.requests(parent)) == 1
