"""Looks at the session's directory, since the shell and subagents change files unlogged."""

import os
import subprocess
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path

from handoff.briefing.situation import Files

MAX_PATHS = 300

_GIT_SECONDS = 5
_GIT_ENVIRONMENT = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": ""}
"""It takes no lock that the agent's own git could meet, and fetches nothing."""
_MAX_WALKED = 20_000
_NOT_WALKED = ("node_modules", "__pycache__", "venv", "target")


def inspect(directory: Path, written: list[str], since_ms: int) -> Files:
    """Finds the branch and the changed files. It blocks, so call it in a thread.

    `written` are the paths that the file tools changed, the latest first.
    """
    try:
        repository = _Repository(directory)
        with ThreadPoolExecutor(1) as pool:
            committed = pool.submit(repository.committed_since, since_ms)
            branch, uncommitted = repository.status()
        others = [*uncommitted, *committed.result()]
    except (OSError, subprocess.SubprocessError):
        branch, uncommitted = "", []
        others = list(islice(_modified_since(directory, since_ms), MAX_PATHS))
    # Paths are plain strings here, since making hundreds of `Path`s would take longer than git.
    inside = f"{directory}{os.sep}"
    files = Files(branch)
    for path in dict.fromkeys(_join(directory, each) for each in [*written[:MAX_PATHS], *others]):
        name = path.removeprefix(inside).encode(errors="replace").decode()
        if not os.path.lexists(path):
            files.gone.append(name)
        else:
            files.changed.append(name)
            if path in uncommitted:
                files.uncommitted.append(name)
    return files


def _join(folder: Path, path: str) -> str:
    return os.path.normpath(os.path.join(folder, path))  # noqa: PTH118


class _Repository:
    """Runs git outside the session's sandbox, and so lets it start no program.

    The agent may have been able to write the repository's config, which can name several.
    """

    def __init__(self, directory: Path) -> None:
        roots = (each for each in (directory, *directory.parents) if (each / ".git").exists())
        if (root := next(roots, None)) is None:
            raise FileNotFoundError("not in a repository")
        self._root = root

    def status(self) -> tuple[str, list[str]]:
        """Returns the branch and the uncommitted files."""
        keys = self._git(["config", "--list", "--name-only", "-z"])
        no_filters = {key: "" for key in keys if key.startswith("filter.")}
        command = ["status", "--porcelain=v1", "-z", "--branch", "--no-ahead-behind"]
        command += ["--no-renames", "--untracked-files=all", "--ignore-submodules=all"]
        head, *lines = self._git(command, no_filters)
        branch = head.removeprefix("## ").removeprefix("No commits yet on ").partition("...")[0]
        return branch, [_join(self._root, line[3:]) for line in lines[:MAX_PATHS]]

    def committed_since(self, since_ms: int) -> list[str]:
        command = ["log", f"--since=@{since_ms // 1000 + 1}", "--max-count=50", "--first-parent"]
        command += ["--no-merges", "--format=", "--name-only", "-z", "--no-renames"]
        with suppress(subprocess.CalledProcessError):  # It has no commit yet.
            names = self._git([*command, "--no-show-signature"])
            return [_join(self._root, name) for name in names[:MAX_PATHS]]
        return []

    def _git(self, arguments: list[str], config: dict[str, str] | None = None) -> list[str]:
        config = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, **(config or {})}
        environment = {key: value for key, value in os.environ.items() if key[:4] != "GIT_"}
        environment |= {**_GIT_ENVIRONMENT, "GIT_CONFIG_COUNT": str(len(config))}
        for index, (key, value) in enumerate(config.items()):
            environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        finished = subprocess.run(
            ["git", "-C", self._root, *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GIT_SECONDS,
            check=True,
        )
        return [os.fsdecode(each) for each in finished.stdout.split(b"\0") if each]


def _modified_since(directory: Path, since_ms: int) -> Iterator[str]:
    for entry in islice(_walk(directory), _MAX_WALKED):
        with suppress(OSError):
            # A move sets only `st_ctime`. On Windows that is the time of creation.
            stat = entry.stat()
            if entry.is_file() and max(stat.st_ctime, stat.st_mtime) * 1000 >= since_ms:
                yield entry.path


def _walk(directory: Path) -> Iterator[os.DirEntry[str]]:
    """Yields the nearest files and folders first."""
    folders = deque([str(directory)])
    while folders:
        with suppress(OSError), os.scandir(folders.popleft()) as entries:
            for entry in entries:
                yield entry
                skipped = entry.name.startswith(".") or entry.name in _NOT_WALKED
                if entry.is_dir(follow_symlinks=False) and not skipped:
                    folders.append(entry.path)
