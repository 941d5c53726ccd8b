"""Finds the command that starts the user's own DSH."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from aux_chat.channel import report
from aux_chat.host import launch
from aux_chat.host.home import HomeError

_NPM_CACHE, _PROGRAM = ("npm-cache", "dsh.cmd") if os.name == "nt" else (".npm", "dsh")


@dataclass(frozen=True)
class Dsh:
    command: tuple[str, ...]

    def __str__(self) -> str:
        return "the DSH that comes with this package" if self.is_bundled else self.command[-1]

    @property
    def is_bundled(self) -> bool:
        with suppress(HomeError):
            return Path(self.command[0]).resolve() == Path(launch.bundled()[0]).resolve()
        return False

    def arguments(self, profile: str, *patches: Path) -> list[str]:
        ours = [launch.WORKAROUNDS_PATCH] if self.is_bundled else []
        return [*self.command, "--profile", profile, *launch.patch_arguments(*ours, *patches)]


def find(home: Path, given: str | None = None) -> Dsh:
    """Returns the given DSH, or the one that last ran there, or one that is installed, or ours."""
    if given:
        if not (program := shutil.which(given)):
            raise HomeError(f"{given} is not a program")
        return Dsh((str(Path(program).absolute()),))
    last = report.load(home)
    ran = [Dsh(last.host_command)] if last and last.host_command else []
    for each in (*ran, *(Dsh((program,)) for program in _installed())):
        if all(Path(part).exists() for part in each.command) and not each.is_bundled:
            return each
    try:
        return Dsh(tuple(launch.bundled()))
    except HomeError:
        raise HomeError("no `dsh` command was found; name it with --dsh") from None


def _installed() -> Iterator[str]:
    npx_cache = Path(os.environ.get("LOCALAPPDATA", Path.home())) / _NPM_CACHE / "_npx"
    by_npx = sorted(npx_cache.glob("*/node_modules/.bin"), key=os.path.getmtime, reverse=True)
    for folder in (*map(Path, os.get_exec_path()), *by_npx):
        program = shutil.which(str(folder.absolute() / _PROGRAM))
        if program and _is_from_npm(Path(program)):
            yield program


def _is_from_npm(program: Path) -> bool:
    """Another program is called `dsh` too: Debian's distributed shell."""
    if "deepseek" in str(program.resolve()):
        return True
    with program.open("rb") as script:
        return b"@deepseek-ai" in script.read(4096)
