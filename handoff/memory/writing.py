"""Puts an entry into the three files, behind the guards. This blocks: run it in a thread."""

import itertools
import stat
from datetime import datetime
from functools import partial
from pathlib import Path

from aux_chat.toolkit import remove_temporary_files, write_atomically
from handoff.memory import diary, growth, status
from handoff.memory.document import Document, DocumentError
from handoff.memory.entry import Entry

NAMES = (diary.NAME, status.NAME, growth.NAME)
BACKUPS = "归档-旧版本与记录/写入备份"

_LARGE_BACKUPS = 200 * 2**20


def edit(files: dict[str, bytes], entry: Entry) -> tuple[int, list[Document]]:
    """Returns the entry's number, and the documents with their edits. It does no I/O."""
    documents = [Document.decode(name, files[name]) for name in NAMES]
    number = diary.add_entry(documents[0], entry)
    status.add_section(documents[1], entry, number)
    growth.add_line(documents[2], entry)
    return number, documents


def write(root: Path, entry: Entry) -> tuple[int, list[str]]:
    """Returns the entry's number, and warnings. A repeat writes only the files that lack it."""
    before = {name: _read(root / name) for name in NAMES}
    number, documents = edit(before, entry)
    after = {each.name: each.encode() for each in documents if each.changed}
    _check_shape({**before, **after}, entry, number)
    warnings = [warning for each in documents for warning in each.warnings]
    if after:
        warnings += _back_up(root, before)
    for name, data in after.items():
        path = (root / name).resolve()  # A link stays a link.
        mode = stat.S_IMODE((path if path.exists() else root / diary.NAME).stat().st_mode)
        unchanged = partial(_expect, path, before[name], f"{name} was changed meanwhile")
        remove_temporary_files(path.parent, f"{path.name}.")
        write_atomically(path, data, durable=True, mode=mode, last_check=unchanged)
        _expect(path, data, f"{name} did not read back as written; its backup is in {BACKUPS}")
    return number, warnings


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _expect(path: Path, data: bytes, otherwise: str) -> None:
    if _read(path) != data:
        raise DocumentError(otherwise)


def _check_shape(files: dict[str, bytes], entry: Entry, number: int) -> None:
    """Checks that every file, when read afresh, has this entry under its number."""
    found, documents = edit(files, entry)
    if found != number or any(each.changed for each in documents):
        raise DocumentError("the edited files would not read back with the entry in place")


def _back_up(root: Path, files: dict[str, bytes]) -> list[str]:
    folder = root / BACKUPS
    stamp = datetime.now().strftime("%Y%m%d-%H%M%S")
    for name, data in files.items():
        remove_temporary_files(folder, f"{Path(name).name}.bak-")
        suffixes = itertools.chain([""], (f"-{count}" for count in itertools.count(2)))
        paths = (folder / f"{Path(name).name}.bak-{stamp}{suffix}" for suffix in suffixes)
        if (root / name).exists():
            write_atomically(next(path for path in paths if not path.exists()), data, durable=True)
    size = sum(path.stat().st_size for path in folder.iterdir())
    return [f"{BACKUPS} holds {size // 2**20} MiB; prune it."] if size > _LARGE_BACKUPS else []
