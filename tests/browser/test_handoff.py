from playwright.sync_api import expect

from aux_chat.testing import wait_for


def follows(window):
    (successor,) = wait_for(lambda: window.host.successors(window.session))
    expect(window.conversation(successor)).to_contain_text("handoff_recall")
    return successor


def test_the_page_follows_with_its_draft_acks_and_links_both_ways(window, host, parent, tmp_path):
    (file := tmp_path / "attached.txt").write_text("Hello")
    window.conversation(parent).locator("input[type=file]").set_input_files(file)
    window.main_input.fill("Half a thought")
    window.button("Hand off").click()
    successor = follows(window)
    expect(window.input_of(successor)).to_have_text("Half a thought")
    expect(window.conversation(successor)).to_contain_text("attached")
    wait_for(lambda: host.command(parent, "handoff-pending")["pending"] is None)

    window.button("Previous").click()
    expect(window.main_input).to_have_text("")
    window.page.reload()
    window.button("Go there").click()
    expect(window.input_of(successor)).to_have_text("Half a thought")


def test_a_typed_command_hands_off_and_is_not_taken_along(window, host):
    window.send(window.main_input, "/handoff Add the tests")
    successor = follows(window)
    expect(window.conversation(successor)).to_contain_text("Next task: «Add the tests»")
    expect(window.input_of(successor)).to_have_text("")


def test_the_briefing_is_shown_folded_and_as_text(window, host, parent):
    host.ask(parent, "Never touch <b>the lock file</b>.")
    window.button("Hand off").click()
    briefing = window.conversation(follows(window)).locator(".aux-chat-folded")
    expect(briefing.locator("pre")).to_be_hidden()
    briefing.get_by_text("Briefing on the earlier work").click()
    expect(briefing.locator("pre")).to_contain_text("«Never touch <b>the lock file</b>.»")


def test_the_keyword_works_in_chinese(open_window, host):
    window = open_window(
        host, host.new_session("把导入脚本改成流式的。不要动锁文件。"), locale="zh-CN"
    )
    window.send(window.main_input, "换会话")
    expect(window.conversation(follows(window))).to_contain_text("【交接】")
    window.button("上一段").click()
    expect(window.conversation(window.session)).to_contain_text("已在新会话中继续")
    window.main_input.press_sequentially("/hand")
    expect(window.page.get_by_role("option").first).to_contain_text("在新会话中继续")


def test_only_a_new_handoff_of_the_shown_session_navigates(open_window, host, parent):
    other = host.new_session("Another matter.")
    host.hand_off(parent)
    window = open_window(host, parent)
    host.hand_off(other)
    expect(window.button("Go there")).to_be_visible()
    window.page.wait_for_timeout(1500)
    expect(window.main_input).to_be_visible()


def test_a_full_session_is_offered_a_handoff_with_a_preview(window, host, parent):
    host.ask(parent, "Never touch <b>the lock file</b>.")
    banner = window.page.locator(".aux-chat-banner")
    expect(banner).to_have_count(0)
    host.fill_up(parent)
    banner.get_by_text("What the new session is told").click()
    expect(banner.locator("pre")).to_contain_text("Never touch <b>the lock file</b>.")
    window.button("Not now").click()
    expect(banner).to_have_count(0)
    window.page.reload()
    banner.get_by_role("button", name="Hand off").click()
    follows(window)


def test_an_automatic_handoff_waits_for_the_draft_and_then_archives(open_window, start_host):
    host = start_host({"handoff": {"dryRun": False, "minTurns": 1, "archiveSource": True}})
    window = open_window(host, source := host.new_session("One."))
    with window.page.expect_response("**/draft-report"):
        window.main_input.fill("Half a thought")
    host.fill_up(source)
    window.page.wait_for_timeout(3000)
    assert host.successors(source) == []
    window.page.keyboard.press("Enter")
    successor = follows(window)
    assert "«Half a thought»" in host.said(successor)[0]
    expect(window.button("Previous")).to_be_disabled()


def test_where_the_host_fails_the_page_offers_to_finish(window, host, parent):
    host.fail_once("sessionController", "create")
    window.send(window.main_input, "/handoff Add the tests")
    expect(window.page.locator(".aux-chat-banner")).to_contain_text("could not create")
    window.page.reload()
    window.button("Finish it").click()
    expect(window.conversation(follows(window))).to_contain_text("Add the tests")


def test_what_went_amiss_is_said_on_arrival(window, host):
    host.fail_once("sessionTitle", "rename")
    window.button("Hand off").click()
    successor = follows(window)
    expect(window.conversation(successor)).to_contain_text("title was not copied")
    host.ask(successor, "Go on.")
    expect(window.conversation(successor)).not_to_contain_text("title was not copied")
