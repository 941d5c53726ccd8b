from playwright.sync_api import expect
from support import FIXTURES


def test_a_message_that_a_plugin_blocks_is_offered_back(open_window, start_host):
    host = start_host(env={"PYTHONPATH": str(FIXTURES / "plugins")})
    window = open_window(host, host.new_session("One."))
    window.send(window.main_input, "veto")
    window.button("Put it back in the composer").click()
    expect(window.main_input).to_have_text("veto")
    expect(window.banner.filter(has_text="stopped your message")).to_have_count(0)
