"""What the latest sidecar found, left in the DSH home for `aux-chat doctor`."""

from pathlib import Path

import msgspec
from loguru import logger

from aux_chat.channel.problems import Problem
from aux_chat.host.home import Home
from aux_chat.host.records import Record
from aux_chat.toolkit.files import write_atomically


class Report(Record):
    started: str
    host_version: str | None
    python: str
    log_file: str
    missing: list[str]
    loaded: list[str]
    config: dict[str, object]
    problems: list[Problem]
    host_command: tuple[str, ...] = ()


def _path(home: Path, *, web_app: bool) -> Path:
    """A headless run must not replace the report of the web app that runs on the same home."""
    return Home(home).own_dir / ("report.json" if web_app else "report-no-web-app.json")


def save(home: Path, report: Report) -> None:
    try:
        path = _path(home, web_app="web-app" not in report.missing)
        write_atomically(path, msgspec.json.encode(report, enc_hook=str))
    except OSError as error:
        logger.warning("cannot write the report for `aux-chat doctor`: {}", error)


def load(home: Path, *, web_app: bool = True) -> Report | None:
    try:
        return msgspec.json.decode(_path(home, web_app=web_app).read_bytes(), type=Report)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
