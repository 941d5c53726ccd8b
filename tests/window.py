"""A browser window on DSH, in the words that the tests use."""

import json
import re
from contextlib import contextmanager, suppress

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from aux_chat.testing import wait_for


class Window:
    def __init__(self, page, host, session):
        self.page, self.host, self.session = page, host, session
        self.errors = []
        page.on("pageerror", self.errors.append)
        self.list = page.locator(".aux-chat-list:visible")
        self.panel = page.locator(".aux-chat-panel:visible")
        self.status = self.panel.get_by_role("status").first
        self.banner = page.locator(".aux-chat-banner:visible")
        self.tabs = page.locator("[data-dockkit-tab]")
        self.main_input = self.input_of(session)
        self.side_input = self.panel.locator("[data-composer-input]")

    def load(self):
        current = json.dumps({"sessionId": self.session})
        self.page.request.get(self.host.url)  # This logs in.
        self.page.goto(f"{self.host.http.base_url}/api/aux-chat/client/constants.json")
        self.page.evaluate(
            "(value) => localStorage.setItem('dsh.sessions.current', value)", current
        )
        self.page.goto(self.host.url)
        expect(self.main_input).to_be_visible()
        return self

    def show(self):
        """Goes to the session by its row, which is far quicker than a load, if DSH shows that."""
        if self.page.url != "about:blank":
            with suppress(PlaywrightTimeout):
                self.row(self.session).click(timeout=5000)
                expect(self.main_input).to_be_focused()
                return
        self.load()

    def leave_screenshot(self, path):
        if not self.page.is_closed():
            self.page.screenshot(path=path)

    def conversation(self, session):
        return self.page.locator(f'[data-conversation-session="{session}"]')

    def input_of(self, session):
        return self.conversation(session).locator("[data-composer-input]")

    def attach(self, session, files):
        self.conversation(session).locator("input[type=file]").set_input_files(files)

    def attachments_of(self, session):
        return self.conversation(session).get_by_role("group", name="Pending attachments")

    def row(self, session):
        return self.page.locator(f'[data-row-key="session:{session}"]')

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).filter(visible=True)

    def send(self, composer, text):
        composer.click()
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")

    @contextmanager
    def slow_to_send(self):
        """A message sent in the block reaches the host a second after its end."""
        held = []
        self.page.route("**/api/session/prompt", lambda route: held.append(route), times=1)
        yield
        self.wait_for(lambda: held)
        self.page.wait_for_timeout(1000)
        held[0].continue_()

    def side_chats(self):
        sessions = self.host.sessions().values()
        return [
            each["sessionId"] for each in sessions if each.get("parentSessionId") == self.session
        ]

    def open_side_chat(self, question=None, how=None):
        """Returns its id once it is drawn, and has answered."""
        before = set(self.side_chats())
        (how or self.button(re.compile("^(Side chat|侧聊)$")).first.click)()
        (aux,) = wait_for(lambda: set(self.side_chats()) - before)
        expect(self.input_of(aux)).to_be_visible()
        if question:
            self.send(self.side_input, question)
            expect(self.panel.locator("[data-chat-flow-kind=turn-tail]")).to_be_visible()
        return aux

    def close_tab(self):
        tab = self.tabs.filter(visible=True).last
        tab.hover()
        tab.locator("[data-dockkit-tab-close]").click()

    def select(self, text):
        """A composer that has just been drawn or filled may still take the selection away."""

        def stays_selected():
            self.page.get_by_text(text, exact=True).filter(visible=True).last.select_text()
            self.page.wait_for_timeout(500)
            return self.page.evaluate("getSelection().toString().trim()") == text

        wait_for(stays_selected)

    def expect_toast(self, text):
        expect(self.page.get_by_role("alert").filter(has_text=text)).to_be_visible()

    def focused_composer(self):
        """The id of the session whose composer has the focus."""
        return self.page.evaluate(
            "document.activeElement.closest('[data-composer-input]')"
            "?.closest('[data-conversation-session]').dataset.conversationSession"
        )

    def wait_for(self, probe):
        """Unlike the plain `wait_for`, this lets the page's routes be answered meanwhile."""
        return wait_for(lambda: self.page.wait_for_timeout(50) or probe())
