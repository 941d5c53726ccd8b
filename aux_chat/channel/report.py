"""What the latest sidecar found, left in the DSH home for `aux-chat doctor`."""

from pathlib import Path

import msgspec
from loguru import logger

from aux_chat.channel.problems import Problem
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


def _path(home: Path) -> Path:
    return home / "aux-chat" / "report.json"


def save(home: Path, report: Report) -> None:
    try:
        write_atomically(_path(home), msgspec.json.encode(report, enc_hook=str))
    except OSError as error:
        logger.warning("cannot write the report for `aux-chat doctor`: {}", error)


def load(home: Path) -> Report | None:
    try:
        return msgspec.json.decode(_path(home).read_bytes(), type=Report)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
