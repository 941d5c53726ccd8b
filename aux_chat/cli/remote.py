"""`aux-chat ask`, `handoff` and `sessions`: the commands that talk to a running DSH."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from io import TextIOWrapper
from pathlib import Path
from typing import cast

import click
import httpx
import msgspec

from aux_chat.client import Client, ClientError, Preview

_MAX_INPUT_CHARS = 2**20
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def ask(question: str, session: str | None, url: str | None, *, write: bool, as_json: bool) -> None:
    piped = _piped_text()
    question = f"{question}\n\n{_fenced(piped)}" if question and piped else question or piped
    if not question.strip():
        raise click.UsageError("give a question, as an argument or on standard input")

    def show(text: str) -> None:
        if not as_json:
            _print(text, end="")

    def on_retry() -> None:
        show("\n")
        click.echo("aux-chat: the model's request broke off, and is made again", err=True)

    with _connected(url, as_json=as_json) as client:
        session_id = session or _latest(client)
        answer = client.ask_aside(
            session_id, question, write=write, on_text=show, on_retry=on_retry
        )
    show("" if answer.answer.endswith("\n") else "\n")
    _finish(answer, answer.warnings, as_json=as_json)


def hand_off(task: str, session: str | None, url: str | None, *, as_json: bool) -> None:
    with _connected(url, as_json=as_json) as client:
        handoff = client.start_handoff(session or _latest(client), task)
    if not as_json:
        told = "Handed off already, to" if handoff.repeated else "Handed off to"
        if handoff.state == "waiting":
            told = "The session is at work. When its turn ends, it is handed off to"
        click.echo(f"{told} this session:", err=True)
        click.echo(handoff.new_session_id)
    _finish(handoff, handoff.warnings, as_json=as_json)


def print_handoff(task: str, session: str | None, url: str | None, *, as_json: bool) -> None:
    with _connected(url, as_json=as_json) as client:
        preview = client.preview_handoff(session or _latest(client), task)
    if not as_json:
        _print(_as_markdown(preview))
    _finish(preview, [], as_json=as_json)


def list_sessions(url: str | None, *, everywhere: bool, as_json: bool) -> None:
    with _connected(url, as_json=as_json) as client:
        sessions = client.list_sessions(None if everywhere else Path.cwd())
    for each in [] if as_json else sessions:
        updated = f"{datetime.fromtimestamp(each.updated_at / 1000):%Y-%m-%d %H:%M}"
        place = [each.directory] if everywhere else []
        state = "running" if each.running else "idle   "
        _print("  ".join([each.id, updated, state, *place, " ".join(each.title.split())]))
    empty = [] if sessions or everywhere else ["there is no session here; --all lists every one"]
    _finish(sessions, empty, as_json=as_json)


@contextmanager
def _connected(url: str | None, *, as_json: bool) -> Iterator[Client]:
    try:
        with Client(url) if url else Client.connect() as client:
            yield client
        return
    except ClientError as error:
        code, reason = error.code, error.reason
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        code, reason = "unreachable", f"DSH cannot be reached: {error}"
    if as_json:
        _print_json({"ok": False, "code": code, "error": reason})
    raise click.ClickException(reason)


def _latest(client: Client) -> str:
    if sessions := client.list_sessions(Path.cwd()):
        return sessions[0].id
    raise ClientError(
        f"no-session: DSH has no session in {Path.cwd()}. "
        "Give --session with an id from `aux-chat sessions --all`"
    )


def _piped_text() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    stdin = cast(TextIOWrapper, sys.stdin)
    stdin.reconfigure(encoding="utf-8-sig", errors="strict", newline=None)
    try:
        text = stdin.read(_MAX_INPUT_CHARS + 1)
    except UnicodeDecodeError:
        raise click.ClickException("standard input is not UTF-8 text") from None
    if len(text) > _MAX_INPUT_CHARS:
        raise click.ClickException("standard input is over the limit of 1 MiB")
    return text.strip("\n") if text.strip() else ""


def _as_markdown(preview: Preview) -> str:
    parts = [
        "# Handoff",
        "Where the work stands in a DSH session. Handles such as `1:40`, and the tool "
        "`handoff_recall`, work only in that DSH.",
        "## In short",
        _fenced(preview.pack),
        *(["## Briefing", _fenced(preview.briefing)] if preview.briefing else []),
    ]
    return "\n\n".join(parts)


def _fenced(text: str) -> str:
    """Returns a code block that nothing in the text can end."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _print(text: str, end: str = "\n") -> None:
    """A terminal would obey the control characters in a model's or a tool's text."""
    print(_CONTROL.sub("", text) if sys.stdout.isatty() else text, end=end, flush=True)


def _print_json(value: object) -> None:
    _print(msgspec.json.encode(value).decode())


def _finish(result: object, warnings: list[str], *, as_json: bool) -> None:
    if as_json:
        _print_json(result)
    for warning in [] if as_json else warnings:
        click.echo(f"aux-chat: {warning}", err=True)
