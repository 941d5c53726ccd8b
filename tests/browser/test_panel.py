import json
import re

import pytest
from playwright.sync_api import expect
from support import PRO

from aux_chat.testing import Reply, wait_for

COUNT_FRAMES = """(selector) => {
  const rows = () => [...document.querySelectorAll(selector)].map((e) => e.dataset.rowKey).join()
  const before = rows()
  window.frames_ = { all: 0, changed: 0 }
  const sample = () => {
    frames_.all += 1
    frames_.changed += rows() !== before
    requestAnimationFrame(sample)
  }
  sample()
}"""


def test_a_typed_question_is_answered_aside(window, host, parent):
    log = host.events(parent)
    aux = window.open_side_chat(how=lambda: window.send(window.main_input, "/aux Which port?"))
    expect(window.panel).to_contain_text("Done.")
    expect(window.status).to_contain_text("Shares the main chat's history (2 messages).")
    expect(window.tabs.last).to_contain_text("Which port?")
    expect(window.side_input).to_be_focused()
    expect(window.main_input).to_have_text("")
    assert "7413" in host.last_prompt(aux)
    assert host.events(parent) == log


def test_it_can_be_used_by_keyboard_alone(window, host):
    keys = window.page.keyboard
    window.main_input.focus()
    aux = window.open_side_chat(how=lambda: keys.press("Control+Shift+Period"))
    expect(window.side_input).to_be_focused()
    keys.type("Which port?")
    keys.press("Enter")
    expect(window.button("Bring back")).to_be_visible()
    for _ in range(15):
        keys.press("Shift+Tab")
        if window.page.evaluate("document.activeElement.textContent") == "Bring back":
            break
    keys.press("Enter")
    expect(window.main_input).to_have_text("Done.")
    assert "Which port?" in host.last_prompt(aux)


def test_internal_commands_show_in_no_menu_and_no_transcript(window):
    window.open_side_chat("Which port?")
    window.page.reload()
    expect(window.panel).to_contain_text("Done.")
    expect(window.panel.locator("[data-chat-flow-kind=command]:visible")).to_have_count(0)
    expect(window.panel.get_by_label("Branch into a new conversation")).to_be_hidden()
    expect(window.page.get_by_label("Branch into a new conversation").first).to_be_visible()
    window.main_input.click()
    window.page.keyboard.type("/au")
    options = window.page.get_by_role("option")
    expect(options.filter(has_text="Ask something aside")).to_have_count(1)
    expect(options.filter(has_text="aux-")).to_have_count(0)


def test_the_row_shows_in_no_frame_of_any_window(open_window, host):
    parent = [host.new_session("One of many.") for _ in range(7)][-1]
    first, second = open_window(host, parent), open_window(host, parent)
    for each in (first, second):
        expect(each.row(parent)).to_be_visible()
        each.page.wait_for_timeout(500)
        each.page.evaluate(COUNT_FRAMES, "[data-row-key]")
    aux = first.open_side_chat("Which port?")
    with host.mid_turn(aux):
        assert aux not in host.archived()
        late = open_window(host, parent, load=False)
        late.page.add_init_script(f"({COUNT_FRAMES})('[data-row-key$=\"{aux}\"]')")
        expect(late.load().row(parent)).to_be_visible()
        late.page.wait_for_timeout(500)
    host.wait_until_idle(aux)
    host.end(aux)
    expect(first.panel).to_contain_text("has ended")
    for each in (first, second, late):
        frames = each.page.evaluate("frames_")
        assert frames["changed"] == 0
        assert frames["all"] > 10


def test_several_chats_stay_with_their_own_parents(window, host, parent):
    other = host.new_session("Another matter.")
    first, second = window.open_side_chat("One?"), window.open_side_chat("Two?")
    window.row(other).click()
    expect(window.panel).to_have_count(0)
    window.row(parent).click()
    expect(window.input_of(second)).to_be_visible()
    window.tabs.filter(has_text="One?").click()
    expect(window.input_of(first)).to_be_visible()


def test_selected_text_is_quoted(window):
    window.select("The staging port is 7413.")
    window.open_side_chat()
    expect(window.side_input).to_have_text("> The staging port is 7413.")
    window.select("Done.")
    window.button("Quote").click()
    expect(window.side_input).to_contain_text("7413.> Done.")


def test_a_typed_question_quotes_what_was_selected_before(window, host):
    window.select("The staging port is 7413.")
    aux = window.open_side_chat(how=lambda: window.send(window.main_input, "/aux Is that open?"))
    assert wait_for(lambda: host.said(aux)) == ["> The staging port is 7413.\n\nIs that open?"]
    expect(window.tabs.last).to_contain_text("Is that open?")


def test_bring_back_adds_to_the_draft_and_sends_nothing(window, host, parent):
    window.main_input.fill("Half a thought")
    aux = window.open_side_chat()
    host.model.queue(aux, Reply("Use **7413** <b>now</b>."))
    window.send(window.side_input, "Which port?")
    window.button("Bring back").click()
    expect(window.main_input).to_have_text("Half a thoughtUse **7413** <b>now</b>.")
    assert len(host.model.requests(parent)) == 1


def test_a_reload_reclaims_the_chat_and_its_draft_and_leaves_the_focus(window):
    aux = window.open_side_chat("Which port?")
    window.side_input.fill("Unsent")
    window.page.wait_for_timeout(1000)
    window.page.reload()
    expect(window.input_of(aux)).to_have_text("Unsent")
    expect(window.panel).to_contain_text("Done.")
    window.page.wait_for_timeout(500)
    expect(window.side_input).not_to_be_focused()
    assert window.side_chats() == [aux]


def test_no_timer_in_the_page_or_the_adapter_ends_an_open_chat(open_window, host, parent):
    window = open_window(host, parent, load=False)
    window.page.clock.install()
    with host.skipping_time(hours=48):
        aux = window.load().open_side_chat("Which port?")
        wait_for(lambda: aux in host.archived())
    window.page.clock.fast_forward("48:00:00")
    window.send(window.side_input, "Still there?")
    wait_for(lambda: "Still there?" in host.last_prompt(aux))


def test_ten_opens_and_reloads_on_a_huge_parent_leave_one_small_session(open_window, host, parent):
    host.js(
        "const session = ctx.get('sessions').get(id);"
        "for (let n = 0; n < 15000; n++) session.append('todo/write', {todos: []})",
        id=parent,
    )
    window = open_window(host, parent)
    for number in range(10):
        aux = window.open_side_chat()
        wait_for(lambda aux=aux: window.side_chats() == [aux])
        if number < 2:
            window.page.reload()
            expect(window.input_of(aux)).to_be_visible()
    assert sum(path.stat().st_size for path in host.home.rglob(f"{aux}/*")) < 10_000


def test_the_status_line_says_what_another_model_will_lose_before_it_is_asked(window, host):
    host.select_model(window.open_side_chat("One?"), PRO)
    expect(window.status).to_contain_text(
        "Has a text copy of the main chat (2 messages). The model or effort differs."
    )


def test_it_says_how_far_behind_it_is_and_catches_up_unless_pinned(window, host, parent, tmp_path):
    aux = window.open_side_chat("One?")
    expect(window.status).to_contain_text("Up to date.")
    host.use_tool(parent, "glob", pattern="*.toml")
    expect(window.status).to_contain_text("2 steps behind. Catches up when you ask.")
    window.page.screenshot(path=tmp_path / "behind.png")
    window.send(window.side_input, "What did it just do?")
    expect(window.status).to_contain_text("Up to date.")
    wait_for(lambda: "*.toml" in host.last_prompt(aux))

    window.button("Pin").click()
    expect(window.button("Unpin")).to_be_visible()
    host.ask(parent, "Now the firewall.")
    window.send(window.side_input, "And now?")
    wait_for(lambda: "And now?" in host.last_prompt(aux))
    assert "firewall" not in host.last_prompt(aux)
    expect(window.status).to_contain_text("1 step behind. Pinned.")


def test_a_chat_that_waits_for_the_user_is_marked(window, host):
    waiting = window.open_side_chat("One?")
    window.open_side_chat("Two?")
    question = {"questions": [{"id": "q", "question": "Blue or green?"}]}
    host.model.queue(waiting, Reply(calls=[("ask_user_question", question)]))
    host.prompt(waiting, "Paint it.")
    expect(window.tabs.filter(has_text="One?")).to_contain_text("●")
    host.stop_turn(waiting)
    expect(window.tabs.filter(has_text="One?")).not_to_contain_text("●")


def test_what_cannot_work_in_it_is_not_in_its_menu(window):
    window.open_side_chat()
    window.page.keyboard.type("/")
    options = window.page.get_by_role("option")
    expect(options.filter(has_text=re.compile("compact", re.I))).to_have_count(1)
    expect(options.filter(has_text=re.compile("goal|handoff", re.I))).to_have_count(0)
    window.page.keyboard.type("goal Finish it")
    window.page.keyboard.press("Enter")
    window.expect_toast("cannot have a goal. Set it in the main chat.")


def test_bring_back_is_seen_in_a_narrow_window_and_behind_a_question(
    window, host, parent, tmp_path
):
    aux = window.open_side_chat("Which port?")
    question = {"questions": [{"id": "q", "question": "Blue or green?"}]}
    host.model.queue(parent, Reply(calls=[("ask_user_question", question)]))
    host.prompt(parent, "Paint it.")
    expect(window.main_input).to_be_hidden()
    window.button("Bring back").click()
    window.expect_toast("Added to the main draft")
    assert window.focused_composer() == aux
    host.stop_turn(parent)
    expect(window.main_input).to_have_text("Done.")

    window.page.set_viewport_size({"width": 700, "height": 800})
    window.page.wait_for_timeout(500)
    window.page.screenshot(path=tmp_path / "narrow.png")
    if not window.panel.count():
        window.page.get_by_label("Open right sidebar").click()
    window.button("Bring back").click()
    window.wait_for(lambda: window.focused_composer() == parent)
    window.main_input.click(trial=True)
    expect(window.main_input).to_have_text("Done.Done.")


def test_warnings_are_shown(window, host, parent):
    host.fail_once("sessionTitle", "rename")
    window.open_side_chat()
    expect(window.status).to_contain_text("title was not copied: out of order")


def test_it_speaks_chinese_in_the_dark_and_sends_nothing_while_composing(open_window, host, parent):
    window = open_window(host, parent, locale="zh-CN", color_scheme="dark")
    aux = window.open_side_chat()
    expect(window.status).to_contain_text("共享主对话的历史")
    devtools = window.page.context.new_cdp_session(window.page)
    devtools.send(
        "Input.imeSetComposition", {"text": "duan", "selectionStart": 4, "selectionEnd": 4}
    )
    enter = {"type": "rawKeyDown", "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 229}
    devtools.send("Input.dispatchKeyEvent", enter)
    devtools.send("Input.insertText", {"text": "端口"})
    window.page.wait_for_timeout(500)
    assert host.model.requests(aux) == []
    window.page.keyboard.press("Enter")
    expect(window.button("带回")).to_be_visible()
    assert "端口" in host.last_prompt(aux)
    red, *_ = json.loads(
        window.status.evaluate("(e) => `[${getComputedStyle(e).color.match(/[\\d.]+/g)}]`")
    )
    assert red > 128, "dark text on a dark page"


@pytest.mark.parametrize("aimed_at_side", [True, False])
def test_a_dropped_file_lands_in_one_composer(window, parent, tmp_path, aimed_at_side):
    aux = window.open_side_chat()
    target, other = (aux, parent) if aimed_at_side else (parent, aux)
    (file := tmp_path / "dropped.txt").write_text("Hello")
    window.page.wait_for_timeout(500)
    box = window.input_of(target).bounding_box()
    devtools = window.page.context.new_cdp_session(window.page)
    for kind in ("dragEnter", "dragOver", "drop"):
        data = {"items": [], "files": [str(file)], "dragOperationsMask": 1}
        event = {"type": kind, "x": box["x"] + 20, "y": box["y"] + 10, "data": data}
        devtools.send("Input.dispatchDragEvent", event)
    expect(window.conversation(target)).to_contain_text("dropped")
    expect(window.conversation(other)).not_to_contain_text("dropped")
