"""Files that are never half written, and by default private to the user."""

import glob
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

_WAITS_FOR_READERS = (0.002, 0.01, 0.05, 0.2) if sys.platform == "win32" else ()


def remove_file(path: Path) -> None:
    _when_not_open(lambda: path.unlink(missing_ok=True))


def remove_temporary_files(folder: Path, start_of_name: str) -> None:
    """Removes what a process left when it was killed while writing a file of such a name."""
    for temporary in folder.glob(f".{glob.escape(start_of_name)}*.tmp"):
        temporary.unlink(missing_ok=True)


def write_atomically(
    path: Path,
    data: bytes,
    *,
    durable: bool = False,
    mode: int = 0o600,
    last_check: Callable[[], None] = lambda: None,
) -> None:
    """Replaces a file in one step.

    Any write survives a killed process. A `durable` one also survives a power cut.
    `last_check` runs just before the file is replaced, and can raise to prevent that.
    """
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".tmp")
    temporary = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(descriptor)
        temporary.chmod(mode)
        last_check()
        _when_not_open(lambda: temporary.replace(path))
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def _when_not_open(change: Callable[[], object]) -> None:
    """Windows will not replace or delete a file while a script or a virus scanner reads it."""
    for seconds in _WAITS_FOR_READERS:
        try:
            change()
            return
        except PermissionError:
            time.sleep(seconds)
    change()
