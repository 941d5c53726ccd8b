from base64 import b64decode

import pytest
from playwright.sync_api import expect
from support import PNG, refused

from aux_chat.testing import wait_for

TEXT_FILE = {"name": "attached.txt", "mimeType": "text/plain", "buffer": b"Hello"}
IMAGE = {"name": "dot.png", "mimeType": "image/png", "buffer": b64decode(PNG)}


def follows(window):
    (successor,) = wait_for(lambda: window.host.successors(window.session))
    expect(window.conversation(successor)).to_contain_text("handoff_recall")
    return successor


def test_the_page_follows_with_its_draft_acks_and_links_both_ways(window, host, parent):
    window.attach(parent, TEXT_FILE)
    window.main_input.fill("Half a thought")
    window.button("Hand off").click()
    successor = follows(window)
    expect(window.input_of(successor)).to_have_text("Half a thought")
    expect(window.attachments_of(successor)).to_contain_text("attached")
    wait_for(lambda: host.command(parent, "handoff-pending")["pending"] is None)
    assert host.events(successor, "command/run") == []  # It would show raw after an uninstall.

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


def test_a_full_session_is_offered_a_handoff_until_not_now_or_a_compaction(window, host, parent):
    host.ask(parent, "lorem ipsum " * 5000)
    expect(window.banner).to_have_count(0)
    host.fill_up(parent)
    window.button("Not now").click()
    expect(window.banner).to_have_count(0)
    host.fill_up(parent, 672_000)
    window.page.reload()
    expect(window.main_input).to_be_visible()
    assert host.offer(parent)["preview"] is None

    host.execute(parent, "/compact")
    host.ask(parent, "lorem ipsum " * 5000)
    host.fill_up(parent)
    expect(window.banner).to_contain_text("The context is filling up.")
    host.execute(parent, "/compact")
    expect(window.banner).to_have_count(0)


def test_the_preview_shows_both_texts_takes_a_task_and_hands_off(window, host, parent, tmp_path):
    host.ask(parent, "Never touch <b>the lock file</b>.")
    host.fill_up(parent)
    window.banner.get_by_role("button", name="Preview").click()
    dialog = window.page.get_by_role("dialog")
    pack, briefing = dialog.locator("pre").first, dialog.locator("pre").nth(1)
    expect(briefing).to_contain_text("«Never touch <b>the lock file</b>.»")
    window.page.keyboard.type("Add the tests")
    expect(pack).to_contain_text("Next task: «Add the tests»")
    window.page.screenshot(path=tmp_path / "preview.png")
    window.page.keyboard.press("Escape")
    window.button("Preview").first.click()
    dialog.get_by_role("button", name="Hand off").click()
    expect(window.conversation(follows(window))).to_contain_text("Next task: «Add the tests»")
    expect(dialog).to_have_count(0)
    expect(window.banner).to_contain_text("You handed off from “Scripted session”")


def test_a_waiting_handoff_is_shown_and_cancel_gives_its_task_back(window, host, parent, tmp_path):
    with host.mid_turn(parent):
        window.send(window.main_input, "/handoff Add the tests")
        expect(window.banner).to_contain_text("Handing off when this turn ends.")
        expect(window.main_input).to_have_text("")
        window.page.reload()
        expect(window.banner).to_contain_text("Next task: Add the tests")
        window.page.screenshot(path=tmp_path / "waiting.png")
        window.button("Cancel").click()
        expect(window.main_input).to_have_text("Add the tests")
        expect(window.banner).to_have_count(0)


def test_after_stop_the_request_is_offered(window, host, parent):
    with host.mid_turn(parent):
        host.execute(parent, "/handoff Add the tests")
        host.stop_turn(parent)
    expect(window.banner).to_contain_text("You stopped the turn")
    window.banner.get_by_role("button", name="Hand off").click()
    expect(window.conversation(follows(window))).to_contain_text("Next task: «Add the tests»")


@pytest.mark.parametrize("delay_ms", [0, 150])
def test_enter_just_after_hand_off_runs_once_in_the_successor(window, host, parent, delay_ms):
    window.main_input.fill("And the docs.")
    window.button("Hand off").click()
    wait_for(lambda: delay_ms or host.successors(parent))
    window.page.wait_for_timeout(delay_ms)
    window.page.keyboard.press("Enter")
    successor = follows(window)
    wait_for(lambda: host.said(successor)[1:] == ["And the docs."])
    assert "And the docs." not in host.said(parent)
    expect(window.input_of(successor)).to_have_text("")


@pytest.mark.parametrize("files", [[], [TEXT_FILE, IMAGE]], ids=["text", "attachments"])
def test_a_message_that_is_overtaken_by_a_handoff_runs_in_the_successor(
    window, host, parent, files
):
    window.attach(parent, files)
    window.main_input.fill("And the docs.")
    with window.slow_to_send():
        window.button("Send message").click()
        host.hand_off(parent)
    successor = follows(window)
    wait_for(lambda: "And the docs." in host.last_prompt(successor))
    assert ("attached.txt" in host.last_prompt(successor)) == bool(files)
    assert host.said(parent) == ["The staging port is 7413."]
    expect(window.input_of(successor)).to_have_text("")
    expect(window.attachments_of(successor)).to_be_hidden()


def test_an_attachment_that_arrives_in_mid_switch_does_not_come_back_as_a_draft(
    window, host, parent
):
    # The successor's first step waits until the message is in its source's queue.
    host.js(
        "const stop = ctx.on('agent/pre-step', async (_, next) => {"
        "  stop(); const { inbox } = ctx.get('agents').get(id);"
        "  while (!inbox.nextTurn.length) await new Promise((done) => setTimeout(done, 20));"
        "  return next() })",
        id=parent,
    )
    window.attach(parent, TEXT_FILE)
    with window.slow_to_send():
        window.button("Send message").click()
        window.button("Hand off").click()
        window.wait_for(lambda: host.successors(parent))
    successor = follows(window)
    wait_for(lambda: "attached.txt" in host.last_prompt(successor))
    expect(window.attachments_of(successor)).to_be_hidden()


def test_a_second_click_makes_no_second_handoff(window, host):
    window.button("Hand off").click()
    successor = follows(window)
    with window.page.expect_response("**/handoff/start"):
        window.button("Hand off").click()
    assert host.successors(successor) == []
    expect(window.input_of(successor)).to_be_visible()


def test_hand_off_brings_an_archived_successor_back_with_the_draft(window, host, parent):
    window.button("Hand off").click()
    successor = follows(window)
    window.button("Previous").click()
    host.js("await ctx.workspaceRegistry.archiveSession(id)", id=successor)
    expect(window.button("Go there")).to_have_count(0)
    window.main_input.fill("Half a thought")
    window.button("Hand off").click()
    expect(window.input_of(successor)).to_have_text("Half a thought")
    window.page.keyboard.press("Enter")
    wait_for(lambda: "Half a thought" in host.last_prompt(successor))


def test_in_a_new_session_the_command_says_why_not_and_its_text_stays(open_window, host):
    window = open_window(host, host.new_session())
    window.send(window.main_input, "/handoff Add the tests")
    window.expect_toast("there is nothing to hand off yet")
    expect(window.main_input).to_contain_text("Add the tests")


def test_the_page_does_not_move_under_typing(window, host, parent):
    with host.mid_turn(parent):
        host.execute(parent, "/handoff")
        window.main_input.click()
        window.page.keyboard.type("A sentence")
    window.page.keyboard.type(" that goes on and on.", delay=60)
    assert host.successors(parent)
    expect(window.main_input).to_have_text("A sentence that goes on and on.", timeout=1)
    successor = follows(window)
    window.page.keyboard.type(" And on.")
    expect(window.input_of(successor)).to_have_text("A sentence that goes on and on. And on.")


def test_the_page_stays_with_someone_who_is_in_a_side_chat(window, host, parent):
    window.open_side_chat("Which port?")
    host.hand_off(parent)
    expect(window.button("Go there")).to_be_visible()
    window.send(window.side_input, "And the host?")
    expect(window.panel).to_contain_text("And the host?")


def test_an_automatic_handoff_waits_for_every_draft_and_then_archives(open_window, own_host):
    host = own_host({"handoff": {"dryRun": False, "minTurns": 1, "archiveSource": True}})
    other = host.new_session("Another matter.")
    window = open_window(host, source := host.new_session("One."))
    window.open_side_chat()
    with window.page.expect_response(
        lambda reply: '"drafts":["' in (reply.request.post_data or "")
    ):
        window.side_input.fill("Half a question")
    host.fill_up(source)
    expect(window.banner).to_contain_text("once you have sent or cleared your draft")

    window.main_input.fill("Half a thought")
    window.side_input.fill("")
    window.close_tab()
    expect(window.button("Undo")).to_be_visible()
    window.row(other).click()
    window.page.reload()
    expect(window.input_of(other)).to_be_visible()
    window.page.wait_for_timeout(2500)  # Past the next look at the waiting handoff.
    assert host.successors(source) == []

    window.row(source).click()
    with window.slow_to_send():
        window.main_input.press("Enter")
    successor = follows(window)
    assert "«Half a thought»" in host.said(successor)[0]
    expect(window.banner).to_contain_text("was filling its context")
    expect(window.button("Previous")).to_be_disabled()


def test_where_the_host_fails_the_page_offers_another_try(window, host, parent, tmp_path):
    host.fail_once("sessionController", "create")
    with refused("create-failed"):
        host.execute(parent, "/handoff Add the tests")
    expect(window.banner).to_contain_text("could not create")
    window.page.screenshot(path=tmp_path / "failed.png")
    window.page.reload()
    window.button("Try again").click()
    expect(window.conversation(follows(window))).to_contain_text("Add the tests")


def test_what_went_amiss_is_said_on_arrival(window, host):
    host.fail_once("sessionTitle", "rename")
    window.button("Hand off").click()
    successor = follows(window)
    expect(window.conversation(successor)).to_contain_text("title was not copied")
    host.ask(successor, "Go on.")
    expect(window.conversation(successor)).not_to_contain_text("title was not copied")
