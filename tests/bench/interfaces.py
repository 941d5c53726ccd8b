"""The command line, the panel, and the archive."""

import shutil
import subprocess
import sys
from pathlib import Path

from bench.measure import Timings, print_table
from playwright.sync_api import sync_playwright
from support import AUX_CHAT, Host, cli, copy_archive
from window import Window

from aux_chat.host import launch
from handoff.memory import writing
from handoff.memory.entry import Entry


def measure(folder):
    _command_line(folder)
    _panel(folder)
    _settings(folder)
    _diary(folder)


def _command_line(folder):
    timings, home = Timings(), folder / "cli"
    home.mkdir()
    (home / "cordis.patch.yml").write_text('[{"id": "session-telemetry-otel", "disabled": true}]')
    commands = {
        "dsh web": [Path(sys.executable).with_name("dsh"), *launch.web_arguments()],
        "web": [AUX_CHAT, "web"],
    }
    for _ in range(7):
        for name, command in commands.items():
            host = Host(folder / "started", home=home, command=command)
            with timings.of(name):
                host.start()
            host.__exit__()
        with timings.of("python"):
            subprocess.run([sys.executable, "-c", "import click"], check=True)
        for name in ("install", "doctor", "uninstall"):
            with timings.of(name):
                cli(name, home=home).check_returncode()
    with timings.of("selftest"):
        cli("selftest", home=home).check_returncode()
    floors = {"dsh web": "`dsh web`, to its URL", "python": "starting Python with click"}
    pairs = dict.fromkeys(("web", "selftest", "install", "doctor"), "dsh web")
    pairs["uninstall"] = "python"
    rows = [
        [f"`aux-chat {name}`", floors[floor], timings.ratio(name, floor)]
        for name, floor in pairs.items()
    ]
    print_table(["Command", "÷", "Ratio"], rows)


def _panel(folder):
    rows, cases = [], ("Right sidebar closed", "Right sidebar open")
    with Host(folder / "panel") as host, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, chars in {"10k": 10_000, "1M": 1_000_000}.items():
            parent, _ = host.filled_session(chars)
            timings = Timings()
            for _ in range(7):
                window = Window(browser.new_page(), host, parent).load()
                window.page.wait_for_timeout(1500)
                for case in cases:
                    timings.add(case, window.page.evaluate(_UNTIL_COMPOSER, "Side chat"))
                    window.page.wait_for_timeout(700)
                timings.add("floor", window.page.evaluate(_UNTIL_COMPOSER, "New Session"))
                window.page.close()
            rows.append([name, *(timings.ratio(case, "floor") for case in cases)])
    print_table(["Click to composer, Side chat ÷ New Session", *cases], rows)


_UNTIL_COMPOSER = """async (label) => {
  const all = (selector) => [...document.querySelectorAll(selector)]
  const composers = () => all('[data-conversation-session]:has([data-composer-input])')
    .map((each) => each.dataset.conversationSession)
  const [before, began] = [composers(), performance.now()]
  all('button').find((each) => each.innerText.trim().startsWith(label)).click()
  while (composers().every((id) => before.includes(id))) await new Promise(requestAnimationFrame)
  return (performance.now() - began) / 1000
}"""


def _settings(folder):
    timings, home = Timings(), folder / "settings" / "home"
    cli("install", "--no-check", home=home)
    with Host(home.parent, home=home, env={"DSH_TELEMETRY_DISABLED": "1"}) as host:
        for number in range(9):
            with timings.of("ours"):
                host.post("aux-chat/settings", id=["mirrorMaxChars"], value=str(5000 + number))
            assert host.answers()
            change = {"welcomeNoticeVersion": str(number)}
            with timings.of("theirs"):
                host.rpc("settings/update", ns="ui-settings-general", patch=change)
    print_table(["Saving a setting ÷ saving one of DSH's own"], [[timings.ratio("ours", "theirs")]])


def _diary(folder):
    rows = []
    for count in (100, 1000, 10_000):
        root, timings = copy_archive(folder / f"diary-{count}"), Timings()
        body = "\n".join(["A line of a diary entry, of an ordinary length."] * 15)
        with (root / "日记.md").open("a", encoding="utf-8") as diary:
            diary.writelines(
                f"\n### #{n} ｜ 2026-10-02 ｜ 11:00 ｜ full\n\n{body}\n" for n in range(9, count)
            )
        for number in range(5):
            entry = Entry(
                f"{number:016}", "2027-01-02", "14:30", "", "", "Task", "Pack", [], [], [], ""
            )
            with timings.of("write"):
                writing.write(root, entry)
        rows.append([f"{count:,}", f"{timings.ms('write'):.0f} ms"])
    print_table(["Diary entries", "One archive write"], rows)
