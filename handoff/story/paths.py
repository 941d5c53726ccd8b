"""Lists changed files in few characters."""

from collections.abc import Sequence
from posixpath import commonpath, split

from handoff.story.wording import inline

_LONGEST = 500


def names(paths: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(inline(split(path)[1], _LONGEST) for path in paths))


def whole(paths: Sequence[str]) -> list[str]:
    return [inline(path, _LONGEST) for path in paths]


def by_folder(paths: Sequence[str]) -> str:
    """`src/{a.py, b.py}, README.md`, with what all have in common said once."""
    relative = all(not path.startswith("/") for path in paths)
    shared = commonpath([split(path)[0] for path in paths]) if relative else ""
    folders: dict[str, list[str]] = {}
    for path in whole(paths):
        folder, name = split(path.removeprefix(f"{shared}/") if shared else path)
        folders.setdefault(folder, []).append(name)
    return _braced(shared, [_braced(folder, inside) for folder, inside in folders.items()])


def _braced(folder: str, inside: list[str]) -> str:
    listed = ", ".join(inside)
    if not folder:
        return listed
    return f"{folder}/{{{listed}}}" if ", " in listed else f"{folder}/{listed}"
